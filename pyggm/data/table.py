"""The data as given, whatever held them, read a block of variables at a time and never copied whole."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from scipy import sparse

from pyggm.runtime import threads
from pyggm.runtime.arrays import Floats, Ints

Result = TypeVar("Result")

_BLOCK_VALUES = 1 << 17  # A block and its temporaries stay in cache.
_BLOCK_VARIABLES = 16  # Enough to use whole cache lines where the variables are interleaved.


def in_blocks(task: Callable[[slice], Result], variables: int, samples: int) -> list[Result]:
    """Run the task on consecutive slices of range(variables), in threads."""
    size = max(_BLOCK_VARIABLES, _BLOCK_VALUES // max(samples, 1))
    return list(threads.imap(task, [slice(start, start + size) for start in range(0, variables, size)]))


@dataclass(frozen=True)
class Table:
    values: Any  # variables × samples, a dense or CSR array of any real type; may be the caller's own memory
    names: pd.Index
    samples: pd.Index
    counts: str | None = None  # "bulk" or "umi", where the format declares counts
    annotation: pd.DataFrame | None = None  # indexed by name
    sample_annotation: pd.DataFrame | None = None  # a row for each sample
    library_sizes: Floats | None = None

    @property
    def n_samples(self) -> int:
        return self.values.shape[1]

    @property
    def stored(self) -> Floats:
        """The values, less those zeros that a sparse array leaves out."""
        return self.values.data if sparse.issparse(self.values) else self.values

    def block(self, variables: Ints) -> Floats:
        """A fresh, dense float64 array of these variables."""
        block = self.values[variables]
        return np.ascontiguousarray(block.toarray() if sparse.issparse(block) else block, np.float64)

    def sweep(self, task: Callable[[Floats, slice], Result], variables: Ints) -> list[Result]:
        """Run `task(block, part)` over the variables, where `block` holds `variables[part]`."""
        return in_blocks(lambda part: task(self.block(variables[part]), part), len(variables), self.n_samples)

    def is_finite(self) -> bool:
        """One quick pass. A sum that overflows only sends the caller to look more closely."""
        with np.errstate(all="ignore"):
            return self.stored.dtype.kind != "f" or bool(np.isfinite(self.stored.sum()))

    def of_samples(self, samples: Ints) -> "Table":
        return replace(
            self,
            values=self.values[:, samples],
            samples=self.samples[samples],
            sample_annotation=None
            if self.sample_annotation is None
            else self.sample_annotation.iloc[samples],
            library_sizes=None if self.library_sizes is None else self.library_sizes[samples],
        )
