"""Permuting the samples among those that the null model treats alike."""

from typing import Any

import numpy as np
import pandas as pd

from pyggm.data.design import Design, as_design
from pyggm.data.table import Table
from pyggm.errors import InputError
from pyggm.runtime.arrays import Floats, Ints

_WITHIN = 0.8  # Strata must leave this share of the contrast free to be permuted.
_TINY = 1e-9


def block_design(blocks: Any, table: Table) -> Design:
    """An indicator for each block after the first."""
    if blocks is None:
        return as_design(None, table)
    if isinstance(blocks, str):
        if table.sample_annotation is None or blocks not in table.sample_annotation:
            raise InputError(
                f"blocks names {blocks!r}, which the samples' annotation lacks. Pass the labels."
            )
        blocks = table.sample_annotation[blocks]
    if isinstance(blocks, pd.DataFrame):
        blocks = blocks.squeeze(axis=1)
    if np.ndim(blocks) != 1 or (not isinstance(blocks, pd.Series) and len(blocks) != table.n_samples):
        raise InputError(f"blocks must be one label for each of the {table.n_samples:,} samples.")
    labels = pd.Series(blocks).astype("category")
    return as_design(
        labels.rename("blocks") if isinstance(blocks, pd.Series) else {"blocks": labels.array}, table
    )


def strata(blocks: Floats, covariates: Floats, contrast: Floats) -> Ints:
    """The blocks, split further by each covariate that leaves most of the contrast within the strata.

    Within a batch the samples are exchangeable even if the batches differ in variance or in correlation.
    """
    numbers = (blocks @ np.arange(1, blocks.shape[1] + 1)).astype(np.int64)
    for column in covariates.T:
        finer = pd.factorize(pd.factorize(column)[0] * len(numbers) + numbers)[0]
        between = np.sum(np.bincount(finer, contrast) ** 2 / np.bincount(finer))
        if between <= (1 - _WITHIN) * (contrast @ contrast):
            numbers = finer
    return numbers


def shuffled(contrast: Floats, numbers: Ints, count: int, generator: np.random.Generator) -> Floats:
    """`count` permutations of the contrast within the strata, one a row."""
    result = np.empty((count, len(contrast)))
    for number in np.unique(numbers):
        members = np.flatnonzero(numbers == number)
        result[:, members] = generator.permuted(np.tile(contrast[members], (count, 1)), axis=1)
    return result


def directions(contrasts: Floats, basis: Floats) -> Floats:
    """Unit vectors along the parts of the contrasts that the null model cannot explain."""
    residuals = contrasts - (contrasts @ basis) @ basis.T
    lengths = np.linalg.norm(residuals, axis=-1, keepdims=True)
    return residuals / np.where(
        lengths > _TINY * np.linalg.norm(contrasts, axis=-1)[..., None], lengths, np.inf
    )
