"""Variables that are exact functions of others, so that the likelihood would grow without bound."""

import numpy as np
from scipy import sparse

from pyggm.runtime import threads
from pyggm.runtime.arrays import Bools, Floats, Ints
from pyggm.runtime.compiling import kernel
from pyggm.tolerances import EXACT

_SPARE_COLUMNS = 8


def _sketch(rows: Floats, columns: int) -> Floats:
    """Projections on random directions, which keep every exact linear relation between rows."""
    return rows @ np.random.default_rng(0).standard_normal((rows.shape[1], columns))


def originals(rows: Floats) -> Ints:
    """For each unit row, the first row that equals it up to sign, which is most often itself."""
    first = np.arange(len(rows))
    with threads.blas_threads(1):  # Once woken, BLAS's threads would spin against the selection that follows.
        keys = np.abs(_sketch(rows, 2))
    order = np.argsort(keys[:, 0])
    keys = keys[order]
    window = 6 * np.sqrt(EXACT)  # Six standard deviations of the difference between two copies' keys.
    if (np.diff(keys[:, 0]) <= window).any():
        leaders = first.copy()
        _group_copies(rows, order, keys, window, leaders)
        np.minimum.at(first, leaders, np.arange(len(rows)))
        return first[leaders]
    return first


@kernel
def _group_copies(rows: Floats, order: Ints, keys: Floats, window: float, leaders: Ints) -> None:
    for a in range(len(order)):
        i = order[a]
        b = a + 1
        while leaders[i] == i and b < len(order) and keys[b, 0] - keys[a, 0] <= window:
            if abs(keys[b, 1] - keys[a, 1]) <= window:
                j = order[b]
                correlation = 0.0
                for sample in range(rows.shape[1]):
                    correlation += rows[i, sample] * rows[j, sample]
                if leaders[j] == j and 1 - correlation * correlation <= EXACT:
                    leaders[j] = i
            b += 1


def dependent_on_neighbors(rows: Floats, adjacency: sparse.csr_array, freedom: int) -> Bools:
    """The last of each set in which one row is a combination of its neighbours.

    As many neighbours as there are degrees of freedom span any row at all, so they show nothing.
    """
    dependent = np.zeros(len(rows), bool)
    degrees = np.diff(adjacency.indptr)
    candidates = np.flatnonzero((degrees >= 2) & (degrees < freedom))
    if not len(candidates):
        return dependent
    sketch = _sketch(rows, degrees[candidates].max() + _SPARE_COLUMNS)
    pointers, neighbors = adjacency.indptr.astype(np.int64), adjacency.indices.astype(np.int64)
    left = np.empty(len(candidates))
    threads.share(_unexplained, sketch, pointers, neighbors, candidates, left, worthwhile=len(rows) > 200)
    for row in candidates[left <= 100 * EXACT]:
        others = neighbors[pointers[row] : pointers[row + 1]]
        while not dependent[row] and len(members := _relation(rows, row, others[~dependent[others]])):
            dependent[members.max()] = True
    return dependent


def _relation(rows: Floats, row: int, others: Ints) -> Ints:
    """The row and those of the others that it is a combination of, or nothing if it is none."""
    weights = np.linalg.lstsq(rows[others].T, rows[row], rcond=None)[0]
    if np.sum((rows[row] - weights @ rows[others]) ** 2) > EXACT:
        return others[:0]
    return np.append(others[weights**2 > EXACT], row)


@kernel
def _unexplained(
    part: int, parts: int, sketch: Floats, pointers: Ints, neighbors: Ints, candidates: Ints, left: Floats
) -> None:
    """The squared residual of each candidate's sketch on its neighbours', by Gram–Schmidt."""
    basis = np.empty((sketch.shape[1], sketch.shape[1]))
    for candidate in range(part, len(candidates), parts):
        row = candidates[candidate]
        degree = pointers[row + 1] - pointers[row]
        width = degree + _SPARE_COLUMNS
        for k in range(degree + 1):
            source = row if k == degree else neighbors[pointers[row] + k]
            vector = basis[k]
            for column in range(width):
                vector[column] = sketch[source, column]
            for earlier in range(k):
                direction = basis[earlier]
                overlap = 0.0
                for column in range(width):
                    overlap += vector[column] * direction[column]
                for column in range(width):
                    vector[column] -= overlap * direction[column]
            squared = 0.0
            for column in range(width):
                squared += vector[column] * vector[column]
            inverse = 1 / np.sqrt(squared) if squared > 1e-24 else 0.0
            for column in range(width):
                vector[column] *= inverse
            left[candidate] = squared
