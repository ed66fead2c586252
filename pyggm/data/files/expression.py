"""Formats that have genes in rows by definition: GCT, GEO series matrices and featureCounts output."""

from collections.abc import Sequence

import pandas as pd

from pyggm.data import headings
from pyggm.data.files.header import Header, Row, extent
from pyggm.data.files.plain import Layout
from pyggm.data.files.result import headed, labelled
from pyggm.data.files.sources import Source
from pyggm.errors import InputError

_FEATURE_COUNTS = ["geneid", "chr", "start", "end", "strand", "length"]


def is_gct(head: Sequence[Row]) -> bool:
    return _first_cell(head).replace(",", ".").rstrip(".;\t ") in ("#1.2", "#1.3")


def is_series_matrix(head: Sequence[Row]) -> bool:
    return _first_cell(head).lower().startswith(("!series_", "!sample_"))


def is_feature_counts(header: Header) -> bool:
    return [headings.plain(name) for name in header.names[:6]] == _FEATURE_COUNTS


def read_gct(source: Source) -> pd.DataFrame:
    """Line 2 counts the genes and samples and, from version 1.3, the columns and rows that annotate them."""
    filled = [i for i, row in enumerate(source.head) if any(row)]
    sizes = " ".join(source.head[filled[1]]).split() if len(filled) > 2 else []
    if len(sizes) not in (2, 4) or not all(size.isdecimal() for size in sizes):
        raise InputError(
            "a GCT file's second line gives its numbers of rows and columns, and its third the header."
        )
    genes, samples, about_genes, about_samples = [*map(int, sizes), 1, 0][:4]
    names = source.head[filled[2]]
    columns = range(1 + about_genes, extent(names))
    metadata = [[*source.head[i], *[""] * len(names)] for i in filled[3 : 3 + about_samples]]
    table = source.table(Header(names, filled[2 + len(metadata)]), lambda column, _: column <= about_genes)
    if (len(table.values), len(columns)) != (genes, samples):
        raise InputError(
            f"its second line promises {genes:,} rows and {samples:,} samples, but it has "
            f"{len(table.values):,} and {len(columns):,}. Fetch it again, or correct that line."
        )
    return labelled(
        Layout(table, 0, list(columns)).values().T,
        [names[j] for j in columns],
        table.texts(0),
        headed(names[1 : columns.start], [table.texts(j) for j in range(1, columns.start)]),
        headed([row[0] for row in metadata], [row[columns.start : columns.stop] for row in metadata]),
    )


def read_series_matrix(source: Source) -> pd.DataFrame:
    rows = (i for i, row in enumerate(source.head) if row and row[0].upper() == "ID_REF")
    if (start := next(rows, None)) is None:
        raise InputError("this GEO series matrix has no ID_REF row, so it is incomplete. Fetch it again.")
    names = source.head[start]
    table = source.table(Header(names, start), lambda column, _: column == 0)
    if not len(table.values):
        raise InputError(
            "the table in this GEO series matrix is empty, as is usual for RNA-seq. The counts are in "
            "the series' supplementary files: download one from its GEO page, and read that."
        )
    if "!series_matrix_table_end" not in map(str.lower, table.comments):
        raise InputError("this GEO series matrix ends before !series_matrix_table_end. Fetch it again.")
    samples = names[1 : extent(names)]
    values = Layout(table, 0, list(range(1, len(samples) + 1))).values()
    return labelled(
        values.T, samples, table.texts(0), None, _sample_fields(source.head[:start], len(samples))
    )


def read_feature_counts(layout: Layout) -> pd.DataFrame:
    data = layout.frame("rows")
    data.attrs["counts"] = "bulk"
    return data


def _first_cell(head: Sequence[Row]) -> str:
    return next((row[0] for row in head if any(row)), "")


def _sample_fields(rows: Sequence[Row], samples: int) -> dict[str, list[str]]:
    """Titles, sources and "key: value" characteristics, whose order may differ from sample to sample."""
    fields: dict[str, list[str]] = {}
    for row in filter(any, rows):
        kind = row[0].lower().removeprefix("!sample_").removesuffix("_ch1")
        if kind in ("title", "source_name", "characteristics"):
            for i, cell in enumerate(row[1 : samples + 1]):
                key, value = cell.split(":", 1) if kind == "characteristics" and ":" in cell else (kind, cell)
                if value:
                    fields.setdefault(key.strip(), [""] * samples)[i] = value.strip()
    return fields
