"""The report, as a reader meets it in headless Chromium."""

import os
import re
import shutil

import pandas as pd
import pytest

import pyggm

webdriver = pytest.importorskip("selenium.webdriver")
WebDriverWait = pytest.importorskip("selenium.webdriver.support.wait").WebDriverWait
Keys = webdriver.Keys

FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
--disable-component-update --disable-sync --window-size=1280,1000"""


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    chromium, driver = (
        shutil.which("chromium") or shutil.which("chromium-browser"),
        shutil.which("chromedriver"),
    )
    if not (chromium and driver):
        pytest.skip("chromium and chromedriver are not on PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    for flag in (*FLAGS.split(), *as_root, f"--user-data-dir={tmp_path_factory.mktemp('profile')}"):
        options.add_argument(flag)
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as browser:
        yield browser


class Page:
    def __init__(self, browser, path):
        self.browser, self.path = browser, path

    def open(self, model, *arguments, **options):
        pyggm.write_report(model, self.path, *arguments, **options)
        self.browser.get(self.path.as_uri())

    def all(self, selector):
        return self.browser.find_elements("css selector", selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map(element => element.textContent)"
        return self.browser.execute_script(script, selector)

    def search(self, *keys):
        (box,) = self.all("#search")
        box.clear()
        box.send_keys(*keys)

    def arrives_at(self, heading):
        return WebDriverWait(self.browser, 120, 0.02).until(lambda _: self.texts("#details h3") == [heading])


@pytest.fixture
def page(browser, tmp_path):
    yield Page(browser, tmp_path / "report.html")
    assert browser.get_log("browser") == []


def heading(model, name):
    symbol = model.nodes()["symbol"][name]
    return name if pd.isna(symbol) else f"{symbol} {name}"


def test_it_is_one_file_with_the_models_tables(page, model):
    page.open(model)
    assert not re.search(r"https?:|src=|url\(|@import", page.path.read_text("utf-8"))
    nodes, edges = model.nodes(), model.edges()
    assert f"{len(edges)} edges" in page.texts(".headlines li")
    assert page.texts("#hubs td:nth-child(2)") == [str(degree) for degree in nodes["degree"].nlargest(25)]
    sizes = nodes["module"].value_counts().drop(0).sort_index()
    assert page.texts("#modules td:nth-child(2)") == [str(size) for size in sizes]
    shown = [float(text.replace("−", "-")) for text in page.texts("#edges td:nth-child(3)")]
    assert shown[:25] == edges["partial_correlation"].round(2).tolist()[:25]
    assert page.texts("#excluded td:nth-child(2)") == [model.excluded["flat"]]


def test_search_draws_a_neighbourhood_and_a_click_moves_on(page, model):
    page.open(model)
    page.search("v01", Keys.ENTER)
    assert page.arrives_at("Gene1 V01")
    edges = model.edges().query("source == 'V01'")
    assert [title.split("\n")[-1] for title in page.texts("#network a title")] == edges["target"].tolist()
    signs = ["positive" in spoke.get_attribute("class") for spoke in page.all("#network .spoke")]
    assert signs == (edges["partial_correlation"] > 0).tolist()
    assert len(page.all("#network path")) == len(model.neighborhood("V01"))
    assert page.texts("#details mark") == ["same gene"]
    page.all("#network a circle")[-1].click()
    assert page.arrives_at(heading(model, edges["target"].iloc[-1]))
    page.browser.back()
    assert page.arrives_at("Gene1 V01")


def test_search_by_symbol_and_annotation(page, model):
    page.open(model)
    page.search("gene5", Keys.DOWN, Keys.ENTER)
    assert page.arrives_at("Gene50 V50")
    page.search("kinase of V33")
    page.all("#matches li")[0].click()
    assert page.arrives_at(heading(model, "V33"))
    page.search("flat", Keys.ENTER)
    assert page.arrives_at(heading(model, "flat"))
    assert model.excluded["flat"] in page.texts("#details dd")
    page.search("nobody", Keys.ENTER)
    assert page.texts("#matches li") == ["No variable matches."]


def test_awkward_names_stay_text(page, awkward):
    page.open(awkward, title="<i>=$x$")
    links = page.texts("#hubs a")
    assert sorted(links) == sorted(awkward.names)
    for name, link in zip(links, page.all("#hubs a"), strict=True):
        page.browser.execute_script("arguments[0].click()", link)
        assert page.arrives_at(name)
        assert sorted(page.texts("#details td a")) == sorted(awkward.graph.neighbors(name))
        assert f"@{name}" in page.texts("#details dd")
    page.search("<script>", Keys.ENTER)
    assert page.arrives_at(awkward.names[0])
    assert page.browser.title == "<i>=$x$ – pyggm"
    assert (len(page.all("script")), page.all("b, h1 i")) == (2, [])


def test_q_values_frequencies_and_a_contrast(page, model, data, contrast):
    edges = pyggm.edge_significance(model, data).assign(frequency=0.25)
    edges.loc[edges.query("source == 'V01'").index[-1], "q_value"] = 0.5
    page.open(model, edges, contrast=contrast)
    assert f"{(edges['q_value'] <= 0.05).sum()} edges with q ≤ 0.05" in page.texts(".headlines li")
    assert float(page.texts("#edges td:nth-child(4)")[0]) == pytest.approx(
        edges["q_value"][0], rel=0.05, abs=0
    )
    assert page.texts("#contrast td:last-child") == contrast.top(25)["rival"].tolist()
    assert page.texts("#contrast td")[0].strip() == heading(model, "V05")
    page.search("V01", Keys.ENTER)
    assert page.arrives_at("Gene1 V01")
    assert page.texts("#details tr:last-child td")[-2:] == ["0.500", "0.25"]
    assert len(page.all("#network .spoke.doubtful")) == len(edges.query("source == 'V01' and q_value > 0.05"))


def test_an_empty_graph(page, empty):
    page.open(empty)
    assert page.texts("#edges td") == ["There are no edges."]
    assert page.arrives_at("0")
