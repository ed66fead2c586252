"""One cell: a number, text or nothing."""

import math
import re
import unicodedata
from collections.abc import Iterable
from datetime import datetime, time
from typing import Any

import numpy as np

from pyggm.runtime.arrays import Bools, Floats

MISSING = frozenset(["", "NA", "na", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NAN", "null", "NULL"])

_SWAP_MARKS = str.maketrans(",.", ".,")
_SPREADSHEET_ERROR = re.compile(r"#[¡¿]?[A-Z][A-Z/0]+[!?]|#{3,}|Err:5\d\d")
_NUMERAL = re.compile(r"(?!\d\d?\.\d\d?\.\d)[-+−<>=~($]*\s*[.,]?\d[\d\s.,']*([eE][-+−]?\d+)?[-%)*]?")


def as_text(cell: Any) -> str:
    """A cell as a spreadsheet shows it: 7157, not 7157.0."""
    if isinstance(cell, str):
        return cell.strip() if cell.isascii() else unicodedata.normalize("NFC", cell.strip())
    if isinstance(cell, float):
        return "" if math.isnan(cell) else str(int(cell)) if cell.is_integer() else str(cell)
    if isinstance(cell, datetime) and cell.time() == time():
        return str(cell.date())
    return "" if cell is None else str(cell)


def as_rows(cells: Iterable[Iterable[Any]]) -> list[list[str]]:
    return [[as_text(cell) for cell in row] for row in cells]


def as_number(text: str, decimal: str = ".") -> float | None:
    """NaN for a missing value, and None for text that is not a number."""
    if text in MISSING:
        return math.nan
    try:
        # Python would read the sample name 1_2 as twelve.
        return None if "_" in text else float(text if decimal == "." else text.translate(_SWAP_MARKS))
    except ValueError:
        return None


def as_numbers(texts: Iterable[str], decimal: str) -> tuple[Floats, Bools]:
    """The values, and which cells are neither numbers nor missing."""
    numbers = [as_number(text, decimal) for text in texts]
    return np.array(numbers, dtype=float), np.array([number is None for number in numbers], dtype=bool)


def cast(cells: list[Any], out: Floats, decimal: str) -> bool:
    """The quick way to convert a column that holds nothing but numbers and missing values, if it does."""
    kinds = set(map(type, cells))
    written = "\0".join(cells if kinds == {str} else [cell for cell in cells if isinstance(cell, str)])
    if "_" in written or not kinds <= {str, float, int}:
        return False
    if decimal != ".":
        cells = written.translate(_SWAP_MARKS).split("\0")
    try:
        out[:] = (
            cells if MISSING.isdisjoint(cells) else ["nan" if cell in MISSING else cell for cell in cells]
        )
    except ValueError:
        return False
    return True


def is_numeral(text: str) -> bool:
    """Whether a person would call it a number, even one that cannot be read, such as <0.1 or 1,200.5."""
    return _NUMERAL.fullmatch(text) is not None


def is_failed_number(text: str) -> bool:
    """What a spreadsheet shows where a calculation failed, such as #DIV/0! or #NAME?."""
    return _SPREADSHEET_ERROR.fullmatch(text) is not None


def is_padded(text: str) -> bool:
    """Only labels are written with leading zeros."""
    return len(text) > 1 and text[0] == "0" and text.isdecimal()


def all_whole(values: Floats) -> bool:
    """Missing values aside. The first row usually settles it."""
    return all(((part == np.rint(part)) | np.isnan(part)).all() for part in (values[:1], values))
