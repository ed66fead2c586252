"""A factorised sparse matrix, in its own row order."""

import numpy as np
import scipy.sparse as sp

from pyggm.chordal.analysis import analyze
from pyggm.chordal.factor import Cholesky, factorize
from pyggm.chordal.inverse import selected_inverse
from pyggm.chordal.ordering import portable_order
from pyggm.chordal.substitution import backward, forward
from pyggm.chordal.tree import places
from pyggm.runtime.arrays import Floats


class Factor:
    def __init__(self, factor: Cholesky) -> None:
        self._factor = factor
        self._order = factor.analysis.order
        self._place = places(self._order)[:-1]
        self.log_determinant = factor.log_determinant

    def solve(self, right_side: Floats) -> Floats:
        """K⁻¹ times a vector or a p × k array."""
        solution = backward(self._factor, forward(self._factor, self._permuted(right_side)))
        return solution[self._place].reshape(np.shape(right_side))

    def correlate(self, normals: Floats) -> Floats:
        """Turn columns of standard normals into draws from N(0, K⁻¹)."""
        return backward(self._factor, self._permuted(normals))[self._place].reshape(np.shape(normals))

    def inverse_diagonal(self) -> Floats:
        return selected_inverse(self._factor).entries[self._place]

    def _permuted(self, block: Floats) -> Floats:
        block = np.asarray(block, np.float64)
        if len(block) != len(self._order):
            raise ValueError(f"expected {len(self._order)} rows, not {len(block)}")
        return np.ascontiguousarray(block[self._order].reshape(len(block), -1))


def cholesky(matrix: sp.sparray) -> Factor:
    matrix = sp.csr_array(matrix)
    analysis = analyze(matrix, ordering=portable_order)  # Seeded draws depend on the order.
    order, pattern = analysis.order, analysis.pattern
    factor = factorize(analysis, matrix[order[pattern.rows], order[pattern.columns]])
    if factor is None:
        raise np.linalg.LinAlgError("the matrix is not positive definite")
    return Factor(factor)
