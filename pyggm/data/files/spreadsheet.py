"""Keeping text as text in a spreadsheet, which runs a cell such as =1+1 as a formula."""

import re

# Text that already looks guarded is guarded again, so that undoing is exact.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def guard(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would take for a formula."""
    return "'" + text if _FORMULA.match(text) else text


def unguard(text: str) -> str:
    """The inverse of `guard`."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text
