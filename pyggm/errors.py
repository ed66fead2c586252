"""What can go wrong. Each message gives the cause and the remedy."""

from typing import Any


class InputError(ValueError):
    """The data or an argument cannot be used as given."""


class NoEstimateError(ArithmeticError):
    """The likelihood has no maximum on this graph."""


class ConvergenceError(RuntimeError):
    """The solver stopped short of the optimum. `model` is its last iterate."""

    def __init__(self, message: str, model: Any = None) -> None:
        super().__init__(message)
        self.model = model


class TooLargeError(MemoryError):
    """The job would not fit in this machine's memory."""


class PyggmWarning(UserWarning):
    """The result is right, but not all that the caller may expect."""
