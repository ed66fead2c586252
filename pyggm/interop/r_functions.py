"""The functions that the R package calls. Their arguments are already Python's, and R names the options."""

import difflib
import inspect
from collections.abc import Callable
from typing import Any

import pandas as pd

from pyggm import api, inference, simulation
from pyggm import model as models
from pyggm.data.files import names as naming
from pyggm.data.labels import locate
from pyggm.data.settings import whole_number
from pyggm.data.table import Table
from pyggm.errors import InputError
from pyggm.graph import Graph
from pyggm.interop.r_values import Matrix, Symmetric, graph_of
from pyggm.model import GraphicalModel
from pyggm.output import exports, labelling, layout

Options = dict[str, Any]

# R has its own arguments for these, or no use for them.
_NOT_OPTIONS = {"data", "design", "model", "S", "variables", "name", "names", "layer", "client", "arguments"}


def _known(options: Options, *functions: Callable[..., Any]) -> Options:
    """The options, provided that the functions take them all. An empty R list arrives as a list."""
    known = {name for function in functions for name in inspect.signature(function).parameters} - _NOT_OPTIONS
    for name in options:
        if name not in known:
            close = difflib.get_close_matches(name, known, 1)
            hint = f"Did you mean {close[0]}?" if close else f"The options are: {', '.join(sorted(known))}."
            raise InputError(f"Unknown argument {name!r}. {hint}")
    return dict(options)


def fit(data: Table, design: Any, options: Options) -> GraphicalModel:
    return api.fit(data, design=design, **_known(options, api.fit))


def select_graph(data: Table, design: Any, options: Options) -> Graph:
    return api.select_graph(data, design=design, **_known(options, api.select_graph))


def fit_covariance(S: Table, n: int, options: Options) -> GraphicalModel:
    return api.fit_covariance(S, n, **_known(options, api.fit))


def simulate(options: Options) -> dict[str, Any]:
    data, truth = simulation.simulate(**_known(options, simulation.simulate))
    values = Matrix(data.T, columns=False)
    return {"data": values, "graph": truth.graph, "precision": Symmetric(truth.precision, truth.names)}


def predict(model: GraphicalModel, data: Table, design: Any) -> Matrix:
    predicted = model.predict(data, design)
    return Matrix(predicted if model.recipe.settings.variables == "rows" else predicted.T, columns=False)


def score_samples(model: GraphicalModel, data: Table, design: Any) -> pd.Series:
    return model.score_samples(data, design)


def sample(model: GraphicalModel, nsim: int, seed: int) -> Matrix:
    return Matrix(model.sample(whole_number(nsim, "nsim", 1), seed).T, columns=False)


def regression(model: GraphicalModel, gene: str) -> pd.Series:
    return model.regression(gene)


def covariance(model: GraphicalModel, rows: list[str], columns: list[str]) -> Matrix:
    return Matrix(model.covariance(rows, columns))


def neighborhood(result: Graph | GraphicalModel, genes: list[str], radius: int) -> list[str]:
    return [*genes, *map(str, graph_of(result).neighbors(genes, radius))]


def distinct(names: list[str]) -> list[str]:
    return naming.distinct(names)


def edge_significance(model: GraphicalModel, data: Table, design: Any, options: Options) -> pd.DataFrame:
    return inference.edge_significance(model, data, design, **_known(options, inference.edge_significance))


def stability(data: Table, design: Any, options: Options) -> pd.DataFrame:
    return inference.stability(data, design=design, **_known(options, inference.stability, api.select_graph))


def cross_validate(data: Table, design: Any, options: Options) -> dict[str, Any]:
    found = inference.cross_validate(
        data, design=design, **_known(options, inference.cross_validate, api.fit)
    )
    return {"gamma": float(found.gamma), "table": found.table.reset_index()}


def contrast_test(data: Table, design: Any, options: Options) -> dict[str, Any]:
    test = inference.contrast_test(data, design, **_known(options, inference.contrast_test, api.fit))
    parts = {name: getattr(test, name) for name in ("permutations", "contrast", "table", "graph")}
    precision = Symmetric(test.precision, test.graph.names)
    return {"statistic": test.statistic, "p.value": test.p_value, **parts, "precision": precision}


def neighborhood_layout(result: Graph | GraphicalModel, name: str | None, options: Options) -> dict[str, Any]:
    return layout.neighborhood_layout(result, name, **_known(options, layout.neighborhood_layout))._asdict()


def labels(graph: Graph, genes: list[str], label: str | None) -> list[str]:
    return labelling.labels_for(graph, locate(graph.names, genes), label)


def save(model: GraphicalModel, path: str) -> None:
    model.save(path)


def load(path: str) -> GraphicalModel:
    return models.load(path)


def write_graphml(result: Graph | GraphicalModel, path: str, edges: pd.DataFrame | None) -> None:
    exports.write_graphml(result, path, edges)


def write_report(model: GraphicalModel, path: str, edges: Any, test: Any, options: Options) -> None:
    from pyggm.output import report

    if test is not None:
        test["contrast"] = pd.Series(test["contrast"], test.pop("coefficients"))
        test["table"] = test["table"].set_axis(test["graph"].names.rename("name"))
        test = inference.ContrastTest(**test)
    report.write_report(model, path, edges, contrast=test, **dict(options))
