"""matplotlib plots. Each draws on `ax`, or on a new figure, and returns the axes."""

from pyggm.output.plots.contrast import plot_contrast
from pyggm.output.plots.fitting import plot_convergence, plot_criterion
from pyggm.output.plots.neighborhood import plot_neighborhood
from pyggm.output.plots.structure import plot_degrees, plot_sparsity

__all__ = [
    "plot_contrast",
    "plot_convergence",
    "plot_criterion",
    "plot_degrees",
    "plot_neighborhood",
    "plot_sparsity",
]
