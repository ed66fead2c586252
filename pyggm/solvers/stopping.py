"""When a fit has converged: it is within the tolerance, and the estimate is proved to exist."""

import numpy as np

from pyggm.solvers.existence import NEGLIGIBLE_GAP, completion_gap, corrected_gap
from pyggm.solvers.likelihood import Point
from pyggm.solvers.newton import TruncatedNewton
from pyggm.solvers.preconditioner import Preconditioner

_PROOF = 0.5  # Any gap below 1 is one, and this leaves room for rounding.


class Stopping:
    def __init__(self, preconditioner: Preconditioner, tol: float) -> None:
        self._preconditioner, self._tol = preconditioner, tol
        self._within = 0  # how many points have been within the tolerance

    def is_done(self, point: Point) -> bool:
        """The corrected gap costs a Newton step, so it is tried ever more seldom."""
        if not self._is_within(point):
            return False
        self._within += 1
        return self._gap_is_below(NEGLIGIBLE_GAP, point, self._within > 1 and self._within.bit_count() == 1)

    def will_do(self, point: Point) -> bool:
        """For the last point, from which the solver could go no further."""
        return self._is_within(point) and self._gap_is_below(_PROOF, point, True)

    def _is_within(self, point: Point) -> bool:
        return point.factor.core.dtype == np.float64 and point.residual <= self._tol

    def _gap_is_below(self, limit: float, point: Point, correct: bool) -> bool:
        if (below := completion_gap(point) < limit) or not correct:
            return below
        newton = TruncatedNewton(point.likelihood, self._preconditioner, tol=0.0)
        step = newton.direction(point, point.likelihood.sample - point.covariance)
        return corrected_gap(point, step) < limit
