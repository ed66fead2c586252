"""Saved models."""

import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pyggm
from pyggm import archive
from pyggm.model import from_bytes, to_bytes

FIXTURES = Path(__file__).parent.parent / "fixtures"

pytestmark = pytest.mark.filterwarnings("ignore::pyggm.PyggmWarning")


def assert_identical(first, second, *new):
    pd.testing.assert_frame_equal(first.edges(), second.edges(), check_exact=True)
    pd.testing.assert_frame_equal(first.nodes(), second.nodes(), check_exact=True)
    pd.testing.assert_frame_equal(first.predict(*new), second.predict(*new))
    pd.testing.assert_frame_equal(first.sample(2, seed=0), second.sample(2, seed=0))
    assert (
        (first.precision != second.precision).nnz == (first.graph.required != second.graph.required).nnz == 0
    )
    assert first.n_parameters == second.n_parameters
    assert first.score(*new) == pytest.approx(second.score(*new), rel=1e-12)
    assert (first.settings, first.convergence, repr(first)) == (
        second.settings,
        second.convergence,
        repr(second),
    )


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"transform": "rank", "remove_factors": 1, "ridge": np.float32(0.5), "gamma": np.int64(1)},
        {"top_variable": 20, "missing": "mean", "solver": "lbfgs"},
    ],
)
def test_round_trip(fit, data, sheet, tmp_path, options):
    data = data.rename(columns={"V01": "NA", "V02": "007", "V03": 'a"b,c\nβ', "V04": "$array"}).assign(flat=0)
    annotation = pd.DataFrame({"$array": ["x", None], "length": [1.5, 2], "coding": True}, ["NA", "007"])
    model = fit(data, design=sheet, annotation=annotation, required=[("NA", "V30")], **options)
    model.save(tmp_path / "model")
    assert [path.name for path in tmp_path.iterdir()] == ["model"]
    assert_identical(pyggm.load(str(tmp_path / "model")), model, data, sheet)
    assert (tmp_path / "model").read_bytes() == to_bytes(pyggm.load(tmp_path / "model"))
    assert to_bytes(model) == to_bytes(from_bytes(to_bytes(model)))


def test_a_saved_model_holds_no_samples_covariates(fit, data, tmp_path):
    ages = pd.DataFrame({"age": np.random.default_rng(0).uniform(20, 80, len(data))})
    model = fit(data, design=ages)
    model.save(tmp_path / "model")
    with zipfile.ZipFile(tmp_path / "model") as container:
        contents = b"".join(map(container.read, container.namelist()))
    assert not [age for age in ages["age"].to_numpy() if age.tobytes() in contents]
    loaded = pyggm.load(tmp_path / "model")
    pd.testing.assert_frame_equal(
        pyggm.edge_significance(loaded, data, ages), pyggm.edge_significance(model, data)
    )
    with pytest.raises(pyggm.InputError, match=r"fitted with a design \('age'\)"):
        pyggm.edge_significance(loaded, data)


def test_round_trip_without_names_or_samples(data):
    model = pyggm.fit_covariance(data.cov().to_numpy(), 300, engine="native")
    assert_identical(from_bytes(to_bytes(model)), model, data.to_numpy())


def test_a_graph_alone(fit, data, tmp_path):
    graph = pyggm.select_graph(data.assign(flat=0), engine="native", max_neighbors=2)
    restored = from_bytes(to_bytes(graph))
    pd.testing.assert_frame_equal(restored.nodes(), graph.nodes())
    assert repr(restored) == repr(graph)
    (tmp_path / "graph").write_bytes(to_bytes(graph))
    with pytest.raises(pyggm.InputError, match="graph alone"):
        pyggm.load(tmp_path / "graph")


def test_format_1_opens():
    """Never regenerate these files: they stand for the models that users have saved."""
    model = pyggm.load(FIXTURES / "format-1.pyggm")
    expected = json.loads((FIXTURES / "format-1.json").read_text("utf-8"))
    counts, design = pd.DataFrame(expected["counts"]), pd.DataFrame(expected["design"])
    assert list(model.names) == expected["names"]
    assert model.excluded.to_dict() == expected["excluded"]
    assert model.settings.items() >= expected["settings"].items()
    assert model.edges().query("same_gene")[["source", "target"]].to_numpy().tolist() == expected["same_gene"]
    assert model.log_likelihood == expected["log_likelihood"]
    np.testing.assert_allclose(model.precision.toarray(), expected["precision"], rtol=1e-12)
    np.testing.assert_allclose(model.predict(counts, design), expected["predicted"], rtol=1e-9)
    assert model.score(counts, design) == pytest.approx(expected["score"], rel=1e-9)


@given(st.data())
def test_damage_never_gives_another_model(draws):
    saved = (FIXTURES / "format-1.pyggm").read_bytes()
    position = draws.draw(st.integers(0, len(saved) - 1))
    with pytest.raises(pyggm.InputError, match="truncated"):
        from_bytes(saved[:position])
    damaged = bytearray(saved)
    damaged[position] ^= draws.draw(st.integers(1, 255))
    try:
        model = from_bytes(damaged)
    except pyggm.InputError:
        return
    assert to_bytes(model) == to_bytes(from_bytes(saved))


@pytest.mark.parametrize(
    ("manifest", "message"),
    [
        ({"program": "pyggm", "format": 99, "version": "7.0"}, r"newer pyggm \(7.0\).*Upgrade"),
        ({"format": "other"}, "not a saved pyggm model"),
        ([], "not a saved pyggm model"),
    ],
)
def test_files_that_cannot_be_read(manifest, message):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as container:
        container.writestr("manifest.json", json.dumps(manifest))
    with pytest.raises(pyggm.InputError, match=message):
        from_bytes(file.getvalue())


def test_a_failed_save_keeps_the_old_file(tmp_path):
    path = tmp_path / "model"
    path.write_text("old")
    with pytest.raises(ValueError, match="pickle"), archive.replacing(path) as file:
        archive.write({"fine": np.ones(9), "not": np.array([None])}, file)
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


def test_saving_where_no_file_can_be(fit, data, tmp_path):
    with pytest.raises(FileNotFoundError, match="no folder"):
        fit(data).save(tmp_path / "absent" / "model")
    with pytest.raises(pyggm.InputError, match="ordinary file"):
        fit(data).save(tmp_path)
