"""The core's Cholesky factor and inverse, a block column at a time, with its rows shared among threads.

One threaded LAPACK call could not be interrupted, and its idle threads would spin against the kernels' own.
Matrices are column-major, so each product is formed as the transpose of a row-major one.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy.linalg import get_lapack_funcs

from pyggm.runtime import threads
from pyggm.runtime.arrays import Floats

_BLOCK = 160
_FEWEST_ROWS_A_THREAD = 128


def factorize_in_place(matrix: Floats) -> bool:
    """Overwrite the lower triangle with L. False if the matrix is not positive definite."""

    def subtract_earlier(own: slice, rows: slice) -> None:
        matrix[rows, own] -= (matrix[own, : own.start] @ matrix[rows, : own.start].T).T

    def divide(own: slice, pivot_inverse: Floats, rows: slice) -> None:
        matrix[rows, own] = (pivot_inverse @ matrix[rows, own].T).T

    for own in _blocks(len(matrix)):
        _share_rows(partial(subtract_earlier, own), own.start, len(matrix))
        matrix[own, own], failed = get_lapack_funcs("potrf", [matrix])(matrix[own, own], lower=True)
        if failed:
            return False
        _share_rows(partial(divide, own, _invert_triangle(matrix[own, own])), own.stop, len(matrix))
    return True


def invert(lower: Floats) -> Floats:
    """Σ = (LL')⁻¹, from the last block up: Σ_aJ = −Σ_aa L_aJ L_JJ⁻¹ and L_JJ' Σ_JJ = L_JJ⁻¹ − L_aJ' Σ_aJ."""
    sigma = np.empty_like(lower)

    def fill(own: slice, pivot_inverse: Floats, rows: slice) -> Floats:
        sigma[own, rows] = block = -pivot_inverse.T @ (lower[own.stop :, own].T @ sigma[own.stop :, rows])
        sigma[rows, own] = block.T
        return lower[rows, own].T @ block.T

    for own in reversed(_blocks(len(lower))):
        pivot_inverse = _invert_triangle(lower[own, own])
        products = _share_rows(partial(fill, own, pivot_inverse), own.stop, len(lower))
        square = pivot_inverse.T @ (pivot_inverse - sum(products))
        sigma[own, own] = (square + square.T) / 2
    return sigma


def _blocks(size: int) -> list[slice]:
    return [slice(start, min(start + _BLOCK, size)) for start in range(0, size, _BLOCK)]


def _invert_triangle(lower: Floats) -> Floats:
    return get_lapack_funcs("trtri", [lower])(lower, lower=True)[0]


def _share_rows(task: Callable[[slice], Any], start: int, stop: int) -> list[Any]:
    with threads.blas_threads(1):
        return threads.share_range(task, start, stop, _FEWEST_ROWS_A_THREAD)
