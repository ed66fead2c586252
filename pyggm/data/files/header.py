"""Finding a table's header below titles, comments and blank rows."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from pyggm.data import headings
from pyggm.data.files.values import MISSING, as_number, is_numeral
from pyggm.data.labels import listing
from pyggm.errors import InputError

Row = Sequence[str]

_SHORT_NUMBER = re.compile(r"\d+([.,]\d\d?)?")


class Header(NamedTuple):
    """A heading for each column, and the index of the row that holds them."""

    names: list[str]
    row: int


def is_comment(text: str) -> bool:
    return text.startswith(("#", "!"))


def extent(row: Row) -> int:
    """The number of cells up to the last that is filled."""
    return next((i + 1 for i in reversed(range(len(row))) if row[i]), 0)


def usual_width(widths: Iterable[int]) -> int:
    """The row width that accounts for the most separators."""
    counts = Counter(widths)
    return max(counts, key=lambda width: counts[width] * (width - 1), default=0)


def _over_numbers(row: Row, below: Row) -> list[str]:
    return [a for a, b in zip(row[1:], below[1:], strict=False) if is_numeral(b)]


def _is_word(cell: str) -> bool:
    return cell not in MISSING and not is_numeral(cell)


def _looks_like_header(row: Row, below: Row) -> bool:
    """It has a well-known first heading, or words above most of the next row's numbers."""
    cells = _over_numbers(row, below)
    return headings.is_identifier(row[0]) or 2 * sum(map(_is_word, cells)) > len(cells)


def _is_all_numbers(row: Row, below: Row) -> bool:
    cells = _over_numbers(row, below)
    return any(map(is_numeral, cells)) and not any(map(_is_word, cells))


def _numbers_could_head(row: Row, below: Row) -> bool:
    """Numbers that serve as headings are distinct and short."""
    cells = [cell for cell in _over_numbers(row, below) if cell]
    return len(set(cells)) == len(cells) and all(map(_SHORT_NUMBER.fullmatch, cells))


def _stands_out(row: Row, body: Sequence[Row]) -> bool:
    """Unlike most rows below it, its numbers are whole, as identifiers are, or rise, as times do."""
    numbers = [
        [x for cell in cells[1:100] if (x := as_number(cell.replace(",", "."))) is not None]
        for cells in (row, *body[:20])
    ]
    whole = [all(x.is_integer() for x in xs) for xs in numbers]
    rising = [len(xs) > 2 and all(a < b for a, b in pairwise(xs)) for xs in numbers]
    return any(first and 2 * sum(others) < len(others) for first, *others in (whole, rising))


def find_header(rows: Sequence[Row]) -> Header:
    """The header among the first rows of a file, whose cells are already stripped."""
    filled = [i for i, row in enumerate(rows) if any(row)]
    content = [i for i in filled if not is_comment(rows[i][0])]
    if not content:
        raise InputError("it is empty. Export the table again.")
    width = usual_width(extent(rows[i]) for i in content)
    full = [i for i in content if _spans(rows[i], width)]
    first = _past_export_details(rows, full)
    row, body = rows[first], [rows[i] for i in full if i > first] or [[]]
    above = max((i for i in filled if i < first), default=None)
    if above is not None and row[0]:
        # A header that was passed over: one that starts with #, or R's, which is one field short.
        names = list(rows[above])
        if is_comment(names[0]):
            glued = names[0][1:2] != " "
            if (
                extent(names) == width
                and (glued or _looks_like_header(names, row))
                and _is_data(row, body[0])
            ):
                return Header([names[0].lstrip("#! "), *names[1:]], above)
        elif extent(names) == width - 1 and (len(names) < len(row) or width > 3):
            _refuse_two_readings(above, row, body)
            first = above if _is_data(row, body[0]) else first
    return Header(_aligned(rows[first], [rows[i] for i in content if i > first]), first)


def _is_data(row: Row, below: Row) -> bool:
    """A gene may be called NAME, but then its values give it away."""
    measured = _is_all_numbers(row, below) and not _numbers_could_head(row, below)
    return measured or not _looks_like_header(row, below)


def _refuse_two_readings(above: int, row: Row, body: Sequence[Row]) -> None:
    """R's header over data, or a title over a header of numbers? The row's name and numbers must agree."""
    possible = _is_all_numbers(row, body[0]) and _numbers_could_head(row, body[0])
    if possible and headings.is_identifier(row[0]) != _stands_out(row, body):
        raise InputError(
            f"row {above + 1} could be a header without a first cell, or a title above the header "
            f"({listing(row)}). If it is the header, put 'id' and a separator before it; if not, delete it."
        )


def _spans(row: Row, width: int) -> bool:
    """Whether the row is as wide as the table, allowing for empty cells at its end."""
    filled = len(row) - row.count("")
    return (extent(row) >= width and 2 * filled >= width) or (
        len(row) >= width and filled > max(2, width / 2)
    )


def _past_export_details(rows: Sequence[Row], full: list[int]) -> int:
    """In a narrow table a title may be as wide as the header. A blank row then stands between them."""
    for i, below in zip(full[1:8], [*full[2:], None], strict=False):
        if not any(rows[i - 1]) and _looks_like_header(rows[i], rows[below] if below else []):
            return full[0] if headings.is_identifier(rows[full[0]][0]) else i
    return full[0] if full else next(i for i, row in enumerate(rows) if any(row))


def _aligned(names: Row, body: list[Row]) -> list[str]:
    """R's write.table gives the column of row names no heading."""
    short = (
        usual_width(map(len, body)) == len(names) + 1
        and any(extent(row) == extent(names) + 1 for row in body)
        and names[0] != ""
    )
    return ["", *names] if short else list(names)
