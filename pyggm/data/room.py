"""Refusing a dense array before the system runs out of memory for it."""

import psutil

from pyggm.errors import TooLargeError


def check_room(numbers: int, purpose: str, remedy: str) -> None:
    needed = 8 * numbers
    if needed > 1e8 and needed > (free := psutil.virtual_memory().available):
        raise TooLargeError(
            f"{purpose} needs {needed / 1e9:,.1f} GB, and {free / 1e9:,.1f} GB are free. {remedy}"
        )
