"""One call from the R package: its arguments, its console, its lars, and what went wrong."""

import io
import threading
import warnings
from collections.abc import Callable
from contextlib import redirect_stderr
from typing import Any

from pyggm import errors, network
from pyggm.interop import r_functions
from pyggm.interop.r_values import from_r, to_r
from pyggm.interop.r_wording import in_r_terms
from pyggm.selection import DRIVER_FILE, hosted_by_r

LARS_DRIVER = str(DRIVER_FILE)

_EXPECTED = (errors.InputError, errors.NoEstimateError, errors.ConvergenceError, errors.TooLargeError)


class _Console(io.TextIOBase):
    """Standard error as R messages: whole lines, or the redrawing of a bar."""

    def __init__(self, message: Callable[[str], None], watched: bool) -> None:
        self._message, self._watched, self._line = message, watched, ""

    def isatty(self) -> bool:
        return self._watched

    def write(self, text: str) -> int:
        # R can be called only from the main thread. What others write goes out with its next line.
        self._line += text
        complete = text.endswith("\n") or "\r" in text
        if complete and threading.current_thread() is threading.main_thread():
            line, self._line = self._line, ""
            self._message(in_r_terms(line))
        return len(text)


def call(
    function: str, arguments: dict[str, Any], lars: Any, message: Callable[[str], None], watched: bool
) -> dict[str, Any]:
    """Run one of `r_functions`, and return its value or error, and its warnings, for R to signal."""
    outcome: dict[str, Any] = {}
    with (
        warnings.catch_warnings(record=True) as caught,
        redirect_stderr(_Console(message, watched)),
        hosted_by_r(lars),
    ):
        warnings.simplefilter("always", errors.PyggmWarning)
        try:
            network.import_igraph_alone()
            outcome["value"] = to_r(getattr(r_functions, function)(**from_r(arguments)))
        except Exception as error:
            outcome["error"] = _condition(error)
    return outcome | {"warnings": list(dict.fromkeys(in_r_terms(str(each.message)) for each in caught))}


def _condition(error: Exception) -> dict[str, Any]:
    kind, text = type(error).__name__, str(error)
    missing = error if isinstance(error, ModuleNotFoundError) else error.__cause__
    if isinstance(missing, ModuleNotFoundError):
        return {"kind": "SetupError", "message": str(missing)}
    if isinstance(error, _EXPECTED):
        return {"kind": kind, "message": in_r_terms(text), "model": to_r(getattr(error, "model", None))}
    return {
        "kind": "Error",
        "message": text if isinstance(error, OSError | ImportError) else f"{kind}: {text}",
    }
