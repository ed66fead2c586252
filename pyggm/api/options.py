"""The arguments of `fit`, checked and sorted by the step that takes them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields
from typing import Any

from pyggm.data.dataset import Dataset, prepare
from pyggm.data.settings import DataSettings
from pyggm.runtime import threads
from pyggm.runtime.progress import Progress, showing
from pyggm.selection import SelectionSettings
from pyggm.solvers import SolverSettings


@dataclass(frozen=True)
class Options:
    preparation: DataSettings
    selection: SelectionSettings
    solving: SolverSettings
    graph: Any = None
    design: Any = None
    names: Any = None
    annotation: Any = None
    required: Any = None
    forbidden: Any = None
    client: Any = None
    n_jobs: int | None = None
    progress: Progress = "auto"

    @classmethod
    def of(cls, **arguments: Any) -> "Options":
        """From any of `fit`'s arguments but the data."""

        def group(kind: Any) -> Any:
            return kind(
                **{field.name: arguments.pop(field.name) for field in fields(kind) if field.name in arguments}
            )

        groups = [group(kind) for kind in (DataSettings, SelectionSettings, SolverSettings)]
        if unknown := arguments.keys() - {field.name for field in fields(cls)[len(groups) :]}:
            raise TypeError(f"Unknown arguments: {', '.join(sorted(unknown))}. See help(pyggm.fit).")
        return cls(*groups, **arguments)

    @contextmanager
    def running(self) -> Iterator[None]:
        """Apply `n_jobs` and `progress` within the block."""
        with threads.limit(self.n_jobs), showing(self.progress):
            yield

    def prepare(self, data: Any) -> Dataset:
        return prepare(data, self.preparation, self.design, self.names, self.annotation)
