"""Choosing the graph: one sparse regression for each variable, stopped by the extended BIC."""

from pyggm.selection.selecting import Selection, criterion_path, select
from pyggm.selection.settings import SelectionSettings

__all__ = ["Selection", "SelectionSettings", "criterion_path", "select"]
