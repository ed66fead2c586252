"""Choosing the graph: one sparse regression for each variable, stopped by the extended BIC."""

from pyggm.selection.engines import hosted_by_r
from pyggm.selection.r_workers import DRIVER_FILE
from pyggm.selection.selecting import Selection, criterion_path, select
from pyggm.selection.settings import SelectionSettings

__all__ = ["DRIVER_FILE", "Selection", "SelectionSettings", "criterion_path", "hosted_by_r", "select"]
