"""Values on their way to and from R, as dicts of plain vectors that are tagged with a `.kind`.

reticulate's own conversions lose dimnames, integer NA and text columns, and know nothing of sparse arrays.
The other half of each conversion is in the R package's convert.R.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from pyggm.data.containers import as_table
from pyggm.data.table import Table
from pyggm.graph import Graph
from pyggm.model import GraphicalModel, from_bytes, to_bytes

Tagged = dict[str, Any]


class Matrix(NamedTuple):
    """A frame that is to be a matrix in R."""

    frame: pd.DataFrame
    columns: bool = True  # Whether the columns keep their labels.


class Symmetric(NamedTuple):
    matrix: sparse.csr_array
    names: pd.Index


def graph_of(result: Graph | GraphicalModel) -> Graph:
    return result if isinstance(result, Graph) else result.graph


def from_r(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    parts = {name: from_r(part) for name, part in value.items()}
    return _READERS[parts.pop(".kind")](**parts) if ".kind" in parts else parts


def _categories(codes: np.ndarray, levels: list[str]) -> pd.Categorical:
    return pd.Categorical.from_codes(codes, pd.Index(levels, dtype=object))


def _frame(headings: list[str], columns: list[Any], index: list[str] | None, size: int) -> pd.DataFrame:
    frame = pd.DataFrame(dict(enumerate(map(from_r, columns))), pd.RangeIndex(size))
    frame = frame.set_axis(headings, axis=1)
    return frame if index is None else frame.set_axis(index)


def _sparse(x: np.ndarray, i: np.ndarray, p: np.ndarray, shape: list[int]) -> sparse.csc_array:
    return sparse.csc_array((x, i, p), shape=tuple(shape))


def _graph(adjacency: sparse.csc_array, names: list[str] | None) -> Any:
    return adjacency if names is None else Graph(adjacency, names)


def _table(
    values: Any,
    names: Any,
    samples: list[str] | None,
    counts: str | None,
    sizes: np.ndarray | None,
    annotation: pd.DataFrame | None,
    sheet: pd.DataFrame | None,
) -> Table:
    """`values` has the variables in rows, and is R's own memory."""
    table = as_table(values, "rows", names=names)
    labels = pd.Index(samples) if samples else pd.RangeIndex(1, table.n_samples + 1)
    notes = table.annotation  # The names that variables shared, if any did.
    if annotation is not None:
        annotation = annotation.set_axis(table.names)
        notes = annotation if notes is None or "symbol" in annotation else notes.join(annotation)
    return replace(
        table,
        samples=labels,
        counts=counts,
        library_sizes=sizes,
        annotation=notes,
        sample_annotation=None if sheet is None else sheet.set_axis(labels),
    )


# The last model is kept, and with it any Cholesky factor that it has worked out.
_reopen = lru_cache(maxsize=1)(from_bytes)

_READERS: dict[str, Callable[..., Any]] = {
    "categories": _categories,
    "frame": _frame,
    "sparse": _sparse,
    "graph": _graph,
    "graph_of": graph_of,
    "table": _table,
    "saved": lambda saved: _reopen(bytes(saved)),
}


def to_r(value: Any) -> Any:
    match value:
        case Graph() | GraphicalModel():
            return _result(value)
        case Matrix(frame, columns):
            labels = {"rows": _labels(frame.index), "columns": _labels(frame.columns) if columns else []}
            return {".kind": "matrix", "values": np.asfortranarray(frame.to_numpy(np.float64)), **labels}
        case Symmetric(matrix, names):
            return _symmetric(matrix, names)
        case pd.DataFrame():
            return _data_frame(value)
        case pd.Series():
            return {".kind": "vector", "values": value.to_numpy(np.float64), "names": _labels(value.index)}
        case np.generic():
            return value.item()
        case dict():
            return {".kind": "list", "names": list(value), "values": [to_r(part) for part in value.values()]}
    return value


def _labels(index: pd.Index) -> list[str]:
    return index.astype(str).tolist()


def _data_frame(frame: pd.DataFrame) -> Tagged:
    return {
        ".kind": "frame",
        "headings": _labels(frame.columns),
        "columns": [_column(column) for _, column in frame.items()],
        "index": _labels(frame.index) if frame.index.name == "name" else None,
        "size": len(frame),
    }


def _column(column: pd.Series) -> Tagged:
    """Variables' names are text in R, even where they are numbers here."""
    if column.dtype.kind not in "biuf" or column.name in ("source", "target"):
        codes, levels = pd.factorize(column)
        return {".kind": "text", "codes": codes.astype(np.int32), "levels": _labels(levels)}
    values = column.to_numpy()
    if values.dtype.kind in "iu":
        fits = np.abs(values).max(initial=0) <= np.iinfo(np.int32).max
        values = values.astype(np.int32 if fits else np.float64)
    return {".kind": "vector", "values": values}


def _symmetric(matrix: sparse.csr_array, names: pd.Index) -> Tagged:
    upper = sparse.triu(matrix, format="csc")
    pattern = {"i": upper.indices.astype(np.int32), "p": upper.indptr.astype(np.int32)}
    return {".kind": "symmetric", "x": upper.data, "names": _labels(names), **pattern}


def _result(result: Graph | GraphicalModel) -> Tagged:
    """The slots of an S4 object: all that R shows, and the saved form from which Python takes it up again."""
    slots = {
        "saved": bytearray(to_bytes(result)),
        "adjacency": Symmetric(graph_of(result).adjacency, result.names),
        "edges": result.edges(),
        "nodes": result.nodes(),
        "facts": result.facts(),
        "settings": result.settings,
    }
    if isinstance(result, Graph):
        return {".kind": "result", "class": "GGMGraph", "slots": to_r(slots)}
    slots |= {
        "precision": Symmetric(result.precision, result.names),
        "partialCor": Symmetric(result.partial_correlation, result.names),
        "likelihood": {"value": result.log_likelihood, "df": result.n_parameters, "nobs": result.n_samples},
    }
    return {".kind": "result", "class": "GGM", "slots": to_r(slots)}
