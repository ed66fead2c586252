"""Names of variables and samples: making them, finding them, and quoting them in messages."""

from typing import Any

import numpy as np
import pandas as pd

from pyggm.errors import InputError
from pyggm.runtime.arrays import Ints

_QUOTED = 5


def as_labels(labels: Any) -> pd.Index:
    """Whole numbers stay whole numbers, and all else becomes text, so that labels sort and can be saved."""
    if isinstance(labels, str):
        labels = [labels]
    index = labels if isinstance(labels, pd.Index) else pd.Index(list(labels), tupleize_cols=False)
    if index.inferred_type not in ("integer", "string") or index.hasnans:
        return pd.Index([str(label) for label in index])
    if index.inferred_type == "integer" and index.dtype != np.int64:
        index = index.astype(np.int64)
    return index if index.name is None else index.rename(None)


def are_positions(labels: pd.Index) -> bool:
    """Whether the labels are 0, 1, 2, ..., as those of a bare array are."""
    return labels.dtype.kind == "i" and labels.equals(pd.RangeIndex(len(labels)))


def find(labels: pd.Index, wanted: pd.Index) -> Ints:
    """Where each wanted label is, or -1. The number 7157 and the text "7157" are the same name."""
    if (labels.dtype.kind == "i") != (wanted.dtype.kind == "i"):
        labels, wanted = labels.astype(str), wanted.astype(str)
    return labels.get_indexer(wanted)


def locate(names: pd.Index, wanted: Any, argument: str = "") -> Ints:
    """The positions of one name or of several, all of which must be known."""
    wanted = as_labels(wanted if pd.api.types.is_list_like(wanted) else [wanted])
    positions = find(names, wanted)
    if (positions < 0).any():
        where = f" in {argument}" if argument else ""
        raise InputError(
            f"Unknown variables{where}: {listing(wanted[positions < 0].unique())}. "
            f"The variables are named {listing(names)}."
        )
    return positions


def by_name(names: pd.Index) -> Ints:
    """Positions in order of name. Working in this order makes results independent of the input's."""
    return np.arange(len(names)) if names.is_monotonic_increasing else names.argsort()


def listing(labels: Any) -> str:
    """The first few labels, and how many more there are."""
    first = labels[:_QUOTED]
    more = f" and {len(labels) - _QUOTED:,} more" if len(labels) > _QUOTED else ""
    return ", ".join(repr(label) if isinstance(label, str) else str(label) for label in first) + more


def counted(count: int | np.integer, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
