"""Taking the leverage from outlying samples and values, while leaving Gaussian data nearly as they are."""

import numpy as np

from pyggm.runtime.arrays import Floats

_PRIOR = 20  # A sample's variance is shrunk as if this many more variables had shown it to be ordinary.
_SETTLED, _MOST_ROUNDS = 0.05, 20
_CLIP = 3.0  # standard deviations
_LEAST_CLIP = 0.25  # of a row's length: among many samples, clipping more would only bend the regressions
_GROSS = 2.0  # times the median sample's spread
_TINY = 1e-12


def tamed(rows: Floats, basis: Floats) -> tuple[Floats, Floats]:
    """Unit rows of weighted least-squares residuals, clipped; and the weighted basis, orthonormal.

    The weights give every sample the same variance across the variables. With many variables that is known
    closely, so a sample's own scale, as under a multivariate t or in a failed array, cancels.
    """
    weights, weighted, frame = np.ones(len(basis)), rows, basis
    for _ in range(_MOST_ROUNDS):
        variances = sample_variances(np.einsum("ij,ij->j", weighted, weighted), frame, weights**2)
        if np.abs(np.log(variances)).max() < _SETTLED:
            break
        weights /= np.sqrt(variances)
        frame = np.linalg.qr(basis * weights[:, None])[0]
        weighted = _unit_residuals(rows * weights, frame)
    bounds = np.sqrt(_shares(frame)) * max(_CLIP / np.sqrt(_shares(frame).sum()), _LEAST_CLIP)
    # Gross outliers may have their fault in common, so they count for less still.
    trust = np.minimum(_GROSS * weights / np.median(weights), 1)
    frame = np.linalg.qr(frame * trust[:, None])[0]
    return _unit_residuals(np.clip(weighted, -bounds, bounds) * trust, frame), frame


def sample_variances(squares: Floats, basis: Floats, prior: Floats | float = 1.0) -> Floats:
    """Each sample's variance relative to the average, from its sum of squares over unit rows of residuals."""
    shares = _shares(basis)
    variances = squares * shares.sum() / shares + _PRIOR * prior
    return variances / np.average(variances, weights=shares)


def variance_inflation(squares: Floats, basis: Floats) -> float:
    """By how much the samples' unequal variances widen the correlation of two unrelated variables."""
    return float(np.average(sample_variances(squares, basis) ** 2, weights=_shares(basis)))


def _shares(basis: Floats) -> Floats:
    """The share of each sample's variance that its residual keeps: one less its leverage."""
    return np.maximum(1 - np.einsum("ij,ij->i", basis, basis), _TINY)


def _unit_residuals(rows: Floats, basis: Floats) -> Floats:
    rows -= (rows @ basis) @ basis.T
    rows /= np.sqrt(np.maximum(np.einsum("ij,ij->i", rows, rows), _TINY**2))[:, None]
    return rows
