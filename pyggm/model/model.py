"""A Gaussian distribution whose precision matrix is sparse."""

import io
import os
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from pyggm import archive, network
from pyggm.data.design import DEPTH
from pyggm.data.labels import counted, locate
from pyggm.data.recipe import Recipe
from pyggm.data.settings import whole_number
from pyggm.errors import InputError
from pyggm.graph import Graph, summary
from pyggm.model import storage
from pyggm.model.gaussian import Gaussian
from pyggm.runtime.arrays import Floats
from pyggm.solvers import Convergence, SolverSettings


@dataclass(frozen=True, eq=False, repr=False)
class GraphicalModel(summary.Summarized):
    """What `fit` returns. Matrices are p × p in the input's order, and empty for excluded variables.

    Values are in the units of the data after any transform.
    """

    graph: Graph
    n_samples: int
    n_parameters: int  # the edges, and each kept variable's variance and regression coefficients
    log_likelihood: float
    convergence: Convergence
    recipe: Recipe
    gaussian: Gaussian
    solver: SolverSettings

    @property
    def names(self) -> pd.Index:
        return self.graph.names

    @property
    def excluded(self) -> pd.Series:
        """The variables that could not be modelled, and why."""
        return self.graph.excluded

    @property
    def mean(self) -> Floats:
        return self.recipe.moments.mean.copy()

    @property
    def settings(self) -> dict[str, Any]:
        """The arguments of the fit, with those of the selection as it resolved them."""
        return {**asdict(self.recipe.settings), **self.graph.settings, **asdict(self.solver)}

    @cached_property
    def precision(self) -> sparse.csr_array:
        """The inverse of the covariance matrix."""
        return self._in_place(self.gaussian.precision())

    @cached_property
    def partial_correlation(self) -> sparse.csr_array:
        """The correlation of each pair given all other variables, with ones on the diagonal."""
        return self._in_place(self.gaussian.partial_correlation())

    def _in_place(self, matrix: sparse.csr_array) -> sparse.csr_array:
        return network.renumbered(matrix, self.graph.kept, len(self.names))

    def edges(self) -> pd.DataFrame:
        """A row for each edge, strongest first: `source`, `target`, `partial_correlation`, annotation."""
        return self.graph.edge_table(self.partial_correlation, "partial_correlation")

    def nodes(self) -> pd.DataFrame:
        """A row for each variable, indexed by name."""
        measures = {}
        for heading, values in self.gaussian.measures.items():
            if_excluded = 0 if heading in ("strength", "module") else np.nan
            measures[heading] = np.full(len(self.names), if_excluded, values.dtype)
            measures[heading][self.graph.kept] = values
        return self.graph.node_table(measures)

    def neighborhood(self, name: Any, radius: int = 1) -> pd.DataFrame:
        """The rows of `edges()` among the variables within `radius` edges of one variable or of several."""
        centres = locate(self.names, name)
        reached = network.within(self.graph.adjacency, centres, whole_number(radius, "radius", 0))
        numbers = np.full(len(self.names), -1)
        numbers[reached] = reached
        among = network.renumbered(self.partial_correlation, numbers, len(numbers))
        return self.graph.edge_table(among, "partial_correlation")

    def shortest_path(self, source: Any, target: Any, weighted: bool = False) -> list[Any]:
        """The variables along a path with the fewest edges, or an empty list if there is no path.

        If `weighted`, the path is the one with the largest product of absolute partial correlations.
        """
        if not weighted:
            return self.graph.shortest_path(source, target)
        lengths = self.partial_correlation.copy()
        lengths.data = -np.log(np.clip(np.abs(lengths.data), 1e-300, 1 - 1e-15))
        return self.graph.path_by_length(lengths, source, target)

    def regression(self, name: Any) -> pd.Series:
        """The coefficients of one variable on its neighbours. Those on all other variables are zero."""
        (position,) = locate(self.names, [name])
        row = self.precision[[position]]
        if not row.nnz:
            raise InputError(f"{name!r} is excluded from the model: {self.excluded[self.names[position]]}.")
        others = row.indices != position
        coefficients = -row.data[others] / row.data[~others]
        return pd.Series(coefficients, self.names[row.indices[others]], name=self.names[position])

    def covariance(self, rows: Any = None, columns: Any = None) -> pd.DataFrame:
        """A block of the covariance matrix, by name. `rows` defaults to all, and `columns` to `rows`."""
        first = np.arange(len(self.names)) if rows is None else locate(self.names, rows, "rows")
        second = first if columns is None else locate(self.names, columns, "columns")
        slots = np.full(len(self.names), -1)
        slots[self.graph.kept] = np.arange(len(self.graph.kept))
        block = self.gaussian.covariance(slots[first], slots[second])
        return pd.DataFrame(block, self.names[first], self.names[second], copy=False)

    def score(self, data: Any, design: Any = None) -> float:
        """The mean log-likelihood of a sample in new data, which are treated as the training data were."""
        return float(self.score_samples(data, design).mean())

    def score_samples(self, data: Any, design: Any = None) -> pd.Series:
        """The log-likelihood of each sample: NaN for those that `missing="drop-samples"` drops."""
        return (self.gaussian.log_density_at_mean - self.mahalanobis(data, design) / 2).rename("score")

    def mahalanobis(self, data: Any, design: Any = None) -> pd.Series:
        """Each sample's squared Mahalanobis distance from its expected value."""
        treated = self.recipe.treat(data, design, self.graph.kept)
        distances = np.full(len(treated.samples), np.nan)
        distances[treated.usable] = self.gaussian.squared_distances(treated.deviations)
        return pd.Series(distances, treated.samples, name="mahalanobis")

    def predict(self, data: Any, design: Any = None) -> pd.DataFrame:
        """Each variable's mean given the others, sample by sample, laid out as the data are."""
        treated = self.recipe.treat(data, design, self.graph.kept)
        means = self.recipe.moments.expected(treated.covariates, slice(None))
        means[self.graph.kept] += self.gaussian.conditional_means(treated.deviations)
        if not treated.usable.all():
            means = np.where(treated.usable, means[:, np.cumsum(treated.usable) - 1], np.nan)
        frame = pd.DataFrame(means.T, treated.samples, self.names, copy=False)
        return frame.T if treated.variables == "rows" else frame

    def sample(self, n: int, seed: Any = None) -> pd.DataFrame:
        """Draws around `mean`, samples × variables. An excluded variable stays at its mean."""
        draws = self.gaussian.sample(whole_number(n, "n", 1), np.random.default_rng(seed))
        values = np.zeros((len(self.names), n))
        values[self.graph.kept] = draws
        values += self.mean[:, None]
        return pd.DataFrame(values.T, columns=self.names, copy=False)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model to one file, which `pyggm.load` reads. The samples' covariates stay out of it."""
        shared = replace(self, recipe=replace(self.recipe, design=self.recipe.design.withheld()))
        with archive.replacing(path) as file:
            archive.write(storage.encode_model(**shared._fields()), file)

    def _fields(self) -> dict[str, Any]:
        return {field: getattr(self, field) for field in self.__dataclass_fields__}

    def facts(self) -> summary.Facts:
        """The lines of the summary."""
        recipe, convergence = self.recipe, self.convergence
        facts = {"samples": f"{self.n_samples:,}"}
        if dropped := len(recipe.design.matrix) - self.n_samples:
            facts["samples"] += f" ({dropped:,} more dropped for missing values)"
        if len(recipe.inputs) > len(self.names):
            facts["variables"] = f"the {len(self.names):,} most variable of {len(recipe.inputs):,}"
        if recipe.transform.name != "none":
            facts["transform"] = recipe.transform.name
        removed = [term.name for term in (*recipe.design.terms, *[DEPTH] * recipe.transform.by_depth)]
        if factors := recipe.settings.remove_factors:
            removed.append(counted(factors, "factor"))
        if removed:
            facts["regressed out"] = ", ".join(removed)
        state = "converged" if convergence.converged else "NOT CONVERGED"
        ridge = f", ridge {self.solver.ridge:g}" if self.solver.ridge else ""
        iterations = counted(convergence.iterations, "iteration")
        fit = f"{self.solver.solver}{ridge}, {state}: residual {convergence.residual:.1e} after {iterations}"
        return facts | self.graph.facts() | {"fit": fit, "log-likelihood": f"{self.log_likelihood:,.2f}"}

    def _title(self) -> str:
        sizes = counted(len(self.names), "variable"), counted(self.graph.n_edges, "edge")
        return "GraphicalModel of {} and {}".format(*sizes)


def load(path: str | os.PathLike[str]) -> GraphicalModel:
    """Read a model that `GraphicalModel.save` wrote, in this or any earlier release."""
    contents = archive.read(path)
    if "estimate" not in contents:
        raise InputError(f"{os.fspath(path)} holds a graph alone, not a fitted model.")
    return GraphicalModel(**storage.decode_model(contents))


def to_bytes(result: GraphicalModel | Graph) -> bytes:
    """A model as it is in memory, covariates included, or a graph alone, in the format of a saved file."""
    file = io.BytesIO()
    if isinstance(result, Graph):
        archive.write({"graph": storage.encode_graph(result)}, file)
    else:
        archive.write(storage.encode_model(**result._fields()), file)
    return file.getvalue()


def from_bytes(saved: bytes) -> GraphicalModel | Graph:
    contents = archive.read(bytes(saved))
    if "estimate" in contents:
        return GraphicalModel(**storage.decode_model(contents))
    return storage.decode_graph(contents["graph"])
