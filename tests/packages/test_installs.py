"""Installs the package as users do, into new environments outside the checkout. Run by `make packages`."""

import os
import shutil
import subprocess
import sys
import tomllib

import pytest
from numpy.testing import assert_allclose

import pyggm
from benchmarks.datasets import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout[-5000:] + done.stderr[-5000:]
    return done.stdout


def install(folder, *requirements, python=sys.executable):
    run(python, "-m", "venv", folder / "venv")
    run(folder / "venv/bin/python", "-m", "pip", "install", "--quiet", *requirements)
    return folder / "venv"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--outdir", folder, ROOT)
    return {"wheel": next(folder.glob("*.whl")), "sdist": next(folder.glob("*.tar.gz"))}


@pytest.fixture(scope="module")
def main_job(tmp_path_factory):
    """Runs an environment's command line, with nothing else on the path, and compares it with ours."""
    table = tmp_path_factory.mktemp("data") / "expression.tsv"
    pyggm.simulate(3000, 60, "factor", seed=0)[0].to_csv(table, sep="\t", index=False)
    expected = pyggm.fit(pyggm.read(table, variables="columns"))

    def check(venv, folder, *launcher):
        environment = {"PATH": str(venv / "bin"), "HOME": str(venv)}
        environment |= {name: value for name, value in os.environ.items() if name.startswith("OPENBLAS_")}
        command = venv / "bin/pyggm", "fit", table, "--variables", "columns", "-o", folder / "results"
        run(*launcher, *command, cwd=folder, env=environment)
        model = pyggm.load(folder / "results/model.pyggm")
        assert model.graph.engine == "native"
        assert model.graph.n_edges > 1000
        assert (model.graph.adjacency != expected.graph.adjacency).nnz == 0
        assert_allclose(model.partial_correlation.data, expected.partial_correlation.data, atol=1e-5)
        assert (folder / "results/report.html").exists()

    return check


@pytest.mark.parametrize("source", ["wheel", "sdist", "git", "folder"])
def test_a_bare_install_gives_the_same_model(source, built, main_job, tmp_path):
    venv = install(tmp_path, (built | {"git": f"git+{ROOT.as_uri()}", "folder": ROOT})[source])
    assert not [*venv.rglob("rpy2"), *venv.rglob("sksparse")]
    assert list(venv.rglob("pyggm/selection/lars_paths.R"))
    main_job(venv, tmp_path)


def test_a_read_only_install_with_no_writable_home_works(built, main_job, tmp_path):
    venv = install(tmp_path, built["wheel"])
    run("chmod", "-R", "a-w", venv)
    # Permissions bind root only once it gives up the capability to override them.
    as_user = (shutil.which("setpriv"), "--bounding-set=-dac_override", "--inh-caps=-all")
    try:
        main_job(venv, tmp_path, *(as_user if os.geteuid() == 0 else ()))
    finally:
        run("chmod", "-R", "u+w", venv)
    assert not list(venv.rglob("*.nbi"))


def test_the_oldest_admitted_versions_pass_the_tests(built, main_job, tmp_path):
    version = PROJECT["requires-python"].removeprefix(">=")
    if tool := next(filter(shutil.which, ("micromamba", "mamba", "conda")), None):
        run(
            tool,
            "create",
            "--yes",
            "--prefix",
            tmp_path / "base",
            "--channel",
            "conda-forge",
            f"python={version}",
        )
    python = tmp_path / "base/bin/python" if tool else shutil.which(f"python{version}")
    if python is None:
        pytest.skip(f"needs Python {version}, or a conda tool to get it")
    extras = PROJECT["optional-dependencies"]
    wanted = [line for name in extras.keys() - {"lars", "cholmod", "dev"} for line in extras[name]]
    oldest = [line.replace(">=", "==") for line in PROJECT["dependencies"] + wanted]
    venv = install(tmp_path, built["wheel"], *oldest, "pytest", "hypothesis", "openpyxl", python=python)
    main_job(venv, tmp_path)

    # What needs R or a browser is left to the full environment.
    environment = {name: value for name, value in os.environ.items() if name != "CI"} | {
        "PATH": str(venv / "bin")
    }
    run(
        venv / "bin/python",
        "-m",
        "pytest",
        "-q",
        "--tb=line",
        "-rfE",
        "-p",
        "no:cacheprovider",
        cwd=ROOT,
        env=environment,
    )
