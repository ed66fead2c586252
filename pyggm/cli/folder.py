"""The output folder. It holds the whole results of one run, or is left as it was."""

import shutil
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

from pyggm.errors import InputError

RESULTS = (
    *("edges.tsv", "nodes.tsv", "model.pyggm", "report.html"),
    *("network.graphml", "stability.tsv", "contrast.tsv"),
)

Writers = dict[str, Callable[[Path], None]]


class Folder:
    def __init__(self, path: Path, overwrite: bool, inputs: Iterable[Path]) -> None:
        """Refuses now what would otherwise fail after the long work, and creates nothing yet."""
        self.path, self._overwrite = path.expanduser(), overwrite
        nearest = next(place for place in (self.path, *self.path.absolute().parents) if _is_taken(place))
        if not nearest.is_dir():
            raise InputError(f"{nearest} is not a folder. Give -o a folder, new or existing.")
        try:
            tempfile.TemporaryFile(dir=nearest).close()
        except OSError as error:
            raise InputError(
                f"Cannot write in {nearest}: {error.strerror}. Give -o another folder."
            ) from None
        sources = {source.resolve() for source in inputs}
        for earlier in self._earlier():
            if earlier.is_dir() or earlier.resolve() in sources:
                what = "a folder" if earlier.is_dir() else "an input"
                raise InputError(f"{earlier} is {what}, and has a result's name. Give -o another folder.")
        if not overwrite and (names := [earlier.name for earlier in self._earlier()]):
            raise InputError(
                f"{self.path} already has results ({', '.join(names)}). "
                "Give -o another folder, or add --overwrite."
            )

    def _earlier(self) -> list[Path]:
        return [self.path / name for name in RESULTS if _is_taken(self.path / name)]

    def publish(self, writers: Writers) -> None:
        """Write all the files aside, then put them in the place of all earlier results."""
        self.path.mkdir(parents=True, exist_ok=True)
        new = Path(tempfile.mkdtemp(prefix="pyggm-results-", dir=self.path))
        try:
            for name, write in writers.items():
                write(new / name)
        except BaseException:
            shutil.rmtree(new)
            raise
        if self._earlier() and not self._overwrite:
            raise InputError(f"Another run has written to {self.path} meanwhile. These results are in {new}.")
        (old := new / "replaced").mkdir()
        aside = [(earlier, old / earlier.name) for earlier in self._earlier()]
        try:
            _move_all_or_none(aside + [(new / name, self.path / name) for name in writers])
        except OSError as error:
            old.rmdir()
            raise InputError(
                f"Cannot move {error.filename}: {error.strerror}. These results are in {new}."
            ) from None
        shutil.rmtree(new)
        self._overwrite = True  # What the folder holds is now this run's own.


def _is_taken(path: Path) -> bool:
    return path.exists() or path.is_symlink()


def _move_all_or_none(moves: list[tuple[Path, Path]]) -> None:
    try:
        for source, target in moves:
            source.rename(target)
    except BaseException:
        for source, target in reversed(moves):
            if _is_taken(target) and not _is_taken(source):
                target.rename(source)
        raise
