"""What all the plots share."""

from typing import Any

from pyggm.runtime.optional import require

# From Okabe and Ito's palette, which colour-blind readers can tell apart.
POSITIVE, NEGATIVE = "#D55E00", "#0072B2"
INK, GREY, PALE = "#222222", "#777777", "#C4C4C4"

# Users' text is never typeset: $x$ stays $x$.
VERBATIM: dict[str, Any] = {"parse_math": False, "usetex": False}
# Keeps a label legible where it crosses lines. An outline would stop it being text in a PDF or SVG.
BACKING = {"boxstyle": "round,pad=0.1", "facecolor": "white", "edgecolor": "none", "alpha": 0.8}


def axes(ax: Any, width: float = 5.0, height: float = 3.6) -> Any:
    """The user's axes, or new ones of this size in inches."""
    if ax is None:
        _, ax = require("matplotlib.pyplot", "Plotting").subplots(
            figsize=(width, height), layout="constrained"
        )
        ax.spines[["top", "right"]].set_visible(False)
    return ax


def whole_ticks(axis: Any) -> None:
    from matplotlib.ticker import MaxNLocator

    axis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
