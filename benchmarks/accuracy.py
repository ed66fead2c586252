"""The tables of docs/accuracy.md: python -m benchmarks.accuracy

It needs R with lars, huge and GeneNet. The peers' results are kept in build/accuracy, named by their data.
"""

import hashlib
import itertools
import subprocess
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

import pyggm
from benchmarks import datasets, pages, planted
from pyggm.simulation import Truth

VARIABLES, SIZES, HELD_OUT = 200, (60, 200), 1000
REPLICATES = {"gaussian": 5, "t3": 2, "scaled": 2}
CACHE = datasets.ROOT / "build" / "accuracy"
PAGE = "docs/accuracy.md"
PEERS = (
    *("huge mb, RIC", "huge mb, StARS"),
    *("huge glasso, RIC", "huge glasso, StARS", "huge glasso, EBIC"),
    "GeneNet",
)
REFITTED = "huge glasso, RIC, refitted"


class Study(NamedTuple):
    tails: str
    kind: str
    training: pd.DataFrame
    test: pd.DataFrame
    truth: Truth


def studies() -> Iterator[Study]:
    for tails, kind, n in itertools.product(REPLICATES, planted.KINDS, SIZES):
        for seed in range(REPLICATES[tails]):
            data, truth = pyggm.simulate(VARIABLES, n + HELD_OUT, kind, seed)
            generator = np.random.default_rng([seed, n])
            training, test = (planted.spoiled(part, tails, generator) for part in (data[:n], data[n:]))
            yield Study(tails, kind, training, test, truth)


def peer_results(data: pd.DataFrame) -> np.ndarray:
    """peers × (adjacency, precision of the standardised data) × p × p."""
    values = np.append(len(data), data.to_numpy().T).round(8)
    path = CACHE / hashlib.sha256(values.tobytes()).hexdigest()[:16]
    if not path.with_suffix(".peers").exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        values.tofile(path)
        subprocess.run(["Rscript", Path(__file__).with_name("accuracy_peers.R"), path], check=True)
    return np.fromfile(path.with_suffix(".peers")).reshape(len(PEERS), 2, VARIABLES, VARIABLES)


def evened(data: pd.DataFrame) -> pd.DataFrame:
    """Every sample at the same spread, as the page shows."""
    scores = (data - data.median()) / data.std()
    return scores.div(np.sqrt((scores**2).mean(axis=1)), axis=0)


def our_graphs(study: Study) -> Iterator[tuple[str, pd.DataFrame]]:
    data, gaussian = study.training, study.tails == "gaussian"

    def selected(method: str = "stepwise", data: pd.DataFrame = data, **arguments: Any) -> pd.DataFrame:
        engine = "lars" if method == "lasso" else "native"
        return pyggm.select_graph(data, method=method, engine=engine, **arguments).edges()

    for method in ("stepwise", "forward-backward", "lasso"):
        yield method, selected(method)
        if gaussian or method == "stepwise":
            yield (
                f"{method}, gamma by CV",
                selected(method, gamma=pyggm.cross_validate(data, method=method).gamma),
            )
        for gamma in {"stepwise": [0.75], "lasso": [0.75, 0.5]}.get(method, []) if gaussian else []:
            yield f"{method}, gamma {gamma}", selected(method, gamma=gamma)
    yield "stepwise, rank", selected(transform="rank")
    yield "lasso, rank", selected("lasso", transform="rank")
    yield "stepwise, evened", selected(data=evened(data))
    yield "lasso, evened", selected("lasso", evened(data))
    tested = pyggm.edge_significance(pyggm.fit(data, engine="native", tol=1e-2), data)
    yield "stepwise, q ≤ 0.2", tested[tested["q_value"] <= 0.2]
    frequent = pyggm.stability(data, subsamples=20, gamma=0.5)
    yield "stepwise, gamma 0.5, frequency ≥ 0.4", frequent[frequent["frequency"] >= 0.4]


