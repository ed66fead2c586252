"""P-values and q-values for the edges of a model."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from pyggm import network
from pyggm.api.steps import dataset_of
from pyggm.data.dataset import Dataset
from pyggm.errors import InputError
from pyggm.inference import outliers
from pyggm.inference.correlations import Partials, given_the_rest, on_entry, shapes, tails
from pyggm.inference.multiplicity import q_values
from pyggm.inference.stars import Stars, grams, stars_of
from pyggm.model import GraphicalModel
from pyggm.runtime import threads
from pyggm.runtime.arrays import Bools, Floats, Ints

_WORKSPACE = 1 << 17  # numbers in one stack, which then stays in cache


def edge_significance(
    model: GraphicalModel,
    data: Any,
    design: Any = None,
    *,
    selected: bool | None = None,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """`model.edges()` with a `p_value` and a `q_value` for each edge.

    The null hypothesis is that the two variables have no partial correlation given the other neighbours of
    one or the other. Outlying samples and values are given no more weight than ordinary ones. For selected
    edges, both columns allow for the search through all pairs of variables.

    Args:
        data: the samples that the model was fitted to. A model from `fit_covariance` has none.
        design: needed only if the samples are now in another order, or the model was loaded from a file.
        selected: whether the edges were chosen by looking at these data. By default those that pyggm
            selected were, and those given or required were not. Pass True for another program's selection
            from these data, and False for pyggm's selection from other samples.
        n_jobs: the number of threads; by default every usable core.
    """
    if not isinstance(model, GraphicalModel):
        raise InputError(
            f"model must be what fit returns, not a {type(model).__name__}. Fit the graph first."
        )
    with threads.limit(n_jobs):
        return significance_of(model, dataset_of(model, data, design), selected)


def significance_of(model: GraphicalModel, dataset: Dataset, selected: bool | None = None) -> pd.DataFrame:
    """`edge_significance` for data that are already prepared."""
    graph, edges = model.graph, model.edges()
    p_values, adjusted = np.ones((2, len(edges)))
    if len(edges):
        sources, targets = (graph.names.get_indexer(edges[end]) for end in ("source", "target"))
        searched = np.full(len(edges), bool(graph.settings if selected is None else selected))
        searched &= ~graph.required[sources, targets]
        slots = np.argsort(np.append(graph.kept, np.setdiff1d(np.arange(len(graph.names)), graph.kept)))
        modelled = np.isin(dataset.kept, graph.kept)
        rows = dataset.rows if modelled.all() else dataset.rows[modelled]
        p_values = _pair_p_values(rows, dataset.basis, slots[sources], slots[targets], searched)
        # Each selected edge stands for its share of all pairs. The q-values among the edges are then those
        # among all pairs, with every pair that was not selected at p = 1.
        share = len(rows) * (len(rows) - 1) / 2 / max(int(searched.sum()), 1)
        p_values[searched] = np.minimum(p_values[searched] * share, 1)
        for family in (searched, ~searched):
            adjusted[family] = q_values(p_values[family])
    after = edges.columns.get_loc("partial_correlation") + 1
    edges.insert(after, "q_value", adjusted)
    edges.insert(after, "p_value", p_values)
    return edges


def _pair_p_values(rows: Floats, basis: Floats, first: Ints, second: Ints, searched: Bools) -> Floats:
    """The larger of the p-values from an edge's two ends, which is valid if either has all its neighbours."""
    freedom = basis.shape[0] - basis.shape[1]
    adjacency = network.from_pairs(first, second, len(rows))
    given_rest, entering = _tests_at_ends(*outliers.tamed(rows, basis), adjacency)
    places = sparse.csr_array(
        (np.arange(adjacency.nnz), adjacency.indices, adjacency.indptr), adjacency.shape
    )
    ends = np.stack([places[first, second], places[second, first]])
    # Later picks were picked for suiting this neighbour, and flatter it. Its test on entry is free of them.
    p_values = np.where(searched, np.maximum(given_rest[ends], entering[ends]), given_rest[ends])
    # A hub whose neighbours use up most of the samples could confirm nothing, so the other end decides.
    degrees = np.diff(adjacency.indptr)[np.stack([first, second])]
    return np.where(degrees > np.maximum(degrees[::-1], freedom // 2), 0, p_values).max(axis=0)


def _tests_at_ends(rows: Floats, basis: Floats, adjacency: sparse.csr_array) -> tuple[Floats, Floats]:
    """For each stored (i, j), two p-values of j in the regression of i: given the rest, and on entry."""
    n, rank = basis.shape
    degrees, shape = np.diff(adjacency.indptr), shapes(rows)
    tests = np.zeros((2, len(Partials._fields), adjacency.nnz))

    def regress(stars: Stars) -> Floats:
        members = np.column_stack([stars.centres, adjacency.indices[stars.entries]])
        gram = grams(stack := rows[members])
        tests[0][:, stars.entries], residuals = given_the_rest(stack, gram)
        r, earlier = on_entry(gram)
        tests[1][:, stars.entries] = r, earlier, *tails(shape[members[:, :1]], shape[members[:, 1:]], r, n)
        return np.einsum("ij,ij->j", residuals, residuals)

    testable = np.flatnonzero((degrees > 0) & (degrees < n - rank))
    squares = sum(threads.imap(regress, stars_of(adjacency, testable, _WORKSPACE // n)), np.zeros(n))
    inflation = outliers.variance_inflation(squares, basis)
    given_rest, entering = (Partials(*test).p_values(n - rank, inflation) for test in tests)
    return given_rest, entering
