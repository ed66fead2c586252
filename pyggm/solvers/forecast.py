"""How long a fit will take, from the symbolic analysis and this machine's speed."""

import time

import numpy as np

from pyggm.chordal.analysis import SMALLER_FACTOR, Analysis
from pyggm.runtime import progress, threads

_LONG_SECONDS = 10
_OVERHEAD = 1.25  # for the preconditioner and step repair
_FEWEST_LONG_FLOPS = 2e11  # below this no machine needs that long, so its speed is not measured


def announce_long_fit(analysis: Analysis, gradients: float, hessian_products: float) -> None:
    flops = _OVERHEAD * (
        gradients * analysis.cost.gradient + hessian_products * analysis.cost.hessian_product
    )
    if flops < _FEWEST_LONG_FLOPS or (seconds := flops / _flops_per_second()) < _LONG_SECONDS:
        return
    duration = f"{seconds:.0f} s" if seconds < 300 else f"{seconds / 60:.0f} min"
    progress.announce(
        f"The fit should take about {duration}: its factor has a dense core of {analysis.core_size:,} "
        f"variables. To shorten it, use {SMALLER_FACTOR}."
    )


def _flops_per_second() -> float:
    matrix, shortest = np.ones((600, 600)), np.inf
    with threads.blas_threads(1):
        for _ in range(3):
            began = time.perf_counter()
            threads.share(lambda *_: matrix @ matrix)
            shortest = min(shortest, time.perf_counter() - began)
    return threads.count() * 2 * len(matrix) ** 3 / shortest
