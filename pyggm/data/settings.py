"""The arguments that say how data are to be prepared."""

from dataclasses import dataclass
from numbers import Integral
from typing import Any

from pyggm.errors import InputError

_CHOICES = {
    "variables": (None, "columns", "rows"),
    "transform": (None, "none", "log-cpm", "log1p", "rank"),
    "missing": ("error", "drop-variables", "drop-samples", "mean"),
}


def whole_number(value: Any, argument: str, least: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{argument} must be a whole number of at least {least}, not {value!r}.")
    return int(value)


@dataclass(frozen=True)
class DataSettings:
    variables: str | None = None
    layer: str | None = None
    transform: str | None = None
    missing: str = "error"
    top_variable: int | None = None
    remove_factors: int = 0

    def __post_init__(self) -> None:
        for argument, choices in _CHOICES.items():
            value = getattr(self, argument)
            if not isinstance(value, str | None) or value not in choices:
                allowed = ", ".join(f'"{choice}"' for choice in choices if choice)
                raise InputError(f"{argument} must be one of {allowed}, not {value!r}.")
        whole_number(self.remove_factors, "remove_factors", 0)
        if self.top_variable is not None:
            whole_number(self.top_variable, "top_variable", 1)
