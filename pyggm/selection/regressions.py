"""Least squares for a block of variables, each on its own growing set of predictors."""

import numpy as np

from pyggm.runtime.arrays import Floats, Ints
from pyggm.runtime.compiling import kernel, subroutine
from pyggm.selection.problem import NONE, Problem

COLLINEAR = 1e-12  # lars' bound on a predictor's squared distance from those already in.


class Regressions:
    """Each variable starts out regressed on its required neighbours, with room for `picks` more."""

    def __init__(self, problem: Problem, variables: Ints, picks: int) -> None:
        required = problem.required_of(variables)
        count, width = len(variables), min(required.shape[1], problem.nu) + picks
        self.problem, self.variables = problem, variables
        self.predictors = np.full((count, width), NONE)
        self.coefficients = np.zeros((count, width))
        self.sizes = np.zeros(count, np.int64)
        self.rss = np.ones(count)
        # X'X = LL', with L packed by rows, and z = L⁻¹X'y.
        self._factors = np.empty((count, width * (width + 1) // 2))
        self._projections = np.empty((count, width))
        self.extend(np.arange(count), required)
        self.given = self.sizes.copy()

    def extend(self, which: Ints, entrants: Ints) -> None:
        """Add a row of `entrants` to each regression in `which`, passing over the collinear ones."""
        _extend(
            self.problem.table,
            self.problem.is_gram,
            self.variables,
            which,
            np.ascontiguousarray(entrants),
            self.predictors,
            self.coefficients,
            self.sizes,
            self.rss,
            self._factors,
            self._projections,
        )

    def picks(self) -> Ints:
        """The predictors beyond the required ones, in their order of entry."""
        counts = self.sizes - self.given
        offsets = np.arange(counts.max(initial=0))
        places = np.minimum(self.given[:, None] + offsets, self.predictors.shape[1] - 1)
        return np.where(offsets < counts[:, None], np.take_along_axis(self.predictors, places, 1), NONE)


def refit(problem: Problem, variables: Ints, picks: Ints) -> Regressions:
    fits = Regressions(problem, variables, min(picks.shape[1], problem.most_picks + 1))
    fits.extend(np.arange(len(variables)), picks)
    return fits


def grams(problem: Problem, lists: Ints) -> Floats:
    """A Gram matrix for each row of variables. Padding acts as a unit vector orthogonal to all else."""
    out = np.tile(np.eye(lists.shape[1]), (len(lists), 1, 1))
    _fill_grams(problem.table, problem.is_gram, np.ascontiguousarray(lists), out)
    return out


@subroutine
def dot(left: Floats, i: int, right: Floats, j: int) -> float:
    total = 0.0
    for k in range(left.shape[1]):
        total += left[i, k] * right[j, k]
    return total


@kernel
def _fill_grams(table: Floats, is_gram: bool, lists: Ints, out: Floats) -> None:
    for b in range(len(lists)):
        for s in range(lists.shape[1]):
            for t in range(s):
                i, j = lists[b, s], lists[b, t]
                if i != NONE and j != NONE:
                    out[b, s, t] = out[b, t, s] = table[i, j] if is_gram else dot(table, i, table, j)


@kernel
def _extend(
    table: Floats,
    is_gram: bool,
    variables: Ints,
    which: Ints,
    entrants: Ints,
    predictors: Ints,
    coefficients: Floats,
    sizes: Ints,
    rss: Floats,
    factors: Floats,
    projections: Floats,
) -> None:
    for place in range(len(which)):
        b = which[place]
        for e in range(entrants.shape[1]):
            j, size = entrants[place, e], sizes[b]
            if j == NONE or size == predictors.shape[1]:
                continue
            # The new row l of L solves L l = X'x, and x lies at a squared distance 1 − l'l from X.
            new, distance = size * (size + 1) // 2, 1.0
            unexplained = table[j, variables[b]] if is_gram else dot(table, j, table, variables[b])
            for s in range(size):
                old = s * (s + 1) // 2
                entry = table[j, predictors[b, s]] if is_gram else dot(table, j, table, predictors[b, s])
                for t in range(s):
                    entry -= factors[b, old + t] * factors[b, new + t]
                entry /= factors[b, old + s]
                factors[b, new + s] = entry
                distance -= entry * entry
                unexplained -= entry * projections[b, s]
            if distance > COLLINEAR:
                factors[b, new + size] = np.sqrt(distance)
                projections[b, size] = unexplained / factors[b, new + size]
                rss[b] -= unexplained * unexplained / distance
                predictors[b, size] = j
                sizes[b] += 1
        for s in range(sizes[b] - 1, -1, -1):  # L'β = z
            entry = projections[b, s]
            for t in range(s + 1, sizes[b]):
                entry -= factors[b, t * (t + 1) // 2 + s] * coefficients[b, t]
            coefficients[b, s] = entry / factors[b, s * (s + 1) // 2 + s]
