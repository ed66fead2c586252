"""The front door on good input."""

import inspect
import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import pyggm
from pyggm.api.options import Options


def residuals(data, design):
    design = np.column_stack([np.ones(len(data)), design])
    return data - design @ np.linalg.lstsq(design, data, rcond=None)[0]


def assert_matches_on_graph(model, covariance):
    """The definition of the estimate: its inverse equals the sample covariance wherever it is nonzero."""
    precision = model.precision.toarray()
    scale = np.sqrt(np.outer(np.diag(covariance), np.diag(covariance)))
    assert model.graph.n_edges > 0
    assert np.array_equal(
        precision != 0, model.graph.adjacency.toarray() | np.eye(len(precision), dtype=bool)
    )
    assert np.abs((np.linalg.inv(precision) - covariance) / scale)[precision != 0].max() < 1e-8


def test_figure_1_of_the_paper(fit):
    edges = [(1, 2), (2, 3), (3, 4), (4, 1), (1, 5), (2, 5), (3, 5), (4, 5)]
    precision = np.eye(5)
    for i, j in edges:
        precision[i - 1, j - 1] = precision[j - 1, i - 1] = -0.2
    draws = np.random.default_rng(0).multivariate_normal(np.zeros(5), np.linalg.inv(precision), 2000)
    model = fit(draws, names=[1, 2, 3, 4, 5])
    cliques = [(1, 2, 5), (1, 4, 5), (2, 3, 5), (3, 4, 5)]
    assert model.graph.cliques() == pyggm.Graph(edges).cliques() == cliques
    assert_matches_on_graph(model, np.cov(draws.T, bias=True))


@pytest.mark.parametrize("solver", ["newton", "lbfgs"])
def test_the_estimate_is_on_the_datas_scale(fit, data, solver):
    model = fit(data, solver=solver)
    assert_matches_on_graph(model, np.cov(data.T, bias=True))
    np.testing.assert_allclose(model.mean, data.mean())
    assert model.convergence.converged
    assert list(model.names) == list(data.columns)
    for matrix in (model.precision, model.partial_correlation, model.graph.adjacency):
        assert (matrix != matrix.T).nnz == 0


def test_two_steps_equal_one(fit, data, assert_same):
    graph = pyggm.select_graph(data, engine="native", gamma=0.5, max_neighbors=2)
    apart, together = fit(data, graph), fit(data, gamma=0.5, max_neighbors=2)
    assert_same(apart, together)
    assert apart.graph.engine == "native"
    assert apart.settings == together.settings
    assert apart.nodes().at_limit.any()
    pd.testing.assert_frame_equal(apart.nodes(), together.nodes())


@given(st.integers(0, 10_000))
def test_order_and_units_change_nothing(fit, planted, assert_same, seed):
    generator = np.random.default_rng(seed)
    data, order = planted[0], generator.permutation(30)
    units = 10.0 ** generator.uniform(-12, 12, 30)
    plain, changed = fit(data), fit(((data + 3) * units).iloc[generator.permutation(300), order])
    assert_same(plain, changed)
    expected = (plain.precision.toarray() / np.outer(units, units))[np.ix_(order, order)]
    np.testing.assert_allclose(changed.precision.toarray(), expected, rtol=1e-6)
    assert changed.nodes().module.sort_index().equals(plain.nodes().module)


@pytest.mark.parametrize(
    ("convert", "options"),
    [
        (np.asarray, {}),
        (np.asfortranarray, {}),
        (lambda data: data.to_numpy().tolist(), {}),
        (lambda data: data.astype(object), {}),
        (lambda data: data.astype("Float64"), {}),
        (lambda data: data.astype(pd.SparseDtype(float, 0.0)), {}),
        (lambda data: data.astype(pd.SparseDtype(float, np.nan)), {}),
        (lambda data: data.to_dict("list"), {"design": []}),
        (sparse.csr_matrix, {}),
        (sparse.coo_array, {}),
        (lambda data: data.T, {"variables": "rows"}),
        (lambda data: sparse.csc_array(data.T), {"variables": "rows", "n_jobs": 1}),
    ],
)
def test_containers_agree_and_are_left_alone(fit, data, assert_same, convert, options):
    before = data.copy()
    assert_same(fit(convert(data), names=data.columns, **options), fit(data))
    pd.testing.assert_frame_equal(data, before)


def test_many_blocks_of_shuffled_variables(fit, assert_same):
    data, truth = pyggm.simulate(100, 5000, "chain", seed=0)
    shuffled = data.sample(frac=1, axis=1, random_state=0)
    model = fit(shuffled, truth.graph)
    assert_matches_on_graph(model, np.cov(shuffled.T, bias=True))
    assert_same(model, fit(data, truth.graph, n_jobs=1))


def test_bare_arrays_are_named_by_position(fit, data):
    model = fit(data.to_numpy(np.float32))
    source, target, value = next(model.edges().itertuples(index=False))
    assert model.partial_correlation[source, target] == value


def test_design_is_regressed_out(fit, data, sheet, assert_same):
    columns = np.column_stack([sheet.batch == "b", sheet.batch == "c", sheet.age])
    shifted = data + columns @ np.random.default_rng(0).normal(0, 30, (3, 30))
    model = fit(shifted, design=sheet)
    assert_matches_on_graph(model, np.cov(residuals(shifted.to_numpy(), columns).T, bias=True))
    assert model.n_parameters == model.graph.n_edges + 30 * (1 + 4)
    redundant = np.column_stack([np.ones(300), sheet.batch == "a", columns * [1, 1e-9, 1e9]])
    assert_same(model, fit(data, design=redundant))


