"""lars' forward stepwise path without R: add the predictor with the largest |x'r|, refit, and repeat."""

import numpy as np

from pyggm.runtime.arrays import Ints
from pyggm.selection.criterion import Paths, Scoreboard
from pyggm.selection.problem import Problem
from pyggm.selection.regressions import Regressions
from pyggm.selection.scan import leaders

TIE = 1e-12  # As in lars, predictors this close to the best enter with it, lowest index first.


def stepwise_paths(problem: Problem, variables: Ints) -> Paths:
    fits = Regressions(problem, variables, problem.most_picks + 1)  # The extra one shows a tie too large.
    board = Scoreboard(fits)
    sizes = [fits.sizes - fits.given]
    while len(live := board.live):
        entrants, _ = leaders(problem, variables[live], fits.predictors[live], fits.coefficients[live], TIE)
        fits.extend(live, np.sort(entrants))
        sizes.append(fits.sizes - fits.given)
        board.keep(sizes[-1][live] > sizes[-2][live])
        board.record(sizes[-1][board.live], fits.rss[board.live])
    picks = fits.picks()
    return board.paths(picks, np.arange(picks.shape[1]) < np.column_stack(sizes)[:, :, None])
