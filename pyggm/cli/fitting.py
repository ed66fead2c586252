"""`pyggm fit`: from files to a folder of results."""

import inspect
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import click
import pandas as pd

from pyggm import network
from pyggm.api import fit
from pyggm.api.options import Options
from pyggm.cli import inputs
from pyggm.cli.folder import Folder, Writers
from pyggm.data.design import as_design
from pyggm.data.table import Table
from pyggm.errors import InputError, PyggmWarning
from pyggm.inference import ContrastTest, contrast_test, edge_significance, stability
from pyggm.inference.hypothesis import contrast_weights
from pyggm.model import GraphicalModel
from pyggm.output.exports import write_graphml
from pyggm.output.report import write_report
from pyggm.output.tables import ENDS, write_table
from pyggm.runtime import optional

Flags = dict[str, Any]

_CONNECT_SECONDS = 10


@dataclass(frozen=True)
class Results:
    model: GraphicalModel
    edges: pd.DataFrame
    frequencies: pd.DataFrame | None = None
    contrast: ContrastTest | None = None

    def with_frequencies(self, frequencies: pd.DataFrame) -> "Results":
        edges = self.edges.copy()
        found = edges[list(ENDS)].merge(frequencies, "left")["frequency"].fillna(0)
        last = edges.columns.get_loc("q_value" if "q_value" in edges else "partial_correlation")
        edges.insert(last + 1, "frequency", found)
        return replace(self, edges=edges, frequencies=frequencies)

    def writers(self, flags: Flags) -> Writers:
        model, title = self.model, f"Network of {flags['file'].absolute().name}"
        writers: Writers = {
            "edges.tsv": partial(write_table, self.edges),
            "nodes.tsv": partial(write_table, model.nodes().reset_index()),
            "model.pyggm": model.save,
            "report.html": partial(
                write_report, model, edges=self.edges, contrast=self.contrast, title=title
            ),
        }
        if "graphml" in flags:
            writers["network.graphml"] = partial(write_graphml, model, edges=self.edges)
        if self.frequencies is not None:
            writers["stability.tsv"] = partial(write_table, self.frequencies)
        if self.contrast is not None:
            writers["contrast.tsv"] = partial(write_table, self.contrast.top(None).reset_index())
        return writers


def run(flags: Flags) -> None:
    """All that can be checked is checked before the fit. Each result is published as soon as it is had."""
    sources = [flags[name] for name in ("file", *inputs.SIDE_FILES) if name in flags]
    folder = Folder(flags["output"], "overwrite" in flags, sources)
    arguments: dict[str, Any] = _for(fit, flags) | {"variables": "columns"}
    Options.of(**arguments)
    network.import_igraph_alone()
    with _connected(flags.get("scheduler")) as client:
        table = inputs.read_data(flags["file"], flags.get("variables"), flags.get("layer"))
        arguments |= inputs.read_side_files(table, flags) | {"client": client}
        hypothesis = _hypothesis(table, arguments["design"], flags) if "contrast" in flags else None
        model = fit(table, **arguments)
        results = Results(model, _edges(model, table, flags))
        folder.publish(results.writers(flags))
        with _after(folder):
            if hypothesis:
                test = contrast_test(table, **_for(contrast_test, flags) | arguments | hypothesis)
                folder.publish((results := replace(results, contrast=test)).writers(flags))
            if "stability" in flags:
                results = results.with_frequencies(stability(table, **_for(stability, flags), **arguments))
                folder.publish(results.writers(flags))
    click.echo("\n".join(repr(result) for result in (model, results.contrast) if result))
    click.echo(f"Wrote {', '.join(results.writers(flags))} to {folder.path}")


def _for(function: Callable[..., Any], flags: Flags) -> Flags:
    """The flags that are named as the function's arguments are."""
    return {name: flags[name] for name in inspect.signature(function).parameters if name in flags}


def _edges(model: GraphicalModel, table: Table, flags: Flags) -> pd.DataFrame:
    if "no_q_values" in flags:
        return model.edges()
    if "graph" in flags and "selected" not in flags and inputs.was_estimated(flags["graph"]):
        warnings.warn(
            "The graph is the result of a fit, so the q-values allow for its selection from these data. "
            "If that fit was to other samples, add --not-selected.",
            PyggmWarning,
            stacklevel=1,
        )
        flags = flags | {"selected": True}
    return edge_significance(model, table, selected=flags.get("selected"), n_jobs=flags.get("n_jobs"))


def _hypothesis(table: Table, design: Any, flags: Flags) -> dict[str, Any]:
    contrast, blocks = flags["contrast"], None
    if "versus" in flags:
        if flags["versus"] == contrast:
            raise InputError("--contrast and --versus must name different levels.")
        contrast = {contrast: 1, flags["versus"]: -1}
    contrast_weights(as_design(design, table), contrast)
    if "blocks" in flags:
        column = inputs.sample_columns(table, flags.get("design"), [flags["blocks"]])
        as_design(column, table)
        blocks = column.iloc[:, 0] if isinstance(column, pd.DataFrame) else flags["blocks"]
    return {"contrast": contrast, "blocks": blocks}


@contextmanager
def _after(folder: Folder) -> Iterator[None]:
    try:
        yield
    except BaseException:
        click.echo(f"The fit's own results are in {folder.path}.", err=True)
        raise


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
