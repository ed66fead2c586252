"""The Newton system, solved exactly among the rescalings V = DK + KD for diagonal D.

The Hessian maps those to DΣ + ΣD, and among them it is I + K∘Σ, which has the graph's own pattern. That is
much like a graph Laplacian, with large weights where neighbours explain a variable closely. Its smooth modes
reach far across the graph, so local regressions miss them, and conjugate gradients are best kept out of them.
"""

from dataclasses import dataclass
from typing import Self

from pyggm.chordal.factor import Cholesky, factorize
from pyggm.chordal.substitution import backward, forward
from pyggm.runtime.arrays import Floats
from pyggm.solvers.likelihood import Point
from pyggm.tolerances import EXACT


@dataclass(frozen=True, eq=False)
class Rescalings:
    point: Point
    factor: Cholesky  # of I + K∘Σ

    @classmethod
    def at(cls, point: Point) -> Self | None:
        """None if rounding would spoil their Hessian: it is off by about ε K_ii², beside the I."""
        if point.precision.max() > 1 / EXACT:
            return None
        hessian = point.precision * point.covariance
        hessian[: point.likelihood.p] += 1
        factor = factorize(point.likelihood.analysis, hessian, point.cheap_type)
        return cls(point, factor) if factor else None

    def solve(self, gradient: Floats) -> tuple[Floats, Floats]:
        """The best rescaling, and what its Hessian product leaves of the gradient."""
        sums = self._sums(gradient * self.point.precision)
        return sums * self.point.precision, gradient - sums * self.point.covariance

    def correct(self, step: Floats, gradient: Floats) -> Floats:
        """The step, with the best rescaling for what its Hessian product would leave of the gradient."""
        precision = self.point.precision
        return step + self._sums(gradient * precision - step * self.point.covariance) * precision

    def _sums(self, entries: Floats) -> Floats:
        """d_i + d_j on the pattern, where (I + K∘Σ)d holds the row sums of the matrix with these entries."""
        likelihood = self.point.likelihood
        rows = entries[: likelihood.p] + likelihood.sum_at_vertices(entries[likelihood.p :])
        d = backward(self.factor, forward(self.factor, rows[:, None]))[:, 0]
        return d[likelihood.pattern.rows] + d[likelihood.pattern.columns]
