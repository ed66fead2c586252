"""However a table was saved, it reads the same. Short and tall tables go through different parsers."""

import csv
import io
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pyggm.data.files import read
from pyggm.errors import InputError

AWKWARD = ["NA", "007", "1e5", "SEPT2", "7157", "=1+1", 'a"b,c', "<script>", "#1", "null", "Ünï"]


@pytest.fixture(params=[30, 260], ids=["short", "tall"])
def genes(request):
    names = [f"G{i}" for i in range(request.param - len(AWKWARD))] + AWKWARD
    values = np.random.default_rng(0).normal(0, 900, (len(names), 4)).round(4)
    return pd.DataFrame(values, pd.Index(names, name="gene"), ["s1", "007", "NA", "s 4"])


def assert_reads_as(data, table):
    assert data.columns.tolist() == table.index.tolist()
    assert data.index.tolist() == table.columns.tolist()
    np.testing.assert_allclose(data.to_numpy(), table.to_numpy().T, rtol=1e-14)


def text(table, **options):
    return table.to_csv(lineterminator="\n", **options)


def write_table(table, separator, decimal="."):
    quoted = lambda name: '"' + name.replace('"', '\\"') + '"'  # noqa: E731
    rows = [[quoted(name), *(str(x).replace(".", decimal) for x in row)] for name, row in table.iterrows()]
    return "".join(separator.join(row) + "\n" for row in [map(quoted, table.columns), *rows])


def with_description(table, position):
    table = table.copy()
    table.insert(position, "Description", "kinase; putative, 5' end")
    return table


