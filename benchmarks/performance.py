"""The tables of docs/performance.md. Each function measures one, beside its peers and its own G."""

import platform
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import threadpoolctl

import pyggm
from benchmarks import bridge, corners, datasets, jobs, pages, peers, selection
from benchmarks.jobs import isolated
from benchmarks.timing import timed, unit
from pyggm.runtime import threads

PAGE, CORNERS_PAGE = "docs/performance.md", "docs/timings.md"


def publish(name: str, header: Sequence[str], rows: Iterable[Sequence[object]], note: str = "") -> None:
    pages.write(
        PAGE, name, f"{pages.table(header, rows)}\n\n{note} G was {unit():.2f} s.".replace("\n ", "\n")
    )


def seconds(value: float) -> str:
    return (
        f"{value:,.0f} s" if value >= 100 else f"{value:.3g} s" if value >= 0.1 else f"{value * 1e3:.2g} ms"
    )


def in_g(value: float) -> str:
    return f"{value / unit():.3g} G"


def peer(run: peers.PeerRun | None) -> str:
    return f"{seconds(run.seconds)} ({run.edges:,} edges)" if run else f"unfinished at {peers.CAP_SECONDS} s"


def machine() -> None:
    blas = threadpoolctl.ThreadpoolController().select(user_api="blas").info()[0]
    models = [
        line for line in Path("/proc/cpuinfo").read_text().splitlines() if line.startswith("model name")
    ]
    processor = models[0].partition(": ")[2] if models else platform.machine()
    description = (
        f"{threads.count()} cores ({processor}), Python {platform.python_version()}, NumPy {np.__version__}, "
        f"{blas['internal_api']} {blas['version']} with its {blas.get('architecture', 'default')} kernels."
    )
    pages.write(PAGE, "machine", description)


def selecting() -> None:
    loop, huge = selection.plain_lars_loop(), selection.huge_mb()
    rivals = {
        "bladder": ("plain lars loop, one core", loop),
        "all": ('`huge(method = "mb", lambda = 0.6)`', huge),
    }
    rows = []
    for name in datasets.REFERENCE:
        for engine in ("native", "lars"):
            ours = selection.reference(name, engine, repeats=3 if engine == "native" else 1)
            rival, theirs = rivals.get(name, ("", 0))
            if rival:
                rival += f": {seconds(theirs)}" if theirs else ": reached its time cap"
            ratio = f"{theirs / ours.seconds:,.0f}×" if theirs else ""
            rows.append((name, engine, f"{ours.edges:,}", seconds(ours.seconds), rival, ratio))
    note = f"On bladder, two cores are {selection.two_core_speedup():.2f}× as fast as one."
    publish("selecting", ("data", "engine", "edges", "time", "peer", "our lead"), rows, note)


def growth() -> None:
    results = selection.growth()
    rows = [(f"{p:,}", seconds(time), f"{peak / 1e6:,.0f} MB") for p, time, peak in results]
    note = "Time grows as p^{:.2f}, and memory as p^{:.2f}.".format(*selection.exponents(results))
    publish("growth", ("p", "time", "memory beyond the data"), rows, note)


def fitting() -> None:
    rows = []
    for name in datasets.REFERENCE:
        for solver in ("newton", "lbfgs"):
            run = isolated(jobs.reference_fit, name, solver, 3 if name == "golub" else 1)
            figures = f"{run.objective:.5f}", f"{run.residual:.0e}", run.gradients
            rows.append((name, solver, *figures, seconds(run.seconds), in_g(run.seconds)))
    data, graph = jobs.reference_graph("golub")
    shuffled = sorted(isolated(jobs.reference_fit, "bladder", "newton", 1, seed).seconds for seed in range(7))
    note = (
        f"With bladder's genes in seven random orders, Newton takes from {in_g(shuffled[0])} to "
        f"{in_g(shuffled[-1])}, with a median of {in_g(shuffled[3])}.\n"
        f"glasso, given golub's graph and no penalty: {peer(peers.glasso(data, graph=graph.adjacency))}."
    )
    publish("fitting", ("data", "solver", "objective", "residual", "gradients", "time", "in G"), rows, note)


