import shlex

import pandas as pd
import pytest
from click.testing import CliRunner

import pyggm
from pyggm.cli import main


@pytest.fixture
def data(tmp_path, monkeypatch):
    """The working folder holds these as genes.csv, genes in rows, and a sample sheet in another order."""
    monkeypatch.chdir(tmp_path)
    data, _ = pyggm.simulate(30, 120, "chain", 0)
    data.index = [f"s{i}" for i in range(120)]
    sheet = {
        "group": ["a", "b", "c"] * 40,
        "batch": ["x", "y"] * 60,
        "subject": [f"p{i // 3}" for i in range(120)],
    }
    pd.DataFrame(sheet, data.index)[::-1].to_csv("sheet.csv", index_label="sample")
    data.loc[data.index[1::3], "V05"] += 3
    data.T.to_csv("genes.csv")
    return data


@pytest.fixture
def command(data):
    return lambda line: CliRunner().invoke(main, shlex.split(line), catch_exceptions=False)


@pytest.fixture
def fit(command):
    return lambda flags="": command(f"fit genes.csv --variables rows --engine native -o out {flags}")
