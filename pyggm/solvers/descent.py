"""The loop that both solvers share: fit (1 − level)·I + level·S, with the level rising to 1."""

import numpy as np
import scipy.sparse as sp

from pyggm.chordal.analysis import analyze
from pyggm.chordal.pattern import Pattern
from pyggm.runtime import progress, threads
from pyggm.runtime.arrays import Floats
from pyggm.solvers.existence import is_crowded, runaway_variables
from pyggm.solvers.forecast import announce_long_fit
from pyggm.solvers.likelihood import Likelihood, Point
from pyggm.solvers.line_search import LineSearch
from pyggm.solvers.preconditioner import choose_preconditioner
from pyggm.solvers.repair import Repair
from pyggm.solvers.results import Convergence, Estimate, NoCompletion
from pyggm.solvers.settings import METHODS, SolverSettings
from pyggm.solvers.spectrum import largest_eigenvalue
from pyggm.solvers.stopping import Stopping

_OVERDUE = 3  # times the usual number of steps


def maximize_likelihood(
    rows: Floats, adjacency: sp.csr_array, settings: SolverSettings, rank: int
) -> Estimate:
    """`rows` have unit length, and rows @ rows.T is the correlation matrix S, of at most this rank."""
    method = METHODS[settings.solver]
    crowded = settings.ridge == 0 and is_crowded(adjacency, min(rank, rows.shape[1]))
    analysis = analyze(adjacency, method.products_per_gradient)
    # (S + ridge·I) / variance is a correlation matrix again, whose estimate is variance·K.
    variance = 1 + settings.ridge
    likelihood = Likelihood(rows, analysis, 1 / variance)
    with threads.blas_threads(1):  # Large supernodes ask for threads; idle ones would only spin.
        repair = Repair(likelihood, floor=variance / (largest_eigenvalue(rows) + settings.ridge))
        easy = repair.admits(_as_if_tree(likelihood, 1.0))
        mean_degree = adjacency.nnz / len(rows)
        announce_long_fit(analysis, *method.typical_work(mean_degree, easy))
        patience = _OVERDUE * method.typical_work(mean_degree, easy=False)[0] if crowded else np.inf
        point, residuals, converged = _descend(likelihood, repair, settings, easy, patience)

    order, pattern = analysis.order, analysis.pattern
    original = Pattern(len(order), order[pattern.rows], order[pattern.columns])
    history = tuple(variance * residual for residual in residuals)
    counts = len(history) - 1, likelihood.gradients, likelihood.hessian_products
    offset = len(order) * float(np.log(variance))
    return Estimate(
        original.matrix(point.precision / variance),
        objective=point.value(likelihood.sample) + offset,
        log_determinant=point.factor.log_determinant - offset,
        convergence=Convergence(converged, history[-1], *counts, history),
    )


def _descend(
    likelihood: Likelihood, repair: Repair, settings: SolverSettings, easy: bool, patience: float
) -> tuple[Point, list[float], bool]:
    preconditioner = choose_preconditioner(likelihood, easy)
    tol = settings.tol / (1 + settings.ridge)
    method = METHODS[settings.solver](likelihood, preconditioner, tol)
    search, stopping = LineSearch(preconditioner, repair), Stopping(preconditioner, tol)
    point, levels = _start(likelihood, repair, method.levels, easy)
    residuals, decrement = [point.residual], np.inf
    with progress.bar("Fitting", None, "step") as bar:
        for steps in range(settings.max_iter or method.max_iter):
            if stopping.is_done(point):
                return point, residuals, True
            if len(runaways := runaway_variables(point, overdue=steps > patience and decrement > 1e-2)):
                raise NoCompletion(runaways)
            target = likelihood.target(levels[0])
            gradient = target - point.covariance
            direction = method.direction(point, gradient)
            decrement = likelihood.inner(gradient, direction)
            accepted, decrease = search(point, target, direction, decrement)
            if accepted is None:
                break
            method.observe(point, accepted)
            point = accepted
            if levels[0] < 1 and method.ready_for_next_level(decrease, decrement):
                levels = levels[1 if repair.was_needed else 2 :] or (1.0,)
            residuals.append(point.residual)
            bar.set_postfix_str(f"residual {point.residual:.0e}", refresh=False)
            bar.update()
    return point, residuals, stopping.will_do(point)


def _as_if_tree(likelihood: Likelihood, level: float) -> Floats:
    """The closed form for a tree. Where it is positive definite, cycles matter little and the fit is easy."""
    correlation = np.clip(level * likelihood.sample[likelihood.p :], -1 + 1e-12, 1 - 1e-12)
    off_diagonal = -correlation / (1 - correlation**2)
    return np.append(1 - likelihood.sum_at_vertices(correlation * off_diagonal), off_diagonal)


def _start(
    likelihood: Likelihood, repair: Repair, levels: tuple[float, ...], easy: bool
) -> tuple[Point, tuple[float, ...]]:
    """The first point, and the levels still to come."""
    if easy and (point := likelihood.at(_as_if_tree(likelihood, 1.0))):
        return point, (1.0,)
    repaired = repair(_as_if_tree(likelihood, levels[0]), likelihood.target(levels[0]), None)
    point = likelihood.at(repaired, rough=True) or likelihood.at(_as_if_tree(likelihood, 0.0))
    assert point is not None  # the last of those is the identity
    return point, levels[1:]
