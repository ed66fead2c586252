"""The selected inverse: Σ = K⁻¹ on the factor's pattern, by the Takahashi recursions.

From the core downwards, with Q = A_JJ⁻¹:  Σ_aJ = −Σ_aa M  and  Σ_JJ = Q − M' Σ_aJ.
"""

from dataclasses import dataclass

import numpy as np

from pyggm.chordal.analysis import Analysis
from pyggm.chordal.dense import invert
from pyggm.chordal.factor import Cholesky
from pyggm.chordal.layout import Layout, gather, panel, target
from pyggm.runtime.arrays import Floats
from pyggm.runtime.compiling import kernel
from pyggm.runtime.intrinsics import at
from pyggm.runtime.lapack import LEFT, LOWER, PLAIN, TRANSPOSED, WHOLE, gemm, lacpy, potri, symm


@dataclass(frozen=True, eq=False)
class SelectedInverse:
    analysis: Analysis
    panels: Floats
    pivot_inverses: Floats  # each supernode's Q
    core: Floats  # all of Σ on the core, column-major

    @property
    def entries(self) -> Floats:
        """Σ on the pattern."""
        return self.panels[self.analysis.positions]


def selected_inverse(factor: Cholesky) -> SelectedInverse:
    analysis, core = factor.analysis, invert(factor.core)
    panels = np.zeros_like(factor.panels)
    panels[analysis.core_offset :] = core[analysis.core_pattern.rows, analysis.core_pattern.columns]
    pivot_inverses = np.empty(analysis.layout.pivot_start[-1])
    with analysis.blas():
        _recurse(analysis.layout, factor.panels, panels, pivot_inverses, analysis.workspace())
    return SelectedInverse(analysis, panels, pivot_inverses, core)


@kernel
def _recurse(layout: Layout, factor: Floats, inverse: Floats, pivot_inverses: Floats, square: Floats) -> None:
    for node in range(layout.outer - 1, -1, -1):
        offset, width, below = panel(layout, node)
        top, bottom, height = at(inverse, offset), at(inverse, offset + width), width + below
        multipliers, q = at(factor, offset + width), at(pivot_inverses, layout.pivot_start[node])
        if width == 1:
            q[0] = variance = 1 / (factor[offset] * factor[offset])
            for t in range(below):
                column_offset, where = target(layout, node, t)
                column, multiplier = at(inverse, column_offset), multipliers[t]
                total = bottom[t] - column[where[t]] * multiplier
                for u in range(t + 1, below):
                    entry = column[where[u]]
                    total -= entry * multipliers[u]
                    bottom[u] -= entry * multiplier
                bottom[t] = total
                variance -= multiplier * total
            top[0] = variance
            continue
        lacpy(LOWER, width, width, at(factor, offset), height, q, width)
        potri(LOWER, width, q, width)
        for j in range(width):
            for i in range(j):
                q[j * width + i] = q[i * width + j]
        lacpy(WHOLE, width, width, q, width, top, height)
        if below:
            gather(layout, node, inverse, square)
            symm(
                LEFT,
                LOWER,
                below,
                width,
                -1.0,
                at(square, 0),
                below,
                multipliers,
                height,
                0.0,
                bottom,
                height,
            )
            gemm(
                TRANSPOSED,
                PLAIN,
                width,
                width,
                below,
                -1.0,
                multipliers,
                height,
                bottom,
                height,
                1.0,
                top,
                height,
            )
