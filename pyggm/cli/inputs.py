"""From the flags that name files and columns to the tables that the library takes."""

from pathlib import Path
from typing import Any

import pandas as pd

from pyggm.data import files
from pyggm.data.containers import as_table
from pyggm.data.files.sources import open_source
from pyggm.data.table import Table
from pyggm.errors import InputError

SIDE_FILES = ("design", "annotation", "graph", "required", "forbidden")


def read_data(file: Path, variables: str | None, layer: str | None) -> Table:
    if file.suffix.lower() == ".h5ad":  # As an AnnData it keeps its layers, and the types in .obs.
        return as_table(files.read_anndata(file), variables, layer)
    return as_table(files.read(file, variables), "columns", layer)


def read_side_files(table: Table, flags: dict[str, Any]) -> dict[str, Any]:
    """Those of `fit`'s arguments that the flags give as files or as names of columns."""
    readers = dict.fromkeys(("graph", "required", "forbidden"), files.read_graph)
    readers["annotation"] = files.read_annotation
    tables = {name: read(flags[name], table.names) for name, read in readers.items() if name in flags}
    if "covariates" in flags:
        columns = [column.strip() for column in flags["covariates"].split(",")]
        return tables | {"design": sample_columns(table, flags.get("design"), columns)}
    return tables | (
        {"design": files.read_design(flags["design"], table.samples)} if "design" in flags else {}
    )


def sample_columns(table: Table, sheet: Path | None, columns: list[str]) -> pd.DataFrame | list[str]:
    """Columns of the sample sheet, or their names for the library to find in the data's own."""
    if sheet is not None:
        return files.read_design(sheet, table.samples, columns)
    if table.sample_annotation is None:
        raise InputError("The data say nothing about their samples. Give a sample sheet with --design.")
    return columns


def was_estimated(graph: Path) -> bool:
    """Whether an edge list is the result of a fit, which may well have been to these same data."""
    return any("partial_correlation" in row for row in open_source(graph).head)
