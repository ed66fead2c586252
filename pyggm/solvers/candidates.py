"""Which earlier entries of the pattern might predict an entry's statistic x_i x_j.

Diagonal entries come first, the last eliminated leading; then the edges, strongest first.
"""

from typing import NamedTuple

import numpy as np

from pyggm.runtime.arrays import Floats, Ints
from pyggm.runtime.compiling import subroutine
from pyggm.solvers.likelihood import Likelihood

MOST_CANDIDATES = 96
MOST_VISITED = 256
_DIAGONAL_CANDIDATES = 12
_NEIGHBORS_TAKEN = 16  # from each end of an edge
_NEIGHBORS_SCANNED = 48  # keeps the work at a hub linear in its degree


class Neighbors(NamedTuple):
    """Each vertex's neighbours and the entries that join them, strongest first."""

    start: Ints
    vertices: Ints
    entries: Ints
    rank: Ints  # of each entry among the edges


def rank_neighbors(likelihood: Likelihood) -> Neighbors:
    p, both = likelihood.p, likelihood.pattern.both_triangles
    strength: Floats = np.abs(likelihood.sample)
    rank = np.empty(len(strength), np.int64)
    rank[np.argsort(-strength, kind="stable")] = np.arange(len(rank))
    edges = np.flatnonzero(both.entries >= p)
    start = both.start - np.arange(p + 1)
    edges = edges[np.argsort(np.repeat(np.arange(p), np.diff(start)) * len(rank) + rank[both.entries[edges]])]
    return Neighbors(start, both.columns[edges], both.entries[edges], rank)


@subroutine
def list_candidates(
    graph: Neighbors, entry: int, i: int, j: int, seen: Ints, queue: Ints, found: Ints
) -> int:
    """Fill `found` with the entry (i, j) itself and then its candidates, and count them.

    For a diagonal entry they are the nearest earlier ones, by breadth-first search. For an edge they are the
    earlier entries among its ends and their strongest neighbours. `seen` marks the vertices reached.
    """
    start, vertices = graph.start, graph.vertices
    found[0], count = entry, 1
    queue[0], queue[1] = i, j
    seen[i] = seen[j] = entry
    head, size = 0, 1 if i == j else 2
    while head < size and (count <= _DIAGONAL_CANDIDATES if i == j else head < 2):
        v = queue[head]
        head += 1
        for t in range(
            start[v], min(start[v + 1], start[v] + (_NEIGHBORS_SCANNED if i == j else _NEIGHBORS_TAKEN))
        ):
            u = vertices[t]
            if seen[u] != entry and size < MOST_VISITED:
                seen[u], queue[size] = entry, u
                size += 1
                if i == j and u > i and count <= _NEIGHBORS_TAKEN:
                    found[count] = u
                    count += 1
    if i == j:
        return count
    for head in range(size):
        found[count] = queue[head]
        count += 1
    for head in range(size):
        v = queue[head]
        for t in range(start[v], min(start[v + 1], start[v] + _NEIGHBORS_SCANNED)):
            if graph.rank[graph.entries[t]] >= graph.rank[entry] or count == MOST_CANDIDATES:
                break
            if seen[vertices[t]] == entry:
                found[count] = graph.entries[t]
                count += 1
        seen[v] = -1
    return count
