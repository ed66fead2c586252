"""Gaussian data with a planted graph."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy import sparse

from pyggm import network
from pyggm.chordal import cholesky
from pyggm.data.settings import whole_number
from pyggm.errors import InputError
from pyggm.graph import Graph
from pyggm.runtime.arrays import Floats, Ints

# Each kind gives the two ends and the partial correlation of every edge: the matrix R in K = I − R.
Planted = tuple[Ints, Ints, Floats]

_MODULE_SHARES = (0.45, 0.27, 0.17, 0.11)


@dataclass(frozen=True, eq=False)
class Truth:
    """The distribution that `simulate` drew from. Its mean is zero."""

    names: pd.Index
    graph: Graph
    precision: sparse.csr_array
    partial_correlation: sparse.csr_array


def simulate(
    p: int, n: int, kind: str = "random", seed: Any = None, *, degree: float | None = None
) -> tuple[pd.DataFrame, Truth]:
    """Draw n samples of p variables from a model with a known graph.

    Args:
        kind: "chain", "grid", "random" (mean degree 3), "scale-free" (a preferential-attachment tree and
            10% more edges) or "factor" (a few dominant eigenvalues, as expression data have).
        degree: another mean degree, for the last three kinds. Denser graphs have weaker edges.

    Returns:
        The data, samples × variables, and the truth, with `graph`, `precision` and `partial_correlation`.
    """
    p, n = whole_number(p, "p", 1), whole_number(n, "n", 1)
    if kind not in _KINDS:
        raise InputError(f"kind must be one of {', '.join(map(repr, _KINDS))}, not {kind!r}.")
    if degree is not None and kind in ("chain", "grid"):
        raise InputError(f'A {kind} has its own degree. Use kind="random" to choose one.')
    if degree is not None and not (isinstance(degree, Real) and 0 <= degree <= p - 1):
        raise InputError(f"degree must be a number from 0 to p − 1, not {degree!r}.")
    generator = np.random.default_rng(seed)
    first, second, strengths = _KINDS[kind](p, degree, generator)
    # Flipping the signs of variables mixes the edges' signs, and keeps the eigenvalues.
    flips = _signs(p, generator)
    links = _symmetric(p, first, second, strengths * flips[first] * flips[second])
    identity = sparse.eye_array(p, format="csr")
    precision = identity - links
    draws = cholesky(precision).correlate(generator.standard_normal((p, n)))
    width = len(str(p))
    names = pd.Index([f"V{number:0{width}}" for number in range(1, p + 1)])
    graph = Graph.assemble(names, network.from_pairs(first, second, p))
    return pd.DataFrame(draws.T, columns=names, copy=False), Truth(names, graph, precision, identity + links)


def _signs(count: int, generator: Generator) -> Floats:
    return generator.choice([-1.0, 1.0], count)


def _symmetric(p: int, first: Ints, second: Ints, values: Floats) -> sparse.csr_array:
    half = sparse.csr_array((values, (first.astype(np.int32), second.astype(np.int32))), shape=(p, p))
    return half + half.T


def _chain(p: int, degree: None, generator: Generator) -> Planted:
    return np.arange(p - 1), np.arange(1, p), generator.uniform(0.35, 0.45, p - 1)


def _grid(p: int, degree: None, generator: Generator) -> Planted:
    """With an odd number of negative edges around each cell, R's norm is 2√2 times an edge's, not 4 times."""
    width, vertices = math.isqrt(p - 1) + 1, np.arange(p)
    left = vertices[(vertices % width < width - 1) & (vertices < p - 1)]
    upper = vertices[: max(p - width, 0)]
    signs = np.concatenate([np.where(left // width % 2, -1, 1), np.ones(len(upper))])
    strengths = signs * generator.uniform(0.26, 0.3, len(signs))
    return np.concatenate([left, upper]), np.concatenate([left + 1, upper + width]), strengths


def _random(p: int, degree: float | None, generator: Generator) -> Planted:
    edges = _with_more_edges(p, np.empty(0, np.int64), 3 if degree is None else degree, generator)
    return _as_strong_as_is_safe(p, *edges, generator)


def _scale_free(p: int, degree: float | None, generator: Generator) -> Planted:
    ends = [
        0
    ]  # Each vertex appears once for each of its edges, so a uniform pick is in proportion to degree.
    for vertex, chance in enumerate(generator.random(p - 1).tolist(), 1):
        ends += [ends[int(chance * len(ends))], vertex]
    degree = 2.2 * (p - 1) / p if degree is None else degree
    return _as_strong_as_is_safe(
        p, *_with_more_edges(p, np.array(ends[1::2], np.int64), degree, generator), generator
    )


def _factor(p: int, degree: float | None, generator: Generator) -> Planted:
    """Modules whose precision is a Laplacian plus εI. With m variables, each shares a variance of 1/(εm)."""
    degree = 3 if degree is None else degree
    count = int(np.clip(p // (20 * max(degree, 1)), 1, len(_MODULE_SHARES)))
    shares = np.cumsum([0, *_MODULE_SHARES[:count]])
    bounds = np.rint(p * shares / shares[-1]).astype(np.int64)
    modules = []
    for start, size in zip(bounds[:-1], np.diff(bounds), strict=True):
        parents = generator.integers(np.arange(1, size))
        first, second = _with_more_edges(size, parents, degree, generator)
        diagonal = _degrees(size, first, second) + max(degree - 2, 1) / size
        modules.append((start + first, start + second, 1 / np.sqrt(diagonal[first] * diagonal[second])))
    first, second, strengths = map(np.concatenate, zip(*modules, strict=True))
    return first, second, strengths


def _with_more_edges(p: int, parents: Ints, degree: float, generator: Generator) -> tuple[Ints, Ints]:
    """The tree that joins vertex v to parents[v − 1], and uniformly random edges up to the mean degree."""
    pairs = p * (p - 1) // 2
    later = np.arange(1, len(parents) + 1)
    tree = later * (later - 1) // 2 + parents  # Pairs are numbered along the rows of the lower triangle.
    wanted = max(min(round(p * degree / 2), pairs), len(tree))
    drawn = generator.choice(pairs, wanted, replace=False)
    numbers = np.concatenate([tree, drawn[~np.isin(drawn, tree)]])[:wanted]
    second = ((1 + np.sqrt(1 + 8 * numbers)) // 2).astype(np.int64)
    return numbers - second * (second - 1) // 2, second


def _degrees(p: int, first: Ints, second: Ints) -> Ints:
    return np.bincount(np.concatenate([first, second]), minlength=p)


def _as_strong_as_is_safe(p: int, first: Ints, second: Ints, generator: Generator) -> Planted:
    """Weights 1/√(d_i d_j) give R a norm of at most 1. Random signs lower it, so scale back up to 0.92."""
    from scipy.sparse.linalg import eigsh

    degrees = _degrees(p, first, second)
    weights = _signs(len(first), generator) * np.minimum(1 / np.sqrt(degrees[first] * degrees[second]), 0.4)
    if len(first) < 20:
        return first, second, 0.92 * weights
    links = _symmetric(p, first, second, weights)
    (extreme,) = eigsh(links, 1, v0=generator.standard_normal(p), tol=1e-3, return_eigenvectors=False)
    return first, second, weights * np.round(0.92 / abs(extreme), 2)


_KINDS: dict[str, Callable[[int, Any, Generator], Planted]] = {
    "chain": _chain,
    "grid": _grid,
    "random": _random,
    "scale-free": _scale_free,
    "factor": _factor,
}
