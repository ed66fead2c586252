"""The container of a saved model: a ZIP of manifest.json and the .npy arrays that it refers to."""

import io
import json
import os
import secrets
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np

from pyggm.errors import InputError
from pyggm.version import VERSION

FORMAT = 1

_MANIFEST = "manifest.json"
_ARRAY = "$array"


def write(contents: dict[str, Any], file: IO[bytes]) -> None:
    """`contents` may hold numeric arrays anywhere, and otherwise only what JSON can."""
    with zipfile.ZipFile(file, "w") as archive:

        def store(value: Any) -> Any:
            if isinstance(value, np.generic):
                return value.item()
            # A ZipInfo has a fixed date, so equal models are equal bytes.
            entry = zipfile.ZipInfo(f"arrays/{len(archive.filelist)}.npy")
            with archive.open(entry, "w", force_zip64=True) as member:
                np.lib.format.write_array(member, value, allow_pickle=False)
            return {_ARRAY: entry.filename}

        manifest = {"program": "pyggm", "format": FORMAT, "version": VERSION, **contents}
        archive.writestr(zipfile.ZipInfo(_MANIFEST), json.dumps(manifest, default=store))


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[IO[bytes]]:
    """A file to write, which takes the place of the one at `path` whole or not at all."""
    path = Path(path).expanduser().resolve()
    if not path.parent.is_dir():
        raise FileNotFoundError(f"Cannot write {path}: there is no folder {path.parent}.")
    if path.exists() and not path.is_file():
        raise InputError(f"Cannot write {path}, which is not an ordinary file. Give a file's name.")
    partial = path.with_name(f".pyggm-{secrets.token_hex(8)}.partial")
    try:
        with partial.open("xb") as file:
            if path.exists():
                partial.chmod(path.stat().st_mode)
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def read(source: str | os.PathLike[str] | bytes) -> dict[str, Any]:
    label = "This" if isinstance(source, bytes) else os.fspath(source)
    with io.BytesIO(source) if isinstance(source, bytes) else Path(source).expanduser().open("rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                return _contents(archive, label)
        except InputError:
            raise
        except (
            zipfile.BadZipFile,
            zlib.error,
            KeyError,
            ValueError,
            OSError,
            EOFError,
            RuntimeError,
        ) as error:
            raise InputError(
                f"{label} is not a saved pyggm model, or is truncated or damaged. Copy or save it again."
            ) from error


def _contents(archive: zipfile.ZipFile, label: str) -> dict[str, Any]:
    text = archive.read(_MANIFEST)
    header = json.loads(text)
    if not isinstance(header, dict) or header["program"] != "pyggm":
        raise ValueError("another program's manifest")
    if header["format"] > FORMAT:
        raise InputError(
            f"{label} was saved by a newer pyggm ({header.get('version')}) in format {header['format']}, "
            f"and this one reads formats up to {FORMAT}. Upgrade pyggm to open it."
        )

    def fetch(entry: dict[str, Any]) -> Any:
        if _ARRAY not in entry:
            return entry
        # Reading the member whole checks its CRC before anything trusts its header.
        return np.lib.format.read_array(io.BytesIO(archive.read(entry[_ARRAY])), allow_pickle=False)

    return json.loads(text, object_hook=fetch)