def whole_jobs() -> None:
    listed = {
        "bladder, all defaults, lars": (jobs.default_bladder, "lars"),
        "bladder, all defaults, native": (jobs.default_bladder, "native"),
        "six of bladder's samples": (jobs.few_samples, 6),
        "random graph, p = 50, n = 200": (jobs.simulated, 50, 200, "random", 5),
        "scale-free, p = 100,000, n = 100": (jobs.simulated, 100_000, 100, "scale-free"),
        "cohort: factor kind, p = 20,000, n = 500": (jobs.simulated, 20_000, 500, "factor"),
        "the cohort's fit alone": (jobs.fit_alone, 20_000, 500, "factor"),
        "single-cell shaped: 70% zeros, p = 3,000, n = 20,000": (jobs.single_cell_shaped,),
        "dense: slowly falling spectrum, p = 4,000, n = 300": (jobs.power_law_spectrum,),
        "dense: 4,000 genes of ALL, `gamma=0, max_neighbors=10`": (jobs.dense_leukaemia,),
        "a given 1000 × 1000 grid, n = 100 (fit only)": (jobs.given_grid, 1000),
    }
    rows = []
    for label, job in listed.items():
        run = isolated(*job)
        figures = seconds(run.seconds), in_g(run.seconds), f"{run.gigabytes:.2f} GB", run.forecast
        rows.append((label, f"{run.edges:,}", *figures))
    publish("whole-jobs", ("job", "edges", "time", "in G", "peak memory", "fit's forecast"), rows)


def start_up() -> None:
    runs = zip(("first run after installing", "later runs"), jobs.command_line(), strict=True)
    publish(
        "start-up",
        ("`pyggm fit`, whole process", "time", "in G"),
        [(k, seconds(t), in_g(t)) for k, t in runs],
    )


def subsets() -> None:
    rows = []
    for seed in range(20):
        name, n, p, gamma, *runs = jobs.random_subset(seed)
        if abs(runs[0].objective - runs[1].objective) > 1e-3:
            raise AssertionError(f"the solvers disagree on subset {seed}: {runs}")
        results = (f"{seconds(run.seconds)} ({run.gradients})" for run in runs)
        rows.append((name, f"{n} × {p:,}", gamma, f"{runs[0].edges:,}", *results))
    publish("subsets", ("from", "n × p", "gamma", "edges", "Newton (gradients)", "L-BFGS (gradients)"), rows)


def graphical_lasso() -> None:
    rows, penalty = [], 0.3
    for p in (250, 500, 1_000, 2_000):
        data = pyggm.simulate(p, 200, "random", seed=1)[0]
        ours = jobs.fit(data, repeats=3, engine="native")
        theirs = peers.glasso(data, penalty), peers.scikit_learn(data, penalty)
        rows.append((f"{p:,}", peer(peers.PeerRun(ours.seconds, ours.edges)), *map(peer, theirs)))
    publish("graphical-lasso", ("p", "pyggm", "glasso", "scikit-learn"), rows)


@contextmanager
def _r_package() -> Iterator[bridge.Installed]:
    with tempfile.TemporaryDirectory() as folder:
        package = bridge.install(Path(folder))
        bridge.warm_up(package)
        yield package


def r_bridge() -> None:
    with _r_package() as package:
        cases = {"native, all cores": ("native", -1), "lars, `n_jobs = 1`": ("lars", 1)}
        rows = [(label, *map(seconds, bridge.overhead(package, *case))) for label, case in cases.items()]
    publish(
        "r-bridge", ("bladder, a session's first call", "Python", "R", "reticulate starting Python"), rows
    )


def every_function() -> None:
    pages.write(CORNERS_PAGE, "python", corners.table(corners.python_calls()))
    pages.write(CORNERS_PAGE, "command-line", corners.table(corners.command_line()))
    with _r_package() as package:
        times = bridge.export_times(package)
    rows = [
        (name, *(f"{each[p]:.3f}" if p in each else "" for p in corners.SIZES))
        for name, each in times.items()
    ]
    pages.write(CORNERS_PAGE, "r", pages.table(("call", *(f"s at p = {p:,}" for p in corners.SIZES)), rows))


def reading() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        pyggm.simulate(20_000, 500, "chain", seed=1)[0].T.add_prefix("s").to_csv(path, index_label="gene")
        readers = {
            "`pyggm.read`": lambda: pyggm.read(path, variables="rows"),
            "`pandas.read_csv`": lambda: pd.read_csv(path, index_col=0),
        }
        rows = [(name, seconds(timed(reader, repeats=3)[0])) for name, reader in readers.items()]
    publish("reading", ("a 20,000 × 500 CSV file", "time"), rows)


SECTIONS = (
    machine, selecting, growth, fitting, subsets, whole_jobs, start_up, reading, graphical_lasso, r_bridge,
    every_function,
)  # fmt: skip
