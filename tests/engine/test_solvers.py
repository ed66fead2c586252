import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import pyggm
from benchmarks import datasets
from pyggm.chordal.analysis import analyze
from pyggm.runtime import progress
from pyggm.solvers import NoCompletion, SolverSettings, forecast, maximize_likelihood
from pyggm.solvers.existence import completion_gap, corrected_gap
from pyggm.solvers.likelihood import Likelihood
from pyggm.solvers.preconditioner import choose_preconditioner
from pyggm.solvers.rescalings import Rescalings
from pyggm.solvers.spectrum import LowestEigenvalue
from tests.engine.graphs import band, cliques, grid, precision_on, random_graph, symmetric, values_on

both_solvers = pytest.mark.parametrize("solver", ["newton", "lbfgs"])


def factor_driven_rows(p, n, seed=0, noise=0.7):
    rng = np.random.default_rng(seed)
    data = rng.normal(size=(p, 3)) @ rng.normal(size=(3, n)) + noise * rng.normal(size=(p, n))
    data -= data.mean(axis=1, keepdims=True)
    return data / np.linalg.norm(data, axis=1, keepdims=True)


def solve(rows, graph, *settings, **named):
    return maximize_likelihood(rows, graph, SolverSettings(*settings, **named), rank=rows.shape[1] - 1)


def assert_optimal(precision, covariance, graph, tol=1e-6):
    """By dense algebra: positive definite, zero off the graph, and its inverse agrees with S on the graph."""
    dense, free = precision.toarray(), graph.toarray().astype(bool) | np.eye(len(covariance), dtype=bool)
    assert np.linalg.eigvalsh(dense)[0] > 0
    assert not dense[~free].any()
    assert abs(np.linalg.inv(dense) - covariance)[free].max() <= tol * 1.001


def point_on(graph, seed=0):
    likelihood = Likelihood(factor_driven_rows(graph.shape[0], 30, seed), analyze(graph, 8), 1.0)

    def entries(matrix):
        order, pattern = likelihood.analysis.order, likelihood.pattern
        return matrix[order[pattern.rows], order[pattern.columns]]

    return likelihood.at(entries(precision_on(graph, seed))), entries


def test_gradient_and_hessian_match_finite_differences():
    graph = random_graph(400, 5)
    point, entries = point_on(graph)
    likelihood, direction, step = point.likelihood, entries(values_on(graph, 1)), 1e-6
    after, before = (likelihood.at(point.precision + sign * step * direction) for sign in (1, -1))
    slope = (after.value(likelihood.sample) - before.value(likelihood.sample)) / (2 * step)
    assert likelihood.inner(likelihood.sample - point.covariance, direction) == pytest.approx(slope, rel=1e-6)
    curvature = (before.covariance - after.covariance) / (2 * step)
    assert_allclose(point.hessian()(direction), curvature, atol=1e-5 * abs(curvature).max())


def test_the_certificate_is_the_trace_that_it_claims_to_be():
    point, _ = point_on(random_graph(80, 6))
    likelihood = point.likelihood
    product = likelihood.pattern.matrix(point.precision) @ likelihood.pattern.matrix(
        likelihood.sample - point.covariance
    )
    assert completion_gap(point) == pytest.approx((product @ product).trace())


@pytest.mark.parametrize("share", [0, 0.7, 1])
def test_the_corrected_certificate_bounds_the_trace_of_a_completion(share):
    point, _ = point_on(random_graph(40, 6))
    likelihood, matrix = point.likelihood, lambda entries: point.likelihood.pattern.matrix(entries).toarray()
    error, precision = likelihood.sample - point.covariance, matrix(point.precision)
    sigma, on_graph = np.linalg.inv(precision), (likelihood.pattern.rows, likelihood.pattern.columns)
    hessian = np.array([(sigma @ matrix(unit) @ sigma)[on_graph] for unit in np.eye(len(error))]).T
    step = share * np.linalg.solve(hessian, error)
    product = precision @ np.where(precision != 0, matrix(error), sigma @ matrix(step) @ sigma)
    trace, bound = np.trace(product @ product), corrected_gap(point, step)
    assert bound >= trace * (1 - 1e-5)
    assert share == 0.7 or bound == pytest.approx(trace, rel=1e-5)


def test_rescalings_leave_a_residual_that_no_rescaling_could_lower():
    graph = random_graph(200, 5)
    point, entries = point_on(graph)
    gradient, guess, rescalings = (
        entries(values_on(graph, 1)),
        entries(values_on(graph, 2)),
        Rescalings.at(point),
    )
    matrix = point.likelihood.pattern.matrix
    precision = matrix(point.precision).toarray()
    sigma, (step, residual) = np.linalg.inv(precision), rescalings.solve(gradient)
    assert_allclose(residual, gradient - point.hessian()(step), atol=1e-4)
    for change in (step, rescalings.correct(guess, gradient)):
        left = matrix(gradient).toarray() - sigma @ matrix(change).toarray() @ sigma
        assert_allclose(np.diag(left @ precision), 0, atol=1e-4)


