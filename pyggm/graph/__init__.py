"""Which variables are joined."""

from pyggm.graph.graph import DEPENDENT, Graph, adjacency_over, positions_in

__all__ = ["DEPENDENT", "Graph", "adjacency_over", "positions_in"]
