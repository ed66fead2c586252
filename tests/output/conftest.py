from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

import pyggm

AWKWARD = [
    "<script>document.title='run'</script>",
    "=1+1",
    'a"b,c',
    "$x$",
    "$\\nosuch{$",
    "</script><!--",
    "a&b #1+2%",
    "TNF-α",
    "__proto__",
    "NA",
    "007",
    "two\tparts",
]


@pytest.fixture(scope="session")
def data():
    data, _ = pyggm.simulate(60, 300, "scale-free", 1)
    return data.assign(flat=1.0)


@pytest.fixture(scope="session")
def model(data):
    """V01 and its strongest neighbour are probes of one gene; V60 has no symbol."""
    with pytest.warns(pyggm.PyggmWarning, match="Excluded 1"):
        plain = pyggm.fit(data, engine="native")
    symbols = pd.Series([f"Gene{i}" for i in range(1, data.shape[1] + 1)], data.columns)
    symbols[plain.regression("V01").abs().idxmax()], symbols["V60"] = "Gene1", None
    notes = {"symbol": symbols, "role": "kinase of " + data.columns, "length": np.arange(data.shape[1])}
    with pytest.warns(pyggm.PyggmWarning, match="Excluded 1"):
        return pyggm.fit(data, engine="native", annotation=pd.DataFrame(notes))


@pytest.fixture(scope="session")
def awkward_data():
    data, _ = pyggm.simulate(len(AWKWARD), 400, "chain", 0)
    return data.set_axis(AWKWARD, axis=1)


@pytest.fixture(scope="session")
def awkward(awkward_data):
    """A chain through the awkward names, in order."""
    notes = pd.DataFrame({"<b>note</b>": [f"@{name}" for name in AWKWARD]}, AWKWARD)
    return pyggm.fit(awkward_data, list(pairwise(AWKWARD)), annotation=notes)


@pytest.fixture(scope="session")
def empty():
    return pyggm.fit(np.random.default_rng(0).standard_normal((30, 4)), [])


@pytest.fixture(scope="session")
def contrast(data, model):
    group = np.arange(len(data)) % 2
    shifted = data.add(np.outer(group, 3 * model.covariance(None, ["V05"])["V05"]))
    with pytest.warns(pyggm.PyggmWarning, match="Excluded 1"):
        return pyggm.contrast_test(
            shifted,
            pd.DataFrame({"group": group}),
            "group",
            engine="native",
            annotation=model.graph.annotation,
        )
