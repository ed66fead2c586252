"""ΣVΣ on the pattern, which is minus the derivative of the selected inverse in the direction V.

Both sweeps are differentiated line by line (d marks a derivative), in place on one array:

    upwards     W = dA_aJ − M dA_JJ,   dA_aa −= M dA_aJ' + W M',   dM = W Q,   dQ = −Q dA_JJ Q
    the core    dΣ = −Σ dA Σ
    downwards   dΣ_aJ = −dΣ_aa M − Σ_aa dM,   dΣ_JJ = dQ − dM' Σ_aJ − M' dΣ_aJ
"""

import numpy as np
from numpy.typing import DTypeLike

from pyggm.chordal.factor import Cholesky
from pyggm.chordal.inverse import SelectedInverse
from pyggm.chordal.layout import Layout, gather, panel, subtract, target
from pyggm.chordal.sandwich import Sandwich
from pyggm.runtime.arrays import Floats
from pyggm.runtime.compiling import kernel
from pyggm.runtime.intrinsics import at
from pyggm.runtime.lapack import LEFT, LOWER, PLAIN, RIGHT, TRANSPOSED, WHOLE, gemm, lacpy, symm, syr2k


class InverseSandwich:
    """The map V ↦ ΣVΣ, both given by their entries on the pattern."""

    def __init__(self, factor: Cholesky, inverse: SelectedInverse, core_type: DTypeLike = np.float64) -> None:
        self._analysis = analysis = factor.analysis
        self._factor, self._inverse, self._pivot_inverses = (
            factor.panels,
            inverse.panels,
            inverse.pivot_inverses,
        )
        self._core = Sandwich(inverse.core, analysis.core_pattern, core_type)
        self._workspaces = analysis.workspace(), analysis.workspace()

    def __call__(self, direction: Floats) -> Floats:
        analysis, layout = self._analysis, self._analysis.layout
        change = analysis.spread(-direction)
        with analysis.blas():
            _upwards(layout, self._factor, self._pivot_inverses, change, *self._workspaces)
            change[analysis.core_offset :] = -self._core(change[analysis.core_offset :])
            _downwards(layout, self._factor, self._inverse, change, *self._workspaces)
        return change[analysis.positions]


@kernel
def _upwards(
    layout: Layout, factor: Floats, pivot_inverses: Floats, change: Floats, square: Floats, spare: Floats
) -> None:
    for node in range(layout.outer):
        offset, width, below = panel(layout, node)
        top, bottom, height = at(change, offset), at(change, offset + width), width + below
        m, q, w = at(factor, offset + width), at(pivot_inverses, layout.pivot_start[node]), at(spare, 0)
        if width == 1:
            for t in range(below):
                column_offset, where = target(layout, node, t)
                column, multiplier, w_t = at(change, column_offset), m[t], bottom[t] - m[t] * top[0]
                for u in range(t, below):
                    column[where[u]] -= m[u] * w_t + bottom[u] * multiplier
                bottom[t] = w_t * q[0]
            top[0] *= -q[0] * q[0]
            continue
        if below:
            # Halfway to W, the update takes the symmetric form M w' + w M'.
            lacpy(WHOLE, below, width, bottom, height, w, below)
            symm(RIGHT, LOWER, below, width, -0.5, top, height, m, height, 1.0, w, below)
            syr2k(LOWER, PLAIN, below, width, 1.0, m, height, w, below, 0.0, at(square, 0), below)
            subtract(layout, node, change, square)
            symm(RIGHT, LOWER, below, width, -0.5, top, height, m, height, 1.0, w, below)
            gemm(PLAIN, PLAIN, below, width, width, 1.0, w, below, q, width, 0.0, bottom, height)
        symm(LEFT, LOWER, width, width, 1.0, top, height, q, width, 0.0, w, width)
        gemm(PLAIN, PLAIN, width, width, width, -1.0, q, width, w, width, 0.0, top, height)


@kernel
def _downwards(
    layout: Layout, factor: Floats, inverse: Floats, change: Floats, square: Floats, spare: Floats
) -> None:
    for node in range(layout.outer - 1, -1, -1):
        offset, width, below = panel(layout, node)
        top, bottom, height = at(change, offset), at(change, offset + width), width + below
        m, covariance, new = at(factor, offset + width), at(inverse, offset + width), at(spare, 0)
        if width == 1:
            for t in range(below):
                new[t] = 0.0
            for t in range(below):
                column_offset, where = target(layout, node, t)
                column, changed = at(inverse, column_offset), at(change, column_offset)
                m_t, dm_t = m[t], bottom[t]
                total = new[t] - changed[where[t]] * m_t - column[where[t]] * dm_t
                for u in range(t + 1, below):
                    entry, entry_change = column[where[u]], changed[where[u]]
                    total -= entry_change * m[u] + entry * bottom[u]
                    new[u] -= entry_change * m_t + entry * dm_t
                top[0] -= dm_t * covariance[t] + m_t * total
                bottom[t] = total
        elif below:
            gemm(
                TRANSPOSED,
                PLAIN,
                width,
                width,
                below,
                -1.0,
                bottom,
                height,
                covariance,
                height,
                1.0,
                top,
                height,
            )
            gather(layout, node, inverse, square)
            symm(LEFT, LOWER, below, width, -1.0, at(square, 0), below, bottom, height, 0.0, new, below)
            gather(layout, node, change, square)
            symm(LEFT, LOWER, below, width, -1.0, at(square, 0), below, m, height, 1.0, new, below)
            gemm(TRANSPOSED, PLAIN, width, width, below, -1.0, m, height, new, below, 1.0, top, height)
            lacpy(WHOLE, below, width, new, below, bottom, height)
