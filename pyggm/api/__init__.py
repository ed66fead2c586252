"""The front door, and the steps behind it."""

from pyggm.api.functions import fit, fit_covariance, select_graph

__all__ = ["fit", "fit_covariance", "select_graph"]
