"""Rows or columns that were computed from the others, such as totals, means and standard deviations.

A name alone proves nothing: MAX, sd and cv are genes, and a total may be headed in any language.
So a line is a summary only if its values are that statistic of other lines.
"""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from pyggm.runtime.arrays import Bools, Floats, Ints

_STATISTIC = re.compile(
    r"(?<![a-z])(row|col|base)?(total|sum|mean|average|avg|median|sd|std?(ev|dev|err)?|standard|sem?|cv"
    r"|var|variance|min|minimum|max|maximum)s?(?![a-z])"
)
_LAST = 8  # lines at the end, which are tried whatever their names
_PROBES = 32
_NEAR, _CLOSE = 0.1, 0.01  # standard deviations of rounding allowed, with a telling name and without
_LEAST_VALUES = 8  # different ones that must agree
_LEAST_VARIABLES = 10  # A sum of fewer is kept, for `fit` to exclude as exactly dependent.
_MOST_GROUPED = 1000


def summaries(values: Floats, entries: Ints, lines: Ints, names: Sequence[str], of_samples: bool) -> Bools:
    """Which of some columns of `values` are summaries, judged in some of its rows."""
    found = np.zeros(len(lines), bool)
    if len(entries) < _LEAST_VALUES:
        return found
    probes = values[np.ix_(_spread(entries, _PROBES), lines)]
    probes[np.isinf(probes)] = np.nan
    named = np.array([_STATISTIC.search(name.casefold()) is not None for name in names], bool)

    def compare(body: Ints | slice, candidates: Ints | slice) -> None:
        if (others := probes[:, body]).shape[1] >= (2 if of_samples else _LEAST_VARIABLES):
            found[candidates] |= _are_statistics(others, probes[:, candidates], named[candidates])

    for end in range(max(len(lines) - _LAST, 1), len(lines)):
        compare(slice(end), slice(end, None))
        if found[end] and not named[end:].all():  # What follows a summary is as suspect as if so named.
            named[end:] = True
            compare(slice(end), slice(end, None))
    rest, suspects = np.flatnonzero(~named & ~found), np.flatnonzero(named & ~found)
    if len(suspects) and len(rest):
        compare(rest, suspects)
        if of_samples and len(lines) <= min(len(entries), _MOST_GROUPED):
            block = values[np.ix_(_spread(entries, 4 * len(lines)), lines)]
            for group in _groups(block[np.isfinite(block).all(axis=1)], rest, suspects):
                compare(group, suspects)
    return found


def _spread(entries: Ints, count: int) -> Ints:
    return entries[:: max(len(entries) // count, 1)]


def _groups(block: Floats, rest: Ints, suspects: Ints) -> Iterator[Ints]:
    """A group's mean or total has equal coefficients on its members, and none on the rest."""
    weights = np.linalg.lstsq(block[:, rest], block[:, suspects], rcond=None)[0]
    return (rest[members] for members in np.unique(weights > weights.max(axis=0) / 2, axis=1).T)


@np.errstate(all="ignore")
def _are_statistics(body: Floats, candidates: Floats, suspect: Bools) -> Bools:
    found, varied = np.zeros(len(suspect), bool), np.flatnonzero(_range(body, 1) > 0)
    stated = candidates[varied]

    def agreements(count: int) -> Bools:
        """Statistics × the first entries × candidates."""
        expected, scale = _statistics(body[varied[:count]])
        # A summary also follows its statistic from entry to entry, as a merely typical variable does not.
        slack = np.where(suspect, _NEAR, _CLOSE) * np.minimum(scale, _range(stated, 0) / 4)
        agree = np.abs(stated[:count] - expected) < slack
        agree[-2:] &= suspect  # The last of a rising series is as large as any before it.
        return agree

    # Most tables have no summaries, and a few entries show it.
    if len(varied) >= _LEAST_VALUES and (agreements(5).sum(axis=1) >= 2).any():
        agree = agreements(len(varied))
        for kind, line in np.argwhere(agree.sum(axis=1) >= 0.8 * np.isfinite(stated).sum(axis=0)):
            found[line] |= len(set(stated[agree[kind, :, line], line])) >= _LEAST_VALUES
    return found


def _range(values: Floats, axis: int) -> Floats:
    return np.fmax.reduce(values, axis) - np.fmin.reduce(values, axis)


def _statistics(body: Floats) -> tuple[Floats, Floats]:
    """Each row's statistics, the extremes last, and its spread in their units: statistics × rows × 1."""
    ordered, count = np.sort(body, axis=1), np.isfinite(body).sum(axis=1)
    least, lower, upper, most = (
        ordered[np.arange(len(body)), place] for place in (0, (count - 1) // 2, count // 2, count - 1)
    )
    mean, spread, one = np.nanmean(body, axis=1), np.nanstd(body, axis=1, ddof=1), np.ones(len(body))
    # Each is a statistic in the body's units, times a factor. Spreadsheets offer both divisors for a spread.
    statistics, factors = zip(
        *((mean, factor) for factor in (one, count)),
        *(
            (sd, factor)
            for sd in (spread, spread * np.sqrt(1 - 1 / count))
            for factor in (one, sd, count**-0.5, 1 / mean)
        ),
        *((statistic, one) for statistic in ((lower + upper) / 2, least, most)),
        strict=True,
    )
    return np.multiply(statistics, factors)[..., None], (spread * np.abs(factors))[..., None]
