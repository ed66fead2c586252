"""For each of many residuals r, the predictors x with the largest |x'r|.

This is nearly all of selection's work. The products are taken on vectors rounded to 16 bits, and only rule
predictors out: any that rounding could have put among the leaders is settled in float64.
"""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from pyggm.runtime.arrays import Floats, Ints
from pyggm.runtime.compiling import kernel, subroutine
from pyggm.runtime.intrinsics import aligned_zeros, at
from pyggm.selection.problem import NONE, Problem
from pyggm.selection.regressions import dot
from pyggm.selection.tile import PREDICTORS, RESIDUALS, SAMPLES, SCALE, multiply

NEGLIGIBLE = 1e-10  # lars ends a path when no |x'r| is this large.
_SPARE_LEADERS = 8  # Beyond a whole neighbourhood, for ties among collinear predictors.
_CACHED_NUMBERS = 2**17  # Of the predictors, while every panel of residuals passes over them.


def leaders(
    problem: Problem, variables: Ints, predictors: Ints, coefficients: Floats, margin: float
) -> tuple[Ints, Floats]:
    """Each residual's leading predictors and their scores, best first, down to `margin` below the best.

    A row of the arguments gives one residual: its variable less its predictors times their coefficients.
    """
    combined = np.empty((len(variables), problem.table.shape[1]))
    _subtract(problem.table, variables, predictors, coefficients, combined)
    best = np.full((len(variables), problem.most_picks + _SPARE_LEADERS), NONE)
    scores = np.full(best.shape, NEGLIGIBLE)
    ranking = (variables, problem.forbidden.indptr, problem.forbidden.indices, margin, best, scores)
    if problem.is_gram:  # The same combination of the Gram matrix's rows is X'r itself.
        _rank_exact(combined, ranking)
    else:
        _rank_rounded(problem.table, problem.rounded, combined, *_panels(combined, problem.rounded), ranking)
    best[scores < scores[:, :1] - margin] = NONE
    return best, scores


def _panels(residuals: Floats, rounded: Ints) -> tuple[Ints, Ints, Floats]:
    """The residuals rounded and laid out for the tile, the sums worth a look at first, and their scales."""
    count = len(residuals) + -len(residuals) % RESIDUALS
    panels = aligned_zeros((count // RESIDUALS, rounded.shape[1] // SAMPLES, RESIDUALS, SAMPLES), np.int16)
    floors, scales = np.full(count, np.iinfo(np.int32).max, np.int32), np.empty(len(residuals))
    floors[: len(residuals)] = 0
    _fill_panels(residuals, panels, scales)
    return panels, floors, scales


@kernel
def _fill_panels(residuals: Floats, panels: Ints, scales: Floats) -> None:
    for b in range(len(residuals)):
        scales[b] = SCALE / max(np.sqrt(dot(residuals, b, residuals, b)), NEGLIGIBLE)
        for k in range(residuals.shape[1]):
            panels[b // RESIDUALS, k // SAMPLES, b % RESIDUALS, k % SAMPLES] = round(
                residuals[b, k] * scales[b]
            )


@kernel
def _subtract(table: Floats, variables: Ints, predictors: Ints, coefficients: Floats, out: Floats) -> None:
    for b in range(len(variables)):
        i = variables[b]
        for k in range(table.shape[1]):
            out[b, k] = table[i, k]
        for s in range(predictors.shape[1]):
            j, coefficient = predictors[b, s], coefficients[b, s]
            if j != NONE:
                for k in range(table.shape[1]):
                    out[b, k] -= coefficient * table[j, k]


@subroutine
def _offer(ranking: tuple, b: int, j: int, score: float) -> float:
    """Rank predictor j for residual b, if it is allowed. Returns the score that later ones must reach."""
    variables, starts, forbidden, margin, best, scores = ranking
    low, high = starts[variables[b]], starts[variables[b] + 1]
    allowed = j != variables[b]
    while allowed and low < high:
        middle = (low + high) // 2
        allowed = forbidden[middle] != j
        if forbidden[middle] < j:
            low = middle + 1
        else:
            high = middle
    last = best.shape[1] - 1
    if allowed and score > scores[b, last]:
        for place in range(last + 1):
            if score > scores[b, place]:
                j, best[b, place] = best[b, place], j
                score, scores[b, place] = scores[b, place], score
                if j == NONE:
                    break
    return max(scores[b, 0] - margin, scores[b, last])


@kernel
def _rank_exact(products: Floats, ranking: tuple) -> None:
    for b in range(products.shape[0]):
        floor = NEGLIGIBLE
        for j in range(products.shape[1]):
            if abs(products[b, j]) >= floor:
                floor = _offer(ranking, b, j, abs(products[b, j]))


@kernel
def _rank_rounded(
    rows: Floats, rounded: Ints, residuals: Floats, panels: Ints, floors: Ints, scales: Floats, ranking: tuple
) -> None:
    width, sums = rounded.shape[1], np.empty((PREDICTORS, RESIDUALS), np.int32)
    # Rounding moves each vector by at most √width / 2, and so an inner product by less than this.
    error = SCALE * np.sqrt(width) + width
    chunk = PREDICTORS * (1 + _CACHED_NUMBERS // (PREDICTORS * width))
    for start in range(0, len(rows), chunk):
        for first_b in range(0, len(residuals), RESIDUALS):
            panel, floor = at(panels, first_b * width), at(floors, first_b)
            for first_j in range(start, min(start + chunk, len(rows)), PREDICTORS):
                reached = multiply(at(rounded, first_j * width), panel, floor, width // SAMPLES, at(sums, 0))
                while reached:
                    lane = trailing_zeros(reached)
                    reached &= reached - 1
                    b = first_b + lane
                    for j in range(first_j, min(first_j + PREDICTORS, len(rows))):
                        if sums[j - first_j, lane] >= floors[b]:
                            needed = _offer(ranking, b, j, abs(dot(residuals, b, rows, j)))
                            floors[b] = int(needed * scales[b] * SCALE - error)
