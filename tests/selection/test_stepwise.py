import os
import subprocess
import sys
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from llvmlite.binding import get_host_cpu_features
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array

from benchmarks.datasets import REFERENCE, ROOT
from pyggm.errors import InputError
from pyggm.runtime import threads
from pyggm.selection import SelectionSettings, criterion_path, select
from tests.selection import truth
from tests.selection.truth import expression, graph, selected, unit_rows


def delete_backward(picks, criterion):
    while picks and criterion(fewer := min(([j for j in picks if j != k] for k in picks), key=criterion)) < (
        criterion(picks)
    ):
        picks = fewer
    return picks


def brute_force(data, required, forbidden, method, gamma, rule, max_neighbors, patience):
    rows, neighborhoods = unit_rows(data), []
    for i in range(len(rows)):
        conditions = {"given": np.flatnonzero(required[i]), "barred": np.flatnonzero(forbidden[i])}
        criterion = partial(truth.ebic, rows, i, gamma=gamma, **conditions)
        path = truth.greedy_path(rows, i, max_neighbors, **conditions)
        picks = truth.best_on_path(path, criterion, max_neighbors, patience)
        neighborhoods.append(delete_backward(picks, criterion) if method == "forward-backward" else picks)
    return truth.joined(neighborhoods, rule) | required


settings = st.fixed_dictionaries(
    {
        "method": st.sampled_from(["stepwise", "forward-backward"]),
        "gamma": st.sampled_from([0, 0.5, 1]),
        "rule": st.sampled_from(["or", "and"]),
        "max_neighbors": st.integers(0, 7),
        "patience": st.sampled_from([None, 1, 3]),
    }
)


@pytest.mark.parametrize(("n", "sizes"), [(24, st.integers(25, 45)), (60, st.integers(1, 30))])
def test_agrees_with_brute_force(engine, n, sizes):
    @given(sizes, st.sampled_from([0, 0.04]), st.sampled_from([0, 0.1, 0.9]), settings, st.integers(0, 99))
    def check(p, share_required, share_forbidden, options, seed):
        data = expression(n, p, seed)
        required = truth.random_pairs(p, share_required, seed)
        forbidden = truth.random_pairs(p, share_forbidden, seed + 1) & ~required
        found = graph(data, required=required, forbidden=forbidden, engine=engine, **options)
        assert_array_equal(found, brute_force(data, required, forbidden, **options))

    check()


def test_golub_has_its_reference_edges(golub, engine):
    found = selected(golub, engine=engine, max_neighbors=3, patience=None)
    assert found.adjacency.nnz == 2 * REFERENCE["golub"].edges
    assert found.engine == engine


def test_the_dense_graph_has_its_reference_edges(microarray):
    found = selected(microarray("bsubtilis"), max_neighbors=20, patience=None)
    assert found.adjacency.nnz == 2 * REFERENCE["bsubtilis"].edges


def test_backward_deletion_removes_a_proxy_that_entered_first():
    rng = np.random.default_rng(0)
    first, second, noise, blur = rng.standard_normal((4, 400))
    data = np.column_stack([first + second + 0.1 * noise, first, second, first + second + 0.5 * blur])
    assert graph(data)[0, 3]
    assert graph(data, method="forward-backward", rule="and")[0].tolist() == [False, True, True, False]


def test_leads_lost_in_rounding_are_settled():
    """300 predictors whose correlations with the response lie 1e-10 apart."""
    rng = np.random.default_rng(0)
    rows = unit_rows(rng.standard_normal((40, 301)))
    across = unit_rows((rows[1:] - np.outer(rows[1:] @ rows[0], rows[0])).T)
    for _ in range(5):
        correlations = 0.8 + 1e-10 * rng.permutation(300)[:, None]
        rows[1:] = correlations * rows[0] + np.sqrt(1 - correlations**2) * across
        picks, _ = criterion_path(rows, 40, SelectionSettings(), 0)
        assert picks[0] == 1 + correlations.argmax()


def test_column_order_and_thread_count_do_not_matter():
    data, order = expression(30, 2500), np.random.default_rng(0).permutation(2500)
    with threads.limit(1):
        expected = graph(data)
    with threads.limit(3):
        assert_array_equal(graph(data[:, order]), expected[np.ix_(order, order)])
    assert expected.sum() > 2500


