import numpy as np
import pandas as pd
import pytest

import pyggm


@pytest.fixture(scope="session")
def planted():
    return pyggm.simulate(30, 300, "random", seed=1)


@pytest.fixture
def data(planted):
    """Named variables with means and units of their own."""
    generator = np.random.default_rng(2)
    return planted[0] * generator.uniform(0.5, 20, 30) + generator.normal(0, 10, 30)


@pytest.fixture
def sheet():
    generator = np.random.default_rng(3)
    return pd.DataFrame(
        {"batch": generator.choice(["a", "b", "c"], 300), "age": generator.normal(50, 9, 300)}
    )


@pytest.fixture(scope="session")
def fit():
    """`pyggm.fit` without R, and to a tolerance at which models can be compared."""
    return lambda *given, **options: pyggm.fit(*given, **{"engine": "native", "tol": 1e-10} | options)


@pytest.fixture(scope="session")
def pairs():
    return lambda result: {frozenset(pair) for pair in result.edges()[["source", "target"]].to_numpy()}


@pytest.fixture(scope="session")
def assert_same(pairs):
    """Two models have the same edges, with the same partial correlations."""

    def check(first, second):
        assert first.graph.n_edges > 0
        assert pairs(first) == pairs(second)
        values = [model.edges().set_index(["source", "target"]).sort_index() for model in (first, second)]
        np.testing.assert_allclose(values[0].partial_correlation, values[1].partial_correlation, atol=1e-7)

    return check


@pytest.fixture(scope="session")
def counts():
    """Independent negative-binomial genes, samples × genes, with a tenfold spread of depth."""

    def draw(n, p, log_mean, log_spread, dispersion=0.2, seed=0):
        generator = np.random.default_rng(seed)
        depth = 10 ** generator.uniform(0, 1, (n, 1))
        means = np.exp(generator.normal(log_mean, log_spread, p)) * depth / depth.mean()
        values = generator.poisson(generator.gamma(1 / dispersion, means * dispersion))
        return pd.DataFrame(values, [f"s{i}" for i in range(n)], [f"g{j:04}" for j in range(p)])

    return draw
