"""Approximate inverse Hessians."""

from collections.abc import Callable

import numpy as np

from pyggm.chordal.substitution import backward, forward
from pyggm.runtime.arrays import Floats
from pyggm.runtime.intrinsics import aligned_zeros
from pyggm.solvers.candidates import rank_neighbors
from pyggm.solvers.likelihood import Likelihood, Point
from pyggm.solvers.modes import MODES, ModePairs, leading_modes
from pyggm.solvers.vecchia import whitening_matrix

_FULL_DEGREE, _FULL_SHARE = 24, 0.6
_COSTLY_PRODUCT = 5000  # flops an entry, from which a better preconditioner repays its set-up
_FEWEST_DRAWS = 64
_PAIRS_PER_DEGREE = 16
_DOMINANT_VARIANCE = 20
_SIGNS_OF_BYTE = 1.0 - 2 * np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1)


class Preconditioner:
    """V ↦ KVK on the pattern: the inverse Hessian of a complete graph, and near it on a full one."""

    def __init__(self, likelihood: Likelihood) -> None:
        self._p, self._pattern = likelihood.p, likelihood.pattern

    def refresh(self, point: Point, rough: bool = False) -> None:
        """Adapt to the point. `rough` says that the Hessian has been easy, so a cheaper set-up will do."""
        self._precision = point.precision

    def __call__(self, gradient: Floats) -> Floats:
        return self._pattern.sandwich(self._precision, gradient)

    def path(self, point: Point, direction: Floats) -> Callable[[float], Floats]:
        return lambda step: point.precision - step * direction


def choose_preconditioner(likelihood: Likelihood, easy: bool) -> Preconditioner:
    """Local regressions, unless neighbourhoods are too large for them and the factor has little fill."""
    edges = len(likelihood.ends[0])
    nearly_full = (
        2 * edges > _FULL_DEGREE * likelihood.p and edges > _FULL_SHARE * likelihood.analysis.factor_entries
    )
    return Preconditioner(likelihood) if nearly_full else RegressionPreconditioner(likelihood, easy)


class RegressionPreconditioner(Preconditioner):
    """With C the covariance of the statistics x_i x_j, and w = 1 on the diagonal and 2 off it, ΣVΣ = ½ C w V.

    Take C ≈ (U'U)⁻¹ + ZZ', with U from `vecchia` and Z from `modes`. With B = UZ, C⁻¹ ≈ U'(I + BB')⁻¹U.
    """

    def __init__(self, likelihood: Likelihood, easy: bool) -> None:
        super().__init__(likelihood)
        self._neighbors = rank_neighbors(likelihood)
        entries = len(self._pattern.rows)
        costly = likelihood.analysis.cost.hessian_product > _COSTLY_PRODUCT * entries
        self._draw_count = 256 if costly else 128
        # An easy fit has no early levels to save on, and keeps its first preconditioners to the end.
        self._rough_draw_count = self._draw_count if easy else _FEWEST_DRAWS
        self._pair_count = _PAIRS_PER_DEGREE * (2 * entries - self._p) // self._p
        shape = self._p, self._draw_count // 8
        self._random_bytes = np.random.default_rng(0).integers(256, size=shape, dtype=np.uint8)
        self._modes: Floats | None = None
        self._pairs: ModePairs | None = None

    def refresh(self, point: Point, rough: bool = False) -> None:
        self._pairs, self._precision = None, point.precision
        draws = self._draw(point, self._rough_draw_count if rough else self._draw_count)
        self._whitening = whitening_matrix(self._pattern, self._neighbors, draws)
        self._transposed = self._whitening.T
        if self._p >= 4 * MODES:
            guess = draws[:, :MODES].astype(float) if self._modes is None else self._modes
            self._modes = leading_modes(point.factor, guess)
            if np.square(self._modes[:, -1]).sum() > _DOMINANT_VARIANCE:
                self._pairs = ModePairs(self._modes, self._pair_count, self._whitening, self._pattern)

    def __call__(self, gradient: Floats) -> Floats:
        whitened = self._whitening @ gradient
        return self._unwhiten(self._pairs.damp(whitened) if self._pairs else whitened)

    def path(self, point: Point, direction: Floats) -> Callable[[float], Floats]:
        """K − step·direction, bent so that the dominant modes keep clear of the boundary.

        Relative to K, a step changes the modes' block by E = F'VF, and its Schur complement loses a further
        F'VΣVF − E² as they rotate. The bend restores that, and turns I − E into (I + E)⁻¹, which is exact
        for a mode on its own and never reaches zero.
        """
        pairs = self._pairs
        if pairs is None or self._precision is not point.precision:
            return super().path(point, direction)
        moved = self._pattern.matrix(direction) @ pairs.modes
        change = pairs.modes.T @ moved
        whitened = forward(point.factor, moved)
        rotation = whitened.T @ whitened - change @ change
        sizes, axes = np.linalg.eigh(change)

        def bent(step: float) -> Floats:
            shrinkage = np.maximum(step * sizes, -0.5)
            wanted = step**2 * rotation + (axes * (shrinkage**2 / (1 + shrinkage))) @ axes.T
            return point.precision - step * direction + self._unwhiten(pairs.smallest_change(wanted))

        return bent

    def _unwhiten(self, whitened: Floats) -> Floats:
        result = self._transposed @ whitened
        result[: self._p] *= 2
        return result

    def _draw(self, point: Point, count: int) -> Floats:
        """Seeded draws from the model, scaled so that draws @ draws.T estimates Σ."""
        draws = aligned_zeros((self._p, count), point.cheap_type)
        if self._p <= count:
            np.fill_diagonal(draws, 1)  # exact, at no more cost
        else:
            signs = (_SIGNS_OF_BYTE / np.sqrt(count)).astype(draws.dtype)
            signs.take(
                self._random_bytes[:, : count // 8], axis=0, out=draws.reshape(self._p, -1, 8), mode="clip"
            )
        return backward(point.factor, draws)
