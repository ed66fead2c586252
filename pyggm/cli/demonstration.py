"""`pyggm demo`: the main job, on data whose graph is known."""

from time import perf_counter

import click
import numpy as np

from pyggm import network
from pyggm.api import fit, select_graph
from pyggm.model import GraphicalModel
from pyggm.simulation import Truth, simulate


def run(p: int, n: int, seed: int) -> None:
    data, truth = simulate(p, n, "scale-free", seed)
    click.echo(f"Simulated {n:,} samples of {p:,} variables, with {truth.graph.n_edges:,} planted edges.")
    start = perf_counter()
    graph = select_graph(data)
    selected = perf_counter()
    click.echo(f"Selected {graph.n_edges:,} edges in {selected - start:.1f} s.")
    model = fit(data, graph)
    click.echo(f"Fitted them in {perf_counter() - selected:.1f} s.\n\n{model!r}\n")
    click.echo(_recovery(model, truth))
    click.echo("\nFor your own data: pyggm fit FILE --variables rows -o results")


def _recovery(model: GraphicalModel, truth: Truth) -> str:
    found = model.graph.adjacency.multiply(truth.graph.adjacency)
    right, selected, planted = found.nnz // 2, model.graph.n_edges, truth.graph.n_edges
    if not right:
        return "No planted edge was recovered. Try more samples."
    *_, errors = network.upper_triangle(found.multiply(model.partial_correlation - truth.partial_correlation))
    return (
        "Recovery of the planted graph\n"
        f"  precision  {right / selected:.3f}  ({right:,} of the {selected:,} selected edges are real)\n"
        f"  recall     {right / planted:.3f}  ({right:,} of the {planted:,} planted edges were found)\n"
        f"  F1         {2 * right / (selected + planted):.3f}\n"
        f"  error      {np.abs(errors).mean():.3f}  (mean, in the partial correlations of the real edges)"
    )
