"""One call from the R package: its arguments, its console, its lars, and what went wrong.

Python never calls R. An interrupt, or a handler such as tryCatch(message =), leaves R code by a long jump,
and one that crossed Python's frames would corrupt the interpreter. So the work has a thread of its own, and
R comes to fetch its requests.
"""

import ctypes
import io
import threading
import warnings
from collections.abc import Callable
from contextlib import ExitStack, redirect_stderr, suppress
from queue import Empty, SimpleQueue
from typing import Any, ClassVar

from pyggm import errors, network
from pyggm.interop import r_functions
from pyggm.interop.r_values import from_r, to_r
from pyggm.interop.r_wording import in_r_terms
from pyggm.runtime.arrays import Floats
from pyggm.selection import DRIVER_FILE, hosted_by_r

LARS_DRIVER = str(DRIVER_FILE)

_EXPECTED = (errors.InputError, errors.NoEstimateError, errors.ConvergenceError, errors.TooLargeError)
_POLL_SECONDS = 0.1  # The longest that R goes without looking for an interrupt.


class _Console(io.TextIOBase):
    """Standard error as R messages: whole lines, or the redrawing of a bar."""

    def __init__(self, message: Callable[[str], None], watched: bool) -> None:
        self._message, self._watched, self._line = message, watched, ""

    def isatty(self) -> bool:
        return self._watched

    def write(self, text: str) -> int:
        self._line += text
        if text.endswith("\n") or "\r" in text:
            line, self._line = self._line, ""
            self._message(in_r_terms(line))
        return len(text)


class Call:
    """One of `r_functions` at work. R calls `start` and `close` with its interrupts suspended."""

    _latest: ClassVar["Call | None"] = None

    def __init__(self, function: str, arguments: dict[str, Any]) -> None:
        self._function, self._arguments = getattr(r_functions, function), arguments
        self._requests: SimpleQueue[dict[str, Any]] = SimpleQueue()
        self._answers: SimpleQueue[Floats | None] = SimpleQueue()
        self._turn = threading.Lock()
        self._thread = threading.Thread(target=self._work, name="pyggm call", daemon=True)
        self._surroundings = ExitStack()
        self._finished = self._closed = False

    def start(self, has_lars: bool, watched: bool) -> None:
        if Call._latest:  # The console, the warnings and the thread pool serve one call at a time.
            Call._latest.close()
        Call._latest = self
        enter = self._surroundings.enter_context
        self._warnings = enter(warnings.catch_warnings(record=True))
        warnings.simplefilter("always", errors.PyggmWarning)
        enter(redirect_stderr(_Console(lambda text: self._requests.put({"message": text}), watched)))
        enter(hosted_by_r(self._lars if has_lars else None))
        self._thread.start()

    def next_request(self) -> dict[str, Any] | None:
        """A `message` to show, arguments for `lars`, the `outcome`, or None if there is nothing yet."""
        if self._closed:
            reason = "The work was stopped, because a handler of its messages called pyggm again."
            return {"outcome": {"error": {"kind": "Error", "message": reason}}}
        with suppress(Empty):
            return self._requests.get(timeout=_POLL_SECONDS)
        return None

    def answer(self, coefficients: Floats) -> None:
        self._answers.put(coefficients.copy())  # R's own memory is let go on R's thread.

    def close(self) -> None:
        """Stop any work that is left, as Ctrl-C would, and wait until it has."""
        self._closed = True
        self._answers.put(None)
        while self._thread.is_alive():
            if not self._finished:
                ctypes.pythonapi.PyThreadState_SetAsyncExc(
                    ctypes.c_ulong(self._thread.ident or 0), ctypes.py_object(KeyboardInterrupt)
                )
            self._thread.join(1)  # An exception is lost if it lands in a finaliser, so it is sent again.
        self._surroundings.close()
        self._arguments.clear()
        Call._latest = None if Call._latest is self else Call._latest

    def _lars(self, *arguments: Any) -> Floats:
        with self._turn:
            self._requests.put({"lars": list(arguments)})
            if (coefficients := self._answers.get()) is None:
                self._answers.put(None)  # For the next thread that asks.
                raise KeyboardInterrupt
        return coefficients

    def _work(self) -> None:
        outcome: dict[str, Any]
        try:
            network.import_igraph_alone()
            outcome = {"value": to_r(self._function(**from_r(self._arguments)))}
        except BaseException as error:
            outcome = {"error": _condition(error)}
        self._finished = True
        outcome["warnings"] = list(dict.fromkeys(in_r_terms(str(each.message)) for each in self._warnings))
        self._requests.put({"outcome": outcome})


def _condition(error: BaseException) -> dict[str, Any]:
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
