"""A square root of a correlation matrix: unit rows with those inner products. Pivoting reveals the rank."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import dpstrf

from pyggm.data.room import check_room
from pyggm.data.table import Table, in_blocks
from pyggm.errors import InputError
from pyggm.runtime.arrays import Floats, Ints

# A singular matrix that has been rounded is slightly indefinite, so ever larger pivots count as zero.
_PIVOT_TOLERANCES = (1e-13, 1e-10, 1e-7, 1e-5)


@dataclass(frozen=True)
class Scaled:
    """A covariance matrix, read as correlations a few rows at a time. Variables not kept read as zero."""

    table: Table
    kept: Ints
    reciprocals: Floats  # of the standard deviations, or zero

    def rows(self, variables: Ints) -> Floats:
        block = self.table.block(variables)
        if len(self.kept) < len(self.reciprocals):
            block[:, self.reciprocals == 0] = 0
        block *= self.reciprocals
        block *= self.reciprocals[variables, None]
        return block

    def distance(self, root: Floats) -> float:
        """The largest entry of root root' − S, for a root with a row for every variable."""

        def largest(part: slice) -> float:
            error = self.rows(self.kept[part])
            error -= root[self.kept[part]] @ root.T
            return max(error.max(), -error.min())

        return max(in_blocks(largest, len(self.kept), len(root)))


def square_root(matrix: Scaled, samples: int) -> Floats:
    """A row for each variable kept. The samples bound the rank, unless the matrix was shrunk or made up."""
    root = _thin_root(matrix, samples) if 4 * samples < len(matrix.kept) else None
    root = _any_root(matrix) if root is None else root
    return root / np.linalg.norm(root, axis=1)[:, None]


def _thin_root(matrix: Scaled, most: int) -> Floats | None:
    """Cholesky's first columns need only the pivots' rows, so nothing is p × p. None if they fall short."""
    kept, columns = matrix.kept, np.zeros((most, len(matrix.reciprocals)))
    left, pivots = np.ones(len(kept)), [1.0]  # the Schur complement's diagonal, and its largest entries
    while (k := len(pivots) - 1) < most and pivots[k] > _PIVOT_TOLERANCES[0]:
        pivot = kept[[left.argmax()]]
        columns[k] = (matrix.rows(pivot)[0] - columns[:k, pivot[0]] @ columns[:k]) / np.sqrt(pivots[k])
        left -= columns[k, kept] ** 2
        pivots.append(left.max())
    for tolerance in _PIVOT_TOLERANCES:
        if len(ranks := np.flatnonzero(np.array(pivots) <= tolerance)):
            root = np.ascontiguousarray(columns[: ranks[0]].T)
            if matrix.distance(root) <= 10 * tolerance:
                return root[kept]
    return None


def _any_root(matrix: Scaled) -> Floats:
    kept = matrix.kept
    check_room(4 * len(kept) ** 2, "Factorising S", "Fit the samples themselves, or fewer variables.")
    correlation = matrix.rows(kept)[:, kept]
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
            return root
    raise InputError(
        "S is not positive semidefinite, so no data have this covariance. Coarse rounding or "
        "pairwise deletion of missing values can cause that: use the full digits, or fit the samples."
    )
