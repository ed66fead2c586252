"""Formats that define their own orientation, and files that cannot be read."""

import sys

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.io import mmwrite

from pyggm.data.files import read, read_anndata, result
from pyggm.errors import InputError, PyggmWarning

GCT = "#1.2\t\t\t\n2\t2\t\t\nName\tDescription\ta\tb\n7157\t1\t1.5\t\n007\tna\t3\t4\n"
SERIES = """!Series_title\t"Mice, old and young"

!Sample_title\t"old 1"\t"young 1"
!Sample_characteristics_ch1\t"age: 24"\t"sex: M"
!Sample_characteristics_ch1\t"sex: F"\t""
!series_matrix_table_begin
"ID_REF"\t"GSM1"\t"GSM2"
{}!series_matrix_table_end
"""
FEATURE_COUNTS = """# Program:featureCounts v2.0.1; Command:"featureCounts" "-a" "genes.gtf"
Geneid\tChr\tStart\tEnd\tStrand\tLength\tgene_name\tbam/a.bam\tbam/b.bam
7157\t17\t100\t900\t-\t801\tTP53\t5\t60
4609\t8;8\t1;50\t20;90\t+;+\t61\tMYC\t0\t7
"""


def test_gct(saved):
    data = read(saved(GCT, "data.gct.gz"))
    np.testing.assert_array_equal(data, [[1.5, 3], [np.nan, 4]])
    assert data.attrs["annotation"] == {"Description": {"7157": "1", "007": None}}
    with pytest.raises(InputError, match="promises 3 rows and 2 samples, but it has 2 and 2"):
        read(saved(GCT.replace("\n2\t", "\n3\t")))
    with pytest.raises(InputError, match="variables in rows, not columns"):
        read(saved(GCT), "columns")


@pytest.mark.parametrize(
    ("name", "header", "metadata", "columns"), [("v1_2", 2, 0, 1), ("v1_3", 2, 5, 5), ("p100", 2, 19, 11)]
)
def test_public_gct_files(samples, name, header, metadata, columns):
    cells = pd.read_csv(samples / f"{name}.gct", sep="\t", skiprows=header, index_col=0, dtype=str)
    expected = cells.iloc[metadata:, columns:].astype(float).T
    data = read(samples / f"{name}.gct")
    pd.testing.assert_frame_equal(data, expected, check_names=False)
    assert len(data.attrs["annotation"]) == columns
    assert len(data.attrs.get("sample_annotation", {})) == metadata


@pytest.mark.parametrize("probes", [2, 300])
def test_series_matrix(saved, probes):
    content = SERIES.format("".join(f'"{i}"\t{i}.5\tnull\n' for i in range(probes)))
    data = read(saved(content, "GSE1_series_matrix.txt.gz"))
    assert data.loc["GSM1"].to_dict() == {str(i): i + 0.5 for i in range(probes)}
    assert data.loc["GSM2"].isna().all()
    assert data.attrs["sample_annotation"]["sex"] == {"GSM1": "F", "GSM2": "M"}
    with pytest.raises(InputError, match="ends before"):
        read(saved(content.rpartition("!")[0]))


def test_an_empty_series_matrix_points_to_the_supplementary_files(samples):
    with pytest.raises(InputError, match=r"is empty.*supplementary files"):
        read(samples / "GSE99709_series_matrix.txt")


def test_public_plain_tables(samples):
    for name, variables, options in [
        ("bsubtilis.tsv.gz", "rows", {"index_col": 0}),
        ("sachs.txt", "columns", {}),
    ]:
        expected = pd.read_csv(samples / name, sep="\t", **options)
        expected = expected.T if variables == "rows" else expected
        data = read(samples / name, variables)
        np.testing.assert_array_equal(data, expected)
        assert data.columns.tolist() == expected.columns.tolist()


def test_feature_counts(saved):
    data = read(saved(FEATURE_COUNTS))
    assert data.T.to_dict("list") == {"bam/a.bam": [5, 0], "bam/b.bam": [60, 7]}
    assert data.attrs["counts"] == "bulk"
    assert data.attrs["annotation"]["Length"] == {"7157": "801", "4609": "61"}


COUNTS = np.array([[0, 2, 1], [3, 0, 0], [90, 80, 70]])


def save_10x(saved, features, name="features.tsv.gz", prefix=""):
    saved(features, prefix + name)
    folder = saved("AAAC-1\nAAAG-1\nAAAT-1\n", prefix + "barcodes.tsv").parent
    mmwrite(folder / f"{prefix}matrix.mtx", sparse.coo_array(COUNTS))
    return folder


