import sys

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from pyggm.chordal import cholesky
from pyggm.chordal.analysis import analyze
from pyggm.chordal.derivative import InverseSandwich
from pyggm.chordal.factor import factorize
from pyggm.chordal.inverse import selected_inverse
from pyggm.chordal.ordering import fill_reducing_order, minimum_degree, nested_dissection
from pyggm.chordal.tree import elimination_tree
from pyggm.errors import TooLargeError
from tests.engine.graphs import band, cliques, grid, precision_on, random_graph, values_on

GRAPHS = {
    "single": cliques(1),
    "empty": cliques(1, 1, 1),
    "chain": band(200, 1),
    "band": band(900, 30),
    "grid": grid(36),
    "learned": random_graph(1500, 5),
    "dense": random_graph(450, 30),
    "cliques": cliques(*[40] * 20, 250, 3, 1),
}


def entries_of(matrix, analysis):
    return matrix[analysis.order[analysis.pattern.rows], analysis.order[analysis.pattern.columns]]


def check_against_dense_algebra(graph, seed=0):
    matrix, direction = precision_on(graph, seed), values_on(graph, seed + 1)
    covariance = np.linalg.inv(matrix.toarray())
    analysis = analyze(graph)
    factor = factorize(analysis, entries_of(matrix, analysis))
    inverse = selected_inverse(factor)
    assert factor.log_determinant == pytest.approx(-np.linalg.slogdet(covariance)[1], abs=1e-8)
    assert_allclose(inverse.entries, entries_of(covariance, analysis), atol=1e-11)
    expected = entries_of(covariance @ (direction @ covariance), analysis)
    for dtype, tolerance in [(np.float64, 1e-12), (np.float32, 1e-5)]:
        product = InverseSandwich(factor, inverse, dtype)(entries_of(direction, analysis))
        assert_allclose(product, expected, atol=tolerance * abs(expected).max())


@pytest.mark.parametrize("name", GRAPHS)
def test_determinant_inverse_and_derivative_match_dense_algebra(name):
    check_against_dense_algebra(GRAPHS[name])


@given(st.integers(1, 300), st.floats(0, 8), st.integers(0, 1000))
def test_any_graph_matches_dense_algebra(p, degree, seed):
    check_against_dense_algebra(random_graph(p, degree, seed), seed)


def test_the_graphs_reach_thin_columns_supernodes_and_the_core():
    learned, mesh = analyze(GRAPHS["learned"]), analyze(GRAPHS["grid"])
    assert 0 < learned.core_size < 750
    assert np.diff(mesh.layout.first).max() > 8


@pytest.mark.parametrize("name", GRAPHS)
def test_solves_and_draws_match_dense_algebra(name):
    matrix = precision_on(GRAPHS[name])
    identity, covariance = np.eye(matrix.shape[0]), np.linalg.inv(matrix.toarray())
    factor = cholesky(matrix)
    root = factor.correlate(identity)
    assert_allclose(root @ root.T, covariance, atol=1e-11)
    assert_allclose(factor.solve(identity), covariance, atol=1e-11)
    assert_allclose(factor.solve(identity[0]), covariance[0], atol=1e-11)
    assert_allclose(factor.inverse_diagonal(), covariance.diagonal(), atol=1e-11)


@pytest.mark.parametrize("graph", [grid(120), random_graph(8000, 3)], ids=["grid", "learned"])
def test_value_gradient_and_product_match_cholmod(graph):
    cholmod = pytest.importorskip("sksparse.cholmod")
    matrix, direction, analysis = precision_on(graph), values_on(graph, 1), analyze(graph)
    theirs = cholmod.cho_factor(sp.csc_array(matrix))
    factor = factorize(analysis, entries_of(matrix, analysis))
    inverse = selected_inverse(factor)
    product = InverseSandwich(factor, inverse)(entries_of(direction, analysis))
    assert factor.log_determinant == pytest.approx(theirs.logdet(), rel=1e-12)

    picked = np.random.default_rng(0).choice(len(product), 40)
    rows, columns = (
        analysis.order[ends[picked]] for ends in (analysis.pattern.rows, analysis.pattern.columns)
    )
    covariance = theirs.solve(sp.eye_array(graph.shape[0], format="csc")[:, columns].toarray())
    assert_allclose(inverse.entries[picked], covariance[rows, range(40)], atol=1e-11)
    assert_allclose(product[picked], theirs.solve(direction @ covariance)[rows, range(40)], atol=1e-10)


@pytest.mark.parametrize("ordering", [fill_reducing_order, minimum_degree, nested_dissection])
def test_column_counts_match_a_dense_factor_and_the_ordering_reduces_them(ordering):
    graph = sp.csr_array(random_graph(300, 4), dtype=float)
    tree = elimination_tree(graph, ordering(graph))
    dense = precision_on(graph).toarray()
    counts = np.count_nonzero(np.linalg.cholesky(dense[np.ix_(tree.order, tree.order)]), axis=0)
    assert tree.counts.tolist() == counts.tolist()
    assert counts.sum() < np.count_nonzero(np.linalg.cholesky(dense)) / 2


@pytest.mark.parametrize("name", ["chain", "cliques", "dense"])
@pytest.mark.parametrize("spoiled", [-1.0, np.nan])
def test_a_matrix_that_is_not_positive_definite_is_refused(name, spoiled):
    matrix = precision_on(GRAPHS[name])
    matrix[5, 5] = spoiled
    with pytest.raises(np.linalg.LinAlgError):
        cholesky(matrix)


def test_a_factor_beyond_memory_is_refused_with_its_size(monkeypatch):
    monkeypatch.setattr("psutil.virtual_memory", lambda: type("Memory", (), {"available": 10**8}))
    with pytest.raises(TooLargeError, match=r"needs about \d.*GB.*max_neighbors"):
        analyze(random_graph(10_000, 10))


@pytest.mark.parametrize(
    ("membership", "folder", "limit", "unlimited", "held"),
    [
        ("0::/job/step", "", "memory.max", "max", "anon"),
        ("5:cpu:/\n4:memory:/job/step", "memory", "memory.limit_in_bytes", str(2**63 - 4096), "total_rss"),
    ],
)
def test_a_batch_jobs_own_memory_limit_counts(
    monkeypatch, tmp_path, membership, folder, limit, unlimited, held
):
    job = tmp_path / "sys/fs/cgroup" / folder / "job"
    files = {
        tmp_path / "proc/self/cgroup": membership,
        job / limit: unlimited,
        job / "step" / limit: unlimited,
    }
    files |= {group / "memory.stat": f"file 7\n{held} 200000000" for group in (job, job / "step")}
    for path, text in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{text}\n")
    monkeypatch.setattr("pyggm.runtime.memory._ROOT", tmp_path)
    assert analyze(random_graph(10_000, 10)).core_size > 2000
    (job / limit).write_text("300000000\n")
    with pytest.raises(TooLargeError, match=r"0\.1 GB is free"):
        analyze(random_graph(10_000, 10))


def test_draws_do_not_depend_on_whether_suitesparse_is_installed(monkeypatch):
    matrix, normals = precision_on(random_graph(300, 4)), np.random.default_rng(0).normal(size=(300, 2))
    draws = cholesky(matrix).correlate(normals)
    monkeypatch.setitem(sys.modules, "sksparse.amd", None)
    assert_allclose(cholesky(matrix).correlate(normals), draws, atol=1e-12)
