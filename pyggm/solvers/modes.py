"""The model's dominant modes: Σ ⪰ FF', for a p × r matrix F of its leading scaled eigenvectors.

Each pair of modes puts a term zz' into the Hessian, with z = F_a F_b' + F_b F_a' on the pattern, normalised.
These terms span all variables at once, so no local regression can see them.
"""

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
_FIRST, _SECOND = np.tril_indices(MODES)
_NORMS = np.where(_FIRST == _SECOND, 1, np.sqrt(2))
_RIDGE = 0.3  # leaves alone the pairs that are costly to move


def leading_modes(factor: Cholesky, guess: Floats) -> Floats:
    """One step of subspace iteration. With K = LL' and any orthonormal Q, F = L⁻ᵀQ has FF' ⪯ Σ."""
    modes = backward(factor, _orthonormal(forward(factor, _orthonormal(guess))))
    return modes @ np.linalg.eigh(modes.T @ modes)[1]


def _orthonormal(block: Floats) -> Floats:
    squares, axes = np.linalg.eigh(block.T @ block)
    return block @ (axes / np.sqrt(np.maximum(squares, 1e-15 * squares[-1])))


class ModePairs:
    """B = UZ, with a column for each pair of modes, and what it is good for."""

    def __init__(self, modes: Floats, whitening: sp.csr_array, pattern: Pattern) -> None:
        self.modes = modes
        self._pairs = pairs = np.empty((whitening.shape[0], len(_NORMS)), np.float32)
        matrix = whitening.indptr, whitening.indices, whitening.data
        threads.share(_whiten_part, *matrix, pattern.rows, pattern.columns, modes.astype(np.float32), pairs)
        self._gram = (pairs.T @ pairs).astype(float)
        self._damping = np.linalg.inv(self._gram + np.eye(len(_NORMS)))

    def damp(self, whitened: Floats) -> Floats:
        """(I + BB')⁻¹ times a vector, by Woodbury's identity."""
        return whitened - self._combine(self._damping @ (whitened.astype(np.float32) @ self._pairs))

    def smallest_change(self, wanted: Floats) -> Floats:
        """The whitened form of the V that is smallest in the Hessian's norm, with F'VF near `wanted`."""
        coordinates = wanted[_FIRST, _SECOND] * _NORMS / np.sqrt(2)
        return self._combine(np.linalg.solve(self._gram + _RIDGE * np.eye(len(_NORMS)), coordinates))

    def _combine(self, coefficients: Floats) -> Floats:
        return self._pairs @ coefficients.astype(np.float32)


def _whiten_part(part: int, parts: int, *arrays: Floats) -> None:
    _whiten_pairs(part, parts, aligned_zeros((MODES * MODES,), np.float32), *arrays)


@kernel
def _whiten_pairs(
    part: int, parts: int, square: Floats, start: Ints, entries: Ints, weights: Floats,
    first: Ints, second: Ints, modes: Floats, result: Floats,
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
        pair, filled = at(result, row * result.shape[1]), 0
        for a in range(MODES):
            for b in range(a):
                pair[filled + b] = total[a * MODES + b] + total[b * MODES + a]
            pair[filled + a] = np.float32(np.sqrt(2)) * total[a * MODES + a]
            filled += a + 1
