"""Simulated studies whose answers are known, for the calibration and accuracy benchmarks and the tests."""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.linalg import spsolve

from pyggm.graph import Graph
from pyggm.simulation import Truth

KINDS = ("chain", "grid", "random", "scale-free", "factor")
OUTLYING, WIDER = 0.05, 5


def spoiled(data: pd.DataFrame, how: str, generator: np.random.Generator) -> pd.DataFrame:
    """Gaussian data as they are ("gaussian"), as multivariate t with 3 degrees of freedom ("t3"), or with 5%
    of the samples five times as wide: "scaled" up, replaced by "noise", or all "shifted" the same way.
    """
    values, outlying = data.to_numpy(copy=True), round(OUTLYING * len(data))
    spread = WIDER * values.std(axis=0)
    if how == "t3":
        values /= np.sqrt(generator.chisquare(3, (len(values), 1)) / 3)
    elif how == "scaled":
        values[:outlying] *= WIDER
    elif how == "noise":
        values[:outlying] = spread * generator.standard_normal((outlying, len(spread)))
    elif how == "shifted":
        values[:outlying] += spread * generator.standard_normal(len(spread))
    elif how != "gaussian":
        raise ValueError(how)
    return pd.DataFrame(values, data.index, data.columns)


def even_chain(
    p: int, n: int, correlation: float, generator: np.random.Generator
) -> tuple[pd.DataFrame, Graph]:
    """A chain whose neighbours all have this correlation, and its graph."""
    values = generator.standard_normal((p, n))
    for variable in range(1, p):
        values[variable] = correlation * values[variable - 1] + np.sqrt(1 - correlation**2) * values[variable]
    return pd.DataFrame(values.T), Graph(sparse.eye_array(p, k=1) + sparse.eye_array(p, k=-1))


def are_true(edges: pd.DataFrame, graph: Graph) -> np.ndarray:
    """Whether each row of a table of edges is in the planted graph."""
    if edges.empty:
        return np.zeros(0, bool)
    sources, targets = (graph.names.get_indexer(edges[end]) for end in ("source", "target"))
    return graph.adjacency[sources, targets]


def errors(reported: np.ndarray, possible: int) -> tuple[float, float]:
    """The false discovery proportion and the power, from whether each reported finding is true."""
    return np.count_nonzero(~reported) / max(len(reported), 1), np.count_nonzero(reported) / possible


def with_shift(
    data: pd.DataFrame, truth: Truth, count: int, size: float, generator: np.random.Generator
) -> tuple[pd.DataFrame, pd.DataFrame, np.ndarray]:
    """The data with every other sample shifted by Σb, their design, and b, of which `count` are ±`size`."""
    b = np.zeros(data.shape[1])
    b[generator.choice(len(b), count, replace=False)] = size * generator.choice([-1, 1], count)
    treated = np.arange(len(data)) % 2
    shift = np.outer(treated, spsolve(truth.precision.tocsc(), b))
    return data + shift, pd.DataFrame({"treated": treated}), b


def in_unbalanced_batches(
    data: pd.DataFrame, generator: np.random.Generator, spreads: tuple[float, float, float] = (1, 1, 1)
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The data with batch effects and no treatment effect, and their design.

    The batches hold a half, a third and a sixth of the samples, of which 20%, 75% and 50% are treated.
    """
    sizes = np.diff(np.rint(len(data) * np.array([0, 1 / 2, 5 / 6, 1]))).astype(int)
    batch = np.repeat([0, 1, 2], sizes)
    shares = zip(sizes, (0.2, 0.75, 0.5), strict=True)
    treated = np.concatenate([np.arange(size) < share * size for size, share in shares])
    effects = 2 * generator.standard_normal((3, data.shape[1]))
    design = pd.DataFrame({"batch": pd.Categorical(batch), "treated": treated})
    return data * np.array(spreads)[batch, None] + effects[batch], design
