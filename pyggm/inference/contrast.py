"""Differential expression and differential connection (Kiiveri 2011)."""

import warnings
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from pyggm import network
from pyggm.api.options import Options
from pyggm.api.steps import find_graph, fit_graph, warn_about
from pyggm.data.containers import as_table
from pyggm.data.dataset import Dataset
from pyggm.data.design import Design, as_design
from pyggm.data.labels import counted
from pyggm.data.settings import whole_number
from pyggm.errors import InputError, PyggmWarning
from pyggm.graph import Graph, summary
from pyggm.inference import permutations as permuting
from pyggm.inference.hypothesis import contrast_weights, estimator, null_design
from pyggm.inference.shifts import Shifts, ShiftTest
from pyggm.runtime import threads
from pyggm.runtime.arrays import Bools, Floats, Ints

_CLEAR = 0.01  # A shift with a q-value this low, or near the lowest possible, is taken out before selection.
_LEVEL = 0.05
_WORKSPACE = 1 << 20
_TIE = 1e-9
_NOTHING_LEFT = 1e-3


@dataclass(frozen=True, eq=False, repr=False)
class ContrastTest(summary.Summarized):
    """What `contrast_test` returns.

    Attributes:
        statistic: T = g'Kg, which tests all variables at once.
        table: a row for each variable, in the input's order, with NaN for those excluded. `expression` is g
            and `connection` is Kg, each with its t, p-value and q-value. `share` is g_i (Kg)_i / T.
            `rival` names a variable, if any, that explains this one about as well as the contrast does; the
            connection's p-value then allows for it.
        contrast: the weight of each design column.
        precision: K, on `graph`.
    """

    statistic: float
    p_value: float
    permutations: int
    table: pd.DataFrame
    contrast: pd.Series
    graph: Graph
    precision: sparse.csr_array

    def top(self, n: int | None = 10) -> pd.DataFrame:
        """The n variables with the strongest evidence of differential connection, or all if n is None."""
        order = np.lexsort([-self.table["connection_t"].abs(), self.table["connection_p_value"]])
        return self.table.iloc[order[:n]]

    def facts(self) -> summary.Facts:
        """The lines of the summary."""
        terms = [f"{weight:+g} × {column}" for column, weight in self.contrast.items() if weight]
        facts = {
            "contrast": " ".join(terms),
            "overall": f"T = {self.statistic:,.2f}, p = {self.p_value:.3g}",
            "permutations": f"{self.permutations:,}",
        }
        for kind in ("expression", "connection"):
            facts[kind] = f"{(self.table[f'{kind}_q_value'] <= _LEVEL).sum():,} at q ≤ {_LEVEL}"
        return facts

    def _title(self) -> str:
        return f"ContrastTest of {counted(len(self.table), 'variable')}"


