"""python -m tests.manual.rebuild [PAGE …] reruns vignettes, and rewrites their figures and printed output."""

import sys
import tempfile
from pathlib import Path

from PIL import Image

from tests.manual import pages


def rebuild(page):
    with tempfile.TemporaryDirectory() as folder:
        outputs = pages.run(page, Path(folder))
        for figure in pages.figures(page):
            # A palette makes the file a third of the size.
            Image.open(Path(folder, figure.name)).convert("RGB").quantize(
                256, Image.Quantize.MAXCOVERAGE
            ).save(figure, optimize=True)
    lines = page.read_text("utf-8").splitlines()
    for block, text in reversed(outputs):
        shown = slice(block.line + 1, block.line + 1 + block.code.count("\n"))
        lines[shown] = [line.rstrip() for line in text.splitlines()]
    page.write_text("\n".join(lines) + "\n", "utf-8")


if __name__ == "__main__":
    vignettes = [page for page in pages.PAGES if page.parent.name == "vignettes"]
    for page in [Path(name).resolve() for name in sys.argv[1:]] or vignettes:
        rebuild(page)
