"""Clocks. Machines vary, so times are also given in G: one 4000 × 4000 float64 matrix product."""

import time
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np


def timed(job: Callable[[], Any], repeats: int = 1) -> tuple[float, Any]:
    """The best of `repeats` wall-clock times in seconds, and the last result."""
    best = np.inf
    for _ in range(repeats):
        began = time.perf_counter()
        result = job()
        best = min(best, time.perf_counter() - began)
    return best, result


@cache
def unit() -> float:
    """G, in seconds."""
    matrix = np.random.default_rng(0).standard_normal((4000, 4000))
    return timed(lambda: matrix @ matrix, repeats=3)[0]