def test_the_gram_matrix_and_the_scan_give_the_same_graph():
    rows, settings = unit_rows(expression(41, 600)), SelectionSettings(engine="native")
    with_idle_samples = np.pad(rows, [(0, 0), (0, 600)])
    expected = select(rows, 41, settings).adjacency
    assert (select(with_idle_samples, 41, settings).adjacency != expected).nnz == 0


@pytest.mark.parametrize("hidden", ["+avx512", "+avx"])
def test_processors_with_narrower_vectors_give_the_same_graph(hidden, tmp_path):
    features = get_host_cpu_features().flatten().replace(hidden, hidden.replace("+", "-"))
    code = "from tests.selection.truth import *; print(np.flatnonzero(graph(expression(31, 200))).tolist())"
    environment = os.environ | {"NUMBA_CPU_FEATURES": features, "NUMBA_CACHE_DIR": str(tmp_path)}
    printed = subprocess.check_output([sys.executable, "-c", code], env=environment, cwd=ROOT, text=True)
    assert printed.strip() == str(np.flatnonzero(graph(expression(31, 200))).tolist())


def test_criterion_path_runs_to_the_limit():
    rows = unit_rows(expression(50, 80))
    picks, criterion = criterion_path(rows, 50, SelectionSettings(max_neighbors=9, patience=1), 7)
    path = truth.greedy_path(rows, 7, 9)
    assert picks.tolist() == path[-1]
    assert_allclose(criterion, [truth.ebic(rows, 7, step) for step in [[], *path]], atol=1e-9)


def test_criterion_path_starts_from_the_required_neighbors():
    rows, required = unit_rows(expression(50, 80)), truth.random_pairs(80, 0.05, 0)
    given = np.flatnonzero(required[7])
    picks, criterion = criterion_path(rows, 50, SelectionSettings(), 7, required=csr_array(required))
    assert len(given)
    assert picks.tolist() == truth.greedy_path(rows, 7, 5, given)[-1]
    assert criterion[0] == pytest.approx(truth.ebic(rows, 7, [], given=given))


def test_variables_that_use_every_pick_are_flagged(engine):
    rng = np.random.default_rng(0)
    data = rng.standard_normal((300, 12))
    data[:, 0] += data[:, 1:6].sum(axis=1)
    assert selected(data, engine=engine, max_neighbors=3).at_limit[0]
    assert not selected(data, engine=engine, max_neighbors=3).at_limit[6:].any()
    assert not selected(data, engine=engine).at_limit.any()
    assert not selected(data[:, :6], engine=engine).at_limit.any()  # There is nothing more to pick.


def test_a_required_neighbor_explains_away_its_echo():
    rng = np.random.default_rng(1)
    cause, noise, blur = rng.standard_normal((3, 60))
    data = np.column_stack([cause + noise, cause, cause + 0.02 * blur])
    required = np.zeros((3, 3), bool)
    rival = 2 if graph(data, rule="and")[0, 1] else 1
    required[0, rival] = required[rival, 0] = True
    assert np.flatnonzero(graph(data, required=required)[0]).tolist() == [rival]
    assert np.flatnonzero(graph(data, forbidden=required)[0]).tolist() == [3 - rival]


@pytest.mark.parametrize(("nu", "picks"), [(2, 0), (3, 1), (5, 1), (6, 2), (38, 3), (57, 5), (900, 20)])
def test_default_limit(nu, picks):
    assert SelectionSettings().most_picks(nu) == picks


@pytest.mark.parametrize(
    "bad",
    [
        {"method": "forward"},
        {"engine": "R"},
        {"rule": None},
        {"gamma": -1},
        {"gamma": float("nan")},
        {"gamma": "1"},
        {"max_neighbors": -1},
        {"max_neighbors": 2.5},
        {"max_neighbors": True},
        {"patience": 0},
        {"method": "lasso", "engine": "native"},
    ],
)
def test_bad_settings_are_named(bad):
    with pytest.raises(InputError, match=next(iter(bad))):
        SelectionSettings(**bad)
