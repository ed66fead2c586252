from math import comb, log

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import pdist

import pyggm
from pyggm.output.criterion import criterion_table
from pyggm.output.layout import neighborhood_layout


@given(centre=st.integers(0, 60), radius=st.integers(1, 4), most=st.integers(1, 61))
def test_rings_are_distances_and_edges_are_the_models(model, centre, radius, most):
    nodes, edges, omitted = neighborhood_layout(model, model.names[centre], radius, most)
    distances = shortest_path(model.graph.adjacency, unweighted=True, indices=centre)
    shown = model.names.get_indexer(nodes["name"])
    assert len(nodes) == min(most, (distances <= radius).sum()) == (distances <= radius).sum() - omitted
    assert np.array_equal(nodes["ring"], distances[shown])
    assert np.allclose(np.hypot(nodes["x"], nodes["y"]) * max(nodes["ring"].max(), 1), nodes["ring"])
    assert (pdist(nodes[["x", "y"]]) > 0.02).all()
    drawn = np.zeros((len(nodes), len(nodes)))
    drawn[edges["first"], edges["second"]] = edges["partial_correlation"]
    assert np.array_equal(drawn, np.triu(model.partial_correlation.toarray()[np.ix_(shown, shown)], 1))
    assert edges["spoke"].sum() == len(nodes) - 1


def test_the_weakest_neighbours_are_left_out(model):
    hub = model.nodes()["degree"].idxmax()
    strongest = pd.Series(model.partial_correlation.toarray()[model.names.get_loc(hub)], model.names).abs()
    assert neighborhood_layout(model, max_nodes=4).nodes["name"].tolist() == list(strongest.nlargest(4).index)


def test_column_order_does_not_move_anything(data):
    one, other = (
        pyggm.fit(data.iloc[:, columns], engine="native") for columns in (slice(60), slice(59, None, -1))
    )
    pd.testing.assert_frame_equal(*(neighborhood_layout(fit, "V01", 2).nodes for fit in (one, other)))


def test_labels_are_symbols_told_apart(model):
    labels = neighborhood_layout(model, "V01", 60).nodes.set_index("name")["label"]
    assert labels["V01"] == "Gene1 (V01)"
    assert labels.is_unique
    assert neighborhood_layout(model, "V60").nodes["label"][0] == "V60"
    assert neighborhood_layout(model, "V01", label="role").nodes["label"][0] == "kinase of V01"
    assert neighborhood_layout(model, "V01", label="name").nodes["label"][0] == "V01"


def test_descriptions_label_where_there_are_no_symbols(data):
    notes = pd.DataFrame({"Description": "A very long account of what this gene does"}, data.columns)
    fitted = pyggm.fit(data.iloc[:, :2], [], annotation=notes)
    assert neighborhood_layout(fitted, "V01").nodes["label"][0] == "V01: A very long account of…"


@pytest.mark.parametrize("heading", ["gene_id", "gene_ids", "ENTREZID"])
def test_accessions_do_not_replace_names(data, heading):
    notes = pd.DataFrame({heading: [f"ENSG{i}" for i in range(data.shape[1])]}, data.columns)
    assert (
        neighborhood_layout(pyggm.fit(data.iloc[:, :2], [], annotation=notes), "V01").nodes["label"][0]
        == "V01"
    )


def test_a_gene_is_found_by_its_symbol_unless_that_is_shared(model):
    assert neighborhood_layout(model, "Gene59").nodes["name"][0] == "V59"
    with pytest.raises(pyggm.InputError, match="several variables: 'V01'"):
        neighborhood_layout(model, "Gene1")
    with pytest.raises(pyggm.InputError, match="Unknown variables: 'nobody'"):
        neighborhood_layout(model, "nobody")
    with pytest.raises(pyggm.InputError, match="label must be one of 'name', 'symbol'"):
        neighborhood_layout(model, "V01", label="colour")


def test_the_path_respects_required_and_forbidden_edges(data):
    free = data.iloc[:, :60]
    first, second = criterion_table(pyggm.fit(free, engine="native"), free, "V01")["name"][1:3]
    forbidden = [("V01", second)]
    bound = pyggm.fit(free, engine="native", required=[("V01", first)], forbidden=forbidden)
    assert {first, second}.isdisjoint(criterion_table(bound, free, "V01", forbidden=forbidden)["name"])


def test_the_criterion_is_that_of_least_squares(model, data):
    path, n = criterion_table(model, data, "V01"), len(data)
    centred = data - data.mean()
    assert path["joined"][1]
    for k in range(1, len(path)):
        (rss,) = np.linalg.lstsq(centred[path["name"][1 : k + 1]], centred["V01"], rcond=None)[1]
        expected = n * log(rss / (centred["V01"] ** 2).sum()) + k * log(n) + 2 * log(comb(59, k))
        assert path["criterion"][k] == pytest.approx(expected, abs=1e-6)
    with pytest.raises(pyggm.InputError, match="excluded"):
        criterion_table(model, data, "flat")
