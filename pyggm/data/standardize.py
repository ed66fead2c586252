"""From transformed values to unit rows of residuals, whose inner products are the correlations."""

import numpy as np
import pandas as pd

from pyggm.data.dependence import originals
from pyggm.data.design import Design
from pyggm.data.labels import by_name, counted, listing
from pyggm.data.recipe import Moments
from pyggm.data.table import in_blocks
from pyggm.data.values import Values
from pyggm.errors import InputError
from pyggm.runtime.arrays import Bools, Floats, Ints
from pyggm.tolerances import EXACT

_ROUNDING = 1e-14  # A spread this far below the mean is what rounding leaves of a constant.
_EXTREME = 1e140  # Beyond this and its reciprocal, squares leave the range of floating point.


class Standardized:
    """Rows for the variables not yet excluded, in order of name, with the means to exclude more."""

    def __init__(self, names: pd.Index, reasons: dict[int, str], columns: int) -> None:
        self.names, self.reasons = names, dict(reasons)
        order = by_name(names)
        self.kept = order[~np.isin(order, list(reasons))] if reasons else order
        self.rows = np.empty((len(self.kept), columns))

    def exclude(self, unwanted: Bools, reasons: list[str]) -> None:
        """Close up the remaining rows in place, a block at a time."""
        if unwanted.any():
            self.reasons.update(zip(self.kept[unwanted].tolist(), reasons, strict=True))
            remaining = np.flatnonzero(~unwanted)
            for start in range(0, len(remaining), 256):
                sources = remaining[start : start + 256]
                self.rows[start : start + len(sources)] = self.rows[sources]
            self.kept, self.rows = self.kept[remaining], self.rows[: len(remaining)]
        if not len(self.kept):
            examples = [f"{self.names[variable]}: {reason}" for variable, reason in self.reasons.items()]
            raise InputError(f"No variable can be modelled ({listing(examples)}).")

    def exclude_copies(self) -> None:
        first = originals(self.rows)
        copies = first != np.arange(len(first))
        if copies.any():
            self.exclude(copies, [f"copy of {name}" for name in self.names[self.kept[first[copies]]]])


def standardize(
    values: Values, design: Design, factors: int, reasons: dict[int, str]
) -> tuple[Standardized, Moments, Floats]:
    """The rows, each variable's regression, and an orthonormal basis of all that was regressed out."""
    p, n = len(values.names), values.table.n_samples
    basis, to_basis = design.basis()
    _check_freedom(n, basis.shape[1], factors)
    result = Standardized(values.names, reasons, n)
    slots = np.full(p, -1)
    slots[result.kept] = np.arange(len(result.kept))
    mean, spread, scale, slopes = np.empty(p), np.empty(p), np.empty(p), np.empty((p, len(to_basis)))

    def regress(block: Floats, part: slice) -> None:
        with np.errstate(all="ignore"):
            mean[part] = block.mean(axis=1)
            block -= mean[part, None]
            scale[part] = spread[part] = _root_mean_square(block)
            coordinates = block @ basis
            slopes[part] = coordinates @ to_basis.T
            if basis.size:
                block -= coordinates @ basis.T
                scale[part] = _root_mean_square(block)
            block *= 1 / (np.sqrt(n) * scale[part, None])
        wanted = slots[part] >= 0
        result.rows[slots[part][wanted]] = block if wanted.all() else block[wanted]

    values.sweep(regress)
    underflows = (mean != 0) & (np.abs(mean) < 1 / _EXTREME)
    constant = ((spread <= _ROUNDING * np.abs(mean)) & ~underflows)[result.kept]
    _check_range(values.names, result.kept[~constant], spread)
    explained = constant | (scale <= np.sqrt(EXACT) * spread)[result.kept]
    result.exclude(explained, np.where(constant[explained], "constant", "explained by the design").tolist())
    result.exclude_copies()
    loadings, weights = np.zeros((p, factors)), np.zeros((p, factors))
    if factors:
        basis = np.hstack([basis, _remove_factors(result, scale, loadings, weights)])
    moments = Moments(mean, scale, slopes, design.matrix.mean(axis=0), loadings, weights)
    return result, moments, np.hstack([np.full((n, 1), n**-0.5), basis])


def _root_mean_square(block: Floats) -> Floats:
    return np.sqrt(np.einsum("ij,ij->i", block, block) / block.shape[1])


def _check_freedom(samples: int, covariates: int, factors: int) -> None:
    if samples < 3:
        raise InputError(f"At least 3 samples are needed, and the data have {samples}.")
    if samples - covariates - factors < 3:
        raise InputError(
            f"Regressing out {counted(covariates, 'design column')} and {counted(factors, 'factor')} leaves "
            f"too little of {samples:,} samples. Use fewer, and keep sample identifiers out of the design."
        )


def _check_range(names: pd.Index, variables: Ints, spread: Floats) -> None:
    extreme = variables[~((spread[variables] > 1 / _EXTREME) & (spread[variables] < _EXTREME))]
    if len(extreme):
        raise InputError(f"The values of {listing(names[extreme])} are too large or too small. Rescale them.")


def _remove_factors(result: Standardized, scale: Floats, loadings: Floats, weights: Floats) -> Floats:
    """Project the leading principal components out of the rows, and return them, samples × factors."""
    rows, kept = result.rows, result.kept
    components = _leading_components(rows, loadings.shape[1])
    coordinates = rows @ components
    loadings[kept] = coordinates * scale[kept, None]
    weights[kept] = coordinates / np.sum(coordinates**2, axis=0) / scale[kept, None]

    def project(part: slice) -> Floats:
        rows[part] -= coordinates[part] @ components.T
        lengths = np.linalg.norm(rows[part], axis=1)
        rows[part] /= np.maximum(lengths, EXACT)[:, None]
        return lengths

    lengths = np.concatenate(in_blocks(project, *rows.shape))
    scale[kept] *= lengths
    explained = lengths**2 <= EXACT
    result.exclude(explained, ["explained by the factors"] * np.count_nonzero(explained))
    result.exclude_copies()
    return components


def _leading_components(rows: Floats, count: int) -> Floats:
    """The leading right singular vectors, from the Gram matrix of the shorter side."""
    from scipy.sparse.linalg import eigsh

    p, n = rows.shape
    if count >= p:
        raise InputError(f"remove_factors={count} would leave nothing of {counted(p, 'variable')}.")
    gram = rows.T @ rows if n <= p else rows @ rows.T
    variances, vectors = eigsh(gram, count, v0=np.random.default_rng(0).standard_normal(len(gram)))
    if variances.min() <= EXACT:
        raise InputError(f"remove_factors={count} is more than the rank of the data.")
    return vectors if n <= p else rows.T @ vectors / np.sqrt(variances)
