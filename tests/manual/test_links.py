"""Every relative link leads to a file, and to a heading in it."""

import re
from itertools import pairwise
from urllib.parse import unquote, urlsplit

import pytest

from benchmarks.datasets import ROOT

pytest.importorskip("markdown_it")
from tests.manual import pages


def anchors(page):
    """As forges make them: lower case, without punctuation, and with hyphens for spaces."""
    titles = [text.content for tag, text in pairwise(pages.tokens(page)) if tag.type == "heading_open"]
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


def is_broken(page, link):
    parts = urlsplit(link)
    if parts.scheme:
        return False
    target = (page.parent / unquote(parts.path)).resolve() if parts.path else page
    if not (target.exists() and target.is_relative_to(ROOT)):
        return True
    return bool(parts.fragment) and unquote(parts.fragment) not in anchors(target)


@pytest.mark.parametrize("page", pages.PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_links(page):
    in_html = re.findall(r'<(?:img|a) [^>]*?(?:src|href)="([^"]+)"', page.read_text("utf-8"))
    assert [link for link in pages.links(page) + in_html if is_broken(page, link)] == []


def test_a_broken_link_is_caught():
    page = ROOT / "docs" / "api.md"
    assert "#transforms" in pages.links(page)
    assert is_broken(page, "#no-such-heading")
    assert is_broken(page, "no-such-page.md")


def test_every_figure_comes_from_a_vignette():
    drawn = [page for page in pages.PAGES if page.parent.name == "vignettes"]
    kept = {*(ROOT / "docs" / "images").iterdir(), *(ROOT / "vignettes" / "figures").iterdir()}
    assert kept == {figure.resolve() for page in drawn for figure in pages.figures(page)}
