"""Fixtures for what a clone may lack. A missing one skips its tests by name; in CI a skip is a failure."""

import os
import re
from pathlib import Path

import pytest
from hypothesis import settings

from benchmarks import bridge, datasets

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("CI") and reporter and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture(scope="session")
def samples() -> Path:
    """The folder of public sample files."""
    if not datasets.SAMPLES.is_dir():
        pytest.skip("the public sample files (../shared/samples) are absent")
    return datasets.SAMPLES


@pytest.fixture(scope="session")
def microarray():
    """Loads golub, bladder or all, as samples × genes."""

    def load(name):
        try:
            return datasets.load(name)
        except datasets.UnavailableError as error:
            pytest.skip(str(error))

    return load


@pytest.fixture(scope="session")
def golub(microarray):
    return microarray("golub")


@pytest.fixture(scope="session")
def package(tmp_path_factory):
    """The R package, built and installed in a library of its own."""
    description = (bridge.SOURCE / "DESCRIPTION").read_text()
    suggested = re.findall(r"^ +(\w+)", description.split("Suggests:")[1], re.M)
    try:
        return bridge.install(
            tmp_path_factory.mktemp("r"), (*suggested, "bladderbatch", "multtest", "rmarkdown")
        )
    except datasets.UnavailableError as error:
        pytest.skip(str(error))
