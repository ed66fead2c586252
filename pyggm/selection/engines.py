"""Which engine runs, and where lars finds its R: in worker processes, or in a session that hosts Python."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any

from pyggm.runtime.arrays import Floats
from pyggm.selection import r_workers
from pyggm.selection.settings import SelectionSettings

Driver = Callable[[Floats, Floats, Floats, str], Any]  # The function in lars_paths.R.

_hosts: list[Driver | None] = []


@contextmanager
def hosted_by_r(driver: Driver | None) -> Iterator[None]:
    """Within the block, run lars by calling `driver`, from any thread, and start no workers.

    `driver` has the host R session run DRIVER_FILE, or is None if that R has no lars.
    """
    _hosts.append(driver)
    try:
        yield
    finally:
        _hosts.pop()


def driver_of(engine: str) -> Driver | None:
    if engine == "native":
        return None
    return _hosts[-1] if _hosts else r_workers.crew()


def why_no_lars() -> str | None:
    """What keeps lars from running, with the remedy; None if nothing does."""
    if _hosts and _hosts[-1] is None:
        return 'the R package lars is not installed. Install it with: install.packages("lars")'
    if _hosts:
        return None
    if cause := (r_workers.why_unavailable() if find_spec("rpy2") else "rpy2 is not installed"):
        return (
            f"it could not be started ({cause}). Install R, lars and rpy2 with: "
            "conda install -c conda-forge r-base r-lars rpy2; or, where R is installed, with: "
            'pip install rpy2, and in R, install.packages("lars")'
        )
    return None


def resolve(settings: SelectionSettings, obstacle: Callable[[], str | None]) -> str:
    """The engine to use, given a way to find out what keeps lars from running."""
    if settings.engine == "native":
        return "native"
    if (reason := obstacle()) is None:
        return "lars"
    if settings.engine == "auto" and settings.method != "lasso":
        return "native"
    r_workers.why_unavailable.cache_clear()  # The user may install it and try again.
    if settings.method == "lasso":
        raise ImportError(f'method="lasso" needs R\'s lars, but {reason}. The other methods need no R.')
    raise ImportError(
        f'engine="lars" needs R\'s lars, but {reason}. engine="native" selects the same graph without R.'
    )
