"""`pyggm fit`: from files to a folder of results."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import click
import pandas as pd

from pyggm.api import fit
from pyggm.api.options import Options
from pyggm.cli.folder import Folder, Writers
from pyggm.data import files
from pyggm.errors import InputError
from pyggm.output.tables import write_table
from pyggm.runtime import optional

_CONNECT_SECONDS = 10


def run(
    file: Path,
    output: Path,
    overwrite: bool = False,
    graphml: bool = False,
    variables: str | None = None,
    covariates: str | None = None,
    scheduler: str | None = None,
    **arguments: Any,
) -> None:
    folder = Folder(
        output, overwrite, [file, *(path for path in arguments.values() if isinstance(path, Path))]
    )
    Options.of(**arguments)  # A bad value is refused before a large file is read.
    with _connected(scheduler) as client:
        data = files.read(file, variables)
        arguments |= _side_files(data, arguments, covariates) | {"client": client, "variables": "columns"}
        model = fit(data, **arguments)
        writers: Writers = {
            "edges.tsv": partial(write_table, model.edges()),
            "nodes.tsv": partial(write_table, model.nodes().reset_index()),
            "model.pyggm": model.save,
        }
        folder.publish(writers)
    click.echo(f"{model!r}\nWrote {', '.join(writers)} to {folder.path}")


def _side_files(data: pd.DataFrame, arguments: dict[str, Any], covariates: str | None) -> dict[str, Any]:
    """The arguments that name a file, as the tables that `fit` takes."""
    columns = None if covariates is None else [column.strip() for column in covariates.split(",")]
    readers = {
        "design": partial(files.read_design, samples=data.index, columns=columns),
        "annotation": partial(files.read_annotation, names=data.columns),
        **dict.fromkeys(("graph", "required", "forbidden"), partial(files.read_graph, names=data.columns)),
    }
    tables: dict[str, Any] = {
        name: read(arguments[name]) for name, read in readers.items() if name in arguments
    }
    if columns and "design" not in tables:
        if "sample_annotation" not in data.attrs:
            raise InputError("--covariates names columns of a sample sheet. Give the sheet with --design.")
        tables["design"] = columns
    return tables


@contextmanager
def _connected(address: str | None) -> Iterator[Any]:
    if address is None:
        yield None
        return
    distributed = optional.require("distributed", "--scheduler")
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address!r}. Give the address that `dask scheduler` printed."
        ) from error
    with client:
        yield client
