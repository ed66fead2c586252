"""Planted models."""

import numpy as np
import pytest

import pyggm

KINDS = {"chain": 2, "grid": 3.8, "random": 3, "scale-free": 2.2, "factor": 3}


@pytest.mark.parametrize("kind", KINDS)
def test_edges_are_mixed_and_strong_enough_to_find(kind, pairs):
    data, truth = pyggm.simulate(500, 400, kind, seed=0)
    assert data.shape == (400, 500)
    assert 2 * truth.graph.n_edges / 500 == pytest.approx(KINDS[kind], abs=0.05)
    precision = truth.precision.toarray()
    adjacency = truth.graph.adjacency.toarray()
    assert np.array_equal(precision != 0, adjacency | np.eye(500, dtype=bool))
    scale = np.sqrt(np.diag(precision))
    strengths = (-precision / np.outer(scale, scale))[adjacency]
    np.testing.assert_allclose(truth.partial_correlation.toarray()[adjacency], strengths)
    assert np.median(np.abs(strengths)) >= 0.25
    assert 0.4 < np.mean(strengths > 0) < 0.6
    found, planted = pairs(pyggm.select_graph(data, engine="native")), pairs(truth.graph)
    assert 2 * len(found & planted) / (len(found) + len(planted)) > 0.75


@pytest.mark.parametrize("kind", KINDS)
def test_data_have_the_planted_covariance(kind):
    data, truth = pyggm.simulate(23, 40_000, kind, seed=0)
    white = data.to_numpy() @ np.linalg.cholesky(truth.precision.toarray())
    assert np.abs(white.T @ white / 40_000 - np.eye(23)).max() < 0.03


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("p", [1, 2, 3, 7])
def test_tiny_and_seeded(kind, p):
    data, truth = pyggm.simulate(p, 4, kind, seed=5)
    assert np.linalg.eigvalsh(truth.precision.toarray()).min() > 0
    assert data.equals(pyggm.simulate(p, 4, kind, seed=5)[0])
    assert not data.equals(pyggm.simulate(p, 4, kind, seed=6)[0])


def test_factor_data_have_a_few_dominant_eigenvalues():
    data, _ = pyggm.simulate(2000, 200, "factor", seed=0)
    shares = np.linalg.svd((data - data.mean()) / data.std(), compute_uv=False) ** 2 / (199 * 2000)
    assert shares[0] > 0.1
    assert shares[3] > 2.5 * shares[4]


def test_scale_free_graphs_have_hubs():
    assert pyggm.simulate(3000, 1, "scale-free", seed=0)[1].graph.nodes().degree.max() > 40


@pytest.mark.parametrize("kind", ["random", "scale-free", "factor"])
def test_denser_graphs(kind):
    assert pyggm.simulate(400, 2, kind, seed=0, degree=20)[1].graph.n_edges == 4000


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"kind": "ring"}, "'chain'"),
        ({"p": 0}, "p must"),
        ({"degree": 10}, "from 0"),
        ({"kind": "grid", "degree": 2}, "own"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(pyggm.InputError, match=message):
        pyggm.simulate(**{"p": 10, "n": 10} | arguments)
