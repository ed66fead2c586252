"""How far a graph can be believed, and what differs between conditions."""

from pyggm.inference.contrast import ContrastTest, contrast_test
from pyggm.inference.significance import edge_significance
from pyggm.inference.subsampling import stability
from pyggm.inference.validation import CrossValidation, cross_validate

__all__ = [
    "ContrastTest",
    "CrossValidation",
    "contrast_test",
    "cross_validate",
    "edge_significance",
    "stability",
]
