"""What the report says: its tables, and the data that its script searches and draws."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pyggm.data.labels import by_name, locate
from pyggm.errors import InputError
from pyggm.model import GraphicalModel
from pyggm.output.labelling import label_column, shortened
from pyggm.output.tables import ENDS, SIGNIFICANT, edges_of

if TYPE_CHECKING:
    from pyggm.inference import ContrastTest

Rows = list[dict[str, Any]]

_LISTED = 25  # rows of a table
_LISTED_EXCLUDED = 500
_MODULE_HUBS = 4
# A platform's annotation can hold pages about each gene, and would make the report slow to open.
_MOST_NOTES, _LONGEST_NOTE = 8, 120
_EDGE_COLUMNS = ("partial_correlation", "q_value", "frequency", "same_gene")


class Contents:
    """Variables are numbered by their positions in the model."""

    def __init__(self, model: GraphicalModel, edges: Any, contrast: "ContrastTest | None") -> None:
        edges, sources, targets = edges_of(model, edges)
        if "partial_correlation" not in edges:
            raise InputError("edges must have a partial_correlation column, as model.edges() does.")
        self._model, self.contrast = model, contrast
        self._edges = (
            edges.filter(_EDGE_COLUMNS).assign(source=sources, target=targets).reset_index(drop=True)
        )
        self._significant = self._edges.get("q_value", pd.Series(1, self._edges.index)) <= SIGNIFICANT
        self._nodes = model.nodes().reset_index(drop=True)
        self.edge_columns = list(self._edges)
        self.names = model.names.astype(str).tolist()
        labels = label_column(model.graph)
        self.labels = [""] * len(self.names) if labels is None else _notes(labels)
        # Equal degrees and strengths are ranked by name, as they are everywhere.
        ranked = self._nodes.iloc[by_name(model.names)].sort_values(["degree", "strength"], ascending=False)
        self._ranked = ranked[ranked["degree"] > 0]

    def headlines(self) -> dict[str, int]:
        counts = {"variables": len(self.names), "samples": self._model.n_samples, "edges": len(self._edges)}
        if "q_value" in self._edges:
            counts[f"edges with q ≤ {SIGNIFICANT}"] = self._significant.sum()
        return counts | {"modules": self._nodes["module"].max(), "excluded": len(self._model.excluded)}

    def hubs(self) -> Rows:
        return _rows(self._ranked[["degree", "strength", "r_squared", "module"]].head(_LISTED))

    def modules(self) -> Rows:
        members = self._ranked.loc[self._ranked["module"] <= _LISTED, "module"]
        return [
            {"number": number, "size": len(module), "hubs": module.index[:_MODULE_HUBS].tolist()}
            for number, module in members.groupby(members)
        ]

    def strongest(self) -> Rows:
        """Probes of one gene would crowd out all else, so their edges do not count toward the limit."""
        edges = self._edges.sort_values("partial_correlation", key=abs, ascending=False, kind="stable")
        same = edges.get("same_gene", pd.Series(False, edges.index)).astype(bool)
        return _rows(edges[np.where(same, same.cumsum() <= _LISTED // 5, (~same).cumsum() <= _LISTED)])

    def excluded(self) -> Rows:
        return _rows(self._nodes.loc[self._nodes["excluded"] != "", ["excluded"]].head(_LISTED_EXCLUDED))

    def changed(self, contrast: "ContrastTest") -> Rows:
        top = contrast.top(_LISTED).dropna(subset="connection")
        return _rows(top.set_axis(locate(self._model.names, top.index, "contrast")))

    def for_script(self) -> dict[str, Any]:
        annotation = self._model.graph.annotation
        notes = [] if annotation is None else list(annotation.items())[:_MOST_NOTES]
        return {
            "names": self.names,
            "labels": self.labels,
            "notes": [[heading, _notes(column)] for heading, column in notes],
            "nodes": {heading: _compact(self._nodes[heading]) for heading in ("module", "r_squared")},
            "excluded": self._nodes["excluded"].tolist(),
            "edges": {heading: _compact(column) for heading, column in self._edges.items()},
            "significant": SIGNIFICANT,
            "first": self._first(),
        }

    def _first(self) -> int:
        """The page opens on the variable with the most significant edges, and then the most edges."""
        ends = self._edges.loc[self._significant, list(ENDS)].to_numpy().ravel()
        counts = np.bincount(ends, minlength=len(self.names))[self._ranked.index]
        return int(self._ranked.index[counts.argmax()]) if len(counts) else 0


def _rows(table: pd.DataFrame) -> Rows:
    return table.assign(variable=table.index).to_dict("records")


def _notes(column: pd.Series) -> list[str]:
    return [shortened(text, _LONGEST_NOTE) for text in column.astype("string").fillna("").tolist()]


def _compact(column: pd.Series) -> list[Any]:
    """Whole numbers as they are, and others to six figures, with null for what is missing."""
    if column.dtype.kind in "biu":
        return column.astype(np.int64).tolist()
    return [float(f"{value:.6g}") if value == value else None for value in column.astype(float).tolist()]
