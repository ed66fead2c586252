"""Control of the false discovery rate."""

import numpy as np

from pyggm.runtime.arrays import Floats


def q_values(p_values: Floats) -> Floats:
    """Benjamini and Hochberg's adjustment: the lowest rate at which each test is a discovery."""
    descending = np.argsort(-p_values)
    ranks = np.arange(len(p_values), 0, -1)
    adjusted = np.empty(len(p_values))
    adjusted[descending] = np.minimum.accumulate(p_values[descending] * (len(p_values) / ranks))
    return adjusted
