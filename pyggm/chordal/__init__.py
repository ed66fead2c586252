"""Sparse symmetric positive definite algebra on one symbolic analysis. It knows no statistics."""

from pyggm.chordal.matrix import Factor, cholesky

__all__ = ["Factor", "cholesky"]
