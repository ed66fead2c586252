"""How far a graph can be believed, and what differs between conditions."""

from pyggm.inference.significance import edge_significance

__all__ = ["edge_significance"]
