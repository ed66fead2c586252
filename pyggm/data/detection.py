"""Counts that were normalised elsewhere. However they were logged or scaled, a gene's zeros are its floor."""

from typing import NamedTuple

import numpy as np

from pyggm.data.counts import GENE_SIZED, enough_cells, floors
from pyggm.data.table import Table
from pyggm.runtime.arrays import Bools, Floats, Ints

_SURVEYED = 400  # Enough genes to meet a rare one, if they are as common as this share:
_RARE_SHARE = 0.05
_SCORE_LEVELS = 10


class Detection(NamedTuple):
    rare: Bools  # the genes too rarely seen to model
    depths: Floats  # one more than the number of genes seen in each sample, which stands for its library size


def detection(table: Table) -> Detection | None:
    """None unless many genes are rare, and another is seen nearly everywhere and is not a mere score."""
    p, n = table.values.shape
    if p < GENE_SIZED or not _are_rare(table, np.arange(0, p, max(1, p // _SURVEYED))).any():
        return None
    seen, depths = zip(*table.sweep(lambda block, _: _tally(block), np.arange(p)), strict=True)
    shares = np.concatenate(seen)
    rare, common = _too_seldom(shares, n), np.flatnonzero(shares >= 0.9)
    if rare.mean() < _RARE_SHARE or not any(table.sweep(lambda block, _: _any_measured(block), common)):
        return None
    return Detection(rare, 1.0 + np.sum(depths, axis=0))


def _are_rare(table: Table, genes: Ints) -> Bools:
    return _too_seldom(np.concatenate(table.sweep(lambda block, _: _tally(block)[0], genes)), table.n_samples)


def _too_seldom(shares: Floats, n: int) -> Bools:
    """A gene that is never seen is constant, and is reported as such."""
    return (shares > 0) & (shares < enough_cells(n) / n)


def _tally(block: Floats) -> tuple[Floats, Floats]:
    """The share of the samples in which each gene is seen, and the number of genes seen in each sample."""
    least = floors(block)
    above = block > least + 1e-12 * np.abs(least)
    known = block.shape[1] - np.isnan(block).sum(axis=1)
    return above.sum(axis=1) / np.maximum(known, 1), above.sum(axis=0)


def _any_measured(block: Floats) -> bool:
    """Scores and genotypes are whole numbers or, once scaled, have few levels."""
    levels = 1 + (np.diff(np.sort(block), axis=1) > 0).sum(axis=1)
    return bool(((levels > min(_SCORE_LEVELS, block.shape[1] / 2)) & (block % 1 > 0).any(axis=1)).any())
