"""All that was learned in preparing the training data, so that new data can be treated alike."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pyggm.data.containers import as_table
from pyggm.data.counts import Appearance, library_sizes
from pyggm.data.design import Design, as_design
from pyggm.data.labels import are_positions, as_labels, find, listing
from pyggm.data.missing import Gaps, usable_samples
from pyggm.data.settings import DataSettings
from pyggm.data.table import Table
from pyggm.data.transforms import Transform
from pyggm.errors import InputError
from pyggm.runtime.arrays import Bools, Floats, Ints


class Moments(NamedTuple):
    """Each variable's regression on the design and the factors, in the units of the transformed data."""

    mean: Floats
    scale: Floats  # the residuals' standard deviation, with divisor n
    slopes: Floats  # variables × design columns
    centre: Floats  # the mean of each design column
    loadings: Floats  # variables × factors
    weights: Floats  # variables × factors: a sample's factors are weights' × its residuals on the design

    def expected(self, covariates: Floats, variables: Ints | slice) -> Floats:
        """What the design predicts for some variables, from covariates with a column for each sample."""
        values = self.slopes[variables] @ (covariates - self.centre[:, None])
        values += self.mean[variables, None]
        return values


class Treated(NamedTuple):
    """New data after the training data's treatment. Arrays have a column for each usable sample."""

    covariates: Floats
    deviations: Floats  # values less expected, for the variables kept
    samples: pd.Index  # all the samples
    usable: Bools
    variables: str  # whether the variables were "columns" or "rows"


@dataclass(frozen=True)
class Recipe:
    settings: DataSettings
    inputs: pd.Index  # the names of all the input's variables
    chosen: Ints  # the positions among them of the model's variables: all, but for top_variable
    transform: Transform
    design: Design  # the training samples', before any was dropped
    moments: Moments

    def agrees_with(self, other: "Recipe", variables: Ints) -> bool:
        if not np.array_equal(self.chosen, other.chosen):
            return False
        ours, theirs = self.moments, other.moments
        slack = 1e-6 * ours.scale[variables]
        same_scale = np.abs(ours.scale - theirs.scale)[variables] <= slack
        same_mean = np.abs(ours.mean - theirs.mean)[variables] <= slack + 1e-12 * np.abs(ours.mean[variables])
        return bool(np.all(same_scale & same_mean))

    def match(self, data: Any, needed: Ints) -> tuple[Table, Ints, str]:
        """The data as a table, where each of the inputs is in it (or -1), and how the data lay."""
        variables = self._orientation(data)
        if isinstance(data, pd.DataFrame) and variables == "columns":
            known = self._knows(data.columns)
            data = data.loc[:, known] if known.any() and not known.all() else data
        table = as_table(data, variables, self.settings.layer if hasattr(data, "var_names") else None)
        positions = find(table.names, self.inputs)
        unlabelled = are_positions(table.names) and not isinstance(data, pd.DataFrame)
        if unlabelled or (
            (positions < 0).all() and (are_positions(table.names) or are_positions(self.inputs))
        ):
            if len(table.names) != len(self.inputs):
                raise InputError(
                    f"The model's data had {len(self.inputs):,} variables in {variables}, "
                    f"and these have {len(table.names):,}."
                )
            positions = np.arange(len(self.inputs))
        if len(absent := needed[positions[needed] < 0]):
            raise InputError(f"The data lack variables that the model needs: {listing(self.inputs[absent])}.")
        return table, positions, variables

    def _knows(self, labels: pd.Index) -> Bools:
        return find(self.inputs, as_labels(labels)) >= 0

    def _orientation(self, data: Any) -> str:
        """As for the training data, unless the names are found only on the other axis."""
        usual = self.settings.variables or "columns"
        if isinstance(data, pd.DataFrame) and self.inputs.dtype.kind != "i":
            axes = {"columns": data.columns, "rows": data.index}
            named = [axis for axis, labels in axes.items() if self._knows(labels).any()]
            return named[0] if len(named) == 1 else usual
        return "columns" if hasattr(data, "var_names") else usual

    def treat(self, data: Any, design: Any, kept: Ints) -> Treated:
        """Transform new data and take out their expected values. `kept` are the variables in the model."""
        # Library sizes are totals over every gene, modelled or not.
        needed = np.arange(len(self.inputs)) if self.transform.counts else self.chosen[kept]
        table, positions, variables = self.match(data, needed)
        sources, samples = positions[self.chosen[kept]], table.samples
        covariates = as_design(design, table, self.design.terms)
        gaps, missing = Gaps(table, sources), self.settings.missing
        if missing in ("error", "drop-variables"):
            gaps.refuse('Drop those samples, or fit the model with missing="mean" or "drop-samples".')
        usable = usable_samples(table, covariates, gaps, missing)
        if not usable.any():
            raise InputError("Every sample has missing values, and the model drops such samples.")
        if not usable.all():
            complete = np.flatnonzero(usable)
            table, covariates = table.of_samples(complete), covariates.of_samples(complete)
        sizes = self._library_sizes(table, positions)
        if self.transform.by_depth:
            covariates = covariates.with_depth(sizes)
        deviations = np.empty((len(kept), table.n_samples))

        def deviate(block: Floats, part: slice) -> None:
            block = self.transform.apply(block, sizes, kept[part])
            np.copyto(block, self.moments.mean[kept[part], None], where=np.isnan(block))
            np.subtract(block, self.moments.expected(covariates.matrix.T, kept[part]), out=deviations[part])

        table.sweep(deviate, sources)
        return Treated(covariates.matrix.T, deviations, samples, usable, variables)

    def _library_sizes(self, table: Table, genes: Ints) -> Floats | None:
        if not self.transform.counts:
            return None
        if self.transform.whole and not Appearance.of(table, genes).whole:
            raise InputError(
                "The model was fitted to raw counts and transforms new data itself, "
                "but these values are not counts. Pass the raw counts."
            )
        return library_sizes(table, genes)
