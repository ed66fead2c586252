"""The network in other programs' forms: networkx, igraph and GraphML."""

import os
from collections.abc import Iterator
from typing import Any, NamedTuple

import pandas as pd

from pyggm import archive
from pyggm.graph import Graph
from pyggm.model import GraphicalModel
from pyggm.output.tables import ENDS, edges_of, graph_of
from pyggm.runtime.arrays import Ints
from pyggm.runtime.optional import require

_GRAPHML_TYPES = {"b": "boolean", "i": "long", "u": "long", "f": "double"}
# A parser would turn raw tabs and line ends into spaces, and XML has no way to hold other control characters.
_XML_TEXT = {code: ascii(chr(code))[1:-1] for code in (*range(32), 0xFFFE, 0xFFFF)}
_XML_TEXT |= str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"})
_XML_TEXT |= {code: f"&#{code};" for code in b"\t\n\r"}


class _Network(NamedTuple):
    nodes: pd.DataFrame  # attributes, indexed by name
    edges: pd.DataFrame  # attributes
    sources: Ints
    targets: Ints

    @classmethod
    def of(cls, model: GraphicalModel | Graph, edges: pd.DataFrame | None) -> "_Network":
        edges, sources, targets = edges_of(model, edges)
        annotation = graph_of(model).annotation
        on_nodes = [
            f"{end}_{heading}" for end in ENDS for heading in (() if annotation is None else annotation)
        ]
        edges = edges.drop(columns=[*ENDS, *on_nodes], errors="ignore").rename(columns=str)
        if "partial_correlation" in edges and "weight" not in edges:
            edges.insert(0, "weight", edges["partial_correlation"])
        return cls(model.nodes(), edges, sources, targets)


def _lists(table: pd.DataFrame) -> dict[Any, list[Any]]:
    """Each column as plain Python values, with None for what is missing."""
    return {
        heading: column.astype(object).where(column.notna(), None).tolist()
        for heading, column in table.items()
    }


def _records(table: pd.DataFrame) -> Iterator[dict[str, Any]]:
    columns = _lists(table)
    for _, *row in zip(range(len(table)), *columns.values(), strict=True):
        yield {heading: value for heading, value in zip(columns, row, strict=True) if value is not None}


def to_networkx(model: GraphicalModel | Graph, edges: pd.DataFrame | None = None) -> Any:
    """A `networkx.Graph` over the names, with the columns of `nodes()` and `edges()` as attributes.

    An edge's `weight` is its signed partial correlation.

    Args:
        edges: a table to use in place of `model.edges()`, such as some rows of `edge_significance`'s.
    """
    graph = require("networkx", "to_networkx").Graph()
    nodes, links, sources, targets = _Network.of(model, edges)
    graph.add_nodes_from(zip(nodes.index.tolist(), _records(nodes), strict=True))
    ends = nodes.index[sources].tolist(), nodes.index[targets].tolist()
    graph.add_edges_from(zip(*ends, _records(links), strict=True))
    return graph


def to_igraph(model: GraphicalModel | Graph, edges: pd.DataFrame | None = None) -> Any:
    """An `igraph.Graph` with vertices in the input's order, a `name` each, and `to_networkx`'s attributes."""
    import igraph

    nodes, links, sources, targets = _Network.of(model, edges)
    return igraph.Graph(
        len(nodes),
        list(zip(sources.tolist(), targets.tolist(), strict=True)),
        vertex_attrs={"name": nodes.index.astype(str).tolist(), **_lists(nodes)},
        edge_attrs=_lists(links),
    )


def write_graphml(
    model: GraphicalModel | Graph, path: str | os.PathLike[str], edges: pd.DataFrame | None = None
) -> None:
    """Write GraphML with `to_networkx`'s attributes. Nodes have their names as both `id` and `name`."""
    with archive.replacing(path) as file:
        file.writelines(line.encode() for line in _graphml(_Network.of(model, edges)))


def _graphml(network: _Network) -> Iterator[str]:
    nodes, edges, sources, targets = network
    names = nodes.index.astype(str)
    nodes, ids = pd.DataFrame({"name": names}, nodes.index).join(nodes), _xml_values(pd.Series(names))
    yield '<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    yield from _keys(nodes, "node")
    yield from _keys(edges, "edge")
    yield '<graph id="pyggm" edgedefault="undirected">\n'
    for name, *data in zip(ids, *_data(nodes, "node"), strict=True):
        yield f'<node id="{name}">{"".join(data)}</node>\n'
    for source, target, *data in zip(sources.tolist(), targets.tolist(), *_data(edges, "edge"), strict=True):
        yield f'<edge source="{ids[source]}" target="{ids[target]}">{"".join(data)}</edge>\n'
    yield "</graph>\n</graphml>\n"


def _keys(table: pd.DataFrame, owner: str) -> Iterator[str]:
    for number, (heading, column) in enumerate(table.items()):
        name, kind = str(heading).translate(_XML_TEXT), _GRAPHML_TYPES.get(column.dtype.kind, "string")
        yield f'<key id="{owner}{number}" for="{owner}" attr.name="{name}" attr.type="{kind}"/>\n'


def _data(table: pd.DataFrame, owner: str) -> Iterator[list[str]]:
    """Each column's elements. A missing or empty value has none."""
    for number, (_, column) in enumerate(table.items()):
        values = zip(_xml_values(column), column.notna().tolist(), strict=True)
        yield [
            f'<data key="{owner}{number}">{text}</data>' if known and text else "" for text, known in values
        ]


def _xml_values(column: pd.Series) -> list[str]:
    texts = map(str, column.tolist())
    if column.dtype.kind in _GRAPHML_TYPES:  # XML Schema spells these as Java does.
        return [text.lower().replace("inf", "Infinity") for text in texts]
    return [text.translate(_XML_TEXT) for text in texts]
