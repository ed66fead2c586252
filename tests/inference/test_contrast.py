import itertools

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import pyggm
from benchmarks import planted

pytestmark = pytest.mark.filterwarnings("ignore:The graph is empty")


def run(data, design, contrast="treated", **arguments):
    return pyggm.contrast_test(
        data, design, contrast, **{"engine": "native", "permutations": 199} | arguments
    )


@pytest.fixture(scope="module")
def study():
    data, _ = pyggm.simulate(40, 36, "chain", seed=0)
    design = pd.DataFrame({"group": list("abc") * 12, "age": np.random.default_rng(0).uniform(20, 80, 36)})
    data.iloc[1::3, 5] += 4
    return data, design


def least_squares(y, matrix, weights):
    """A contrast's estimate and t statistic."""
    matrix, weights = np.column_stack([np.ones(len(y)), matrix]), np.append(0, weights)
    coefficients, rss, *_ = np.linalg.lstsq(matrix, y, rcond=None)
    variance = weights @ np.linalg.inv(matrix.T @ matrix) @ weights * rss / (len(y) - matrix.shape[1])
    return weights @ coefficients, weights @ coefficients / np.sqrt(variance)


def test_the_table_matches_dense_algebra(study):
    data, design = study
    test = run(data, design, [-1, 1, 0])
    table, matrix = (
        test.table,
        np.column_stack([design["group"] == "b", design["group"] == "c", design["age"]]),
    )
    g, t = least_squares(data.to_numpy(), matrix, [-1, 1, 0])
    K = test.precision.toarray()
    assert list(table.index) == list(data.columns)
    np.testing.assert_allclose(table["expression"], g)
    np.testing.assert_allclose(table["expression_t"], t)
    np.testing.assert_allclose(table["connection"], K @ g)
    np.testing.assert_allclose(table["share"], g * (K @ g) / (g @ K @ g))
    assert test.statistic == pytest.approx(g @ K @ g)
    assert test.graph.n_edges > 10
    for name in table.index:
        neighbours = data[test.graph.neighbors(name)].to_numpy()
        weights = [-1, 1, 0, *[0] * neighbours.shape[1]]
        _, t = least_squares(data[name].to_numpy(), np.hstack([matrix, neighbours]), weights)
        assert table["connection_t"][name] == pytest.approx(t[0])
    assert test.top(1).index[0] == "V06"
    assert "group[c]" in repr(test)


def test_every_way_to_write_a_contrast_agrees(study):
    data, design = study
    cells = pd.get_dummies(design["group"]).assign(age=design["age"])
    with_intercept = np.column_stack([np.ones(36), cells[["b", "c", "age"]].astype(float)])
    expected = run(data, design, "group[b]")
    for matrix, contrast in [
        (design, [1, 0, 0]),
        (design, {"group[b]": 1, "group[a]": -1}),
        (design, pd.Series({"group[b]": 1.0})),
        (cells, {"b": 1, "a": -1}),
        (with_intercept, np.array([[0], [1], [0], [0]])),
    ]:
        test = run(data, matrix, contrast)
        for column in ("expression", "connection", "connection_t"):
            np.testing.assert_allclose(test.table[column], expected.table[column], atol=1e-4)


def test_the_seed_alone_decides_the_permutations(study):
    data, design = study
    first = run(data, design, "age", n_jobs=1)
    second = run(data.iloc[:, ::-1] * 3, design, "age", n_jobs=2)
    assert first.p_value == second.p_value
    p_values = first.table["connection_p_value"]
    np.testing.assert_allclose(second.table["connection_p_value"][::-1], p_values)
    assert not p_values.equals(run(data, design, "age", seed=1).table["connection_p_value"])


def test_the_overall_p_value_is_that_of_all_permutations():
    data, truth = pyggm.simulate(12, 10, "chain", seed=3)
    test = run(data, {"treated": np.arange(10) < 5}, graph=truth.graph, permutations=20000)
    groups = np.array([np.isin(range(10), some) for some in itertools.combinations(range(10), 5)])
    g = (2 * groups - 1) / 5 @ data.to_numpy()
    statistics = np.sum(g @ test.precision.toarray() * g, axis=1)
    assert test.p_value == pytest.approx(np.mean(statistics >= statistics[0] * (1 - 1e-9)), abs=0.01)


@pytest.mark.parametrize("nuisance", ["batches", "pairs"])
def test_p_values_are_uniform_under_the_null(nuisance):
    overall, genes = [], []
    for seed in range(100):
        generator = np.random.default_rng([seed, 1])
        data, blocks = pyggm.simulate(60, 36, "chain", seed)[0], None
        if nuisance == "batches":
            data, design = planted.in_unbalanced_batches(data, generator, spreads=(1, 2, 0.5))
        else:
            design, blocks = {"treated": np.arange(36) % 2}, np.arange(36) // 2
            data += 3 * generator.standard_normal((18, 60))[blocks]
        test = run(data, design, blocks=blocks, seed=seed, tol=1e-2)
        overall.append(test.p_value)
        genes.append(test.table["connection_p_value"].iloc[::6])
    assert stats.kstest(overall, "uniform").pvalue > 0.01
    assert stats.kstest(np.ravel(genes), "uniform").pvalue > 0.01
    assert np.mean(np.array(overall) <= 0.05) <= 0.1


