"""The transformed values of the chosen variables, worked out a block at a time."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

import numpy as np
import pandas as pd

from pyggm.data.labels import by_name
from pyggm.data.table import Table
from pyggm.data.transforms import Transform
from pyggm.runtime.arrays import Bools, Floats, Ints

Result = TypeVar("Result")


@dataclass(frozen=True)
class Values:
    table: Table
    chosen: Ints  # positions in the table
    transform: Transform
    sizes: Floats | None  # library sizes, if the transform needs them
    has_gaps: bool
    depths: Floats | None = None  # each sample's depth of sequencing, or what stands for it, if any

    @cached_property
    def names(self) -> pd.Index:
        names = self.table.names
        return names if len(self.chosen) == len(names) else names[self.chosen]

    def sweep(self, task: Callable[[Floats, slice], Result]) -> list[Result]:
        """Run `task(block, part)` on the transformed values, each gap filled with its variable's mean."""
        variables = np.arange(len(self.chosen))

        def transformed(block: Floats, part: slice) -> Result:
            block = self.transform.apply(block, self.sizes, variables[part])
            return task(_filled(block) if self.has_gaps else block, part)

        return self.table.sweep(transformed, self.chosen)

    def dense(self) -> Floats:
        values = np.empty((len(self.chosen), self.table.n_samples))
        self.sweep(lambda block, part: np.copyto(values[part], block))
        return values

    def most_variable(self, count: int, eligible: Bools) -> "Values":
        """Ties go to the first by name. Ranks all vary alike, so this comes before ranking."""
        candidates = replace(self, chosen=self.chosen[eligible])
        variances = np.concatenate(candidates.sweep(lambda block, _: block.var(axis=1)))
        order = by_name(candidates.names)
        best = order[np.argsort(-variances[order], kind="stable")[:count]]
        return replace(self, chosen=candidates.chosen[np.sort(best)])

    def ranked(self) -> "Values":
        reference = np.empty((len(self.chosen), self.table.n_samples))

        def record(block: Floats, part: slice) -> None:
            reference[part] = np.sort(self.transform.normalized(block, self.sizes), axis=1)

        self.table.sweep(record, self.chosen)
        return replace(self, transform=replace(self.transform, reference=reference))


def _filled(block: Floats) -> Floats:
    gaps = np.isnan(block)
    block[gaps] = 0
    with np.errstate(invalid="ignore"):  # A variable with no value at all has no mean.
        means = block.sum(axis=1) / (block.shape[1] - gaps.sum(axis=1))
    np.copyto(block, means[:, None], where=gaps)
    return block
