"""Where to draw things. No drawing library is needed here, so R's plots use it too."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import reverse_cuthill_mckee

from pyggm import network
from pyggm.data.settings import whole_number
from pyggm.graph import Graph
from pyggm.model import GraphicalModel
from pyggm.output.labelling import labels_for, position_of
from pyggm.output.tables import graph_of
from pyggm.runtime.arrays import Floats, Ints

MAX_NODES = 60
_NARROWEST_INNER_WEDGE = 1 / 20  # of the circle, so that the first ring's labels keep apart


class Layout(NamedTuple):
    """A neighbourhood in rings: its centre at the origin, and the outermost ring on the unit circle."""

    nodes: pd.DataFrame  # name, label, ring, x, y, degree; the centre first
    edges: (
        pd.DataFrame
    )  # first and second (rows of `nodes`, from 0), partial_correlation (NaN if unfitted), spoke
    omitted: int  # variables within the radius that there was no room for


def neighborhood_layout(
    model: GraphicalModel | Graph,
    name: Any = None,
    radius: int = 1,
    max_nodes: int = MAX_NODES,
    label: str | None = None,
) -> Layout:
    """The variables around `name`, by default the largest hub.

    Each hangs from its strongest link to the ring within, an edge that is marked as a `spoke`.
    """
    graph, weights = graph_of(model), weights_of(model)
    degrees = np.diff(graph.adjacency.indptr).astype(np.int64)
    centre = graph.kept[degrees[graph.kept].argmax()] if name is None else position_of(graph, name, label)
    radius, max_nodes = whole_number(radius, "radius", 1), whole_number(max_nodes, "max_nodes", 1)
    # In order of name, so that the picture does not depend on the order of the input's columns.
    reached = network.within(graph.adjacency, np.array([centre]), radius)
    reached[1:] = reached[1:][graph.names[reached[1:]].argsort()]
    links = network.induced(weights, reached)
    shown, parents, rings = _strongest_tree(abs(links), max_nodes)
    links, variables = network.induced(links, shown), reached[shown]
    places = np.exp(1j * _angles(parents, links)) * rings / max(rings.max(), 1)
    nodes = {
        "name": graph.names[variables],
        "label": labels_for(graph, variables, label),
        "ring": rings,
        "x": places.real,
        "y": places.imag,
        "degree": degrees[variables],
    }
    first, second, values = network.upper_triangle(links)
    values = values * (np.nan if model is graph else 1)
    edges = {
        "first": first,
        "second": second,
        "partial_correlation": values,
        "spoke": parents[second] == first,
    }
    return Layout(pd.DataFrame(nodes), pd.DataFrame(edges), len(reached) - len(shown))


def weights_of(model: GraphicalModel | Graph) -> sparse.csr_array:
    """The partial correlations, or ones for a graph that has not been fitted."""
    return model.adjacency.astype(float) if isinstance(model, Graph) else model.partial_correlation


def banded_order(matrix: sparse.csr_array) -> Ints:
    """The vertices in an order that keeps neighbours close."""
    return reverse_cuthill_mckee(matrix, symmetric_mode=True) if matrix.nnz else np.arange(matrix.shape[0])


def _strongest_tree(strengths: sparse.csr_array, most: int) -> tuple[Ints, Ints, Ints]:
    """Breadth first from vertex 0: the vertices, each one's parent among them, and its ring.

    Where a ring does not fit, it keeps the paths from the centre with the largest product of strengths.
    """
    vertices, parents, rings = np.array([0]), np.array([-1]), np.array([0])
    start, products = 0, np.ones(1)
    while start < len(vertices) < most:
        onward = sparse.coo_array(strengths[vertices[start:]])
        offers = pd.DataFrame({"parent": onward.row, "vertex": onward.col})
        offers["product"] = onward.data * products[onward.row]
        offers = offers[~offers["vertex"].isin(vertices)].sort_values(
            "product", ascending=False, kind="stable"
        )
        taken = offers.drop_duplicates("vertex").head(most - len(vertices))
        parents = np.append(parents, start + taken["parent"])
        rings = np.append(rings, np.full(len(taken), rings[-1] + 1))
        start, products = len(vertices), taken["product"].to_numpy()
        vertices = np.append(vertices, taken["vertex"])
    return vertices, parents, rings


def _angles(parents: Ints, links: sparse.csr_array) -> Floats:
    """Leaves get equal wedges, and a parent the middle of its children's. Linked siblings sit close."""
    count = len(parents)
    leaves = (~np.isin(np.arange(count), parents)).astype(float)
    for vertex in range(count - 1, 0, -1):
        leaves[parents[vertex]] += leaves[vertex]
    wedges = np.where(parents == 0, np.maximum(leaves, _NARROWEST_INNER_WEDGE * leaves[0]), leaves)
    wedges[0] = max(wedges[parents == 0].sum(), 1)
    order, middles = 1 + banded_order(links[1:, 1:]), np.full(count, wedges[0] / 2)
    for parent in range(count):
        children = order[parents[order] == parent]
        widths = wedges[children]
        middles[children] = middles[parent] + np.cumsum(widths) - (widths + widths.sum()) / 2
    return np.pi / 2 - 2 * np.pi * middles / wedges[0]
