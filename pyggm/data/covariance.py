"""A covariance or correlation matrix in place of the samples."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.linalg.lapack import dpstrf

from pyggm.data.annotation import annotate
from pyggm.data.containers import as_table
from pyggm.data.dataset import Correlations
from pyggm.data.design import Design
from pyggm.data.labels import are_positions, as_labels, find, listing
from pyggm.data.missing import Gaps
from pyggm.data.recipe import Moments, Recipe
from pyggm.data.settings import DataSettings, whole_number
from pyggm.data.standardize import Standardized
from pyggm.data.table import Table
from pyggm.data.transforms import Transform
from pyggm.errors import InputError
from pyggm.runtime.arrays import Floats

# A singular matrix that has been rounded is slightly indefinite, so ever larger pivots count as zero.
_PIVOT_TOLERANCES = (1e-13, 1e-10, 1e-7, 1e-5)


def prepare_covariance(matrix: Any, n: int, names: Any = None, annotation: Any = None) -> Correlations:
    n = whole_number(n, "n, the number of samples,", 3)
    table = _square_table(matrix, names)
    p = len(table.names)
    covariance = table.values.toarray() if sparse.issparse(table.values) else table.values
    variances = np.diagonal(covariance).astype(np.float64)
    if (variances < 0).any():
        raise InputError(f"S has negative variances, for {listing(table.names[variances < 0])}.")
    # A constant has no correlation with anything, and R and pandas differ on whether it has one with itself.
    constant = ~(variances > 0)
    constant |= np.isnan(covariance).sum(axis=1, where=~constant) >= max(np.count_nonzero(~constant) - 1, 1)
    result = Standardized(table.names, {}, 0)
    result.exclude(constant[result.kept], ["constant"] * np.count_nonzero(constant))
    kept, scale = result.kept, np.sqrt(variances)
    correlation = covariance[np.ix_(kept, kept)] / scale[kept, None] / scale[kept]
    if not np.isfinite(correlation).all():
        Gaps(table, kept).refuse("S must be complete: drop those variables, or fit the samples themselves.")
    result.rows = _square_root(correlation)
    result.exclude_copies()
    none = np.zeros((p, 0))
    moments = Moments(np.zeros(p), scale, none, np.zeros(0), none, none)
    recipe = Recipe(
        DataSettings(), table.names, np.arange(p), Transform(), Design((), np.zeros((n, 0))), moments
    )
    notes = annotate(table, annotation)
    return Correlations(table.names, notes, result.reasons, result.kept, result.rows, n, n - 1, recipe)


def _square_table(matrix: Any, names: Any) -> Table:
    if isinstance(matrix, pd.DataFrame) and not matrix.index.equals(matrix.columns):
        index = as_labels(matrix.index)
        if index.is_unique and not are_positions(index) and len(index) == matrix.shape[1]:
            rows = find(index, as_labels(matrix.columns))
            matrix = matrix.iloc[rows] if (rows >= 0).all() else matrix
    table = as_table(matrix, "columns", names=names)
    if len(table.names) != table.n_samples:
        raise InputError(
            f"S must be a square covariance or correlation matrix, but is {table.n_samples:,} × "
            f"{len(table.names):,}. For samples, use pyggm.fit."
        )
    return table


def _square_root(correlation: Floats) -> Floats:
    """Unit rows with these inner products, by Cholesky with pivoting, which reveals the rank."""
    if np.abs(correlation - correlation.T).max() > 1e-6:
        raise InputError("S is not symmetric. For samples, use pyggm.fit.")
    correlation = (correlation + correlation.T) / 2
    for tolerance in _PIVOT_TOLERANCES:
        factor, pivots, rank, _ = dpstrf(correlation, tol=tolerance, lower=1)
        root = np.empty((len(correlation), rank))
        root[pivots - 1] = np.tril(factor[:, :rank])
        rest = pivots[rank:] - 1
        error = root[rest] @ root[rest].T - correlation[np.ix_(rest, rest)]
        if np.abs(error).max(initial=0) <= 10 * tolerance:
            return root / np.linalg.norm(root, axis=1)[:, None]
    raise InputError(
        "S is not positive semidefinite, so no data have this covariance. Coarse rounding or "
        "pairwise deletion of missing values can cause that: use the full digits, or fit the samples."
    )
