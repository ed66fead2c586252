"""Covariates: matched to the samples, expanded into numbers, and reduced to an orthonormal basis."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from pyggm.data.labels import are_positions, as_labels, find, listing
from pyggm.data.table import Table
from pyggm.errors import InputError
from pyggm.runtime.arrays import Floats, Ints

_RANK_TOLERANCE = 1e-9


@dataclass(frozen=True)
class Term:
    """One covariate. A category becomes an indicator for each level after the first."""

    name: str
    levels: tuple[str, ...] | None = None

    @classmethod
    def of(cls, name: str, column: pd.Series) -> "Term":
        if column.dtype.kind in "biuf":
            return cls(name)
        if column.dtype.kind not in "OUS":
            raise InputError(
                f"The design's {name!r} is of type {column.dtype}. Make it numbers or categories."
            )
        levels = pd.Categorical(column).remove_unused_categories().categories
        return cls(name, tuple(dict.fromkeys(map(str, levels))))

    @property
    def columns(self) -> list[str]:
        return [self.name] if self.levels is None else [f"{self.name}[{level}]" for level in self.levels[1:]]

    def encode(self, column: pd.Series) -> Floats:
        if self.levels is None:
            if column.dtype.kind not in "biuf":
                raise InputError(f"The design's {self.name!r} must be numbers, as it was for the fit.")
            return column.to_numpy(np.float64, na_value=np.nan)[:, None]
        known = column.notna().to_numpy()
        codes = pd.Index(self.levels).get_indexer([str(value) for value in column])
        if (unseen := known & (codes < 0)).any():
            raise InputError(
                f"The design's {self.name!r} has levels that the model has not seen: "
                f"{listing(column[unseen].drop_duplicates().tolist())}. It knows {listing(self.levels)}."
            )
        return np.where(known[:, None], codes[:, None] == np.arange(1, len(self.levels)), np.nan)


DEPTH = Term("log library size")


@dataclass(frozen=True)
class Design:
    """The covariates of some samples. The intercept is implied, and missing values are NaN."""

    terms: tuple[Term, ...]
    matrix: Floats  # samples × columns

    @property
    def columns(self) -> list[str]:
        return [column for term in self.terms for column in term.columns]

    def with_depth(self, library_sizes: Floats | None) -> "Design":
        if library_sizes is None or DEPTH in self.terms:
            return self
        return Design((*self.terms, DEPTH), np.column_stack([self.matrix, np.log(library_sizes)]))

    def withheld(self) -> "Design":
        """The terms and the number of samples, with nothing about any one sample."""
        return Design(self.terms, np.empty((len(self.matrix), 0)))

    @property
    def is_withheld(self) -> bool:
        return self.matrix.shape[1] < len(self.columns)

    def of_samples(self, samples: Ints) -> "Design":
        return Design(self.terms, self.matrix[samples])

    def basis(self) -> tuple[Floats, Floats]:
        """Q, orthonormal and orthogonal to the intercept, and T such that Q = (matrix − its mean) T."""
        samples, columns = self.matrix.shape
        if not columns:
            return np.empty((samples, 0)), np.empty((0, 0))
        centred = self.matrix - self.matrix.mean(axis=0)
        lengths = np.linalg.norm(centred, axis=0)
        lengths[lengths <= 1e-13 * np.linalg.norm(self.matrix, axis=0)] = np.inf
        left, singular, right = np.linalg.svd(centred / lengths, full_matrices=False)
        rank = np.count_nonzero(singular > _RANK_TOLERANCE)
        return left[:, :rank], right[:rank].T / singular[:rank] / lengths[:, None]


def as_design(design: Any, table: Table, terms: tuple[Term, ...] | None = None) -> Design:
    """The design of the table's samples. New data pass the `terms` that the training data had."""
    if isinstance(design, Design):
        return design
    if design is None and terms:
        design = [term.name for term in terms]
        if table.sample_annotation is None:
            raise InputError(f"The model was fitted with a design ({listing(design)}). Pass these samples'.")
    if design is None:
        return Design((), np.empty((table.n_samples, 0)))
    if terms == ():
        raise InputError("The model was fitted without a design, so new data cannot have one.")
    frame = _as_frame(design, table)
    frame = _aligned(frame, table.samples, isinstance(design, pd.DataFrame | pd.Series))
    frame = frame.infer_objects().rename(columns=str)
    if not frame.columns.is_unique:
        raise InputError(f"The design repeats columns: {listing(frame.columns[frame.columns.duplicated()])}.")
    if terms is None:
        terms = tuple(Term.of(name, column) for name, column in frame.items())
    elif absent := [term.name for term in terms if term.name not in frame]:
        if not isinstance(design, pd.DataFrame | Mapping) and frame.shape[1] == len(terms):
            frame.columns = [term.name for term in terms]
        else:
            raise InputError(f"The design lacks {listing(absent)}, with which the model was fitted.")
    encoded = [term.encode(frame[term.name]) for term in terms]
    return Design(terms, np.hstack([np.empty((table.n_samples, 0)), *encoded]))


