"""What to call each variable in a picture, and finding a variable by what it is called."""

from typing import Any

import numpy as np
import pandas as pd

from pyggm.data.annotation import gene_symbols
from pyggm.data.labels import as_labels, find, listing, locate
from pyggm.errors import InputError
from pyggm.graph import Graph
from pyggm.graph.summary import printable
from pyggm.runtime.arrays import Ints

LONGEST = 28  # characters of a label

_DESCRIPTIONS = ("description", "desc", "gene title", "title")


def label_column(graph: Graph, label: str | None = None) -> pd.Series | None:
    """The annotation's column `label`, or by default its gene symbols, or else its descriptions."""
    annotation = pd.DataFrame() if graph.annotation is None else graph.annotation
    if label is None:
        # An accession such as gene_id tells genes apart, but is harder to read than any name.
        labels = gene_symbols(annotation.filter(regex=r"(?i)(?<!id)(?<!ids)$"))
        for heading in annotation.columns:
            if heading.lower() in _DESCRIPTIONS:
                texts = annotation[heading].astype("string")
                # One word is a symbol, or "na". A phrase may be cut short, so the name goes in front.
                phrases = (graph.names.astype(str) + ": " + texts).where(texts.str.contains(" ", na=False))
                labels = phrases if labels is None else labels.fillna(phrases)
        return labels
    if label == "name":
        return None
    if label not in annotation:
        raise InputError(f"label must be one of {listing(['name', *annotation.columns])}, not {label!r}.")
    return annotation[label].astype("string")


def shortened(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[: longest - 1].rstrip() + "…"


def labels_for(graph: Graph, variables: Ints, label: str | None = None) -> list[str]:
    """A label for each of these distinct positions. Those that would be alike get their names too."""
    names = graph.names[variables].astype(str).tolist()
    column = label_column(graph, label)
    given = names if column is None else column.iloc[variables].fillna("").tolist()
    labels = [shortened(text or name, LONGEST) for text, name in zip(given, names, strict=True)]
    alike = pd.Index(labels).duplicated(keep=False)
    return [
        printable(text if not repeated else name if name.startswith(text.rstrip("…")) else f"{text} ({name})")
        for text, name, repeated in zip(labels, names, alike, strict=True)
    ]


def position_of(graph: Graph, name: Any, label: str | None = None) -> int:
    """The variable with this name, or else the only one with this label."""
    column = label_column(graph, label)
    if column is not None and find(graph.names, as_labels([name]))[0] < 0:
        matches = np.flatnonzero((column == str(name)).fillna(False))
        if len(matches) > 1:
            raise InputError(
                f"{name!r} stands for several variables: {listing(graph.names[matches])}. Name one."
            )
        if len(matches):
            return int(matches[0])
    return int(locate(graph.names, [name])[0])
