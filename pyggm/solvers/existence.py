"""Whether an estimate exists. A small gradient proves nothing: it also vanishes as K runs away."""

import numpy as np
import scipy.sparse as sp

from pyggm.runtime.arrays import Floats, Ints
from pyggm.solvers.likelihood import Point
from pyggm.solvers.results import NoCompletion
from pyggm.tolerances import EXACT

NEGLIGIBLE_GAP = 1e-4
_LARGEST_PRECISION = 100 / EXACT
_LARGEST_PRECISION_OVERDUE = 1e4


def completion_gap(point: Point) -> float:
    """tr(KEKE), with E = S − Σ on the graph. Below 1, Σ + E is a positive definite completion of S.

    To first order it also bounds twice the distance to the optimal objective.
    """
    return _squared_size(point, point.likelihood.sample - point.covariance)


def corrected_gap(point: Point, step: Floats) -> float:
    """The same for E = ΣVΣ + R, which is not zero off the graph. V is about the Newton step, so R is small.

    Among variables that are nearly copies, rounding alone keeps the other gap above 1.
    """
    likelihood, moved = point.likelihood, point.hessian()(step)
    left = likelihood.sample - point.covariance - moved
    sizes = np.abs([likelihood.inner(step, moved), _squared_size(point, left)])
    return float(np.sqrt(sizes).sum() ** 2)


def _squared_size(point: Point, error: Floats) -> float:
    likelihood = point.likelihood
    # tr(KEKE) ≤ ‖K‖²‖E‖_F² usually settles it, and spares a product that is quadratic in a hub's degree.
    norm = abs(likelihood.pattern.matrix(point.precision)).sum(axis=1).max()
    bound = float(norm**2 * likelihood.inner(error, error))
    if bound < NEGLIGIBLE_GAP:
        return bound
    return likelihood.inner(error, likelihood.pattern.sandwich(point.precision, error))


def is_crowded(adjacency: sp.csr_array, rank: int) -> bool:
    """Whether some vertices all have `rank` neighbours among themselves. A larger clique raises at once.

    If there are none, data in general position have an estimate.
    """
    candidates = crowd = _crowd(adjacency, np.arange(adjacency.shape[0]), rank)
    clique: list[int] = []
    while len(candidates):
        among = adjacency[candidates][:, candidates]
        degrees = np.diff(among.indptr)
        if degrees.min() == len(candidates) - 1:
            raise NoCompletion(np.array([*clique, *candidates]))
        hub = degrees.argmax()
        clique.append(candidates[hub])
        candidates = _crowd(adjacency, candidates[among[[hub]].indices], rank - len(clique))
    return len(crowd) > 0


def _crowd(adjacency: sp.csr_array, vertices: Ints, degree: int) -> Ints:
    """The largest subset in which each vertex has `degree` neighbours."""
    vertices = vertices[np.diff(adjacency.indptr)[vertices] >= degree]
    while len(vertices):
        enough = np.diff(adjacency[vertices][:, vertices].indptr) >= degree
        if enough.all():
            break
        vertices = vertices[enough]
    return vertices


def runaway_variables(point: Point, overdue: bool) -> Ints:
    """Those whose precision grows without bound, largest first; usually none.

    On a crowded graph it may only creep up, so a fit that is `overdue` there is held to a lower limit.
    """
    diagonal = point.precision[: point.likelihood.p]
    if diagonal.max() < (_LARGEST_PRECISION_OVERDUE if overdue else _LARGEST_PRECISION):
        return np.empty(0, np.int64)
    largest = np.argsort(-diagonal)[: np.count_nonzero(diagonal >= np.sqrt(diagonal.max()))]
    return point.likelihood.analysis.order[largest]
