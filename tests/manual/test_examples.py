"""Every example in the README, the docs and the vignettes runs, and prints what the page says it does."""

import shutil
import subprocess

import pytest

from benchmarks import datasets

pytest.importorskip("markdown_it")
from tests.manual import pages

RUN = {"python", "sh", "r"}
NOT_RUN = {"text", "text output", "text varies", "console", "bibtex"}


def having(*languages):
    found = [page for page in pages.PAGES if any(block.info in languages for block in pages.blocks(page))]
    return [pytest.param(page, id=page.relative_to(datasets.ROOT).as_posix()) for page in found]


def test_no_example_escapes_by_its_label():
    labels = {(page.name, block.info) for page in pages.PAGES for block in pages.blocks(page)}
    assert ("api.md", "python") in labels
    assert [label for label in labels if label[1] not in RUN | NOT_RUN] == []


def has_glasso():
    command = ["Rscript", "-e", "library(glasso)"]
    return shutil.which("Rscript") and not subprocess.run(command, capture_output=True).returncode


@pytest.mark.parametrize("page", having("python", "sh"))
def test_python_and_shell(page, tmp_path):
    if "peers.glasso" in page.read_text("utf-8") and not has_glasso():
        pytest.skip("R or glasso is not installed")
    try:
        outputs = pages.run(page, tmp_path)
    except datasets.UnavailableError as error:
        pytest.skip(str(error))
    for block, printed in outputs:
        assert printed.strip(), f"line {block.line + 1}"
        if block.info == "text output":
            assert printed.split() == block.code.split(), f"line {block.line + 1}"
    if page.parent.name == "vignettes":
        assert {file.name for file in tmp_path.glob("*.png")} == {file.name for file in pages.figures(page)}


@pytest.mark.parametrize("page", having("r"))
def test_r(page, package, tmp_path):
    code = "\n".join(block.code for block in pages.blocks(page) if block.info == "r")
    assert package._replace(folder=tmp_path).r(f'{code}\ncat("the end")').endswith("the end")


@pytest.mark.parametrize(
    "broken", ["```python\n1 / 0\n```", "```sh\nfalse\ntrue\n```", "```python\nimport pyggm.absent\n```"]
)
def test_a_broken_example_is_caught(broken, tmp_path):
    (tmp_path / "page.md").write_text(broken)
    with pytest.raises(RuntimeError, match=r"An example in page\.md failed"):
        pages.run(tmp_path / "page.md", tmp_path)
