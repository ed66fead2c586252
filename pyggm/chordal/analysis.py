"""The symbolic analysis: all that depends on a matrix's pattern and not on its values."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import scipy.sparse as sp

from pyggm.chordal.layout import Layout, build_layout
from pyggm.chordal.ordering import fill_reducing_order
from pyggm.chordal.partition import Cost, split_off_core, supernodes
from pyggm.chordal.pattern import Pattern
from pyggm.chordal.tree import Tree, elimination_tree, places
from pyggm.errors import TooLargeError
from pyggm.runtime import memory, threads
from pyggm.runtime.arrays import Floats, Ints

SMALLER_FACTOR = 'a sparser graph (a larger gamma, a smaller max_neighbors, or rule="and") or fewer variables'

# Two factors, the inverse and a derivative are alive at once, beside the index maps or the core's panels.
_BYTES_PER_ENTRY = 48
_BYTES_PER_CORE_CELL = 32
_SMALLEST_THREADED_BLOCK = 500


@dataclass(frozen=True, eq=False)
class Analysis:
    """Vertex `order[k]` becomes row and column k. Everything else here is numbered that way."""

    order: Ints
    pattern: Pattern
    layout: Layout
    positions: Ints  # of the pattern's entries in the layout
    core_size: int
    factor_entries: int
    cost: Cost

    @property
    def core_start(self) -> int:
        return len(self.order) - self.core_size

    @property
    def core_offset(self) -> int:
        """Where the core's columns begin in the layout."""
        return self.layout.column_start[self.core_start]

    @cached_property
    def core_pattern(self) -> Pattern:
        """The core's entries in the layout, numbered within the core."""
        layout, size = self.layout, self.core_size
        row_start = layout.row_start[layout.outer :]
        rows = layout.rows[row_start[0] :] - self.core_start
        columns = np.repeat(np.arange(size), np.diff(row_start) + 1)
        return Pattern(size, np.insert(rows, row_start[:-1] - row_start[0], np.arange(size)), columns)

    @cached_property
    def tallest_panel(self) -> int:
        """Among the supernodes before the core."""
        return int(np.diff(self.layout.column_start[: self.core_start + 1]).max(initial=0))

    def blas(self) -> AbstractContextManager[Any]:
        """A context with as many BLAS threads as the supernodes can keep busy."""
        return threads.large_blas(self.tallest_panel >= _SMALLEST_THREADED_BLOCK)

    def spread(self, entries: Floats) -> Floats:
        """The matrix with these entries on the pattern, in the layout."""
        values = np.zeros(self.layout.column_start[-1])
        values[self.positions] = entries
        return values

    def workspace(self) -> Floats:
        """Room for any one supernode's panel or update."""
        return np.empty(self.tallest_panel**2)


def analyze(
    matrix: sp.sparray,
    products_per_gradient: float = 0,
    ordering: Callable[[sp.csr_array], Ints] = fill_reducing_order,
) -> Analysis:
    """Analyse the stored entries of a symmetric matrix. The pattern lists the whole diagonal, then the edges.

    The more derivatives will be taken of each selected inverse, the larger the core that pays.
    """
    stored = sp.csr_array(matrix)
    p = stored.shape[0]
    graph = sp.csr_array((np.ones(stored.nnz), stored.indices, stored.indptr), shape=(p, p))
    ends = np.repeat(np.arange(p), np.diff(graph.indptr)), graph.indices
    edges = tuple(end[ends[0] > ends[1]] for end in ends)

    tree, core_size, cost = split_off_core(
        elimination_tree(graph, ordering(graph)), edges, products_per_gradient
    )
    _require_memory(tree, core_size)

    place = places(tree.order)
    rows = np.append(np.arange(p), np.maximum(place[edges[0]], place[edges[1]]))
    columns = np.append(np.arange(p), np.minimum(place[edges[0]], place[edges[1]]))
    lower = sp.csr_array((np.ones(len(rows), np.bool_), (rows, columns)), shape=(p, p))
    layout, positions = build_layout(tree, supernodes(tree, p - core_size), lower)

    rows, columns = np.repeat(np.arange(p), np.diff(lower.indptr)), lower.indices.astype(np.int64)
    diagonal_first = np.argsort(rows != columns, kind="stable")
    pattern = Pattern(p, rows[diagonal_first], columns[diagonal_first])
    return Analysis(
        tree.order, pattern, layout, positions[diagonal_first], core_size, int(tree.counts.sum()), cost
    )


def _require_memory(tree: Tree, core_size: int) -> None:
    outer_entries = int(tree.counts[: len(tree.order) - core_size].sum())
    needed = _BYTES_PER_ENTRY * outer_entries + _BYTES_PER_CORE_CELL * core_size**2
    if (available := memory.free_if_short_of(needed)) is not None:
        raise TooLargeError(
            f"This graph needs about {needed / 1e9:,.1f} GB of memory, and {available / 1e9:,.1f} GB is "
            f"free: its Cholesky factor has {int(tree.counts.sum()):,} entries, with a dense block of "
            f"{int(tree.counts.max()):,} variables. Use {SMALLER_FACTOR}."
        )
