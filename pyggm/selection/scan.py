"""For each of many residuals r, the predictors x with the largest |x'r|.

This is nearly all of selection's work. The products are taken in float32, a cache-sized tile at a time, and
only rule predictors out: any that rounding could have put among the leaders is settled in float64.
"""

import numpy as np

from pyggm.runtime.arrays import Floats, Ints
from pyggm.runtime.compiling import kernel, subroutine
from pyggm.selection.problem import NONE, Problem
from pyggm.selection.regressions import dot

NEGLIGIBLE = 1e-10  # lars ends a path when no |x'r| is this large.
_SPARE_LEADERS = 8  # Beyond a whole neighbourhood, for ties among collinear predictors.
_TILE_RESIDUALS, _TILE_PREDICTORS = 256, 384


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
        # Rounding x and r, and then m products and their sum, moves x'r by under (m + 2) u ‖x‖ ‖r‖,
        # to first order in u = ε/2.
        norms = np.sqrt(np.einsum("ij,ij->i", combined, combined))
        errors = (combined.shape[1] + 2) * float(np.finfo(np.float32).eps) * norms
        tile = np.empty(_TILE_RESIDUALS * _TILE_PREDICTORS, np.float32)
        rounded = combined.astype(np.float32)
        _rank_rounded(problem.table, problem.rounded, combined, rounded, errors, tile, ranking)
    best[scores < scores[:, :1] - margin] = NONE
    return best, scores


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
    rows: Floats,
    rounded_rows: Floats,
    residuals: Floats,
    rounded_residuals: Floats,
    errors: Floats,
    tile: Floats,
    ranking: tuple,
) -> None:
    floors = np.zeros(len(residuals), np.float32)  # A rounded score below its floor cannot lead.
    for first_j in range(0, len(rows), _TILE_PREDICTORS):
        across = rounded_rows[first_j : first_j + _TILE_PREDICTORS]
        for first_b in range(0, len(residuals), _TILE_RESIDUALS):
            down = rounded_residuals[first_b : first_b + _TILE_RESIDUALS]
            products = tile[: len(down) * len(across)].reshape(len(down), len(across))
            np.dot(down, across.T, products)
            for row in range(len(down)):
                b, reached = first_b + row, False
                floor = floors[b]
                for column in range(len(across)):  # Free of branches, so that it vectorises.
                    reached |= abs(products[row, column]) >= floor
                if reached:
                    for column in range(len(across)):
                        if abs(products[row, column]) >= floor:
                            j = first_j + column
                            score = abs(dot(residuals, b, rows, j))
                            floor = np.float32(_offer(ranking, b, j, score) - errors[b])
                    floors[b] = floor
