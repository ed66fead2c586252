"""Testing each variable for a shift along the contrast, given some other variables."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import chdtrc

from pyggm.inference.multiplicity import q_values
from pyggm.inference.stars import Stars, stars_of
from pyggm.runtime import threads
from pyggm.runtime.arrays import Floats, Ints

_WORKSPACE = 1 << 20
_TINY = 1e-14
_TIE = 1e-9  # Statistics this close are the same but for rounding.
_PROMISING = 0.2  # Only variables with a nominal q-value below this are challenged by rivals.
_MOST_RIVALS = 4
_MARGIN = 4.0  # The contrast must beat a rival by at least this much deviance.


class Shifts(NamedTuple):
    t: Floats  # given the others alone
    p_value: Floats
    q_value: Floats
    rival: Ints  # the first that matched the contrast, or -1


@dataclass(frozen=True)
class ShiftTest:
    """The statistic is the deviance of the contrast in a variable's regression, which is nearly χ²(1)."""

    rows: Floats  # unit residuals of the null model
    freedom: int
    observed: Floats  # the contrast's direction
    permuted: Floats  # permutations × samples

    def marginal(self) -> Shifts:
        return self.given(sparse.csr_array((len(self.rows),) * 2, dtype=bool), np.empty(0, np.int64))

    def given(self, others: sparse.csr_array, rivals: Ints) -> Shifts:
        """Each variable given those in its row of `others`, and given any rivals that explain it as well."""
        correlations, left = self._correlations(others, np.arange(len(self.rows))), self._left(others)
        deviances, first_rivals = self._challenged(others, _deviance(correlations**2, left), rivals)
        p_values = self._pooled_p_values(others, deviances)
        t = correlations * np.sqrt(left / np.maximum(1 - correlations**2, _TINY))
        return Shifts(t, p_values, q_values(p_values), first_rivals)

    def _left(self, others: sparse.csr_array) -> Floats:
        """The degrees of freedom that remain after the others and the contrast."""
        return self.freedom - 1.0 - np.diff(others.indptr)

    def _regress(self, others: sparse.csr_array, stars: Stars) -> Floats:
        """For each star, an orthonormal basis of the others and then the centre's unit residual, as rows."""
        members = np.column_stack([others.indices[stars.entries], stars.centres])
        if members.shape[1] == 1:
            return self.rows[members]
        frames, triangles = np.linalg.qr(self.rows[members].transpose(0, 2, 1))
        frames[:, :, -1] *= np.sign(triangles[:, -1:, -1])
        return np.ascontiguousarray(frames.transpose(0, 2, 1))

    def _correlations(self, others: sparse.csr_array, variables: Ints) -> Floats:
        """These variables' partial correlations with the contrast."""
        correlations = np.zeros(len(self.rows))
        for stars in stars_of(others, variables, _WORKSPACE // len(self.observed)):
            frames = self._regress(others, stars)
            squares = _squared_partials(frames, self.observed[None])[:, 0]
            correlations[stars.centres] = np.sqrt(squares) * np.sign(frames[:, -1] @ self.observed)
        return correlations[variables]

    def _challenged(self, others: sparse.csr_array, deviances: Floats, rivals: Ints) -> tuple[Floats, Ints]:
        """The contrast's least deviance as rivals join the others, and each variable's first rival.

        A shifted neighbour that the graph has missed would pass its shift on. But it then explains the
        variable better than the contrast does, which gives it away.
        """
        weakest, first_rivals = deviances.copy(), np.full(len(deviances), -1)
        live = np.flatnonzero((q_values(chdtrc(1, deviances)) <= _PROMISING) & (len(rivals) > 0))
        least = deviances[live].min(initial=np.inf)
        margin = None
        for _ in range(_MOST_RIVALS):
            live = live[(weakest[live] >= least) & (self._left(others)[live] > 2)]
            winners, leads = self._best_rivals(others, live, rivals)
            margin = margin or _margin(leads)
            live, winners = live[leads < margin], winners[leads < margin]
            first_rivals[live] = np.where(first_rivals[live] < 0, winners, first_rivals[live])
            others = others + sparse.csr_array((np.ones(len(live), bool), (live, winners)), others.shape)
            current = _deviance(self._correlations(others, live) ** 2, self._left(others)[live])
            weakest[live] = np.minimum(weakest[live], current)
        return weakest, first_rivals

    def _best_rivals(self, others: sparse.csr_array, variables: Ints, rivals: Ints) -> tuple[Ints, Floats]:
        """Each variable's best rival, and the deviance by which the contrast leads it."""
        winners, leads, candidates = np.full(len(self.rows), -1), np.zeros(len(self.rows)), self.rows[rivals]

        def compare(stars: Stars) -> None:
            frames = self._regress(others, stars)
            ours, theirs = (_squared_partials(frames, some) for some in (self.observed[None], candidates))
            theirs[stars.centres[:, None] == rivals] = 0
            left = self.freedom - frames.shape[1]
            winners[stars.centres] = rivals[theirs.argmax(axis=1)]
            leads[stars.centres] = _deviance(ours[:, 0], left) - _deviance(theirs.max(axis=1), left)

        list(threads.imap(compare, stars_of(others, variables, _WORKSPACE // max(candidates.shape))))
        return winners[variables], leads[variables]

    def _pooled_p_values(self, others: sparse.csr_array, deviances: Floats) -> Floats:
        """The share of all variables' statistics, permuted and observed, that are as large as each."""
        order = np.argsort(deviances)
        thresholds = deviances[order] * (1 - _TIE) - _TIE
        stacks = stars_of(others, np.arange(len(self.rows)), _WORKSPACE // max(self.permuted.shape))
        counts = sum(
            threads.imap(partial(self._exceedances, others, thresholds), stacks),
            len(order) - np.searchsorted(deviances[order], thresholds),
        )
        p_values = np.empty(len(order))
        p_values[order] = counts / (len(order) * (len(self.permuted) + 1))
        return p_values

    def _exceedances(self, others: sparse.csr_array, thresholds: Floats, stars: Stars) -> Ints:
        frames = self._regress(others, stars)
        null = _deviance(_squared_partials(frames, self.permuted), self.freedom - frames.shape[1]).ravel()
        null.sort()
        return len(null) - np.searchsorted(null, thresholds)


def _margin(leads: Floats) -> float:
    """The lead that the contrast needs. It grows with the number of shifts that are seen to be passed on.

    For each variable that a rival explains better, about exp(−m/4)/20 others lead by m or more by chance, as
    measured on planted graphs. The margin is the least at which those are a twentieth of all that lead.
    """
    beaten, margin = max(int(np.sum(leads < 0)), 1), _MARGIN
    while (needed := 4 * np.log(beaten / max(int(np.sum(leads >= margin)), 1))) > margin:
        margin = needed
    return margin


def _squared_partials(frames: Floats, vectors: Floats) -> Floats:
    """The squared partial correlation of each star's centre with each unit vector, given the others."""
    count, size, n = frames.shape
    squares = (frames.reshape(-1, n) @ vectors.T).reshape(count, size, -1)
    squares *= squares
    if size == 1:
        return squares[:, 0]
    unexplained = 1 - squares[:, :-1].sum(axis=1)
    return squares[:, -1] / np.maximum(unexplained, _TIE)


def _deviance(squared_correlations: Floats, left: Floats | int) -> Floats:
    return (0.5 - left) * np.log(np.maximum(1 - squared_correlations, _TINY))
