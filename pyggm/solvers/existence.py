"""Whether an estimate exists. A small gradient proves nothing: it also vanishes as K runs away."""

import numpy as np

from pyggm.runtime.arrays import Ints
from pyggm.solvers.likelihood import Point

NEGLIGIBLE_GAP = 1e-3
_ENTRIES_PER_BLOCK = 10**7
# Past this, 1 / K_ii² is below the rounding error of the Hessian's entries.
_LARGEST_PRECISION = 1e9


def completion_gap(point: Point) -> float:
    """tr(KEKE), with E = S − Σ on the graph. Below 1, Σ + E is a positive definite completion of S.

    It also bounds twice the distance to the optimal objective, to first order.
    """
    likelihood = point.likelihood
    precision = likelihood.pattern.matrix(point.precision)
    error = likelihood.pattern.matrix(likelihood.sample - point.covariance)
    # tr(KEKE) ≤ ‖K‖²‖E‖_F² usually settles it, and spares a product that a hub would make dense.
    bound = abs(precision).sum(axis=1).max() ** 2 * np.square(error.data).sum()
    if bound < NEGLIGIBLE_GAP:
        return float(bound)
    filled = np.cumsum(np.add.reduceat(np.diff(error.indptr)[error.indices], error.indptr[:-1]))
    blocks = np.split(np.arange(likelihood.p), np.flatnonzero(np.diff(filled // _ENTRIES_PER_BLOCK)) + 1)
    return sum(float((precision[rows] @ error).multiply(error[rows] @ precision).sum()) for rows in blocks)


def is_unbounded(point: Point) -> bool:
    return bool(point.precision[: point.likelihood.p].max() > _LARGEST_PRECISION)


def diverging_variables(point: Point) -> Ints:
    """Those whose precision has run away, largest first."""
    diagonal = point.precision[: point.likelihood.p]
    largest = np.argsort(-diagonal)[: np.count_nonzero(diagonal >= np.sqrt(diagonal.max()))]
    return point.likelihood.analysis.order[largest]
