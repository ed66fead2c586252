import numpy as np
import pandas as pd
import pytest
from scipy import stats

import pyggm
from benchmarks import planted

pytestmark = pytest.mark.filterwarnings("ignore:The graph is empty")


@pytest.fixture(scope="module")
def chain():
    return pyggm.simulate(60, 80, "chain", seed=0)


def test_frequencies_count_the_selections_from_subsamples(chain):
    data, _ = chain
    design, generator = pd.DataFrame({"batch": list("xy") * 40}), np.random.default_rng(5)
    draws = [np.sort(generator.choice(80, 48, replace=False)) for _ in range(6)]
    arguments = {"gamma": 0.5, "transform": "rank", "engine": "native"}
    graphs = [pyggm.select_graph(data.iloc[some], design=design.iloc[some], **arguments) for some in draws]
    expected = pd.concat([graph.edges() for graph in graphs]).value_counts() / 6
    found = pyggm.stability(data, subsamples=6, fraction=0.6, seed=5, design=design, **arguments)
    assert found["frequency"].is_monotonic_decreasing
    assert found.set_index(["source", "target"])["frequency"].to_dict() == expected.to_dict()


def test_only_the_seed_changes_the_frequencies(chain):
    data, _ = chain
    expected = pyggm.stability(data, subsamples=8, n_jobs=1)
    pd.testing.assert_frame_equal(pyggm.stability(data.iloc[:, ::-1], subsamples=8, n_jobs=2), expected)
    assert not pyggm.stability(data, subsamples=8, seed=1).equals(expected)


def test_a_cluster_gives_the_same_frequencies(chain):
    distributed = pytest.importorskip("distributed")
    data, _ = chain
    with distributed.Client(processes=False, n_workers=2, dashboard_address=None) as client:
        found = pyggm.stability(data, subsamples=4, client=client)
    pd.testing.assert_frame_equal(found, pyggm.stability(data, subsamples=4))


def test_a_variable_that_is_constant_in_some_subsamples(chain):
    data, _ = chain
    rare = np.arange(80) == 0
    data = data.assign(rare=1.0 * rare, with_rare=np.random.default_rng(0).standard_normal(80) + 50 * rare)
    frequencies = pyggm.stability(data, subsamples=20).set_index(["source", "target"])["frequency"]
    assert 0.2 < frequencies["rare", "with_rare"] < 0.8


def test_stable_edges_are_true():
    data, truth = pyggm.simulate(300, 200, "random", seed=0)
    edges = pyggm.stability(data, subsamples=20)
    found = planted.are_true(edges[edges["frequency"] >= 0.5], truth.graph)
    false, power = planted.errors(found, truth.graph.n_edges)
    assert false < 0.02
    assert power > 0.5
    noise = pyggm.stability(np.random.default_rng(0).standard_normal((60, 300)), subsamples=20)
    assert len(noise) > 50
    assert noise["frequency"].max() < 0.6


def test_the_score_is_the_density_of_held_out_samples(chain):
    data, _ = chain
    fold, scores, edges = np.random.default_rng(0).permutation(80) % 3, np.empty(80), []
    for number in range(3):
        model = pyggm.fit(data[fold != number], gamma=0.5, engine="native")
        density = stats.multivariate_normal(model.mean, np.linalg.inv(model.precision.toarray()))
        scores[fold == number] = density.logpdf(data[fold == number])
        edges.append(model.graph.n_edges)
    table = pyggm.cross_validate(data, [0.5, 1], folds=3, tol=1e-6).table
    assert table["log_likelihood"][0.5] == pytest.approx(scores.mean())
    assert table["edges"][0.5] == np.mean(edges)
    assert table["standard_error"].min() == 0 < table["standard_error"].max()


@pytest.mark.parametrize(
    ("kind", "n", "rule"), [("grid", 200, "and"), ("chain", 100, "or"), ("grid", 40, "or")]
)
def test_the_chosen_gamma_predicts_fresh_samples_about_best(kind, n, rule):
    data, _ = pyggm.simulate(100, n + 2000, kind, seed=0)
    chosen = pyggm.cross_validate(data[:n], rule=rule)
    scores = {
        gamma: pyggm.fit(data[:n], gamma=gamma, rule=rule, engine="native").score(data[n:])
        for gamma in {chosen.gamma, *np.arange(0, 2.1, 0.25)}
    }
    assert chosen.gamma == chosen.table["log_likelihood"].idxmax()
    assert max(scores.values()) - scores[chosen.gamma] < 0.15 * np.ptp(list(scores.values()))


def test_a_gamma_without_an_estimate_is_left_out():
    data = np.random.default_rng(0).standard_normal((10, 30))
    with pytest.warns(pyggm.PyggmWarning, match="gamma=0 was left out"):
        chosen = pyggm.cross_validate(data, [0, 3], max_neighbors=6, max_iter=3)
    assert list(chosen.table.index) == [3]


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        ("stability", {"fraction": 1}, "between 0 and 1"),
        ("stability", {"fraction": 0.01}, "Raise fraction"),
        ("stability", {"subsamples": 0}, "subsamples must"),
        ("stability", {"graph": [("V01", "V02")]}, "none can be given"),
        ("cross_validate", {"gamma": 1}, "as gammas"),
        ("cross_validate", {"gammas": []}, "at least one"),
        ("cross_validate", {"gammas": [1, -1]}, "gamma must"),
        ("cross_validate", {"folds": 81}, "more than the 80"),
    ],
)
def test_bad_arguments_are_explained(chain, function, arguments, message):
    with pytest.raises(pyggm.InputError, match=message):
        getattr(pyggm, function)(chain[0], **arguments)
