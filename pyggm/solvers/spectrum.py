"""The two extreme eigenvalues that step repair needs."""

import numpy as np
from scipy.linalg.lapack import dstebz

from pyggm.chordal.pattern import Pattern
from pyggm.runtime.arrays import Floats, Ints
from pyggm.runtime.compiling import kernel

_POWER_STEPS = 6
_STEPS_PER_CHECK = 24
_MOST_STEPS = 50 * _STEPS_PER_CHECK


def largest_eigenvalue(rows: Floats) -> float:
    """Of rows @ rows.T, roughly and from below."""
    vector = np.random.default_rng(0).standard_normal(rows.shape[1])
    for _ in range(_POWER_STEPS):
        vector = (rows @ (vector / np.linalg.norm(vector))) @ rows
    return float(np.linalg.norm(vector))


class LowestEigenvalue:
    """Lanczos on matrices with one pattern. Rows are sorted by length, which makes the loops predictable."""

    def __init__(self, pattern: Pattern) -> None:
        numbered = pattern.matrix(np.arange(len(pattern.rows)))
        self._order = np.argsort(np.diff(numbered.indptr), kind="stable")
        numbered = numbered[self._order]
        self._start, self._entries = numbered.indptr.astype(np.uint64), numbered.data
        self._columns = np.argsort(self._order).astype(np.uint32)[numbered.indices]

    def __call__(self, matrix: Floats, guess: Floats, tolerance: float) -> float:
        """The Ritz value, less its latest progress. One that is clearly positive is not refined."""
        values, current = matrix[self._entries], guess[self._order] / np.sqrt(np.square(guess).sum())
        previous, diagonal, beside = np.zeros_like(current), np.zeros(_MOST_STEPS), np.zeros(_MOST_STEPS + 1)
        lowest = np.inf
        for done in range(0, _MOST_STEPS, _STEPS_PER_CHECK):
            steps = _lanczos(self._start, self._columns, values, current, previous, diagonal, beside, done)
            ritz = (
                dstebz(diagonal[:steps], beside[1:steps], 2, 0, 0, 1, 1, 0, b"E")[1][0]
                if steps > 1
                else diagonal[0]
            )
            if steps < done + _STEPS_PER_CHECK:
                return ritz
            progress, lowest = lowest - ritz, ritz
            if progress < max(tolerance, lowest / 10):
                break
        return lowest - progress


@kernel
def _lanczos(
    start: Ints,
    columns: Ints,
    values: Floats,
    current: Floats,
    previous: Floats,
    diagonal: Floats,
    beside: Floats,
    done: int,
) -> int:
    """Extend the tridiagonal matrix, and return its size. It stops once the Krylov space is complete."""
    for step in range(done, done + _STEPS_PER_CHECK):
        along = square = 0.0
        for i in range(len(current)):
            total = -beside[step] * previous[i]
            for t in range(start[i], start[i + 1]):
                total += values[t] * current[columns[t]]
            previous[i] = total
            along += total * current[i]
        for i in range(len(current)):
            previous[i] -= along * current[i]
            square += previous[i] * previous[i]
        diagonal[step], beside[step + 1] = along, np.sqrt(square)
        if square <= 1e-24 * along * along:
            return step + 1
        scale = 1 / beside[step + 1]
        for i in range(len(current)):
            current[i], previous[i] = previous[i] * scale, current[i]
    return done + _STEPS_PER_CHECK
