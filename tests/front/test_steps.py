"""The steps behind the front door, as resampling and tests of significance use them."""

import numpy as np
import pytest

import pyggm
from pyggm.api.options import Options
from pyggm.api.steps import dataset_of, find_graph, fit_graph
from pyggm.data.design import Design


@pytest.mark.parametrize("extra", [{}, {"transform": "rank", "remove_factors": 1}])
def test_a_subset_is_prepared_as_if_it_were_all(fit, data, sheet, assert_same, extra):
    options = Options.of(design=sheet, engine="native", tol=1e-10, **extra)
    dataset = options.prepare(data)
    subset = dataset.subset(np.arange(200))
    model = fit_graph(subset, find_graph(subset, options), options.solving)
    expected = fit(data[:200], design=sheet[:200], **extra)
    assert_same(model, expected)
    assert model.score(*dataset.take(np.arange(200, 300))) == pytest.approx(
        expected.score(data[200:], sheet[200:])
    )


def test_a_variable_constant_in_a_subset_is_excluded_there(data):
    dataset = Options.of().prepare(data.assign(spike=np.arange(300) == 299))
    assert (dataset.reasons, dataset.subset(np.arange(200)).reasons) == ({}, {30: "constant"})


def test_rows_are_residuals_on_the_basis(data, sheet):
    dataset = Options.of(design=sheet, remove_factors=2).prepare(data.iloc[:, ::-1])
    assert dataset.design.columns == ["batch[b]", "batch[c]", "age"]
    assert (dataset.freedom, dataset.nu, dataset.basis.shape) == (294, 295, (300, 6))
    residuals = (data - dataset.basis @ dataset.basis.T @ data.to_numpy()).T
    scale = dataset.recipe.moments.scale[dataset.kept, None]
    np.testing.assert_allclose(dataset.rows * scale * np.sqrt(300), residuals, atol=1e-9)
    null = dataset.with_design(Design((), dataset.design.matrix[:, 2:]))
    np.testing.assert_allclose(
        null.rows, Options.of(design=sheet.age, remove_factors=2).prepare(data).rows, atol=1e-12
    )


def test_a_model_knows_its_own_data(fit, data, sheet):
    data["total"] = data.V01 + data.V20
    with pytest.warns(pyggm.PyggmWarning):
        model = fit(data, design=sheet)
    dataset = dataset_of(model, data.iloc[:, ::-1])
    assert np.array_equal(dataset.kept, model.graph.kept)
    assert model.gaussian.standard.multiply(dataset.rows @ dataset.rows.T).sum() == pytest.approx(30)
    assert dataset_of(model, data[::-1], sheet[::-1]).freedom == 296
    for others in (data[:200], data[::-1], data * 2):
        with pytest.raises(pyggm.InputError, match="not the data"):
            dataset_of(model, others)


def test_unknown_arguments():
    with pytest.raises(TypeError, match="gama"):
        Options.of(gama=1)
