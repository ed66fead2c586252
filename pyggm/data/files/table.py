"""The cells below a header, whatever file they came from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from pyggm.data.files.header import Header, is_comment
from pyggm.data.files.values import as_numbers, as_text
from pyggm.errors import InputError
from pyggm.runtime.arrays import Bools, Floats, Ints

# Given a column's position and heading: must its cells be kept as written, even if they look like numbers?
KeepText = Callable[[int, str], bool]


@dataclass
class Table:
    """`values` is NaN where a cell holds no number. Columns with other text, or kept as written, are in `text`."""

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
            others = sum(int(fault.sum()) for fault in faults.values()) - 1
            raise InputError(
                f"{self.text[column][row][:40]!r} in row {self.row_numbers[row]} ({names[row]!r}), column "
                f"{self.header[column]!r}, is not a number"
                + (f", nor are {others:,} other cells" if others else "")
                + f". Write numbers like -1234{self.decimal}5 and missing values as NA, below a single header row."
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
    table = _blank(header, cells.shape, decimal)
    for column, heading in enumerate(table.header):
        if keep_text(column, heading) or not _cast(cells[:, column], table.values[:, column], decimal):
            table.set_text(column, cells[:, column])
    return _tidy(table)


def from_frame(frame: pd.DataFrame, header: Header, keep_text: KeepText, decimal: str = ".") -> Table:
    """The table whose columns pandas has already typed."""
    table = _blank(header, frame.shape, decimal)
    numeric = np.array(
        [kind.kind in "iuf" and not keep_text(j, table.header[j]) for j, kind in enumerate(frame.dtypes)]
    )
    table.values[:, numeric] = frame.iloc[:, numeric].to_numpy(dtype=float, na_value=np.nan)
    for column in np.flatnonzero(~numeric):
        cells = frame.iloc[:, column].to_numpy(dtype=object, na_value=None)
        if decimal != ".":  # pandas types a long column in pieces, and some may have become numbers
            cells = [str(cell).replace(".", decimal) if isinstance(cell, float) else cell for cell in cells]
        table.set_text(int(column), cells)
    return _tidy(table)


def _blank(header: Header, shape: tuple[int, ...], decimal: str) -> Table:
    names = header.names + [""] * (shape[1] - len(header.names))
    return Table(names, np.empty(shape, order="F"), np.arange(shape[0]) + header.row + 2, decimal)


def _cast(cells: np.ndarray, out: Floats, decimal: str) -> bool:
    """The quick way, for a column of plain numbers. The cast alone would also take TRUE and 1_2."""
    if decimal != "." or not len(cells) or isinstance(cells[0], bool) or "_" in str(cells[0]):
        return False
    try:
        out[:] = cells
    except (ValueError, TypeError):
        return False
    return True


def _tidy(table: Table) -> Table:
    """Drop blank rows and comment lines."""
    keep = ~np.isnan(table.values[:, 1:]).all(axis=1)
    for row in np.flatnonzero(~keep):
        first = table.text[0][row] if 0 in table.text else as_text(table.values[row, 0])
        if is_comment(first):
            table.comments.append(first)
        else:
            keep[row] = bool(first) or any(cells[row] for cells in table.text.values())
    table.keep_rows(keep)
    return table
