"""Selecting and fitting on a prepared dataset, with names taken off on the way in and put back after."""

import warnings
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from pyggm import network
from pyggm.api.options import Options
from pyggm.data.counts import RARE
from pyggm.data.dataset import Correlations, Dataset, prepare_again
from pyggm.data.dependence import dependent_on_neighbors
from pyggm.data.labels import counted, listing
from pyggm.errors import ConvergenceError, InputError, NoEstimateError, PyggmWarning
from pyggm.graph import DEPENDENT, Graph, adjacency_over, positions_in
from pyggm.model import GraphicalModel
from pyggm.model.gaussian import Gaussian
from pyggm.runtime.arrays import Bools
from pyggm.selection import select
from pyggm.solvers import NoCompletion, SolverSettings, maximize_likelihood


def on_rows(dataset: Correlations, graph: Any, argument: str) -> sparse.csr_array | None:
    """Any form of graph as an adjacency matrix over the dataset's rows."""
    if graph is None:
        return None
    names, recipe = dataset.names, dataset.recipe
    is_square = getattr(graph, "shape", None) == (len(names), len(names))
    if is_square and len(names) != 2 and not isinstance(graph, pd.DataFrame):  # 2 × 2 may be two pairs
        return network.induced(adjacency_over(names, graph, argument), dataset.kept)
    # With top_variable, a graph may also speak of the variables that were not chosen.
    return network.induced(adjacency_over(recipe.inputs, graph, argument), recipe.chosen[dataset.kept])


def find_graph(dataset: Correlations, options: Options) -> Graph:
    """The graph that the options give, or else the one selected as they say."""
    if options.graph is None:
        return _selected(dataset, options)
    if options.required is not None or options.forbidden is not None:
        raise InputError(
            "required and forbidden guide the selection of a graph, so they cannot go with graph."
        )
    return _given(dataset, options.graph, options.solving.ridge)


def _selected(dataset: Correlations, options: Options) -> Graph:
    required = on_rows(dataset, options.required, "required")
    forbidden = on_rows(dataset, options.forbidden, "forbidden")
    if required is not None and forbidden is not None:
        first, second, _ = network.upper_triangle(sparse.csr_array(required.multiply(forbidden)))
        if len(first):
            names = dataset.names[dataset.kept]
            pairs = [f"{one} – {other}" for one, other in zip(names[first], names[second], strict=True)]
            raise InputError(f"Edges cannot be both required and forbidden: {listing(pairs)}.")
    found = select(
        dataset.rows,
        dataset.nu,
        options.selection,
        required=required,
        forbidden=forbidden,
        client=options.client,
    )
    settings = asdict(options.selection) | {"engine": found.engine, "max_neighbors": int(found.max_neighbors)}
    return _named(dataset, found.adjacency, found.dependent, found.at_limit, settings, required)


def _given(dataset: Correlations, graph: Any, ridge: float) -> Graph:
    adjacency, size = on_rows(dataset, graph, "graph"), len(dataset.kept)
    dependent, at_limit = np.zeros((2, size), bool)
    settings, required = {}, None
    if isinstance(graph, Graph):  # What its selection found still holds.
        rows = np.full(len(dataset.recipe.inputs) + 1, -1)
        rows[dataset.recipe.chosen[dataset.kept]] = np.arange(size)
        rows = rows[positions_in(dataset.recipe.inputs, graph)]
        left_out = [position for position, reason in graph.reasons.items() if reason == DEPENDENT]
        dependent, at_limit = (np.isin(np.arange(size), rows[some]) for some in (left_out, graph.at_limit))
        settings, required = graph.settings, network.renumbered(graph.required, rows, size)
    if not ridge:
        dependent |= dependent_on_neighbors(dataset.rows, adjacency, dataset.freedom)
    return _named(dataset, adjacency, dependent, at_limit, settings, required)