@pytest.mark.parametrize(("n", "size"), [(60, 3), (200, 1.5)])
def test_connection_points_to_the_source_of_a_shift(n, size):
    errors = {"connection": [], "expression": []}
    for seed in range(4):
        data, truth = pyggm.simulate(500, n, "chain", seed)
        data, design, b = planted.with_shift(data, truth, 8, size, np.random.default_rng(seed))
        test = run(data, design)
        assert test.p_value == 1 / 200
        for measure, results in errors.items():
            results.append(planted.errors(b[test.table[f"{measure}_q_value"] <= 0.05] != 0, 8))
    false, power = np.mean(errors["connection"], axis=0)
    assert false <= 0.1
    assert power >= 0.8
    assert np.mean(errors["expression"], axis=0)[0] > 0.5


def test_a_shift_that_runs_through_whole_modules_is_not_blamed_on_the_wrong_genes():
    false, moved = 0, []
    for seed in range(6):
        data, truth = pyggm.simulate(1000, 60, "factor", seed)
        data, design, b = planted.with_shift(data, truth, 10, 3, np.random.default_rng(seed))
        table = run(data, design, tol=1e-2).table
        moved.append((table["expression_q_value"] <= 0.05).mean())
        false += np.count_nonzero(b[table["connection_q_value"] <= 0.05] == 0)
    assert np.mean(moved) > 0.5
    assert false <= 1


def test_a_neighbour_that_the_graph_lacks_is_named_as_the_rival():
    data = pd.DataFrame(np.random.default_rng(0).standard_normal((60, 30))).add_prefix("g")
    treated = np.arange(60) % 2
    data["g0"] += 4 * treated
    data["g1"] += data["g0"]
    table = run(data, {"treated": treated}, graph=[("g2", "g3")]).table
    assert table["rival"]["g1"] == "g0"
    assert table["connection_t"]["g1"] > 8
    assert table["connection_q_value"]["g1"] > 0.2
    assert (table["rival"].iloc[2:] == "").mean() > 0.9


def test_a_broad_shift_in_a_small_study_is_not_absorbed_into_the_graph():
    data, _ = pyggm.simulate(200, 8, "chain", seed=0)
    treated = np.arange(8) % 2
    test = run(data + 10 * treated[:, None], {"treated": treated}, permutations=2000)
    assert test.p_value == pytest.approx(1 / 35, abs=0.01)


def test_one_gene_among_twenty_thousand_is_discovered():
    data = np.random.default_rng(0).standard_normal((24, 20000))
    data[12:, 7] += 4
    table = run(data, {"treated": np.arange(24) >= 12}, graph=[(0, 1)]).table
    assert list(table.index[table["connection_q_value"] <= 0.05]) == [7]


def test_blocks_give_the_paired_t_test(study):
    data, _ = study
    data = data.set_axis([f"s{number}" for number in range(36)])
    pairs = pd.Series((np.arange(36) // 2).astype(str), data.index)
    expected = stats.ttest_rel(data[1::2], data[::2]).statistic
    for blocks in (pairs[::-1], pairs.tolist(), np.arange(36) // 2):
        test = run(data, {"treated": np.arange(36) % 2}, blocks=blocks)
        np.testing.assert_allclose(test.table["expression_t"], expected)


def test_permutations_stay_within_the_blocks(study):
    data, _ = study
    with pytest.warns(pyggm.PyggmWarning, match="cannot fall below about 0.1"):
        test = run(data[:8], {"treated": [0, 1] * 4}, blocks=np.arange(8) // 2, permutations=4000)
    assert test.p_value * 8 == pytest.approx(round(test.p_value * 8), abs=0.2)


def test_dropped_samples_and_excluded_variables(study):
    data, _ = study
    design, blocks = pd.DataFrame({"treated": np.arange(36) % 2}), np.arange(36) // 4
    gappy = data.assign(A=1.0)
    gappy.iloc[3, 2] = np.nan
    with pytest.warns(pyggm.PyggmWarning, match="Excluded 1 of 41"):
        test = run(gappy, design, blocks=blocks, missing="drop-samples")
    expected = run(data.drop(3), design.drop(3), blocks=np.delete(blocks, 3))
    assert test.table.loc["A"].drop("rival").isna().all()
    assert test.top(None).index[-1] == "A"
    pd.testing.assert_frame_equal(test.table.drop("A"), expected.table)


@pytest.mark.parametrize(
    ("contrast", "arguments", "message"),
    [
        ("group", {}, "has 3 levels"),
        ("sex", {}, "columns are"),
        ("group[a]", {}, "must sum to zero"),
        ([1, 0], {}, "has 2 weights"),
        ([0, 0, 0], {}, "all zero"),
        ([1, np.nan, 0], {}, "finite weight"),
        ("age", {"permutations": 0}, "permutations must"),
        ("age", {"blocks": [1, 2]}, "one label for each"),
        ("age", {"blocks": "donor"}, "annotation lacks"),
        ("group[b]", {"blocks": np.arange(36) % 3}, "within the blocks"),
    ],
)
def test_bad_arguments_are_explained(study, contrast, arguments, message):
    with pytest.raises(pyggm.InputError, match=message):
        run(*study, contrast, **arguments)


def test_a_confounded_contrast_is_refused(study):
    data, design = study
    with pytest.raises(pyggm.InputError, match="confounded"):
        run(data, design.assign(batch=design["group"] == "b"), "group[b]")
    with pytest.raises(pyggm.InputError, match="needs a design"):
        run(data, None, [1])
