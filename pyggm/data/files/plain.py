"""A plain table: which column names the rows, which describe them, and which are data."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from pyggm.data import headings
from pyggm.data.files import margins, roles
from pyggm.data.files.header import Header
from pyggm.data.files.reporting import report
from pyggm.data.files.result import headed, labelled
from pyggm.data.files.sources import Source
from pyggm.data.files.table import Table
from pyggm.data.files.values import all_whole, is_numeral
from pyggm.data.labels import listing
from pyggm.errors import InputError
from pyggm.runtime.arrays import Floats


@dataclass
class Layout:
    """The roles of a table's columns. Rows with no column to name them are numbered."""

    table: Table
    name_column: int | None
    data_columns: list[int]
    annotation_columns: list[int] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    names_could_be_data: bool = False
    sample_rows: dict[str, list[str]] = field(default_factory=dict)

    def row_names(self) -> list[str]:
        if self.name_column is None:
            return [str(i + 1) for i in range(len(self.table.values))]
        return self.table.texts(self.name_column)

    def column_names(self) -> list[str]:
        return [self.table.header[j] for j in self.data_columns]

    def values(self) -> Floats:
        if not self.data_columns:
            raise InputError(
                f"none of its columns ({listing(self.table.header)}) holds measurements. "
                "It should have one header row, and then rows with a name and numbers."
            )
        return self.table.numbers(self.data_columns, self.row_names())

    def frame(self, variables: str) -> pd.DataFrame:
        values, table, about = self.values(), self.table, self.annotation_columns
        if self.names_could_be_data and variables == "columns":
            raise InputError(
                f"the numbers in column {table.header[self.name_column or 0]!r} could be sample names or a "
                "variable. If they are names, head the column 'id'; if not, put a column of names before it."
            )
        annotation = headed([table.header[j] for j in about], [table.texts(j) for j in about])
        for note in self.notes:
            report(note)
        if variables == "rows":
            samples = {row: [cells[j] for j in self.data_columns] for row, cells in self.sample_rows.items()}
            return labelled(values.T, self.column_names(), self.row_names(), annotation, samples)
        return labelled(values, self.row_names(), self.column_names(), None, annotation)


def plain_table(source: Source, header: Header) -> Table:
    table = source.table(header, lambda column, heading: column == 0 or headings.is_identifier(heading))
    if not len(table.values):
        raise InputError("there are no rows below its header. Export the table again.")
    _require_header(table)
    return table


def lay_out(table: Table, variables: str, expected: int = 0) -> Layout:
    """Give each column its role. The first `expected` are annotation by the format's definition."""
    columns = [j for j, heading in enumerate(table.header) if heading or table.filled(j).any()]
    labels = [
        j for j in columns if roles.is_text(table, j) or roles.is_known_label(table, j, variables, columns[0])
    ]
    first = columns[0]
    unsure = False
    if first not in labels and len(columns) > 1:
        sure = not table.header[first] or roles.is_written_as_names(table, first)
        unsure = not sure and roles.could_be_names(table, columns)
        if sure or unsure:
            labels.insert(0, first)
    if len(labels) > 1 and roles.only_counts_rows(table, labels[0], labels[1]):
        columns.remove(labels.pop(0))
    candidates = [j for j in labels if not roles.DESCRIBES[variables](table.header[j])]
    name = min(
        candidates, key=lambda j: (j != columns[0], not headings.is_identifier(table.header[j])), default=None
    )
    data = sorted(set(columns) - set(labels))
    notes, sample_rows = [], {}
    if name is not None and data:
        if variables == "rows" and (sample_rows := margins.take_sample_rows(table, name, data)):
            notes.append(f"Read the rows {listing(list(sample_rows))} as annotation, not as variables.")
        if dropped := margins.drop_summary_rows(table, name, data, variables):
            notes.append(f"Left out the summary rows {listing(dropped)}.")
    aside = roles.stray_whole_columns(table, data) if variables == "rows" else []
    aside += margins.summary_columns(table, [j for j in data if j not in aside], variables)
    labels, data = sorted(labels + aside), [j for j in data if j not in aside]
    layout = Layout(table, name, data, [j for j in labels if j != name], notes, unsure, sample_rows)
    _require_headings(layout)
    layout.notes += _doubts(layout, variables, expected)
    return layout


def _require_header(table: Table) -> None:
    """Numbers serve as headings after a known corner, or if they are identifiers such as Entrez's."""
    corner, *rest = table.header
    rest = [heading for j, heading in enumerate(rest, 1) if heading and not roles.is_text(table, j)]
    if not corner or headings.is_identifier(corner) or not rest:
        return
    if not all(is_numeral(heading) or heading == "NA" for heading in rest):
        return
    if all(map(str.isdecimal, rest)) and (
        roles.counts_up(np.array(rest, dtype=float)) or not all_whole(table.values[:, 1:])
    ):
        return
    raise InputError(
        f"its first row ({listing(table.header)}) looks like data. Add a header row or, "
        "if this is the header, make its first cell 'id', above a column of row names."
    )


def _require_headings(layout: Layout) -> None:
    table = layout.table
    for column in layout.data_columns:
        if not table.header[column]:
            raise InputError(
                f"row {table.row_numbers[table.filled(column).argmax()]} has a value in column {column + 1}, "
                "which has no heading. Give it one, or quote any name in the row that contains the separator."
            )


def _doubts(layout: Layout, variables: str, expected: int) -> list[str]:
    """Say so wherever numbers were not taken as data, or might not be data."""
    table, name, data = layout.table, layout.name_column, layout.data_columns
    doubts = []
    if doubtful := [
        table.header[j]
        for j in layout.annotation_columns
        if j >= expected and (not np.isnan(table.values[:, j]).all() or (data and data[0] < j < data[-1]))
    ]:
        kind = "samples" if variables == "rows" else "variables"
        doubts.append(f"Read {listing(doubtful)} as annotation, not as {kind}.")
    if name is None:
        if variables == "rows":
            doubts.append("No column names the variables, so they are numbered. If one does, head it 'id'.")
    elif table.header[name] and not (
        headings.is_identifier(table.header[name]) or roles.is_text(table, name)
    ):
        doubts.append(
            f"Read the numbers in column {table.header[name]!r} as row names. "
            "If they are data, put a column of names before them."
        )
    return doubts
