"""The time and memory of every public function and command-line path, to show that none is a slow corner.

`python -m benchmarks.corners [python|command-line] [P …]` prints them. It needs Linux, for peak memory.
"""

import copy
import ctypes
import io
import pickle
import re
import subprocess
import sys
import tempfile
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import pyggm
from benchmarks import pages
from benchmarks.study import Study
from benchmarks.timing import timed

SIZES = (200, 2_000, 20_000)

Call = tuple[str, Callable[[], Any]]


class Measurements(NamedTuple):
    """Each is {name: {p: figure}}."""

    seconds: dict[str, dict[int, float]]
    megabytes: dict[str, dict[int, float]]


def python_calls(sizes: Sequence[int] = SIZES) -> Measurements:
    """Memory is the rise of the process's peak above what it held before the call.

    A first, small run is not counted. Resampling is cut to two subsamples or folds.
    """
    found = Measurements(defaultdict(dict), defaultdict(dict))
    for p in (210, *sizes):
        with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
            warnings.simplefilter("ignore", pyggm.PyggmWarning)
            study = Study(p, Path(folder))
            for group in (_reading, _preparing, _given_graphs, _fitting, _results, _outputs, _inference):
                for name, call in group(study):
                    before, seconds = _reset_peak(), timed(call)[0]
                    if p in sizes:
                        found.seconds[name][p], found.megabytes[name][p] = (
                            seconds,
                            max(_own_peak() - before, 0),
                        )
    return found


def _peak(status: str) -> float:
    return int(re.findall(r"VmHWM:\s*(\d+) kB", status)[-1]) * 1024 / 1e6


def _own_peak() -> float:
    return _peak(Path("/proc/self/status").read_text())


def _reset_peak() -> float:
    """Freed memory goes back to the system first, or a call could reuse it unseen."""
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")
    return _own_peak()


def _reading(study: Study) -> Iterator[Call]:
    yield "simulate", lambda: [pyggm.simulate(study.p, 60, kind, 0) for kind in ("grid", "factor")]
    for kind, (path, variables) in study.files.items():
        yield f"read: {kind}", partial(pyggm.read, path, variables)


def _preparing(study: Study) -> Iterator[Call]:
    """With an empty graph, a fit is all preparation."""
    prepare = partial(pyggm.fit, graph=[], progress=False)
    data = study.data
    holed = data.mask(np.random.default_rng(0).random(data.shape) < 0.01)
    yield "prepare: array", partial(prepare, data.to_numpy())
    yield "prepare: annotation, design", partial(prepare, data, annotation=study.genes, design=study.sheet)
    yield "prepare: variables in rows", partial(prepare, data.T, variables="rows")
    yield "prepare: remove_factors", partial(prepare, data, remove_factors=5)
    yield "prepare: rank", partial(prepare, data, transform="rank")
    yield "prepare: missing values", partial(prepare, holed, missing="mean")
    yield "prepare: bulk counts", partial(prepare, study.counts, transform="log-cpm")
    yield "prepare: sparse counts", partial(prepare, study.cells.X, transform="log1p")
    yield "prepare: AnnData", partial(prepare, study.cells, transform="log1p", design="batch")
    yield "prepare: top_variable", partial(prepare, study.cells, transform="log1p", top_variable=100)
    yield "prepare: a 10x folder as read", partial(prepare, pyggm.read(study.files["10x"][0]))


def _given_graphs(study: Study) -> Iterator[Call]:
    """The graph is a chain, whose fit costs next to nothing."""
    pairs = list(zip(study.data.columns[:-1], study.data.columns[1:], strict=True))
    yield "Graph", partial(pyggm.Graph, pairs)
    chain = pyggm.Graph(pairs, study.data.columns)
    forms = {
        "Graph": chain,
        "pairs": pairs,
        "table": chain.edges(),
        "sparse matrix": chain.adjacency,
        "dense matrix": chain.adjacency.toarray(),
        "networkx": pyggm.to_networkx(chain),
        "igraph": pyggm.to_igraph(chain),
    }
    for form, graph in forms.items():
        yield f"fit a chain: {form}", partial(pyggm.fit, study.data, graph)


def _fitting(study: Study) -> Iterator[Call]:
    import anndata

    data, graph, some = study.data, study.model.graph, study.model.edges()[::20]
    select = partial(pyggm.select_graph, data, engine="native")
    yield "select_graph", select
    yield "select_graph: required, forbidden", partial(select, required=some[::2], forbidden=some[1::2])
    yield "fit: the selected graph", partial(pyggm.fit, data, graph, design=study.sheet)
    scores = ((data - data.mean()) / data.std(ddof=0)).to_numpy()
    correlations = scores.T @ (scores / len(data))
    yield "fit_covariance: no edges", partial(pyggm.fit_covariance, correlations, len(data), [])
    del correlations
    yield "fit_anndata: a forest", partial(pyggm.fit_anndata, anndata.AnnData(data), graph=some)
    estimator = pyggm.SparseGGM(graph=some)
    yield "SparseGGM.fit: a forest", partial(estimator.fit, data)
    yield "SparseGGM.score, mahalanobis", lambda: (estimator.score(data), estimator.mahalanobis(data))


