"""From paths to each variable's chosen neighbours."""

from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np

from pyggm.runtime.arrays import Floats, Ints
from pyggm.selection.criterion import Criterion, Paths
from pyggm.selection.problem import NONE, Problem
from pyggm.selection.regressions import Regressions, grams, refit
from pyggm.tolerances import EXACT


class Neighborhoods(NamedTuple):
    """Variable `choosers[e]` picked `chosen[e]`. The other fields list variables."""

    variables: Ints
    choosers: Ints
    chosen: Ints
    at_limit: Ints
    dependent: Ints

    @classmethod
    def joined(cls, parts: Iterable[Self]) -> Self:
        nothing = np.empty((len(cls._fields), 0), np.int64)
        return cls(*map(np.concatenate, zip(nothing, *parts, strict=True)))


def choose(problem: Problem, paths: Paths) -> Neighborhoods:
    """Stop each path at its criterion's first minimum."""
    variables, everyone = paths.variables, np.arange(len(paths.variables))
    best = paths.criterion.argmin(axis=1)
    picks = np.where(paths.active[everyone, best], paths.predictors, NONE)
    fits = refit(problem, variables, picks)
    criterion, sizes = Criterion(fits), fits.sizes - fits.given
    full = (sizes == criterion.room) & (sizes < criterion.candidates)
    at_limit = full | (paths.crowded & (best == paths.steps))
    exact = (fits.rss <= EXACT) & (paths.criterion[everyone, best] < np.inf)
    dependent = np.array([_last_of_dependent_set(fits, int(b)) for b in np.flatnonzero(exact)], np.int64)
    if problem.settings.method == "forward-backward":
        picks = _delete_backward(fits, criterion)
    which, places = np.nonzero(picks != NONE)
    return Neighborhoods(variables, variables[which], picks[which, places], variables[at_limit], dependent)


def _last_of_dependent_set(fits: Regressions, b: int) -> int:
    """The last among an exactly fitted variable and the predictors that the fit cannot do without."""
    predictors, coefficients = fits.predictors[b, : fits.sizes[b]], fits.coefficients[b, : fits.sizes[b]]
    inverse = np.linalg.pinv(grams(fits.problem, predictors[None])[0], hermitian=True)
    needed = coefficients**2 / inverse.diagonal() > EXACT  # The rise in RSS without each.
    return predictors[needed].max(initial=fits.variables[b])


def _delete_backward(fits: Regressions, criterion: Criterion) -> Ints:
    """Delete the least useful pick for as long as that improves the criterion."""
    picks, sizes = fits.picks(), fits.sizes - fits.given
    values = criterion(np.arange(len(picks)), sizes, fits.rss)
    live = np.flatnonzero(sizes)
    while len(live):
        rss = _rss_without_each(fits.problem, fits.variables[live], picks[live])
        reduced = criterion(live, sizes[live] - 1, rss.min(axis=1))
        better = reduced < values[live]
        live = live[better]
        picks[live, rss[better].argmin(axis=1)] = NONE
        values[live], sizes[live] = reduced[better], sizes[live] - 1
        live = live[sizes[live] > 0]
    return picks


def _rss_without_each(problem: Problem, variables: Ints, picks: Ints) -> Floats:
    rss = np.full(picks.shape, np.inf)
    for place in range(picks.shape[1]):
        held = picks[:, place] != NONE
        rss[held, place] = refit(problem, variables[held], np.delete(picks[held], place, axis=1)).rss
    return rss
