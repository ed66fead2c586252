"""The tables of docs/inference.md: python -m benchmarks.calibration [TABLE ...]

Every simulation is seeded. The selectors' table needs R with lars, and the bladder rows need bladderbatch.
"""

import itertools
import sys
import warnings
from collections.abc import Callable
from functools import cache, partial

import numpy as np
import pandas as pd
from numpy.random import Generator, default_rng

import pyggm
from benchmarks import datasets, pages, planted, timing

LEVEL, SIZES = 0.05, (60, 200)
TAILS = {"gaussian": "Gaussian", "t3": "t₃"} | {how: how for how in ("scaled", "noise", "shifted")}
NATIVE = {"engine": "native", "progress": False}
ROUGH = NATIVE | {"tol": 1e-2}  # An edge's test uses the graph and the data, not the estimate.


@cache
def bladder() -> np.ndarray:
    return datasets.load("bladder")


def noise(n: int, p: int, how: str, generator: Generator) -> pd.DataFrame:
    return planted.spoiled(pd.DataFrame(generator.standard_normal((n, p))), how, generator)


def bladder_genes(p: int, generator: Generator) -> np.ndarray:
    return bladder()[:, generator.choice(bladder().shape[1], p, replace=False)]


def shuffled_bladder(p: int, generator: Generator) -> np.ndarray:
    return generator.permuted(bladder_genes(p, generator), axis=0)


def flipped_bladder(generator: Generator) -> np.ndarray:
    genes = bladder_genes(2000, generator)
    return (genes - genes.mean(axis=0)) * generator.choice([-1, 1], genes.shape)


def discoveries(data: pd.DataFrame) -> pd.DataFrame:
    edges = pyggm.edge_significance(pyggm.fit(data, **ROUGH), data)
    return edges[edges["q_value"] <= LEVEL]


def rates(results: list[tuple[float, float]]) -> str:
    false, power = np.mean(results, axis=0)
    return f"{false:.3f} / {power:.0%}"


def edges_on_noise() -> str:
    cases = [
        ("Gaussian noise, n = 60", partial(noise, 60, 2000, "gaussian"), 400, {}),
        ("Gaussian noise, n = 200", partial(noise, 200, 2000, "gaussian"), 200, {}),
        ("Gaussian noise, n = 60, `gamma=0.75`", partial(noise, 60, 2000, "gaussian"), 100, {"gamma": 0.75}),
        ("noise with 5% of the samples scaled, n = 60", partial(noise, 60, 2000, "scaled"), 100, {}),
        ("log1p of Poisson(0.3) counts, n = 60", lambda g: np.log1p(g.poisson(0.3, (60, 2000))), 100, {}),
        ("yes or no, n = 30", lambda g: g.random((30, 2000)) < 0.5, 100, {}),
        ("ranks of noise, n = 12", partial(noise, 12, 2000, "gaussian"), 100, {"transform": "rank"}),
        ("2,000 bladder genes, each shuffled", partial(shuffled_bladder, 2000), 400, {}),
        ("all 22,283 bladder genes, each shuffled", partial(shuffled_bladder, 22283), 30, {}),
        ("2,000 bladder genes, centred, with random signs", flipped_bladder, 100, {}),
    ]
    rows = []
    for label, draw, runs, arguments in cases:
        counts = []
        for seed in range(runs):
            model = pyggm.fit(data := draw(default_rng(seed)), **ROUGH, **arguments)
            tests = [pyggm.edge_significance(model, data, selected=selected) for selected in (False, True)]
            counts.append([model.graph.n_edges, *((test["q_value"] <= LEVEL).sum() for test in tests)])
        selected, uncorrected, found = np.transpose(counts)
        means = f"{selected.mean():,.0f}", f"{uncorrected.mean():,.0f}"
        rows.append([label, runs, *means, f"{found.mean():.2f}", f"{np.mean(found > 0):.1%}"])
    header = ["data", "runs", "edges selected", "q ≤ 0.05 with `selected=False`", "q ≤ 0.05", "runs with any"]
    return pages.table(header, rows)