FORMS = {
    "csv": text,
    "tsv": lambda t: text(t, sep="\t"),
    "write.csv": lambda t: text(t, index_label="", quoting=csv.QUOTE_NONNUMERIC),
    "write.csv2": lambda t: text(t, index_label="", sep=";", decimal=","),
    "write.table": lambda t: write_table(t, " "),
    "write.table with tabs": lambda t: write_table(t, "\t"),
    "write.table with decimal commas": lambda t: write_table(t, "\t", ","),
    "write.table below a comment": lambda t: "# made by R\n" + write_table(t, "\t"),
    "row numbers first": lambda t: text(t.reset_index()),
    "quoted decimal commas": lambda t: text(t, decimal=","),
    "all quoted": lambda t: text(t, quoting=csv.QUOTE_ALL),
    "BOM": lambda t: "\ufeff" + text(t),
    "CRLF": lambda t: text(t).replace("\n", "\r\n"),
    "CR": lambda t: text(t, sep="\t", index_label="").replace("\n", "\r"),
    "blank rows": lambda t: "\n" + text(t).replace("\nG3,", "\n\n  \n,,,,\nG3,") + "\n,,,,\n\n",
    "every other row blank": lambda t: text(t).replace("\n", "\r\r\n"),
    "title": lambda t: "Table S1. Expression, log2\n\n" + text(t),
    "padded title": lambda t: "Table S1,,,,\nDate,2020-01-01,,,\n" + text(t),
    "group row": lambda t: ",control,,treated,\n" + text(t),
    "comments": lambda t: "# one, two, three, four, five\n" * 300 + text(t) + "# the end\n",
    "header that starts with #": lambda t: "# counts\n#" + text(t, sep="\t"),
    "separator line": lambda t: "sep=;\n" + text(t, sep=";"),
    "trailing separators": lambda t: text(t).replace("\n", ",\n"),
    "trailing separators below the header": lambda t: text(t).replace("\n", ",\n").replace(",\n", "\n", 1),
    "spaces after separators": lambda t: text(t, sep=";").replace(";", "; "),
    "description first": lambda t: text(with_description(t, 0)),
    "description last": lambda t: text(with_description(t, 4), sep="\t"),
    "names last": lambda t: text(t.assign(gene=t.index), index=False),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_clean_table(genes, saved, form):
    assert_reads_as(read(saved(FORMS[form](genes)), "rows"), genes)


def test_gzip_and_variables_in_columns(genes, saved):
    assert_reads_as(read(saved(text(genes.T), "table.csv.gz"), "columns"), genes)


@pytest.mark.parametrize("marker", ["NA", "", "NaN", "#N/A", "null"])
@pytest.mark.parametrize("decimal", [".", ","])
def test_missing_values_stay_missing(genes, saved, marker, decimal):
    genes.iloc[[0, 5, -1], [0, 3]] = np.nan
    assert_reads_as(read(saved(text(genes, na_rep=marker, sep=";", decimal=decimal)), "rows"), genes)


@pytest.mark.parametrize("cell", ["oops", "#DIV/0!", "1,200.5", "<0.1", "1_2", "TRUE"])
@pytest.mark.parametrize("column", [0, 3])
def test_a_bad_cell_is_named_and_its_column_is_not_taken_for_annotation(genes, saved, cell, column):
    genes = genes.astype(object)
    genes.iloc[7, column] = cell
    with pytest.raises(
        InputError, match=re.escape(f"{cell!r} in row 9 ('G7'), column '{genes.columns[column]}'")
    ):
        read(saved(text(genes)), "rows")


@pytest.mark.parametrize("column", [0, 3])
@pytest.mark.parametrize("cell", ["#DIV/0!", "#VALUE!", "#REF!"])
@pytest.mark.parametrize("name", ["table.csv", "table.xlsx"])
def test_a_column_of_spreadsheet_errors_is_refused(genes, tmp_path, name, cell, column):
    genes = genes.iloc[:-6].assign(**{genes.columns[column]: cell})
    if name.endswith("xlsx"):
        pytest.importorskip("python_calamine")
        pytest.importorskip("openpyxl")
    (genes.to_excel if name.endswith("xlsx") else genes.to_csv)(tmp_path / name)
    with pytest.raises(InputError, match=re.escape(f"{cell!r} in row 2 ('G0')")):
        read(tmp_path / name, "rows")


@pytest.mark.parametrize("name", ["NAME", "sample"])
def test_a_first_row_named_like_a_heading_is_not_the_header(genes, saved, name):
    genes = genes.rename(index={"G0": name})
    assert_reads_as(read(saved(write_table(genes, "\t")), "rows"), genes)
    assert_reads_as(read(saved("#" + text(genes)), "rows"), genes)
    counts = genes.abs().round().astype(int)
    counts.iloc[0] = [40, 7, 93, 12]
    with pytest.raises(InputError, match=r"row 1 could be a header .* or a title"):
        read(saved(write_table(counts, "\t")), "rows")


@pytest.mark.parametrize("numbers", [["0", "2", "4", "8"], ["0.5", "1", "2", "4"], ["104", "87", "311", "9"]])
def test_a_title_one_field_short_is_not_the_header(genes, saved, numbers):
    genes, title = genes.set_axis(numbers, axis=1), "Liver, female, fasted, log2\n"
    assert_reads_as(read(saved(title + text(genes)), "rows"), genes)
    with pytest.raises(InputError, match=r"row 1 could be a header .* or a title"):
        read(saved(title + text(genes, index_label="hours")), "rows")


def test_a_cut_file_is_not_read_as_missing_values(genes, saved):
    with pytest.raises(InputError, match=f"row {len(genes) + 1} .* has 4 fields, not 5"):
        read(saved(text(genes).rpartition(",")[0]), "rows")


def test_an_unquoted_separator_is_located(genes, saved):
    with pytest.raises(InputError, match=f"row {len(genes) + 2} "):
        read(saved(text(genes) + "kinase,putative,1,2,3,4\n"), "rows")


def test_stray_quotes_do_not_swallow_rows(genes, saved):
    with pytest.raises(InputError, match=r"quotation mark .* row 4"):
        read(saved(text(genes).replace("G2,", '"G2,').replace("G5,", 'G5",')), "rows")


@pytest.mark.parametrize("separator", ["\t", ";"])
def test_thousands_points_are_not_read_as_fractions(saved, separator):
    with pytest.raises(InputError, match=r"'1\.200' .* thousands"):
        read(saved("gene,a,b\nx,1.200,3\ny,350,4\n".replace(",", separator)), "rows")


def test_thousands_commas_are_not_read_as_fractions(saved):
    with pytest.raises(InputError, match="'1,200' in row 2"):
        read(saved("gene\ta\tb\nx\t1,200\t3\ny\t350\t4\n"), "rows")


def test_excel(genes, tmp_path):
    pytest.importorskip("python_calamine")
    pytest.importorskip("openpyxl")
    genes = genes.rename(index={"7157": 7157, "=1+1": "+1"})
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        pd.DataFrame({"key": ["units"], "value": ["log2"]}).to_excel(book, sheet_name="Read me")
        genes.to_excel(book, sheet_name="Expression", startrow=2, startcol=1)
        book.sheets["Expression"]["A1"] = "Table S1"
    assert_reads_as(read(tmp_path / "book.xlsx", "rows"), genes.rename(index=str))


@pytest.mark.parametrize("store", [lambda t: t, pd.DataFrame.reset_index, pd.DataFrame.convert_dtypes])
def test_parquet(genes, tmp_path, store):
    pytest.importorskip("pyarrow")
    genes.iloc[2, 1] = np.nan
    store(genes).to_parquet(tmp_path / "table.parquet")
    assert_reads_as(read(tmp_path / "table.parquet", "rows"), genes)


NAMES = st.text("abNA01e.,;\t\"'= #é", min_size=1, max_size=6).map(lambda name: f"g{name}x")


@given(
    names=st.lists(NAMES, min_size=3, max_size=8, unique=True),
    separator=st.sampled_from(",;\t"),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    value=st.floats(allow_nan=False, allow_infinity=False),
)
def test_any_names_and_values_survive(tmp_path_factory, names, separator, line_end, value):
    table = pd.DataFrame([[value, 0.5, -2.25]] * len(names), names, ["a", "b", "c"])
    content = io.StringIO()
    table.to_csv(content, sep=separator, lineterminator=line_end)
    path = tmp_path_factory.mktemp("any") / "table.csv"
    path.write_bytes(content.getvalue().encode())
    assert_reads_as(read(path, "rows"), table)
