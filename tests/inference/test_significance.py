import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import pyggm
from benchmarks import planted
from pyggm.inference import correlations, outliers
from pyggm.inference.multiplicity import q_values

pytestmark = pytest.mark.filterwarnings("ignore::pyggm.PyggmWarning")
QUICK = {"engine": "native", "tol": 1e-2}


def significance(data, graph=None, **arguments):
    return pyggm.edge_significance(pyggm.fit(data, graph, **QUICK, **arguments), data)


def residual(y, others):
    others = np.column_stack([np.ones(len(y)), others])
    return y - others @ np.linalg.lstsq(others, y, rcond=None)[0]


def unit_rows(values):
    rows = (values - values.mean(axis=0)).T
    return rows / np.linalg.norm(rows, axis=1)[:, None]


@given(st.lists(st.floats(0, 1), min_size=1, max_size=30))
def test_q_values_are_benjamini_and_hochbergs(p_values):
    np.testing.assert_allclose(q_values(np.array(p_values)), stats.false_discovery_control(p_values))


@given(st.integers(0, 1000), st.integers(1, 5))
def test_a_stars_tests_match_separate_regressions(seed, degree):
    generator = np.random.default_rng(seed)
    values = generator.exponential(size=(25, degree + 1)) @ generator.standard_normal((degree + 1,) * 2)
    stack = unit_rows(values)[None]
    gram = stack @ stack.transpose(0, 2, 1)
    rest, _ = correlations.given_the_rest(stack, gram)
    entering, steps = correlations.on_entry(gram)
    assert sorted(steps[0]) == list(range(degree))
    for j in range(1, degree + 1):
        pair = [residual(values[:, end], np.delete(values, [0, j], axis=1)) for end in (0, j)]
        r = np.corrcoef(pair)[0, 1]
        skewness = np.prod(stats.skew(pair, axis=1)) * np.sign(r)
        kurtosis = np.prod(np.maximum(stats.kurtosis(pair, axis=1), 0))
        assert rest.correlation[0, j - 1] == pytest.approx(r, abs=1e-6)
        assert rest.spikiness[0, j - 1] == pytest.approx(max(skewness, kurtosis**0.5) / 5, abs=1e-6)
        earlier = values[:, 1:][:, steps[0] < steps[0, j - 1]]
        pair = [residual(values[:, end], earlier) for end in (0, j)]
        assert entering[0, j - 1] == pytest.approx(np.corrcoef(pair)[0, 1], abs=1e-6)


def test_without_spikes_the_test_is_students():
    x, y = np.random.default_rng(0).standard_normal((2, 30))
    r, expected = stats.pearsonr(x, x + y)
    found = correlations.Partials(np.array([r]), *np.zeros((3, 1))).p_values(29, 1.0)
    assert found[0] == pytest.approx(expected, rel=1e-3)


def test_two_rare_genes_seen_together_get_about_their_exact_p_value():
    data = np.zeros((60, 2))
    data[:3] = [[1, 1.1], [1.1, 1], [1, 1]]
    exact = stats.hypergeom.pmf(3, 60, 3, 3)
    assert exact / 3 < significance(data, [(0, 1)])["p_value"][0] < 100 * exact


def test_a_samples_own_scale_cancels():
    generator = np.random.default_rng(0)
    values, mean = generator.standard_normal((40, 3000)), np.full((40, 1), 40**-0.5)
    plain, _ = outliers.tamed(unit_rows(values), mean)
    scaled, _ = outliers.tamed(unit_rows(values * generator.uniform(0.6, 1.6, (40, 1))), mean)
    assert np.mean(np.sum(plain * scaled, axis=1)) > 0.995


def test_the_table_is_the_models_edges_with_two_more_columns():
    data, _ = pyggm.simulate(100, 60, "chain", seed=0)
    notes = pd.DataFrame({"symbol": data.columns.str.lower()}, data.columns)
    model = pyggm.fit(data, annotation=notes, **QUICK)
    edges = pyggm.edge_significance(model, data)
    pd.testing.assert_frame_equal(edges.drop(columns=["p_value", "q_value"]), model.edges())
    assert list(edges.columns[2:5]) == ["partial_correlation", "p_value", "q_value"]
    np.testing.assert_allclose(edges["q_value"], stats.false_discovery_control(edges["p_value"]))
    assert edges["q_value"].min() < 0.05 < edges["q_value"].max() <= 1


def test_column_order_units_and_excluded_variables_change_nothing():
    data, _ = pyggm.simulate(80, 60, "random", seed=0)
    other = (data * np.arange(1, 81)).assign(A=1.0, W=data["V05"]).iloc[:, ::-1]
    first, second = (significance(d).set_index(["source", "target"]).sort_index() for d in (data, other))
    pd.testing.assert_series_equal(first["q_value"], second["q_value"], rtol=1e-6)


def test_an_empty_graph_gives_an_empty_table():
    edges = significance(np.random.default_rng(0).standard_normal((30, 5)), gamma=20)
    assert edges.empty
    assert {"p_value", "q_value"} <= set(edges.columns)


def test_other_data_are_refused():
    data, _ = pyggm.simulate(20, 40, seed=0)
    with pytest.raises(pyggm.InputError, match="not the data"):
        pyggm.edge_significance(pyggm.fit(data, **QUICK), data + 1)
    with pytest.raises(pyggm.InputError, match="Fit the graph first"):
        pyggm.edge_significance(pyggm.select_graph(data, engine="native"), data)


