"""Very large sparse Gaussian graphical models."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from pyggm.errors import ConvergenceError, InputError, NoEstimateError, PyggmWarning, TooLargeError
from pyggm.version import VERSION

if TYPE_CHECKING:
    from pyggm.api import fit as fit
    from pyggm.api import fit_covariance as fit_covariance
    from pyggm.api import select_graph as select_graph
    from pyggm.data.files import read as read
    from pyggm.graph import Graph as Graph
    from pyggm.inference import contrast_test as contrast_test
    from pyggm.inference import cross_validate as cross_validate
    from pyggm.inference import edge_significance as edge_significance
    from pyggm.inference import stability as stability
    from pyggm.interop.annotated import fit_anndata as fit_anndata
    from pyggm.interop.estimator import SparseGGM as SparseGGM
    from pyggm.model import GraphicalModel as GraphicalModel
    from pyggm.model import load as load
    from pyggm.output.exports import to_igraph as to_igraph
    from pyggm.output.exports import to_networkx as to_networkx
    from pyggm.output.exports import write_graphml as write_graphml
    from pyggm.output.plots import plot_contrast as plot_contrast
    from pyggm.output.plots import plot_convergence as plot_convergence
    from pyggm.output.plots import plot_criterion as plot_criterion
    from pyggm.output.plots import plot_degrees as plot_degrees
    from pyggm.output.plots import plot_neighborhood as plot_neighborhood
    from pyggm.output.plots import plot_sparsity as plot_sparsity
    from pyggm.output.report import write_report as write_report
    from pyggm.simulation import simulate as simulate

__version__ = VERSION

# A name's module is imported on first use, so that the command line and worker processes start quickly.
_HOMES = {
    "Graph": "graph",
    "GraphicalModel": "model",
    "SparseGGM": "interop.estimator",
    "contrast_test": "inference",
    "cross_validate": "inference",
    "edge_significance": "inference",
    "fit": "api",
    "fit_anndata": "interop.annotated",
    "fit_covariance": "api",
    "load": "model",
    "plot_contrast": "output.plots",
    "plot_convergence": "output.plots",
    "plot_criterion": "output.plots",
    "plot_degrees": "output.plots",
    "plot_neighborhood": "output.plots",
    "plot_sparsity": "output.plots",
    "read": "data.files",
    "select_graph": "api",
    "simulate": "simulation",
    "stability": "inference",
    "to_igraph": "output.exports",
    "to_networkx": "output.exports",
    "write_graphml": "output.exports",
    "write_report": "output.report",
}

__all__ = ["ConvergenceError", "InputError", "NoEstimateError", "PyggmWarning", "TooLargeError"]
__all__ += [name for name in _HOMES if name != "SparseGGM"]  # A star import must work without scikit-learn.


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'pyggm' has no attribute {name!r}")
    return getattr(import_module(f"pyggm.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES})
