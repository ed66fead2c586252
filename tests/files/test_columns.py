"""Which columns of a plain table are names, annotation and data."""

import datetime
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pyggm.data.files import read
from pyggm.data.files.names import distinct
from pyggm.errors import InputError, PyggmWarning


def annotation(data, key="annotation"):
    return pd.DataFrame(data.attrs[key])


def test_orientation_is_asked_for_with_both_readings(saved):
    both = r"rows: 3 variables \('x', 'y', 'z'\) in 2 samples; columns: 2 variables \('a', 'b'\) in 3 samples"
    with pytest.raises(InputError, match=both):
        read(saved("id,a,b\nx,1,2\ny,3,4\nz,5,6\n"))
    with pytest.raises(InputError, match="'rows' or 'columns'"):
        read(saved("id,a,b\nx,1,2\n"), "genes")


@pytest.mark.parametrize("heading", ["Length", "Entrez ID", "ENTREZID", "start", "gene_length", "P.Value"])
def test_numeric_annotation_is_not_a_sample(saved, heading):
    with pytest.warns(PyggmWarning, match=f"'{heading}' as annotation"):
        data = read(saved(f"gene,{heading},a,b\nx,7157,1,2\ny,672,3,4\n"), "rows")
    assert data.index.tolist() == ["a", "b"]
    assert annotation(data)[heading].to_dict() == {"x": "7157", "y": "672"}


def test_whole_numbers_under_an_unknown_heading_are_not_a_sample_among_fractions(saved):
    table = pd.DataFrame(
        np.random.default_rng(0).normal(size=(20, 5)), [f"g{i}" for i in range(20)], list("abcde")
    )
    with pytest.warns(PyggmWarning, match="'EG' as annotation"):
        data = read(saved(table.assign(EG=np.arange(20) * 37 + 5).to_csv()), "rows")
    assert data.index.tolist() == list("abcde")


def test_batch_is_not_a_variable_but_genes_with_such_names_are(saved):
    with pytest.warns(PyggmWarning, match="'batch' as annotation"):
        data = read(
            saved("id,kind,batch,GC,ID1,run,protein\na,x,1,1,2,0.5,1.5\nb,y,2,3,4,0.7,2.5\n"), "columns"
        )
    assert data.columns.tolist() == ["GC", "ID1", "run", "protein"]
    assert annotation(data, "sample_annotation").loc["b"].tolist() == ["y", "2"]


@pytest.mark.parametrize("corner", ["", "GeneID", "entrez"])
def test_entrez_numbers_name_rows(saved, corner):
    data = read(saved(f"{corner},a,b\n7157,10,20\n672,30,40\n1,50,60\n"), "rows")
    assert data.to_dict("list") == {"7157": [10, 20], "672": [30, 40], "1": [50, 60]}


def test_entrez_numbers_name_columns(saved):
    data = read(saved("7157,672,1\n0.5,1.5,2.5\n3.5,4.5,5.5\n"), "columns")
    assert data.columns.tolist() == ["7157", "672", "1"]


def test_numbers_under_an_unknown_first_heading_are_not_silently_names(saved):
    path = saved("rat,x,y\n12,0.5,1.5\n7,2.5,3.5\n31,4.5,5.5\n")
    with pytest.raises(InputError, match="'rat' could be sample names or a variable"):
        read(path, "columns")
    with pytest.warns(PyggmWarning, match="column 'rat' as row names"):
        assert read(path, "rows").columns.tolist() == ["12", "7", "31"]


@pytest.mark.parametrize(
    ("content", "first"),
    [
        ("x,y,z\n12,5,1\n7,2,3\n31,4,5\n", [12, 7, 31]),
        ("g1,g2,g3\n12,0,1\n7,0,1\n31,4,5\n", [12, 7, 31]),
        ("age,y,z\n12,0.5,1\n7,0.2,1\n31,4,5\n", [12, 7, 31]),
        ("protein,fat\n1.5,5\n7,2\n31,4\n", [1.5, 7, 31]),
    ],
)
def test_a_table_without_row_names_keeps_its_first_column(saved, content, first):
    assert read(saved(content), "columns").iloc[:, 0].to_dict() == dict(zip("123", first, strict=True))


@pytest.mark.parametrize("header", ["a,b,c\n", "thing,a,b,c\n\n", ",a,b,c\n\n"])
def test_an_odd_first_row_is_not_taken_for_the_header(saved, header):
    data = read(saved(header + "x,null,2,3\ny,4,5,6\n"), "rows")
    assert (data.index.tolist(), data.columns.tolist()) == (["a", "b", "c"], ["x", "y"])
    with pytest.raises(InputError, match=r"'oops' .* column 'a'"):
        read(saved(header + "x,oops,2,3\ny,4,5,6\n"), "rows")


