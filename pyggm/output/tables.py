"""Tab-separated tables that are safe to open in a spreadsheet."""

from pathlib import Path

import pandas as pd

from pyggm.data.files.spreadsheet import guard


def write_table(table: pd.DataFrame, path: Path) -> None:
    """The columns, without the index. Numbers keep every digit."""
    columns = {guard(heading): _guarded(column) for heading, column in table.items()}
    pd.DataFrame(columns).to_csv(path, sep="\t", index=False, lineterminator="\n")


def _guarded(column: pd.Series) -> pd.Series:
    return column if column.dtype.kind in "biuf" else column.map(guard, na_action="ignore")
