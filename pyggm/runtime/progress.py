"""Progress bars and notices for work that turns out slow."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from typing import Literal

from tqdm import tqdm

from pyggm.errors import InputError

Progress = bool | Literal["auto"]

SLOW_SECONDS = 1.0

_setting: ContextVar[Progress] = ContextVar("progress", default=False)


@contextmanager
def showing(progress: Progress) -> Iterator[None]:
    """Within the block, show bars always, never, or ("auto") for slow work that someone is watching."""
    if progress not in (True, False, "auto"):
        raise InputError(f'progress must be True, False or "auto", not {progress!r}.')
    token = _setting.set(progress)
    try:
        yield
    finally:
        _setting.reset(token)


class _NoLock(nullcontext):
    def acquire(self, *_: object, **__: object) -> None:
        pass

    def release(self) -> None:
        pass


class _Bar(tqdm):
    """Only the calling thread draws. tqdm's own lock would stay held if Ctrl-C came while it was drawing."""

    monitor_interval = 0
    _lock = _NoLock()


def _visible() -> bool:
    if _setting.get() == "auto":
        return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    return bool(_setting.get())


def bar(description: str, total: float | None, unit: str) -> tqdm:
    """A bar to use as a context manager."""
    delay = SLOW_SECONDS if _setting.get() == "auto" else 0
    return _Bar(desc=description, total=total, unit=unit, delay=delay, leave=False, disable=not _visible())


def announce(message: str) -> None:
    """Tell the user something before long work. Batch jobs get it too, unless progress is off."""
    if _setting.get():
        _Bar.write(message, file=sys.stderr)