def test_a_bad_cell_does_not_turn_a_first_column_into_names(saved):
    with pytest.raises(InputError, match=r"'oops' in row 3 .* column 'x'"):
        read(saved("x,y\n1.5,2\noops,3\n2.5,4\n3.5,5\n4.5,1\n"), "columns")


@pytest.mark.parametrize("content", ["x,1.5,2.5\ny,3.5,4.5\n", "x,10,25\ny,3,4\n", "0.5,1.5\n2.5,3.5\n"])
def test_a_first_row_of_data_is_not_taken_for_a_header(saved, content):
    with pytest.raises(InputError, match="looks like data"):
        read(saved(content), "rows")


def test_repeated_names_are_kept_told_apart_and_reported(saved):
    with pytest.warns(PyggmWarning, match="repeated: 'TP53'"):
        data = read(saved("gene,a,b\nTP53,1,2\nMYC,3,4\nTP53,5,6\n"), "rows")
    assert data.loc["a"].to_dict() == {"TP53": 1, "MYC": 3, "TP53#2": 5}
    assert annotation(data)["symbol"].tolist() == ["TP53", "MYC", "TP53"]


def test_blank_names_are_not_taken_for_one_gene(saved):
    with pytest.warns(PyggmWarning, match="unnamed"):
        data = read(saved("gene,a,b\nMYC,1,2\n,3,4\n,5,6\n"), "rows")
    assert data.columns.tolist() == ["MYC", "unnamed", "unnamed#2"]
    assert annotation(data)["symbol"].isna().tolist() == [False, True, True]


@given(st.lists(st.sampled_from(["a", "a#2", "a#3", "a#2#2", "b"])))
def test_distinct_names_leave_first_occurrences_alone(names):
    result = distinct(names)
    assert len(set(result)) == len(names)
    assert all(result[names.index(name)] == name for name in names)


@pytest.mark.parametrize("date", ["2-Sep", "Mar-01", "02. Sep", "2006-09-02", "9/2/2006", "38962"])
def test_dates_are_reported_and_left_alone(saved, date):
    with pytest.warns(PyggmWarning, match=f"look like dates: '{date}'\\."):
        data = read(saved(f"gene,a,b\nSEPT2,1,2\nDEC1,1,3\n{date},3,4\n"), "rows")
    assert data.columns[-1] == date


def test_excel_dates_and_further_sheets_are_reported(tmp_path):
    pytest.importorskip("python_calamine")
    book = pytest.importorskip("openpyxl").Workbook()
    for sheet in (book.active, book.create_sheet("Counts")):
        for row in [["gene", "a", "b"], ["MYC", 1, 2], [datetime.datetime(2006, 9, 2), 3, 4]]:
            sheet.append(row)
    book.save(tmp_path / "book.xlsx")
    with pytest.warns(PyggmWarning, match="not 'Counts'"), pytest.warns(PyggmWarning, match="'2006-09-02'"):
        assert read(tmp_path / "book.xlsx", "rows").columns.tolist() == ["MYC", "2006-09-02"]


def test_summary_rows_are_not_genes(saved):
    with pytest.warns(PyggmWarning, match="'__no_feature', 'Total'"):
        data = read(saved("gene,a,b\nx,1,2\ny,3,4\n__no_feature,5,6\nTotal,9,12\n"), "rows")
    assert data.columns.tolist() == ["x", "y"]


def test_annotation_survives_everyday_pandas(saved):
    pytest.importorskip("pyarrow")
    data = read(saved("gene,Description,a,b\nx,kinase,1,2\ny,NA,3,4\n"), "rows")
    for result in (
        pd.concat([data[:1], data[1:]]),
        data.astype({"x": "float32"}),
        pd.read_parquet(io.BytesIO(data.to_parquet())),
    ):
        assert result.attrs["annotation"] == {"Description": {"x": "kinase", "y": None}}
    assert data["x"].attrs["annotation"] is data.attrs["annotation"]


@pytest.mark.parametrize("values", [[1, 2, 4, 7], [1, 2, 3, 4], [0.5, 2, 4, 7]])
def test_a_lone_column_is_data(saved, values):
    data = read(saved("a\n" + "\n".join(map(str, values))), "columns")
    assert data.to_dict("list") == {"a": values}
