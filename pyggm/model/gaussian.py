"""The algebra of the fitted distribution, on the variables kept and without their names."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from pyggm import network
from pyggm.chordal import Factor, cholesky
from pyggm.data.recipe import Moments
from pyggm.data.room import check_room
from pyggm.runtime.arrays import Floats, Ints

_WORKSPACE = 1 << 23  # numbers in one block of right-hand sides


@dataclass(frozen=True, eq=False)
class Gaussian:
    """Residuals r have covariance diag(scale) K⁻¹ diag(scale). Arrays are variables × samples."""

    standard: sparse.csr_array  # K, the precision on the correlation scale
    log_determinant: float  # of K
    ridge: float
    scale: Floats
    loadings: Floats  # L and W: removing the factors turns a deviation d into r = d − L W'd.
    weights: Floats

    @classmethod
    def of(
        cls, standard: sparse.csr_array, log_determinant: float, ridge: float, moments: Moments, kept: Ints
    ) -> "Gaussian":
        return cls(
            standard,
            log_determinant,
            ridge,
            moments.scale[kept],
            moments.loadings[kept],
            moments.weights[kept],
        )

    def __getstate__(self) -> dict[str, Any]:
        return {field: getattr(self, field) for field in self.__dataclass_fields__}

    @cached_property
    def _factor(self) -> Factor:
        return cholesky(self.standard)

    def _divided(self, by: Floats) -> sparse.csr_array:
        """K_ij / (by_i by_j), which is exactly symmetric because the product commutes."""
        matrix = self.standard.copy()
        matrix.data /= by[network.row_numbers(matrix)] * by[matrix.indices]
        return matrix

    def precision(self) -> sparse.csr_array:
        return self._divided(self.scale)

    def partial_correlation(self) -> sparse.csr_array:
        matrix = self._divided(np.sqrt(self.standard.diagonal()))
        matrix.data = np.where(network.row_numbers(matrix) == matrix.indices, 1.0, -matrix.data)
        return matrix

    @cached_property
    def measures(self) -> dict[str, Floats]:
        """What the table of nodes says of each variable."""
        weights = abs(self.partial_correlation()) - sparse.eye_array(len(self.scale), format="csr")
        diagonal = self.standard.diagonal()
        return {
            "strength": weights.sum(axis=1),
            "conditional_variance": self.scale**2 / diagonal,
            "r_squared": np.maximum(1 - 1 / (diagonal * (1 + self.ridge)), 0),
            "module": network.modules(weights),
        }

    @property
    def log_density_at_mean(self) -> float:
        return (self.log_determinant - len(self.scale) * np.log(2 * np.pi)) / 2 - np.log(self.scale).sum()

    def _standardized(self, deviations: Floats) -> Floats:
        if self.loadings.size:
            deviations = deviations - self.loadings @ (self.weights.T @ deviations)
        return deviations / self.scale[:, None]

    def squared_distances(self, deviations: Floats) -> Floats:
        residuals = self._standardized(deviations)
        return np.einsum("ij,ij->j", residuals, self.standard @ residuals)

    def conditional_means(self, deviations: Floats) -> Floats:
        """The value of each d_i that is likeliest by its own regression: where (K r)_i is zero.

        That is linear in d_i, with a slope that counts d_i's own part in the factors. So a variable's
        prediction never depends on its own value.
        """
        through_factors = (self.standard @ (self.loadings / self.scale[:, None])) * self.weights
        slopes = self.standard.diagonal() / self.scale - through_factors.sum(axis=1)
        errors = self.standard @ self._standardized(deviations)
        errors /= slopes[:, None]
        return np.subtract(deviations, errors, out=errors)

    def covariance(self, rows: Ints, columns: Ints) -> Floats:
        """A block of the covariance matrix. A row or column numbered -1 is zero."""
        if len(columns) > len(rows):
            return self.covariance(columns, rows).T
        check_room(
            len(rows) * len(columns), "This covariance block", "Name the rows and columns that you need."
        )
        block = np.empty((len(rows), len(columns)))
        step = max(1, _WORKSPACE // len(self.scale))
        for start in range(0, len(columns), step):
            some = columns[start : start + step]
            units = np.zeros((len(self.scale), len(some)))
            units[some, np.arange(len(some))] = self.scale[some] * (some >= 0)
            block[:, start : start + step] = self._factor.solve(units)[rows]
        block *= (self.scale[rows] * (rows >= 0))[:, None]
        return block

    def sample(self, n: int, generator: np.random.Generator) -> Floats:
        check_room(3 * n * len(self.scale), "This sample", "Draw fewer at a time.")
        draws = self._factor.correlate(generator.standard_normal((len(self.scale), n)))
        draws *= self.scale[:, None]
        return draws
