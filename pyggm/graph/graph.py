"""An undirected graph over named variables."""

from collections import Counter
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from pyggm import network
from pyggm.data.annotation import gene_symbols
from pyggm.data.labels import are_positions, as_labels, by_name, counted, find, listing, locate
from pyggm.data.settings import whole_number
from pyggm.errors import InputError
from pyggm.graph import summary
from pyggm.graph.forms import Edges, as_edges
from pyggm.runtime.arrays import Bools, Floats, Ints

DEPENDENT = "exactly dependent on its neighbours"


class Graph(summary.Summarized):
    """Which variables are joined. `select_graph` makes one from data, and `Graph(edges)` from any other form.

    Attributes:
        names: the variables, in the input's order.
        adjacency: a symmetric, boolean sparse matrix with an empty diagonal.
        annotation: a row for each variable, or None.
        settings: the arguments of the selection, as resolved. Empty for a graph that was given.
        required: like `adjacency`, for the edges that the selection was told to include.
        reasons: `excluded`, as a dict by position.
        at_limit: whether each variable's selection stopped at max_neighbors.
    """

    names: pd.Index
    adjacency: sparse.csr_array
    annotation: pd.DataFrame | None
    settings: dict[str, Any]
    required: sparse.csr_array
    reasons: dict[int, str]
    at_limit: Bools
    _ordered = True  # The names are in the order of some data's variables, and not merely sorted.

    def __init__(self, edges: Any, names: Any = None) -> None:
        if names is None:
            edges = _edges_of(edges, None, "edges")
            names, self._ordered = edges.names, not edges.named
        names = as_labels(names)
        if not names.is_unique:
            raise InputError(f"The names of a graph must differ: {listing(names[names.duplicated()])}.")
        vars(self).update(vars(self.assemble(names, adjacency_over(names, edges, "edges"))))

    @classmethod
    def assemble(
        cls,
        names: pd.Index,
        adjacency: sparse.csr_array,
        annotation: pd.DataFrame | None = None,
        reasons: dict[int, str] | None = None,
        settings: dict[str, Any] | None = None,
        at_limit: Bools | None = None,
        required: sparse.csr_array | None = None,
    ) -> "Graph":
        """From parts that are already checked. `reasons` maps the positions of excluded variables to why."""
        graph = cls.__new__(cls)
        graph.names, graph.adjacency, graph.annotation = names, adjacency, annotation
        graph.reasons, graph.settings = dict(sorted((reasons or {}).items())), settings or {}
        graph.at_limit = np.zeros(len(names), bool) if at_limit is None else at_limit
        graph.required = sparse.csr_array(adjacency.shape, dtype=bool) if required is None else required
        return graph

    @property
    def n_edges(self) -> int:
        return int(self.adjacency.nnz) // 2

    @property
    def engine(self) -> str | None:
        """What selected the graph, "lars" or "native". None for a graph that was given."""
        return self.settings.get("engine")

    @property
    def excluded(self) -> pd.Series:
        """The variables that could not be modelled, and why."""
        names = self.names[list(self.reasons)].rename("name")
        return pd.Series(list(self.reasons.values()), names, name="reason", dtype=str)

    @cached_property
    def kept(self) -> Ints:
        """The positions of the variables that are not excluded, in order of name."""
        order = by_name(self.names)
        return order[~np.isin(order, list(self.reasons))]

    def edges(self) -> pd.DataFrame:
        """A row for each edge: `source`, `target`, and their annotation."""
        return self.edge_table(self.adjacency, None)

    def nodes(self) -> pd.DataFrame:
        """A row for each variable: `degree`, `at_limit`, `excluded`, and its annotation."""
        return self.node_table({})

    def cliques(self) -> list[tuple[Any, ...]]:
        """The maximal cliques, largest first. A variable with no edge is a clique of one."""
        names = self.names[self.kept].tolist()
        cliques = network.maximal_cliques(network.induced(self.adjacency, self.kept))
        return [tuple(names[vertex] for vertex in clique) for clique in cliques]

    def neighbors(self, name: Any, radius: int = 1) -> list[Any]:
        """The other variables within `radius` edges of one variable or of several, nearest first."""
        centres = np.unique(locate(self.names, name))
        reached = network.within(self.adjacency, centres, whole_number(radius, "radius", 0))
        return self.names[reached[len(centres) :]].tolist()

    def shortest_path(self, source: Any, target: Any) -> list[Any]:
        """The variables along a path with the fewest edges, or an empty list if there is no path."""
        return self.path_by_length(self.adjacency, source, target)

    def path_by_length(self, lengths: sparse.csr_array, source: Any, target: Any) -> list[Any]:
        order = by_name(self.names)
        start, end = np.argsort(order)[locate(self.names, [source, target])]
        return self.names[order[network.shortest_path(network.induced(lengths, order), start, end)]].tolist()

    def edge_table(self, weights: sparse.csr_array, heading: str | None) -> pd.DataFrame:
        """A symmetric matrix's entries, largest first if they have a heading. `source` is first by name."""
        order = by_name(self.names)
        first, second, values = network.upper_triangle(network.induced(weights, order))
        ranking = slice(None) if heading is None else np.argsort(-np.abs(values), kind="stable")
        ends = {"source": order[first[ranking]], "target": order[second[ranking]]}
        columns: dict[str, Any] = {end: self.names[positions] for end, positions in ends.items()}
        if heading is not None:
            columns[heading] = values[ranking]
        if self.annotation is not None:
            if (symbols := gene_symbols(self.annotation)) is not None:
                genes = pd.factorize(symbols)[0]
                source, target = genes[ends["source"]], genes[ends["target"]]
                columns["same_gene"] = (source == target) & (source >= 0)
            for label, column in self.annotation.items():
                columns |= {f"{end}_{label}": column.array[positions] for end, positions in ends.items()}
        return pd.DataFrame(columns)

    def node_table(self, measures: dict[str, Floats]) -> pd.DataFrame:
        reasons = np.full(len(self.names), "", object)
        reasons[list(self.reasons)] = list(self.reasons.values())
        columns = {"degree": self._degrees, **measures, "at_limit": self.at_limit, "excluded": reasons}
        for label, column in () if self.annotation is None else self.annotation.items():
            while label in columns or label == "name":
                label = f"annotation_{label}"
            columns[label] = column.array
        return pd.DataFrame(columns, index=self.names.rename("name"))

    @property
    def _degrees(self) -> Ints:
        return np.diff(self.adjacency.indptr).astype(np.int64)

    def exclusions(self) -> str:
        """The excluded variables counted by reason, or nothing if there are none."""
        kinds = Counter(
            "copy of another" if why.startswith("copy of") else why for why in self.reasons.values()
        )
        return ", ".join(f"{kind}: {count:,}" for kind, count in kinds.most_common())

    def facts(self) -> summary.Facts:
        """The lines of the summary."""
        degrees, settings, facts = self._degrees, self.settings, {}
        if self.n_edges:
            hubs = self.kept[np.argsort(-degrees[self.kept], kind="stable")[:5]]
            facts["degree"] = f"mean {degrees[self.kept].mean():.1f}, largest {degrees.max():,}"
            facts["hubs"] = ", ".join(f"{self.names[hub]} ({degrees[hub]})" for hub in hubs if degrees[hub])
        if settings:
            facts["selection"] = "{method}, gamma {gamma:g}, {rule} rule, {engine} engine".format(**settings)
        if limited := np.count_nonzero(self.at_limit):
            facts["at limit"] = (
                f"{counted(limited, 'variable')} reached max_neighbors={settings['max_neighbors']}"
            )
        if settings and not self.n_edges:
            facts["no edges"] = "the variables may be independent or the samples too few; try a smaller gamma"
        if self.reasons:
            facts["excluded"] = f"{len(self.reasons):,} ({self.exclusions()})"
        return facts

    def _title(self) -> str:
        return f"Graph of {counted(len(self.names), 'variable')} and {counted(self.n_edges, 'edge')}"


