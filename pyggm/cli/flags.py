"""The flags of `pyggm fit`. Only those that the user gave are passed on, so defaults live in the library."""

from pathlib import Path
from typing import Any

import click

FILE = click.Path(exists=True, path_type=Path)


class StepsOrAll(click.ParamType):
    name = "whole number"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int | None:
        return None if str(value).lower() == "none" else click.INT.convert(value, param, ctx)


def _flag(names: str, kind: Any, metavar: str | None, explanation: str, **more: Any) -> click.Option:
    return click.Option(names.split(), type=kind, metavar=metavar, help=explanation, **more)


def _choice(name: str, choices: str, explanation: str) -> click.Option:
    return _flag(name, click.Choice(choices.split(), case_sensitive=False), None, explanation)


def _switch(name: str, explanation: str) -> click.Option:
    return click.Option([name], is_flag=True, help=explanation)


SECTIONS = {
    "Results": [
        _flag("--output -o", click.Path(path_type=Path), "DIR", "The folder to write to.", required=True),
        _switch("--overwrite", "Replace the results of an earlier run."),
        _switch("--graphml", "Also write network.graphml, for Cytoscape."),
    ],
    "Data": [
        _choice("--variables", "rows columns", "Where the variables (genes) lie. A plain table needs it."),
        _flag("--design", FILE, "FILE", "A sample sheet of covariates to regress out, matched by name."),
        _flag("--covariates", str, "A,B", "Use only these columns of the sample sheet, or of an h5ad's obs."),
        _flag("--annotation", FILE, "FILE", "A table about the variables, such as their gene symbols."),
        _flag("--layer", str, "NAME", "The layer of an h5ad file to use in place of X."),
        _choice("--transform", "none log-cpm log1p rank", "By default only declared counts are transformed."),
        _choice("--missing", "error drop-variables drop-samples mean", "What to do about missing values."),
        _flag("--top-variable", int, "N", "Keep only the N variables that vary most."),
        _flag("--remove-factors", int, "N", "Also regress out N leading principal components."),
    ],
    "Selection": [
        _flag("--graph", FILE, "FILE", "Fit this edge list, and select nothing."),
        _choice("--method", "stepwise lasso forward-backward", "How each variable picks its neighbours."),
        _choice("--engine", "auto lars native", "R's lars, or no R. The graph is the same."),
        _flag("--gamma", float, "X", "The weight of the extended BIC's penalty. Smaller gives more edges."),
        _choice("--rule", "or and", "Join two variables if either picks the other, or only if both do."),
        _flag("--max-neighbors", int, "N", "The most picks of one variable."),
        _flag("--patience", StepsOrAll(), "N|none", "End a path after N steps without a better criterion."),
        _flag("--required", FILE, "FILE", "An edge list that must be in the graph."),
        _flag("--forbidden", FILE, "FILE", "An edge list that must not be."),
    ],
    "Fit": [
        _choice("--solver", "newton lbfgs", "Truncated Newton, or L-BFGS."),
        _flag("--tol", float, "X", "The largest gap between fitted and sample correlations on the graph."),
        _flag("--max-iter", int, "N", "The most iterations."),
        _flag("--ridge", float, "X", "Add X to the correlations' diagonal, for a graph with no estimate."),
    ],
    "Confidence": [
        _switch("--no-q-values", "Leave p_value and q_value out of edges.tsv and the report."),
        _flag(
            "--selected/--not-selected",
            None,
            None,
            "Whether --graph came from these same data.",
            default=None,
        ),
        _switch("--stability", "Select again on subsamples: adds a frequency, and stability.tsv."),
        _flag("--subsamples", click.IntRange(1), "N", "The number of subsamples."),
        _flag("--fraction", click.FloatRange(0, 1, True, True), "X", "The share of the samples in each."),
        _flag("--seed", click.IntRange(0), "N", "The seed of the subsamples and the permutations."),
    ],
    "Contrast": [
        _flag("--contrast", str, "TERM", "Test a covariate or a level, 'group[b]', into contrast.tsv."),
        _flag("--versus", str, "TERM", "The level to compare it with. By default the first by name."),
        _flag("--blocks", str, "COLUMN", "Permute only within this column's pairs or subjects."),
        _flag("--permutations", click.IntRange(1), "N", "The number of permutations."),
    ],
    "Running": [
        _flag("--n-jobs -j", int, "N", "The number of threads. By default every usable core."),
        _flag("--scheduler", str, "ADDRESS", "Select on the Dask cluster with this scheduler."),
        _flag("--progress/--no-progress", None, None, "By default, bars on a terminal.", default=None),
    ],
}

# Each of these does nothing without one of the flags that follow it.
_NEEDS = {
    "selected": ["graph"],
    **{name: ["stability"] for name in ("subsamples", "fraction")},
    **{name: ["contrast"] for name in ("versus", "blocks", "permutations")},
    "seed": ["stability", "contrast"],
    "contrast": ["design", "covariates"],
}

FLAGS = [flag for section in SECTIONS.values() for flag in section]


class Sectioned(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, flags in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl(filter(None, (flag.get_help_record(ctx) for flag in flags)), col_max=26)


def given(context: click.Context) -> dict[str, Any]:
    values = {
        name: value
        for name, value in context.params.items()
        if context.get_parameter_source(name) is click.core.ParameterSource.COMMANDLINE
    }
    for name, others in _NEEDS.items():
        if name in values and values.keys().isdisjoint(others):
            raise click.UsageError(f"--{name} needs {' or '.join(f'--{other}' for other in others)}.")
    if values.keys() >= {"graph", "stability"}:
        raise click.UsageError("--stability repeats the selection, so it cannot go with --graph.")
    return values