def test_design_uses_up_degrees_of_freedom(fit, data):
    design = np.random.default_rng(0).normal(size=(100, 50))
    assert fit(data[:100], design=design, gamma=0).settings["max_neighbors"] == (100 - 50) // 10


def test_design_is_matched_by_sample_name(fit, data, sheet, assert_same):
    data.index = sheet.index = [f"s{i}" for i in range(300)]
    data += sheet[["age"]].to_numpy()
    assert_same(
        fit(data[:250], design=sheet[::-1]), fit(data[:250], design=sheet[:250].reset_index(drop=True))
    )
    assert_same(fit(data, design=list(sheet.batch)), fit(data, design=sheet.batch.astype("category")))


@pytest.mark.parametrize(("p", "n"), [(40, 200), (120, 60)])
def test_factors_are_the_leading_principal_components(fit, p, n):
    generator = np.random.default_rng(0)
    data = pyggm.simulate(p, n, "chain", seed=0)[0].to_numpy()
    data = data + generator.normal(size=(n, 2)) @ generator.normal(size=(2, p))
    standard = (data - data.mean(axis=0)) / data.std(axis=0)
    components = np.linalg.svd(standard)[0][:, :2]
    model = fit(data, remove_factors=2)
    assert_matches_on_graph(model, np.cov(residuals(data, components).T, bias=True))
    assert np.array_equal(
        model.graph.adjacency.toarray(), fit(data, design=components).graph.adjacency.toarray()
    )


def test_required_and_forbidden(fit, data, pairs):
    free = fit(data)
    strongest = free.edges().head(3)
    absent = next(frozenset(("V01", name)) for name in data.columns[1:] if {"V01", name} not in pairs(free))
    model = fit(data, required=[absent], forbidden=strongest)
    assert absent in pairs(model)
    assert model.graph.required.nnz == 2
    assert not pairs(model) & pairs(pyggm.Graph(strongest))


@pytest.mark.parametrize("n", [300, 25])
def test_covariance_gives_the_same_model(fit, data, assert_same, n):
    data = data[:n]
    options = {"engine": "native", "tol": 1e-10, "gamma": 0.5}
    model, expected = pyggm.fit_covariance(data.cov(ddof=0), n, **options), fit(data, gamma=0.5)
    np.testing.assert_allclose(model.precision.toarray(), expected.precision.toarray(), rtol=1e-6)
    assert model.log_likelihood == pytest.approx(expected.log_likelihood)
    assert model.score(data - data.mean()) == pytest.approx(expected.score(data))
    assert_same(pyggm.fit_covariance(data.corr()[::-1], n, expected.graph, **options), expected)
    rounded = pyggm.fit_covariance(data.corr().astype(np.float32), n, **options)
    assert (rounded.graph.adjacency != expected.graph.adjacency).nnz == 0


@pytest.fixture(scope="module")
def wide():
    return pyggm.simulate(1500, 40, "factor", seed=3)[0]


@pytest.mark.filterwarnings("ignore::pyggm.PyggmWarning")
def test_a_wide_covariance_matrix_is_never_copied(fit, wide, assert_same):
    wide = wide.assign(flat=1.0, copy=-wide.V0003)
    matrix, expected = wide.cov(ddof=0), fit(wide)
    assert_same(pyggm.fit_covariance(matrix, 40, engine="native", tol=1e-10), expected)
    for rounded in (wide.corr().astype(np.float32), matrix.round(9)):
        graph = pyggm.fit_covariance(rounded.drop(index="copy", columns="copy"), 40, engine="native").graph
        assert graph.edges().equals(expected.graph.edges())
    tracemalloc.start()
    try:
        pyggm.fit_covariance(matrix, 40, [], n_jobs=1)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < matrix.to_numpy().nbytes / 3


def test_a_wide_matrix_is_checked_everywhere_and_may_have_full_rank(wide):
    matrix = np.corrcoef(wide.iloc[:, :300].T)
    shrunk = 0.9 * matrix + 0.1 * np.eye(300)
    model = pyggm.fit_covariance(shrunk, 40, [(7, 250)])
    assert model.partial_correlation[7, 250] == pytest.approx(shrunk[7, 250], abs=1e-6)
    matrix[298, 299] += 0.01
    with pytest.raises(pyggm.InputError, match="not symmetric"):
        pyggm.fit_covariance(matrix, 40)
    matrix[299, 298] += 0.01
    with pytest.raises(pyggm.InputError, match="not positive semidefinite"):
        pyggm.fit_covariance(matrix, 40)


def test_selection_runs_on_the_client(fit, data, assert_same):
    distributed = pytest.importorskip("distributed")
    with distributed.Client(processes=False, n_workers=1, dashboard_address=None) as client:
        with distributed.get_task_stream(client) as stream:
            model = fit(data, client=client)
        assert stream.data
    assert_same(model, fit(data))


def test_memory_stays_near_one_copy_of_the_data(counts):
    data = counts(200, 20_000, 5, 1).astype(float)
    options = Options.of(transform="log-cpm", design=np.arange(200), remove_factors=2, n_jobs=2)
    tracemalloc.start()
    try:
        with options.running():
            options.prepare(data)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 1.5 * data.to_numpy().nbytes


def test_the_signatures_agree():
    fit, select = (inspect.signature(function).parameters for function in (pyggm.fit, pyggm.select_graph))
    assert fit.keys() - select.keys() == {"graph", "solver", "tol", "max_iter", "ridge"}
    assert all(fit[name] == parameter for name, parameter in select.items())


def test_importing_is_light():
    heavy = "{'sklearn', 'matplotlib', 'igraph', 'scipy.stats', 'rpy2'}"
    code = f"import sys, pyggm; pyggm.fit; sys.exit(sorted({heavy} & set(sys.modules)) or None)"
    subprocess.run([sys.executable, "-c", code], check=True)
