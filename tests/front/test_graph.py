"""Graphs in each form that users hold them, and what can be asked of one."""

import igraph
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import pyggm

NAMES = ["d", "b", "a", "c", "e"]
PAIRS = [("a", "b"), ("c", "b"), ("d", "c")]
MATRIX = np.array([[0, 0, 0, 1, 0], [0, 0, 1, 1, 0], [0, 1, 0, 0, 0], [1, 1, 0, 0, 0], [0, 0, 0, 0, 0]])
LABELLED = pd.DataFrame(MATRIX, NAMES, NAMES)

FORMS = {
    "pairs": PAIRS,
    "pairs repeated, reversed and looped": [*PAIRS, ("b", "a"), ("e", "e")],
    "set of sets": {frozenset(pair) for pair in PAIRS},
    "array of pairs": np.array(PAIRS),
    "edge table": pd.DataFrame(PAIRS),
    "headed edge table": pd.DataFrame([(0.5, *pair) for pair in PAIRS], columns=["weight", "From", "To"]),
    "dense": MATRIX,
    "nested lists": MATRIX.tolist(),
    "boolean triangle": np.triu(MATRIX) > 0,
    "precision": np.eye(5) - 0.2 * MATRIX,
    "sparse": sparse.csc_matrix(MATRIX),
    "sparse with a stored zero": sparse.coo_array(([1, 1, 1, 0], ([0, 1, 1, 0], [3, 2, 3, 4])), shape=(5, 5)),
    "labelled matrix": LABELLED.loc[sorted(NAMES), NAMES[::-1]],
    "labelled part": LABELLED.iloc[:4, :4],
    "matrix with headings only": LABELLED.loc[NAMES[::-1], NAMES[::-1]].reset_index(drop=True),
    "named igraph": igraph.Graph.TupleList(PAIRS),
    "unnamed igraph": igraph.Graph.Adjacency(MATRIX.tolist()),
    "Graph": pyggm.Graph(PAIRS),
    "unnamed Graph": pyggm.Graph(MATRIX),
}


@pytest.mark.parametrize("form", FORMS)
def test_forms(fit, form):
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 5)), columns=NAMES)
    graph = fit(data, FORMS[form]).graph
    assert np.array_equal(graph.adjacency.toarray(), MATRIX)
    assert (graph.n_edges, graph.engine) == (3, None)


@pytest.mark.parametrize("kind", ["Graph", "DiGraph", "MultiGraph"])
def test_networkx(kind):
    networkx = pytest.importorskip("networkx")
    assert np.array_equal(pyggm.Graph(getattr(networkx, kind)(PAIRS), NAMES).adjacency.toarray(), MATRIX)


@pytest.mark.parametrize(
    "edges",
    [
        [(7157, 1), (1, 672)],
        [("7157", "1"), ("672", "1")],
        pd.DataFrame([(7157, 1, 0.5), (1, 672, 0.1)]).values[:, :2],
    ],
)
@pytest.mark.parametrize("names", [[672, 7157, 1], ["672", "7157", "1"]])
def test_numbers_as_names(edges, names):
    assert pyggm.Graph(edges, names).adjacency.toarray().tolist() == [[0, 0, 1], [0, 0, 1], [1, 1, 0]]


def test_two_pairs_are_not_a_matrix():
    assert (
        pyggm.Graph([(0, 1), (1, 2)]).n_edges
        == pyggm.Graph(np.array([(0, 1), (1, 2)]), range(4)).n_edges
        == 2
    )
    assert pyggm.Graph(np.ones((2, 2)), ["x", "y"]).n_edges == 1


@pytest.mark.parametrize(
    ("edges", "message"),
    [
        ([("a", "z")], "data lack: 'z'"),
        ([(0, 1)], "data lack: 0, 1"),
        (np.ones((4, 4)), "4 unnamed vertices, but there are 5"),
        (np.ones((5, 3)), "square"),
        (np.full((5, 5), np.nan), "missing values"),
        (["a", "b"], "pairs of names"),
        ([("a", "b"), ("c",)], "pairs of names"),
        ("edges.tsv", "must be a Graph"),
        (pd.DataFrame({"source": ["a"]}), "two columns"),
    ],
)
def test_bad_graphs(edges, message):
    with pytest.raises(pyggm.InputError, match=message):
        pyggm.Graph(edges, NAMES)


def test_queries():
    graph = pyggm.Graph(PAIRS, NAMES)
    assert graph.cliques() == [("a", "b"), ("b", "c"), ("c", "d"), ("e",)]
    assert graph.neighbors("a", radius=2) == ["b", "c"]
    assert sorted(graph.neighbors(["a", "d"])) == ["b", "c"]
    assert graph.shortest_path("d", "a") == ["d", "c", "b", "a"]
    assert graph.shortest_path("a", "a") == ["a"]
    assert graph.shortest_path("a", "e") == []
    assert graph.nodes().degree.to_dict() == {"d": 1, "b": 2, "a": 1, "c": 2, "e": 0}
    with pytest.raises(pyggm.InputError, match="Unknown variables: 'z'"):
        graph.neighbors("z")


@given(
    st.lists(st.tuples(st.sampled_from("abcdefgh"), st.sampled_from("abcdefgh"))), st.permutations("abcdefgh")
)
def test_paths_agree_with_networkx_in_any_order(edges, names):
    networkx = pytest.importorskip("networkx")
    graph, reference = pyggm.Graph(edges, names), networkx.empty_graph("abcdefgh")
    reference.add_edges_from(edges)
    distances = networkx.single_source_shortest_path_length(reference, "a")
    assert set(graph.neighbors("a", 2)) == {name for name, steps in distances.items() if 0 < steps <= 2}
    path = graph.shortest_path("a", "h")
    assert len(path) == distances.get("h", -1) + 1
    assert all(map(reference.has_edge, path, path[1:]))
    assert path == pyggm.Graph(edges, sorted(names)).shortest_path("a", "h")
    assert set(map(frozenset, graph.cliques())) == set(map(frozenset, networkx.find_cliques(reference)))


def test_a_bare_array_takes_a_graph_by_order_only_if_it_has_one(fit):
    data = np.random.default_rng(0).normal(size=(20, 5))
    assert np.array_equal(fit(data, pyggm.Graph(PAIRS, NAMES)).graph.adjacency.toarray(), MATRIX)
    with pytest.raises(pyggm.InputError, match="data lack"):
        fit(data[:, :4], pyggm.Graph(PAIRS))
