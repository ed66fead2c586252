"""From the contrast that a user names to the null model, and to the direction in which it is left."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from pyggm.data.design import Design, Term
from pyggm.data.labels import counted, listing
from pyggm.errors import InputError
from pyggm.runtime.arrays import Floats

_ESTIMABLE = 1e-6


def contrast_weights(design: Design, contrast: Any) -> Floats:
    """A weight for each column of the design."""
    if not design.columns:
        raise InputError("A contrast needs a design in which the samples differ, such as their groups.")
    if isinstance(contrast, str):
        contrast = {_column_named(design, contrast): 1.0}
    if isinstance(contrast, pd.Series) and not isinstance(contrast.index, pd.RangeIndex):
        contrast = contrast.to_dict()
    if isinstance(contrast, Mapping):
        named = dict(zip(map(str, contrast), _numbers(list(contrast.values())), strict=True))
        contrast = _in_order(design, named)
    if len(weights := _numbers(contrast)) != len(design.columns):
        raise InputError(
            f"The contrast has {counted(len(weights), 'weight')}, but the design has "
            f"{counted(len(design.columns), 'column')}: {listing(design.columns)}. "
            "The intercept is implied and takes no weight. A column can also be given by name."
        )
    if not weights.any():
        raise InputError("The contrast's weights are all zero.")
    return weights


def _numbers(weights: Any) -> Floats:
    try:
        numbers = np.atleast_1d(np.squeeze(np.asarray(weights, np.float64)))
    except (TypeError, ValueError):
        numbers = np.array([np.nan])
    if numbers.ndim != 1 or not np.isfinite(numbers).all():
        raise InputError(
            "contrast must be the name of a design column, a mapping from such names to weights, "
            "or one finite weight for each column."
        )
    return numbers


def _column_named(design: Design, name: str) -> str:
    for term in design.terms:
        if term.name == name and term.levels is not None:
            if len(term.levels) != 2:
                raise InputError(
                    f"{name!r} has {counted(len(term.levels), 'level')}: {listing(term.levels)}. Compare "
                    f"two, such as {{'{name}[{term.levels[-1]}]': 1, '{name}[{term.levels[0]}]': -1}}."
                )
            return term.columns[0]
    return name


def _in_order(design: Design, named: dict[str, float]) -> list[float]:
    """A category's first level has no column: its weight is whatever makes the levels' sum zero."""
    first_levels = {f"{term.name}[{term.levels[0]}]": term for term in design.terms if term.levels}
    if unknown := [name for name in named if name not in design.columns and name not in first_levels]:
        raise InputError(
            f"The contrast names {listing(unknown)}, but the design's columns are {listing(design.columns)}."
        )
    for first, term in first_levels.items():
        weights = [named.get(level, 0.0) for level in (first, *term.columns)]
        if first in named and abs(sum(weights)) > _ESTIMABLE * sum(map(abs, weights)):
            raise InputError(
                f"{first!r} is the level with which the others are compared. If the contrast names it, "
                f"the weights of the levels of {term.name!r} must sum to zero."
            )
    return [named.get(column, 0.0) for column in design.columns]


def estimator(design: Design, weights: Floats) -> Floats | None:
    """The vector a for which a'y is the contrast's least-squares estimate, or None if it has none."""
    basis, to_basis = design.basis()
    vector = basis @ (weights @ to_basis)
    lengths = np.linalg.norm(design.matrix - design.matrix.mean(axis=0), axis=0)
    lengths[lengths == 0] = 1
    bias = (vector @ design.matrix - weights) / lengths
    return vector if np.linalg.norm(bias) <= _ESTIMABLE * np.linalg.norm(weights / lengths) else None


def null_design(design: Design, weights: Floats) -> Design:
    """The design under c'β = 0, with one of the contrast's coefficients written in terms of the others."""
    pivot = int(np.abs(weights).argmax())
    matrix = design.matrix - np.outer(design.matrix[:, pivot], weights / weights[pivot])
    terms = tuple(Term(name) for place, name in enumerate(design.columns) if place != pivot)
    return Design(terms, np.delete(matrix, pivot, axis=1))
