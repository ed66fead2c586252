"""Sequencing counts: telling them from other data, their library sizes, and the genes too rare to model."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg, sparse

from pyggm.data.labels import by_name, listing
from pyggm.data.table import Table, in_blocks
from pyggm.errors import InputError
from pyggm.runtime.arrays import Bools, Floats, Ints
from pyggm.tolerances import HARMLESS_INFLATION

RARE = "too rarely seen"
GENE_SIZED = 200
_LARGEST_LOGARITHM = 30
_SURVEYED = 1 << 16
_UNEVEN_NOISE = 0.2
_MANY_CELLS = 500
_LEAST_GROUP = 50


@dataclass(frozen=True)
class Appearance:
    """What a sample of the values looks like."""

    whole: bool  # like counts in being whole, or mostly so, and not negative
    largest: float  # infinite if some value is negative
    mean: float
    variables: int

    @classmethod
    def of(cls, table: Table, variables: Ints) -> "Appearance":
        step = max(1, len(variables) // max(64, _SURVEYED // table.n_samples))
        surveyed = variables if step == 1 else variables[by_name(table.names[variables])[::step]]
        values = table.block(surveyed)
        if (values < 0).any():
            return cls(False, np.inf, 0.0, len(variables))
        seen = values[values > 0]
        largest = float(np.fmax.reduce(table.stored, axis=None, initial=0))
        # Estimated counts have some fractions. So has log2(count + 1), though 1, 3 and 7 give whole numbers.
        fractions = np.count_nonzero(seen != np.rint(seen))
        whole = not fractions or (2 * fractions <= seen.size and largest >= _LARGEST_LOGARITHM)
        return cls(bool(whole), largest, seen.sum() / values.size, len(variables))

    @property
    def gene_sized(self) -> bool:
        return self.variables >= GENE_SIZED

    @property
    def long_tailed(self) -> bool:
        return self.largest > max(10, 10 * self.mean)

    @property
    def like_raw_counts(self) -> bool:
        """Scores and genotypes are whole too, but small, and without the long tail of counts."""
        return self.whole and self.gene_sized and (self.long_tailed or self.largest > 100)

    @property
    def like_logarithms(self) -> bool:
        return not self.whole and self.largest < _LARGEST_LOGARITHM

    @property
    def like_scaled_counts(self) -> bool:
        return not self.whole and _LARGEST_LOGARITHM <= self.largest < np.inf


def library_sizes(table: Table, genes: Ints) -> Floats:
    """Each sample's total over the genes, unless the table brought its own."""

    def total(block: Floats, part: slice) -> Floats:
        if (block < 0).any():
            negative = genes[part][(block < 0).any(axis=1)]
            raise InputError(
                f"Counts cannot be negative, yet {listing(table.names[negative[:1]])} is. "
                'If the data are already transformed, use transform="none".'
            )
        return np.nansum(block, axis=0)

    if table.library_sizes is not None:
        sizes = table.library_sizes
    elif sparse.issparse(table.values) and (table.values.data >= 0).all():
        sizes = np.bincount(genes, minlength=len(table.names)).astype(np.float64) @ table.values
    else:
        sizes = np.sum(table.sweep(total, genes), axis=0)
    if not (sizes > 0).all():
        raise InputError(f"Some samples have no counts: {listing(table.samples[~(sizes > 0)])}. Drop them.")
    return sizes


def enough_cells(n: int) -> float:
    """In how many of n cells a gene must be seen."""
    return min(n / 2, max(_MANY_CELLS, n / 20))


def rare_genes(table: Table, sizes: Floats, kind: str) -> tuple[Bools, bool]:
    """The genes too rarely seen to model, and whether those left need log library size regressed out.

    Two rare genes correlate whenever one sample happens to have both, and shallow libraries make all low
    counts noisy at once. So a bulk gene must reach, in half of the samples, a count whose Poisson noise
    hardly depends on the library. UMI counts are all low, and a gene need only be seen in half of the cells.
    With very many cells fewer will do. The mean of a gene with many zeros still follows depth after
    normalisation, which many cells are enough to show.
    """
    n = len(sizes)
    if kind == "log-cpm":
        # The logarithm of a count c has variance 1/c. For a gene with this share of the reads, that
        # differs by _UNEVEN_NOISE between shallow and deep libraries: 10 reads where depths vary tenfold.
        shallow, deep = np.quantile(sizes, [0.1, 0.9])
        least, samples = (1 / shallow - 1 / deep) / _UNEVEN_NOISE * sizes, n / 2
    else:
        least, samples = np.zeros(n), enough_cells(n)

    def reach(block: Floats, _: slice) -> Floats:
        return n * np.count_nonzero(block > least, axis=1) / np.maximum(n - np.isnan(block).sum(axis=1), 1)

    if sparse.issparse(table.values) and table.is_finite():
        reached = np.cumsum(np.append(0, table.values.data > least[table.values.indices]))
        seen = np.diff(reached[table.values.indptr])
    else:
        seen = np.concatenate(table.sweep(reach, np.arange(len(table.names))))
    patchy = ((seen >= samples) & (seen < 3 * n / 4)).any()
    return seen < samples, bool(kind == "log1p" and n >= _MANY_CELLS and patchy)


def floors(block: Floats) -> Floats:
    """Each variable's least value, as a column: what a count of zero has become."""
    return np.fmin.reduce(block, axis=1, keepdims=True)


def design_effect(table: Table, genes: Ints, rows: Floats, sizes: Floats) -> float:
    """By what factor uneven depth makes the samples fewer in effect. `rows` are those genes' unit residuals.

    Every gene is noisier in a shallow library. If sample i has 1 + vᵢ times the usual variance, the
    correlation of two independent genes has variance (1 + mean v²) / n. Here v is the part of the squared
    residuals that is quadratic in log depth. It differs with abundance, and chance edges arise where it is
    largest, so the genes are taken in quarters by their totals, and the worst quarter stands.
    """
    if len(genes) < _LEAST_GROUP:
        return 1.0
    trends = linalg.orth(np.vander(np.log(sizes / sizes.mean()), 3)) * np.sqrt(len(sizes))
    # Each row's squares sum to 1, so the squared length of a mean of these is 1 + mean v².
    profiles = np.concatenate(in_blocks(lambda part: rows[part] ** 2 @ trends, *rows.shape))
    totals = np.concatenate(table.sweep(lambda block, _: np.nansum(block - floors(block), axis=1), genes))
    groups = np.array_split(np.argsort(totals, kind="stable"), min(4, len(genes) // _LEAST_GROUP))
    inflation = max(np.sum(profiles[group].mean(axis=0) ** 2) for group in groups)
    return max(1.0, float(inflation) - HARMLESS_INFLATION)
