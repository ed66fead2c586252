"""Triangular solves with a factor K = LL'. Each overwrites a C-ordered p × k array and returns it."""

from collections.abc import Callable

from scipy.linalg import get_blas_funcs

from pyggm.chordal.factor import Cholesky
from pyggm.chordal.layout import Layout, panel
from pyggm.runtime import threads
from pyggm.runtime.arrays import Floats
from pyggm.runtime.compiling import kernel, subroutine
from pyggm.runtime.intrinsics import at

_FEWEST_SHARED_FLOPS = 1e6


def forward(factor: Cholesky, block: Floats) -> Floats:
    """L⁻¹ block."""
    _sweep(_forward, factor, block)
    _solve_core(factor, block, transposed=False)
    return block


def backward(factor: Cholesky, block: Floats) -> Floats:
    """L⁻ᵀ block. Standard normal columns become draws from N(0, K⁻¹)."""
    _solve_core(factor, block, transposed=True)
    _sweep(_backward, factor, block)
    return block


def _sweep(sweep: Callable[..., None], factor: Cholesky, block: Floats) -> None:
    count = block.shape[1]
    worthwhile = count >= 32 and count * factor.analysis.core_offset > _FEWEST_SHARED_FLOPS
    threads.share(sweep, factor.analysis.layout, factor.panels, block, worthwhile=worthwhile)


def _solve_core(factor: Cholesky, block: Floats, transposed: bool) -> None:
    tail, core = block[factor.analysis.core_start :], factor.core
    if tail.size == 0:
        return
    if tail.shape[1] == 1:
        tail[:, 0] = get_blas_funcs("trsv", [core])(core, tail[:, 0], lower=True, trans=transposed)
    else:
        # A C-ordered block is its own transpose to BLAS, so the factor acts from the right.
        trsm = get_blas_funcs("trsm", [core])
        tail[:] = trsm(1.0, core, tail.T, side=1, lower=True, trans_a=not transposed, overwrite_b=True).T


@subroutine
def _subtract_multiple(block: Floats, row: int, factor: float, other: int, begin: int, end: int) -> None:
    changed, source = at(block, row * block.shape[1]), at(block, other * block.shape[1])
    multiple = block.dtype.type(factor)
    for c in range(begin, end):
        changed[c] -= multiple * source[c]


@subroutine
def _divide(block: Floats, row: int, divisor: float, begin: int, end: int) -> None:
    changed, reciprocal = at(block, row * block.shape[1]), block.dtype.type(1 / divisor)
    for c in range(begin, end):
        changed[c] *= reciprocal


@kernel
def _forward(part: int, parts: int, layout: Layout, values: Floats, block: Floats) -> None:
    """y_a −= M y_J, then y_J = L_JJ⁻¹ y_J."""
    begin, end = block.shape[1] * part // parts, block.shape[1] * (part + 1) // parts
    for node in range(layout.outer):
        offset, width, below = panel(layout, node)
        first, rows = layout.first[node], at(layout.rows, layout.row_start[node])
        for j in range(width):
            multipliers = at(values, offset + j * (width + below) + width)
            for t in range(below):
                _subtract_multiple(block, rows[t], multipliers[t], first + j, begin, end)
        for j in range(width):
            column = at(values, offset + j * (width + below))
            _divide(block, first + j, column[j], begin, end)
            for i in range(j + 1, width):
                _subtract_multiple(block, first + i, column[i], first + j, begin, end)


@kernel
def _backward(part: int, parts: int, layout: Layout, values: Floats, block: Floats) -> None:
    """x_J = L_JJ⁻ᵀ y_J − M' x_a."""
    begin, end = block.shape[1] * part // parts, block.shape[1] * (part + 1) // parts
    for node in range(layout.outer - 1, -1, -1):
        offset, width, below = panel(layout, node)
        first, rows = layout.first[node], at(layout.rows, layout.row_start[node])
        for j in range(width - 1, -1, -1):
            column = at(values, offset + j * (width + below))
            for i in range(j + 1, width):
                _subtract_multiple(block, first + j, column[i], first + i, begin, end)
            _divide(block, first + j, column[j], begin, end)
        for j in range(width):
            multipliers = at(values, offset + j * (width + below) + width)
            for t in range(below):
                _subtract_multiple(block, first + j, multipliers[t], rows[t], begin, end)
