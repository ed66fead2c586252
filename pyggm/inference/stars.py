"""Each vertex with its neighbours, stacked by degree so that one NumPy call serves many regressions."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from pyggm.runtime.arrays import Floats, Ints

_JITTER = 1e-12  # keeps the Gram matrix of dependent neighbours positive definite


class Stars(NamedTuple):
    """Vertices of one degree d."""

    centres: Ints
    entries: Ints  # centres × d: where the neighbours are stored in the adjacency matrix


def stars_of(adjacency: sparse.csr_array, centres: Ints, room: int) -> list[Stars]:
    """Stacks with at most `room` members in all, or else of one star."""
    degrees, stacks = np.diff(adjacency.indptr)[centres], []
    for degree in np.unique(degrees).tolist():
        alike = centres[degrees == degree]
        step = max(1, room // (degree + 1))
        for some in np.split(alike, range(step, len(alike), step)):
            stacks.append(Stars(some, adjacency.indptr[some, None] + np.arange(degree)))
    return stacks


def grams(stack: Floats) -> Floats:
    """The inner products within each set of unit rows."""
    return stack @ stack.transpose(0, 2, 1) + _JITTER * np.eye(stack.shape[1])
