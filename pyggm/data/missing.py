"""Finding the values that are not finite, and saying where they are."""

import numpy as np

from pyggm.data.design import Design
from pyggm.data.labels import counted, listing
from pyggm.data.table import Table
from pyggm.errors import InputError
from pyggm.runtime.arrays import Bools, Floats, Ints

CHOOSE = 'Choose what to do with missing="drop-variables", "drop-samples" or "mean".'


class Gaps:
    """How many values are missing in each of some variables, and in each sample. Infinity is refused."""

    def __init__(self, table: Table, variables: Ints) -> None:
        self._table, self._variables = table, variables
        self.in_variable = np.zeros(len(variables), np.int64)
        self.in_sample = np.zeros(table.n_samples, np.int64)
        if not table.is_finite():
            self.in_sample += sum(table.sweep(self._count, variables))

    def _count(self, block: Floats, part: slice) -> Ints:
        if np.isinf(block).any():
            variable, sample = np.argwhere(np.isinf(block))[0]
            raise InputError(
                f"There is an infinite value {self._cell(self._variables[part][variable], sample)}. If it "
                "is the logarithm of zero, add a constant first; if it stands for no value, make it NaN."
            )
        absent = np.isnan(block)
        self.in_variable[part] = absent.sum(axis=1)
        return absent.sum(axis=0)

    def _cell(self, variable: int, sample: int) -> str:
        names, samples = self._table.names, self._table.samples
        return f"for variable {listing(names[[variable]])} in sample {listing(samples[[sample]])}"

    def refuse(self, remedy: str) -> None:
        if self.in_variable.any():
            first = self._variables[self.in_variable > 0][:1]
            sample = int(np.isnan(self._table.block(first)).argmax())
            raise InputError(
                f"The data have {counted(self.in_variable.sum(), 'missing value')} (NaN), in "
                f"{counted(np.count_nonzero(self.in_variable), 'variable')} and "
                f"{counted(np.count_nonzero(self.in_sample), 'sample')}; the first is "
                f"{self._cell(first[0], sample)}. {remedy}"
            )


def usable_samples(
    table: Table, design: Design, gaps: Gaps, missing: str, wanted: Bools | bool = True
) -> Bools:
    has_covariates = np.isfinite(design.matrix).all(axis=1)
    if missing == "drop-samples":
        return has_covariates & (gaps.in_sample == 0)
    if (lacking := wanted & ~has_covariates).any():
        raise InputError(
            f"The design has missing or infinite values for the samples "
            f'{listing(table.samples[lacking])}. Fill them in, or fit with missing="drop-samples".'
        )
    return has_covariates & wanted
