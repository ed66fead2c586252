"""Truncated Newton: preconditioned conjugate gradients on exact Hessian products."""

import numpy as np

from pyggm.runtime.arrays import Floats
from pyggm.solvers.likelihood import Likelihood, Point
from pyggm.solvers.preconditioner import Preconditioner
from pyggm.solvers.rescalings import Rescalings

_LOOSEST = 0.12  # relative residual of the Newton system, far from the optimum
_TIGHTEST = 1e-3
_MOST_PRODUCTS_FAR, _MOST_PRODUCTS_NEAR = 60, 1000
_FEW_PRODUCTS = 4
_MANY_PRODUCTS = 10  # in one solve, after which a factorisation for the rescalings pays in every other
_FAR = 100  # a decrement above which the preconditioner will be replaced before the long, last solves
_SETTLED = 0.5  # a decrement below which a step hardly changes the Hessian


class TruncatedNewton:
    products_per_gradient = 8
    max_iter = 200
    levels: tuple[float, ...] = (0.3, 0.55, 0.72, 0.83, 0.9, 0.945, 0.975, 1.0)  # about one step each

    def __init__(self, likelihood: Likelihood, precondition: Preconditioner, tol: float) -> None:
        self._inner, self._precondition, self._tol = likelihood.inner, precondition, tol
        self._decrement, self._products, self._hard = np.inf, 0, False

    @staticmethod
    def typical_work(mean_degree: float, easy: bool) -> tuple[float, float]:
        """Gradients and Hessian products, as seen on simulated and on expression data."""
        return (6, 20) if easy else (17, 40 + 25 * mean_degree)

    def direction(self, point: Point, gradient: Floats) -> Floats:
        """About H⁻¹ times the gradient, more exactly the nearer the optimum is."""
        if self._decrement > _SETTLED:
            rough = self._products <= _FEW_PRODUCTS and self._decrement > _FAR
            self._precondition.refresh(point, rough)
        hessian, inner = point.hessian(), self._inner
        self._hard |= self._products >= _MANY_PRODUCTS
        rescalings = Rescalings.at(point) if self._hard else None

        def precondition(residual: Floats) -> Floats:
            step = self._precondition(residual)
            return rescalings.correct(step, residual) if rescalings else step

        solution, residual = rescalings.solve(gradient) if rescalings else (0 * gradient, gradient.copy())
        search, decrement = precondition(residual), inner(gradient, solution)
        size = inner(residual, search)
        opening, enough = decrement + size, min(self._tol, point.residual / 30) * 0.7
        for products in range(1, _MOST_PRODUCTS_NEAR + 1):
            image = hessian(search)
            curvature = inner(search, image)
            if not curvature > 0:  # lost to rounding
                return solution if decrement else search
            solution += size / curvature * search
            residual -= size / curvature * image
            decrement += size * size / curvature
            preconditioned = precondition(residual)
            size, previous = inner(residual, preconditioned), size
            # The full step leaves a gradient about the size of the decrement: solve no further than that.
            forcing = np.clip(np.sqrt(decrement) / 2, _TIGHTEST, _LOOSEST)
            if size <= forcing**2 * opening or np.abs(residual).max() < enough:
                break
            if products >= _MOST_PRODUCTS_FAR and decrement > _SETTLED:
                break
            search = preconditioned + size / previous * search
        self._decrement, self._products = decrement, products
        return solution

    def observe(self, before: Point, after: Point) -> None:
        """Newton keeps nothing from a step."""

    def ready_for_next_level(self, decrease: float, decrement: float) -> bool:
        """Whether the step gained most of what the quadratic model promised."""
        return decrease > 0.6 * decrement / 2
