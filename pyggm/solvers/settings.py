"""The solvers' arguments, checked."""

import math
from dataclasses import dataclass
from numbers import Integral, Real

from pyggm.errors import InputError
from pyggm.solvers.lbfgs import LimitedMemoryBFGS
from pyggm.solvers.newton import TruncatedNewton

METHODS: dict[str, type[TruncatedNewton | LimitedMemoryBFGS]] = {
    "newton": TruncatedNewton,
    "lbfgs": LimitedMemoryBFGS,
}


@dataclass(frozen=True)
class SolverSettings:
    solver: str = "newton"
    tol: float = 1e-6
    max_iter: int | None = None
    ridge: float = 0.0

    def __post_init__(self) -> None:
        if self.solver not in list(METHODS):
            raise InputError(f'solver must be "newton" or "lbfgs", not {self.solver!r}.')
        if not (isinstance(self.tol, Real) and 0 < self.tol < math.inf):
            raise InputError(f"tol must be a positive number, not {self.tol!r}.")
        if not (self.max_iter is None or (isinstance(self.max_iter, Integral) and self.max_iter > 0)):
            raise InputError(f"max_iter must be a positive whole number, not {self.max_iter!r}.")
        if not (isinstance(self.ridge, Real) and 0 <= self.ridge < math.inf):
            raise InputError(f"ridge must be zero or a positive number, not {self.ridge!r}.")
