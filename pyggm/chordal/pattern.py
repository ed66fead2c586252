"""Symmetric sparse matrices as vectors of their lower-triangle entries."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from pyggm.runtime import threads
from pyggm.runtime.arrays import Floats, Ints
from pyggm.runtime.compiling import kernel
from pyggm.runtime.intrinsics import at


class Rows(NamedTuple):
    """Both triangles, row by row, with columns ascending."""

    start: Ints
    columns: Ints
    entries: Ints  # the index of each in the lower triangle


@dataclass(frozen=True, eq=False)
class Pattern:
    """Entry e is (rows[e], columns[e]), with rows[e] ≥ columns[e]."""

    size: int
    rows: Ints
    columns: Ints

    @cached_property
    def both_triangles(self) -> Rows:
        mirrored = np.flatnonzero(self.rows != self.columns)
        entries = np.append(np.arange(len(self.rows)), mirrored)
        where = np.append(self.rows, self.columns[mirrored]), np.append(self.columns, self.rows[mirrored])
        matrix = sp.csr_array((entries, where), shape=(self.size, self.size))
        return Rows(matrix.indptr.astype(np.int64), matrix.indices.astype(np.int64), matrix.data)

    def matrix(self, entries: Floats) -> sp.csr_array:
        rows = self.both_triangles
        return sp.csr_array((entries[rows.entries], rows.columns, rows.start), shape=(self.size, self.size))

    def scaled(self, entries: Floats, scale: Floats) -> Floats:
        """DAD, with D = diag(scale)."""
        return entries * scale[self.rows] * scale[self.columns]

    def sandwich(self, outer: Floats, inner: Floats) -> Floats:
        """ABA on the pattern, where A and B are on it too. It costs the sum of the squared degrees."""
        rows, result = self.both_triangles, np.empty_like(inner)
        workspace = np.zeros((threads.count(), self.size))
        matrices = outer[rows.entries], inner[rows.entries]
        threads.share(_sandwich, *rows, *matrices, workspace, result, worthwhile=len(inner) > 2000)
        return result


@kernel
def _sandwich(
    part: int, parts: int, start: Ints, columns: Ints, entries: Ints,
    outer: Floats, inner: Floats, workspace: Floats, result: Floats,
) -> None:  # fmt: skip
    row, where = at(workspace, part * workspace.shape[1]), at(columns, 0)  # row i of AB
    a, b = at(outer, 0), at(inner, 0)
    for i in range(part, len(start) - 1, parts):
        for t in range(start[i], start[i + 1]):
            for u in range(start[where[t]], start[where[t] + 1]):
                row[where[u]] += a[t] * b[u]
        for t in range(start[i], start[i + 1]):
            if where[t] <= i:
                total = 0.0
                for u in range(start[where[t]], start[where[t] + 1]):
                    total += row[where[u]] * a[u]
                result[entries[t]] = total
        for t in range(start[i], start[i + 1]):
            for u in range(start[where[t]], start[where[t] + 1]):
                row[where[u]] = 0.0
