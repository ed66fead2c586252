"""Very large sparse Gaussian graphical models."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from pyggm.errors import ConvergenceError, InputError, NoEstimateError, PyggmWarning, TooLargeError

if TYPE_CHECKING:
    from pyggm.api import fit as fit
    from pyggm.api import fit_covariance as fit_covariance
    from pyggm.api import select_graph as select_graph
    from pyggm.data.files import read as read
    from pyggm.graph import Graph as Graph
    from pyggm.inference import edge_significance as edge_significance
    from pyggm.model import GraphicalModel as GraphicalModel
    from pyggm.model import load as load
    from pyggm.simulation import simulate as simulate

# A name's module is imported on first use, so that the command line and worker processes start quickly.
_HOMES = {
    "Graph": "graph",
    "GraphicalModel": "model",
    "edge_significance": "inference",
    "fit": "api",
    "fit_covariance": "api",
    "load": "model",
    "read": "data.files",
    "select_graph": "api",
    "simulate": "simulation",
}

__all__ = ["ConvergenceError", "InputError", "NoEstimateError", "PyggmWarning", "TooLargeError"]
__all__ += list(_HOMES)


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("pyggm-sparse")
    if name not in _HOMES:
        raise AttributeError(f"module 'pyggm' has no attribute {name!r}")
    return getattr(import_module(f"pyggm.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES})
