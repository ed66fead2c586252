"""Limited-memory BFGS, with the preconditioner as its initial inverse Hessian."""

from collections import deque

from pyggm.runtime.arrays import Floats
from pyggm.solvers.likelihood import Likelihood, Point
from pyggm.solvers.preconditioner import Preconditioner

_MEMORY = 20
_STEPS_PER_REFRESH = 3
_SETTLED = 1e-3  # a decrement below which the Hessian has all but stopped changing


class LimitedMemoryBFGS:
    products_per_gradient = 0
    max_iter = 10_000
    levels: tuple[float, ...] = (0.5, 0.8, 0.93, 1.0)  # few, since each empties the memory

    def __init__(self, likelihood: Likelihood, precondition: Preconditioner, tol: float) -> None:
        self._inner, self._precondition = likelihood.inner, precondition
        self._pairs: deque[tuple[Floats, Floats, float]] = deque(maxlen=_MEMORY)
        self._stale_steps = _STEPS_PER_REFRESH
        self._opening_decrement = 0.0

    @staticmethod
    def typical_work(mean_degree: float, easy: bool) -> tuple[float, float]:
        """Gradients and Hessian products, as seen on simulated and on expression data."""
        return 20 if easy else 60 + 15 * mean_degree, 0

    def direction(self, point: Point, gradient: Floats) -> Floats:
        """The two-loop recursion."""
        if self._stale_steps >= _STEPS_PER_REFRESH or not self._pairs:
            self._precondition.refresh(point)
            self._stale_steps = 0
        remainder, coefficients = gradient.copy(), []
        for step, change, curvature in reversed(self._pairs):
            coefficients.append(self._inner(step, remainder) / curvature)
            remainder -= coefficients[-1] * change
        direction = self._precondition(remainder)
        if self._pairs:
            _, change, curvature = self._pairs[-1]
            direction *= curvature / self._inner(change, self._precondition(change))
        for step, change, curvature in self._pairs:
            direction += (coefficients.pop() - self._inner(change, direction) / curvature) * step
        self._stale_steps += self._inner(gradient, direction) > _SETTLED
        return direction

    def observe(self, before: Point, after: Point) -> None:
        step, change = after.precision - before.precision, before.covariance - after.covariance
        curvature = self._inner(step, change)
        if curvature > 0:  # as convexity promises, short of rounding
            self._pairs.append((step, change, curvature))

    def ready_for_next_level(self, decrease: float, decrement: float) -> bool:
        self._opening_decrement = self._opening_decrement or decrement
        ready = decrement < 0.1 * self._opening_decrement or decrement < _SETTLED
        if ready:
            self._opening_decrement = 0.0
            self._pairs.clear()
        return ready
