"""The network around one variable."""

from typing import Any

import numpy as np
import pandas as pd

from pyggm.graph import Graph
from pyggm.model import GraphicalModel
from pyggm.output.labelling import shortened
from pyggm.output.layout import MAX_NODES, neighborhood_layout
from pyggm.output.plots.style import BACKING, GREY, INK, NEGATIVE, POSITIVE, VERBATIM, axes

Placing = tuple[complex, dict[str, Any]]  # a label's offset from its node in points, and its alignment

_MOST_LEVEL_LABELS = 12  # With more, labels point outward so that they cannot meet.
_LONGEST_INNER = 13  # characters of a label that lies among the edges


def plot_neighborhood(
    model: GraphicalModel | Graph,
    name: Any = None,
    radius: int = 1,
    *,
    max_nodes: int = MAX_NODES,
    label: str | None = None,
    ax: Any = None,
) -> Any:
    """Draw the variables within `radius` edges of one. Colour is an edge's sign, and width its strength.

    Args:
        name: a variable's name or gene symbol. By default, the variable with the most edges.
        max_nodes: beyond this many, the farthest and most weakly linked variables are left out.
        label: the annotation column to label with, or "name". By default gene symbols, if there are any.
    """
    nodes, edges, omitted = neighborhood_layout(model, name, radius, max_nodes, label)
    crowded = len(nodes) - 1 > _MOST_LEVEL_LABELS
    # Labels lie outside the unit circle, and each character takes about this share of its radius.
    margin = 1.12 + (0.04 if crowded else 0.052) * nodes["label"].str.len().max()
    height = margin if crowded else 1.3
    inches = 1.9 if crowded else 1.5
    ax = axes(ax, 2 * margin * inches, 2 * height * inches + 0.7)
    _draw_edges(ax, nodes, edges)
    central = nodes["ring"] == 0
    sizes = np.where(central, 170, 70 / np.maximum(nodes["ring"], 1))
    ax.scatter(nodes["x"], nodes["y"], sizes, np.where(central, INK, "white"), edgecolors=INK, zorder=3)
    _draw_labels(ax, nodes, set(edges["first"][edges["spoke"]]), crowded)
    remark = f" ({omitted:,} more not shown)" if omitted else "" if len(edges) else " (no edges)"
    ax.set_title(f"Neighbourhood of {nodes['label'][0]}{remark}", **VERBATIM)
    ax.set(xlim=(-margin, margin), ylim=(-height, height), aspect="equal")
    ax.set_axis_off()
    if edges["partial_correlation"].notna().any():
        _legend(ax)
    return ax


def _stroke(correlation: float) -> dict[str, Any]:
    if np.isnan(correlation):
        return {"color": GREY, "linewidth": 1.2}
    return {"color": POSITIVE if correlation > 0 else NEGATIVE, "linewidth": 0.4 + 6 * abs(correlation)}


def _draw_edges(ax: Any, nodes: pd.DataFrame, edges: pd.DataFrame) -> None:
    """Spokes are straight. The rest are paler, and bend so as to pass the centre by."""
    from matplotlib.patches import PathPatch
    from matplotlib.path import Path

    places = (nodes["x"] + 1j * nodes["y"]).to_numpy()
    for first, second, correlation, spoke in edges.itertuples(index=False):
        start, end = places[first], places[second]
        middle, across = (start + end) / 2, 0.12j * (end - start)
        bend = 0 if spoke else across if (across * middle.conjugate()).real > 0 else -across
        if abs(middle) > 0.4:
            bend = -bend
        points = [(point.real, point.imag) for point in (start, middle + bend, end)]
        curve = Path(points, [Path.MOVETO, Path.CURVE3, Path.CURVE3])
        shade = {"alpha": 0.9, "zorder": 2} if spoke else {"alpha": 0.35, "zorder": 1}
        ax.add_artist(PathPatch(curve, fill=False, **shade, **_stroke(correlation)))


def _draw_labels(ax: Any, nodes: pd.DataFrame, parents: set[int], crowded: bool) -> None:
    for number, (text, x, y) in enumerate(zip(nodes["label"], nodes["x"], nodes["y"], strict=True)):
        direction = np.exp(1j * np.arctan2(y, x))
        if number == 0:
            if len(text) <= _LONGEST_INNER:  # Otherwise the title alone names it.
                plate = {"boxstyle": "round,pad=0.35", "facecolor": INK, "edgecolor": "none"}
                ax.text(
                    0,
                    0,
                    text,
                    ha="center",
                    va="center",
                    size=9,
                    color="white",
                    bbox=plate,
                    zorder=5,
                    **VERBATIM,
                )
            continue
        if number in parents:
            text, (offset, place) = shortened(text, _LONGEST_INNER), _beside_its_spoke(direction)
        else:
            offset, place = _outward(direction) if crowded else _level(direction)
        style = {"rotation_mode": "anchor", "color": INK, "bbox": BACKING, "zorder": 4, **VERBATIM}
        ax.annotate(text, (x, y), (offset.real, offset.imag), textcoords="offset points", **place, **style)


def _level(direction: complex) -> Placing:
    side = "center" if abs(direction.real) < 0.1 else "left" if direction.real > 0 else "right"
    level = "center" if abs(direction.imag) < 0.8 else "bottom" if direction.imag > 0 else "top"
    return 7 * direction, {"ha": side, "va": level, "size": 9}


def _outward(direction: complex) -> Placing:
    side, reading = ("left", direction) if direction.real > 0 else ("right", -direction)
    return 7 * direction, {"ha": side, "va": "center", "rotation": np.angle(reading, deg=True), "size": 8}


def _beside_its_spoke(direction: complex) -> Placing:
    """Edges leave this node outward, so its label lies over the one that comes in."""
    side, reading = ("right", direction) if direction.real > 0 else ("left", -direction)
    place = {"ha": side, "va": "bottom", "rotation": np.angle(reading, deg=True), "size": 8}
    return 4 * direction + 5.5j * reading, place


def _legend(ax: Any) -> None:
    from matplotlib.lines import Line2D

    keys = [Line2D([], [], label=f"{r:+.1f}".replace("-", "−"), **_stroke(r)) for r in (-0.6, -0.2, 0.2, 0.6)]
    ax.legend(
        handles=keys,
        title="Partial correlation",
        loc="upper center",
        bbox_to_anchor=(0.5, 0.02),
        ncols=len(keys),
        frameon=False,
        fontsize=8,
        title_fontsize=8,
        columnspacing=1.2,
    )
