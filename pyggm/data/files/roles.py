"""Evidence that a column of a plain table is not measurements."""

import numpy as np

from pyggm.data import headings
from pyggm.data.files.table import Table
from pyggm.data.files.values import all_whole, is_failed_number, is_numeral, is_padded
from pyggm.runtime.arrays import Floats

DESCRIBES = {"rows": headings.describes_variables, "columns": headings.describes_samples}


def is_known_label(table: Table, column: int, variables: str, first: int) -> bool:
    """By its heading. But fractions under "protein", or under the fly gene "run", are measurements."""
    heading = table.header[column]
    if headings.is_identifier(heading):
        names_rows = column == first and (variables == "rows" or not headings.is_gene(heading))
        return names_rows or all_whole(table.values[:, column])
    return DESCRIBES[variables](heading) and (variables == "rows" or all_whole(table.values[:, column]))


def is_text(table: Table, column: int) -> bool:
    """Whether the column is words, and not numbers with some cells gone wrong or marked "ND"."""
    if column not in table.text or not table.not_numbers[column].any():
        return False
    cells = table.text[column][table.not_numbers[column]]
    words = [cell for cell in cells if not (is_numeral(cell) or is_failed_number(cell))]
    numerals = np.count_nonzero(~np.isnan(table.values[:, column]) | table.not_numbers[column]) - len(words)
    # Names are expected in the first column, and some may well look like numbers.
    allowed = 3 if column == 0 else 1 if len(set(words)) > 2 else 0.1
    return int(numerals) < allowed * len(words)


def _are_identifiers(table: Table, column: int) -> bool:
    values = table.values[:, column]
    values = values[~np.isnan(values)]
    return all_whole(values) and len(np.unique(values)) > 0.99 * len(values)


def is_written_as_names(table: Table, column: int) -> bool:
    """Numbers like 007, or like 101, 102, 103."""
    return counts_up(table.values[:, column]) or any(map(is_padded, table.texts(column)))


def could_be_names(table: Table, columns: list[int]) -> bool:
    """Whether the first column's numbers are whole and distinct as no others are, under an unlike heading."""
    heading, *others = (table.header[j].rstrip("0123456789") for j in columns)
    return (
        heading not in others
        and not headings.is_quantity(heading)
        and _are_identifiers(table, columns[0])
        and not any(_are_identifiers(table, j) for j in columns[1:])
    )


def counts_up(values: Floats) -> bool:
    return len(values) > 2 and bool((np.diff(values) == 1).all())


def only_counts_rows(table: Table, first: int, second: int) -> bool:
    """R and pandas write row numbers under a blank heading, before the real names."""
    values, heading = table.values[:, first], table.header[second]
    if (
        headings.plain(table.header[first]) not in ("", "unnamed0", "index")
        or not (np.diff(values) > 0).all()
    ):
        return False
    if values[0] <= 1 and counts_up(values):
        return headings.is_identifier(heading) or len(set(table.texts(second))) > 0.9 * len(values)
    return headings.is_identifier(heading) and not headings.is_symbol(heading) and is_text(table, second)


def stray_whole_columns(table: Table, data: list[int]) -> list[int]:
    """A few columns of varied whole numbers among samples of fractions are identifiers or positions."""
    top = table.values[:50, data]
    whole = np.flatnonzero(((top == np.rint(top)) | np.isnan(top)).all(axis=0))
    if len(top) < 10 or 4 * len(whole) > len(data):
        return []
    varied = (i for i in whole if len(set(top[:, i][top[:, i] > 0])) > 0.8 * len(top))
    return [data[i] for i in varied if all_whole(table.values[:, data[i]])]
