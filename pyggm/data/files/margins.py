"""What stands around a plain table's measurements: summaries of them, and rows about the samples."""

from itertools import takewhile

import numpy as np

from pyggm.data import headings
from pyggm.data.files.result import headed
from pyggm.data.files.summaries import summaries
from pyggm.data.files.table import Table
from pyggm.data.files.values import all_whole, as_text

# A spreadsheet's totals, and the reads that HTSeq and STAR could not assign.
_SUMMARY_ROWS = {"total", "totals", "grand total", "sum", "average", "mean"} | {
    *("__no_feature", "__ambiguous", "__too_low_aqual", "__not_aligned", "__alignment_not_unique"),
    *("n_unmapped", "n_multimapping", "n_nofeature", "n_ambiguous"),
}


def take_sample_rows(table: Table, name_column: int, data: list[int]) -> dict[str, list[str]]:
    """Remove rows such as "batch", above or below the variables, that hold a few whole numbers."""
    names, rows = table.texts(name_column), range(len(table.values))

    def is_about_samples(row: int) -> bool:
        values = table.values[row, data]
        return (
            headings.describes_samples(names[row])
            and all_whole(values)
            and 2 <= len(np.unique(values[~np.isnan(values)])) <= len(values) / 2
            and not any(table.not_numbers[j][row] for j in data if j in table.text)
        )

    found = sorted({row for end in (rows, reversed(rows)) for row in takewhile(is_about_samples, end)})
    taken = headed([names[i] for i in found], [list(map(as_text, table.values[i])) for i in found])
    table.keep_rows(~np.isin(np.arange(len(names)), found))
    return taken


def drop_summary_rows(table: Table, name_column: int, data: list[int], variables: str) -> list[str]:
    """Remove them, and return their names."""
    names = table.texts(name_column)
    summary = summaries(table.values.T, np.array(data), np.arange(len(names)), names, variables == "columns")
    summary |= np.array([name.casefold().rstrip(":") in _SUMMARY_ROWS for name in names], bool)
    table.keep_rows(~summary)
    return [names[i] for i in np.flatnonzero(summary)]


def summary_columns(table: Table, data: list[int], variables: str) -> list[int]:
    rows, columns = np.arange(len(table.values)), np.array(data, np.int64)
    found = summaries(table.values, rows, columns, [table.header[j] for j in data], variables == "rows")
    return columns[found].tolist()