def _results(study: Study) -> Iterator[Call]:
    data, sheet, names = study.data, study.sheet, study.data.columns
    calls: dict[str, Callable[[Any], Any]] = {
        "repr": repr,
        "precision, partial_correlation": lambda model: (model.precision, model.partial_correlation),
        "edges": lambda model: model.edges(),
        "nodes": lambda model: model.nodes(),
        "graph.edges, graph.nodes": lambda model: (model.graph.edges(), model.graph.nodes()),
        "graph.cliques": lambda model: model.graph.cliques(),
        "graph.neighbors": lambda model: model.graph.neighbors(study.hub, 3),
        "neighborhood": lambda model: model.neighborhood(study.hub, 2),
        "shortest_path": lambda model: [model.shortest_path(study.hub, names[1], w) for w in (False, True)],
        "regression": lambda model: model.regression(study.hub),
        "covariance: 100 × 100": lambda model: model.covariance(names[:100]),
        "sample": lambda model: model.sample(60, seed=0),
        "score": lambda model: model.score(data, sheet),
        "score_samples": lambda model: model.score_samples(data, sheet),
        "mahalanobis": lambda model: model.mahalanobis(data, sheet),
        "predict": lambda model: model.predict(data, sheet),
        "pickle": lambda model: pickle.loads(pickle.dumps(model)),
        "save": lambda model: model.save(study.folder / "model.pyggm"),
    }
    yield from _on_fresh_models(study, calls)
    yield "load", partial(pyggm.load, study.folder / "model.pyggm")


def _on_fresh_models(study: Study, calls: dict[str, Callable[[Any], Any]]) -> Iterator[Call]:
    """So that no call profits from what an earlier one cached."""
    for name, call in calls.items():
        yield name, partial(call, copy.deepcopy(study.model))


def _drawn(plot: Callable[..., Any], *arguments: Any, **options: Any) -> None:
    import matplotlib.pyplot as plt

    plot(*arguments, **options).figure.savefig(io.BytesIO(), format="png")
    plt.close()


def _outputs(study: Study) -> Iterator[Call]:
    calls: dict[str, Callable[[Any], Any]] = {
        "to_igraph": pyggm.to_igraph,
        "to_networkx": pyggm.to_networkx,
        "write_graphml": lambda model: pyggm.write_graphml(model, study.folder / "network.graphml"),
        "write_report": lambda model: pyggm.write_report(model, study.folder / "report.html"),
        "plot_neighborhood": partial(_drawn, pyggm.plot_neighborhood, radius=2),
        "plot_degrees": partial(_drawn, pyggm.plot_degrees),
        "plot_sparsity": partial(_drawn, pyggm.plot_sparsity),
        "plot_convergence": partial(_drawn, pyggm.plot_convergence),
        "plot_criterion": partial(_drawn, pyggm.plot_criterion, data=study.data, name=study.hub),
    }
    yield from _on_fresh_models(study, calls)


def _inference(study: Study) -> Iterator[Call]:
    data, tests = study.data, []
    yield "edge_significance", partial(pyggm.edge_significance, study.model, data)
    yield "stability", partial(pyggm.stability, data, subsamples=2, engine="native")
    yield "cross_validate", partial(pyggm.cross_validate, data, [1], folds=2, engine="native")
    test = partial(pyggm.contrast_test, data, study.sheet, "group", engine="native")
    yield "contrast_test", lambda: tests.append(test())
    yield "plot_contrast", partial(_drawn, pyggm.plot_contrast, tests[0])


_PROGRAM = """
import atexit, pathlib
atexit.register(lambda: print(pathlib.Path("/proc/self/status").read_text()))
from pyggm.cli import main
main()
"""


def command_line(sizes: Sequence[int] = SIZES) -> Measurements:
    """The time and peak memory of the whole process. Files are fitted on a chain, unless selecting."""
    found = Measurements(defaultdict(dict), defaultdict(dict))
    for p in sizes:
        with tempfile.TemporaryDirectory() as folder:
            for name, words in _commands(Study(p, Path(folder))):
                command = [sys.executable, "-c", _PROGRAM, *map(str, words)]
                run = partial(subprocess.run, command, cwd=folder, capture_output=True, text=True)
                found.seconds[name][p], done = timed(run)
                if done.returncode:
                    raise RuntimeError(f"{name} failed: {done.stderr}")
                found.megabytes[name][p] = _peak(done.stdout)
    return found


def _commands(study: Study) -> Iterator[tuple[str, list[Any]]]:
    names, folder = study.data.columns, study.folder
    pd.DataFrame({"source": names[:-1], "target": names[1:]}).to_csv(folder / "chain.csv", index=False)
    study.sheet.to_csv(folder / "samples.csv", index_label="sample")
    study.genes.to_csv(folder / "genes.csv", index_label="probe")
    output = ["-o", "results", "--overwrite"]
    yield "--help", ["fit", "--help"]
    yield "demo", ["demo", "-p", study.p]
    for kind, (path, variables) in study.files.items():
        given = ["--graph", "chain.csv", *(["--transform", "log1p"] if kind == "h5ad" else [])]
        yield f"fit: {kind}", ["fit", path, "--variables", variables, *given, *output]
    selecting = ["fit", study.files["CSV"][0], "--variables", "rows", "--engine", "native", *output]
    yield "fit, selecting", selecting
    selecting += ["--design", "samples.csv", "--annotation", "genes.csv"]
    yield "… --design --annotation --graphml", [*selecting, "--graphml"]
    yield "… --contrast", [*selecting, "--contrast", "group"]
    yield "… --stability --subsamples 2", [*selecting, "--stability", "--subsamples", 2]


def table(found: Measurements) -> str:
    """Markdown, with the memory at the largest size measured."""
    sizes = sorted({p for times in found.seconds.values() for p in times})
    rows = [
        (
            name,
            *(f"{times[p]:.3f}" if p in times else "" for p in sizes),
            f"{np.ceil(found.megabytes[name][sizes[-1]]):,.0f}" if sizes[-1] in times else "",
        )
        for name, times in found.seconds.items()
    ]
    return pages.table(("call", *(f"s at p = {p:,}" for p in sizes), f"MB at p = {sizes[-1]:,}"), rows)
