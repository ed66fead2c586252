"""Selection from end to end: find every variable's neighbourhood, and join them into a graph."""

from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from pyggm.errors import InputError
from pyggm.runtime import optional, progress
from pyggm.runtime.arrays import Bools, Floats, Ints
from pyggm.selection import blocks, engines
from pyggm.selection.neighborhoods import Neighborhoods
from pyggm.selection.problem import Problem
from pyggm.selection.settings import SelectionSettings

Runner = Callable[[Problem, str], Generator[Neighborhoods, None, None]]


@dataclass(frozen=True)
class Selection:
    adjacency: csr_array
    engine: str
    max_neighbors: int
    at_limit: Bools  # Took all the picks it was allowed, or stopped at a tie too large to take.
    dependent: Bools  # An exact combination of earlier variables, and left out.


def select(
    rows: Floats,
    nu: int,
    settings: SelectionSettings,
    *,
    required: csr_array | None = None,
    forbidden: csr_array | None = None,
    client: Any = None,
) -> Selection:
    """The graph of unit-length `rows`, which are residuals with ν − 1 degrees of freedom."""
    run, why_no_lars = _site(client)
    engine = engines.resolve(settings, why_no_lars)
    p, kept = len(rows), np.arange(len(rows))
    problem = Problem.of(rows, nu, settings, required, forbidden)
    while len((found := _gather(run, problem, engine)).dependent):
        kept = np.delete(kept, found.dependent)
        among_kept = [None if pairs is None else pairs[kept][:, kept] for pairs in (required, forbidden)]
        problem = Problem.of(rows[kept], nu, settings, *among_kept)
    at_limit, dependent = np.zeros(p, bool), np.ones(p, bool)
    at_limit[kept[found.at_limit]], dependent[kept] = True, False
    return Selection(
        _adjacency(problem, found, kept, p), engine, settings.most_picks(nu), at_limit, dependent
    )


def criterion_path(
    rows: Floats,
    nu: int,
    settings: SelectionSettings,
    variable: int,
    *,
    required: csr_array | None = None,
    forbidden: csr_array | None = None,
) -> tuple[Ints, Floats]:
    """One variable's whole path: the predictor that enters (or leaves the lasso) at each move, and the
    criterion before the first move and after each. Inside a tie, where no path can stop, it is infinite.
    """
    problem = Problem.of(rows, nu, replace(settings, patience=None), required, forbidden)
    engine = engines.resolve(settings, engines.why_no_lars) if settings.method == "lasso" else "native"
    *_, path = blocks.paths(problem, engines.driver_of(engine), np.array([variable]))
    active = path.active[0, : path.steps[0] + 1]
    steps, places = np.nonzero(active[1:] != active[:-1])
    ends_step = np.diff(steps, append=len(active)) > 0
    criterion = np.where(ends_step, path.criterion[0, steps + 1], np.inf)
    return path.predictors[0, places], np.append(path.criterion[0, 0], criterion)


def _site(client: Any) -> tuple[Runner, Callable[[], str | None]]:
    """How to run the blocks, and how to ask whether lars can run there."""
    if client is None:
        return blocks.run_here, engines.why_no_lars
    if not isinstance(client, optional.require("distributed", "Selection on a cluster").Client):
        raise InputError(f"client must be a dask.distributed.Client, not {type(client).__name__}.")
    from pyggm.selection import cluster

    return partial(cluster.run, client), partial(cluster.why_no_lars, client)


def _gather(run: Runner, problem: Problem, engine: str) -> Neighborhoods:
    parts = []
    with (
        progress.bar("Selecting", len(problem), "variables") as bar,
        closing(run(problem, engine)) as results,
    ):
        for part in results:
            parts.append(part)
            bar.update(len(part.variables))
    return Neighborhoods.joined(parts)


def _adjacency(problem: Problem, found: Neighborhoods, kept: Ints, p: int) -> csr_array:
    """Each pick is a vote for its edge, and a required edge has both votes."""
    required = problem.required.nonzero()
    choosers, chosen = (
        kept[np.append(found.choosers, required[0])],
        kept[np.append(found.chosen, required[1])],
    )
    ends = (np.append(choosers, chosen), np.append(chosen, choosers))
    votes = csr_array((np.ones(len(ends[0]), np.int8), ends), shape=(p, p))
    return votes >= (1 if problem.settings.rule == "or" else 2)
