"""Tests of the partial correlation between a variable and each of its neighbours."""

from typing import NamedTuple

import numpy as np
from scipy.special import betainc

from pyggm.runtime.arrays import Floats

_TINY = 1e-100


class Partials(NamedTuple):
    """Partial correlations, with what their null distributions depend on. The arrays have one shape."""

    correlation: Floats
    given: Floats  # how many variables were regressed out
    spikiness: Floats  # κ, which is zero for Gaussian variables
    flatness: Floats  # 0 for Gaussian variables, and 1 for two that are as often −1 as +1

    def p_values(self, freedom: int, inflation: float) -> Floats:
        """Student's two-sided test, after discounting what a few coinciding large values would explain.

        A sum with skewness κ, or excess kurtosis κ², has a tail like a Poisson count of mean 1/κ². Its
        deviance at z standard deviations is z² · 2((1 + κz) log(1 + κz) − κz)/(κz)², as in Bennett's bound.

        Flat variables, such as yes or no or the ranks of a few samples, also agree closely too often. For two
        of ±1, (1 + r)^−(1 + r) · (1 − r)^−(1 − r) stands in place of 1 − r². Mixing those by the flatness is
        right to order r⁴.
        """
        left = (freedom - 1 - self.given) / inflation
        squared = np.minimum(self.correlation**2, 1)
        x = np.maximum(self.spikiness * np.sqrt(squared * (left + 1)), 1e-6)
        discount = np.minimum(2 * ((1 + x) * np.log1p(x) - x) / x**2, 1)
        r = np.sqrt(squared * discount)
        gaussian, flat = 1 - r**2, (1 + r) ** -(1 + r) * (1 - r) ** -(1 - r)
        return betainc(left / 2, 0.5, np.minimum(gaussian + self.flatness * (flat - gaussian), 1))


def shapes(rows: Floats) -> Floats:
    """The skewness and the excess kurtosis along the last axis, which they replace."""
    squares, n = rows * rows, rows.shape[-1]
    variance = np.maximum(squares @ np.full(n, 1 / n), _TINY)
    third, fourth = ((squares[..., None, :] @ other[..., None])[..., 0, 0] / n for other in (rows, squares))
    return np.stack([third / variance**1.5, fourth / variance**2 - 3], axis=-1)


def tails(first: Floats, second: Floats, correlation: Floats, n: int) -> tuple[Floats, Floats]:
    """The spikiness, toward the observed side, and the flatness of two variables with these shapes."""
    skewness = first[..., 0] * second[..., 0] * np.sign(correlation)
    kurtosis = np.maximum(first[..., 1], 0) * np.maximum(second[..., 1], 0)
    flatness = np.clip(first[..., 1], -2, 0) * np.clip(second[..., 1], -2, 0) / 4
    return np.maximum(skewness, np.sqrt(kurtosis)) / np.sqrt(n), flatness


def given_the_rest(stack: Floats, gram: Floats) -> tuple[Partials, Floats]:
    """Row 0 of each star with every other row, given the rest; and row 0's unit residual on them all.

    With P the inverse Gram matrix, each row of PX is one variable's residual on all the others. If e and f
    are two of those, of unit length, and r is their partial correlation, then e + rf and f + re are
    proportional to the pair's residuals on the rest.
    """
    inverse = np.linalg.inv(gram)
    lengths = np.sqrt(np.einsum("bii->bi", inverse))
    r = -inverse[:, 0, 1:] / (lengths[:, :1] * lengths[:, 1:])
    e, f = np.split(inverse / lengths[:, :, None], [1], axis=1)
    residuals = np.concatenate([e, e + r[..., None] * f, f + r[..., None] * e], axis=1) @ stack
    first, second = np.split(shapes(residuals[:, 1:]), 2, axis=1)
    given = np.full(r.shape, r.shape[1] - 1.0)
    return Partials(r, given, *tails(first, second, r, stack.shape[2])), residuals[:, 0]


def on_entry(gram: Floats) -> tuple[Floats, Floats]:
    """Each neighbour's partial correlation as it enters a forward regression, and how many came before it."""
    count, size, _ = gram.shape
    gram, stars = gram.copy(), np.arange(count)
    correlations, steps = np.zeros((count, size - 1)), np.full((count, size - 1), -1.0)
    for step in range(size - 1):
        lengths = np.sqrt(np.maximum(np.einsum("bii->bi", gram), _TINY))
        current = gram[:, 0, 1:] / (lengths[:, :1] * lengths[:, 1:])
        best = np.where(steps < 0, np.abs(current), -1).argmax(axis=1)
        correlations[stars, best], steps[stars, best] = current[stars, best], step
        pivot = gram[stars, best + 1] / lengths[stars, best + 1, None]
        gram -= pivot[:, :, None] * pivot[:, None, :]
    return correlations, steps
