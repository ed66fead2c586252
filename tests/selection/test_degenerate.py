"""Ties, exact dependence, and the smallest inputs."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.linalg import toeplitz

from pyggm.selection import SelectionSettings, criterion_path, select
from tests.selection.truth import expression, graph, selected, unit_rows


def test_tied_predictors_enter_together(engine):
    rows = np.linalg.cholesky(toeplitz(0.6 ** np.arange(9)))
    found = select(rows, 200, SelectionSettings(engine=engine, rule="and"))
    assert_array_equal(found.adjacency.toarray(), np.eye(9, k=1) + np.eye(9, k=-1))
    picks, criterion = criterion_path(rows, 200, SelectionSettings(), 4)
    assert picks.tolist() == [3, 5]
    assert np.isfinite(criterion).tolist() == [True, False, True]


def test_a_tie_too_large_to_take_favors_nobody(engine):
    rows = np.linalg.cholesky(0.5 + 0.5 * np.eye(30))
    found = select(rows, 10_000, SelectionSettings(engine=engine, max_neighbors=4))
    assert found.adjacency.nnz == 0
    assert found.at_limit.all()
    assert select(rows, 10_000, SelectionSettings(engine=engine, max_neighbors=29)).adjacency.nnz == 30 * 29


def test_uncorrelated_variables_have_no_path(engine):
    assert select(np.eye(5), 100, SelectionSettings(engine=engine)).adjacency.nnz == 0


@pytest.mark.parametrize("n", [40, 200])
@pytest.mark.parametrize("method", ["stepwise", "forward-backward"])
def test_the_last_of_a_dependent_set_goes_as_if_absent(engine, n, method):
    data = expression(n, 60)
    data[:, 3] = data[:, 10] / data[:, 10].std() + 0.2 * data[:, 50] / data[:, 50].std()
    data[:, [20, 21, 22]] = data[:, [30]] * [-1, 2, 1e-9]
    found = selected(data, engine=engine, method=method)
    assert np.flatnonzero(found.dependent).tolist() == [21, 22, 30, 50]
    adjacency, kept = found.adjacency.toarray(), ~found.dependent
    assert not adjacency[found.dependent].any()
    assert_array_equal(adjacency[np.ix_(kept, kept)], graph(data[:, kept], method=method))


def test_a_bystander_picked_on_the_way_is_not_in_the_dependent_set():
    first, second, blur = np.random.default_rng(0).standard_normal((3, 100))
    data = np.column_stack([first + second, first, second, first + second + 0.3 * blur])
    assert selected(data).dependent.tolist() == [False, False, True, False]


def test_required_neighbors_can_reveal_dependence(engine):
    data = np.random.default_rng(0).standard_normal((30, 40))
    data[:, 0] = data[:, 1:12].sum(axis=1)
    required = np.zeros((40, 40), bool)
    required[0, 1:12] = required[1:12, 0] = True
    found = selected(data, required=required, engine=engine)
    assert np.flatnonzero(found.dependent).tolist() == [11]
    assert found.adjacency.toarray()[0, 1:11].all()


def test_more_required_neighbors_than_samples_leave_no_picks(engine):
    required = np.zeros((40, 40), bool)
    required[0, 1:30] = required[1:30, 0] = True
    found = selected(expression(12, 40), required=required, engine=engine, rule="and")
    assert not found.dependent.any()
    assert_array_equal(found.adjacency.toarray()[0], required[0])


def test_a_path_run_to_saturation_is_not_mistaken_for_dependence(engine):
    noise = np.random.default_rng(0).standard_normal((14, 300))
    found = selected(noise, engine=engine, max_neighbors=10**9, patience=None)
    assert found.max_neighbors == 12
    assert not found.dependent.any()


@pytest.mark.parametrize("p", [0, 1, 2, 3, 50])
@pytest.mark.parametrize("n", [3, 4, 100])
def test_smallest_shapes(engine, n, p):
    found = selected(expression(n, p), engine=engine)
    adjacency = found.adjacency.toarray()
    assert adjacency.shape == (p, p)
    assert adjacency.dtype == bool
    assert_array_equal(adjacency, adjacency.T)
    assert not adjacency.diagonal().any()
    assert not found.dependent.any()
    assert n > 4 or adjacency.sum() // 2 <= max(p - 1, 0)  # A forest, so that the estimate exists.


def test_two_variables_are_joined_only_if_correlated(engine):
    x, y = np.random.default_rng(0).standard_normal((2, 100))
    assert graph(np.column_stack([x, x + y]), engine=engine)[0, 1]
    assert not graph(np.column_stack([x, y]), engine=engine)[0, 1]


def test_read_only_rows_are_accepted():
    rows = unit_rows(expression(20, 30))
    expected = select(rows, 20, SelectionSettings(engine="native")).adjacency.toarray()
    rows.flags.writeable = False
    assert_array_equal(select(rows, 20, SelectionSettings(engine="native")).adjacency.toarray(), expected)
