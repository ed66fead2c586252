"""`read`: from a path to samples × variables."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd

from pyggm.data.files import expression
from pyggm.data.files.cells import read_10x, read_h5ad
from pyggm.data.files.header import find_header
from pyggm.data.files.plain import lay_out, plain_table
from pyggm.data.files.reporting import FilePath, reading
from pyggm.data.files.sources import open_source
from pyggm.data.files.table import Table
from pyggm.data.labels import listing
from pyggm.errors import InputError


def read(path: FilePath, variables: str | None = None) -> pd.DataFrame:
    """Read a data file as a DataFrame of samples × variables, ready for `fit`.

    Parameters
    ----------
    path
        A CSV or TSV file (gzipped too), an Excel or Parquet file, a GCT file, a GEO series matrix,
        featureCounts output, a 10x folder or an h5ad file.
    variables
        "rows" or "columns": where the file has its variables (genes). A plain table needs it.

    Returns
    -------
    Float values, as stored, with distinct text labels. `attrs` tells `fit` whether they are counts, and
    holds any annotation: `pandas.DataFrame(data.attrs["annotation"])`, and likewise "sample_annotation".
    """
    if variables not in (None, "rows", "columns"):
        raise InputError(f"variables must be 'rows' or 'columns', not {variables!r}.")
    with reading(path) as file:
        return _read(file, variables)


def _read(path: Path, variables: str | None) -> pd.DataFrame:
    def defined(kind: str, lying: str, reader: Callable[[], pd.DataFrame]) -> pd.DataFrame:
        if variables not in (None, lying):
            raise InputError(f"{kind} has its variables in {lying}, not {variables}. Leave `variables` out.")
        return reader()

    path.stat()
    name = path.name.lower()
    if name.endswith(".h5ad"):
        return defined("an h5ad file", "columns", partial(read_h5ad, path))
    if name.endswith((".mtx", ".mtx.gz")) or (path.is_dir() and not name.endswith(".parquet")):
        return defined("a 10x matrix", "rows", partial(read_10x, path))
    source = open_source(path)
    if expression.is_gct(source.head):
        return defined("a GCT file", "rows", partial(expression.read_gct, source))
    if expression.is_series_matrix(source.head):
        return defined("a GEO series matrix", "rows", partial(expression.read_series_matrix, source))
    header = find_header(source.head)
    table = plain_table(source, header)
    if expression.is_feature_counts(header):
        layout = lay_out(table, "rows", expected=6)
        return defined("featureCounts output", "rows", partial(expression.read_feature_counts, layout))
    if variables is None:
        raise _both_readings(table)
    return lay_out(table, variables).frame(variables)


def _both_readings(table: Table) -> InputError:
    rows, columns = lay_out(table, "rows"), lay_out(table, "columns")
    if not rows.data_columns:
        columns.values()  # A table with no numbers has a more basic fault than its orientation.
    genes, others = rows.row_names(), columns.column_names()
    return InputError(
        "say which way the table lies, with variables= in Python or --variables on the command line.\n"
        f"  rows: {len(genes):,} variables ({listing(genes)}) in {len(rows.data_columns):,} samples; "
        f"columns: {len(others):,} variables ({listing(others)}) in {len(table.values):,} samples."
    )
