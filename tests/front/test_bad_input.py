"""Input that cannot be modelled as it stands."""

import numpy as np
import pandas as pd
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import pyggm
from pyggm.data.dependence import originals


def test_unusable_variables_keep_their_places(fit, data, assert_same):
    extended = data.assign(flat=0.1, zero=0.0, copy=5 - 1e6 * data.V03, total=data.V01 + data.V20)
    extended = extended.iloc[:, ::-1]
    with pytest.warns(pyggm.PyggmWarning, match="Excluded 4 of 34") as caught:
        model = fit(extended)
    assert [warning.filename for warning in caught] == [fit.__code__.co_filename]
    assert model.excluded.to_dict() == {
        "total": "exactly dependent on its neighbours",
        "copy": "copy of V03",
        "zero": "constant",
        "flat": "constant",
    }
    plain = fit(data)
    assert_same(model, plain)
    assert list(model.names) == list(extended.columns)
    np.testing.assert_allclose(
        model.precision.toarray()[::-1, ::-1], np.pad(plain.precision.toarray(), (0, 4))
    )
    np.testing.assert_allclose(model.covariance().iloc[::-1, ::-1], np.pad(plain.covariance(), (0, 4)))
    assert model.score(extended) == model.score(data) == pytest.approx(plain.score(data))
    np.testing.assert_allclose(model.predict(extended).flat, 0.1)
    np.testing.assert_allclose(model.sample(3).flat, 0.1)
    assert model.nodes().excluded["copy"] == "copy of V03"
    with pytest.raises(pyggm.InputError, match="excluded from the model: constant"):
        model.regression("flat")
    with pytest.warns(pyggm.PyggmWarning):
        apart = fit(extended, pyggm.select_graph(extended, engine="native"))
    assert apart.excluded.equals(model.excluded)


@given(st.lists(st.integers(0, 9), min_size=1, max_size=30), st.integers(3, 40))
def test_the_first_of_each_set_of_copies_stays(sources, n):
    generator = np.random.default_rng(n)
    rows = generator.normal(size=(10, n))[sources] * generator.normal(size=(len(sources), 1))
    rows = rows.astype(np.float32).astype(np.float64)
    found = originals(rows / np.linalg.norm(rows, axis=1, keepdims=True))
    assert found.tolist() == [sources.index(source) for source in sources]


def test_nearly_equal_or_nearly_constant_variables_stay(fit, data):
    noise = np.random.default_rng(0).normal(size=(2, 300))
    model = fit(data.assign(close=data.V01 + 0.01 * noise[0], offset=1e9 + noise[1]), tol=1e-6)
    assert model.excluded.empty
    assert model.edges().iloc[0, :2].tolist() == ["V01", "close"]


@pytest.mark.parametrize("name", ["A", "total"])
def test_dependence_in_a_given_graph(fit, data, name):
    data = data.iloc[:, :6].assign(**{name: data.V01 - 2 * data.V02 + data.V04})
    last = max(name, "V04")
    with pytest.warns(pyggm.PyggmWarning, match="exactly dependent"):
        model = fit(data, np.ones((7, 7)))
    assert list(model.excluded.index) == [last]
    rest = data.drop(columns=last)
    np.testing.assert_allclose(model.covariance(rest.columns), rest.cov(ddof=0), atol=1e-6)
    assert fit(data, np.ones((7, 7)), ridge=0.1).excluded.empty


def test_a_variable_that_the_design_explains(fit, data, sheet):
    with pytest.warns(pyggm.PyggmWarning):
        model = fit(data.assign(months=12 * sheet.age), design=sheet)
    assert model.excluded.to_dict() == {"months": "explained by the design"}


def test_unusable_variables_in_a_covariance_matrix(data, fit, assert_same):
    extended = data.assign(flat=1.0, copy=-data.V03)
    for matrix in (extended.cov(), extended.corr()):
        with pytest.warns(pyggm.PyggmWarning):
            model = pyggm.fit_covariance(matrix, 300, engine="native", tol=1e-10)
        assert model.excluded.to_dict() == {"flat": "constant", "copy": "copy of V03"}
        assert_same(model, fit(data))


def test_repeated_names_are_told_apart(fit, data):
    source, target, _ = fit(data).edges().iloc[0]
    data = data.rename(columns={source: "TP53", target: "TP53"})
    with pytest.warns(pyggm.PyggmWarning, match="repeated: 'TP53'"):
        model = fit(data)
    edges = model.edges()
    assert edges.loc[edges.same_gene, ["source", "target"]].to_numpy().tolist() == [["TP53", "TP53#2"]]