def _named(
    dataset: Correlations,
    adjacency: sparse.csr_array,
    dependent: Bools,
    at_limit: Bools,
    settings: dict[str, Any],
    required: sparse.csr_array | None,
) -> Graph:
    names, kept = dataset.names, dataset.kept
    reasons = dataset.reasons | dict.fromkeys(kept[dependent].tolist(), DEPENDENT)
    limited = np.zeros(len(names), bool)
    limited[kept] = at_limit & ~dependent
    positions = np.where(dependent, -1, kept)
    adjacency = network.renumbered(adjacency, positions, len(names))
    if required is not None:
        required = network.renumbered(required, positions, len(names))
    return Graph.assemble(names, adjacency, dataset.annotation, reasons, settings, limited, required)


def _within(dataset: Correlations, graph: Graph) -> Any:
    return dataset.without(np.isin(dataset.kept, list(graph.reasons)), DEPENDENT)


def fit_graph(dataset: Correlations, graph: Graph, solver: SolverSettings) -> GraphicalModel:
    """The maximum likelihood model on a graph that `find_graph` returned for this dataset."""
    dataset = _within(dataset, graph)
    try:
        adjacency = network.induced(graph.adjacency, dataset.kept)
        estimate = maximize_likelihood(dataset.rows, adjacency, solver, dataset.freedom)
    except NoCompletion as error:
        culprits = dataset.names[dataset.kept[error.variables]]
        raise NoEstimateError(
            f"The likelihood has no maximum on this graph: {listing(culprits)} are joined too densely "
            f"for {dataset.freedom:,} degrees of freedom, or are linearly dependent. "
            f"Use a sparser graph, or a larger ridge such as ridge={max(0.01, 10 * solver.ridge):g}."
        ) from None
    standard, convergence = estimate.precision, estimate.convergence
    gaussian = Gaussian.of(
        standard, estimate.log_determinant, solver.ridge, dataset.recipe.moments, dataset.kept
    )
    trace = estimate.objective + estimate.log_determinant - solver.ridge * standard.diagonal().sum()  # tr(KS)
    log_likelihood = float(dataset.n_samples * (gaussian.log_density_at_mean - trace / 2))
    n = dataset.n_samples
    parameters = graph.n_edges + len(dataset.kept) * (1 + n - dataset.freedom - dataset.lost)
    model = GraphicalModel(
        graph, n, parameters, log_likelihood, convergence, dataset.recipe, gaussian, solver
    )
    if not convergence.converged:
        short = convergence.residual > solver.tol
        cause = f"short of tol={solver.tol:g}" if short else "but no proof that the estimate exists"
        raise ConvergenceError(
            f"The fit stopped after {counted(convergence.iterations, 'iteration')} with a residual of "
            f"{convergence.residual:.1e}, {cause}. Raise max_iter, use a sparser graph, or add a ridge "
            "such as ridge=0.01. The error's model attribute is the last iterate.",
            model,
        )
    return model


def dataset_of(model: GraphicalModel, data: Any, design: Any = None) -> Dataset:
    """The dataset that a model was fitted to, with rows that match its precision. Other data are refused."""
    return _within(prepare_again(data, design, model.recipe, model.graph.annotation), model.graph)


def warn_about(graph: Graph, options: Options) -> None:
    """Tell the caller of a public function about excluded variables and an empty selection."""
    if exclusions := graph.exclusions():
        excluded = graph.excluded.index
        remedy = ' To keep rare genes, pass logged values with transform="none".' * (
            RARE in graph.reasons.values()
        )
        warnings.warn(
            f"Excluded {len(excluded):,} of {len(graph.names):,} variables ({exclusions}): "
            f"{listing(excluded)}. They keep their places, with no edges, and are listed in .excluded."
            + remedy,
            PyggmWarning,
            stacklevel=3,
        )
    if options.graph is None and not graph.n_edges and len(graph.kept) > 1:
        warnings.warn(
            "The graph is empty: no edges were selected. The variables may be independent, or the samples "
            "too few to show their links. A smaller gamma asks for less evidence.",
            PyggmWarning,
            stacklevel=3,
        )
