"""Names stay as written. Those that repeat are told apart, and those that look damaged are reported."""

import re
from collections import Counter
from collections.abc import Sequence

from pyggm.data.files.reporting import report
from pyggm.data.labels import listing

_MONTH = "(jan|feb|m[aä]r|mrz|apr|ma[iy]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]*"
_DATE = re.compile(
    rf"\d\d?(-|/|\. ?| ){_MONTH}\.?([-/ ]\d+)?|{_MONTH}[-/]\d\d|{_MONTH} 0\d"
    r"|\d{4}[-/]\d\d?[-/]\d\d?([ T][\d:]+)?|\d\d?/\d\d?/\d\d(\d\d)?|\d\d\.\d\d\.\d{4}",
    re.IGNORECASE,
)
# Days since 1900, for the years from 2000 to 2036.
_DAY_NUMBERS = range(36_526, 50_000)


def distinct(names: Sequence[str]) -> list[str]:
    """TP53, TP53 becomes TP53, TP53#2. A name that occurs once is never changed."""
    taken, seen, result = set(names), Counter[str](), []
    if len(taken) == len(names):
        return list(names)
    for name in names:
        seen[name] += 1
        while seen[name] > 1 and f"{name}#{seen[name]}" in taken:
            seen[name] += 1
        result.append(name if seen[name] == 1 else f"{name}#{seen[name]}")
    return result


def as_written(name: str) -> str:
    """The name before `distinct` numbered it."""
    return re.sub(r"#\d+$", "", name)


def told_apart(names: Sequence[str], kind: str) -> list[str]:
    """Distinct names for variables or samples, with a warning if any had to change."""
    if blank := sum(not name for name in names):
        report(f"Named {blank:,} {kind}(s) 'unnamed', because the name was blank.")
    if repeated := [name for name, count in Counter(names).items() if count > 1 and name]:
        report(
            f"Some {kind} names are repeated: {listing(repeated)}. All are kept, "
            f"told apart as {repeated[0]}, {repeated[0]}#2 and so on."
        )
    return distinct([name or "unnamed" for name in names])


def report_dates(names: Sequence[str]) -> None:
    """SEPT2 and MARCH1 become dates in a spreadsheet, and which gene it was cannot be known for sure."""
    dates = [name for name in names if _DATE.fullmatch(name)]
    numbers = [name for name in names if name.isdecimal()]
    if 2 * len(numbers) < len(names):
        dates += [name for name in numbers if len(name) == 5 and int(name) in _DAY_NUMBERS]
    if dates:
        report(
            f"Some variable names look like dates: {listing(dates)}. A spreadsheet does this to genes "
            "such as SEPT2 and MARCH1. They are kept as they stand; restore them from the original file."
        )
