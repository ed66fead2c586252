"""The whole graph at a glance."""

from typing import Any

import numpy as np
from scipy import sparse

from pyggm import network
from pyggm.data.labels import counted
from pyggm.errors import InputError
from pyggm.graph import Graph
from pyggm.model import GraphicalModel
from pyggm.output.labelling import labels_for
from pyggm.output.layout import banded_order, weights_of
from pyggm.output.plots.style import INK, NEGATIVE, PALE, POSITIVE, VERBATIM, axes, whole_ticks
from pyggm.output.tables import graph_of
from pyggm.runtime.arrays import Ints

_MOST_CELLS = 200  # along a side of the sparsity pattern
_MOST_NAMED = 40
_KEY = (1.04, 0.2, 0.035, 0.6)  # the colour bar's place and size, as shares of the axes


def plot_degrees(model: GraphicalModel | Graph, *, ax: Any = None) -> Any:
    """Draw how many variables have each number of edges. Excluded variables are not counted."""
    graph = graph_of(model)
    degrees = np.diff(graph.adjacency.indptr)[graph.kept]
    values, counts = np.unique(degrees, return_counts=True)
    ax = axes(ax)
    long_tailed = counts.max() > 100 * counts.min()
    ax.bar(values, counts, width=0.85 if np.ptp(values) < 60 else 1, color=NEGATIVE, log=long_tailed)
    if long_tailed:
        ax.set_ylim(bottom=counts.min() / 2)
    else:
        whole_ticks(ax.yaxis)
    whole_ticks(ax.xaxis)
    ax.yaxis.set_major_formatter("{x:,.0f}")
    ax.set(
        xlabel="Degree", ylabel="Variables", title=f"Mean degree {degrees.mean():.1f}, largest {values[-1]:,}"
    )
    return ax


def plot_sparsity(
    model: GraphicalModel | Graph, order: str = "module", *, label: str | None = None, ax: Any = None
) -> Any:
    """Draw where the precision matrix is not zero.

    Up to 200 variables, each entry is coloured by its partial correlation. Beyond that, each cell
    is a block of the matrix, shaded by its number of edges.

    Args:
        order: "module" to put each module's variables together, or "input".
    """
    if order not in ("module", "input"):
        raise InputError(f'order must be "module" or "input", not {order!r}.')
    graph, ax = graph_of(model), axes(ax, 5.8, 5)
    p = len(graph.names)
    variables = _by_module(model) if order == "module" else np.arange(p)
    weights = network.induced(weights_of(model), variables)
    if p <= _MOST_CELLS:
        _draw_entries(ax, weights, fitted=model is not graph)
    else:
        _draw_blocks(ax, weights)
    if p <= _MOST_NAMED:
        ticks = {"labels": labels_for(graph, variables, label), "size": 9 if p <= 25 else 7, **VERBATIM}
        ax.set_xticks(np.arange(p) + 0.5, rotation=90, **ticks)
        ax.set_yticks(np.arange(p) + 0.5, **ticks)
    else:
        for axis in (ax.xaxis, ax.yaxis):
            whole_ticks(axis)
            axis.set_major_formatter("{x:,.0f}")
        ax.set_xlabel("Variables, by module" if order == "module" else "Variables")
    ax.spines[:].set_visible(True)
    ax.set_title(f"{counted(graph.n_edges, 'edge')} among {counted(p, 'variable')}")
    return ax


def _by_module(model: GraphicalModel | Graph) -> Ints:
    """The largest module first, and variables with no edge last."""
    adjacency = graph_of(model).adjacency
    modules = (
        network.modules(weights_of(model)) if isinstance(model, Graph) else model.nodes()["module"].to_numpy()
    )
    close = banded_order(adjacency)
    return close[np.lexsort((modules[close], modules[close] == 0))]


def _draw_entries(ax: Any, weights: sparse.csr_array, fitted: bool) -> None:
    from matplotlib.colors import LinearSegmentedColormap

    entries, p = np.ma.masked_equal(weights.toarray(), 0), weights.shape[0]
    top = np.abs(network.upper_triangle(weights)[2]).max(initial=0.1)
    entries[np.diag_indices(p)] = 2  # Over the top of the scale, which is drawn grey.
    # The scale jumps at zero, so that even the weakest edge differs from none.
    shades = [(0, NEGATIVE), (0.5, "#D3E7F2"), (0.5, "#F8E3D3"), (1, POSITIVE if fitted else INK)]
    colours = LinearSegmentedColormap.from_list("sign", shades).with_extremes(bad="white", over=PALE)
    image = ax.imshow(entries, colours, vmin=-top, vmax=top, extent=(0, p, p, 0), interpolation="nearest")
    if fitted:
        ax.figure.colorbar(image, ax.inset_axes(_KEY), label="Partial correlation")


def _draw_blocks(ax: Any, weights: sparse.csr_array) -> None:
    from matplotlib.colors import LinearSegmentedColormap, LogNorm

    p = weights.shape[0]
    side = -(-p // _MOST_CELLS)
    cells = -(-p // side)
    rows, columns, _ = network.upper_triangle(weights)
    counts = np.bincount(rows // side * cells + columns // side, minlength=cells**2).reshape(cells, cells)
    counts = np.maximum(counts, counts.T)
    colours = LinearSegmentedColormap.from_list("count", ["#A9CBE3", NEGATIVE, "#001A2B"])
    most, end = max(int(counts.max()), 2), cells * side
    image = ax.imshow(counts, colours, LogNorm(1, most), extent=(0, end, end, 0), interpolation="nearest")
    ticks = [tick for tick in np.outer(10 ** np.arange(8), [1, 2, 5]).ravel() if tick <= most]
    meaning = f"Edges in a block of {side:,} × {side:,}"
    bar = ax.figure.colorbar(image, ax.inset_axes(_KEY), label=meaning, ticks=ticks, format="{x:,.0f}")
    bar.minorticks_off()
    ax.set(xlim=(0, p), ylim=(p, 0))
