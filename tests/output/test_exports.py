import csv
import sys

import igraph
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pyggm
from pyggm.data.files import read_graph
from pyggm.output.tables import write_table

networkx = pytest.importorskip("networkx")


def through_graphml(model, folder, edges=None):
    pyggm.write_graphml(model, folder / "network.graphml", edges)
    return networkx.read_graphml(folder / "network.graphml")


def off_diagonal(model):
    dense = model.partial_correlation.toarray()
    np.fill_diagonal(dense, 0)
    assert dense.min() < 0 < dense.max()
    return dense


def test_every_export_holds_the_names_and_signed_weights(model, awkward, tmp_path):
    for fitted in (model, awkward):
        for graph in (pyggm.to_networkx(fitted), through_graphml(fitted, tmp_path)):
            assert list(graph) == list(fitted.names)
            assert np.array_equal(networkx.to_numpy_array(graph), off_diagonal(fitted))
        for graph in (pyggm.to_igraph(fitted), igraph.Graph.Read_GraphML(str(tmp_path / "network.graphml"))):
            assert graph.vs["name"] == list(fitted.names)
            assert np.array_equal(graph.get_adjacency(attribute="weight").data, off_diagonal(fitted))


def test_attributes_keep_their_types_and_gaps(model, tmp_path):
    for graph in (pyggm.to_networkx(model), through_graphml(model, tmp_path)):
        node = graph.nodes["V01"]
        assert (node["symbol"], node["length"], node["at_limit"]) == ("Gene1", 0, False)
        assert node["degree"] == graph.degree["V01"]
        assert "symbol" not in graph.nodes["V60"]
        assert "r_squared" not in graph.nodes["flat"]
        assert graph.nodes["flat"]["excluded"] == model.excluded["flat"]
        assert sum(same for *_, same in graph.edges(data="same_gene")) == 1


def test_a_table_of_edges_replaces_the_models(model, data, tmp_path):
    some = pyggm.edge_significance(model, data).iloc[::-3]
    expected = {frozenset(row[:2]): row.q_value for row in some.itertuples(index=False)}
    graphs = pyggm.to_networkx(model, some), through_graphml(model, tmp_path, some)
    for graph in (*graphs, pyggm.to_igraph(model, some).to_networkx(vertex_attr_hashable="name")):
        assert {frozenset(ends): q for *ends, q in graph.edges(data="q_value")} == expected


def test_exports_go_back_in_as_the_same_graph(awkward, awkward_data):
    for graph in (pyggm.to_networkx(awkward.graph), pyggm.to_igraph(awkward.graph)):
        assert (pyggm.fit(awkward_data, graph).graph.adjacency != awkward.graph.adjacency).nnz == 0


def test_an_empty_graph_of_unnamed_variables(empty, tmp_path):
    assert list(pyggm.to_networkx(empty)) == [0, 1, 2, 3]
    assert pyggm.to_igraph(empty).vs["name"] == list(through_graphml(empty, tmp_path)) == list("0123")


@given(st.lists(st.text(min_size=1).filter(str.isprintable), min_size=2, max_size=5, unique=True))
def test_graphml_keeps_any_printable_name(tmp_path_factory, names):
    graph = through_graphml(pyggm.Graph([names[:2]], names), tmp_path_factory.mktemp("graphml"))
    assert list(graph) == [name for _, name in graph.nodes(data="name")] == names
    assert graph.has_edge(*names[:2])


def test_graphml_spells_out_what_xml_cannot_hold(tmp_path):
    assert through_graphml(pyggm.Graph([("a\x01", "b\r\nc")]), tmp_path).has_edge("a\\x01", "b\r\nc")


def test_a_failed_export_leaves_the_old_file(model, tmp_path):
    (path := tmp_path / "network.graphml").write_text("earlier")
    with pytest.raises(pyggm.InputError, match="Unknown variables in edges: 'nobody'"):
        pyggm.write_graphml(model, path, pd.DataFrame({"source": ["V01"], "target": ["nobody"]}))
    with pytest.raises(pyggm.InputError, match="source and target"):
        pyggm.write_graphml(model, path, model.nodes())
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


def test_missing_networkx_is_named(model, monkeypatch):
    monkeypatch.setitem(sys.modules, "networkx", None)
    with pytest.raises(ImportError, match="pip install networkx"):
        pyggm.to_networkx(model)


def test_tables_hold_no_formula_and_read_back_exactly(awkward, tmp_path):
    edges, path = awkward.edges(), tmp_path / "edges.tsv"
    write_table(edges, path)
    with path.open(newline="", encoding="utf-8") as file:
        _, *rows = csv.reader(file, delimiter="\t")
    assert [float(row.pop(2)) for row in rows] == edges["partial_correlation"].tolist()
    assert not any(cell.startswith(tuple("=+-@")) for row in rows for cell in row)
    assert read_graph(path, awkward.names).to_numpy().tolist() == edges.iloc[:, :2].to_numpy().tolist()
