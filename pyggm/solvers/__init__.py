"""The maximum likelihood precision matrix on a given graph."""

from pyggm.solvers.descent import maximize_likelihood
from pyggm.solvers.results import Convergence, Estimate, NoCompletion
from pyggm.solvers.settings import SolverSettings

__all__ = ["Convergence", "Estimate", "NoCompletion", "SolverSettings", "maximize_likelihood"]
