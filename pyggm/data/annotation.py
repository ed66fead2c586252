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
    frame = frame.set_axis(as_labels(frame.index))
    if not frame.index.is_unique:
        frame = _merged(frame)
    frame = frame.reset_index(drop=True).reindex(find(frame.index, names))
    return {str(heading): _plain(column) for heading, column in frame.items()}


def _merged(frame: pd.DataFrame) -> pd.DataFrame:
    """A probe that maps to several genes comes in several rows: list all its values in one."""
    repeated = frame.index.duplicated(keep=False)
    groups = frame[repeated].astype(object).groupby(level=0)
    merged = groups.agg(lambda values: " /// ".join(sorted(set(map(str, values.dropna())))) or None)
    return pd.concat([frame[~repeated], merged])


def _plain(column: pd.Series) -> np.ndarray:
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf":
        return column.to_numpy(copy=True)
    return np.where(column.isna(), None, column.astype(object).map(str).to_numpy(object))  # type: ignore[call-overload]


def gene_numbers(annotation: pd.DataFrame) -> Ints | None:
    """A number shared by the variables of one gene, or -1 if unknown. None if no column names genes."""
    headings = {"".join(filter(str.isalpha, heading.lower())): heading for heading in annotation.columns}
    for candidate in _GENE_HEADINGS:
        if candidate in headings:
            genes = annotation[headings[candidate]].astype("string").str.strip()
            unknown = genes.str.lower().isin(_PLACEHOLDERS)
            # A GCT's description is often the symbol, but "hypothetical protein" names no gene.
            if candidate == "description":
                unknown |= genes.str.contains(" ", na=False)
            return pd.factorize(genes.mask(unknown))[0]
    return None
