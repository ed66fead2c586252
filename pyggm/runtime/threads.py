"""One thread pool for all kernels, kept from competing with BLAS's own threads."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from functools import cache, partial
from itertools import pairwise
from numbers import Integral
from typing import Any, TypeVar

import loky
import scipy.linalg  # noqa: F401  (loads SciPy's BLAS before the controller looks for it)
from threadpoolctl import ThreadpoolController

from pyggm.errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")

_limit: ContextVar[int | None] = ContextVar("thread_limit", default=None)
_in_pool: ContextVar[bool] = ContextVar("in_pool", default=False)
_usable_cores = cache(loky.cpu_count)


def count() -> int:
    """How many threads the caller may use: one inside a task, so that nested work runs inline."""
    return 1 if _in_pool.get() else _limit.get() or _usable_cores()


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def blas_threads(threads: int) -> AbstractContextManager[Any]:
    """Set BLAS's thread count. It is global to the process, so tasks leave it alone."""
    return nullcontext() if _in_pool.get() else _blas().limit(limits=threads)


def large_blas(worthwhile: bool) -> AbstractContextManager[Any]:
    """Give BLAS every thread that the caller may use, if the blocks are large enough to share."""
    return blas_threads(min(count(), _usable_cores())) if worthwhile else nullcontext()


@contextmanager
def limit(n_jobs: int | None) -> Iterator[None]:
    """Use `n_jobs` threads within the block. None keeps the current count, and -1 is every core."""
    if n_jobs is not None and (not isinstance(n_jobs, Integral) or (n_jobs < 1 and n_jobs != -1)):
        raise InputError(f"n_jobs must be a positive whole number, or None for every core, not {n_jobs!r}.")
    token = _limit.set(count() if n_jobs is None else _usable_cores() if n_jobs == -1 else int(n_jobs))
    try:
        with large_blas(True):
            yield
    finally:
        _limit.reset(token)


@cache
def _pool(threads: int, process: int) -> ThreadPoolExecutor:
    """Keyed by process too, because a forked child inherits the pool but not its threads."""
    return ThreadPoolExecutor(threads, "pyggm", initializer=_in_pool.set, initargs=(True,))


def imap(task: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Results in order, with BLAS single-threaded meanwhile. Ctrl-C cancels the tasks not yet begun."""
    items = list(items)
    if count() == 1 or len(items) == 1:
        yield from map(task, items)
        return
    with blas_threads(1):
        yield from _pool(count(), os.getpid()).map(task, items)


def share(kernel: Callable[..., Result], *arguments: Any, worthwhile: bool = True) -> list[Result]:
    """Run `kernel(part, parts, *arguments)` for each part."""
    parts = count() if worthwhile else 1
    return _at_once([partial(kernel, part, parts, *arguments) for part in range(parts)])


def share_range(task: Callable[[slice], Result], start: int, stop: int, fewest: int) -> list[Result]:
    """Run the task on equal slices of a range, each of at least `fewest` unless there is only one."""
    parts = max(1, min(count(), (stop - start) // fewest))
    cuts = [start + (stop - start) * part // parts for part in range(parts + 1)]
    return _at_once([partial(task, slice(*ends)) for ends in pairwise(cuts)])


def _at_once(tasks: list[Callable[[], Result]]) -> list[Result]:
    """The first runs on the calling thread."""
    others = [_pool(count(), os.getpid()).submit(task) for task in tasks[1:]]
    try:
        return [tasks[0](), *(other.result() for other in others)]
    finally:
        wait(others)
