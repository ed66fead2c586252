"""The unit of work, a block of variables, and running the blocks on this machine."""

from collections.abc import Generator, Iterator
from functools import partial

import numpy as np

from pyggm.runtime import threads
from pyggm.runtime.arrays import Ints
from pyggm.selection import engines, r_workers
from pyggm.selection.criterion import Paths
from pyggm.selection.neighborhoods import Neighborhoods, choose
from pyggm.selection.problem import WORKSPACE, Problem
from pyggm.selection.shortlists import lars_paths
from pyggm.selection.stepwise import stepwise_paths

_STEP_WORK = 2**33  # Products in one step of a block: few enough for Ctrl-C to be prompt.
_FEWEST, _MOST = 256, 1024  # Variables in a block: enough to fill the scan's panels.


def split(problem: Problem, workers: int) -> list[Ints]:
    """Blocks that shrink as the work runs out, so that the workers finish together.

    Variables with many required neighbours need more room, and are kept together.
    """
    widths = np.minimum(np.diff(problem.required.indptr), problem.nu) + problem.most_picks + 1
    waiting, blocks = np.argsort(-widths, kind="stable"), []
    while len(waiting):
        size = np.clip(min(_STEP_WORK // problem.table.size, len(waiting) // (2 * workers)), _FEWEST, _MOST)
        fitting = WORKSPACE // max(widths[waiting[0]] ** 2 // 2, problem.table.shape[1])
        block, waiting = np.split(waiting, [np.clip(fitting, 1, size)])
        blocks.append(block)
    return blocks


def paths(problem: Problem, driver: engines.Driver | None, variables: Ints) -> Iterator[Paths]:
    if driver is None:
        yield stepwise_paths(problem, variables)
    else:
        yield from lars_paths(problem, variables, driver)


def neighborhoods(problem: Problem, driver: engines.Driver | None, variables: Ints) -> Neighborhoods:
    batches = paths(problem, driver, variables)
    return Neighborhoods.joined(choose(problem, batch) for batch in batches)


def run_here(problem: Problem, engine: str) -> Generator[Neighborhoods, None, None]:
    task = partial(neighborhoods, problem, engines.driver_of(engine))
    try:
        yield from threads.imap(task, split(problem, threads.count()))
    except (KeyboardInterrupt, GeneratorExit):
        if engine == "lars":
            r_workers.dismiss()
        raise
