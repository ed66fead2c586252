"""Refusing a dense array before the system runs out of memory for it."""

from pyggm.errors import TooLargeError
from pyggm.runtime import memory


def check_room(numbers: int, purpose: str, remedy: str) -> None:
    needed = 8 * numbers
    if (free := memory.free_if_short_of(needed)) is not None:
        raise TooLargeError(
            f"{purpose} needs {needed / 1e9:,.1f} GB, and {free / 1e9:,.1f} GB are free. {remedy}"
        )
