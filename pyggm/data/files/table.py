"""The cells below a header, whatever file they came from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import chain, repeat
from typing import Any

import numpy as np
import pandas as pd

from pyggm.data.files.header import Header, is_comment
from pyggm.data.files.values import as_numbers, as_text, cast
from pyggm.errors import InputError
from pyggm.runtime.arrays import Bools, Floats, Ints

# Given a column's position and heading: must its cells be kept as written, even if they look like numbers?
KeepText = Callable[[int, str], bool]


@dataclass
class Table:
    """`values` is NaN where there is no number. `text` has the columns with words, or kept as written."""

    header: list[str]
    values: Floats
    row_numbers: Ints
    decimal: str = "."
    text: dict[int, np.ndarray] = field(default_factory=dict)
    not_numbers: dict[int, Bools] = field(default_factory=dict)
    comments: list[str] = field(default_factory=list)

    def set_text(self, column: int, cells: Any) -> None:
        self.text[column] = np.array([as_text(cell) for cell in cells], dtype=object)
        self.values[:, column], self.not_numbers[column] = as_numbers(self.text[column], self.decimal)

    def texts(self, column: int) -> list[str]:
        return (
            list(self.text[column]) if column in self.text else [as_text(x) for x in self.values[:, column]]
        )

    def keep_rows(self, keep: Bools | Ints) -> None:
        if keep.dtype != bool or not keep.all():
            self.values, self.row_numbers = self.values[keep], self.row_numbers[keep]
            self.text = {column: cells[keep] for column, cells in self.text.items()}
            self.not_numbers = {column: cells[keep] for column, cells in self.not_numbers.items()}

    def filled(self, column: int) -> Bools:
        return self.text[column] != "" if column in self.text else ~np.isnan(self.values[:, column])

    def numbers(self, columns: Sequence[int], names: Sequence[str]) -> Floats:
        """The values in these columns, or an error for the first cell that is not a number."""
        faults = {j: self.not_numbers[j] for j in columns if j in self.text and self.not_numbers[j].any()}
        if faults:
            row, column = min((int(fault.argmax()), j) for j, fault in faults.items())
            count = sum(int(fault.sum()) for fault in faults.values())
            raise InputError(
                f"{self.text[column][row][:40]!r} in row {self.row_numbers[row]} ({names[row]!r}), column "
                f"{self.header[column]!r}, is not a number"
                + (f" (the first of {count:,} such cells)" if count > 1 else "")
                + f". Write numbers like -1234{self.decimal}5, and missing values as NA. "
                "The table must have a single header row."
            )
        if columns[-1] - columns[0] + 1 == len(columns):
            return self.values[:, columns[0] : columns[-1] + 1]
        return self.values[:, columns]


def from_rows(
    rows: Sequence[Sequence[Any]], header: Header, keep_text: KeepText, decimal: str = "."
) -> Table:
    """The table in the rows of a whole file, which are lists of text or of a spreadsheet's cells."""
    body = rows[header.row + 1 :]
    cells = np.full((len(body), max([len(header.names), *map(len, body)])), "", dtype=object)
    for i, row in enumerate(body):
        cells[i, : len(row)] = row
    table = _headed(header, np.empty(cells.shape, order="F"), decimal)
    for column, heading in enumerate(table.header):
        if keep_text(column, heading) or not cast(
            cells[:, column].tolist(), table.values[:, column], decimal
        ):
            table.set_text(column, cells[:, column])
    return _tidy(table)


def from_frame(frame: pd.DataFrame, header: Header, keep_text: KeepText, decimal: str = ".") -> Table:
    """The table whose columns pandas has already typed."""
    frame, text = frame.copy(deep=False), {}
    for column, (kind, heading) in enumerate(
        zip(frame.dtypes, chain(header.names, repeat("")), strict=False)
    ):
        if kind.kind not in "iuf" or keep_text(column, heading):
            text[column] = frame.iloc[:, column].to_numpy(dtype=object, na_value=None)
            frame.isetitem(column, np.zeros(len(frame)))
    values = frame.to_numpy(dtype=float, na_value=np.nan)
    table = _headed(header, np.require(values, requirements="W"), decimal)
    for column, cells in text.items():
        if decimal != ".":  # pandas types a long column in pieces, and some may have become numbers
            cells = [as_text(c).replace(".", decimal) if isinstance(c, float) else c for c in cells]
        table.set_text(column, cells)
    return _tidy(table)


def _headed(header: Header, values: Floats, decimal: str) -> Table:
    names = header.names + [""] * (values.shape[1] - len(header.names))
    return Table(names, values, np.arange(len(values)) + header.row + 2, decimal)


def _tidy(table: Table) -> Table:
    """Drop blank rows and comment lines."""
    keep = np.ones(len(table.values), dtype=bool)
    suspects = np.flatnonzero(np.isnan(table.values[:, 1:][:, -2:]).all(axis=1))
    for row in suspects[np.isnan(table.values[suspects, 1:]).all(axis=1)]:
        first = table.text[0][row] if 0 in table.text else as_text(table.values[row, 0])
        if is_comment(first):
            table.comments.append(first)
            keep[row] = False
        else:
            keep[row] = bool(first) or any(cells[row] for cells in table.text.values())
    table.keep_rows(keep)
    return table