def _as_frame(design: Any, table: Table) -> pd.DataFrame:
    is_text = isinstance(design, list | tuple) and all(isinstance(entry, str) for entry in design)
    sheet = pd.DataFrame() if table.sample_annotation is None else table.sample_annotation
    if isinstance(design, str) or (is_text and (len(design) != table.n_samples or design[0] in sheet)):
        headings = [design] if isinstance(design, str) else list(design)
        if absent := [heading for heading in headings if heading not in sheet]:
            raise InputError(
                f"design names {listing(absent)}, but the samples' annotation has "
                f"{listing(sheet.columns) or 'no columns'}. Pass a table with a row for each sample."
            )
        if unclear := [heading for heading in headings if _are_numerals(sheet[heading])]:
            raise InputError(
                f"The samples' annotation holds {listing(unclear)} as numbers written in text, which could "
                "be quantities or labels. Convert them to numbers or categories, and pass that as design."
            )
        return sheet[headings] if headings else pd.DataFrame(index=table.samples)
    try:
        return pd.DataFrame(design.toarray() if sparse.issparse(design) else design)
    except (TypeError, ValueError) as error:
        raise InputError("design must be a matrix or a DataFrame with a row for each sample.") from error


def _are_numerals(column: pd.Series) -> bool:
    """With two levels it does not matter."""
    if column.dtype.kind != "O" or isinstance(column.dtype, pd.CategoricalDtype) or column.nunique() <= 2:
        return False
    return bool(pd.to_numeric(column.dropna(), errors="coerce").notna().all())


def _aligned(frame: pd.DataFrame, samples: pd.Index, has_index: bool) -> pd.DataFrame:
    """Rows are matched by name where both sides have names, and otherwise taken in order."""
    if frame.index.equals(samples):
        return frame
    labels, samples = as_labels(frame.index), as_labels(samples)
    if are_positions(labels) or are_positions(samples):
        if len(frame) != len(samples):
            raise InputError(f"The design has {len(frame):,} rows, but there are {len(samples):,} samples.")
        if has_index and not labels.equals(samples) and labels.sort_values().equals(samples.sort_values()):
            raise InputError(
                "The design and the data number their rows in different orders, so it is unclear which "
                "belong together. Match them with design.loc[data.index], or give both the same index."
            )
        return frame
    if not labels.is_unique:
        raise InputError(f"The design lists samples twice: {listing(labels[labels.duplicated()])}.")
    rows = find(labels, samples)
    if (rows < 0).any():
        raise InputError(
            f"The design has no row for the samples {listing(samples[rows < 0])}. "
            f"Its rows are matched by name, and are named {listing(labels)}."
        )
    return frame.iloc[rows]
