"""Samples that are worth less than their number: repeated, already corrected, empty or outlying."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pyggm
from pyggm.api.options import Options
from pyggm.data.worth import spanned

BATCH = pd.Series(np.repeat(list("abcdefghij"), 6), name="batch")


@pytest.fixture(scope="module")
def wide():
    return pyggm.simulate(400, 60, "chain", seed=4)[0] + 8


def corrected(data, groups):
    return data - data.groupby(groups).transform("mean")


def test_data_corrected_for_batch_give_what_the_design_does(fit, wide, assert_same, capsys):
    data = corrected(wide, BATCH)
    expected, model = fit(wide, design=BATCH), fit(data)
    assert "50 degrees of freedom, not 59" in capsys.readouterr().err
    assert_same(model, expected)
    assert model.n_parameters == model.graph.n_edges + 2 * 400
    pd.testing.assert_frame_equal(
        pyggm.edge_significance(model, data), pyggm.edge_significance(expected, wide), rtol=1e-4
    )


def test_a_corrected_covariance_matrix_gives_the_same_graph(fit, wide, pairs):
    model = pyggm.fit_covariance(corrected(wide, BATCH).cov(), 60, engine="native")
    assert pairs(model) == pairs(fit(wide, design=BATCH))


@pytest.mark.parametrize("decimals", [2, 4])
def test_a_correction_is_seen_through_rounding(wide, decimals):
    assert Options.of().prepare(corrected(wide, BATCH).round(decimals)).freedom == 50


@pytest.mark.parametrize("times", [2, 3])
def test_repeating_the_samples_changes_nothing(fit, wide, assert_same, times):
    data = pd.concat([wide] * times, ignore_index=True)
    expected, model = fit(wide), fit(data)
    assert_same(model, expected)
    found, once = (pyggm.edge_significance(*given).q_value for given in [(model, data), (expected, wide)])
    assert (found <= 0.05).sum() == pytest.approx((once <= 0.05).sum(), rel=0.05)


def test_resampling_keeps_a_sample_with_its_copies(wide):
    twice = pd.concat([wide, wide], ignore_index=True)
    pd.testing.assert_frame_equal(*(pyggm.stability(data, subsamples=5) for data in (twice, wide)))
    found, once = (pyggm.cross_validate(data, [0.5, 1]).table for data in (twice, wide))
    np.testing.assert_allclose(found[["log_likelihood", "edges"]], once[["log_likelihood", "edges"]])


def test_a_contrast_in_corrected_data_is_that_of_the_design(wide):
    group = pd.Series(np.arange(60) % 6 < np.repeat([1, 2, 3, 4, 5], 12), name="group").astype(float)
    expected = pyggm.contrast_test(wide, pd.concat([BATCH, group], axis=1), "group", engine="native")
    result = pyggm.contrast_test(corrected(wide, BATCH), group, "group", engine="native")
    columns = ["expression", "expression_t", "connection"]
    np.testing.assert_allclose(result.table[columns], expected.table[columns], rtol=1e-3, atol=1e-4)
    with pytest.raises(pyggm.InputError, match="already been regressed out"):
        pyggm.contrast_test(corrected(wide, BATCH), (BATCH == "a").astype(float), "batch", engine="native")


@given(st.integers(4, 40), st.integers(0, 3), st.floats(0, 3), st.integers(0, 99))
def test_strong_factors_cost_no_freedom(n, factors, strength, seed):
    generator = np.random.default_rng(seed)
    rows = generator.normal(size=(120, n))
    rows += 10**strength * generator.normal(size=(120, factors)) @ generator.normal(size=(factors, n))
    rows -= rows.mean(axis=1, keepdims=True)
    assert spanned(rows / np.linalg.norm(rows, axis=1, keepdims=True), n - 1) == (n - 1, None)


@pytest.mark.parametrize("missing", ["mean", "drop-variables", "drop-samples"])
def test_a_sample_without_values_is_left_out(fit, data, sheet, assert_same, missing):
    padded, covariates = data.reindex(range(400)), sheet.reindex(range(400))
    model = fit(padded, design=covariates, missing=missing)
    assert model.n_samples == 300
    assert_same(model, fit(data, design=sheet))
    assert len(pyggm.edge_significance(model, padded)) == model.graph.n_edges


def test_a_failed_sample_is_named(fit, wide, capsys):
    fit(wide)
    assert not capsys.readouterr().err
    fit(pd.concat([wide, 0 * wide[:1].set_axis(["failed"])]))
    assert "adds false edges: 'failed'." in capsys.readouterr().err