def _edges_of(graph: Any, size: int | None, argument: str) -> Edges:
    if isinstance(graph, Graph):
        first, second, _ = network.upper_triangle(graph.adjacency)
        return Edges(graph.names, first, second)
    return graph if isinstance(graph, Edges) else as_edges(graph, size, argument)


def positions_in(names: pd.Index, graph: Graph) -> Ints:
    """Where each of a graph's variables is among the names, or -1. If either has none, order decides."""
    if graph.names.equals(names):
        return np.arange(len(names))
    positions = find(names, graph.names)
    unnamed = (are_positions(names) and graph._ordered) or are_positions(graph.names)
    return (
        np.arange(len(names))
        if unnamed and len(graph.names) == len(names) and positions.min() < 0
        else positions
    )


def adjacency_over(names: pd.Index, graph: Any, argument: str) -> sparse.csr_array:
    """Any form of graph as a boolean adjacency matrix over these variables."""
    edges = _edges_of(graph, len(names), argument)
    if edges.named:
        positions = positions_in(names, graph) if isinstance(graph, Graph) else find(names, edges.names)
        ends = np.concatenate([edges.first, edges.second])
        if len(unknown := np.unique(ends[positions[ends] < 0])):
            raise InputError(
                f"{argument} names {counted(len(unknown), 'variable')} that the data lack: "
                f"{listing(edges.names[unknown])}. The variables are named {listing(names)}."
            )
        return network.from_pairs(positions[edges.first], positions[edges.second], len(names))
    if len(edges.names) != len(names):
        raise InputError(
            f"{argument} has {len(edges.names):,} unnamed vertices, but there are {len(names):,} variables."
        )
    return network.from_pairs(edges.first, edges.second, len(names))
