"""Edge lists: two columns of names, with or without a header."""

import re
from collections import Counter
from collections.abc import Iterable

import pandas as pd

from pyggm.data import headings
from pyggm.data.files.header import Row, extent, is_comment, usual_width
from pyggm.data.files.reporting import FilePath, reading, report
from pyggm.data.files.sources import open_source
from pyggm.data.files.spreadsheet import unguard
from pyggm.data.labels import listing
from pyggm.errors import InputError

_TETRAD_EDGE = re.compile(r"\d+\. (\S+) [-<o]-[->o] (\S+)")


def read_graph(path: FilePath, names: Iterable[str]) -> pd.DataFrame:
    """The `source` and `target` of each edge. `names`, the data's variables, tell edges from headings."""
    with reading(path) as file:
        rows = [[unguard(cell) for cell in row] for row in open_source(file).rows()]
        if not any(map(any, rows)):
            raise InputError("it is empty. Write one edge a row, as two names.")
        edges = _tetrad_edges(rows) if _is_tetrad(rows) else _listed_edges(rows, set(names))
    return pd.DataFrame(edges, columns=["source", "target"], dtype=str)


def _is_tetrad(rows: list[list[str]]) -> bool:
    return any(" ".join(row).strip() == "Graph Edges:" for row in rows[:10])


def _tetrad_edges(rows: list[list[str]]) -> list[tuple[str, str]]:
    """Tetrad writes "1. erk --> akt". The direction is dropped."""
    return [(match[1], match[2]) for row in rows if (match := _TETRAD_EDGE.match(" ".join(row)))]


def _listed_edges(rows: list[list[str]], names: set[str]) -> list[tuple[str, str]]:
    start, (source, target) = _by_headings(rows, names) or _by_names(rows, names)
    edges = []
    for number, row in enumerate(rows[start:], start + 1):
        if any(row) and (row[0] in names or not is_comment(row[0])):
            if len(row) <= max(source, target) or not (row[source] and row[target]):
                raise InputError(
                    f"row {number} ({listing(row)}) does not name two variables. Complete it, or remove it."
                )
            edges.append((row[source], row[target]))
    return edges


def _by_headings(rows: list[list[str]], names: set[str]) -> tuple[int, list[int]] | None:
    """The first row of edges and their two columns, if there is a header such as source, target."""
    for i, row in enumerate(rows[:50]):
        ends = [
            next((j for j, cell in enumerate(row) if is_end(cell)), -1)
            for is_end in (headings.is_source, headings.is_target)
        ]
        if min(ends) >= 0 and not names.issuperset(row[j] for j in ends):
            # R's write.table gives the column of row numbers no heading.
            shift = usual_width(map(extent, rows[i + 1 : i + 50])) == len(row) + 1 and rows[i + 1][:1] == [
                "1"
            ]
            ends, body = [j + shift for j in ends], list(filter(any, rows[i + 1 :]))
            if not body or any(_names_an_end(edge, ends, names) for edge in body):
                return i + 1, ends
    return None


def _by_names(rows: list[list[str]], names: set[str]) -> tuple[int, list[int]]:
    """Otherwise, the two columns that hold the most names, from the first row that has one."""
    hits = Counter(j for row in rows for j, cell in enumerate(row) if cell in names)
    ends = sorted(sorted(hits, key=lambda j: (-hits[j], j))[:2])
    if len(ends) < 2:
        raise InputError(
            f"no two columns hold the data's variable names ({listing(sorted(names))}). "
            "Write one edge a row, as two names spelt exactly as in the data."
        )
    start = next(i for i, row in enumerate(rows) if _names_an_end(row, ends, names))
    above = [row for row in rows[:start] if extent(row) > ends[1] and not is_comment(row[0])]
    if above:
        report(
            f"Read the edge list from row {start + 1} on: the rows above name no variable "
            f"({listing(above[-1])}). A header is best written source, target."
        )
    return start, ends


def _names_an_end(row: Row, ends: list[int], names: set[str]) -> bool:
    return any(j < len(row) and row[j] in names for j in ends)
