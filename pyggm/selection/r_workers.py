"""Worker processes that run R, kept for reuse. R is not thread-safe, takes over Ctrl-C, and can crash.

They are plain subprocesses, which unlike a process pool's may be started by a daemon, such as a Dask worker.
"""

import atexit
import os
import pickle
import shutil
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import IO, cast

import numpy as np

from pyggm.runtime.arrays import Floats

DRIVER_FILE = Path(__file__).with_name("lars_paths.R")
_PROGRAM = Path(__file__).with_name("r_process.py")
_ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "R_DEFAULT_PACKAGES": "utils"}


class RStoppedError(RuntimeError):
    """R crashed, was killed or raised an error. `last_words` is what it printed last."""

    def __init__(self, last_words: str) -> None:
        super().__init__(last_words)
        self.last_words = last_words

    def __str__(self) -> str:
        return (
            f"R stopped in a worker process while running lars ({self.last_words}). Try again, or pass "
            'engine="native", which selects the same graph without R.'
        )


class _Worker:
    def __init__(self) -> None:
        self._folder = tempfile.mkdtemp(prefix="pyggm-")  # Also for R's own files, which a killed R leaves.
        self._log = Path(self._folder, "log")
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-P", _PROGRAM, DRIVER_FILE, self._folder],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                env=os.environ | _ENVIRONMENT | {"TMPDIR": self._folder},
            )
        self._calls, self._answers = cast(IO, self.process.stdin), cast(IO, self.process.stdout)

    def answer(self, call: tuple | None = None) -> bytes:
        try:
            if call:
                pickle.dump(call, self._calls, protocol=5)
                self._calls.flush()
            return pickle.load(self._answers)
        except (OSError, EOFError, pickle.UnpicklingError):
            self.process.kill()
            status = self.process.wait()
            printed = self._log.read_text(errors="replace").strip().splitlines()
            raise RStoppedError(printed[-1].strip() if printed else f"exit status {status}") from None

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        for stream in (self._calls, self._answers):
            with suppress(OSError):  # A call may be left half written.
                stream.close()
        shutil.rmtree(self._folder, ignore_errors=True)


class Crew:
    """The lars driver, run by one worker for each thread that is calling at the time."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._idle: list[_Worker] = []
        self._busy: set[_Worker] = set()
        self._dismissed = False

    def __call__(self, values: Floats, sizes: Floats, steps: Floats, kind: str) -> Floats:
        return np.frombuffer(self.ask((values.tobytes(), sizes.tobytes(), steps.tobytes(), kind)))

    def ask(self, call: tuple | None) -> bytes:
        """With no call, only see that a worker is ready."""
        worker, is_new = self._engage()
        try:
            if is_new:
                worker.answer()
            answer = worker.answer(call) if call else b""
        except BaseException:
            self._release(worker, reusable=False)
            raise
        self._release(worker, reusable=True)
        return answer

    def dismiss(self) -> None:
        """End every worker now. Calls under way, and later ones, fail."""
        with self._lock:
            self._dismissed = True
            for worker in self._busy:  # The thread that waits on each then closes it.
                worker.process.kill()
                worker.process.wait()
            while self._idle:
                self._idle.pop().close()

    def _engage(self) -> tuple[_Worker, bool]:
        with self._lock:
            if self._dismissed:
                raise RStoppedError("interrupted")
            while self._idle and self._idle[-1].process.poll() is not None:
                self._idle.pop().close()
            is_new = not self._idle
            worker = _Worker() if is_new else self._idle.pop()
            self._busy.add(worker)
        return worker, is_new

    def _release(self, worker: _Worker, reusable: bool) -> None:
        with self._lock:
            self._busy.remove(worker)
            if reusable and not self._dismissed:
                self._idle.append(worker)
            else:
                worker.close()


_crews: dict[int, Crew] = {}  # By process, because a forked child must leave its parent's workers alone.


def crew() -> Crew:
    return _crews.setdefault(os.getpid(), Crew())


@atexit.register
def dismiss() -> None:
    """End this process's workers. The next crew starts new ones."""
    _crews.pop(os.getpid(), Crew()).dismiss()


@cache
def why_unavailable() -> str | None:
    """Found out by starting the first worker, which is then kept for the work."""
    try:
        crew().ask(None)
    except RStoppedError as error:
        return error.last_words
    return None
