"""The two extreme eigenvalues that step repair needs."""

import numpy as np

from pyggm.chordal.pattern import Pattern
from pyggm.runtime.arrays import Floats, Ints
from pyggm.runtime.compiling import kernel, subroutine

_POWER_STEPS = 6
_STEPS_PER_CHECK = 16
_MOST_STEPS = 50 * _STEPS_PER_CHECK
_NEGLIGIBLE = 1e-14


def largest_eigenvalue(rows: Floats) -> float:
    """Of rows @ rows.T, roughly and from below."""
    vector = np.random.default_rng(0).standard_normal(rows.shape[1])
    for _ in range(_POWER_STEPS):
        vector = (rows @ (vector / np.linalg.norm(vector))) @ rows
    return float(np.linalg.norm(vector))


class LowestEigenvalue:
    """Conjugate gradients on the Rayleigh quotient, for matrices with one pattern.

    The diagonal spans orders of magnitude, so it preconditions the search. An eigenvalue can still be
    overlooked, which the factorisation then shows. Rows are sorted by length, for predictable loops.
    """

    def __init__(self, pattern: Pattern) -> None:
        numbered = pattern.matrix(np.arange(len(pattern.rows)))
        self._order = np.argsort(np.diff(numbered.indptr), kind="stable")
        numbered = numbered[self._order]
        self._start, self._entries = numbered.indptr.astype(np.uint64), numbered.data
        self._columns = np.argsort(self._order).astype(np.uint32)[numbered.indices]

    def __call__(self, matrix: Floats, guess: Floats, tolerance: float) -> float:
        """The quotient, less its latest progress. One that is clearly positive is not refined."""
        vector = guess[self._order] / np.sqrt(np.square(guess).sum())
        rows = self._start, self._columns, matrix[self._entries]
        return _least_quotient(
            *rows, np.abs(matrix[self._order]), vector, np.zeros((4, len(vector))), tolerance
        )


@subroutine
def _multiply(start: Ints, columns: Ints, values: Floats, vector: Floats, image: Floats) -> float:
    """Set `image` to Av, and return v'Av."""
    form = 0.0
    for i in range(len(vector)):
        total = 0.0
        for t in range(start[i], start[i + 1]):
            total += values[t] * vector[columns[t]]
        image[i] = total
        form += total * vector[i]
    return form


@kernel
def _least_quotient(
    start: Ints, columns: Ints, values: Floats, diagonal: Floats, x: Floats, work: Floats, tolerance: float
) -> float:
    """x is a unit vector. Each step turns it toward the search direction d, as far as lowers x'Ax."""
    ax, d, ad, slope = work[0], work[1], work[2], work[3]
    quotient, checked, size = _multiply(start, columns, values, x, ax), np.inf, np.inf
    for step in range(1, _MOST_STEPS + 1):
        lift, previous, size, overlap = _NEGLIGIBLE - min(quotient, 0.0), size, 0.0, 0.0
        for i in range(len(x)):
            residual = ax[i] - quotient * x[i]
            overlap += residual * slope[i]
            slope[i] = residual / (diagonal[i] + lift)
            size += residual * slope[i]
        if size < _NEGLIGIBLE:
            return quotient
        kept, along = max(size - overlap, 0.0) / previous, 0.0  # Polak and Ribière's rule
        for i in range(len(x)):
            d[i] = kept * d[i] - slope[i]
            along += d[i] * x[i]
        square = coupling = 0.0
        for i in range(len(x)):
            d[i] -= along * x[i]
            square += d[i] * d[i]
            coupling += d[i] * ax[i]
        # In the plane of x and d/|d|, A is [[quotient, coupling], [coupling, quotient + gap]].
        length, gap = np.sqrt(square), _multiply(start, columns, values, d, ad) / square - quotient
        angle = np.arctan2(-2 * coupling / length, gap) / 2
        cosine, sine = np.cos(angle), np.sin(angle) / length
        quotient += (gap - np.hypot(gap, 2 * coupling / length)) / 2
        for i in range(len(x)):
            x[i], ax[i] = cosine * x[i] + sine * d[i], cosine * ax[i] + sine * ad[i]
        if step % _STEPS_PER_CHECK == 0:
            progress, checked = checked - quotient, quotient
            if progress < max(tolerance, quotient / 10):
                return quotient - progress
    return quotient
