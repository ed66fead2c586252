"""Annotation, given apart or in an AnnData."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import pyggm

EDGES = [("V01", "V02"), ("V02", "V03"), ("V04", "V05"), ("V06", "V07")]


def same_gene(model):
    return set(model.edges().query("same_gene").source)


def test_annotation_reaches_the_tables(fit, data):
    annotation = pd.DataFrame(
        {"Gene Symbol": ["---", "---", "MYC", "TP53", "TP53", "KRAS"], "degree": range(6)},
        ["V05", "V04", "V03", "V02", "V01", "absent"],
    )
    model = fit(data, EDGES, annotation=annotation)
    edges, nodes = model.edges().set_index("source"), model.nodes()
    assert same_gene(model) == {"V01"}
    assert edges.loc["V02", ["source_Gene Symbol", "target_Gene Symbol"]].tolist() == ["TP53", "MYC"]
    assert nodes.loc["V02", ["degree", "annotation_degree", "Gene Symbol"]].tolist() == [2, 3, "TP53"]
    assert nodes["Gene Symbol"].isna().sum() == 25


def test_other_forms_of_annotation(fit, data):
    assert same_gene(fit(data, EDGES, annotation={"V04": "A", "V05": "A"})) == {"V04"}
    several = pd.Series(["B", "A", "C"], ["V01", "V01", "V02"])
    assert fit(data, EDGES, annotation=several).nodes().symbol["V01"] == "A /// B"
    assert "same_gene" not in fit(data, EDGES, annotation=pd.Series({"V08": 1}, name="length")).edges()
    unknown = "hypothetical protein"
    data.attrs["annotation"] = {"Description": {"V01": unknown, "V02": unknown, "V06": "MYC", "V07": "MYC"}}
    assert same_gene(fit(data, EDGES)) == {"V06"}


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_matrix, sparse.csc_matrix])
def test_anndata(fit, data, sheet, assert_same, container):
    anndata = pytest.importorskip("anndata")
    obs = sheet.rename(index=str).astype({"batch": "category"})
    var = pd.DataFrame({"gene_symbols": pd.Categorical(data.columns.str.lower())}, data.columns)
    adata = anndata.AnnData(container(data**2), obs, var, layers={"logged": container(data)})
    model, expected = fit(adata, layer="logged", design=["batch", "age"]), fit(data, design=sheet)
    assert_same(model, expected)
    assert model.nodes().gene_symbols["V03"] == "v03"
    assert model.score(adata[:50, ::-1]) == pytest.approx(expected.score(data[:50], sheet[:50]))
    assert_same(fit(adata, layer="logged", design="batch"), fit(data, design=sheet.batch))
    for options, message in [({"layer": "raw"}, "'logged'"), ({"design": "sex"}, "'batch', 'age'")]:
        with pytest.raises(pyggm.InputError, match=message):
            fit(adata, **options)


def test_anndata_left_on_disk(fit, data, assert_same, tmp_path):
    anndata = pytest.importorskip("anndata")
    adata = anndata.AnnData(sparse.csr_matrix(data), var=pd.DataFrame(index=data.columns.astype(object)))
    with anndata.settings.override(allow_write_nullable_strings=True):
        adata.write_h5ad(tmp_path / "cells.h5ad")
    assert_same(fit(anndata.read_h5ad(tmp_path / "cells.h5ad", backed="r")), fit(data))


def test_annotation_of_repeated_names(fit, data):
    data = data.iloc[:, :3].set_axis(["TP53", "MYC", "TP53"], axis=1)
    with pytest.warns(pyggm.PyggmWarning):
        own = fit(data, [], annotation=pd.DataFrame({"probe": ["p1", "p2", "p3"]}, data.columns))
    with pytest.warns(pyggm.PyggmWarning):
        shared = fit(data, [], annotation=pd.DataFrame({"entrez": [7157]}, ["TP53"]))
    assert own.nodes().probe.tolist() == ["p1", "p2", "p3"]
    assert shared.nodes().entrez.dropna().to_dict() == {"TP53": 7157, "TP53#2": 7157}


def test_design_from_a_files_own_sample_annotation(fit, data, sheet, assert_same):
    expected = fit(data, design=sheet.batch)
    data.attrs["sample_annotation"] = sheet.astype(str).to_dict()
    assert_same(fit(data, design="batch"), expected)
    with pytest.raises(pyggm.InputError, match="'age' as numbers written in text"):
        fit(data, design=["batch", "age"])
