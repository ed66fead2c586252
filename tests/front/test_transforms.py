"""Counts, ranks, missing values and the most variable genes."""

import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats

import pyggm
from benchmarks.datasets import DEBIAN_R_LIBRARY
from pyggm.api.options import Options

pytestmark = pytest.mark.filterwarnings("ignore::pyggm.PyggmWarning")


def transformed(data, **options):
    return Options.of(**options).prepare(data).values.dense().T


def test_log_cpm_is_edgers(counts, tmp_path):
    data = counts(12, 300, 3, 2)
    data.T.to_csv(tmp_path / "counts.csv")
    script = (
        f".libPaths(c(.libPaths(), '{DEBIAN_R_LIBRARY}')); y <- read.csv('counts.csv', row.names = 1); "
        "write.csv(edgeR::cpm(y, log = TRUE), 'plain.csv'); "
        "write.csv(edgeR::cpm(y, lib.size = 1e4 * (1:12), log = TRUE), 'sized.csv')"
    )
    if not shutil.which("Rscript") or subprocess.run(["Rscript", "-e", script], cwd=tmp_path).returncode:
        pytest.skip("R or edgeR is not installed")
    plain, sized = (pd.read_csv(tmp_path / f"{name}.csv", index_col=0).T for name in ("plain", "sized"))
    np.testing.assert_allclose(transformed(data, transform="log-cpm"), plain, rtol=1e-12)
    data.attrs["library_sizes"] = dict(zip(data.index, 1e4 * np.arange(1, 13), strict=True))
    np.testing.assert_allclose(transformed(data, transform="log-cpm"), sized, rtol=1e-12)


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
def test_log1p_is_at_the_median_depth(counts, container):
    data = counts(40, 300, 0, 1.5).to_numpy()
    depth = data.sum(axis=1, keepdims=True)
    expected = np.log1p(data / depth * np.median(depth))
    np.testing.assert_allclose(transformed(container(data), transform="log1p"), expected)
    excluded = pyggm.fit(container(data), [], transform="log1p").excluded
    assert list(excluded.index) == list(np.flatnonzero((data > 0).mean(axis=0) < 0.5))


def test_ranks_become_normal_scores(data):
    data = data.round(0).mask(np.random.default_rng(0).random(data.shape) < 0.1)
    expected = pd.DataFrame(stats.norm.ppf(data.rank() / (data.count() + 1)))
    found = transformed(data, transform="rank", missing="mean")
    np.testing.assert_allclose(found, expected.fillna(expected.mean()), atol=1e-12)


def test_ranks_ignore_monotone_distortion(fit, planted, assert_same):
    data = planted[0]
    model, distorted = fit(data[:200], transform="rank"), fit(np.exp(data[:200]), transform="rank")
    assert_same(model, distorted)
    assert model.score(data[200:]) == pytest.approx(distorted.score(np.exp(data[200:])))
    assert np.isfinite(model.score(data + 1000))


@pytest.mark.parametrize(
    ("transform", "n", "log_mean", "log_spread"),
    [
        ("log-cpm", 24, 1, 2.5),
        ("log-cpm", 60, 2, 2),
        ("log-cpm", 200, 0, 2),
        ("log1p", 200, -1, 1.5),
        ("log1p", 2000, -1.5, 1.5),
    ],
)
def test_independent_counts_give_about_as_few_edges_as_noise(counts, transform, n, log_mean, log_spread):
    data = counts(n, 2000, log_mean, log_spread)
    graph = pyggm.select_graph(data, transform=transform, engine="native")
    noise = pyggm.select_graph(np.random.default_rng(0).normal(size=data.shape), engine="native")
    assert graph.n_edges <= 2 * noise.n_edges + 10
    assert set(graph.excluded) == {"too rarely seen"}
    assert len(graph.kept) > 150
    assert data[graph.excluded.index].median().max() < 20


@pytest.mark.parametrize("dispersion", [0.005, 0.05, 0.4])
@pytest.mark.parametrize(
    ("transform", "n", "log_mean"),
    [("log-cpm", 50, 3), ("log-cpm", 250, 3), ("log1p", 100, 0), ("log1p", 700, 0), ("rank", 100, 3)],
)
def test_shallow_libraries_add_no_chance_edges(transform, n, log_mean, dispersion):
    """Here the yardstick is noise in only as many variables as were kept."""
    generator = np.random.default_rng(n)
    means = generator.lognormal(log_mean, 1.5, 2500) * 10 ** generator.uniform(-0.6, 0.4, (n, 1))
    data = generator.poisson(generator.gamma(1 / dispersion, means * dispersion))
    graph = pyggm.select_graph(data, transform=transform, engine="native")
    noise = pyggm.select_graph(generator.normal(size=(n, len(graph.kept))), engine="native")
    assert len(graph.kept) > 1000
    assert graph.n_edges <= 1.5 * noise.n_edges + 10