@pytest.mark.parametrize(("how", "gamma"), [("gaussian", 1), ("gaussian", 0), ("scaled", 1), ("t3", 1)])
def test_noise_seldom_gives_a_discovery(how, gamma):
    selected, found = [], []
    for seed in range(30):
        generator = np.random.default_rng(seed)
        data = planted.spoiled(pd.DataFrame(generator.standard_normal((60, 200))), how, generator)
        edges = significance(data, gamma=gamma)
        selected.append(len(edges))
        found.append((edges["q_value"] <= 0.05).any())
    assert np.mean(selected) > 3
    assert np.mean(found) <= 0.1


@pytest.mark.filterwarnings("ignore::pyggm.PyggmWarning")
@pytest.mark.parametrize(("n", "transform"), [(10, "rank"), (20, None), (30, None)])
def test_flat_noise_seldom_gives_a_discovery(n, transform):
    draws = (np.random.default_rng(seed).standard_normal((n, 3000)) for seed in range(10))
    tables = [significance(x if transform else x > 0, transform=transform, max_neighbors=1) for x in draws]
    assert min(map(len, tables)) > 3
    assert np.mean([(edges["q_value"] <= 0.05).any() for edges in tables]) <= 0.1


@pytest.mark.parametrize("agreeing", [14, 17, 19, 20])
def test_flat_p_values_are_near_fishers_exact_ones(agreeing):
    partials = correlations.Partials(*np.array([[agreeing / 10 - 1], [0], [0], [1]]))
    beyond, reaching = 2 * stats.hypergeom.sf([agreeing, agreeing - 1], 40, 20, 20)
    assert beyond < partials.p_values(39, 1.0)[0] < reaching


def test_shuffled_genes_seldom_give_a_discovery(microarray):
    bladder, generator = microarray("bladder"), np.random.default_rng(0)
    tables = [significance(generator.permuted(bladder[:, start::20], axis=0)) for start in range(20)]
    assert min(map(len, tables)) > 10
    assert np.mean([(edges["q_value"] <= 0.05).any() for edges in tables]) <= 0.1


@pytest.mark.parametrize("how", ["gaussian", "scaled", "noise", "shifted"])
@pytest.mark.parametrize("kind", ["random", "factor"])
def test_few_discoveries_are_false(kind, how):
    results = []
    for seed in range(3):
        data, truth = pyggm.simulate(300, 100, kind, seed)
        edges = significance(planted.spoiled(data, how, np.random.default_rng(seed)))
        found = planted.are_true(edges[edges["q_value"] <= 0.05], truth.graph)
        results.append(planted.errors(found, truth.graph.n_edges))
    false, power = np.mean(results, axis=0)
    assert false <= 0.075
    assert power > 0.15


def test_a_chain_is_found():
    data, graph = planted.even_chain(2000, 200, 0.6, np.random.default_rng(0))
    edges = significance(data)
    false, power = planted.errors(planted.are_true(edges[edges["q_value"] <= 0.05], graph), graph.n_edges)
    assert false <= 0.05
    assert power >= 0.9


@pytest.mark.parametrize("batches", [1, 10])
def test_given_edges_have_uniform_p_values(batches):
    generator = np.random.default_rng(0)
    batch = np.arange(40) % batches
    data = generator.standard_normal((40, 2000)) + 3 * generator.standard_normal((batches, 2000))[batch]
    edges = significance(data, [(i, i + 1) for i in range(0, 2000, 2)], design=pd.Categorical(batch))
    assert stats.kstest(edges["p_value"], "uniform").pvalue > 0.01
    assert 0.03 <= np.mean(edges["p_value"] <= 0.05) <= 0.07


def test_an_indirect_link_is_not_confirmed():
    data, _ = planted.even_chain(3, 500, 0.7, np.random.default_rng(0))
    edges = significance(data, [(0, 1), (1, 2), (0, 2)]).set_index(["source", "target"])["q_value"]
    assert edges[0, 2] > 0.05 > 1e-10 > max(edges[0, 1], edges[1, 2])


def test_an_edge_without_marginal_correlation_is_confirmed():
    x, y, error = np.random.default_rng(0).standard_normal((3, 500))
    edges = significance(np.column_stack([x, y, x + y + error]))
    assert len(edges) == 3
    assert edges["q_value"].max() < 1e-10


def test_only_selected_edges_pay_for_the_search():
    data, _ = pyggm.simulate(200, 60, "chain", seed=0)
    model = pyggm.fit(data, **QUICK)
    again = pyggm.fit(data, model.edges(), **QUICK)
    selected, as_given = (pyggm.edge_significance(m, data)["p_value"] for m in (model, again))
    assert (selected >= np.minimum(as_given * 19900 / len(selected), 1) * (1 - 1e-9)).all()
    np.testing.assert_allclose(pyggm.edge_significance(again, data, selected=True)["p_value"], selected)
    np.testing.assert_allclose(pyggm.edge_significance(model, data, selected=False)["p_value"], as_given)


def test_a_required_edge_does_not_pay_for_the_search():
    data = np.random.default_rng(0).standard_normal((60, 300))
    data[:, 1] += 0.5 * data[:, 0]
    edges = significance(data, required=[(0, 1)]).set_index(["source", "target"])["q_value"]
    assert edges[0, 1] < 0.05 < edges.drop((0, 1)).min()


def test_a_hub_with_more_neighbours_than_samples():
    generator = np.random.default_rng(0)
    data = generator.standard_normal((30, 61))
    data[:, 1:41] += 2 * data[:, :1]
    edges = significance(data, [(0, leaf) for leaf in range(1, 61)]).sort_values("target")["q_value"]
    assert edges.iloc[:40].max() < 0.05
    assert np.count_nonzero(edges.iloc[40:] < 0.05) <= 2