def edges_on_planted() -> str:
    def run(kind: str, n: int, how: str, seed: int) -> tuple[float, float]:
        generator = default_rng([seed, n])
        if kind in planted.KINDS:
            data, truth = pyggm.simulate(2000, n, kind, seed)
            graph = truth.graph
        else:
            data, graph = planted.even_chain(2000, n, 0.6, generator)
        found = discoveries(planted.spoiled(data, how, generator))
        return planted.errors(planted.are_true(found, graph), graph.n_edges)

    rows = []
    for kind, n in itertools.product(("chain, correlation 0.6", *planted.KINDS), SIZES):
        runs = {how: 20 if n == 60 or how == "gaussian" else 2 for how in TAILS}
        rows.append(
            [kind, n, *(rates([run(kind, n, how, seed) for seed in range(runs[how])]) for how in TAILS)]
        )
    return pages.table(["graph", "n", *TAILS.values()], rows)


def _on_noise_and_planted(choosers: Callable[[pd.DataFrame], dict[str, pd.DataFrame]], runs: int) -> str:
    """For each way of choosing edges: how many it finds in noise, and its errors on planted graphs."""
    kinds, cells = ("chain", "random", "factor"), {}
    for n, seed in itertools.product(SIZES, range(runs)):
        for label, edges in choosers(noise(n, 1000, "gaussian", default_rng(seed))).items():
            cells.setdefault((label, n), {}).setdefault("noise", []).append(len(edges))
        for kind in kinds:
            data, truth = pyggm.simulate(1000, n, kind, seed)
            for label, edges in choosers(data).items():
                errors = planted.errors(planted.are_true(edges, truth.graph), truth.graph.n_edges)
                cells[label, n].setdefault(kind, []).append(errors)
    rows = [
        [*key, f"{np.mean(cell['noise']):.1f}", *(rates(cell[kind]) for kind in kinds)]
        for key, cell in cells.items()
    ]
    return pages.table(["", "n", "edges in noise", *kinds], rows)


def selectors() -> str:
    def choosers(data: pd.DataFrame) -> dict[str, pd.DataFrame]:
        engines = {"stepwise": "native", "forward-backward": "native", "lasso": "lars"}
        return {
            f"`{method}`": pyggm.select_graph(data, method=method, engine=engine).edges()
            for method, engine in engines.items()
        }

    return _on_noise_and_planted(choosers, 3)


def stability() -> str:
    def choosers(data: pd.DataFrame) -> dict[str, pd.DataFrame]:
        edges = pyggm.stability(data, **NATIVE)
        return {f"frequency ≥ {least}": edges[edges["frequency"] >= least] for least in (0.2, 0.5, 0.8)}

    return _on_noise_and_planted(choosers, 3)


