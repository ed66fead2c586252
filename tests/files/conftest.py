import gzip

import pytest


def pytest_collection_modifyitems(items):
    """A reader's warnings are part of its result, so a test must expect each one."""
    for item in items:
        if item.path.parent.name == "files":
            item.add_marker(pytest.mark.filterwarnings("error::pyggm.errors.PyggmWarning"))


@pytest.fixture
def saved(tmp_path):
    """Writes text to a file, byte for byte."""

    def save(text, name="table.txt"):
        content = text.encode()
        (tmp_path / name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
        return tmp_path / name

    return save
