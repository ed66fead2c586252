"""Choosing gamma by the likelihood of samples that the model has not seen."""

import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pyggm.api.options import Options
from pyggm.api.steps import find_graph, fit_graph
from pyggm.data.dataset import Dataset
from pyggm.data.settings import whole_number
from pyggm.errors import ConvergenceError, InputError, NoEstimateError, PyggmWarning, TooLargeError
from pyggm.inference.resampling import distinct_samples, options_for_resampling, part_of
from pyggm.runtime import progress
from pyggm.runtime.arrays import Floats, Ints
from pyggm.selection import SelectionSettings

_START, _STEP, _LARGEST = 1.0, 0.25, 4.0
_TOLERANCE = 1e-4  # Fitting more closely changes no score that matters.


@dataclass(frozen=True, eq=False)
class CrossValidation:
    """What `cross_validate` returns.

    Attributes:
        gamma: the one with the highest held-out likelihood; of equals, the nearest to 1.
        table: for each gamma tried, the mean `log_likelihood` of a held-out sample, the `standard_error` of
            its difference from the best, and the mean number of `edges`.
    """

    gamma: float
    table: pd.DataFrame


class _Trial(NamedTuple):
    scores: Floats  # one for each sample
    edges: float


def cross_validate(
    data: Any, gammas: Iterable[float] | None = None, *, folds: int = 5, seed: Any = 0, **arguments: Any
) -> CrossValidation:
    """Score each gamma by selecting and fitting without one fold of the samples at a time.

    Args:
        gammas: the values to try. By default they start at 1 and move in steps of 0.25 for as long as the
            score improves, which spares the slow fits of graphs that are far too dense.
        seed: for dealing the samples into folds; None deals anew each time.
        arguments: any of those of `fit` but `graph` and `gamma`.
    """
    if "gamma" in arguments:
        raise InputError("cross_validate chooses gamma. Pass the values to try as gammas.")
    count, options = whole_number(folds, "folds", 2), options_for_resampling({"tol": _TOLERANCE} | arguments)
    values = None if gammas is None else _checked(gammas)
    trials: dict[float, _Trial] = {}
    failures: dict[float, Exception] = {}
    with (
        options.running(),
        progress.bar("Cross-validating", len(values) if values else None, "gammas") as bar,
    ):
        dataset = options.prepare(data)
        numbers = distinct_samples(dataset)
        if count > (n := int(numbers.max()) + 1):
            raise InputError(f"folds={count} is more than the {n:,} samples.")
        fold = np.random.default_rng(seed).permutation(n)[numbers] % count

        def score(gamma: float) -> float:
            try:
                trials[gamma] = _try(dataset, fold, options, gamma)
            except (NoEstimateError, ConvergenceError, TooLargeError) as error:
                failures[gamma] = error
            bar.update()
            return trials[gamma].scores.mean() if gamma in trials else -np.inf

        if values is None:
            _climb(score)
        for gamma in values or ():
            score(gamma)
    if not trials:
        raise failures[max(failures)]
    for gamma, error in failures.items():
        warnings.warn(f"gamma={gamma:g} was left out. {error}", PyggmWarning, stacklevel=2)
    return _result(trials)


def _checked(gammas: Any) -> list[float]:
    values = {SelectionSettings(gamma=gamma).gamma for gamma in (gammas if np.iterable(gammas) else [gammas])}
    if not values:
        raise InputError("gammas must hold at least one value.")
    return sorted(values, reverse=True)


def _climb(score: Callable[[float], float]) -> None:
    """Go down from the start while that is no worse; if it was never better, go up while that is better."""
    start = best = score(_START)
    for gamma in np.arange(_START - _STEP, -_STEP / 2, -_STEP).tolist():
        if (value := score(gamma)) < best or value == -np.inf:
            break
        best = value
    for gamma in np.arange(_START + _STEP, _LARGEST + _STEP / 2, _STEP).tolist() if best == start else ():
        if (value := score(gamma)) <= best and best > -np.inf:
            break
        best = value


def _try(dataset: Dataset, fold: Ints, options: Options, gamma: float) -> _Trial:
    options = replace(options, selection=replace(options.selection, gamma=gamma))
    scores, edges = np.empty(len(fold)), []
    with progress.showing(False):
        for number in np.unique(fold):
            held_out = fold == number
            training = part_of(dataset, np.flatnonzero(~held_out), "Use more folds.")
            model = fit_graph(training, find_graph(training, options), options.solving)
            scores[held_out] = model.score_samples(*dataset.take(np.flatnonzero(held_out)))
            edges.append(model.graph.n_edges)
    return _Trial(scores, float(np.mean(edges)))


def _result(trials: dict[float, _Trial]) -> CrossValidation:
    best = max(trials, key=lambda gamma: (trials[gamma].scores.mean(), -abs(gamma - _START)))
    rows = {
        float(gamma): (scores.mean(), (scores - trials[best].scores).std(ddof=1) / len(scores) ** 0.5, edges)
        for gamma, (scores, edges) in sorted(trials.items())
    }
    table = pd.DataFrame.from_dict(rows, "index", columns=["log_likelihood", "standard_error", "edges"])
    return CrossValidation(float(best), table.rename_axis("gamma"))
