"""Backtracking, on steps that are bent and repaired to stay inside the positive definite cone."""

from pyggm.runtime.arrays import Floats
from pyggm.solvers.likelihood import Point
from pyggm.solvers.preconditioner import Preconditioner
from pyggm.solvers.repair import Repair

_SUFFICIENT_DECREASE = 0.25
_SHARE_OF_MODEL = 0.9  # of the quadratic model's decrease, which a step that needed repair must reach
_BACKTRACK, _GENTLE_BACKTRACK = 0.35, 0.6
_SHORTEST_STEP = 1e-9
_ROUGH_DECREMENT = 1e-3  # above this, a float32 core is accurate enough
_SMALLEST_ROUGH_CORE = 600


class LineSearch:
    def __init__(self, preconditioner: Preconditioner, repair: Repair) -> None:
        self._preconditioner, self._repair = preconditioner, repair
        self._step = 1.0

    def __call__(
        self, point: Point, target: Floats, direction: Floats, decrement: float
    ) -> tuple[Point | None, float]:
        """A point along −direction and how far the objective fell, or None where it does not fall.

        `decrement` is the gradient's inner product with the direction.
        """
        likelihood, step = point.likelihood, min(1.0, 2 * self._step)
        rough = decrement > _ROUGH_DECREMENT and likelihood.analysis.core_size >= _SMALLEST_ROUGH_CORE
        path = self._preconditioner.path(point, direction) if step * decrement >= 1 else None
        while step > _SHORTEST_STEP:
            share = _SUFFICIENT_DECREASE
            # A short step stays in the Hessian's unit ball, which lies in the cone. Its change in the
            # objective may be below rounding error, so the slopes at its two ends measure it instead.
            if path is None or step * decrement < 1:
                trial = likelihood.at(point.precision - step * direction, rough and step > 0.01)
                slope = likelihood.inner(target - trial.covariance, direction) if trial else -decrement
                decrease = step * (decrement + slope) / 2
            else:
                trial = likelihood.at(self._repair(path(step), target, point), rough and step > 0.01)
                decrease = point.value(target) - trial.value(target) if trial else 0.0
                if self._repair.was_needed:  # One that falls short leaves a point from which steps stay tiny.
                    share = _SHARE_OF_MODEL * (1 - step / 2)
            if decrease > share * step * abs(decrement):
                self._step = step
                return trial, decrease
            self._repair.reconsider()
            step *= _GENTLE_BACKTRACK if decrease > 0 else _BACKTRACK
        return None, 0.0
