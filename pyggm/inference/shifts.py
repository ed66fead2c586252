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
_MARGIN = 4.0  # The contrast must beat a rival by this much deviance.


class Shifts(NamedTuple):
    t: Floats
    p_value: Floats
    q_value: Floats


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
        correlations, left = self._challenged(others, rivals)
        deviances = _deviance(correlations**2, left)
        p_values = self._pooled_p_values(others, deviances)
        t = correlations * np.sqrt(left / np.maximum(1 - correlations**2, _TINY))
        return Shifts(t, p_values, q_values(p_values))

    def _regress(self, others: sparse.csr_array, stars: Stars) -> Floats:
        """For each star, an orthonormal basis of the others and then the centre's unit residual, as rows."""
        members = np.column_stack([others.indices[stars.entries], stars.centres])
        if members.shape[1] == 1:
            return self.rows[members]
        frames, triangles = np.linalg.qr(self.rows[members].transpose(0, 2, 1))
        frames[:, :, -1] *= np.sign(triangles[:, -1:, -1])
        return np.ascontiguousarray(frames.transpose(0, 2, 1))

    def _challenged(self, others: sparse.csr_array, rivals: Ints) -> tuple[Floats, Floats]:
        """The contrast's weakest partial correlation as rivals join the others, and its degrees of freedom.

        A shifted neighbour that the graph has missed would pass its shift on. But it then explains the
        variable better than the contrast does, which gives it away.
        """
        everyone = np.arange(len(self.rows))
        correlations, left = self._compare(others, everyone, everyone[:0])[0], self._left(others)
        deviances = _deviance(correlations**2, left)
        live = everyone[q_values(chdtrc(1, deviances)) <= _PROMISING] if len(rivals) else everyone[:0]
        least = deviances[live].min(initial=np.inf)
        for _ in range(_MOST_RIVALS):
            winners = self._compare(others, live, rivals)[1]
            live = live[(winners[live] >= 0) & (self._left(others)[live] > 2)]
            if not len(live):
                break
            joining = np.ones(len(live), bool), (live, winners[live])
            others = others + sparse.csr_array(joining, others.shape)
            current, remaining = self._compare(others, live, everyone[:0])[0], self._left(others)
            weaker = live[_deviance(current[live] ** 2, remaining[live]) < deviances[live]]
            correlations[weaker], left[weaker] = current[weaker], remaining[weaker]
            deviances = _deviance(correlations**2, left)
            live = live[deviances[live] >= least]
        return correlations, left

    def _left(self, others: sparse.csr_array) -> Floats:
        return self.freedom - 1.0 - np.diff(others.indptr)

    def _compare(self, others: sparse.csr_array, variables: Ints, rivals: Ints) -> tuple[Floats, Ints]:
        """Each variable's partial correlation with the contrast, and any rival that matches it (or -1)."""
        correlations, winners = np.zeros(len(self.rows)), np.full(len(self.rows), -1)
        candidates = self.rows[rivals]

        def compare(stars: Stars) -> None:
            frames = self._regress(others, stars)
            ours = _squared_partials(frames, self.observed[None])[:, 0]
            correlations[stars.centres] = np.sqrt(ours) * np.sign(frames[:, -1] @ self.observed)
            if len(rivals):
                theirs = _squared_partials(frames, candidates)
                theirs[stars.centres[:, None] == rivals] = 0
                left = self.freedom - frames.shape[1]
                matched = _deviance(theirs.max(axis=1), left) > _deviance(ours, left) - _MARGIN
                winners[stars.centres[matched]] = rivals[theirs.argmax(axis=1)[matched]]

        width = max(len(rivals), self.rows.shape[1])
        list(threads.imap(compare, stars_of(others, variables, _WORKSPACE // width)))
        return correlations, winners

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
