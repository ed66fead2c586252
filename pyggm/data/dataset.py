"""One checked, named, standardised dataset, from any input."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from pyggm.data.annotation import annotate
from pyggm.data.containers import as_table
from pyggm.data.counts import RARE, design_effect, library_sizes, rare_genes
from pyggm.data.design import Design, as_design
from pyggm.data.detection import detection
from pyggm.data.missing import CHOOSE, Gaps, usable_samples
from pyggm.data.mistakes import refuse_annotation, refuse_covariance
from pyggm.data.recipe import Recipe
from pyggm.data.room import check_room
from pyggm.data.settings import DataSettings
from pyggm.data.standardize import standardize
from pyggm.data.table import Table
from pyggm.data.transforms import Transform, choose_transform
from pyggm.data.values import Values
from pyggm.data.worth import announce_loss, announce_outliers, spanned
from pyggm.errors import InputError
from pyggm.runtime.arrays import Bools, Floats, Ints


@dataclass(frozen=True)
class Correlations:
    """What selection and fitting need, whether it came from samples or from a covariance matrix."""

    names: pd.Index  # all p variables, in the input's order
    annotation: pd.DataFrame | None
    reasons: dict[int, str]  # why the variable at each of these positions is excluded
    kept: Ints  # the positions of the others, in order of name
    rows: Floats  # a unit row for each of those; rows @ rows.T is their correlation matrix
    n_samples: int
    freedom: int  # the residual degrees of freedom
    lost: int  # how many more there would be if the samples were independent
    recipe: Recipe

    @property
    def nu(self) -> int:
        """The sample size of the selection criterion: n for a plain mean."""
        return self.freedom + 1

    def without(self, unwanted: Bools, reason: str) -> Self:
        """With some more of the rows excluded."""
        if not unwanted.any():
            return self
        reasons = self.reasons | dict.fromkeys(self.kept[unwanted].tolist(), reason)
        return replace(self, reasons=reasons, kept=self.kept[~unwanted], rows=self.rows[~unwanted])


@dataclass(frozen=True)
class Dataset(Correlations):
    """Correlations that still have their samples. The columns of `rows` are those samples."""

    values: Values
    design: Design
    basis: Floats  # orthonormal, samples × (n − freedom): the intercept, design, factors and what was lost

    @property
    def nu(self) -> int:
        """Counts of uneven depth are worth fewer samples than they have."""
        nu, values = super().nu, self.values
        if values.depths is None:
            return nu
        return max(
            3, round(nu / design_effect(values.table, values.chosen[self.kept], self.rows, values.depths))
        )

    def take(self, samples: Ints) -> tuple[Table, Design]:
        """Some samples as they were given, in the form that a model's score and predict accept."""
        return self.values.table.of_samples(samples), self.design.of_samples(samples)

    def subset(self, samples: Ints) -> "Dataset":
        """The same variables in some of the samples, with the transform and the regressions learned anew."""
        table, design = self.take(samples)
        values = _values(table, self.values.transform, self.values.has_gaps)
        depths = None if self.values.depths is None else self.values.depths[samples]
        values = replace(values, chosen=self.values.chosen, depths=depths)
        return _dataset(values, design, design, self.recipe.settings, self.reasons, self.annotation)

    def with_design(self, design: Design) -> "Dataset":
        """The same values, regressed on another design."""
        return _dataset(self.values, design, design, self.recipe.settings, self.reasons, self.annotation)


def prepare(
    data: Any, settings: DataSettings, design: Any = None, names: Any = None, annotation: Any = None
) -> Dataset:
    table = as_table(data, settings.variables, settings.layer, names)
    refuse_covariance(table)
    refuse_annotation(table)
    given, notes = as_design(design, table), annotate(table, annotation)
    dataset = _prepare(table, given, settings, choose_transform(table, settings.transform), notes)
    announce_loss(dataset.freedom, dataset.lost)
    announce_outliers(dataset.rows, dataset.values.table.samples)
    return dataset


