"""Totals, means and the like are neither samples nor variables."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pyggm
from pyggm.data.files.summaries import summaries
from pyggm.errors import PyggmWarning

STATISTICS = {
    "Summe": lambda table: table.sum(axis=1),
    "AVG": lambda table: table.mean(axis=1),
    "Mediana": lambda table: table.median(axis=1),
    "Écart type": lambda table: table.std(axis=1),
    "STDEV.P": lambda table: table.std(axis=1, ddof=0),
    "Var": lambda table: table.var(axis=1),
    "SEM": lambda table: table.sem(axis=1),
    "CV": lambda table: table.std(axis=1) / table.mean(axis=1),
    "Min": lambda table: table.min(axis=1),
    "Max": lambda table: table.max(axis=1),
}


@pytest.fixture(scope="module")
def genes():
    """Genes × samples."""
    generator = np.random.default_rng(0)
    values = generator.normal(size=(80, 24)) * generator.uniform(0.3, 2, (80, 1))
    values += generator.uniform(5, 12, (80, 1)) + generator.normal(size=24)
    return pd.DataFrame(values, [f"g{i}" for i in range(80)], [f"s{i}" for i in range(24)])


def assert_reads_as(saved, table, variables, genes):
    with pytest.warns(PyggmWarning, match="annotation|summary"):
        data = pyggm.read(saved(table.to_csv(float_format="%.4f")), variables)
    pd.testing.assert_frame_equal(data, genes.T, check_names=False, atol=1e-4)
    return data


@pytest.mark.parametrize("name", STATISTICS)
@pytest.mark.parametrize("variables", ["rows", "columns"])
@pytest.mark.parametrize("line", ["row", "column"])
def test_a_summary_on_either_side_of_either_orientation(saved, genes, name, variables, line):
    table = genes if variables == "rows" else genes.T
    table = table if line == "column" else table.T
    table = table.assign(**{name: STATISTICS[name]})
    assert_reads_as(saved, table if line == "column" else table.T, variables, genes)


def test_several_summaries_on_both_sides_of_a_table_with_gaps(saved, genes):
    table = holed = genes.mask(np.random.default_rng(1).random(genes.shape) < 0.05)
    for _ in range(2):
        table = table.assign(**{name: STATISTICS[name](table) for name in ("AVG", "Écart type", "Max")}).T
    table.iloc[-3:, -3:] = np.nan
    assert_reads_as(saved, table, "rows", holed)


def test_summaries_of_groups_wherever_they_stand(saved, genes):
    table = genes.copy()
    for place, group in enumerate(["ctrl", "drug"]):
        members = genes.iloc[:, place::2]
        table.insert(0, f"{group}_mean", members.mean(axis=1))
        table.insert(9, f"SD ({group})", members.std(axis=1))
    data = assert_reads_as(saved, table, "rows", genes)
    assert set(data.attrs["annotation"]) == {"ctrl_mean", "drug_mean", "SD (ctrl)", "SD (drug)"}


@pytest.mark.parametrize("variables", ["rows", "columns"])
def test_genes_and_samples_that_only_have_such_names_are_kept(saved, genes, variables):
    table = genes.rename(index={"g77": "MAX", "g78": "sd", "g79": "cv"})
    table = table.rename(columns={"s21": "SD_1", "s22": "liver avg", "s23": "Max"})
    data = pyggm.read(saved((table if variables == "rows" else table.T).to_csv()), variables)
    pd.testing.assert_frame_equal(data, table.T, check_names=False)


def test_a_sum_of_a_few_variables_keeps_its_place(saved, genes):
    table = genes[:4].T.assign(both=STATISTICS["Summe"])
    assert pyggm.read(saved(table.to_csv()), "columns").columns[-1] == "both"


@given(
    st.sampled_from(["arrays", "counts", "cells", "scores", "series"]),
    st.integers(3, 200),
    st.integers(8, 200),
    st.integers(0, 999),
    st.booleans(),
)
def test_measurements_are_not_taken_for_summaries(kind, samples, variables, seed, of_samples):
    generator = np.random.default_rng(seed)
    level, noise = generator.normal(size=(variables, 1)), generator.normal(size=(variables, samples))
    depth = generator.normal(size=samples)
    values = {
        "arrays": 8 + 2 * level + 0.05 * noise,
        "counts": generator.poisson(np.exp(4 + 2 * level + 0.2 * noise + depth)),
        "cells": generator.poisson(np.exp(2 * level - 3 + noise)),
        "scores": np.clip(np.rint(5 + 2 * depth + noise), 0, 10),
        "series": level + np.cumsum(1 + noise, axis=1),
    }[kind].astype(float)
    values = values if of_samples else values.T
    entries, lines = map(np.arange, values.shape)
    assert not summaries(values, entries, lines, [f"x{i}" for i in lines], of_samples).any()


def test_a_row_of_batch_numbers_annotates_the_samples(saved, genes):
    batch = pd.DataFrame([[1, 2, np.nan] * 8], ["Batch"], genes.columns)
    for table in (pd.concat([batch, genes]), pd.concat([genes, batch])):
        data = assert_reads_as(saved, table, "rows", genes)
        assert list(data.attrs["sample_annotation"]["Batch"].values()) == ["1", "2", None] * 8


def test_counts_of_the_fly_gene_run_are_kept(saved, genes):
    table = (2**genes).round().rename(index={"g0": "run"})
    assert pyggm.read(saved(table.to_csv()), "rows").columns[0] == "run"
