"""Text tables, plain or gzipped: their separator, their decimal mark, and their cells."""

import csv
import gzip
import re
import warnings
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import pandas as pd

from pyggm.data.files.header import Header, extent, is_comment, usual_width
from pyggm.data.files.table import KeepText, Table, from_frame, from_rows
from pyggm.data.files.values import MISSING, as_rows
from pyggm.data.labels import counted
from pyggm.errors import InputError

# pandas parses quickest, but has a cost for each column that only this many rows repay.
_TALL = 200
_HEAD_CHARACTERS = 200_000

# R's write.table writes a quote inside a name as \" where others double it.
_ESCAPED_QUOTE = re.compile(r'\\"[^\t,;\n]')
_FRACTION = re.compile(r"[-+]?\d*([.,])\d+(?:[eE][-+]?\d+)?")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")


def _open_text(path: Path) -> TextIO:
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    return opener(path, "rt", encoding="utf-8-sig")


class Delimited:
    """A text table. `head` is its first rows, from which the way it was written is worked out."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with _open_text(path) as file:
            lines = list(_first_lines(file))
            self._lines = None if file.readline() else lines
        sample = _within_budget(lines)
        self._dialect: dict[str, Any] = {
            "delimiter": _separator([line for line in sample if not is_comment(line)]),
            "skipinitialspace": True,
        }
        if any(_ESCAPED_QUOTE.search(line) for line in lines if '"' in line):
            self._dialect["escapechar"] = "\\"
        self.head = as_rows(csv.reader(sample, **self._dialect))

    def _records(self) -> Iterator[list[str]]:
        with _open_text(self.path) as file:
            yield from csv.reader(self._lines or file, **self._dialect)

    def rows(self) -> list[list[str]]:
        return as_rows(self._records())

    def table(self, header: Header, keep_text: KeepText) -> Table:
        """The cells below the header."""
        decimal = _decimal_mark(self.head[header.row + 1 :], self._dialect["delimiter"])
        if self._lines:
            table = from_rows(list(self._records()), header, keep_text, decimal)
        else:
            table = from_frame(self._parse(header, keep_text, decimal), header, keep_text, decimal)
        if "escapechar" not in self._dialect and _has_escaped_quote(table):
            self._dialect["escapechar"] = "\\"
            return self.table(header, keep_text)
        # Both parsers pad a short row, which would pass a cut file off as one with missing values.
        last = extent(header.names) - 1
        if last not in table.text or not (
            keep_text(last, header.names[last]) or table.not_numbers[last].any()
        ):
            self._refuse_short_rows(table.row_numbers[np.isnan(table.values[:, last])], last + 1)
        self._refuse_swallowed_rows(table)
        return table

    def _parse(self, header: Header, keep_text: KeepText, decimal: str) -> pd.DataFrame:
        width = max([len(header.names), *map(len, self.head[header.row + 1 :])])
        with _open_text(self.path) as file, warnings.catch_warnings():
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)
            deque(islice(csv.reader(file, **self._dialect), header.row + 1), maxlen=0)
            try:
                return pd.read_csv(
                    file,
                    header=None,
                    names=range(width),
                    converters={j: str for j, heading in enumerate(header.names) if keep_text(j, heading)},
                    na_values=MISSING,
                    keep_default_na=False,
                    skip_blank_lines=False,
                    decimal=decimal,
                    low_memory=width < 2000,
                    **self._dialect,
                )
            except pd.errors.ParserError as error:
                for number, row in enumerate(self._records(), 1):
                    if number > header.row + 1 and len(row) > width:
                        raise _ragged(number, row, width) from error
                raise _open_quote("is never closed") from error

    def _refuse_short_rows(self, suspects: Iterable[int], width: int) -> None:
        if numbers := set(suspects):
            for number, row in enumerate(islice(self._records(), max(numbers)), 1):
                if number in numbers and len(row) < width:
                    raise _ragged(number, row, width)

    def _refuse_swallowed_rows(self, table: Table) -> None:
        """A stray quote makes one cell of everything up to the next."""
        for cells in table.text.values():
            for number, cell in zip(table.row_numbers, cells, strict=True):
                if "\n" in cell and cell.count(self._dialect["delimiter"]) >= len(table.header) - 1:
                    raise _open_quote(f"in row {number} is not closed in its cell")


def _has_escaped_quote(table: Table) -> bool:
    """One that stood below the head has ended its name's quotation early, leaving the last mark behind."""
    return any("\\" in cell and cell.endswith('"') for cells in table.text.values() for cell in cells)


def _open_quote(where: str) -> InputError:
    return InputError(f'a quotation mark (") {where}. Remove it, or double it.')


def _ragged(number: int, row: list[str], width: int) -> InputError:
    return InputError(
        f"row {number} ({row[0][:40]!r}) has {counted(len(row), 'field')}, not {width:,}. "
        "Remove it if it is not data. Otherwise, check that the file is complete, and that "
        "names which contain the separator are quoted."
    )


def _first_lines(file: TextIO) -> Iterator[str]:
    """Blank lines and comments do not count, so that any number of them may come first."""
    count = 0
    while count < _TALL and (line := file.readline()):
        count += not (line.isspace() or is_comment(line))
        yield line


def _within_budget(lines: list[str]) -> list[str]:
    """In a very wide table, a few rows show all that there is to see."""
    size = beyond = 0
    for i, line in enumerate(lines):
        size += 0 if is_comment(line) else len(line)
        beyond += size > _HEAD_CHARACTERS
        # Sample metadata may stand between a GCT file's header and its numbers.
        if beyond > 3 and not lines[0].startswith("#1.3"):
            return lines[:i]
    return lines


def _separator(lines: Sequence[str]) -> str:
    """The one that cuts the most rows into the same number of fields. Spaces also occur by chance."""

    def evidence(separator: str) -> float:
        if not any(separator in line for line in lines):
            return 0
        try:
            widths = [len(row) for row in csv.reader(lines, delimiter=separator, skipinitialspace=True)]
        except csv.Error:
            return 0
        width = usual_width(widths)
        return widths.count(width) * (width > 1) * (0.5 if separator == " " else 1)

    return max("\t;,| ", key=evidence)


def _decimal_mark(rows: Sequence[Sequence[str]], separator: str) -> str:
    """The commoner mark. 1,234 and 1.234 decide nothing, since they could be thousands."""
    columns = list(islice(zip_longest(*rows, fillvalue=""), 1, 30))
    fractions = [match for column in columns for match in map(_FRACTION.fullmatch, column) if match]
    commas = [match[0] for match in fractions if match[1] == ","]
    points = [match[0] for match in fractions if match[1] == "."]
    if len(commas) > len(points) or not points:
        return "," if separator == ";" or not all(map(_GROUPED.fullmatch, commas)) else "."
    if separator != "," and all(map(_GROUPED.fullmatch, points)):
        _refuse_thousands_points(columns)
    return "."


def _refuse_thousands_points(columns: Sequence[Sequence[str]]) -> None:
    """Counts exported in German read 7, 350, 1.200."""
    for column in columns:
        grouped = next(filter(_GROUPED.fullmatch, column), None)
        if grouped and 0 < max((int(cell) for cell in column if cell.isdecimal()), default=0) < 1000:
            raise InputError(
                f"{grouped!r} stands among whole numbers, and could be a fraction or thousands. "
                "Save the table without thousands separators, or as comma-separated values."
            )
