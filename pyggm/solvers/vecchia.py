"""A sparse inverse Cholesky (Vecchia) factor of the Hessian.

Up to the weights of the inner product, the Hessian is the covariance C of the statistics x_i x_j:
C[ij, kl] = Σ_ik Σ_jl + Σ_il Σ_jk. Regressing each statistic on a few earlier ones gives C⁻¹ ≈ U'U, where a
row of U is one standardised residual. The regressors are picked greedily, so a row is as long as it needs
to be.
"""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from pyggm.chordal.pattern import Pattern
from pyggm.runtime import threads
from pyggm.runtime.arrays import Floats, Ints
from pyggm.runtime.compiling import kernel, subroutine
from pyggm.runtime.intrinsics import LANE_BYTES, at, lane_sum, load, multiply_add, zero_lanes
from pyggm.solvers.candidates import MOST_CANDIDATES, MOST_VISITED, Neighbors, list_candidates

_MOST_REGRESSORS = 24
_FEWEST_SHARED_ENTRIES = 1000
_ENTRIES_PER_TURN = 64


class _Scratch(NamedTuple):
    seen: Ints
    queue: Ints
    candidates: Ints
    local: Ints  # each vertex's number among the candidates' ends, or −1
    ends: Ints  # of each candidate, in those numbers
    sigma: Floats  # on those vertices
    loadings: Floats  # the columns of a pivoted Cholesky factor of C on the candidates
    variance: Floats  # of each candidate, given those picked
    covariance: Floats  # of each with the entry itself, given those picked
    picked: Ints


def whitening_matrix(pattern: Pattern, graph: Neighbors, draws: Floats) -> sp.csr_array:
    """U, in some order of its rows, given draws @ draws.T ≈ Σ."""
    size = len(pattern.rows)
    parts = threads.share(_build_rows, pattern, graph, draws, worthwhile=size >= _FEWEST_SHARED_ENTRIES)
    lengths, columns, weights = map(np.concatenate, zip(*parts, strict=True))
    start = np.append(0, np.cumsum(lengths)).astype(columns.dtype)
    return sp.csr_array((weights, columns, start), shape=(size, size))


