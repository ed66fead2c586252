"""Selection's measurements, ours and the peers'. Times are in seconds and memory in bytes."""

import os
import subprocess
import tempfile
import tracemalloc
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import pyggm
from benchmarks import datasets
from benchmarks.timing import timed
from pyggm.selection import r_workers

_READ = """
a <- commandArgs(TRUE)
x <- matrix(readBin(a[1], "double", file.size(a[1]) / 8), as.integer(a[2]))
"""
_LARS_LOOP = """
invisible(loadNamespace("lars"))
sampled <- seq_len(as.integer(a[4]))
took <- system.time(for (i in sampled) {
  lars::lars(x[, -i], x[, i], type = "stepwise", max.steps = as.integer(a[3]), use.Gram = FALSE)
})
cat(took[["elapsed"]] * ncol(x) / length(sampled))
"""
_HUGE = """
invisible(loadNamespace("huge"))
cat(system.time(huge::huge(x, method = "mb", lambda = 0.6, verbose = FALSE))[["elapsed"]])
"""


class Measurement(NamedTuple):
    seconds: float
    edges: int


class Growth(NamedTuple):
    p: int
    seconds: float
    peak_bytes: int


def measure(data: Any, engine: str = "native", repeats: int = 1, **options: Any) -> Measurement:
    """`select_graph` with its kernels compiled. Each run of lars includes starting its workers."""
    small = np.random.default_rng(0).standard_normal((20, 40))
    for warm_up in (small, small.T):
        pyggm.select_graph(warm_up, engine=engine, gamma=0)

    def job() -> int:
        r_workers.dismiss()
        return pyggm.select_graph(data, engine=engine, progress=False, **options).n_edges

    return Measurement(*timed(job, repeats))


def reference(name: str, engine: str, repeats: int = 1, n_jobs: int | None = None) -> Measurement:
    """A public data set, with the settings under which its edge count is known."""
    expected = datasets.REFERENCE[name]
    options = {"max_neighbors": expected.max_neighbors, "patience": None, "n_jobs": n_jobs}
    measurement = measure(datasets.load(name), engine, repeats, **options)
    if measurement.edges != expected.edges:
        raise AssertionError(f"{name} gave {measurement.edges} edges with {engine}, not {expected.edges}")
    return measurement


def two_core_speedup(name: str = "bladder", repeats: int = 3) -> float:
    one, two = (reference(name, "native", repeats, n_jobs).seconds for n_jobs in (1, 2))
    return one / two


def growth(sizes: tuple[int, ...] = (10_000, 32_000, 100_000), n: int = 100) -> list[Growth]:
    """Time and peak memory (beyond the data itself) on scale-free graphs, with default settings."""
    results = []
    for p in sizes:
        data, _ = pyggm.simulate(p, n, "scale-free", seed=0)
        seconds = measure(data).seconds
        tracemalloc.start()
        pyggm.select_graph(data, engine="native", progress=False)
        results.append(Growth(p, seconds, tracemalloc.get_traced_memory()[1]))
        tracemalloc.stop()
    return results


def exponents(results: list[Growth]) -> tuple[float, float]:
    """The powers of p that time and memory grow as."""
    p, seconds, peak = np.log(results).T
    return float(np.polyfit(p, seconds, 1)[0]), float(np.polyfit(p, peak, 1)[0])


def plain_lars_loop(name: str = "bladder", sampled: int = 100) -> float:
    """lars on all the other variables, on one core: timed on `sampled` variables and scaled to them all."""
    steps = datasets.REFERENCE[name].max_neighbors
    one_core = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    return _seconds_in_r(_LARS_LOOP, name, steps, sampled, environment=one_core)


def huge_mb(name: str = "all", cap: float = 300) -> float | None:
    """`huge(method = "mb", lambda = 0.6)`, or None if it reaches the time cap."""
    try:
        return _seconds_in_r(_HUGE, name, cap=cap)
    except subprocess.TimeoutExpired:
        return None


def _seconds_in_r(
    code: str, name: str, *arguments: int, cap: float | None = None, environment: dict[str, str] | None = None
) -> float:
    data = datasets.load(name)
    with tempfile.TemporaryDirectory() as folder:
        script, values = Path(folder, "peer.R"), Path(folder, "data")
        script.write_text(_READ + code)
        data.T.tofile(values)
        command = ["Rscript", script, values, *map(str, (len(data), *arguments))]
        environment = os.environ | (environment or {})
        return float(subprocess.check_output(command, env=environment, timeout=cap))