@pytest.mark.parametrize("large", [False, True])
def test_10x_keeps_genes_and_their_zeros(saved, monkeypatch, large):
    if large:
        monkeypatch.setattr(result, "_LARGEST_DENSE", 0)
    folder = save_10x(saved, "E1\tNA\tGene Expression\nE2\tMYC\tGene Expression\nC\tCD3\tAntibody Capture\n")
    with pytest.warns(PyggmWarning, match="Antibody Capture"):
        data = read(folder)
    np.testing.assert_array_equal(data, COUNTS[:2].T)
    assert isinstance(data.dtypes.iloc[0], pd.SparseDtype) == large
    assert data.attrs["counts"] == "umi"
    assert data.attrs["annotation"] == {"gene_id": {"NA": "E1", "MYC": "E2"}}


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_10x_features_that_were_saved_again(saved, separator):
    rows = ["E1|NA|gene expression", 'E2|"MYC"|Gene\xa0Expression', "", "C|CD3|Antibody Capture"]
    folder = save_10x(saved, "\r\n".join(rows).replace("|", separator))
    with pytest.warns(PyggmWarning, match=r"leaving out 'Antibody Capture'\."):
        data = read(folder)
    assert list(data.columns) == ["NA", "MYC"]
    np.testing.assert_array_equal(data, COUNTS[:2].T)


def test_10x_features_with_row_numbers_are_refused(saved):
    folder = save_10x(saved, "".join(f"{i}\tE{i}\tG{i}\tGene Expression\n" for i in range(3)))
    with pytest.raises(InputError, match="the ID, the symbol and the type"):
        read(folder)


def test_older_10x_files_with_geo_prefixes(saved):
    folder = save_10x(saved, "E1\tA\nE2\tB\nE3\tC\n", "genes.tsv", "GSM1_")
    assert read(folder).loc["AAAG-1"].to_dict() == {"A": 2, "B": 0, "C": 80}
    save_10x(saved, "E1\tA\nE2\tB\n", "genes.tsv", "GSM2_")
    with pytest.raises(InputError, match="several matrices"):
        read(folder)
    with pytest.raises(InputError, match="3 × 3, but there are 2 features"):
        read(folder / "GSM2_matrix.mtx")
    (folder / "GSM1_barcodes.tsv").unlink()
    with pytest.raises(InputError, match=r"GSM1_barcodes\.tsv is not beside"):
        read(folder / "GSM1_matrix.mtx")


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_matrix])
def test_h5ad(tmp_path, store):
    anndata = pytest.importorskip("anndata")
    obs = pd.DataFrame({"batch": pd.Categorical([1, 2, None])}, pd.Index(["a", "b", "c"], dtype=object))
    var = pd.DataFrame({"length": [10, 20, 30]}, pd.Index(["NA", "007", "x"], dtype=object))
    anndata.AnnData(store(COUNTS.astype("float32")), obs, var).write_h5ad(tmp_path / "cells.h5ad")
    data = read(tmp_path / "cells.h5ad")
    np.testing.assert_array_equal(data, COUNTS)
    assert data.attrs["annotation"] == {"length": {"NA": "10", "007": "20", "x": "30"}}
    assert data.attrs["sample_annotation"] == {"batch": {"a": "1", "b": "2", "c": None}}
    assert read_anndata(tmp_path / "cells.h5ad").obs["batch"].cat.categories.tolist() == [1, 2]
    with pytest.raises(InputError, match="no such file"):
        read_anndata(tmp_path / "absent.h5ad")


@pytest.mark.parametrize(
    ("name", "module", "package"),
    [
        ("a.xlsx", "python_calamine", "python-calamine"),
        ("a.parquet", "pyarrow", "pyarrow"),
        ("a.h5ad", "anndata", "anndata"),
    ],
)
def test_a_missing_library_is_named(saved, monkeypatch, name, module, package):
    path = saved("not that format", name)
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, module, None)
        with pytest.raises(ImportError, match=f"pip install {package}"):
            read(path)
    pytest.importorskip(module)
    with pytest.raises(InputError, match="cannot be read"):
        read(path)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", b"", "empty"),
        ("a.csv", b"gene,a,b\n", "no rows"),
        ("a.csv", b"gene,a\nx,one\ny,two\n", "none of its columns"),
        ("a.csv", "gene,a\né,1\n".encode("latin-1"), "not UTF-8"),
        ("a.csv.gz", b"gene,a\nx,1\n", "cannot be read"),
        ("a.csv.gz", b"\x1f\x8b\x08\x00", "cannot be read"),
        ("a.rds", b"", "R package"),
    ],
)
def test_an_unusable_file_is_named_with_the_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        read(tmp_path / name, "rows")


def test_a_wrong_path(tmp_path):
    with pytest.raises(InputError, match="no such file"):
        read(tmp_path / "absent.xlsx")
    with pytest.raises(InputError, match=r"no matrix\.mtx"):
        read(tmp_path)
