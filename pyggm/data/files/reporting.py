"""How the readers speak to the user."""

import csv
import os
import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pyggm.errors import InputError, PyggmWarning

FilePath = str | os.PathLike[str]


def report(message: str) -> None:
    warnings.warn(message, PyggmWarning, stacklevel=2)


@contextmanager
def reading(path: FilePath) -> Iterator[Path]:
    """Within the block, every complaint about the file is an InputError that starts with its name."""
    try:
        yield Path(path).expanduser()
    except InputError as error:
        raise InputError(f"{path}: {error}") from error.__cause__
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: it is not UTF-8 text. Save it again as UTF-8 CSV, or as xlsx.") from error
    except FileNotFoundError as error:
        raise InputError(f"{path}: there is no such file. Check the path.") from error
    except (OSError, EOFError, zlib.error, csv.Error) as error:
        raise InputError(f"{path}: {unreadable(error)}") from error


def unreadable(error: Exception) -> InputError:
    """For a library's own complaint about a file."""
    cause = " ".join(str(error).split())
    return InputError(f"it cannot be read ({cause}). Check that it is complete, and is what its name says.")
