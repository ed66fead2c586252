"""The model's dominant modes: Σ ⪰ FF', for a p × r matrix F of its leading scaled eigenvectors.

Each pair of modes puts a term zz' into the Hessian, with z = F_a F_b' + F_b F_a' on the pattern, normalised.
These terms span all variables at once, so no local regression can see them.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import scipy.sparse as sp

from pyggm.chordal.factor import Cholesky
from pyggm.chordal.pattern import Pattern
from pyggm.chordal.substitution import backward, forward
from pyggm.runtime import threads
from pyggm.runtime.arrays import Floats, Ints
from pyggm.runtime.compiling import kernel
from pyggm.runtime.intrinsics import aligned_zeros, at, load_cache_line, multiply_add, store

MODES = 16  # one cache line of float32
_FEWEST_ROWS_A_THREAD = 6000
_RIDGE = 0.3  # leaves alone the pairs that are costly to move


def leading_modes(factor: Cholesky, guess: Floats) -> Floats:
    """One step of subspace iteration. With K = LL' and any orthonormal Q, F = L⁻ᵀQ has FF' ⪯ Σ."""
    modes = backward(factor, _orthonormal(forward(factor, _orthonormal(guess))))
    return modes @ np.linalg.eigh(modes.T @ modes)[1]


def _orthonormal(block: Floats) -> Floats:
    squares, axes = np.linalg.eigh(block.T @ block)
    return block @ (axes / np.sqrt(np.maximum(squares, 1e-15 * squares[-1])))


class ModePairs:
    """B = UZ, with a column for each of the `count` strongest pairs of modes, and what it is good for."""

    def __init__(self, modes: Floats, count: int, whitening: sp.csr_array, pattern: Pattern) -> None:
        self.modes, variances = modes, np.square(modes).sum(axis=0)
        a, b = np.tril_indices(MODES)
        strongest = np.argsort(-variances[a] * variances[b])[:count]
        self._members = a[strongest], b[strongest]
        self._pairs = pairs = np.empty((whitening.shape[0], len(strongest)), np.float32)
        matrix = whitening.indptr, whitening.indices, whitening.data
        ends = pattern.rows, pattern.columns
        threads.share(_whiten_part, *matrix, *ends, modes.astype(np.float32), *self._members, pairs)
        self._gram = np.sum(self._by_rows(lambda rows: pairs[rows].T @ pairs[rows]), axis=0, dtype=float)
        self._damping = np.linalg.inv(self._gram + np.eye(len(self._gram)))

    def damp(self, whitened: Floats) -> Floats:
        """(I + BB')⁻¹ times a vector, by Woodbury's identity."""
        along = sum(self._by_rows(lambda rows: whitened[rows].astype(np.float32) @ self._pairs[rows]))
        return whitened - self._combine(self._damping @ along)

    def smallest_change(self, wanted: Floats) -> Floats:
        """The whitened form of the V that is smallest in the Hessian's norm, with F'VF near `wanted`."""
        coordinates = wanted[self._members] * np.where(np.equal(*self._members), np.sqrt(0.5), 1)
        return self._combine(np.linalg.solve(self._gram + _RIDGE * np.eye(len(self._gram)), coordinates))

    def _combine(self, coefficients: Floats) -> Floats:
        coefficients = coefficients.astype(np.float32)
        return np.concatenate(self._by_rows(lambda rows: self._pairs[rows] @ coefficients))

    def _by_rows(self, task: Callable[[slice], Floats]) -> Any:
        return threads.share_range(task, 0, len(self._pairs), _FEWEST_ROWS_A_THREAD)


def _whiten_part(part: int, parts: int, *arrays: Floats) -> None:
    _whiten_pairs(part, parts, aligned_zeros((MODES * MODES,), np.float32), *arrays)


@kernel
def _whiten_pairs(
    part: int, parts: int, square: Floats, start: Ints, entries: Ints, weights: Floats,
    first: Ints, second: Ints, modes: Floats, ones: Ints, others: Ints, result: Floats,
) -> None:  # fmt: skip
    """A row of B is the symmetric part of Σ_t U_t F_i F_j', over that row's entries t = (i, j)."""
    total = at(square, 0)
    for row in range(len(result) * part // parts, len(result) * (part + 1) // parts):
        for cell in range(MODES * MODES):
            total[cell] = 0
        for t in range(start[row], start[row + 1]):
            left, weight = at(modes, first[entries[t]] * MODES), np.float32(weights[t])
            right = load_cache_line(at(modes, second[entries[t]] * MODES))
            for a in range(MODES):
                sums = at(square, a * MODES)
                store(sums, multiply_add(weight * left[a], right, load_cache_line(sums)))
        for pair in range(len(ones)):
            a, b = ones[pair], others[pair]
            both = total[a * MODES + b] + total[b * MODES + a]
            result[row, pair] = both * np.float32(np.sqrt(0.5)) if a == b else both
