"""Where each entry of the factor is stored.

One flat array holds a column-major panel for each supernode: its own square block, then its rows below.
Each core column follows as a supernode of width one, holding only the entries that the matrix itself or
an earlier supernode puts there. The factor, the selected inverse and their derivatives share the layout.
"""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from pyggm.chordal.tree import Tree
from pyggm.runtime.arrays import Floats, Ints
from pyggm.runtime.compiling import kernel, subroutine
from pyggm.runtime.intrinsics import at


class Layout(NamedTuple):
    """With a = rows[row_start[J]:row_start[J + 1]], supernode J updates the entries (a[u], a[t]), u ≥ t.

    They are stored at column_start[a[t]] + relative[map_start[row_start[J] + t] + u].
    """

    outer: int  # supernodes before the core
    first: Ints  # column of each supernode
    row_start: Ints
    rows: Ints
    column_start: Ints
    pivot_start: Ints  # of each supernode's square block, in an array of those alone
    map_start: Ints
    relative: Ints


def build_layout(tree: Tree, first: Ints, lower: sp.csr_array) -> tuple[Layout, Ints]:
    """`lower` is the matrix's lower triangle in elimination order. Also returns where its entries go."""
    p, outer, core_start = len(tree.order), len(first) - 1, first[-1]
    last = first[1:] - 1
    first = np.append(first, np.arange(core_start + 1, p + 1))
    widths = np.diff(first)
    owner = np.repeat(np.arange(len(first)), np.append(widths, 1))
    entry_start, entry_columns = lower.indptr.astype(np.int64), lower.indices.astype(np.int64)

    row_start = _offsets(tree.counts[last] - 1)
    rows = np.empty(row_start[-1], np.int64)
    parent = owner[tree.parent[last]]
    _list_rows(entry_start, entry_columns, owner, parent, row_start, row_start.copy(), rows)
    fronts = sp.csr_array((np.ones(len(rows), np.bool_), rows, row_start), shape=(outer, p))
    core = _core_pattern(fronts[parent >= outer], lower, core_start)
    row_start = np.append(row_start, core.indptr[1:] + len(rows))
    rows = np.append(rows, core.indices + core_start)

    map_start = np.empty(row_start[outer], np.int64)
    relative = np.empty(_place_maps(outer, owner, row_start, rows, map_start), np.uint32)
    column_start = _offsets(np.repeat(widths + np.diff(row_start), widths))
    pivot_start = _offsets(widths[:outer] ** 2)
    layout = Layout(outer, first, row_start, rows, column_start, pivot_start, map_start, relative)
    positions = np.empty(lower.nnz, np.int64)
    _fill_maps(layout, owner, entry_start, entry_columns, positions)
    return layout, positions


def _offsets(sizes: Ints) -> Ints:
    return np.append(0, np.cumsum(sizes, dtype=np.int64))


def _core_pattern(fronts: sp.csr_array, lower: sp.csr_array, core_start: int) -> sp.csc_array:
    """Below the diagonal: the matrix's own entries, and a clique for each front that hangs from the core."""
    fronts = fronts[:, core_start:]
    core = sp.tril(fronts.T @ fronts + lower[core_start:, core_start:], -1, "csc")
    core.sort_indices()
    return core


@kernel
def _list_rows(
    start: Ints, columns: Ints, owner: Ints, parent: Ints, row_start: Ints, end: Ints, rows: Ints
) -> None:
    """Row i is in every supernode on the paths from its entries up to its own, so rows come out sorted."""
    for i in range(len(start) - 1):
        for entry in range(start[i], start[i + 1]):
            node = owner[columns[entry]]
            while node < len(parent) and node != owner[i]:
                if end[node] > row_start[node] and rows[end[node] - 1] == i:
                    break
                rows[end[node]] = i
                end[node] += 1
                node = parent[node]


@kernel
def _place_maps(outer: int, owner: Ints, row_start: Ints, rows: Ints, map_start: Ints) -> int:
    """Target columns in one supernode have the same rows, so they share a map. Returns the total length."""
    size = 0
    for node in range(outer):
        begin, end = row_start[node], row_start[node + 1]
        for t in range(begin, end):
            if t > begin and owner[rows[t]] == owner[rows[t - 1]]:
                map_start[t] = map_start[t - 1]
            else:
                map_start[t] = size - (t - begin)
                size += end - t
    return size


@subroutine
def _row_position(first: Ints, row_start: Ints, rows: Ints, node: int, row: int) -> int:
    if row < first[node + 1]:
        return row - first[node]
    low, high = row_start[node], row_start[node + 1] - 1
    while low < high:
        middle = (low + high) >> 1
        if rows[middle] < row:
            low = middle + 1
        else:
            high = middle
    return first[node + 1] - first[node] + low - row_start[node]


@kernel
def _fill_maps(layout: Layout, owner: Ints, start: Ints, columns: Ints, positions: Ints) -> None:
    first, row_start, rows = layout.first, layout.row_start, layout.rows
    filled = 0
    for node in range(layout.outer):
        for t in range(row_start[node], row_start[node + 1]):
            if layout.map_start[t] + t - row_start[node] == filled:
                for u in range(t, row_start[node + 1]):
                    layout.relative[filled] = _row_position(first, row_start, rows, owner[rows[t]], rows[u])
                    filled += 1
    for i in range(len(start) - 1):
        for entry in range(start[i], start[i + 1]):
            j = columns[entry]
            positions[entry] = layout.column_start[j] + _row_position(first, row_start, rows, owner[j], i)


@subroutine
def panel(layout: Layout, node: int) -> tuple[int, int, int]:
    """A supernode's offset, its width, and how many rows it has below its own block."""
    first = layout.first[node]
    return (
        layout.column_start[first],
        layout.first[node + 1] - first,
        layout.row_start[node + 1] - layout.row_start[node],
    )


@subroutine
def target(layout: Layout, node: int, t: int) -> tuple[int, Ints]:
    """The offset of the column that is the supernode's t-th row, and where its other rows lie in that."""
    row = layout.row_start[node] + t
    return layout.column_start[layout.rows[row]], at(layout.relative, layout.map_start[row])


@subroutine
def gather(layout: Layout, node: int, values: Floats, square: Floats) -> None:
    """Copy the entries that the supernode updates into the lower triangle of `square`."""
    below = panel(layout, node)[2]
    for t in range(below):
        offset, where = target(layout, node, t)
        stored, dense = at(values, offset), at(square, t * below)
        for u in range(t, below):
            dense[u] = stored[where[u]]


@subroutine
def subtract(layout: Layout, node: int, values: Floats, square: Floats) -> None:
    """Subtract the lower triangle of `square` from the entries that the supernode updates."""
    below = panel(layout, node)[2]
    for t in range(below):
        offset, where = target(layout, node, t)
        stored, dense = at(values, offset), at(square, t * below)
        for u in range(t, below):
            stored[where[u]] -= dense[u]
