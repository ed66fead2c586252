"""The extended BIC (Chen and Chen 2008), and when it ends a path."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np
from scipy.special import gammaln

from pyggm.runtime.arrays import Bools, Floats, Ints
from pyggm.selection.regressions import Regressions
from pyggm.tolerances import EXACT


class Criterion:
    """ν log RSS + k log ν + 2γ log C(candidates, k), for a block of variables.

    Required neighbours count as covariates: each lowers ν by one. Neither they nor forbidden ones are
    candidates.
    """

    def __init__(self, fits: Regressions) -> None:
        self._problem = problem = fits.problem
        self._nu = np.maximum(problem.nu - fits.given, 1)
        self.candidates = np.maximum(problem.candidates(fits.variables), 0)
        self.room = np.minimum(np.clip(self._nu - 2, 0, problem.most_picks), self.candidates)

    def __call__(self, which: Ints, sizes: Ints, rss: Floats) -> Floats:
        """Infinite for a fit that is too large, or that is exact only because so many were tried."""
        nu, candidates, k = self._nu[which], self.candidates[which], np.minimum(sizes, self.room[which])
        log_subsets = gammaln(candidates + 1) - gammaln(k + 1) - gammaln(candidates - k + 1)
        log_rss = np.log(np.maximum(rss, np.finfo(float).eps))
        values = nu * log_rss + k * np.log(nu) + 2 * self._problem.settings.gamma * log_subsets
        # Unrelated predictors fit this well with probability about RSS^((ν − 1 − k)/2).
        log_flukes = np.log(len(self._problem)) + log_subsets + (nu - 1 - k) / 2 * log_rss
        return np.where((sizes > k) | ((rss <= EXACT) & (log_flukes >= 0)), np.inf, values)


@dataclass(frozen=True)
class Paths:
    """After step t, variable b is regressed on `predictors[b, active[b, t]]`. Step 0 has none of them."""

    variables: Ints
    predictors: Ints
    active: Bools
    criterion: Floats  # Infinite past the path's last step.
    steps: Ints
    crowded: Bools  # The path ended at a tie between more predictors than there was room for.

    def take(self, which: Ints | Bools) -> Self:
        return type(self)(*(getattr(self, field.name)[which] for field in fields(self)))


class Scoreboard:
    """Follows a block of paths step by step. `live` lists those that should go on."""

    def __init__(self, start: Regressions) -> None:
        count = len(start.variables)
        self._variables, self._patience = start.variables, start.problem.settings.patience or np.inf
        self._criterion = Criterion(start)
        self._history: list[Floats] = []
        self._best, self._best_step = np.full(count, np.inf), np.zeros(count, np.int64)
        self._steps, self._crowded = np.zeros(count, np.int64), np.zeros(count, bool)
        self.live = np.arange(count)
        self.record(np.zeros(count, np.int64), start.rss)

    def keep(self, going: Bools) -> None:
        self.live = self.live[going]

    def record(self, sizes: Ints, rss: Floats) -> None:
        """Take in the next step of each live path."""
        live, step, room = self.live, len(self._history), self._criterion.room[self.live]
        values = self._criterion(live, sizes, rss)
        self._history.append(np.full(len(self._best), np.inf))
        self._history[step][live] = values
        better = values < self._best[live]
        self._best[live[better]], self._best_step[live[better]] = values[better], step
        self._steps[live[values < np.inf]] = step
        self._crowded[live] = sizes > room
        self.keep((sizes < room) & (rss > EXACT) & (step - self._best_step[live] < self._patience))

    def paths(self, predictors: Ints, active: Bools) -> Paths:
        criterion = np.column_stack(self._history)
        active = active[:, : criterion.shape[1]]
        return Paths(self._variables, predictors, active, criterion, self._steps, self._crowded)
