"""The path of lars on all predictors, from lars on a few.

A predictor enters a path only when its |x'r| is the largest. So if, at the residual before each step, no
predictor off the shortlist has the largest, lars would have taken the same steps given all of them. (Between
steps the lasso's x'r is linear, so what holds at both ends holds throughout.)
"""

from collections.abc import Iterator

import numpy as np

from pyggm.runtime.arrays import Bools, Floats, Ints
from pyggm.selection.criterion import Paths, Scoreboard
from pyggm.selection.engines import Driver
from pyggm.selection.problem import NONE, WORKSPACE, Problem
from pyggm.selection.regressions import Regressions, grams, refit
from pyggm.selection.scan import leaders
from pyggm.selection.stepwise import stepwise_paths

_MARGIN = 1e-9  # A lead this small could be rounding, and proves nothing.
_RECRUITS = 16  # The most outsiders that one residual adds to a shortlist.


def lars_paths(problem: Problem, variables: Ints, driver: Driver) -> Iterator[Paths]:
    """The variables' paths, in batches as they are proved."""
    if problem.settings.method == "lasso":
        start = Regressions(problem, variables, 0)
        best, _ = leaders(problem, variables, start.predictors, start.coefficients, np.inf)
        shortlists = best[:, :_RECRUITS]
    else:
        # Where lars takes the very steps that the scans foretold, those scans are the proof.
        foretold = stepwise_paths(problem, variables)
        path = _Lars(problem, variables, foretold.predictors, foretold.steps, driver)
        taken = np.arange(path.active.shape[1]) <= foretold.steps[:, None]
        differs = (path.active != foretold.active[:, : taken.shape[1]]).any(axis=2)
        doubtful = (differs & taken).any(axis=1)
        yield foretold.take(~doubtful)
        variables, shortlists = variables[doubtful], foretold.predictors[doubtful]
    yield from grow_until_proved(problem, variables, shortlists, driver)


def grow_until_proved(problem: Problem, variables: Ints, shortlists: Ints, driver: Driver) -> Iterator[Paths]:
    first_steps = min(problem.most_picks, 2 * (problem.settings.patience or 10))
    waiting = [(variables, shortlists, np.full(len(variables), first_steps))] if len(variables) else []
    while waiting:
        variables, shortlists, steps = waiting.pop()
        shortlists = _distinct(shortlists)
        if len(variables) > 1 and shortlists.size * shortlists.shape[1] > WORKSPACE // 4:
            waiting += [(variables[half::2], shortlists[half::2], steps[half::2]) for half in range(2)]
            continue
        path = _Lars(problem, variables, shortlists, steps, driver)
        paths, shortlists, refuted, unfinished = _follow(path, steps)
        again = refuted | unfinished
        yield paths.take(~again)
        if again.any():
            waiting.append((variables[again], shortlists[again], (steps << unfinished)[again]))


class _Lars:
    """lars' paths on the shortlists, with the required neighbours regressed out of everything."""

    def __init__(
        self, problem: Problem, variables: Ints, shortlists: Ints, steps: Ints, driver: Driver
    ) -> None:
        self.start = Regressions(problem, variables, 0)
        self.shortlists = shortlists
        given = self.start.predictors.shape[1]
        gram = grams(problem, np.column_stack([self.start.predictors, shortlists, variables]))
        self._on_required = np.linalg.solve(gram[:, :given, :given], gram[:, :given, given:])
        gram = gram[:, given:, given:] - gram[:, given:, :given] @ self._on_required
        # A path depends on the data only through inner products, so R is sent the smallest matrix that
        # has the same ones, however many samples there are.
        eigenvalues, eigenvectors = np.linalg.eigh(gram)
        columns = eigenvectors * np.sqrt(np.maximum(eigenvalues, 0))[:, None, :]
        sizes = (shortlists != NONE).sum(axis=1)
        kind = "lasso" if problem.settings.method == "lasso" else "stepwise"
        answer = (
            driver(columns.ravel(), sizes.astype(float), steps.astype(float), kind) if sizes.any() else []
        )
        coefficients = np.reshape(answer, (len(variables), steps.max() + 1, shortlists.shape[1]))
        self.active = ~np.isnan(coefficients)
        self._coefficients = np.where(self.active, coefficients, 0)

    def members(self, which: Ints, step: int) -> Ints:
        return np.where(self.active[which, step], self.shortlists[which], NONE)

    def model(self, which: Ints, step: int) -> tuple[Ints, Floats]:
        """The predictors and coefficients after a step, the required neighbours' among them."""
        coefficients, on_required = self._coefficients[which, step], self._on_required[which]
        required = on_required[:, :, -1] - np.einsum("brs,bs->br", on_required[:, :, :-1], coefficients)
        predictors = np.hstack([self.start.predictors[which], self.members(which, step)])
        return predictors, np.hstack([required, coefficients])


def _follow(path: _Lars, steps: Ints) -> tuple[Paths, Ints, Bools, Bools]:
    """Score each path for as long as the criterion wants it, checking every step against all predictors.

    Also returns the shortlists with each step's leading outsiders added, which paths an outsider would have
    entered, and which ran out of steps.
    """
    problem, variables = path.start.problem, path.start.variables
    board, grown, step = Scoreboard(path.start), [path.shortlists], 0
    refuted, unfinished = np.zeros((2, len(variables)), bool)
    lengths = path.active.any(axis=2).sum(axis=1)
    while len(live := board.live):
        best, scores = leaders(problem, variables[live], *path.model(live, step), np.inf)
        outside = (best != NONE) & (best[:, :, None] != path.shortlists[live, None, :]).all(axis=2)
        refuted[live] |= (outside & (scores >= scores[:, :1] - _MARGIN)).any(axis=1)
        unfinished[live] = step == steps[live]
        grown.append(np.full((len(variables), best.shape[1]), NONE))
        grown[-1][live] = np.where(outside & (outside.cumsum(axis=1) <= _RECRUITS), best, NONE)
        board.keep(step < lengths[live])
        step += 1
        if len(live := board.live):
            fits = refit(problem, variables[live], path.members(live, step))
            board.record(fits.sizes - fits.given, fits.rss)
    return board.paths(path.shortlists, path.active), np.hstack(grown), refuted, unfinished


def _distinct(lists: Ints) -> Ints:
    """Each row's variables once, in the order that lars would meet them, with the padding last."""
    last = np.iinfo(lists.dtype).max
    lists = np.sort(np.where(lists == NONE, last, lists))
    lists[:, 1:][lists[:, 1:] == lists[:, :-1]] = last
    lists = np.sort(lists)[:, : (lists < last).sum(axis=1).max()]
    return np.where(lists == last, NONE, lists)
