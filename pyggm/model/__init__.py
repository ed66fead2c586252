"""The fitted model, and its saved form."""

from pyggm.model.model import GraphicalModel, from_bytes, load, to_bytes

__all__ = ["GraphicalModel", "from_bytes", "load", "to_bytes"]
