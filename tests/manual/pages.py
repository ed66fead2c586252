"""The manual's pages: their examples and links, and running the examples as a reader would.

As a program, this runs one page's Python and shell blocks in the current folder.
"""

import contextlib
import io
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt

from benchmarks.datasets import ROOT, UnavailableError

PAGES = [page for folder in (".", "docs", "vignettes") for page in sorted((ROOT / folder).glob("*.md"))]

_UNAVAILABLE = 77
_PRINTED = "printed.json"


class Block(NamedTuple):
    """A fenced block. `info` is what follows the opening fence, and `line` counts from 0 at that fence."""

    info: str
    code: str
    line: int


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def blocks(page):
    return [Block(t.info.strip(), t.content, t.map[0]) for t in tokens(page) if t.type == "fence"]


def links(page, kinds=("link_open", "image")):
    inline = [child for token in tokens(page) for child in token.children or [] if child.type in kinds]
    return [child.attrs.get("href") or child.attrs["src"] for child in inline]


def figures(page):
    """The pictures that a page shows. A vignette's blocks save each under its bare name."""
    return [page.parent / link for link in links(page, ("image",))]


def run(page, folder):
    """Pairs of each `text output` or `text varies` block and what the block before it printed."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = os.environ | {"PATH": path, "PYTHONPATH": str(ROOT), "MPLBACKEND": "agg", "PYTHONUTF8": "1"}
    command = [sys.executable, "-m", "tests.manual.pages", page]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, encoding="utf-8")
    if done.returncode == _UNAVAILABLE:
        raise UnavailableError(done.stderr.splitlines()[-1])
    if done.returncode:
        raise RuntimeError(f"An example in {page.name} failed:\n{done.stderr}")
    printed = json.loads((folder / _PRINTED).read_text())
    following = zip(blocks(page)[1:], printed, strict=False)
    return [(block, text) for block, text in following if block.info in ("text output", "text varies")]


def _execute(page, block, namespace):
    if block.info == "sh":
        command = ["bash", "-e", "-c", block.code]
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        if block.info == "python":  # The blank lines make a traceback point into the page.
            exec(compile("\n" * (block.line + 1) + block.code, page, "exec"), namespace)
    return printed.getvalue()


def _main(page):
    namespace = {"__name__": "__main__"}
    try:
        printed = [_execute(page, block, namespace) for block in blocks(page)]
    except (ImportError, UnavailableError) as error:
        absent = error.__cause__ or error
        extra = isinstance(absent, ModuleNotFoundError) and not absent.name.startswith("pyggm")
        if not (extra or isinstance(error, UnavailableError)):
            raise
        print(error, file=sys.stderr)
        sys.exit(_UNAVAILABLE)
    Path(_PRINTED).write_text(json.dumps(printed))


if __name__ == "__main__":
    _main(Path(sys.argv[1]))
