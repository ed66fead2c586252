"""Graph algorithms on symmetric sparse matrices, with vertices known only by number."""

import random
import sys
from typing import Any

import numpy as np
from scipy import sparse

from pyggm.runtime.arrays import Floats, Ints


def row_numbers(matrix: sparse.csr_array) -> Ints:
    """The row of each stored entry."""
    return np.repeat(np.arange(matrix.shape[0], dtype=matrix.indices.dtype), np.diff(matrix.indptr))


def upper_triangle(matrix: sparse.csr_array) -> tuple[Ints, Ints, Floats]:
    """Row, column and value of each entry above the diagonal."""
    rows = row_numbers(matrix)
    above = rows < matrix.indices
    return rows[above], matrix.indices[above], matrix.data[above]


def from_pairs(first: Ints, second: Ints, size: int) -> sparse.csr_array:
    """The boolean adjacency matrix. Direction, repeats and loops are ignored."""
    proper = first != second
    first, second = first[proper].astype(np.int32), second[proper].astype(np.int32)
    ends = np.concatenate([first, second]), np.concatenate([second, first])
    return sparse.csr_array((np.ones(len(ends[0]), bool), ends), shape=(size, size))


def renumbered(matrix: sparse.csr_array, numbers: Ints, size: int) -> sparse.csr_array:
    """Vertex i becomes vertex numbers[i] of `size`, or is dropped where that is -1."""
    if size == len(numbers) and np.array_equal(numbers, np.arange(size)):
        return matrix
    numbers = numbers.astype(np.int32)
    rows, columns = numbers[row_numbers(matrix)], numbers[matrix.indices]
    stays = (rows >= 0) & (columns >= 0)
    return sparse.csr_array((matrix.data[stays], (rows[stays], columns[stays])), shape=(size, size))


def induced(matrix: sparse.csr_array, vertices: Ints) -> sparse.csr_array:
    """The matrix on these vertices, in this order."""
    numbers = np.full(matrix.shape[0], -1)
    numbers[vertices] = np.arange(len(vertices))
    return renumbered(matrix, numbers, len(vertices))


def within(adjacency: sparse.csr_array, centres: Ints, radius: int) -> Ints:
    """The vertices at most `radius` edges from a centre, nearest first."""
    reached = frontier = centres
    for _ in range(radius):
        frontier = np.setdiff1d(adjacency[frontier].indices, reached)
        if not len(frontier):
            break
        reached = np.concatenate([reached, frontier])
    return reached


def shortest_path(lengths: sparse.csr_array, source: int, target: int) -> list[int]:
    """The vertices from source to target, or none if they are not connected."""
    from scipy.sparse.csgraph import dijkstra

    # Older SciPy takes only 32-bit indices here.
    lengths = sparse.csr_array(
        (lengths.data, lengths.indices.astype(np.int32), lengths.indptr.astype(np.int32)), lengths.shape
    )
    _, toward_target = dijkstra(lengths, indices=target, return_predecessors=True)
    path = [source]
    while path[-1] != target:
        path.append(toward_target[path[-1]])
        if path[-1] < 0:
            return []
    return path


def maximal_cliques(adjacency: sparse.csr_array) -> list[list[int]]:
    """Largest first, each in increasing order."""
    cliques = [sorted(clique) for clique in _igraph(adjacency).maximal_cliques()]
    return sorted(cliques, key=lambda clique: (-len(clique), clique))


def modules(weights: sparse.csr_array) -> Ints:
    """Seeded Leiden communities by modularity, numbered from 1 by size. A vertex with no edge has 0."""
    import igraph

    joined = np.flatnonzero(np.diff(weights.indptr))
    numbers = np.zeros(weights.shape[0], np.int64)
    if len(joined):
        weights = induced(weights, joined)
        igraph.set_random_number_generator(random.Random(0))
        try:
            found = _igraph(weights).community_leiden("modularity", upper_triangle(weights)[2].tolist())
        finally:
            igraph.set_random_number_generator(random)
        largest_first = np.argsort(-np.bincount(found.membership), kind="stable")
        numbers[joined] = np.argsort(largest_first)[found.membership] + 1
    return numbers


def import_igraph_alone() -> None:
    """For the command line and R, which never draw with igraph. It would import pyplot, in half a second."""
    if "matplotlib" not in sys.modules:
        sys.modules["matplotlib"] = None  # type: ignore[assignment]
        try:
            import igraph  # noqa: F401
        finally:
            del sys.modules["matplotlib"]


def _igraph(adjacency: sparse.csr_array) -> Any:
    import igraph

    rows, columns, _ = upper_triangle(adjacency)
    return igraph.Graph(adjacency.shape[0], list(zip(rows.tolist(), columns.tolist(), strict=True)))
