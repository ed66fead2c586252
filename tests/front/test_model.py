"""A model's methods against dense algebra."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.stats import multivariate_normal

import pyggm


@pytest.fixture
def model(fit, data):
    return fit(data[:200])


@pytest.fixture
def covariance(model):
    return np.linalg.inv(model.precision.toarray())


def regression(covariance, variable):
    others = np.delete(np.arange(len(covariance)), variable)
    slopes = np.linalg.solve(covariance[np.ix_(others, others)], covariance[others, variable])
    return others, slopes, covariance[variable, variable] - slopes @ covariance[others, variable]


@pytest.mark.parametrize("ridge", [0, 0.3])
def test_log_likelihood_and_score(fit, data, ridge):
    model = fit(data[:200], ridge=ridge)
    densities = multivariate_normal(model.mean, np.linalg.inv(model.precision.toarray())).logpdf(data)
    assert model.log_likelihood == pytest.approx(densities[:200].sum())
    assert model.score(data[200:]) == pytest.approx(densities[200:].mean())
    np.testing.assert_allclose(model.score_samples(data), densities)
    np.testing.assert_allclose(np.diag(model.covariance()), (1 + ridge) * data[:200].var(ddof=0))


def test_regression_nodes_and_predict(model, covariance, data):
    predicted, nodes = model.predict(data[200:]), model.nodes()
    assert predicted.index.equals(data.index[200:])
    for variable, name in enumerate(model.names):
        others, slopes, variance = regression(covariance, variable)
        found = model.regression(name).reindex(model.names[others], fill_value=0)
        np.testing.assert_allclose(found, slopes, atol=1e-9)
        expected = model.mean[variable] + (data[200:] - model.mean).iloc[:, others] @ slopes
        np.testing.assert_allclose(predicted[name], expected)
        assert nodes.conditional_variance[name] == pytest.approx(variance)
        assert nodes.r_squared[name] == pytest.approx(1 - variance / covariance[variable, variable], abs=1e-8)


def test_edges_and_nodes_agree(model):
    edges, nodes, precision = model.edges(), model.nodes(), model.precision.toarray()
    i, j = (model.names.get_indexer(edges[end]) for end in ("source", "target"))
    expected = -precision[i, j] / np.sqrt(precision[i, i] * precision[j, j])
    np.testing.assert_allclose(edges.partial_correlation, expected)
    assert edges.partial_correlation.abs().is_monotonic_decreasing
    assert np.array_equal(nodes.degree, np.bincount([*i, *j], minlength=30))
    np.testing.assert_allclose(nodes.strength, np.bincount([*i, *j], np.abs([*expected, *expected]), 30))


def test_covariance(model, covariance):
    block = model.covariance(["V07", "V02"], ["V30", "V02", "V11"])
    np.testing.assert_allclose(block, covariance[np.ix_([6, 1], [29, 1, 10])], atol=1e-9)
    assert list(block.index) == ["V07", "V02"]
    np.testing.assert_allclose(model.covariance(), covariance, atol=1e-9)


def test_sample(model, covariance):
    draws = model.sample(50_000, seed=0)
    white = np.linalg.solve(np.linalg.cholesky(covariance), (draws - model.mean).T)
    assert np.abs(white @ white.T / 50_000 - np.eye(30)).max() < 0.025
    assert list(draws.columns) == list(model.names)
    assert model.sample(3, seed=1).equals(model.sample(3, seed=1))
    assert not model.sample(3, seed=1).equals(model.sample(3, seed=2))
    with pytest.raises(pyggm.TooLargeError, match="GB"):
        model.sample(10**12)


def test_new_data_are_matched_by_name(model, data):
    expected = model.score(data)
    assert model.score(data.iloc[:, ::-1].assign(extra=np.nan)) == pytest.approx(expected)
    assert model.score(data.assign(label="text")) == pytest.approx(expected)
    assert model.score(data.to_numpy()) == pytest.approx(expected)
    pd.testing.assert_frame_equal(model.predict(data.T), model.predict(data).T)
    assert model.score(data[:1]) == pytest.approx(model.score_samples(data)[0])
    with pytest.raises(pyggm.InputError, match=r"lack .* 'V03'"):
        model.score(data.drop(columns="V03"))
    with pytest.raises(pyggm.InputError, match="had 30 variables"):
        model.score(data.to_numpy()[:, 1:])


def test_new_data_with_a_design(fit, data, sheet):
    columns = np.column_stack([np.ones(300), sheet.batch == "b", sheet.batch == "c", sheet.age])
    model = fit(data[:200], design=sheet[:200])
    expected = columns @ np.linalg.lstsq(columns[:200], data[:200], rcond=None)[0]
    precision = model.precision.toarray()
    new = (sheet.batch == "c") & (sheet.index >= 200)
    residuals = (data - expected)[new]
    densities = multivariate_normal(cov=np.linalg.inv(precision)).logpdf(residuals)
    assert model.score(data[new], sheet.loc[new, ::-1]) == pytest.approx(densities.mean())
    predicted = data[new] - residuals.to_numpy() @ precision / np.diag(precision)
    np.testing.assert_allclose(model.predict(data[new], sheet[new]), predicted)
    for design, message in [
        (None, "fitted with a design"),
        (sheet[["age"]], "lacks 'batch'"),
        (sheet.assign(batch="z"), "has not seen: 'z'"),
    ]:
        with pytest.raises(pyggm.InputError, match=message):
            model.score(data, design)


def test_factors_are_removed_from_new_data(fit, data):
    model = fit(data, remove_factors=2)
    assert model.score(data) * 300 == pytest.approx(model.log_likelihood)
    moved = data.assign(V05=data.V05 + 100)
    np.testing.assert_allclose(model.predict(moved).V05, model.predict(data).V05)


def test_modules_are_the_planted_groups(fit):
    sizes = [5, 9, 7]
    groups = np.repeat([0, 1, 2], sizes)
    generator = np.random.default_rng(0)
    data = generator.normal(size=(500, 22))
    data[:, :21] += generator.normal(size=(500, 3))[:, groups]
    graph = np.pad(groups[:, None] == groups, (0, 1))
    graph[0, 5] = graph[6, 20] = True
    assert fit(data, graph).nodes().module.tolist() == [*np.repeat([3, 1, 2], sizes), 0]


def test_neighbourhoods_and_paths():
    precision = np.array([[1, 0.5, 0.05, 0], [0.5, 1, 0.5, 0], [0.05, 0.5, 1, 0.2], [0, 0, 0.2, 1]])
    model = pyggm.fit_covariance(np.linalg.inv(precision), 100, precision, names=list("abcd"))
    assert set(model.neighborhood("a").eval("source + target")) == {"ab", "bc", "ac"}
    pd.testing.assert_frame_equal(model.neighborhood("a", radius=2), model.edges())
    assert model.shortest_path("a", "d") == ["a", "c", "d"]
    assert model.shortest_path("a", "d", weighted=True) == ["a", "b", "c", "d"]


def test_summaries_keep_names_as_text(fit, data):
    data.columns = [f"<script>{i}\x1b[2J" for i in range(30)]
    model = fit(data, design=pd.DataFrame({"<b>": np.arange(300)}))
    for result in (model, model.graph):
        assert f"30 variables and {model.graph.n_edges} edges" in repr(result)
        assert "<script>" in repr(result)
        assert "\x1b" not in repr(result)
        assert "&lt;script&gt;" in result._repr_html_()
        assert "<script>" not in result._repr_html_()
        assert "<b>" not in result._repr_html_()


def test_pickling_after_use(model):
    draws = model.sample(2, seed=0)
    assert pickle.loads(pickle.dumps(model)).sample(2, seed=0).equals(draws)
