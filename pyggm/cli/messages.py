"""The library's errors and warnings, as a line or two in the command line's own terms."""

import os
import re
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache

import click

from pyggm.cli.flags import FLAGS
from pyggm.errors import ConvergenceError, InputError, NoEstimateError, TooLargeError

_EXPECTED = (InputError, NoEstimateError, ConvergenceError, TooLargeError, ImportError)
_INTERRUPTED = 130

_REWORDED = {
    " The error's model attribute is the last iterate.": "",
    "listed in .excluded": "marked in nodes.tsv",
    "with variables= in Python or --variables on the command line": "with --variables rows or columns",
    "`variables`": "--variables",
}
_NAMES = "|".join(str(flag.name) for flag in FLAGS)
_UNMISTAKABLE = "|".join(str(flag.name) for flag in FLAGS if "_" in str(flag.name))
_ARGUMENT = re.compile(
    rf"""(?<!\w)'[^']*'  # the user's own names, which are left alone
    | (?<![\w/\\.-]) ({_NAMES}) = ("[\w-]+" (?: (?:,|\ or) \ "[\w-]+" )* )?  # with any choices that follow
    | (?<![\w/\\.-]) ({_UNMISTAKABLE}) (?= [.,]? (?:\s|$) )
    | ^({_NAMES}) (?=\ must\ )""",
    re.VERBOSE,
)


def in_flags(message: str) -> str:
    """`missing="mean"` becomes `--missing mean`."""

    def as_flag(match: re.Match[str]) -> str:
        assigned, value, *bare = match.groups()
        if name := assigned or bare[0] or bare[1]:
            return "--" + name.replace("_", "-") + (" " + (value or "").replace('"', "") if assigned else "")
        return match[0]

    for python, shell in _REWORDED.items():
        message = message.replace(python, shell)
    message = re.sub(r"\{('.*'): 1, ('.*'): -1\}", r"--contrast \1 --versus \2", message)
    return _ARGUMENT.sub(as_flag, message)


def _showing_each_once() -> Callable[..., None]:
    """The fit and a contrast warn of the same things."""
    show = cache(lambda text: click.echo(f"Warning: {in_flags(text)}", err=True))
    return lambda message, *_: show(str(message))


def _explained(error: Exception) -> str:
    if isinstance(error, _EXPECTED):
        return in_flags(str(error))
    if isinstance(error, MemoryError):
        return "There is not enough memory. Keep fewer variables, with --top-variable."
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    return f"{type(error).__name__}: {' '.join(str(error).split())}\nSet PYGGM_DEBUG=1 to see where it arose."


@contextmanager
def plainly() -> Iterator[None]:
    """Within the block, nothing ends in a traceback or a screen of usage."""
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _showing_each_once()
            yield
    except (click.exceptions.Exit, click.exceptions.NoArgsIsHelpError, BrokenPipeError):
        raise
    except click.UsageError as error:
        raise click.UsageError(error.format_message()) from None
    except KeyboardInterrupt:
        click.echo("\nInterrupted.", err=True)
        sys.exit(_INTERRUPTED)
    except Exception as error:
        if os.environ.get("PYGGM_DEBUG"):
            raise
        raise click.ClickException(_explained(error)) from None