def gain(study: Study, precision: np.ndarray) -> float:
    """The held-out log-likelihood of a precision of the standardised data, less that of independence."""
    test = ((study.test - study.training.mean()) / study.training.std(ddof=0)).to_numpy()
    distances = np.sum(test * (test @ precision - test)) / len(test)
    return (np.linalg.slogdet(precision)[1] - distances) / 2


def refitted_gain(study: Study, graph: Any) -> float:
    try:
        model = pyggm.fit(study.training, graph, tol=1e-3, max_iter=60)
    except (pyggm.NoEstimateError, pyggm.ConvergenceError):
        return np.nan
    scale = study.training.std(ddof=0).to_numpy()
    return gain(study, model.precision.toarray() * np.outer(scale, scale))


def measure(study: Study) -> Iterator[dict[str, Any]]:
    def row(method: str, edges: pd.DataFrame, likelihood: float) -> dict[str, Any]:
        true = np.count_nonzero(planted.are_true(edges, study.truth.graph))
        cell = {"tails": study.tails, "n": len(study.training), "kind": study.kind, "method": method}
        f1 = 2 * true / (len(edges) + study.truth.graph.n_edges)
        return cell | {"f1": f1, "likelihood": likelihood}

    for method, edges in our_graphs(study):
        yield row(method, edges, refitted_gain(study, edges))
    for peer, (adjacency, precision) in zip(PEERS, peer_results(study.training), strict=True):
        edges = pyggm.Graph(sparse.csr_array(adjacency + adjacency.T != 0), study.truth.names).edges()
        yield row(peer, edges, refitted_gain(study, edges) if " mb" in peer else gain(study, precision))
        if peer in REFITTED:
            yield row(REFITTED, edges, refitted_gain(study, edges))


def table(results: pd.DataFrame, column: str, digits: int) -> str:
    """Methods by cells, with the best of each cell in bold."""
    cells = list(itertools.product(SIZES, planted.KINDS))
    means = results.groupby(["method", "n", "kind"])[column].agg(lambda values: values.mean(skipna=False))
    means = (
        means.unstack(["n", "kind"]).reindex(index=results["method"].unique(), columns=cells).round(digits)
    )
    text = means.map(lambda mean: "none" if np.isnan(mean) else f"{mean + 0:,.{digits}f}")
    text = text.mask(means == means.max(), "**" + text + "**")
    return pages.table(["", *(f"{kind} {n}" for n, kind in cells)], text.itertuples())


def false_edges() -> str:
    """What outliers add at the size of a real study."""
    rows = []
    for n, tails in itertools.product(SIZES, REPLICATES):
        data, truth = pyggm.simulate(2000, n, "random", 0)
        data = planted.spoiled(data, tails, np.random.default_rng(n))
        rows.append([n, {"gaussian": "Gaussian", "t3": "t₃", "scaled": "5% outlying"}[tails]])
        for arguments in (
            {},
            {"transform": "rank"},
            {"graph": pyggm.select_graph(evened(data), engine="native")},
        ):
            model = pyggm.fit(data, **arguments, engine="native", tol=1e-2)
            edges = pyggm.edge_significance(model, data)
            for some in (edges, edges[edges["q_value"] <= 0.05]):
                true = np.count_nonzero(planted.are_true(some, truth.graph))
                rows[-1].append(f"{true:,} + {len(some) - true:,}")
    headings = [name + cut for name in ("default", "rank", "evened") for cut in ("", ", q ≤ 0.05")]
    return pages.table(["n", "data", *headings], rows)


def main() -> None:
    warnings.simplefilter("ignore", pyggm.PyggmWarning)
    for tails, group in itertools.groupby(studies(), lambda study: study.tails):
        results = pd.DataFrame([row for study in group for row in measure(study)])
        pages.write(PAGE, f"f1-{tails}", table(results[results["method"] != REFITTED], "f1", 2))
        pages.write(PAGE, f"likelihood-{tails}", table(results, "likelihood", 0))
    pages.write(PAGE, "false-edges", false_edges())


if __name__ == "__main__":
    main()
