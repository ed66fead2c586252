"""Differential connection against differential expression."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pyggm.data.settings import whole_number
from pyggm.output.labelling import labels_for
from pyggm.output.plots.style import BACKING, GREY, INK, NEGATIVE, PALE, POSITIVE, VERBATIM, axes
from pyggm.output.tables import SIGNIFICANT

if TYPE_CHECKING:
    from pyggm.inference import ContrastTest

_MOST_VECTOR_POINTS = 2000
_LABEL_SPACING = 0.05  # of the axes' height


def plot_contrast(
    result: "ContrastTest", *, q: float = SIGNIFICANT, top: int = 10, label: str | None = None, ax: Any = None
) -> Any:
    """Draw each variable's differential connection against its differential expression, as t statistics.

    Args:
        result: what `contrast_test` returned.
        q: variables with a q-value up to this are coloured.
        top: label this many of those whose connection differs, the most significant first.
    """
    ax, table = axes(ax, 5.8, 4.8), result.table.reset_index(drop=True).dropna(subset="connection_t")
    connected, expressed = table["connection_q_value"] <= q, table["expression_q_value"] <= q
    groups = {
        "Neither": (~connected & ~expressed, PALE),
        "Expression only": (expressed & ~connected, NEGATIVE),
        "Connection": (connected, POSITIVE),
    }
    for meaning, (members, colour) in groups.items():
        many = members.sum() > _MOST_VECTOR_POINTS
        look = {"s": 4 if many else 14, "color": colour, "alpha": 0.5 if many else 0.85, "rasterized": many}
        points = table.loc[members, ["expression_t", "connection_t"]].to_numpy().T
        ax.scatter(*points, linewidths=0, label=f"{meaning} ({members.sum():,})", **look)
    for line in (ax.axhline, ax.axvline):
        line(0, color=GREY, linewidth=0.5, zorder=0)
    ranked = table.loc[table["connection_t"][connected].abs().nlargest(whole_number(top, "top", 0)).index]
    _label(ax, ranked.assign(label=labels_for(result.graph, ranked.index.to_numpy(), label)))
    ax.set(xlabel="Differential expression (t)", ylabel="Differential connection (t)")
    place = {"loc": "lower center", "bbox_to_anchor": (0.5, 1), "ncols": 3, "frameon": False}
    spacing = {"fontsize": 9, "title_fontsize": 9, "handletextpad": 0, "columnspacing": 1}
    for key in ax.legend(title=f"Different at q ≤ {q:g}", **place, **spacing).legend_handles:
        key.set(sizes=[25], alpha=1)
    return ax


def _label(ax: Any, chosen: pd.DataFrame) -> None:
    """Labels stand in the corners that a rising cloud leaves empty, with a line to each point."""
    for sign in (1, -1):
        side = chosen[sign * chosen["connection_t"] > 0].sort_values("connection_t", ascending=sign < 0)
        heights = 0.5 + sign * (0.47 - _LABEL_SPACING * np.arange(len(side)))
        line = {"arrowstyle": "-", "color": GREY, "linewidth": 0.4, "relpos": (sign > 0, 0.5), "shrinkB": 3}
        style = {"ha": "left" if sign > 0 else "right", "va": "center", "size": 8, "color": INK, **VERBATIM}
        for row, height in zip(side.itertuples(), heights, strict=True):
            point, place = (row.expression_t, row.connection_t), (0.5 - 0.48 * sign, height)
            ax.annotate(row.label, point, place, "data", "axes fraction", line, bbox=BACKING, **style)
