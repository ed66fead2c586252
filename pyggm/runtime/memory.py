"""How much more memory this process may take."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

import psutil

_WORTH_CHECKING = 10**8
_ROOT = Path("/")
# For version 2 of Linux's control groups and then version 1: the folder, the file of the limit, and the line
# of memory.stat that counts what cannot be given back.
_CONTROLLERS = {
    "": ("sys/fs/cgroup", "memory.max", "anon"),
    "memory": ("sys/fs/cgroup/memory", "memory.limit_in_bytes", "total_rss"),
}


def free_if_short_of(needed: int) -> int | None:
    """The bytes that are free, if they are fewer than `needed`.

    A container or batch job is killed at its own limit, however much the machine has free.
    """
    if needed < _WORTH_CHECKING:
        return None
    free = max(0, min([psutil.virtual_memory().available, *_left_in_control_groups()]))
    return free if free < needed else None


def _left_in_control_groups() -> Iterator[int]:
    memberships = _ROOT / "proc/self/cgroup"
    for line in memberships.read_text().splitlines() if memberships.exists() else ():
        _, controller, name = line.split(":", 2)
        if controller in _CONTROLLERS:
            mount, limit, held = _CONTROLLERS[controller]
            group = PurePosixPath(name.lstrip("/"))
            for folder in (_ROOT / mount / each for each in (group, *group.parents)):
                with suppress(OSError, KeyError, ValueError):  # Hidden from here, or with no limit.
                    used = dict(map(str.split, (folder / "memory.stat").read_text().splitlines()))
                    yield int((folder / limit).read_text()) - int(used[held])
