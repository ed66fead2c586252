"""How the factor's columns are grouped: single thin columns, supernodes, and one dense core at the end."""

from typing import NamedTuple

import numpy as np

from pyggm.chordal.tree import Tree, places, tallest_below
from pyggm.runtime.arrays import Bools, Ints
from pyggm.runtime.compiling import kernel

_WIDEST_SUPERNODE = 192
_FEWEST_BLAS_FLOPS = 2000

# Rough costs in units of one flop of a large float64 matrix product. They only have to rank the choices.
_INDEXED_ENTRY = 200
_SUPERNODE_FLOP = 3
_CORE_ENTRY = 50


class Cost(NamedTuple):
    """In flops of a large float64 matrix product."""

    gradient: float
    hessian_product: float


def split_off_core(
    tree: Tree, edge_ends: tuple[Ints, Ints], products_per_gradient: float
) -> tuple[Tree, int, Cost]:
    """Move to the end the columns that are cheapest to treat as one dense matrix, and count them.

    The core's inverse costs m³, and a Hessian product 3m flops for each entry of the sparse matrix that
    the other columns leave in it. The candidates are the ancestors of all columns above some height.
    """
    p = len(tree.order)
    level = np.ceil(3 * np.log2(tallest_below(tree))).astype(np.int64)
    levels = level.max() + 2

    def from_level(where: Ints, amounts: np.ndarray | None = None) -> np.ndarray:
        return np.cumsum(np.bincount(where, amounts, levels)[::-1], dtype=float)[::-1]

    widths = np.diff(supernodes(tree, p))
    squares = (tree.counts - 1.0) ** 2
    outside = squares * (_INDEXED_ENTRY / np.repeat(widths, widths) + 6 * _SUPERNODE_FLOP)
    sparse_product = outside.sum() - from_level(level, outside)

    size = from_level(level)
    parent_level = np.maximum(np.append(level, 0)[tree.parent], level)
    fill = from_level(parent_level, squares) - from_level(level, squares)
    vertex_level = level[places(tree.order)[:p]]
    own = size + 2 * from_level(np.minimum(vertex_level[edge_ends[0]], vertex_level[edge_ends[1]]))
    gradient = sparse_product / 2 + size**3 + _CORE_ENTRY * size**2
    product = sparse_product + 3 * np.minimum(fill + own, size**2) * size + _CORE_ENTRY * size**2

    best = np.argmin(gradient + products_per_gradient * product)
    core_last = np.argsort(level >= best, kind="stable")
    return tree.rearranged(core_last), int(size[best]), Cost(gradient[best], product[best])


def supernodes(tree: Tree, columns: int) -> Ints:
    """The first column of each supernode among the leading `columns`, and then `columns` itself."""
    begins = np.ones(columns + 1, np.bool_)
    _join_columns(tree.parent, tree.counts, begins)
    return np.flatnonzero(begins)


@kernel
def _join_columns(parent: Ints, counts: Ints, begins: Bools) -> None:
    """Grow each supernode leftwards over descendants that nearly fill it. Small ones stay single columns."""
    last = len(begins) - 2
    while last >= 0:
        first, height = last, counts[last]
        while (
            first > 0
            and last - first + 1 < _WIDEST_SUPERNODE
            and parent[first - 1] <= last
            and 4 * counts[first - 1] >= 3 * height
        ):
            first -= 1
            height += 1
        if last - first >= 2 and (last - first + 1) * height * height >= _FEWEST_BLAS_FLOPS:
            for j in range(first + 1, last + 1):
                begins[j] = False
        last = first - 1