def _build_rows(
    part: int, parts: int, pattern: Pattern, graph: Neighbors, draws: Floats
) -> tuple[Ints, Ints, Floats]:
    entries = np.arange(len(pattern.rows))
    entries = entries[entries // _ENTRIES_PER_TURN % parts == part]
    room = len(entries) * (_MOST_REGRESSORS + 1)  # untouched pages cost nothing
    lengths, columns, weights = np.empty_like(entries), np.empty(room, np.int32), np.empty(room)
    scratch = _Scratch(
        seen=np.full(pattern.size, -1),
        queue=np.empty(MOST_VISITED, np.int64),
        candidates=np.empty(MOST_CANDIDATES, np.int64),
        local=np.full(pattern.size, -1),
        ends=np.empty(2 * MOST_CANDIDATES, np.int64),
        sigma=np.empty(MOST_CANDIDATES**2),
        loadings=np.empty(_MOST_REGRESSORS * MOST_CANDIDATES),
        variance=np.empty(MOST_CANDIDATES),
        covariance=np.empty(MOST_CANDIDATES),
        picked=np.empty(_MOST_REGRESSORS, np.int64),
    )
    _regress_entries(entries, pattern.rows, pattern.columns, graph, draws, scratch, lengths, columns, weights)
    filled = lengths.sum()
    return lengths, columns[:filled], weights[:filled]


@kernel
def _regress_entries(
    entries: Ints, first: Ints, second: Ints, graph: Neighbors, draws: Floats, scratch: _Scratch,
    lengths: Ints, columns: Ints, weights: Floats,
) -> None:  # fmt: skip
    filled, picked, least_gain = 0, scratch.picked, 0.5 / draws.shape[1]
    for row in range(len(entries)):
        entry = entries[row]
        count = list_candidates(
            graph, entry, first[entry], second[entry], scratch.seen, scratch.queue, scratch.candidates
        )
        size = _local_covariance(first, second, count, draws, scratch)
        length = _pick_regressors(count, size, least_gain, scratch)
        # Back-substitution turns the entry's loadings on the picks into regression coefficients.
        weight = at(weights, filled)
        columns[filled + length], weight[length] = entry, 1 / np.sqrt(scratch.covariance[0])
        for t in range(length - 1, -1, -1):
            loading = at(scratch.loadings, t * count)
            total = loading[0] * weight[length]
            for later in range(t + 1, length):
                total += loading[picked[later]] * weight[later]
            columns[filled + t], weight[t] = scratch.candidates[picked[t]], -total / loading[picked[t]]
        lengths[row] = length + 1
        filled += length + 1


@subroutine
def _local_covariance(first: Ints, second: Ints, count: int, draws: Floats, scratch: _Scratch) -> int:
    """Number the candidates' ends, estimate Σ among them, and return how many they are."""
    vertices, local, size, length = at(scratch.queue, 0), at(scratch.local, 0), 0, draws.shape[1]
    for end in range(2 * count):
        vertex = second[scratch.candidates[end >> 1]] if end & 1 else first[scratch.candidates[end >> 1]]
        if local[vertex] < 0:
            local[vertex], vertices[size] = size, vertex
            size += 1
        scratch.ends[end] = local[vertex]
    sigma = at(scratch.sigma, 0)
    for u in range(size):
        local[vertices[u]] = -1
        for v in range(u + 1):
            total = zero_lanes(draws)
            for t in range(0, length, LANE_BYTES // draws.itemsize):
                left, right = at(draws, vertices[u] * length + t), at(draws, vertices[v] * length + t)
                total = multiply_add(load(left), load(right), total)
            sigma[u * size + v] = sigma[v * size + u] = lane_sum(total)
    return size


@subroutine
def _pick_regressors(count: int, size: int, least_gain: float, scratch: _Scratch) -> int:
    """Keep taking the candidate that explains most of what is left of candidate 0, while that is enough."""
    ends, variance, covariance = at(scratch.ends, 0), at(scratch.variance, 0), at(scratch.covariance, 0)
    own_i, own_j = at(scratch.sigma, ends[0] * size), at(scratch.sigma, ends[1] * size)
    for c in range(count):
        k, m = ends[2 * c], ends[2 * c + 1]
        row_k, row_m = at(scratch.sigma, k * size), at(scratch.sigma, m * size)
        variance[c] = row_k[k] * row_m[m] + row_k[m] * row_k[m]
        covariance[c] = own_i[k] * own_j[m] + own_i[m] * own_j[k]
    noise = 1e-15 * variance[0]
    for length in range(_MOST_REGRESSORS):
        best, explained = 0, least_gain * covariance[0]
        for c in range(1, count):
            if variance[c] > noise and covariance[c] * covariance[c] > explained * variance[c]:
                best, explained = c, covariance[c] * covariance[c] / variance[c]
        if best == 0 or covariance[0] - explained < noise:
            return length
        row_k, row_m = at(scratch.sigma, ends[2 * best] * size), at(scratch.sigma, ends[2 * best + 1] * size)
        loading = at(scratch.loadings, length * count)
        for c in range(count):
            loading[c] = (
                row_k[ends[2 * c]] * row_m[ends[2 * c + 1]] + row_k[ends[2 * c + 1]] * row_m[ends[2 * c]]
            )
        for t in range(length):
            earlier = at(scratch.loadings, t * count)
            shared = earlier[best]
            for c in range(count):
                loading[c] -= shared * earlier[c]
        scale = 1 / np.sqrt(variance[best])
        own_loading = covariance[best] * scale
        for c in range(count):
            loading[c] *= scale
            variance[c] -= loading[c] * loading[c]
            covariance[c] -= own_loading * loading[c]
        scratch.picked[length], variance[best] = best, 0.0
    return _MOST_REGRESSORS
