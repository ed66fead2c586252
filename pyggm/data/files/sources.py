"""Text, Excel and Parquet files behind one interface."""

import warnings
from pathlib import Path
from typing import Any

import pandas as pd

from pyggm.data import headings
from pyggm.data.files.delimited import Delimited
from pyggm.data.files.header import Header, find_header, is_comment
from pyggm.data.files.reporting import report, unreadable
from pyggm.data.files.table import KeepText, Table, from_frame, from_rows
from pyggm.data.files.values import as_rows, as_text
from pyggm.data.labels import listing
from pyggm.errors import InputError
from pyggm.runtime.optional import require

_NOTES = ("note", "readme", "legend", "about", "info", "contents")
_OTHER_FORMATS = {
    ".h5": "Give Cell Ranger's matrix folder, or save it as h5ad.",
    ".loom": "Save it as h5ad.",
    ".gctx": "Save it as GCT.",
    **dict.fromkeys([".rds", ".rda", ".rdata"], "Use the R package, or save the table with write.csv."),
    **dict.fromkeys([".zip", ".tar", ".tgz", ".bz2", ".xz"], "Unpack it first."),
}


class Workbook:
    """The first sheet that holds a table."""

    def __init__(self, path: Path) -> None:
        calamine = require("python_calamine", "Reading Excel files", "python-calamine")
        try:
            with path.open("rb") as file, warnings.catch_warnings():
                warnings.filterwarnings("ignore", "The default load_merged_cells")
                book = calamine.CalamineWorkbook.from_filelike(file)
                self._cells = self._first_table(book)
        except calamine.CalamineError as error:
            raise unreadable(error) from error
        comments = sum(is_comment(as_text(row[0])) for row in self._cells)
        self.head = as_rows(self._cells[: comments + 50])

    @staticmethod
    def _first_table(book: Any) -> list[list[Any]]:
        names = sorted(book.sheet_names, key=lambda name: headings.plain(name).startswith(_NOTES))
        for i, name in enumerate(names):
            sheet = book.get_sheet_by_name(name)
            if sheet.width > 1:
                others = [other for other in names[i + 1 :] if not headings.plain(other).startswith(_NOTES)]
                if others := [other for other in others if book.get_sheet_by_name(other).width > 1]:
                    report(f"Read the sheet {name!r}, not {listing(others)}. Put first the one to read.")
                return sheet.to_python(skip_empty_area=False, preserve_errors=True)
        raise InputError(
            "no sheet holds a table of two or more columns. Put each value in a cell of its own."
        )

    def rows(self) -> list[list[str]]:
        return as_rows(self._cells)

    def table(self, header: Header, keep_text: KeepText) -> Table:
        return from_rows(self._cells, header, keep_text)


class Parquet:
    """A stored index becomes a first column with a blank heading."""

    def __init__(self, path: Path) -> None:
        arrow = require("pyarrow", "Reading Parquet files")
        try:
            self._frame = frame = pd.read_parquet(path, engine="pyarrow")
        except arrow.ArrowException as error:
            raise unreadable(error) from error
        names = [as_text(name) for name in frame.columns]
        if frame.index.names != [None] or not isinstance(frame.index, pd.RangeIndex):
            names = ["", *map(as_text, frame.index.names[1:]), *names]
            self._frame = pd.concat([frame.index.to_frame(index=False), frame.reset_index(drop=True)], axis=1)
        if not names:
            raise InputError("it is empty. Export the table again.")
        self.head = [names]

    def rows(self) -> list[list[str]]:
        return self.head + as_rows(self._frame.to_numpy(dtype=object, na_value=None))

    def table(self, header: Header, keep_text: KeepText) -> Table:
        return from_frame(self._frame, header, keep_text)


Source = Delimited | Workbook | Parquet


def open_source(path: Path) -> Source:
    suffix = path.suffix.lower()
    if suffix in _OTHER_FORMATS:
        raise InputError(f"{suffix} files are not read. {_OTHER_FORMATS[suffix]}")
    if suffix in (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"):
        return Workbook(path)
    return Parquet(path) if suffix in (".parquet", ".pq") else Delimited(path)


def read_sheet(path: Path) -> Table:
    """A table with every cell kept as written."""
    source = open_source(path)
    return source.table(find_header(source.head), lambda column, heading: True)
