"""All that a task needs to regress any block of variables on the others."""

from dataclasses import dataclass
from itertools import combinations_with_replacement
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from pyggm.runtime import progress, threads
from pyggm.runtime.arrays import Floats, Ints
from pyggm.selection import tile
from pyggm.selection.settings import SelectionSettings

NONE = -1  # Pads the lists of variables that are stacked as the rows of a matrix.
WORKSPACE = 2**22  # Numbers that a task may hold in one array.
_BAND = 512


@dataclass(frozen=True)
class Problem:
    """`table` is the unit rows or, where that is no larger, their Gram matrix."""

    table: Floats
    is_gram: bool
    rounded: Ints  # The rows as 16-bit integers; empty beside a Gram matrix.
    nu: int
    settings: SelectionSettings
    required: csr_array
    forbidden: csr_array

    @classmethod
    def of(
        cls,
        rows: Floats,
        nu: int,
        settings: SelectionSettings,
        required: csr_array | None = None,
        forbidden: csr_array | None = None,
    ) -> Self:
        p, samples = rows.shape
        is_gram = p <= samples
        table = _gram(rows) if is_gram else np.require(rows, np.float64, ["C", "W"])
        rounded = tile.rounded(table[: 0 if is_gram else p])
        return cls(table, is_gram, rounded, int(nu), settings, _pairs(required, p), _pairs(forbidden, p))

    def __len__(self) -> int:
        return len(self.table)

    @property
    def most_picks(self) -> int:
        return min(self.settings.most_picks(self.nu), max(len(self) - 1, 0))

    def candidates(self, variables: Ints) -> Ints:
        """How many predictors each variable is free to pick."""
        return len(self) - 1 - _degrees(self.required, variables) - _degrees(self.forbidden, variables)

    def required_of(self, variables: Ints) -> Ints:
        degrees = _degrees(self.required, variables)
        offsets = np.arange(degrees.max(initial=0))
        listed = self.required.indices.take(self.required.indptr[variables, None] + offsets, mode="clip")
        return np.where(offsets < degrees[:, None], listed, NONE).astype(np.int64)


def _gram(rows: Floats) -> Floats:
    """In blocks, so that Ctrl-C is prompt and the rounding is the same on any number of threads."""
    gram = np.empty((len(rows), len(rows)))
    bands = [slice(start, start + _BAND) for start in range(0, len(rows), _BAND)]

    def fill(block: tuple[slice, ...]) -> None:
        down, across = block
        gram[down, across] = products = rows[down] @ rows[across].T
        gram[across, down] = products.T

    blocks = list(combinations_with_replacement(bands, 2))
    with progress.bar("Correlating", len(blocks), "blocks") as bar:
        for _ in threads.imap(fill, blocks):
            bar.update()
    return gram


def _degrees(pairs: csr_array, variables: Ints) -> Ints:
    return pairs.indptr[variables + 1] - pairs.indptr[variables]


def _pairs(pairs: csr_array | None, p: int) -> csr_array:
    """With sorted indices of one type, which the kernels rely on."""
    pairs = csr_array((p, p), dtype=bool) if pairs is None else csr_array(pairs != 0)
    pairs.sort_indices()
    pairs.indptr, pairs.indices = pairs.indptr.astype(np.int64), pairs.indices.astype(np.int64)
    return pairs
