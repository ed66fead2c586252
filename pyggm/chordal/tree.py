"""The elimination tree and the factor's column counts, in time nearly linear in the graph's size."""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from pyggm.runtime.arrays import Ints
from pyggm.runtime.compiling import kernel


class Tree(NamedTuple):
    """Column k eliminates vertex `order[k]`. A root's parent is p."""

    order: Ints
    parent: Ints
    counts: Ints  # of each column's nonzeros in the factor, its pivot included

    def rearranged(self, columns: Ints) -> "Tree":
        """The same factor, as long as `columns` keeps each child before its parent."""
        return Tree(self.order[columns], places(columns)[self.parent[columns]], self.counts[columns])


def places(order: Ints) -> Ints:
    """The inverse permutation, extended so that p maps to itself."""
    place = np.full(len(order) + 1, len(order))
    place[order] = np.arange(len(order))
    return place


def elimination_tree(pattern: sp.csr_array, order: Ints) -> Tree:
    """In postorder, with the tallest column last among siblings so that it can join its parent."""
    p = len(order)
    graph = pattern.indptr.astype(np.int64), pattern.indices.astype(np.int64)
    tree = Tree(order, np.full(p, p), np.zeros(p, np.int64))
    _find_parents(*graph, order, places(order), tree.parent, np.full(p, p))
    tree = tree.rearranged(_postorder(tree.parent, np.arange(p)))
    weights = np.zeros(p + 1, np.int64)
    _count_columns(
        *graph, tree.order, places(tree.order), tree.parent, np.full(p, -1), np.arange(p + 1), weights
    )
    tree = tree._replace(counts=weights[:p])
    # A parent ranks above its children by the tallest column in its subtree.
    return tree.rearranged(_postorder(tree.parent, np.argsort(tallest_below(tree), kind="stable")))


def tallest_below(tree: Tree) -> Ints:
    """The largest column count in each column's subtree."""
    tallest = np.append(tree.counts, 0)
    _pass_maximum_up(tree.parent, tallest)
    return tallest[:-1]


def _postorder(parent: Ints, ranking: Ints) -> Ints:
    """Siblings follow `ranking`, which lists children before parents."""
    p = len(parent)
    columns = np.empty(p, np.int64)
    _lay_out_subtrees(parent, ranking, np.ones(p + 1, np.int64), np.full(p + 1, p), columns)
    return columns


@kernel
def _find_parents(
    start: Ints, neighbors: Ints, order: Ints, place: Ints, parent: Ints, shortcut: Ints
) -> None:
    """Column i adopts the current root of each tree that holds one of its earlier neighbours."""
    p = len(order)
    for i in range(p):
        for entry in range(start[order[i]], start[order[i] + 1]):
            j = place[neighbors[entry]]
            while j < i:
                above, shortcut[j] = shortcut[j], i
                if above == p:
                    parent[j] = i
                j = above


@kernel
def _lay_out_subtrees(parent: Ints, ranking: Ints, size: Ints, end: Ints, columns: Ints) -> None:
    """Each subtree takes the last free stretch of its parent's, with its own root at the end."""
    for j in range(len(parent)):
        size[parent[j]] += size[j]
    for rank in range(len(parent) - 1, -1, -1):
        j = ranking[rank]
        end[j] = end[parent[j]] - 1
        end[parent[j]] -= size[j]
        columns[end[j]] = j


@kernel
def _count_columns(
    start: Ints,
    neighbors: Ints,
    order: Ints,
    place: Ints,
    parent: Ints,
    latest: Ints,
    merged: Ints,
    weights: Ints,
) -> None:
    """Row i of the factor is the union of the tree paths from its entries up to i (Gilbert, Ng and Peyton).

    Weigh each entry +1, the meeting point of consecutive entries −1, and i's parent −1. Then the weights
    in a column's subtree sum to the number of rows that pass through it.
    """
    for j in range(len(order)):
        if latest[j] < 0:
            weights[j] += 1
        for entry in range(start[order[j]], start[order[j] + 1]):
            i = place[neighbors[entry]]
            if i > j:
                weights[j] += 1
                meeting, latest[i] = latest[i], j
                if meeting >= 0:
                    while merged[meeting] != meeting:
                        merged[meeting] = merged[merged[meeting]]
                        meeting = merged[meeting]
                    weights[meeting] -= 1
        merged[j] = parent[j]
        weights[parent[j]] += weights[j] - 1


@kernel
def _pass_maximum_up(parent: Ints, values: Ints) -> None:
    for j in range(len(parent)):
        if values[j] > values[parent[j]]:
            values[parent[j]] = values[j]
