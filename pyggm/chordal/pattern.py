"""Symmetric sparse matrices as vectors of their lower-triangle entries."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from pyggm.runtime.arrays import Floats, Ints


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
