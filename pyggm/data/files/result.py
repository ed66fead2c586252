"""The DataFrame that every format is read into."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from pyggm.data import headings
from pyggm.data.files.names import distinct, report_dates, told_apart
from pyggm.data.files.values import MISSING
from pyggm.errors import InputError

Columns = Mapping[str, Sequence[str]]

_LARGEST_DENSE = 10_000_000
_NO_ENTRY = MISSING | {"---", "-666"}


class Annotation(dict[str, dict[str, str | None]]):
    """Column → name → text. pandas compares, serialises and copies `attrs`, so a DataFrame will not do."""

    def __deepcopy__(self, memo: Any) -> "Annotation":
        return self

    def __repr__(self) -> str:
        return f"Annotation({list(self)})"


def labelled(
    values: Any,
    samples: Sequence[str],
    variables: Sequence[str],
    annotation: Columns | None = None,
    sample_annotation: Columns | None = None,
    counts: str | None = None,
) -> pd.DataFrame:
    """Samples × variables, with distinct names and all that the file says about them."""
    if not len(samples) or not len(variables):
        raise InputError("the table holds no data. Export it again.")
    report_dates(variables)
    index = pd.Index(told_apart(samples, "sample"), name="sample")
    columns = pd.Index(told_apart(variables, "variable"), name="variable")
    annotation = dict(annotation or {})
    if len(set(variables)) < len(variables) and not any(map(headings.is_symbol, annotation)):
        annotation["symbol"] = variables
    data = _frame(values).set_axis(index, axis=0).set_axis(columns, axis=1)
    attrs = {
        "oriented": True,
        "counts": counts,
        "annotation": _carrier(annotation, columns),
        "sample_annotation": _carrier(sample_annotation or {}, index),
    }
    data.attrs = {key: value for key, value in attrs.items() if value}
    return data


def headed(names: Sequence[str], columns: Sequence[Any]) -> dict[str, Any]:
    """Columns by heading, losing none to a blank or repeated one."""
    return dict(zip(distinct([name or "annotation" for name in names]), columns, strict=True))


def entries(cells: Sequence[str]) -> list[str | None]:
    return [None if cell in _NO_ENTRY else cell for cell in cells]


def _carrier(columns: Columns, names: pd.Index) -> Annotation:
    keys = names.tolist()
    return Annotation(
        {heading: dict(zip(keys, entries(cells), strict=True)) for heading, cells in columns.items()}
    )


def _frame(values: Any) -> pd.DataFrame:
    if not sparse.issparse(values):
        return pd.DataFrame(np.asarray(values, dtype=float), copy=False)
    if values.shape[0] * values.shape[1] <= _LARGEST_DENSE:
        return _frame(values.toarray())
    # DataFrame.sparse.from_spmatrix will not do: from pandas 3 on, it turns a float matrix's zeros into NaN.
    values, kind = sparse.csc_array(values), pd.SparseDtype(float, 0.0)
    blocks = (values[:, j : j + 256].astype(float).toarray(order="F") for j in range(0, values.shape[1], 256))
    columns = (pd.arrays.SparseArray(column, dtype=kind) for block in blocks for column in block.T)
    return pd.DataFrame(dict(enumerate(columns)), copy=False)
