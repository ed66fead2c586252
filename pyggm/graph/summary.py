"""Summaries for the terminal and for notebooks."""

from abc import ABC, abstractmethod
from html import escape

Facts = dict[str, str]


class Summarized(ABC):
    """A result that shows itself as a title and a table of facts."""

    @abstractmethod
    def _title(self) -> str: ...

    @abstractmethod
    def facts(self) -> Facts: ...

    def __repr__(self) -> str:
        return as_text(self._title(), self.facts())

    def _repr_html_(self) -> str:
        return as_html(self._title(), self.facts())


def as_text(title: str, facts: Facts) -> str:
    width = max(map(len, facts), default=0)
    lines = [title, *(f"  {label:{width}}  {fact}" for label, fact in facts.items())]
    return "\n".join(map(printable, lines))


def as_html(title: str, facts: Facts) -> str:
    cell = 'style="text-align: left"'
    rows = "".join(
        f"<tr><th {cell}>{escape(label)}</th><td {cell}>{escape(fact)}</td></tr>"
        for label, fact in facts.items()
    )
    # These classes keep notebooks from typesetting names with dollar signs as mathematics.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><strong>{escape(title)}</strong>'
        f"<table>{rows}</table></div>"
    )


def printable(line: str) -> str:
    """Control characters in a name are shown, not sent to the terminal."""
    return "".join(character if character.isprintable() else repr(character)[1:-1] for character in line)