def test_where_depth_adds_little_noise_the_graph_is_that_of_the_values(fit, assert_same):
    latent, _ = pyggm.simulate(300, 200, "random", seed=0)
    generator = np.random.default_rng(0)
    data = generator.poisson(np.exp(0.5 * latent + 5) * 10 ** generator.uniform(0, 1, (200, 1)))
    assert_same(fit(data, transform="log-cpm"), fit(transformed(data, transform="log-cpm")))


@pytest.fixture
def logged_cells():
    generator = np.random.default_rng(5)
    counts = generator.poisson(generator.lognormal(0, 0.5, (150, 1)) * generator.lognormal(-1, 2, 1500))
    return np.log1p(1e4 * counts / counts.sum(axis=1, keepdims=True))


@pytest.mark.parametrize("transform", [None, "rank"])
@pytest.mark.parametrize(
    "form", [np.asarray, sparse.csr_array, np.float32, np.expm1, lambda x: (x - x.mean(0)) / (x.std(0) + 0.1)]
)
def test_counts_normalised_elsewhere_lose_their_rare_genes(logged_cells, form, transform):
    graph = pyggm.select_graph(form(logged_cells), transform=transform, engine="native")
    seen = (logged_cells > 0).sum(axis=0)
    expected = {gene: "too rarely seen" if seen[gene] else "constant" for gene in np.flatnonzero(seen < 75)}
    assert graph.excluded.to_dict() == expected
    noise = np.random.default_rng(0).normal(size=logged_cells.shape)
    assert graph.n_edges <= pyggm.select_graph(noise, engine="native").n_edges + 10


def test_rare_genes_can_be_kept(fit, logged_cells):
    with pytest.warns(pyggm.PyggmWarning, match='transform="none"'):
        model = fit(logged_cells)
    assert 150 * model.score(logged_cells) == pytest.approx(model.log_likelihood)
    assert len(pyggm.edge_significance(model, logged_cells)) == model.graph.n_edges
    assert "too rarely seen" not in set(fit(logged_cells, [], transform="none").excluded)


def test_other_data_with_many_ties_keep_every_variable(fit):
    generator = np.random.default_rng(0)
    genotypes = generator.binomial(2, generator.uniform(0.1, 0.9, 300), (200, 300))
    normal = generator.normal(size=(200, 300))
    with_indicators = np.hstack([normal, normal[:, :5] > 1])
    for data in (genotypes, stats.zscore(genotypes), np.maximum(normal - 0.5, 0), with_indicators):
        assert fit(data, []).excluded.empty


def test_linked_counts_are_found(fit, pairs):
    latent, truth = pyggm.simulate(300, 200, "chain", seed=0)
    generator = np.random.default_rng(0)
    means = np.exp(0.5 * latent + generator.normal(5, 1, 300)) * 10 ** generator.uniform(0, 1, (200, 1))
    found = pairs(fit(generator.poisson(means), names=latent.columns, transform="log-cpm"))
    assert len(found & pairs(truth.graph)) > 0.9 * max(len(found), 299)


@pytest.mark.parametrize(("n", "transform"), [(40, "log-cpm"), (40, "log1p"), (40, "rank"), (1500, "log1p")])
def test_new_counts_are_treated_alike(fit, counts, n, transform):
    data = counts(n, 250, 0.5, 2)
    model = fit(data, transform=transform, top_variable=150, gamma=0)
    assert ("log library size" in repr(model)) == (n > 1000)
    scores = model.score_samples(data.iloc[:, ::-1].assign(spike=1000))
    assert scores.sum() == pytest.approx(model.log_likelihood)
    assert model.score(data[:3]) == pytest.approx(scores[:3].mean())
    with pytest.raises(pyggm.InputError, match="raw counts"):
        model.score(np.log1p(data))
    with pytest.raises(pyggm.InputError, match="lack"):
        model.score(data[model.names])


def test_bare_counts_need_a_transform(fit, counts):
    data = counts(30, 1000, 3, 2)
    for table in (data, sparse.csr_array(data), counts(30, 1000, -2, 1.5), data.astype(float)):
        with pytest.raises(pyggm.InputError, match=r'raw counts.*transform="log-cpm"'):
            fit(table)
    np.testing.assert_allclose(fit(data, [], transform="none").mean, data.mean())


@pytest.mark.parametrize(("p", "top"), [(1000, 2), (1000, 7), (1000, 100), (20, 5000)])
def test_scores_and_small_tables_are_ordinary_data(fit, p, top):
    data = np.random.default_rng(0).integers(0, top + 1, (30, p))
    np.testing.assert_allclose(fit(data, []).mean, data.mean(axis=0))


@pytest.mark.parametrize(("declared", "transform"), [("bulk", "log-cpm"), ("umi", "log1p")])
def test_declared_counts_are_transformed_once(fit, counts, capsys, declared, transform):
    data = counts(30, 50, 4, 1)
    expected = transformed(data, transform=transform)
    data.attrs["counts"] = declared
    model = fit(data, [])
    assert transform in capsys.readouterr().err
    assert transform in repr(model)
    np.testing.assert_allclose(model.mean, expected.mean(axis=0))
    np.testing.assert_allclose(transformed(data, transform="rank"), transformed(expected, transform="rank"))
    logged = np.log2(data + 1)
    logged.attrs["counts"] = declared
    np.testing.assert_allclose(transformed(logged), logged)