def null_study(label: str, seed: int) -> tuple[pd.DataFrame, pd.DataFrame, np.ndarray | None]:
    """Data without a treatment effect, their design, and their blocks."""
    generator = default_rng([seed, 1])
    if "bladder" in label:
        data = pd.DataFrame(generator.permutation(bladder_genes(500, generator)))
    else:
        data = pyggm.simulate(500, 60, "random", seed)[0]
    n, p = data.shape
    if "batches" in label:
        spreads = (1, 2, 0.5) if "spread" in label else (1, 1, 1)
        return *planted.in_unbalanced_batches(data, generator, spreads), None
    design = pd.DataFrame({"treated": np.arange(n) % 2})
    if "pairs" in label:
        return data + 2 * generator.standard_normal((n // 2, p)).repeat(2, axis=0), design, np.arange(n) // 2
    if "covariate" in label:
        design["age"] = generator.exponential(size=n) + design["treated"]
        data = data + np.outer(design["age"], generator.standard_normal(p))
    return data, design, None


def contrast_under_null() -> str:
    labels = [
        "unbalanced batches",
        "unbalanced batches that differ fourfold in spread",
        "unbalanced batches of bladder samples",
        "a skewed covariate that goes with the treatment",
        "pairs, with `blocks`",
    ]
    rows = []
    for label in labels:
        overall, genes, any_found = [], [], []
        for seed in range(1000):
            data, design, blocks = null_study(label, seed)
            test = pyggm.contrast_test(
                data, design, "treated", permutations=199, blocks=blocks, seed=seed, **ROUGH
            )
            overall.append(test.p_value <= LEVEL)
            genes.append([np.mean(test.table["connection_p_value"] <= cut) for cut in (0.001, 0.05, 0.5)])
            any_found.append((test.table["connection_q_value"] <= LEVEL).any())
        shares = ", ".join(f"{share:.2%}" for share in np.mean(genes, axis=0))
        rows.append([label, f"{np.mean(overall):.1%}", shares, f"{np.mean(any_found):.1%}"])
    header = ["design", "overall p ≤ 0.05", "connection p ≤ 0.001, 0.05, 0.5", "runs with any q ≤ 0.05"]
    return pages.table(header, rows)


def contrast_on_planted() -> str:
    rows = []
    for kind, (n, size) in itertools.product(("chain", "random", "factor"), [(60, 1.5), (60, 3), (200, 1.5)]):
        overall, found = [], {"connection": [], "expression": []}
        for seed in range(10):
            data, truth = pyggm.simulate(2000, n, kind, seed)
            data, design, b = planted.with_shift(data, truth, 10, size, default_rng([seed, 1]))
            test = pyggm.contrast_test(data, design, "treated", seed=seed, **ROUGH)
            overall.append(test.p_value <= LEVEL)
            for measure, results in found.items():
                results.append(b[test.table[f"{measure}_q_value"] <= LEVEL] != 0)
        rows.append([kind, n, size, f"{np.mean(overall):.0%}"])
        for results in found.values():
            false = np.mean([np.count_nonzero(~result) for result in results])
            rows[-1] += [rates([planted.errors(result, 10) for result in results]), f"{false:,.1f}"]
    measures = ["connection", "false ones", "expression", "false ones"]
    return pages.table(["graph", "n", "size of b", "overall p ≤ 0.05", *measures], rows)


def times() -> str:
    rows = []
    for label, data, repeats in [
        ("random graph, 60 × 2,000", pyggm.simulate(2000, 60, seed=0)[0], 3),
        ("random graph, 200 × 2,000", pyggm.simulate(2000, 200, seed=0)[0], 3),
        ("bladder, 57 × 22,283", bladder(), 1),
    ]:
        fit, model = timing.timed(partial(pyggm.fit, data, **NATIVE), repeats)
        jobs = [
            partial(pyggm.edge_significance, model, data),
            partial(pyggm.contrast_test, data, np.arange(len(data)) % 2, [1], **NATIVE),
            partial(pyggm.stability, data, **NATIVE),
        ]
        seconds = [fit, *(timing.timed(job, repeats)[0] for job in jobs)]
        rows.append([label, *(f"{time:.3g} s" for time in seconds)])
    table = pages.table(["data", "`fit`", "`edge_significance`", "`contrast_test`", "`stability`"], rows)
    return f"{table}\n\nA 4000 × 4000 matrix product took {timing.unit():.2f} s."


TABLES = {
    table.__name__.replace("_", "-"): table
    for table in (
        *(edges_on_noise, edges_on_planted, selectors, stability),
        *(contrast_under_null, contrast_on_planted, times),
    )
}

if __name__ == "__main__":
    warnings.simplefilter("ignore", pyggm.PyggmWarning)
    for name in sys.argv[1:] or TABLES:
        pages.write("docs/inference.md", name, TABLES[name]())