@pytest.mark.parametrize("graph", [band(40, 1), cliques(40)], ids=["chain", "complete"])
def test_the_preconditioner_inverts_the_hessian_of_a_chain_or_a_complete_graph(graph):
    likelihood = Likelihood(factor_driven_rows(40, 80), analyze(graph, 8), 1.0)
    point = likelihood.at(np.append(np.full(40, 41.0 if graph.nnz > 100 else 2.2), -np.ones(graph.nnz // 2)))
    precondition = choose_preconditioner(likelihood, easy=True)
    precondition.refresh(point)
    direction = np.random.default_rng(0).normal(size=len(point.precision))
    assert_allclose(precondition(point.hessian()(direction)), direction, atol=1e-3)


@given(st.integers(1, 120), st.integers(0, 100))
def test_a_negative_lowest_eigenvalue_is_found(p, seed):
    graph = random_graph(p, 4, seed)
    point, entries = point_on(graph, seed)
    matrix = sp.csr_array(values_on(graph, seed) - 5 * sp.eye_array(p))
    guess = np.random.default_rng(seed).normal(size=p)
    found = LowestEigenvalue(point.likelihood.pattern)(entries(matrix), guess, 1e-8)
    assert found == pytest.approx(np.linalg.eigvalsh(matrix.toarray())[0], abs=1e-6)


def test_a_widely_spread_diagonal_does_not_mask_a_negative_eigenvalue():
    """The guess is nearly another eigenvector, as the last step's dominant mode is."""
    pairs = [[[1, 1], [1, 1.0002]], [[1, 1.02], [1.02, 1]]]
    matrix = sp.csr_array(sp.block_diag([*pairs, sp.diags_array(np.geomspace(1, 1e4, 500))]))
    point, entries = point_on(sp.csr_array(matrix - sp.diags_array(matrix.diagonal())), 0)
    guess = np.append([1, -1, 0.003, -0.003], np.full(500, 1e-5))[point.likelihood.analysis.order]
    found = LowestEigenvalue(point.likelihood.pattern)(entries(matrix), guess, 2e-5)
    assert found == pytest.approx(-0.02, abs=1e-4)


@both_solvers
@given(
    p=st.integers(1, 150), degree=st.floats(0, 8), seed=st.integers(0, 100), ridge=st.sampled_from([0, 0.3])
)
def test_the_estimate_meets_the_optimality_conditions(solver, p, degree, seed, ridge):
    rows, graph = factor_driven_rows(p, 25, seed), random_graph(p, degree, seed)
    estimate, covariance = solve(rows, graph, solver, ridge=ridge), rows @ rows.T + ridge * np.eye(p)
    assert estimate.convergence.converged
    assert_optimal(estimate.precision, covariance, graph)
    log_determinant = np.linalg.slogdet(estimate.precision.toarray())[1]
    assert estimate.log_determinant == pytest.approx(log_determinant, abs=1e-8)
    assert estimate.objective == pytest.approx((estimate.precision * covariance).sum() - log_determinant)


@both_solvers
@pytest.mark.parametrize("width", [1, 4, 30, 59])
def test_a_chordal_graph_gets_the_closed_form(solver, width):
    rows = factor_driven_rows(60, 100)
    expected = np.zeros((60, 60))
    cliques_less_separators = [(slice(i, i + width + 1), 1) for i in range(60 - width)]
    cliques_less_separators += [(slice(i, i + width), -1) for i in range(1, 60 - width)]
    for members, sign in cliques_less_separators:
        expected[members, members] += sign * np.linalg.inv(rows[members] @ rows[members].T)
    assert_allclose(solve(rows, band(60, width), solver, tol=1e-10).precision.toarray(), expected, atol=1e-6)


@both_solvers
def test_a_given_graph_gets_the_fit_of_glasso(solver, tmp_path):
    if not shutil.which("Rscript") or subprocess.run(["Rscript", "-e", "library(glasso)"]).returncode:
        pytest.skip("needs R's glasso")
    rows, graph = factor_driven_rows(40, 60), random_graph(40, 5)
    np.savetxt(tmp_path / "s", rows @ rows.T)
    np.savetxt(tmp_path / "zero", np.argwhere(np.triu(~graph.toarray(), 1)) + 1, "%d")
    script = """read <- function(name) as.matrix(read.table(name))
        fit <- suppressWarnings(glasso::glasso(read("s"), 0, zero = read("zero"), thr = 1e-12))
        writeBin(as.vector(fit$wi), "k")"""
    subprocess.run(["Rscript", "-e", script], cwd=tmp_path, check=True)
    theirs = np.fromfile(tmp_path / "k").reshape(40, 40)
    assert_allclose(solve(rows, graph, solver, tol=1e-9).precision.toarray(), theirs, atol=1e-6)


@both_solvers
def test_golub_reaches_the_reference_objective(solver, golub):
    reference = datasets.REFERENCE["golub"]
    model = pyggm.fit(golub, max_neighbors=3, patience=None, engine="native", solver=solver)
    objective = -2 * model.log_likelihood / len(golub) - np.log(2 * np.pi * golub.var(axis=0)).sum()
    assert model.graph.n_edges == reference.edges
    assert objective == pytest.approx(reference.objective, abs=1e-3)
    assert model.convergence.residual <= 1e-6


@both_solvers
@pytest.mark.parametrize(("name", "genes"), [("sachs.txt", 11), ("bsubtilis.tsv.gz", 150)])
def test_long_and_dense_real_data_converge_by_default(solver, name, genes, samples):
    data = pd.read_csv(samples / name, sep="\t", index_col=0 if genes > 11 else None)
    data = data[:genes].T if genes > 11 else data
    model = pyggm.fit(data, engine="native", solver=solver)
    scale = sp.diags_array(data.std(ddof=0).to_numpy())
    assert model.graph.n_edges > genes
    assert_optimal(scale @ model.precision @ scale, np.corrcoef(data.T), model.graph.adjacency)


@both_solvers
def test_a_large_core_and_a_mesh_converge(solver):
    for graph in (random_graph(1100, 12), grid(32)):
        rows = factor_driven_rows(graph.shape[0], 60, noise=1.5)
        assert_optimal(solve(rows, graph, solver).precision, rows @ rows.T, graph)


@both_solvers
@pytest.mark.parametrize("noise", [1e-2, 1e-3, 2e-4])
def test_nearly_dependent_variables_converge(solver, noise):
    rows, graph = factor_driven_rows(100, 40), symmetric(random_graph(100, 3) + band(100, 2))
    rows[1] = rows[0] + rows[2] + noise * np.random.default_rng(1).normal(size=40) / np.sqrt(40)
    rows[1] /= np.linalg.norm(rows[1])
    estimate = solve(rows, graph, solver)
    assert estimate.convergence.converged
    assert_optimal(estimate.precision, rows @ rows.T, graph, tol=2e-6)  # the dense inverse loses digits too


@both_solvers
def test_a_clique_beyond_the_rank_is_named_until_a_ridge_is_given(solver):
    rows = factor_driven_rows(200, 10)
    graph = symmetric(random_graph(200, 3) + cliques(*[1] * 50, 10, *[1] * 140))
    with pytest.raises(NoCompletion) as caught:
        solve(rows, graph, solver)
    assert sorted(caught.value.variables) == list(range(50, 60))
    assert_optimal(solve(rows, graph, solver, ridge=0.1).precision, rows @ rows.T + 0.1 * np.eye(200), graph)


@both_solvers
def test_a_cycle_in_a_plane_has_an_estimate_only_for_some_angles(solver):
    """Rows in a plane, in the cycle's own order, leave S only a completion of rank two."""
    cycle = symmetric(sp.coo_array((np.ones(4), ([0, 1, 2, 3], [1, 2, 3, 0]))))

    def at_angles(*angles):
        return np.column_stack([np.cos(angles), np.sin(angles), np.zeros(4)])

    with pytest.raises(NoCompletion):
        solve(at_angles(0, 0.4, 0.8, 1.2), cycle, solver)
    rows = at_angles(0, 0.8, 0.4, 1.2)
    assert_optimal(solve(rows, cycle, solver).precision, rows @ rows.T, cycle)


def test_a_graph_far_too_dense_for_its_samples_has_no_estimate():
    with pytest.raises(NoCompletion):
        solve(factor_driven_rows(60, 5), random_graph(60, 14))


def test_only_a_long_fit_is_announced(monkeypatch, capsys):
    monkeypatch.setattr(forecast, "_flops_per_second", lambda: 1e9)
    with progress.showing("auto"):
        forecast.announce_long_fit(analyze(random_graph(300, 10)), 20, 200)
        assert not capsys.readouterr().err
        forecast.announce_long_fit(analyze(random_graph(6000, 10)), 20, 200)
    assert "should take about" in capsys.readouterr().err