def contrast_test(
    data: Any,
    design: Any,
    contrast: Any,
    *,
    permutations: int = 1000,
    blocks: Any = None,
    seed: Any = 0,
    **arguments: Any,
) -> ContrastTest:
    """Test a contrast of the means: over all variables, for each alone, and for each given its neighbours.

    Args:
        design: the covariates, those of the contrast included, in any form that `fit` takes.
        contrast: the name of a design column ("age", "group[treated]", or "group" if it has two levels),
            a mapping from such names to weights, or a weight for each column.
        permutations: how many to draw. No q-value can be lower than one over this.
        blocks: a label for each sample, such as its pair or subject, or the name of a column of `.obs`.
            Each block gets its own mean, and samples are permuted only within it.
        seed: for the permutations; None draws new ones each time.
        arguments: any of those of `fit`.
    """
    count = whole_number(permutations, "permutations", 1)
    options = Options.of(**arguments)
    with options.running():
        null, weights, vector, strata = _hypothesis(data, design, contrast, blocks, options)
        shuffled = permuting.shuffled(vector, strata, count, np.random.default_rng(seed))
        observed, permuted = (permuting.directions(some, null.basis) for some in (vector, shuffled))
        lowest = _lowest_p_value(observed, permuted)
        test = ShiftTest(null.rows, null.freedom, observed, permuted)
        expression = test.marginal()
        shifted = expression.q_value <= max(_CLEAR, 1.5 * lowest)
        levelled = _without_shifts(null, shifted, observed)
        graph = find_graph(levelled, options)
        warn_about(graph, options)
        model = fit_graph(levelled, graph, options.solving)
        strengths = network.induced(model.partial_correlation, null.kept)
        connection = test.given(_strongest(strengths, (null.freedom - 1) // 2), np.flatnonzero(shifted))
        # The estimate is the regression on a / |a|², adjusted for whatever else the null model holds.
        lengths = null.recipe.moments.scale[null.kept] * np.sqrt(null.n_samples)
        units = lengths * (vector @ vector) / (vector @ observed)
        precision = network.induced(model.precision, null.kept)
        g = units * (null.rows @ observed)
        Kg = precision @ g
        T = float(g @ Kg)
        exceeding = np.count_nonzero(_overall(test, units, precision) >= T * (1 - _TIE))
    columns = _columns("expression", g, expression) | _columns("connection", Kg, connection)
    columns["rival"] = np.where(
        connection.rival < 0, "", graph.names[null.kept[connection.rival]].astype(str)
    )
    table = _table(graph, null.kept, columns | {"share": g * Kg / T})
    return ContrastTest(T, (exceeding + 1) / (count + 1), count, table, weights, graph, model.precision)


def _hypothesis(
    data: Any, design: Any, contrast: Any, blocks: Any, options: Options
) -> tuple[Dataset, pd.Series, Floats, Ints]:
    """The null model's residuals, the contrast's weights, its estimator, and the strata."""
    table = as_table(data, options.preparation.variables, options.preparation.layer, options.names)
    given, groups = as_design(design, table), permuting.block_design(blocks, table)
    weights = contrast_weights(given, contrast)
    both = Design(given.terms + groups.terms, np.hstack([given.matrix, groups.matrix]))
    full = replace(options, design=both).prepare(table)
    padded = np.pad(weights, (0, len(full.design.columns) - len(weights)))
    if (vector := estimator(full.design, padded)) is None:
        raise InputError(
            "The contrast cannot be estimated: it does not vary between these samples, or is confounded with "
            "other columns of the design. Drop those columns."
            if blocks is None
            else "The contrast cannot be estimated within the blocks. To compare whole blocks, such as "
            "subjects, average each block's samples and leave blocks out."
        )
    null = full.with_design(null_design(full.design, padded))
    if vector @ permuting.directions(vector, null.basis) <= _NOTHING_LEFT * np.linalg.norm(vector):
        raise InputError(
            "The contrast has already been regressed out of these data. Pass the values as they were before."
            if null.lost
            else "The factors that are removed leave nothing of the contrast. Remove fewer."
        )
    indicators = full.design.matrix[:, len(weights) : both.matrix.shape[1]]
    strata = permuting.strata(indicators, null.design.matrix, vector)
    return null, pd.Series(weights, given.columns, name="weight"), vector, strata


def _lowest_p_value(observed: Floats, permuted: Floats) -> float:
    """The share of the permutations that change nothing. The user is warned if it is large."""
    lowest = (np.count_nonzero(np.abs(permuted @ observed) > 1 - _TIE) + 1) / (len(permuted) + 1)
    if lowest > _LEVEL:
        warnings.warn(
            f"The overall p-value and the q-values cannot fall below about {lowest:.2g}: there are too few "
            "permutations, or too few ways to permute these samples.",
            PyggmWarning,
            stacklevel=3,
        )
    return float(lowest)


def _without_shifts(null: Dataset, shifted: Bools, direction: Floats) -> Dataset:
    """The residuals from which K is learned.

    Those of the null model make a K that permutations leave alone, and so an exact test; but they join the
    variables that shift together, which hides their shifts. So the clear shifts, and only those, come out.
    """
    if not shifted.any():
        return null
    rows, scale = null.rows.copy(), null.recipe.moments.scale.copy()
    residuals = rows[shifted] - np.outer(rows[shifted] @ direction, direction)
    lengths = np.linalg.norm(residuals, axis=1)
    rows[shifted] = residuals / lengths[:, None]
    scale[null.kept[shifted]] *= lengths
    recipe = replace(null.recipe, moments=null.recipe.moments._replace(scale=scale))
    return replace(null, rows=rows, recipe=recipe, freedom=null.freedom - 1)


def _strongest(weights: sparse.csr_array, most: int) -> sparse.csr_array:
    """The pattern of each row's `most` largest entries off the diagonal."""
    rows, columns = network.row_numbers(weights), weights.indices
    order = np.lexsort([np.where(rows == columns, np.inf, -np.abs(weights.data)), rows])
    chosen = order[(np.arange(len(order)) - weights.indptr[rows] < most) & (columns[order] != rows)]
    return sparse.csr_array((np.ones(len(chosen), bool), (rows[chosen], columns[chosen])), weights.shape)


def _overall(test: ShiftTest, units: Floats, precision: sparse.csr_array) -> Floats:
    """T for each permutation."""

    def statistics(directions: Floats) -> Floats:
        g = test.rows @ directions.T
        g *= units[:, None]
        return np.einsum("ib,ib->b", g, precision @ g)

    step = max(_WORKSPACE // len(units), 16)
    parts = np.split(test.permuted, range(step, len(test.permuted), step))
    return np.concatenate(list(threads.imap(statistics, parts)))


def _columns(kind: str, estimates: Floats, shifts: Shifts) -> dict[str, Any]:
    tests = {f"{kind}_{name}": getattr(shifts, name) for name in ("t", "p_value", "q_value")}
    return {kind: estimates} | tests


def _table(graph: Graph, kept: Ints, columns: dict[str, Any]) -> pd.DataFrame:
    measures = pd.DataFrame(columns, kept).loc[graph.kept].reindex(range(len(graph.names)))
    measures = measures.fillna({"rival": ""})
    table = graph.node_table({heading: column.to_numpy() for heading, column in measures.items()})
    return table.drop(columns=["degree", "at_limit", "excluded"])
