"""What is known about each variable beyond its name."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from pyggm.data.labels import are_positions, as_labels, find, listing
from pyggm.data.table import Table
from pyggm.errors import InputError
from pyggm.runtime.arrays import Ints

# Headings of a column that names the gene, best first, in lower case and without punctuation.
_GENE_HEADINGS = (
    *("symbol", "genesymbol", "genesymbols", "prgenesymbol", "hgncsymbol", "hugosymbol", "mgisymbol"),
    *("genename", "externalgenename", "featurename", "gene", "entrezid", "entrezgeneid", "geneid", "geneids"),
    "description",
)
_PLACEHOLDERS = ("", "-", "--", "---", ".", "na", "n/a", "nan", "none", "null", "unknown")


def annotate(table: Table, given: Any) -> pd.DataFrame | None:
    """The container's annotation and the given one, as numbers and text, with a row for each variable."""
    columns: dict[str, Any] = {}
    if table.annotation is not None:
        columns |= _columns(table.annotation, table.names)
    if given is not None:
        columns |= _columns(_as_frame(given, table.names), table.names)
    return pd.DataFrame(columns, index=table.names) if columns else None


def _as_frame(given: Any, names: pd.Index) -> pd.DataFrame:
    if isinstance(given, Mapping):
        given = pd.Series(given)
    if isinstance(given, pd.Series):
        given = given.to_frame("symbol" if given.name is None else given.name)
    if not isinstance(given, pd.DataFrame):
        raise InputError("annotation must be a DataFrame, Series or dict, indexed by the variables' names.")
    labels = as_labels(given.index)
    if are_positions(names) and len(given) == len(names) and labels.dtype.kind != "i":
        return given.set_axis(names)
    if (find(names, labels) < 0).all():
        raise InputError(
            f"The annotation's index ({listing(labels)}) has none of the variables' names "
            f"({listing(names)}). Make the column of names its index."
        )
    return given


def _columns(frame: pd.DataFrame, names: pd.Index) -> dict[str, Any]:
    from pyggm.data.files.names import as_written, distinct

    labels = as_labels(frame.index)
    if not labels.is_unique:
        # Either the rows are the data's own, repeated names and all, or a name has several rows.
        aligned = distinct(labels.astype(str).tolist()) == names.tolist()
        frame = frame.set_axis(names) if aligned else _merged(frame.set_axis(labels))
        labels = as_labels(frame.index)
    rows = find(labels, names)
    if (rows < 0).any():
        rows[rows < 0] = find(labels, as_labels(map(as_written, names[rows < 0].astype(str))))
    return {str(heading): _plain(column, rows) for heading, column in frame.items()}


def _merged(frame: pd.DataFrame) -> pd.DataFrame:
    """A probe that maps to several genes comes in several rows: list all its values in one."""
    repeated = frame.index.duplicated(keep=False)
    groups = frame[repeated].astype(object).groupby(level=0)
    merged = groups.agg(lambda values: " /// ".join(sorted(set(map(str, values.dropna())))) or None)
    return pd.concat([frame[~repeated], merged])


def _plain(column: pd.Series, rows: Ints) -> Any:
    """Some rows of a column, in a type that can be saved. Row -1 is missing."""
    known = np.append(column.notna(), False)[rows]
    if column.dtype.kind in "biu" and known.all():
        return np.array(column.iloc[rows].tolist())
    if column.dtype.kind in "iuf":
        return np.append(column.to_numpy(np.float64, na_value=np.nan), np.nan)[rows]
    texts = np.full(len(rows), None, object)
    texts[known] = [str(value) for value in column.iloc[rows[known]].tolist()]
    return pd.Series(texts, dtype=str).array


def gene_symbols(annotation: pd.DataFrame) -> pd.Series | None:
    """Each variable's gene as text, missing where it is unknown. None if no column names genes."""
    headings = {"".join(filter(str.isalpha, heading.lower())): heading for heading in annotation.columns}
    for candidate in _GENE_HEADINGS:
        if candidate in headings:
            genes = annotation[headings[candidate]].convert_dtypes().astype("string").str.strip()
            unknown = genes.str.lower().isin(_PLACEHOLDERS)
            # A GCT's description is often the symbol, but "hypothetical protein" names no gene.
            if candidate == "description":
                unknown |= genes.str.contains(" ", na=False)
            return genes.mask(unknown)
    return None
