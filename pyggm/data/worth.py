"""What the samples are worth.

Repeated samples, and values from which batches or factors were already regressed out, span fewer dimensions
than their number suggests. Chance correlations are as large as among that many fewer samples.
"""

import numpy as np
import pandas as pd

from pyggm.data.labels import listing
from pyggm.runtime import progress, threads
from pyggm.runtime.arrays import Floats
from pyggm.tolerances import EXACT, HARMLESS_INFLATION

_LEAST_VARIABLES = 50
_MOST_SAMPLES = 1000  # Beyond this the search costs more than the rest of the preparation.
_ROUNDED = 1e-2  # what rounding to two decimals may leave in an empty direction, against the weakest real one
_LEAST_RANK = 8
_MOST_GAUSSIAN = 3  # the mean v² of Gaussian samples, were all the variables one


def spanned(rows: Floats, freedom: int) -> tuple[int, Floats | None]:
    """The rank of the unit rows, and an orthonormal basis of all that they leave out.

    It is `freedom` and None if they lose too little to matter, or if there are too few of them to show it.
    """
    p, n = rows.shape
    if p < max(2 * (freedom + 1), _LEAST_VARIABLES) or n > _MOST_SAMPLES:
        return freedom, None
    with threads.blas_threads(1):  # Once woken, BLAS's threads would spin against the selection that follows.
        gram = rows.T @ rows
        rank = _rank(np.linalg.eigvalsh(gram)[::-1], freedom)
        if freedom <= rank * (1 + HARMLESS_INFLATION):
            return freedom, None
        return rank, np.linalg.eigh(gram)[1][:, : n - rank]


def _rank(descending: Floats, freedom: int) -> int:
    """Where the spectrum first drops to nothing or, in its lower half, to what rounding leaves.

    A few strong factors also make a steep drop, but near the top.
    """
    variances = np.pad(descending, (0, freedom))[:freedom]
    ranks = np.arange(1, freedom)
    drop = np.where(ranks >= max(freedom // 2, _LEAST_RANK), _ROUNDED, EXACT)
    return int(ranks[variances[1:] <= drop * variances[:-1]].min(initial=freedom))


def announce_loss(freedom: int, lost: int) -> None:
    if lost:
        progress.announce(
            f"The samples have {freedom:,} degrees of freedom, not {freedom + lost:,}, as when some are "
            "repeated or batches were already regressed out. Selection and the tests allow for that."
        )


def announce_outliers(rows: Floats, samples: pd.Index) -> None:
    """If sample i has vᵢ times the mean variance, chance correlations have mean v² times theirs."""
    if len(rows) < _LEAST_VARIABLES:
        return
    variances = np.einsum("ij,ij->j", rows, rows) * len(samples) / len(rows)
    if np.mean(variances**2) > _MOST_GAUSSIAN:
        widest = np.argsort(-variances)[: np.count_nonzero(variances > _MOST_GAUSSIAN)]
        progress.announce(
            f"Some samples vary far more than the rest, which adds false edges: {listing(samples[widest])}. "
            "Drop any that failed, or use the rank transform, and rely on q-values."
        )