def test_one_or_two_variables(fit):
    data = np.random.default_rng(0).multivariate_normal([0, 0], [[1, 0.8], [0.8, 1]], 50)
    np.testing.assert_allclose(fit(data).precision.toarray(), np.linalg.inv(np.cov(data.T, bias=True)))
    alone = fit(data[:, :1])
    np.testing.assert_allclose(alone.precision.toarray(), [[1 / data[:, 0].var()]])
    assert alone.edges().empty
    assert alone.nodes().r_squared.tolist() == pytest.approx([0])


@pytest.mark.filterwarnings("ignore::pyggm.PyggmWarning")
@pytest.mark.parametrize("p", [2, 5, 30])
def test_three_samples(fit, data, p):
    model = fit(data.iloc[:3, :p], tol=1e-6)
    kept = model.names.difference(model.excluded.index)
    np.testing.assert_allclose(np.diag(model.covariance(kept)), data[kept][:3].var(ddof=0), rtol=1e-5)


@pytest.mark.filterwarnings("ignore::pyggm.PyggmWarning")
@pytest.mark.parametrize("solver", ["newton", "lbfgs"])
def test_three_samples_of_many_genes_give_the_closed_form_of_a_forest(fit, solver):
    values = np.random.default_rng(0).normal(size=(3, 2000))
    model = fit(values, tol=1e-6, solver=solver)
    first, second = model.edges()[["source", "target"]].to_numpy().T
    r, scale = np.corrcoef(values.T)[first, second], values.std(axis=0)
    assert model.convergence.iterations < 5
    np.testing.assert_allclose(
        model.precision[first, second] * scale[first] * scale[second], -r / (1 - r**2), rtol=1e-4
    )


def test_with_six_samples_the_rescalings_spare_most_hessian_products(fit, monkeypatch):
    values = np.random.default_rng(0).normal(size=(6, 1500))
    deflated = fit(values, tol=1e-6)
    monkeypatch.setattr("pyggm.solvers.rescalings.Rescalings.at", lambda point: None)
    plain = fit(values, tol=1e-6)
    assert deflated.log_likelihood == pytest.approx(plain.log_likelihood, abs=1e-3)
    assert 2 * deflated.convergence.hessian_products < plain.convergence.hessian_products


def test_sets_of_near_copies_converge(fit):
    values = pyggm.simulate(100, 60, "factor", seed=0)[0].to_numpy()
    noise = 3e-4 * values.std(axis=0)[:20] * np.random.default_rng(0).normal(size=(5, 60, 20))
    values = np.hstack([values, *(values[:, :20] + noise)])
    model = fit(values, tol=1e-6)
    error = (np.linalg.inv(model.precision.toarray()) - np.cov(values.T, ddof=0)) / values.std(axis=0)
    assert np.abs(error / values.std(axis=0)[:, None])[model.precision.nonzero()].max() < 2e-6
    assert model.convergence.iterations < 60


def test_an_empty_graph_comes_with_a_hint(fit):
    data = np.random.default_rng(0).normal(size=(200, 5))
    with pytest.warns(pyggm.PyggmWarning, match="empty.*gamma"):
        model = fit(data)
    np.testing.assert_allclose(model.precision.toarray(), np.diag(1 / data.var(axis=0)))
    assert "smaller gamma" in repr(model)
    assert fit(data, []).graph.n_edges == 0


def test_a_graph_with_no_estimate(fit, data):
    clique = [(a, b) for a in data.columns[20:] for b in data.columns[20:]]
    with pytest.raises(pyggm.NoEstimateError, match=r"'V2\d'.*ridge="):
        fit(data[:6], clique, tol=1e-6)
    assert fit(data[:6], clique, ridge=0.05).graph.n_edges == 45


def test_stopping_short_raises_with_the_last_model(fit, data):
    with pytest.raises(pyggm.ConvergenceError, match="max_iter") as caught:
        fit(data, max_iter=1)
    assert not caught.value.model.convergence.converged
    assert "NOT CONVERGED" in repr(caught.value.model)


def test_a_graph_too_large_to_factorise(fit, monkeypatch):
    data, truth = pyggm.simulate(3000, 40, "random", seed=0, degree=10)
    scarce = psutil.virtual_memory()._replace(available=10**7)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: scarce)
    with pytest.raises(pyggm.TooLargeError, match="GB"):
        fit(data, truth.graph)


def test_sparse_data_too_large_to_standardise(fit):
    with pytest.raises(pyggm.TooLargeError, match=r"GB.*top_variable"):
        fit(sparse.eye_array(1_000_000, 900_000, format="csr"), transform="none")


def test_a_table_that_looks_transposed(fit):
    genes = pyggm.simulate(2000, 30, "chain", seed=0)[0].T
    with pytest.raises(pyggm.InputError, match=r'variables="rows" if it holds 2,000 variables'):
        fit(genes)
    assert len(fit(genes, [], variables="columns").names) == 30
    assert len(fit(genes.reset_index(drop=True), []).names) == 30


