"""Finding a table's header below titles, comments and blank rows."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pyggm.data.files import headings
from pyggm.data.files.values import MISSING, is_numeral
from pyggm.errors import InputError

Row = Sequence[str]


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


def _looks_like_header(row: Row, below: Row) -> bool:
    """It has a well-known first heading, or words above most of the next row's numbers."""
    over_numbers = [a for a, b in zip(row[1:], below[1:], strict=False) if is_numeral(b)]
    words = sum(cell not in MISSING and not is_numeral(cell) for cell in over_numbers)
    return headings.is_identifier(row[0]) or 2 * words > len(over_numbers)


def find_header(rows: Sequence[Row]) -> Header:
    """The header among the first rows of a file, whose cells are already stripped."""
    filled = [i for i, row in enumerate(rows) if any(row)]
    content = [i for i in filled if not is_comment(rows[i][0])]
    if not content:
        raise InputError("it is empty. Export the table again.")
    width = usual_width(extent(rows[i]) for i in content)
    full = [i for i in content if _spans(rows[i], width)]
    first = _past_export_details(rows, full)
    below = next((rows[i] for i in full if i > first), [])
    above = [i for i in filled if i < first]
    if above and rows[first][0] and not _looks_like_header(rows[first], below):
        # A header that was passed over: R's, which is one field short, or one that starts with #.
        names = list(rows[above[-1]])
        if is_comment(names[0]):
            if extent(names) == width and (names[0][1:2] != " " or _looks_like_header(names, rows[first])):
                return Header([names[0].lstrip("#! "), *names[1:]], above[-1])
        elif extent(names) == width - 1 and (len(names) < len(rows[first]) or width > 3):
            first = above[-1]
    return Header(_aligned(rows[first], [rows[i] for i in content if i > first]), first)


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
