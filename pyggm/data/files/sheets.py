"""Tables that are matched to the data by name: sample sheets and gene annotation."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import PureWindowsPath

import numpy as np
import pandas as pd

from pyggm.data import headings
from pyggm.data.files.names import as_written
from pyggm.data.files.reporting import FilePath, reading, report
from pyggm.data.files.result import entries, headed
from pyggm.data.files.sources import read_sheet
from pyggm.data.files.spreadsheet import unguard
from pyggm.data.files.table import Table
from pyggm.data.files.values import MISSING, is_failed_number, is_numeral, is_padded
from pyggm.data.labels import listing
from pyggm.errors import InputError


def read_design(path: FilePath, samples: Iterable[str], columns: Sequence[str] | None = None) -> pd.DataFrame:
    """The covariates of `samples`, in that order, from a sample sheet: the `columns` named, or all."""
    samples = list(samples)
    with reading(path) as file:
        table = read_sheet(file)
        key, matches = _match(table, samples, _without_folder, "sample")
        if absent := [name for name, rows in zip(samples, matches, strict=True) if not rows]:
            raise InputError(f"there is no row for {listing(absent)}. Add one, or correct the name.")
        if repeated := [name for name, rows in zip(samples, matches, strict=True) if len(rows) > 1]:
            raise InputError(f"there are several rows for {listing(repeated)}. Keep one for each sample.")
        rows = [found[0] for found in matches]
        if len(set(rows)) < len(rows):
            raise InputError("several samples match one row. Name the samples in full, as the data do.")
        table.keep_rows(np.array(rows))
        chosen = _named(table, columns) if columns else _covariates(table, key)
        covariates = headed(
            [table.header[j] for j in chosen], [_covariate(table, j, samples) for j in chosen]
        )
    return pd.DataFrame(covariates, index=pd.Index(samples, name="sample"))


def read_annotation(path: FilePath, names: Iterable[str]) -> pd.DataFrame:
    """The rows of a table that are about any of `names`, as text, indexed by those names."""
    names = list(names)
    with reading(path) as file:
        table = read_sheet(file)
        key, matches = _match(table, names, as_written, "variable")
    if 2 * (found := sum(map(bool, matches))) < len(names):
        report(f"{path} annotates only {found:,} of the {len(names):,} variables.")
    table.keep_rows(np.array([i for rows in matches for i in rows]))
    others = [j for j in range(len(table.header)) if j != key and table.filled(j).any()]
    columns = [entries([unguard(cell) for cell in table.texts(j)]) for j in others]
    index = pd.Index([name for name, rows in zip(names, matches, strict=True) for _ in rows], name="variable")
    return pd.DataFrame(headed([unguard(table.header[j]) for j in others], columns), index)


def _without_folder(name: str) -> str:
    """featureCounts names each sample by the path of its alignment file."""
    return PureWindowsPath(name).name.split(".")[0] if name.lower().endswith((".bam", ".sam")) else name


def _match(
    table: Table, names: list[str], shorter: Callable[[str], str], kind: str
) -> tuple[int, list[list[int]]]:
    """The column that holds the most of the names, and each name's rows in it."""
    short = [shorter(name) for name in names]
    wanted = {*names, *short}
    cells = [[unguard(cell) for cell in table.texts(j)] for j in range(len(table.header))]
    key = max(
        range(len(cells)),
        key=lambda j: (len(wanted.intersection(cells[j])), headings.is_identifier(table.header[j])),
    )
    rows = defaultdict(list)
    for i, cell in enumerate(cells[key]):
        rows[cell].append(i)
    matches = [rows.get(name) or rows.get(other, []) for name, other in zip(names, short, strict=True)]
    if table.header[key] in wanted and table.header[key] not in rows:
        raise InputError(
            f"its first row ({listing(table.header)}) is about a {kind}. Add a header row above it."
        )
    if not any(matches):
        raise InputError(
            f"no column holds the data's {kind} names ({listing(names)}). "
            f"It needs a row for each {kind}, with the name spelt exactly as in the data."
        )
    return key, matches


def _named(table: Table, columns: Sequence[str]) -> list[int]:
    known = [heading.casefold() for heading in table.header]
    if unknown := [name for name in columns if name.casefold() not in known]:
        raise InputError(f"there is no column {listing(unknown)}. The columns are {', '.join(table.header)}.")
    return [
        table.header.index(name) if name in table.header else known.index(name.casefold()) for name in columns
    ]


def _covariates(table: Table, key: int) -> list[int]:
    """All but notes, and columns that name the samples again: regressing one out would leave nothing."""
    others = [
        j
        for j, heading in enumerate(table.header)
        if j != key and heading and table.filled(j).any() and not headings.is_note(heading)
    ]
    unique = [j for j in others if _is_label(table, j) and len(set(table.text[j])) == len(table.values)]
    if unique:
        left_out = listing([table.header[j] for j in unique])
        report(f"Left {left_out} out of the design: no two samples share a label.")
    if len(unique) == len(others):
        raise InputError("it has no covariates beside the sample names. Add a column, such as batch.")
    return [j for j in others if j not in unique]


def _is_label(table: Table, column: int) -> bool:
    heading, cells = table.header[column], [cell for cell in table.text[column] if cell not in MISSING]
    if headings.is_category(heading) or headings.is_identifier(heading):
        return True
    if not headings.is_quantity(heading) and any(map(is_padded, cells)):
        return True
    return 2 * sum(is_numeral(cell) or is_failed_number(cell) for cell in cells) <= len(cells)


def _covariate(table: Table, column: int, samples: list[str]) -> pd.Categorical | np.ndarray:
    heading = table.header[column]
    cells = [None if cell in MISSING else re.sub(r"^(\d+)[.,]0$", r"\1", cell) for cell in table.text[column]]
    levels = sorted(set(filter(None, cells)))
    if _is_label(table, column):
        _refuse_near_misses(heading, levels)
    elif not headings.is_quantity(heading) and _could_be_codes(levels, len(samples)):
        # Categories span the straight line too, so this reading removes all that the other would.
        report(
            f"Read the whole numbers in column {heading!r} as {len(levels)} categories. "
            f"If they are quantities, head the column '{heading} value'."
        )
    else:
        return table.numbers([column], samples)[:, 0]
    return pd.Categorical(cells, categories=levels)


def _refuse_near_misses(heading: str, levels: list[str]) -> None:
    """Control and control are one group mistyped, but the genotypes Aa and aa are two."""
    seen: dict[str, str] = {}
    for level in levels:
        key = " ".join(unicodedata.normalize("NFKC", level).casefold().rstrip(".").split())
        if seen.setdefault(key, level) != level:
            raise InputError(
                f"column {heading!r} has both {seen[key]!r} and {level!r}. "
                "Spell them alike if they are one group, or more differently if they are two."
            )


def _could_be_codes(levels: list[str], samples: int) -> bool:
    """With two levels, both readings give the same fit."""
    return 2 < len(levels) <= samples / 2 and all(map(str.isdecimal, levels))
