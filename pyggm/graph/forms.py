"""The forms in which users hold a graph, each reduced to vertex names and pairs of vertex numbers."""

import os
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from pyggm.data.labels import are_positions, as_labels, find
from pyggm.errors import InputError
from pyggm.runtime.arrays import Ints

_END_HEADINGS = (("source", "target"), ("from", "to"), ("node1", "node2"), ("gene1", "gene2"))


class Edges(NamedTuple):
    names: pd.Index
    first: Ints
    second: Ints
    named: bool = True  # Otherwise the vertices are the data's variables, in order.


def as_edges(graph: Any, size: int | None, argument: str) -> Edges:
    """`size` is the number of variables, where known: it tells a 2 × 2 matrix from two pairs."""
    if sparse.issparse(graph):
        return _from_matrix(graph, argument)
    if isinstance(graph, pd.DataFrame):
        return _from_frame(graph, size, argument)
    if hasattr(graph, "get_edgelist"):
        return _from_igraph(graph)
    if hasattr(graph, "nodes") and hasattr(graph, "adj"):
        return _from_networkx(graph)
    if isinstance(graph, str | os.PathLike | dict) or not np.iterable(graph):
        raise InputError(
            f"{argument} must be a Graph, an adjacency matrix, or named edges (pairs, a DataFrame, networkx "
            f"or igraph), not {type(graph).__name__}."
        )
    if not isinstance(graph, np.ndarray):
        graph = _as_array(list(graph))
    if _is_matrix(graph, size):
        return _from_matrix(graph, argument)
    if graph.size and (graph.ndim != 2 or graph.shape[1] != 2):
        raise InputError(f"{argument} must be a square matrix of numbers, or a list of pairs of names.")
    return _from_ends(*graph.reshape(-1, 2).T)


def _as_array(rows: list[Any]) -> np.ndarray:
    array = np.array([tuple(row) if isinstance(row, set | frozenset) else row for row in rows], object)
    return pd.DataFrame(array).infer_objects().to_numpy() if array.ndim == 2 else array


def _is_matrix(array: np.ndarray, size: int | None) -> bool:
    if array.ndim != 2 or array.shape[0] != array.shape[1] or array.dtype.kind not in "biuf":
        return False
    return len(array) != 2 or (size in (2, None) and (array.dtype.kind != "i" or array.max() <= 1))


def _from_matrix(matrix: Any, argument: str) -> Edges:
    if matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"{argument} must be square, but is {matrix.shape[0]:,} × {matrix.shape[1]:,}.")
    entries = sparse.coo_array(matrix)
    if (np.isnan(entries.data) & (entries.row != entries.col)).any():
        raise InputError(f"{argument} has missing values. Use 0 where there is no edge.")
    present = entries.data != 0
    return Edges(pd.RangeIndex(matrix.shape[0]), entries.row[present], entries.col[present], named=False)


def _from_frame(frame: pd.DataFrame, size: int | None, argument: str) -> Edges:
    headings = [str(heading).lower() for heading in frame.columns]
    rows, columns = as_labels(frame.index), as_labels(frame.columns)
    ends = next((pair for pair in _END_HEADINGS if set(pair) <= set(headings)), None)
    square = len(rows) == len(columns) and rows.is_unique and columns.is_unique
    if square and all(kind.kind in "biuf" for kind in frame.dtypes):
        order = find(rows, columns)
        if (order >= 0).all() and (not are_positions(rows) or _is_matrix(frame.to_numpy(), size)):
            edges = _from_matrix(frame.to_numpy(np.float64)[order], argument)
            return edges._replace(names=columns, named=not are_positions(columns))
        if len(rows) > 2 and ends is None and are_positions(rows):
            return _from_matrix(frame.to_numpy(np.float64), argument)._replace(names=columns, named=True)
    if not len(frame):
        return _from_ends([], [])
    if len(columns) < 2:
        raise InputError(f"{argument} needs two columns of names, such as source and target.")
    first, second = (0, 1) if ends is None else map(headings.index, ends)
    return _from_ends(frame.iloc[:, first].to_numpy(), frame.iloc[:, second].to_numpy())


def _from_igraph(graph: Any) -> Edges:
    first, second = np.array(graph.get_edgelist(), np.int64).reshape(-1, 2).T
    if "name" not in graph.vs.attributes():
        return Edges(pd.RangeIndex(graph.vcount()), first, second, named=False)
    return Edges(as_labels(graph.vs["name"]), first, second)


def _from_networkx(graph: Any) -> Edges:
    numbers = {node: number for number, node in enumerate(graph.nodes)}
    pairs = np.array([(numbers[first], numbers[second]) for first, second in graph.edges()], np.int64)
    return Edges(as_labels(graph.nodes), pairs.reshape(-1, 2)[:, 0], pairs.reshape(-1, 2)[:, 1])


def _from_ends(first: Any, second: Any) -> Edges:
    ends = pd.Index(np.concatenate([np.asarray(first, object), np.asarray(second, object)]))
    if ends.inferred_type in ("floating", "mixed-integer-float") and (ends % 1 == 0).all():
        ends = ends.astype(np.int64)
    numbers, names = as_labels(ends).factorize(sort=True)
    return Edges(names, numbers[: len(first)], numbers[len(first) :])
