"""The tables of a model, and writing them so that they are safe to open in a spreadsheet."""

from pathlib import Path
from typing import Any

import pandas as pd

from pyggm.data.files.spreadsheet import guard
from pyggm.data.labels import locate
from pyggm.errors import InputError
from pyggm.graph import Graph
from pyggm.model import GraphicalModel
from pyggm.runtime.arrays import Ints

ENDS = ("source", "target")
SIGNIFICANT = 0.05  # the q-value at which pictures and the report draw the line


def graph_of(model: GraphicalModel | Graph) -> Graph:
    return model if isinstance(model, Graph) else model.graph


def edges_of(model: GraphicalModel | Graph, edges: Any) -> tuple[pd.DataFrame, Ints, Ints]:
    """The model's edge table unless the user gave one, and the positions of each row's two ends."""
    if edges is None:
        edges = model.edges()
    elif not isinstance(edges, pd.DataFrame) or not set(ENDS) <= set(edges.columns):
        raise InputError("edges must be a table with columns source and target, such as model.edges().")
    sources, targets = (locate(model.names, pd.Index(edges[end]), "edges") for end in ENDS)
    return edges, sources, targets


def write_table(table: pd.DataFrame, path: Path) -> None:
    """The columns, without the index. Numbers keep every digit."""
    columns = {guard(str(heading)): _guarded(column) for heading, column in table.items()}
    pd.DataFrame(columns).to_csv(path, sep="\t", index=False, lineterminator="\n")


def _guarded(column: pd.Series) -> pd.Series:
    return column if column.dtype.kind in "biuf" else column.map(guard, na_action="ignore")
