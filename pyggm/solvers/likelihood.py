"""f(K) = tr(KT) − log det K, for K on the graph and a target T with a unit diagonal.

A symmetric matrix is the vector of its entries on the pattern: the diagonal, then each edge once. Under the
inner product tr(AB), the gradient is T − Σ on the pattern, and the Hessian maps V to ΣVΣ there.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import DTypeLike

from pyggm.chordal.analysis import Analysis
from pyggm.chordal.derivative import InverseSandwich
from pyggm.chordal.factor import Cholesky, factorize
from pyggm.chordal.inverse import SelectedInverse, selected_inverse
from pyggm.runtime.arrays import Floats, Ints
from pyggm.runtime.compiling import kernel

# float32 rounds Σ by 1e-7, and the Hessian's smallest eigenvalues are near 1 / K_ii².
_LARGEST_FLOAT32_PRECISION = 500.0


class Likelihood:
    """`sample` is the correlation matrix on the pattern, its edges multiplied by `shrinkage`."""

    def __init__(self, rows: Floats, analysis: Analysis, shrinkage: float) -> None:
        self.analysis, self.pattern, self.p = analysis, analysis.pattern, len(rows)
        self.ends = self.pattern.rows[self.p :], self.pattern.columns[self.p :]
        self.sample = np.ones(len(self.pattern.rows))
        _row_products(rows, analysis.order[self.ends[0]], analysis.order[self.ends[1]], self.sample[self.p :])
        self.sample[self.p :] *= shrinkage
        self.gradients = self.hessian_products = 0

    def target(self, level: float) -> Floats:
        """(1 − level)·I + level·S."""
        return np.append(self.sample[: self.p], level * self.sample[self.p :])

    def inner(self, left: Floats, right: Floats) -> float:
        """tr(AB). Not by BLAS, whose threads would wake and then compete with the kernels'."""
        return _trace_of_product(left, right, self.p)

    def sum_at_vertices(self, edge_values: Floats) -> Floats:
        return np.bincount(self.ends[0], edge_values, self.p) + np.bincount(self.ends[1], edge_values, self.p)

    def at(self, precision: Floats, rough: bool = False) -> "Point | None":
        """None outside the positive definite cone. A `rough` point may factorise the core in float32."""
        well_scaled = precision[: self.p].max() < _LARGEST_FLOAT32_PRECISION
        cheap_type = np.float32 if well_scaled else np.float64
        factor = factorize(self.analysis, precision, cheap_type if rough else np.float64)
        return Point(self, precision, factor, cheap_type) if factor else None


@dataclass(frozen=True, eq=False)
class Point:
    likelihood: Likelihood
    precision: Floats
    factor: Cholesky
    cheap_type: DTypeLike  # enough for what only steers the search

    @cached_property
    def _inverse(self) -> SelectedInverse:
        self.likelihood.gradients += 1
        return selected_inverse(self.factor)

    @cached_property
    def covariance(self) -> Floats:
        return self._inverse.entries

    @cached_property
    def residual(self) -> float:
        return float(np.abs(self.likelihood.sample - self.covariance).max())

    def value(self, target: Floats) -> float:
        return self.likelihood.inner(self.precision, target) - self.factor.log_determinant

    def hessian(self) -> Callable[[Floats], Floats]:
        sandwich = InverseSandwich(self.factor, self._inverse, self.cheap_type)

        def product(direction: Floats) -> Floats:
            self.likelihood.hessian_products += 1
            return sandwich(direction)

        return product


@kernel
def _row_products(rows: Floats, left: Ints, right: Ints, products: Floats) -> None:
    for edge in range(len(products)):
        i, j, total = left[edge], right[edge], 0.0
        for t in range(rows.shape[1]):
            total += rows[i, t] * rows[j, t]
        products[edge] = total


@kernel
def _trace_of_product(left: Floats, right: Floats, p: int) -> float:
    diagonal = whole = 0.0
    for entry in range(p):
        diagonal += left[entry] * right[entry]
    for entry in range(len(left)):
        whole += left[entry] * right[entry]
    return 2 * whole - diagonal