def test_a_table_that_was_read_knows_how_it_lies(fit, data):
    data = data.rename_axis(index="sample", columns="variable")
    data.attrs["oriented"] = True
    with pytest.raises(pyggm.InputError, match="already"):
        fit(data, variables="rows")
    with pytest.raises(pyggm.InputError, match="transposed"):
        fit(data.T)
    assert fit(data.T, variables="rows").n_samples == 300


@pytest.mark.parametrize("heading", ["Length", "EntrezID", "id", "Unnamed: 0", "logFC"])
def test_annotation_is_not_fitted_as_a_sample(fit, heading):
    genes = pyggm.simulate(300, 20, "chain", seed=0)[0].T
    with pytest.raises(pyggm.InputError, match=f"samples include '{heading}'"):
        fit(genes.assign(**{heading: np.arange(300)}), variables="rows")
    assert fit(genes.set_axis(["start", "end"] * 10, axis=1), variables="rows").n_samples == 20


def with_cell(data, value):
    data = data.astype({"V04": object}) if isinstance(value, str) else data.copy()
    data.loc[7, "V04"] = value
    return data


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda data: with_cell(data, np.nan), "1 missing value.*'V04' in sample 7.*missing="),
        (lambda data: with_cell(data, -np.inf), "infinite value for variable 'V04' in sample 7"),
        (lambda data: with_cell(data, "n.d."), "'V04' has 'n.d.' in row 7"),
        (lambda data: np.ma.masked_greater(data.to_numpy(), 30), "missing value"),
        (lambda data: data.assign(group="a"), "'group'.*design"),
        (lambda data: data.assign(day=pd.Timestamp(0)), "'day' is of type datetime"),
        (lambda data: data + 1j, "complex"),
        (lambda data: data.assign(V04=data.V04 * 1e200), "'V04' are too large"),
        (lambda data: data.assign(V04=data.V04 * 1e-200), "'V04' are too large or too small"),
        (lambda data: data.assign(flat=1.0).cov(), "fit_covariance"),
        (lambda data: data.corr(), "fit_covariance"),
        (lambda data: data[:2], "At least 3 samples"),
        (lambda data: data[:0], "shape"),
        (lambda data: data[[]], "shape"),
        (lambda data: data.V01, "shape"),
        (lambda data: data * 0, "No variable can be modelled"),
        (lambda data: [[1, 2], [3]], "one length"),
        (lambda data: "data.csv", "pyggm.read"),
    ],
)
def test_bad_data(fit, data, spoil, message):
    with pytest.raises(pyggm.InputError, match=message):
        fit(spoil(data))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"variables": "genes"}, '"columns", "rows"'),
        ({"transform": "log"}, '"log-cpm"'),
        ({"missing": None}, '"drop-samples"'),
        ({"remove_factors": -1}, "remove_factors"),
        ({"remove_factors": 30}, "nothing of 30"),
        ({"top_variable": 0.5}, "top_variable"),
        ({"layer": "counts"}, "AnnData"),
        ({"names": ["a"]}, "1 names for 30"),
        ({"annotation": {"other": "gene"}}, "none of the variables' names"),
        ({"design": np.ones(7)}, "7 rows, but there are 300"),
        ({"design": [f"s{i}" for i in range(300)]}, "identifiers"),
        ({"design": np.full(300, np.nan)}, "design has missing"),
        ({"design": "batch"}, "design names 'batch'"),
        ({"design": pd.Series(np.arange(300.0))[::-1]}, "different orders"),
        ({"required": [("V01", "V02")], "forbidden": [("V02", "V01")]}, "both required and forbidden"),
        ({"graph": [], "required": [("V01", "V02")]}, "cannot go with graph"),
    ],
)
def test_bad_arguments(fit, data, options, message):
    with pytest.raises(pyggm.InputError, match=message):
        fit(data, **options)


@pytest.mark.parametrize(
    ("matrix", "options", "message"),
    [
        (np.ones((5, 3)), {}, "square"),
        ([[1, 0.5], [0.1, 1]], {}, "not symmetric"),
        ([[1, 0.9, 0.9], [0.9, 1, -0.9], [0.9, -0.9, 1]], {}, "semidefinite"),
        ([[1, np.nan, 0], [np.nan, 1, 0], [0, 0, 1]], {}, "missing"),
        (-np.eye(2), {}, "negative variances"),
        (np.eye(2), {"n": 2}, "number of samples"),
        (np.eye(2), {"transform": "rank"}, "transform cannot"),
    ],
)
def test_bad_covariance(matrix, options, message):
    with pytest.raises(pyggm.InputError, match=message):
        pyggm.fit_covariance(matrix, **{"n": 50} | options)
