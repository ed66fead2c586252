"""What stability selection and cross-validation share."""

from dataclasses import replace
from typing import Any

import numpy as np

from pyggm.api.options import Options
from pyggm.data.dataset import Dataset
from pyggm.data.dependence import originals
from pyggm.errors import InputError
from pyggm.runtime.arrays import Ints


def options_for_resampling(arguments: dict[str, Any]) -> Options:
    """The engines select the same graph, so unless lars is asked for or needed, the faster one runs."""
    options = Options.of(**arguments)
    if options.graph is not None:
        raise InputError("The graph is selected anew from each set of samples, so none can be given.")
    if options.selection.engine == "auto" and options.selection.method != "lasso":
        return replace(options, selection=replace(options.selection, engine="native"))
    return options


def distinct_samples(dataset: Dataset) -> Ints:
    """A number from 0 for each sample, which its copies share: they must not be split between parts."""
    if not dataset.lost:
        return np.arange(dataset.n_samples)
    samples = np.ascontiguousarray(dataset.rows.T)
    lengths = np.linalg.norm(samples, axis=1, keepdims=True)
    return np.unique(originals(samples / np.where(lengths > 0, lengths, 1)), return_inverse=True)[1]


def part_of(dataset: Dataset, samples: Ints, remedy: str) -> Dataset:
    try:
        return dataset.subset(samples)
    except InputError as error:
        raise InputError(
            f"{len(samples):,} of the {dataset.n_samples:,} samples are too few. {remedy} ({error})"
        ) from None
