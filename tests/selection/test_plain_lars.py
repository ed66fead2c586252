"""Every engine and method against lars run on all p − 1 predictors."""

from itertools import pairwise

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from pyggm.selection import SelectionSettings, blocks, criterion_path, r_workers
from pyggm.selection.problem import Problem
from pyggm.selection.shortlists import grow_until_proved
from tests.selection import truth
from tests.selection.truth import expression, graph, plain_lars_paths, unit_rows

pytestmark = pytest.mark.usefixtures("lars")


def steps_taken(batches):
    return {
        variable: [sorted(predictors[step]) for step in active[1 : steps + 1]]
        for paths in batches
        for variable, predictors, active, steps in zip(
            paths.variables, paths.predictors, paths.active, paths.steps, strict=True
        )
    }


def assert_same_paths(batches, expected, limit):
    taken = steps_taken(batches)
    assert len(taken) == len(expected)
    for variable, path in enumerate(expected):
        end = next((t + (len(picks) == limit) for t, picks in enumerate(path) if len(picks) >= limit), None)
        assert taken[variable] == [sorted(picks) for picks in path[:end]]


def assert_follows_lars(data, method, limit, folder, first=None):
    """Returns lars' paths."""
    expected = plain_lars_paths(data, method, limit * (4 if method == "lasso" else 1), folder, first)
    settings = SelectionSettings(method, max_neighbors=limit, patience=None)
    problem = Problem.of(unit_rows(data), len(data), settings)
    for driver in [r_workers.crew()] + [None] * (method == "stepwise"):
        assert_same_paths(blocks.paths(problem, driver, np.arange(len(expected))), expected, limit)
    return expected


@pytest.mark.parametrize("method", ["stepwise", "lasso"])
@pytest.mark.parametrize(("n", "p"), [(30, 150), (80, 40)])
def test_paths_and_graphs(method, n, p, tmp_path):
    data = expression(n, p)
    paths = assert_follows_lars(data, method, 9, tmp_path)
    drops = sum(len(after) < len(before) for path in paths for before, after in pairwise(path[:9]))
    assert (drops > 0) == (method == "lasso")
    for patience in (1, 3, None):
        found = graph(data, engine="lars", method=method, max_neighbors=9, patience=patience)
        assert_array_equal(found, truth.graph_of_paths(data, paths, 9, patience))
        assert found.sum() > p


@pytest.mark.parametrize("method", ["stepwise", "lasso"])
def test_paths_on_golub(golub, method, tmp_path):
    assert_follows_lars(golub, method, 5, tmp_path, first=25)


@pytest.mark.parametrize("method", ["stepwise", "lasso"])
def test_ties_among_balanced_binary_columns(method, tmp_path):
    data = np.random.default_rng(0).permuted(np.tile([[0.0], [1.0]], (20, 80)), axis=0)
    paths = assert_follows_lars(data, method, 6, tmp_path)
    assert sum(len(path[0]) > 1 for path in paths) > 10


@pytest.mark.parametrize("method", ["stepwise", "lasso"])
def test_only_the_first_of_collinear_predictors_enters(method, tmp_path):
    data = expression(40, 45)
    data = np.column_stack([data, -data[:, 20:], 3 * data[:, 30:]])
    paths = assert_follows_lars(data, method, 5, tmp_path, first=20)
    assert 30 <= max(max(path[-1]) for path in paths) < 45


@pytest.mark.parametrize("seed", range(8))
def test_the_lasso_gets_through_tiny_discrete_tables_full_of_ties(seed):
    rows = unit_rows(np.random.default_rng(seed).permuted(np.tile([[0.0], [0], [0], [1]], (2, 30)), axis=0))
    first_steps = []
    for method, driver in (("lasso", r_workers.crew()), ("stepwise", None)):
        problem = Problem.of(rows, 8, SelectionSettings(method, max_neighbors=6))
        taken = steps_taken(blocks.paths(problem, driver, np.arange(30)))
        first_steps.append({variable: path[:1] for variable, path in taken.items()})
    assert first_steps[0] == first_steps[1]
    assert any(first_steps[0].values())


def test_a_poor_shortlist_is_grown_until_it_is_proved(tmp_path):
    data = expression(30, 100)
    problem = Problem.of(unit_rows(data), 30, SelectionSettings(max_neighbors=6, patience=None))
    variables = np.arange(100)
    batches = grow_until_proved(problem, variables, (variables[:, None] + [1, 2]) % 100, r_workers.crew())
    assert_same_paths(batches, plain_lars_paths(data, "stepwise", 6, tmp_path), 6)


def test_the_lasso_leaves_required_neighbors_unpenalized_and_forbidden_ones_out():
    lars_path = pytest.importorskip("sklearn.linear_model").lars_path
    rows = unit_rows(expression(40, 170))
    required, forbidden = np.zeros((2, 170, 170), bool)
    required[:10, 168:], forbidden[:10, 150:168] = True, True
    settings = SelectionSettings("lasso", max_neighbors=7, patience=None)
    problem = Problem.of(rows, 40, settings, required | required.T, forbidden | forbidden.T)
    projected = np.array([truth.residual(rows, i, [168, 169]) for i in range(150)])
    expected = []
    for i in range(10):
        others = np.delete(np.arange(150), i)
        knots = lars_path(projected[others].T, projected[i], method="lasso", max_iter=20)[2].T
        expected.append([others[np.abs(start + end) > 1e-12] for start, end in pairwise(knots)])
    assert_same_paths(blocks.paths(problem, r_workers.crew(), np.arange(10)), expected, 7)


def test_criterion_path_of_the_lasso(tmp_path):
    data = expression(30, 150)
    rows, paths = unit_rows(data), plain_lars_paths(data, "lasso", 30, tmp_path, first=40)
    variable = next(i for i, path in enumerate(paths) if len(path[7]) < 8)
    moves, criterion = criterion_path(rows, 30, SelectionSettings("lasso", max_neighbors=8), variable)
    path = [[], *paths[variable][: len(moves)]]
    assert len(path[-1]) == 8
    assert [{move} for move in moves] == [set(a) ^ set(b) for a, b in pairwise(path)]
    assert_allclose(criterion, [truth.ebic(rows, variable, picks) for picks in path], atol=1e-9)
