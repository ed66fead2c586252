"""A covariance or correlation matrix in place of the samples."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from pyggm.data.annotation import annotate
from pyggm.data.containers import as_table
from pyggm.data.dataset import Correlations
from pyggm.data.design import Design
from pyggm.data.labels import are_positions, as_labels, find, listing
from pyggm.data.missing import Gaps
from pyggm.data.recipe import Moments, Recipe
from pyggm.data.root import Scaled, square_root
from pyggm.data.settings import DataSettings, whole_number
from pyggm.data.standardize import Standardized
from pyggm.data.table import Table
from pyggm.data.transforms import Transform
from pyggm.data.worth import announce_loss, spanned
from pyggm.errors import InputError
from pyggm.runtime.arrays import Bools


def prepare_covariance(matrix: Any, n: int, names: Any = None, annotation: Any = None) -> Correlations:
    n = whole_number(n, "n, the number of samples,", 3)
    table = _square_table(matrix, names)
    p = len(table.names)
    variances = table.values.diagonal().astype(np.float64)
    if (variances < 0).any():
        raise InputError(f"S has negative variances, for {listing(table.names[variances < 0])}.")
    constant = ~(variances > 0)
    if not table.is_finite():
        constant = _constant_or_refuse(table, constant)
    result = Standardized(table.names, {}, 0)
    result.exclude(constant[result.kept], ["constant"] * np.count_nonzero(constant))
    scale = np.sqrt(variances)
    result.rows = square_root(Scaled(table, result.kept, 1 / np.where(constant, np.inf, scale)), n)
    result.exclude_copies()
    none = np.zeros((p, 0))
    moments = Moments(np.zeros(p), scale, none, np.zeros(0), none, none)
    recipe = Recipe(
        DataSettings(), table.names, np.arange(p), Transform(), Design((), np.zeros((n, 0))), moments
    )
    notes = annotate(table, annotation)
    freedom = spanned(result.rows, n - 1)[0] if result.rows.shape[1] < n else n - 1
    lost = n - 1 - freedom
    announce_loss(freedom, lost)
    return Correlations(
        table.names, notes, result.reasons, result.kept, result.rows, n, freedom, lost, recipe
    )


def _constant_or_refuse(table: Table, flat: Bools) -> Bools:
    """A constant has no correlations, and R and pandas differ on whether it has one with itself."""
    everything = np.arange(len(flat))
    gaps = np.concatenate(table.sweep(lambda block, _: np.isnan(block[:, ~flat]).sum(axis=1), everything))
    constant = flat | (gaps >= max(np.count_nonzero(~flat) - 1, 1))
    kept = everything[~constant]
    if not all(table.sweep(lambda block, _: np.isfinite(block[:, kept]).all(), kept)):
        Gaps(table, kept).refuse("S must be complete: drop those variables, or fit the samples themselves.")
    return constant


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
    # S is symmetric, so it can be read whichever way lies in order in memory.
    by_columns = not sparse.issparse(table.values) and table.values.flags.f_contiguous
    return replace(table, values=table.values.T) if by_columns else table
