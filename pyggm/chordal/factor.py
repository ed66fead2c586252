"""The Cholesky factorisation.

For a supernode J with rows a below it, and A what is left of the matrix when J's turn comes, the panel
holds L_JJ, with L_JJ L_JJ' = A_JJ, above the multipliers M = A_aJ A_JJ⁻¹. The core is an ordinary dense
factor of what all the supernodes leave.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import DTypeLike

from pyggm.chordal.analysis import Analysis
from pyggm.chordal.dense import factorize_in_place
from pyggm.chordal.layout import Layout, panel, subtract, target
from pyggm.runtime.arrays import Floats
from pyggm.runtime.compiling import kernel
from pyggm.runtime.intrinsics import at
from pyggm.runtime.lapack import LOWER, NON_UNIT, PLAIN, RIGHT, TRANSPOSED, potrf, syrk, trsm


@dataclass(frozen=True, eq=False)
class Cholesky:
    analysis: Analysis
    panels: Floats
    core: Floats  # lower triangular, column-major
    log_determinant: float


def factorize(analysis: Analysis, entries: Floats, core_type: DTypeLike = np.float64) -> Cholesky | None:
    """Factorise the matrix with these entries on the pattern. None if it is not positive definite."""
    panels = analysis.spread(entries)
    with analysis.blas():
        if not _eliminate(analysis.layout, panels, analysis.workspace()):
            return None
    core = np.zeros((analysis.core_size,) * 2, core_type, order="F")
    core[analysis.core_pattern.rows, analysis.core_pattern.columns] = panels[analysis.core_offset :]
    if not factorize_in_place(core):
        return None
    pivots = np.append(panels[analysis.positions[: analysis.core_start]], core.diagonal())
    log_determinant = 2 * float(np.log(pivots).sum())
    return Cholesky(analysis, panels, core, log_determinant) if np.isfinite(log_determinant) else None


@kernel
def _eliminate(layout: Layout, values: Floats, square: Floats) -> bool:
    for node in range(layout.outer):
        offset, width, below = panel(layout, node)
        top, bottom, height = at(values, offset), at(values, offset + width), width + below
        if width == 1:
            pivot = top[0]
            if not pivot > 0:
                return False
            top[0] = np.sqrt(pivot)
            for t in range(below):
                column_offset, where = target(layout, node, t)
                column, multiplier = at(values, column_offset), bottom[t] / pivot
                for u in range(t, below):
                    column[where[u]] -= multiplier * bottom[u]
                bottom[t] = multiplier
        elif potrf(LOWER, width, top, height):
            return False
        elif below:
            # L_aJ = A_aJ L_JJ⁻ᵀ, then A_aa −= L_aJ L_aJ', then M = L_aJ L_JJ⁻¹.
            trsm(RIGHT, LOWER, TRANSPOSED, NON_UNIT, below, width, 1.0, top, height, bottom, height)
            syrk(LOWER, PLAIN, below, width, 1.0, bottom, height, 0.0, at(square, 0), below)
            subtract(layout, node, values, square)
            trsm(RIGHT, LOWER, PLAIN, NON_UNIT, below, width, 1.0, top, height, bottom, height)
    return True
