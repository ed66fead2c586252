"""What column headings mean. Case, spaces and punctuation are ignored."""

import re
from collections.abc import Callable
from functools import lru_cache

_PUNCTUATION = re.compile(r"[\W_]+")


@lru_cache(maxsize=2**16)
def plain(heading: str) -> str:
    return _PUNCTUATION.sub("", heading.casefold())


def _one_of(*patterns: str) -> Callable[[str], bool]:
    pattern = re.compile("|".join(patterns))
    return lambda heading: pattern.fullmatch(plain(heading)) is not None


_SYMBOL = "(pr)?(hgnc|mgi|hugo|official|external)?(gene)?symbols?|(external)?genenames?"
_GENE = (
    "(pr)?(gene|probe|probeset|feature|transcript|protein|target|tracking|locus|otu)s?(name|ids?)?"
    "|(entrez|ncbi|ensembl|uniprot|refseq)(gene)?(ids?)?|accession|idref"
)
_SAMPLE = "(sample|patient|subject|participant|cell|array)s?(name|ids?|no|number)?|barcode|geoaccession"
_ROW = "ids?|identifier|names?|index|rownames?|unnamed0"
_NOTE = "(gene|sample)?description|notes?|comments?|remarks?"

is_note = _one_of(_NOTE)
is_symbol = _one_of(_SYMBOL)
is_gene = _one_of(_GENE)
is_identifier = _one_of(_SYMBOL, _GENE, _SAMPLE, _ROW)

# With variables in rows, these columns are not samples, even if they hold numbers.
describes_variables = _one_of(
    _NOTE,
    "(gene)?(title|(bio)?type)|annotation",
    "(gene|transcript|exon|effective|eff)?(length|width)(bp|kb)?|(percent|pct)?gc(content|percent)?",
    "(gene|chrom|tx)?(start|end|stop)(pos|position|bp)?|chr|chrom|chromosome.*|seqnames?|strand|position",
    "(row|grand|base)?(total|sum|mean|average|median)|sd|variance|aveexpr|logcpm|gweight",
    "log2?(fc|foldchange)|foldchange|lfcse|stat|.*[pq]val(ue)?|.*padj|fdr",
)

# With variables in columns, these are not variables.
_CATEGORY = (
    "(batch|plate|lane|run|flowcell|chip|slide|pool|site|cent(er|re)|lab|operator|cohort|study|experiment"
    "|group|condition|treatment|class|label|cluster|subtype|tissue|genotype|strain|sex|gender|replicate"
    "|donor|individual|animal|mouse|litter|cage|family|block|date)(id|no|number)?"
)
describes_samples = _one_of(_CATEGORY, _NOTE)

# In a sample sheet.
is_category = _one_of(_CATEGORY, _SAMPLE, "rep|pair|.*(batch|plate|group|type|date)(id|no|number)?")
is_quantity = _one_of(
    "(age|dose|time|weight|height|bmi|rin|pmi|temp|temperature|ph|depth|concentration)"
    "(y|yrs?|years?|months?|weeks?|d|days?|h|hrs?|hours?|min|k?g|mg|[mun]m|cm|c)?|(year|month|week|day|hour)s?",
    ".*value",
)

# In an edge list.
_END = "(gene|node|protein|variable|var|vertex|name|symbol|interactor|officialsymbolinteractor|v)"
is_source = _one_of("(source|from|regulator|tf)(gene|node)?", _END + "[1a]")
is_target = _one_of("(target|to)(gene|node)?", _END + "[2b]")
