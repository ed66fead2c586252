import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import pyggm

anndata = pytest.importorskip("anndata")


@pytest.fixture
def adata():
    data, _ = pyggm.simulate(30, 200, "chain", 0)
    data = data.iloc[:, ::-1] * np.linspace(1, 3, 30)
    obs = pd.DataFrame({"batch": pd.Categorical(["a", "b"] * 100)}, [f"cell{i}" for i in range(200)])
    var = pd.DataFrame({"highly_variable": np.arange(30) >= 10}, data.columns)
    return anndata.AnnData(np.zeros(data.shape), obs, var, layers={"scaled": sparse.csr_matrix(data)})


def test_the_result_is_stored_and_survives_a_file(adata, tmp_path):
    arguments = {"layer": "scaled", "design": ["batch"], "engine": "native"}
    expected = pyggm.fit(adata, **arguments)
    assert pyggm.fit_anndata(adata, **arguments).graph.n_edges == expected.graph.n_edges > 20
    adata.write_h5ad(tmp_path / "cells.h5ad")
    saved = anndata.read_h5ad(tmp_path / "cells.h5ad")
    partial = expected.partial_correlation.toarray()
    assert np.allclose(saved.varp["ggm_precision"].toarray(), expected.precision.toarray())
    assert np.allclose(saved.varp[saved.uns["ggm"]["partial_correlation_key"]].toarray(), partial)
    assert np.allclose(saved.varp["ggm_connectivities"].toarray(), np.abs(partial) - np.eye(30))
    assert saved.var["ggm_degree"].tolist() == expected.nodes()["degree"].tolist()
    assert saved.var["ggm_module"].tolist() == expected.nodes()["module"].astype(str).tolist()
    assert (saved.uns["ggm"]["params"]["layer"], list(saved.uns["ggm"]["design"])) == ("scaled", ["batch"])
    assert not saved.X.any()


@pytest.mark.parametrize(
    "narrowing",
    [
        {"mask_var": "highly_variable"},
        {"top_variable": 12},
        {"mask_var": np.arange(30) < 25, "top_variable": 12},
    ],
)
def test_variables_left_out_keep_their_places(adata, narrowing, tmp_path):
    model = pyggm.fit_anndata(adata, layer="scaled", engine="native", **narrowing)
    inside = adata.var_names.isin(model.names)
    assert inside.sum() == narrowing.get("top_variable", 20)
    stored = adata[:, model.names].varp["ggm_precision"]
    assert (stored != model.precision).nnz == 0
    assert adata.varp["ggm_precision"].nnz == stored.nnz > inside.sum()
    assert (adata.var["ggm_excluded"] == "").tolist() == inside.tolist()
    assert adata.var["ggm_r_squared"].notna().tolist() == inside.tolist()
    adata.write_h5ad(tmp_path / "cells.h5ad")


def test_copy_and_key_added(adata):
    result = pyggm.fit_anndata(adata, layer="scaled", engine="native", key_added="net", copy=True)
    assert (list(adata.varp), list(adata.uns), list(adata.var)) == ([], [], ["highly_variable"])
    assert result.uns["net"]["n_edges"] == result.varp["net_connectivities"].nnz / 2


def test_a_second_run_replaces_the_first(adata):
    pyggm.fit_anndata(adata, layer="scaled", engine="native")
    model = pyggm.fit_anndata(adata, layer="scaled", engine="native", gamma=0)
    assert list(model.graph.annotation) == ["highly_variable"]
    assert adata.uns["ggm"]["params"]["gamma"] == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"mask_var": "nothing"}, "not a column of .var"),
        ({"mask_var": [0, 1, 2]}, "True or False for each of the 30"),
        ({"mask_var": "highly_variable", "transform": "log1p"}, "Library sizes need every gene"),
        ({"layer": "nothing"}, "no layer 'nothing'"),
    ],
)
def test_a_refusal_stores_nothing(adata, arguments, message):
    with pytest.raises(pyggm.InputError, match=message):
        pyggm.fit_anndata(adata, **arguments)
    assert (list(adata.varp), list(adata.uns), list(adata.var)) == ([], [], ["highly_variable"])
