"""Moving a trial matrix away from the boundary of the positive definite cone.

With a few dominant factors the optimum has eigenvalues near zero, and a step that is good everywhere else
pushes those below it at second order. Shortening the step would waste it, so its diagonal is raised instead.
"""

import numpy as np

from pyggm.chordal.substitution import backward, forward
from pyggm.runtime.arrays import Floats, Ints
from pyggm.runtime.compiling import kernel
from pyggm.solvers.likelihood import Likelihood, Point
from pyggm.solvers.spectrum import LowestEigenvalue

_EVEN_SHARE = 0.1  # of the shift, relative to the part that follows the step's curvature
_ACCURACY = 0.2  # of the lowest eigenvalue, relative to the floor
_SHARE_OF_START = 0.1
_SCALING_SWEEPS = 10


class Repair:
    def __init__(self, likelihood: Likelihood, floor: float) -> None:
        self._likelihood, self._lowest = likelihood, LowestEigenvalue(likelihood.pattern)
        self._floor = max(floor, 1 / likelihood.p)
        self._noise = np.random.default_rng(0).standard_normal(likelihood.p)
        self._shift = 0.0

    def __call__(self, trial: Floats, target: Floats, origin: Point | None) -> Floats:
        """Lift the lowest eigenvalue to the floor, then minimise the objective over DKD for diagonal D."""
        pattern, p = self._likelihood.pattern, self._likelihood.p
        shape, guess = np.ones(p), self._noise
        if origin is not None:
            shape = self._shape(origin.precision[p:], trial[p:])
            guess = backward(origin.factor, forward(origin.factor, self._noise[:, None].copy()))[:, 0]

        # K + δ·diag(shape) ⪰ floor·I first holds at δ = −λ_min of K − floor·I, between two shape^-½.
        scale, lowered = shape**-0.5, trial.copy()
        lowered[:p] -= self._floor
        scaled = pattern.scaled(lowered, scale)
        self._shift = max(0.0, -self._lowest(scaled, guess / scale, _ACCURACY * self._floor))
        lifted = np.append(trial[:p] + self._shift * shape, trial[p:])

        rows, scale = pattern.both_triangles, np.ones(p)
        _best_scaling(rows.start, rows.columns, (lifted * target)[rows.entries], lifted[:p], scale)
        return pattern.scaled(lifted, scale)

    @property
    def was_needed(self) -> bool:
        """Whether the last trial fell below the floor."""
        return self._shift > 0

    def admits(self, start: Floats) -> bool:
        """Whether a starting matrix seems positive definite. If so, the floor rises to its own scale.

        No factor dominates then, so λ_max(S) is only noise, about p/n. A mode lifted no higher than its
        reciprocal would take many steps to recover, each of which only doubles it.
        """
        pattern, scale = self._likelihood.pattern, start[: self._likelihood.p] ** -0.5
        lowest = self._lowest(pattern.scaled(start, scale), self._noise, 1e-4)
        self._floor = max(self._floor, _SHARE_OF_START * lowest)
        return lowest > -1e-3

    def reconsider(self) -> None:
        """The last repaired step failed. If it hardly left the cone, the optimum may lie below the floor."""
        if 0 < self._shift < self._floor:
            self._floor = max(self._floor / 2, 1 / self._likelihood.p)
        self._shift = 0.0

    def _shape(self, before: Floats, after: Floats) -> Floats:
        """Where the diagonal falls short, with mean 1.

        On a tree, unit variances need K_ii = 1 + Σ_j (√(¼ + K_ij²) − ½). A straight step misses the curve.
        """
        root = np.sqrt(0.25 + before**2)
        missed = np.sqrt(0.25 + after**2) - root - before / root * (after - before)
        missed = self._likelihood.sum_at_vertices(np.maximum(missed, 0)) + np.finfo(float).tiny
        return (missed / missed.mean() + _EVEN_SHARE) / (1 + _EVEN_SHARE)


@kernel
def _best_scaling(start: Ints, columns: Ints, product: Floats, own: Floats, scale: Floats) -> None:
    """Coordinate descent on d'(K∘T)d − 2 Σ log d_i."""
    for _ in range(_SCALING_SWEEPS):
        for i in range(len(scale)):
            others = -own[i] * scale[i]
            for t in range(start[i], start[i + 1]):
                others += product[t] * scale[columns[t]]
            scale[i] = (np.sqrt(others * others + 4 * own[i]) - others) / (2 * own[i])
