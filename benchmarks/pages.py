"""Writing measured tables into the manual."""

import re
from collections.abc import Iterable, Sequence

from benchmarks.datasets import ROOT


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def write(page: str, name: str, markdown: str) -> None:
    """Replace what stands between <!-- name --> and <!-- /name --> in a page, such as "docs/accuracy.md"."""
    path, opening, closing = ROOT / page, f"<!-- {name} -->", f"<!-- /{name} -->"
    section = re.compile(f"{opening}.*?{closing}", re.DOTALL)
    text, found = section.subn(lambda _: f"{opening}\n{markdown}\n{closing}", path.read_text("utf-8"))
    if found != 1:
        raise ValueError(f"{page} must have one section marked {opening} … {closing}")
    path.write_text(text, "utf-8")
    print(f"\n{markdown}\n", flush=True)
