"""The loop that both solvers share: continuation from I towards S."""

import numpy as np
import scipy.sparse as sp

from pyggm.chordal.analysis import analyze
from pyggm.chordal.pattern import Pattern
from pyggm.runtime import progress, threads
from pyggm.runtime.arrays import Floats
from pyggm.solvers.existence import NEGLIGIBLE_GAP, completion_gap, diverging_variables, is_unbounded
from pyggm.solvers.forecast import announce_long_fit
from pyggm.solvers.likelihood import Likelihood, Point
from pyggm.solvers.line_search import LineSearch
from pyggm.solvers.preconditioner import Preconditioner
from pyggm.solvers.repair import Repair
from pyggm.solvers.results import Convergence, Estimate, NoCompletion
from pyggm.solvers.settings import METHODS, SolverSettings
from pyggm.solvers.spectrum import largest_eigenvalue

_LEVELS = (0.4, 0.7, 0.85, 0.925, 0.963, 0.981, 1.0)


def maximize_likelihood(rows: Floats, adjacency: sp.csr_array, settings: SolverSettings) -> Estimate:
    """`rows` have unit length, and rows @ rows.T is the correlation matrix S."""
    method = METHODS[settings.solver]
    analysis = analyze(adjacency, method.products_per_gradient)
    announce_long_fit(analysis, *method.typical_work(mean_degree=adjacency.nnz / len(rows)))
    # (S + ridge·I) / variance is a correlation matrix again, whose estimate is variance·K.
    variance = 1 + settings.ridge
    likelihood = Likelihood(rows, analysis, 1 / variance)
    repair = Repair(likelihood, floor=variance / (largest_eigenvalue(rows) + settings.ridge))
    with threads.blas_threads(1):  # Large supernodes ask for threads; idle ones would only spin.
        point, residuals, converged = _descend(likelihood, repair, settings, settings.tol / variance)

    order, pattern = analysis.order, analysis.pattern
    precision = Pattern(len(order), order[pattern.rows], order[pattern.columns]).matrix(
        point.precision / variance
    )
    history = tuple(variance * residual for residual in residuals)
    counts = len(history) - 1, likelihood.gradients, likelihood.hessian_products
    offset = len(order) * float(np.log(variance))
    return Estimate(
        precision,
        objective=point.value(likelihood.sample) + offset,
        log_determinant=point.factor.log_determinant - offset,
        convergence=Convergence(converged, history[-1], *counts, history),
    )


def _descend(
    likelihood: Likelihood, repair: Repair, settings: SolverSettings, tol: float
) -> tuple[Point, list[float], bool]:
    preconditioner = Preconditioner(likelihood)
    method = METHODS[settings.solver](likelihood, preconditioner, tol)
    search = LineSearch(preconditioner, repair)
    point, stage = _start(likelihood, repair)
    residuals = [point.residual]
    with progress.bar("Fitting", None, "step") as bar:
        for _ in range(settings.max_iter or method.max_iter):
            if is_unbounded(point) or _is_optimal(point, tol, NEGLIGIBLE_GAP):
                break
            target = likelihood.target(_LEVELS[stage])
            gradient = target - point.covariance
            direction = method.direction(point, gradient)
            decrement = likelihood.inner(gradient, direction)
            accepted, decrease = search(point, target, direction, decrement)
            if accepted is None:
                break
            method.observe(point, accepted)
            point = accepted
            if _LEVELS[stage] < 1 and method.ready_for_next_level(decrease, decrement):
                stage += 1
            residuals.append(point.residual)
            bar.set_postfix_str(f"residual {point.residual:.0e}", refresh=False)
            bar.update()
    converged = _is_optimal(point, tol, 0.5)
    if not converged and is_unbounded(point):
        raise NoCompletion(diverging_variables(point))
    return point, residuals, converged


def _is_optimal(point: Point, tol: float, gap: float) -> bool:
    return point.residual <= tol and point.factor.core.dtype == np.float64 and completion_gap(point) < gap


def _start(likelihood: Likelihood, repair: Repair) -> tuple[Point, int]:
    """The closed form for a tree, which is right wherever cycles matter little. Also its stage."""

    def as_if_tree(level: float) -> Floats:
        correlation = np.clip(level * likelihood.sample[likelihood.p :], -1 + 1e-12, 1 - 1e-12)
        off_diagonal = -correlation / (1 - correlation**2)
        return np.append(1 - likelihood.sum_at_vertices(correlation * off_diagonal), off_diagonal)

    if point := likelihood.at(as_if_tree(1.0)):
        return point, len(_LEVELS) - 1
    point = likelihood.at(repair(as_if_tree(_LEVELS[0]), likelihood.target(_LEVELS[0]), None), rough=True)
    point = point or likelihood.at(as_if_tree(0.0))
    assert point is not None
    return point, 1
