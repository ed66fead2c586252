"""Transforms, learned from the training samples and applied alike to new ones. NaN stays NaN."""

import warnings
from dataclasses import dataclass, replace

import numpy as np

from pyggm.data.counts import Appearance
from pyggm.data.table import Table
from pyggm.errors import InputError, PyggmWarning
from pyggm.runtime import progress
from pyggm.runtime.arrays import Floats, Ints
from pyggm.runtime.compiling import kernel

_PRIOR_COUNT = 2.0  # edgeR's default
_FOR_COUNTS = {"bulk": "log-cpm", "umi": "log1p"}


@dataclass(frozen=True)
class Transform:
    """Counts are first put on a log scale at a common depth. Then values may give way to normal scores."""

    counts: str | None = None  # "log-cpm" or "log1p"
    ranked: bool = False
    whole: bool = False  # The training values were whole numbers.
    depth: float = 0.0  # The training samples' mean (log-cpm) or median (log1p) library size.
    by_depth: bool = False  # Log library size is regressed out.
    reference: Floats | None = None  # Each variable's training values, sorted, to rank against.

    @property
    def name(self) -> str:
        return ", then ".join(filter(None, [self.counts, "rank" * self.ranked])) or "none"

    def at_depth(self, sizes: Floats) -> "Transform":
        return replace(self, depth=float(np.mean(sizes) if self.counts == "log-cpm" else np.median(sizes)))

    def normalized(self, block: Floats, sizes: Floats | None) -> Floats:
        """The first stage, in place."""
        if sizes is None:
            return block
        block *= self.depth / sizes
        if self.counts == "log1p":
            return np.log1p(block, out=block)
        # edgeR's prior count grows with the library, so at the common depth it is the same for all.
        block += _PRIOR_COUNT
        block *= 1e6 / (self.depth + 2 * _PRIOR_COUNT)
        return np.log2(block, out=block)

    def apply(self, block: Floats, sizes: Floats | None, variables: Ints) -> Floats:
        """Both stages, overwriting the block, which holds these of the model's variables."""
        block = self.normalized(block, sizes)
        if self.reference is None:
            return block
        from scipy.special import ndtri

        _quantiles(block, np.argsort(block, axis=1), self.reference, variables)
        return ndtri(block, out=block)


@kernel
def _quantiles(block: Floats, order: Ints, reference: Floats, variables: Ints) -> None:
    """Replace each value by rank / (m + 1) among the m reference values; ties share their mean rank."""
    for row in range(block.shape[0]):
        known = reference[variables[row]]
        m = len(known)
        while m and np.isnan(known[m - 1]):
            m -= 1
        below = through = 0
        for sample in order[row]:
            value = block[row, sample]
            if np.isnan(value):
                break
            while below < m and known[below] < value:
                below += 1
            while through < m and known[through] <= value:
                through += 1
            block[row, sample] = (below + through + 1) / (2 * (m + 1))


def choose_transform(table: Table, asked: str | None) -> Transform:
    """What was asked for; but counts are never fitted raw, nor logarithms logged, by accident."""
    if asked == "none":
        return Transform()
    look = Appearance.of(table, np.arange(len(table.names)))
    if asked in _FOR_COUNTS.values():
        if look.like_logarithms:
            message = (
                f'transform="{asked}" is for raw counts, but these values look already transformed. '
                'Pass the counts (in an AnnData, with layer=), or use transform="none".'
            )
            if look.gene_sized:
                raise InputError(message)
            warnings.warn(message, PyggmWarning, stacklevel=2)
        return Transform(asked, whole=look.whole)
    # A declaration outlives arithmetic on the table, so it holds only while the values are still counts.
    # Large fractions may be estimated counts or the user's own normalisation, which only the user knows.
    counts = _FOR_COUNTS.get(table.counts or "") if look.whole else None
    if counts is None and (look.like_raw_counts or (table.counts and look.like_scaled_counts)):
        if asked is None:
            raise InputError(
                'The data look like raw counts. Pass transform="log-cpm" for bulk RNA-seq, '
                'transform="log1p" for single-cell UMI counts, or transform="none" to fit them as they are.'
            )
        counts = _FOR_COUNTS[table.counts or "bulk"]
    transform = Transform(counts, ranked=asked == "rank", whole=look.whole)
    if counts:
        progress.announce(f"The data are counts, and are transformed by {transform.name}.")
    elif asked is None and look.gene_sized and look.like_scaled_counts and look.long_tailed:
        progress.announce(
            "The data look like intensities or TPM that were never logged, whose skew adds false edges. "
            "Take logarithms first, or use the rank transform."
        )
    return transform
