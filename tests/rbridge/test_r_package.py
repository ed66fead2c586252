"""The R package as a user gets it: built, installed in a fresh library outside the checkout, and checked."""

import re
import shutil
import tarfile

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import pyggm
from benchmarks import bridge, datasets


def test_the_tarball_carries_the_python_code_as_files(package):
    assert package.tarball.name == f"pyggm_{pyggm.__version__}.tar.gz"
    with tarfile.open(package.tarball) as tarball:
        carried = {member.name.removeprefix("pyggm/inst/python/") for member in tarball if member.isfile()}
    assert {"pyproject.toml", "pyggm/selection/lars_paths.R", "pyggm/output/report/page.html"} <= carried
    assert not [name for name in carried if "__pycache__" in name]


def test_every_export_is_used_by_an_example():
    pages = [page.read_text("utf-8") for page in (bridge.SOURCE / "man").glob("*.Rd")]
    examples = "".join(page.partition("\\examples{")[2] for page in pages)
    exports = re.findall(r"^export\((\w+)\)", (bridge.SOURCE / "NAMESPACE").read_text(), re.M)
    assert "fitGGM" in exports
    assert [name for name in exports if f"{name}(" not in examples] == []
    assert not re.search(r"\\dont(run|test)", examples)


def test_r_cmd_check_with_the_examples_and_testthat(package):
    # The check reads the index of every repository, so it is given an empty one.
    index = package.folder / "repository" / "src" / "contrib" / "PACKAGES"
    index.parent.mkdir(parents=True)
    index.touch()
    profile = package.folder / "profile.R"
    profile.write_text(f'options(repos = c(CRAN = "{index.parents[2].as_uri()}"))\n')
    offline = package._replace(environment=package.environment | {"R_PROFILE_USER": str(profile)})
    log = offline.run(
        "R", "CMD", "check", "--no-manual", "--install=skip", "--library=library", package.tarball
    )
    assert "Status: OK" in log, log
    tests = (package.folder / "pyggm.Rcheck" / "tests" / "testthat.Rout").read_text("utf-8")
    assert re.search(r"FAIL 0 \| WARN 0 \| SKIP 0 \| PASS [1-9]", tests), tests


@pytest.mark.parametrize("engine", ["native", "lars"])
def test_r_and_python_agree_on_golub(package, golub, engine):
    package.r(
        """
        library(pyggm)
        data(golub, package = "multtest")
        fit <- fitGGM(golub, engine = commandArgs(TRUE), max_neighbors = 3, patience = NULL)
        write.csv(edgeTable(fit), "edges.csv")
        write.csv(mat2triplet(as(precision(fit), "generalMatrix")), "precision.csv")
        saveGGM(fit, "golub.pyggm")
        """,
        engine,
    )
    model = pyggm.fit(golub, engine="native", max_neighbors=3, patience=None)
    edges = pd.read_csv(package.folder / "edges.csv")[["source", "target"]] - 1
    assert len(edges) == datasets.REFERENCE["golub"].edges
    assert set(map(tuple, edges.to_numpy())) == set(
        zip(model.edges().source, model.edges().target, strict=True)
    )
    entries = pd.read_csv(package.folder / "precision.csv")
    assert abs(sparse.csr_array((entries.x, (entries.i - 1, entries.j - 1))) - model.precision).max() < 1e-8
    saved = pyggm.load(package.folder / "golub.pyggm")
    assert saved.graph.engine == engine
    np.testing.assert_allclose(saved.score(golub), model.score(golub), rtol=1e-10)


def test_the_vignette_runs(package):
    if not shutil.which("pandoc"):
        pytest.skip("pandoc is not installed")
    shutil.copy(datasets.ROOT / "vignettes" / "bioconductor.Rmd", package.folder)
    package.r('rmarkdown::render("bioconductor.Rmd", quiet = TRUE)')
    page = (package.folder / "bioconductor.html").read_text("utf-8")
    assert page.count("data:image/png") == 4
    assert "adj.P.Val" in page
    assert "## Warning" not in page
