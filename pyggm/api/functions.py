"""The functions that users call. Each hands its arguments to `Options`, which checks them."""

from dataclasses import fields
from typing import Any

from pyggm.api.options import Options
from pyggm.api.steps import find_graph, fit_graph, warn_about
from pyggm.data.covariance import prepare_covariance
from pyggm.data.settings import DataSettings
from pyggm.errors import InputError
from pyggm.graph import Graph
from pyggm.model import GraphicalModel
from pyggm.runtime.progress import Progress
from pyggm.selection import SelectionSettings
from pyggm.solvers import SolverSettings


def fit(
    data: Any,
    graph: Any = None,
    *,
    design: Any = None,
    remove_factors: int = DataSettings.remove_factors,
    variables: str | None = None,
    names: Any = None,
    layer: str | None = None,
    annotation: Any = None,
    transform: str | None = None,
    missing: str = DataSettings.missing,
    top_variable: int | None = None,
    method: str = SelectionSettings.method,
    engine: str = SelectionSettings.engine,
    gamma: float = SelectionSettings.gamma,
    rule: str = SelectionSettings.rule,
    max_neighbors: int | None = None,
    patience: int | None = SelectionSettings.patience,
    required: Any = None,
    forbidden: Any = None,
    client: Any = None,
    solver: str = SolverSettings.solver,
    tol: float = SolverSettings.tol,
    max_iter: int | None = None,
    ridge: float = SolverSettings.ridge,
    n_jobs: int | None = None,
    progress: Progress = Options.progress,
) -> GraphicalModel:
    """Select a graph, unless one is given, and fit the Gaussian graphical model by maximum likelihood.

    Args:
        data: samples × variables, as an array, sparse matrix, DataFrame or AnnData.
        graph: a Graph, an adjacency matrix, or named edges (pairs, a DataFrame, networkx or igraph).
        design: covariates to regress out, as a matrix or DataFrame, or as names of columns of `.obs`.
            Categories are expanded, the intercept is implied, and rows are matched by sample name.
        remove_factors: also regress out this many leading principal components.
        variables: "columns" (assumed) or "rows".
        names: the variables' names, for a bare array.
        layer: the layer of an AnnData to use in place of X.
        annotation: a table indexed by name, whose columns reach `edges()` and `nodes()`.
        transform: "none", "log-cpm" (bulk counts), "log1p" (UMI counts, at the median depth) or "rank".
        missing: "error", "drop-variables", "drop-samples" or "mean".
        top_variable: keep only this many variables, those that vary most after the transform.
        method: "stepwise", "lasso" or "forward-backward".
        engine: "lars" (R), "native", or "auto" for lars where it is installed. The graph is the same.
        gamma: the weight of the extended BIC's penalty; smaller gives more edges.
        rule: join two variables if either picks the other ("or"), or only if both do ("and").
        max_neighbors: the most picks of one variable; by default a tenth of the samples, from 2 to 20.
        patience: end a path after this many steps without a better criterion; None runs it out.
        required: edges that must be in the graph, in any form that `graph` takes.
        forbidden: edges that must not be.
        client: a dask.distributed Client to select on.
        solver: "newton" or "lbfgs".
        tol: the largest difference allowed between fitted and sample correlations on the graph.
        max_iter: the most iterations.
        ridge: added to the correlation matrix's diagonal, for graphs that have no estimate without it.
        n_jobs: the number of threads; by default every usable core.
        progress: True, False, or "auto" for a bar on a terminal or in a notebook once work is slow.

    Raises:
        InputError: the data or an argument cannot be used.
        NoEstimateError: the likelihood has no maximum on this graph.
        ConvergenceError: the solver stopped short.
        TooLargeError: the graph's Cholesky factor would not fit in memory.
    """
    options = _options(locals())
    with options.running():
        dataset = options.prepare(data)
        found = find_graph(dataset, options)
        warn_about(found, options)
        return fit_graph(dataset, found, options.solving)


def select_graph(
    data: Any,
    *,
    design: Any = None,
    remove_factors: int = DataSettings.remove_factors,
    variables: str | None = None,
    names: Any = None,
    layer: str | None = None,
    annotation: Any = None,
    transform: str | None = None,
    missing: str = DataSettings.missing,
    top_variable: int | None = None,
    method: str = SelectionSettings.method,
    engine: str = SelectionSettings.engine,
    gamma: float = SelectionSettings.gamma,
    rule: str = SelectionSettings.rule,
    max_neighbors: int | None = None,
    patience: int | None = SelectionSettings.patience,
    required: Any = None,
    forbidden: Any = None,
    client: Any = None,
    n_jobs: int | None = None,
    progress: Progress = Options.progress,
) -> Graph:
    """Select the graph by regressing each variable on the others. The arguments are those of `fit`."""
    options = _options(locals())
    with options.running():
        found = find_graph(options.prepare(data), options)
    warn_about(found, options)
    return found


def fit_covariance(S: Any, n: int, graph: Any = None, **arguments: Any) -> GraphicalModel:
    """Fit from a covariance or correlation matrix `S` of `n` samples. The model's mean is zero.

    It takes `fit`'s arguments for selecting and solving, with `names`, `annotation`, `n_jobs` and `progress`.
    """
    if need_samples := arguments.keys() & {"design", *(field.name for field in fields(DataSettings))}:
        raise InputError(
            f"{', '.join(sorted(need_samples))} cannot be applied to S. Pass the samples to fit."
        )
    options = Options.of(graph=graph, **arguments)
    with options.running():
        dataset = prepare_covariance(S, n, options.names, options.annotation)
        found = find_graph(dataset, options)
        warn_about(found, options)
        return fit_graph(dataset, found, options.solving)


def _options(arguments: dict[str, Any]) -> Options:
    return Options.of(**{name: value for name, value in arguments.items() if name != "data"})
