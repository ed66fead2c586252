"""Whole jobs. Each runs in a process of its own, so that its peak memory is its own."""

import contextlib
import io
import multiprocessing
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import pyggm
from benchmarks import datasets
from benchmarks.timing import timed


class Run(NamedTuple):
    seconds: float
    gigabytes: float  # the process's peak, the data included
    edges: int
    objective: float
    residual: float
    gradients: int
    forecast: str


def isolated(job: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), initializer=load_kernels) as pool:
        return pool.submit(job, *arguments).result()


def load_kernels() -> None:
    """A small job down the same paths as the large ones."""
    for p, n in ((600, 40), (50, 200)):
        pyggm.fit(pyggm.simulate(p, n, "factor", seed=0)[0], engine="native")


def fit(data: Any, graph: Any = None, repeats: int = 1, **options: Any) -> Run:
    with contextlib.redirect_stderr(io.StringIO()) as notices:
        seconds, model = timed(lambda: pyggm.fit(data, graph, **options), repeats)
    peak = re.search(r"VmHWM:\s*(\d+) kB", Path("/proc/self/status").read_text())
    forecast = re.search(r"should take about (\d+ \w+)", notices.getvalue())
    # On the correlation scale: tr(KS) − log det K.
    objective = -2 * model.log_likelihood / len(data) - np.log(2 * np.pi * np.var(data, axis=0)).sum()
    convergence = model.convergence
    figures = model.graph.n_edges, objective, convergence.residual, convergence.gradients
    return Run(seconds, int(peak[1]) * 1024 / 1e9, *figures, forecast[1] if forecast else "none")


def reference_graph(name: str, shuffle: int | None = None) -> tuple[np.ndarray, pyggm.Graph]:
    """`shuffle` seeds another order of the genes, which takes the solver along another path."""
    data, most = datasets.load(name), datasets.REFERENCE[name].max_neighbors
    if shuffle is not None:
        data = np.random.default_rng(shuffle).permutation(data, axis=1)
    return data, pyggm.select_graph(data, engine="native", max_neighbors=most, patience=None)


def reference_fit(name: str, solver: str, repeats: int = 1, shuffle: int | None = None) -> Run:
    run, expected = fit(*reference_graph(name, shuffle), repeats, solver=solver), datasets.REFERENCE[name]
    if run.edges != expected.edges or abs(run.objective - expected.objective) > 1e-3:
        raise AssertionError(f"{name} by {solver} gave {run}, not {expected}")
    return run


def default_bladder(engine: str) -> Run:
    return fit(datasets.load("bladder"), engine=engine)


def few_samples(n: int) -> Run:
    return fit(np.random.default_rng(1).choice(datasets.load("bladder"), n, replace=False), engine="native")


def simulated(p: int, n: int, kind: str, repeats: int = 1) -> Run:
    return fit(pyggm.simulate(p, n, kind, seed=1)[0], None, repeats, engine="native")


def fit_alone(p: int, n: int, kind: str) -> Run:
    data = pyggm.simulate(p, n, kind, seed=1)[0]
    return fit(data, pyggm.select_graph(data, engine="native"))


def given_grid(side: int) -> Run:
    data, truth = pyggm.simulate(side**2, 100, "grid", seed=1)
    return fit(data, truth.graph)


def single_cell_shaped() -> Run:
    values = pyggm.simulate(3_000, 20_000, "random", seed=1, degree=10)[0].to_numpy()
    return fit(np.maximum(values - np.quantile(values, 0.7, axis=0), 0), engine="native")


def power_law_spectrum(p: int = 4_000, n: int = 300) -> Run:
    """Variances that fall slowly over many factors give a dense graph, as large compendia do."""
    rng = np.random.default_rng(1)
    loadings = np.arange(1, n + 1)[:, None] ** -0.8 * rng.standard_normal((n, p))
    return fit(rng.standard_normal((n, n)) @ loadings, engine="native")


def dense_leukaemia(p: int = 4_000) -> Run:
    data = datasets.load("all")
    genes = np.random.default_rng(1).choice(data.shape[1], p, replace=False)
    return fit(data[:, genes], engine="native", gamma=0, max_neighbors=10)


def random_subset(seed: int) -> tuple[str, int, int, float, Run, Run]:
    """Some genes and samples of a public data set, fitted by each solver with default settings."""
    rng = np.random.default_rng(seed)
    name, gamma = list(datasets.REFERENCE)[seed % 4], (0.5, 1.0)[seed // 4 % 2]
    data = datasets.load(name)
    n, p = rng.integers(20, min(128, len(data)) + 1), rng.integers(500, min(8_000, data.shape[1]) + 1)
    data = data[np.ix_(rng.choice(len(data), n, replace=False), rng.choice(data.shape[1], p, replace=False))]
    graph = pyggm.select_graph(data, engine="native", gamma=gamma)
    return name, n, p, gamma, fit(data, graph), fit(data, graph, solver="lbfgs")


def command_line() -> tuple[float, float]:
    """Seconds for `pyggm fit` on 200 × 50 as a whole process: with no kernel compiled, and afterwards."""
    with tempfile.TemporaryDirectory() as folder:
        pyggm.simulate(50, 200, seed=1)[0].to_csv(Path(folder, "small.csv"), index=False)
        command = [sys.executable, "-m", "pyggm", "fit", "small.csv", "--variables", "columns"]
        environment = os.environ | {"NUMBA_CACHE_DIR": str(Path(folder, "cache"))}

        def run() -> None:
            options = ["--engine", "native", "-o", tempfile.mkdtemp(dir=folder)]
            subprocess.run(command + options, cwd=folder, env=environment, check=True, capture_output=True)

        return timed(run)[0], timed(run, repeats=3)[0]