def prepare_again(data: Any, design: Any, recipe: Recipe, annotation: pd.DataFrame | None) -> Dataset:
    """The dataset that a recipe came from, provided that these are its data."""
    table, positions, _ = recipe.match(data, np.arange(len(recipe.inputs)))
    if not table.names.equals(recipe.inputs):
        table = replace(table, values=table.values[positions], names=recipe.inputs)
    remembered = design is None and not recipe.design.is_withheld
    given = recipe.design if remembered else as_design(design, table, recipe.design.terms)
    if len(given.matrix) == table.n_samples:
        dataset = _prepare(table, given, recipe.settings, replace(recipe.transform, reference=None), None)
        if dataset.recipe.agrees_with(recipe, dataset.kept):
            return replace(dataset, annotation=annotation)
    raise InputError(
        "These are not the data that the model was fitted to. "
        "If it had a design and the samples are now in another order, pass the design too."
    )


def _prepare(
    table: Table, given: Design, settings: DataSettings, transform: Transform, notes: pd.DataFrame | None
) -> Dataset:
    table, covariates, gaps = _with_usable_samples(table, given, settings.missing)
    has_gaps = bool(gaps.in_variable.any())
    values = _values(table, transform, has_gaps)
    rare = np.zeros(len(table.names), bool)
    if transform.counts and values.sizes is not None:
        rare, by_depth = rare_genes(table, values.sizes, transform.counts)
        values = replace(values, transform=replace(values.transform, by_depth=by_depth))
        covariates = covariates.with_depth(values.sizes) if by_depth else covariates
    elif settings.transform != "none" and (detected := detection(table)):
        rare, values = detected.rare, replace(values, depths=detected.depths)
    reasons = dict.fromkeys(np.flatnonzero(rare).tolist(), RARE)
    if has_gaps:
        most = 0 if settings.missing == "drop-variables" else table.n_samples - 1
        reasons |= dict.fromkeys(np.flatnonzero(gaps.in_variable > most).tolist(), "missing values")
    eligible = np.ones(len(table.names), bool)
    eligible[list(reasons)] = False
    if settings.top_variable and settings.top_variable < len(eligible) and eligible.any():
        values, reasons = values.most_variable(settings.top_variable, eligible), {}
        notes = None if notes is None else notes.iloc[values.chosen]
    return _dataset(values, covariates, given, settings, reasons, notes)


def _with_usable_samples(table: Table, design: Design, missing: str) -> tuple[Table, Design, Gaps]:
    """A sample with no values at all is no sample, whatever is done about other gaps."""
    everything = np.arange(len(table.names))
    gaps = Gaps(table, everything)
    if missing == "error":
        gaps.refuse(CHOOSE)
    usable = usable_samples(table, design, gaps, missing, gaps.in_sample < len(everything))
    if usable.all():
        return table, design, gaps
    if usable.sum() < 3:
        complete = missing == "drop-samples"
        raise InputError(
            f"Only {usable.sum()} of {len(usable):,} samples have {'no missing' if complete else 'any'} "
            "value, and 3 are needed." + ' Try missing="drop-variables" or "mean".' * complete
        )
    samples = np.flatnonzero(usable)
    table = table.of_samples(samples)
    return table, design.of_samples(samples), Gaps(table, everything)


def _values(table: Table, transform: Transform, has_gaps: bool) -> Values:
    everything = np.arange(len(table.names))
    if not transform.counts:
        return Values(table, everything, transform, None, has_gaps)
    sizes = library_sizes(table, everything)
    return Values(table, everything, transform.at_depth(sizes), sizes, has_gaps, sizes)


def _dataset(
    values: Values,
    design: Design,
    given: Design,
    settings: DataSettings,
    reasons: dict[int, str],
    annotation: pd.DataFrame | None,
) -> Dataset:
    p = len(values.names)
    numbers = (p - len(reasons) + p * values.transform.ranked) * values.table.n_samples
    check_room(numbers, "Standardising the data", "Keep fewer variables with top_variable, or fewer samples.")
    if values.transform.ranked:
        values = values.ranked()
    result, moments, basis = standardize(values, design, settings.remove_factors, reasons)
    recipe = Recipe(settings, values.table.names, values.chosen, values.transform, given, moments)
    n, rank = basis.shape
    freedom, unspanned = spanned(result.rows, n - rank)
    return Dataset(
        values.names,
        annotation,
        result.reasons,
        result.kept,
        result.rows,
        n,
        freedom,
        n - rank - freedom,
        recipe,
        values,
        design,
        basis if unspanned is None else unspanned,
    )
