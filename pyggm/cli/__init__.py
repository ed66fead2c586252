"""The command line. Nothing heavier than click is imported until a command runs."""

from pyggm.cli.commands import main

__all__ = ["main"]
