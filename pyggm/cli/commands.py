"""The commands, and their help."""

import io
import sys
from typing import Any

import click

from pyggm.cli import flags
from pyggm.cli.messages import plainly
from pyggm.version import VERSION


class Program(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with plainly():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with plainly():
            return super().invoke(ctx)


@click.group(cls=Program, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(VERSION, message="pyggm %(version)s")
def main() -> None:
    """Very large sparse Gaussian graphical models."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # Names need not be in the terminal's alphabet.
        sys.stdout.reconfigure(errors="backslashreplace")


@main.command(
    cls=flags.Sectioned,
    params=[click.Argument(["file"], type=flags.FILE), *flags.FLAGS],
    short_help="Fit a network to a data file, and write tables and a report.",
)
@click.pass_context
def fit(context: click.Context, /, **_: Any) -> None:
    """Select a graph from FILE, fit it, and write edges.tsv, nodes.tsv, model.pyggm and report.html.

    FILE is a CSV or TSV table (gzipped too), an Excel, Parquet, GCT or h5ad file, a GEO series matrix,
    featureCounts output or a 10x folder. Unless a flag says otherwise, its first choice is the default.

    \b
    For example:
      pyggm fit expression.csv --variables rows -o results
    """
    given = flags.given(context)
    from pyggm.cli.fitting import run

    run(given)


@main.command()
@click.option("-p", "p", default=5000, show_default=True, help="The number of variables.")
@click.option("-n", "n", default=200, show_default=True, help="The number of samples.")
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True, help="The random seed.")
def demo(p: int, n: int, seed: int) -> None:
    """Simulate data, fit them, and compare with the planted graph."""
    from pyggm.cli.demonstration import run

    run(p, n, seed)
