"""The user's choices for selection."""

from dataclasses import dataclass
from math import inf
from numbers import Integral, Real

from pyggm.errors import InputError

_CHOICES = {
    "method": ("stepwise", "lasso", "forward-backward"),
    "engine": ("auto", "lars", "native"),
    "rule": ("or", "and"),
}


@dataclass(frozen=True)
class SelectionSettings:
    method: str = "stepwise"
    engine: str = "auto"
    gamma: float = 1.0
    rule: str = "or"
    max_neighbors: int | None = None
    patience: int | None = 3

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            if (value := getattr(self, name)) not in choices:
                raise InputError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")
        for name, least in (("max_neighbors", 0), ("patience", 1)):
            value = getattr(self, name)
            whole = isinstance(value, Integral) and not isinstance(value, bool)
            if value is not None and not (whole and value >= least):
                raise InputError(f"{name} must be a whole number from {least} up, or None, not {value!r}.")
        if not (isinstance(self.gamma, Real) and 0 <= self.gamma < inf):
            raise InputError(f"gamma must be a number from 0 up (1 is usual), not {self.gamma!r}.")
        if self.method == "lasso" and self.engine == "native":
            raise InputError('method="lasso" runs on R\'s lars. Leave engine out, or choose another method.')

    def most_picks(self, nu: int) -> int:
        """`max_neighbors`, resolved for residuals with ν − 1 degrees of freedom."""
        saturating = max(nu - 2, 0)  # One more predictor would fit anything exactly.
        if self.max_neighbors is not None:
            return min(int(self.max_neighbors), saturating)
        # The estimate exists if the graph's degeneracy is below ν − 1. With k picks it is at most 2k,
        # and single picks, each a variable's nearest, make a forest.
        return min(max(nu // 10, 2), 20, max(saturating // 2, 1), saturating)
