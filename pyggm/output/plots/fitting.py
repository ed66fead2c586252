"""How the selection and the fit went."""

from typing import Any

import numpy as np

from pyggm.model import GraphicalModel
from pyggm.output.criterion import criterion_table
from pyggm.output.plots.style import GREY, INK, NEGATIVE, POSITIVE, VERBATIM, axes, whole_ticks

_SOLVERS = {"newton": "Truncated Newton", "lbfgs": "L-BFGS"}


def plot_criterion(
    model: GraphicalModel,
    data: Any,
    name: Any,
    design: Any = None,
    *,
    forbidden: Any = None,
    label: str | None = None,
    ax: Any = None,
) -> Any:
    """Draw the extended BIC as predictors enter one variable's regression, up to `max_neighbors` of them.

    `data` and `forbidden` are those of the fit. Required neighbours are in the regression from the start.
    """
    path = criterion_table(model, data, name, design, label, forbidden)
    ax = axes(ax, max(5, 0.28 * len(path)), 4)
    criterion = path["criterion"].dropna()
    ax.plot(criterion, color=GREY, marker="o", markerfacecolor="white")
    if len(joined := criterion[path["joined"]]):
        ax.plot(joined, "o", color=NEGATIVE, label="An edge of the model")
    ring = {"color": POSITIVE, "fillstyle": "none", "markersize": 13, "markeredgewidth": 1.5}
    ax.plot(criterion.nsmallest(1), "o", label="Lowest", **ring)
    moves = [f"{'−' if move.leaves else '+'} {move.label}" for move in path[1:].itertuples()]
    slanted = {"rotation": 40, "ha": "right", "rotation_mode": "anchor", "size": 9}
    ax.set_xticks(path.index, ["none", *moves], **slanted, **VERBATIM)
    ax.set(xlabel="Predictors, in order of entry", ylabel="Change in extended BIC")
    ax.set_title(f"Selection path of {path['label'][0]}", **VERBATIM)
    ax.legend(frameon=False, fontsize=9)
    return ax


def plot_convergence(model: GraphicalModel, *, ax: Any = None) -> Any:
    """Draw the residual at each iteration. Pass the returned axes as `ax` to compare another model."""
    ax, tol = axes(ax), model.solver.tol
    residuals = np.maximum(model.convergence.residuals or [model.convergence.residual], np.finfo(float).eps)
    iterations = np.arange(1 - len(residuals), 1) + model.convergence.iterations
    earlier = len(ax.get_legend_handles_labels()[1])
    look = {"color": (NEGATIVE, POSITIVE, INK)[earlier % 3], "marker": "o" if len(residuals) <= 60 else ""}
    ax.semilogy(iterations, residuals, markersize=3.5, label=_SOLVERS[model.solver.solver], **look)
    ax.axhline(tol, color=GREY, linestyle=":", linewidth=1)
    ax.annotate("tol", (0, tol), (4, 3), ax.get_yaxis_transform(), "offset points", color=GREY, size=9)
    whole_ticks(ax.xaxis)
    ax.set(xlabel="Iteration", ylabel="Residual: largest |S − Σ| on the graph")
    ax.legend(frameon=False, fontsize=9, loc="upper right")
    return ax