def test_unlogged_intensities_get_a_notice(fit, capsys):
    logged = pyggm.simulate(300, 40, "chain", seed=0)[0] + np.linspace(2, 12, 300)
    for values, transform in [(logged, None), (100 + logged, None), (2**logged, "rank"), (2**logged, "none")]:
        fit(values, transform=transform)
    assert "never logged" not in capsys.readouterr().err
    fit(2**logged)
    assert "never logged" in capsys.readouterr().err


def test_count_transforms_object_to_what_is_not_counts(fit, counts, data):
    with pytest.raises(pyggm.InputError, match="negative"):
        fit(data, transform="log-cpm")
    table = counts(30, 50, 4, 1)
    with pytest.warns(pyggm.PyggmWarning, match="already transformed"):
        fit(np.log1p(table), [], transform="log1p")
    table.loc["s3"] = 0
    with pytest.raises(pyggm.InputError, match="no counts: 's3'"):
        fit(table, transform="log-cpm")


def test_top_variable_comes_after_library_sizes(fit, counts):
    data = counts(40, 300, 6, 0.5)
    logged = pd.DataFrame(transformed(data, transform="log-cpm"), columns=data.columns)
    best = sorted(logged.var().nlargest(25).index)
    everything = np.eye(300, k=1)
    model = fit(data, everything, transform="log-cpm", top_variable=25)
    assert list(model.names) == best
    expected = fit(logged[best], pd.DataFrame(everything, data.columns, data.columns).loc[best, best])
    assert expected.graph.n_edges > 0
    np.testing.assert_allclose(model.precision.toarray(), expected.precision.toarray())
    assert len(fit(logged, [], top_variable=1000).names) == 300


@pytest.fixture
def holed(data):
    data.loc[[3, 9], "V02"] = data.loc[5, "V11"] = np.nan
    return data


def test_drop_variables(fit, holed, assert_same):
    model = fit(holed, missing="drop-variables")
    assert model.excluded.to_dict() == {"V02": "missing values", "V11": "missing values"}
    assert_same(model, fit(holed.dropna(axis=1)))
    assert 300 * model.score(holed) == pytest.approx(model.log_likelihood)
    with pytest.raises(pyggm.InputError, match="missing"):
        model.score(holed.assign(V01=np.nan))


def test_drop_samples(fit, holed, sheet, assert_same):
    sheet.loc[20, "batch"] = None
    model = fit(holed, design=sheet, missing="drop-samples")
    dropped = [3, 5, 9, 20]
    assert_same(model, fit(holed.drop(dropped), design=sheet.drop(dropped)))
    assert model.n_samples == 296
    assert 296 * model.score(holed, sheet) == pytest.approx(model.log_likelihood)
    assert list(holed.index[model.predict(holed, sheet).V01.isna()]) == dropped


def test_mean(fit, holed, assert_same):
    model = fit(holed.assign(empty=np.nan), missing="mean")
    assert model.excluded.to_dict() == {"empty": "missing values"}
    assert np.isnan(model.mean[-1])
    assert_same(model, fit(holed.fillna(holed.mean())))
    assert model.score(holed[:6]) == pytest.approx(model.score(holed.fillna(holed.mean())[:6]))


@pytest.mark.parametrize("transform", ["log-cpm", "log1p", "rank"])
def test_a_transform_keeps_missing_values_missing(fit, counts, transform):
    data = counts(30, 50, 6, 0.5).astype(float)
    data.iloc[4, 7] = np.nan
    with pytest.raises(pyggm.InputError, match="missing value"):
        fit(data, transform=transform)
    assert list(fit(data, [], transform=transform, missing="drop-variables").excluded.index) == ["g0007"]
    filled = transformed(data, transform=transform, missing="mean")[:, 7]
    assert filled[4] == pytest.approx(np.delete(filled, 4).mean())


def test_logged_sparse_counts_are_not_logged_again(fit, counts):
    """Most of these values are 1 or 2, and whole."""
    logged = np.log2(counts(40, 300, -1.5, 1) + 1)
    with pytest.raises(pyggm.InputError, match="already transformed"):
        fit(logged, transform="log1p")
    logged.attrs["counts"] = "umi"
    np.testing.assert_allclose(transformed(logged), logged)


def test_declared_counts_that_are_fractions_need_a_transform(fit, counts):
    estimated = counts(30, 50, 5, 1) * 0.37
    estimated.attrs["counts"] = "bulk"
    with pytest.raises(pyggm.InputError, match="transform="):
        fit(estimated)
    assert fit(estimated, [], transform="log-cpm").excluded.size < 10


def test_a_graph_selected_among_the_most_variable(fit, data, assert_same):
    for table in (data, data.to_numpy()):
        graph = pyggm.select_graph(table, top_variable=20, engine="native")
        expected = fit(table, top_variable=20)
        assert_same(fit(table, graph, top_variable=20), expected)
        assert_same(fit(table, graph.adjacency, top_variable=20), expected)
