"""Selection from end to end: share out the variables, and join their neighbourhoods into a graph."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from pyggm.runtime import progress, threads
from pyggm.runtime.arrays import Bools, Floats, Ints
from pyggm.selection.neighborhoods import Neighborhoods, choose
from pyggm.selection.problem import Problem
from pyggm.selection.settings import SelectionSettings
from pyggm.selection.stepwise import stepwise_paths


@dataclass(frozen=True)
class Selection:
    adjacency: csr_array
    engine: str
    max_neighbors: int
    at_limit: Bools
    dependent: Bools


def select(
    rows: Floats,
    nu: int,
    settings: SelectionSettings,
    *,
    required: csr_array | None = None,
    forbidden: csr_array | None = None,
    client: Any = None,
) -> Selection:
    p = len(rows)
    problem = Problem.of(rows, nu, settings, required, forbidden)
    kept = np.arange(p)
    while len((found := _neighborhoods(problem)).dependent):
        kept = np.delete(kept, found.dependent)
        among = [None if pairs is None else pairs[kept][:, kept] for pairs in (required, forbidden)]
        problem = Problem.of(rows[kept], nu, settings, *among)
    picked = _matrix(kept[found.choosers], kept[found.chosen], p)
    adjacency = picked + picked.T if settings.rule == "or" else picked.multiply(picked.T)
    if problem.required.nnz:
        sources, targets = problem.required.nonzero()
        adjacency = adjacency + _matrix(kept[sources], kept[targets], p)
    everyone = np.arange(p)
    at_limit, dependent = np.isin(everyone, kept[found.at_limit]), ~np.isin(everyone, kept)
    return Selection(adjacency, "native", settings.most_picks(nu), at_limit, dependent)


def criterion_path(rows: Floats, nu: int, settings: SelectionSettings, variable: int) -> tuple[Ints, Floats]:
    paths = stepwise_paths(Problem.of(rows, nu, replace(settings, patience=None)), np.array([variable]))
    return paths.predictors[0], paths.criterion[0]


def _matrix(sources: Ints, targets: Ints, p: int) -> csr_array:
    return csr_array((np.ones(len(sources), bool), (sources, targets)), shape=(p, p))


def _block(problem: Problem, variables: Ints) -> Neighborhoods:
    return choose(problem, stepwise_paths(problem, variables))


def _neighborhoods(problem: Problem) -> Neighborhoods:
    blocks = np.array_split(np.arange(len(problem)), len(problem) // 512 + 1)
    with progress.bar("Selecting", len(problem), "variables"):
        return Neighborhoods.joined(threads.imap(partial(_block, problem), blocks))
