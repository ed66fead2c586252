"""Sample sheets, edge lists and annotation files."""

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pyggm.data.files import read_annotation, read_design, read_graph
from pyggm.data.files.spreadsheet import guard, unguard
from pyggm.errors import InputError, PyggmWarning

SAMPLES = ["007", "7", "NA", "d", "e", "f"]
GENES = ["TP53", "NA", "007", "to"]


def sheet(**columns):
    return pd.DataFrame(columns, pd.Index(SAMPLES, name="sample"))


@pytest.mark.parametrize(
    "form",
    [
        lambda t: t.to_csv(),
        lambda t: t[::-1].to_csv(sep=";", decimal=",") + "spare;9;1;x\n",
        lambda t: t.to_csv(sep=" ", index_label=False),
        lambda t: (
            "Exported by,me\n\n"
            + t.assign(title=t.index, Notes="fine").to_csv(index=False).replace("title", "x")
        ),
    ],
)
def test_a_sample_sheet_is_matched_by_name(saved, form):
    table = sheet(batch=[1, 2, 3, 1, 2, 3], age=[30.5, 41, 52, 63, 74, 85], drug=["None", "a"] * 3)
    design = read_design(saved(form(table)), SAMPLES)
    assert design.index.tolist() == SAMPLES
    assert design.to_dict("list") == {**table.to_dict("list"), "batch": list("123123")}
    assert design.dtypes.astype(str).tolist() == ["category", "float64", "category"]


@pytest.mark.parametrize(
    ("heading", "cells", "kind"),
    [
        ("Seq_Batch", [1.0, 2.0, 3.0] * 2, "category"),
        ("Patient ID", [101, 205, 330] * 2, "category"),
        ("x", ["01", "02", "03"] * 2, "category"),
        ("x", ["15.01.2024", "03.02.2024"] * 3, "category"),
        ("dose (mg)", [0, 10, 20] * 2, "float64"),
        ("x value", [1, 2, 3] * 2, "float64"),
        ("x", [31, 45, 52, 60, 45, 77], "float64"),
    ],
)
def test_numbers_are_labels_or_quantities(saved, heading, cells, kind):
    assert read_design(saved(sheet(**{heading: cells}).to_csv()), SAMPLES)[heading].dtype.name == kind


def test_repeated_codes_under_an_unknown_heading_are_categories(saved):
    with pytest.warns(PyggmWarning, match="'x' as 3 categories"):
        design = read_design(saved(sheet(x=[1, 2, 3] * 2).to_csv()), SAMPLES)
    assert design["x"].cat.categories.tolist() == ["1", "2", "3"]


def test_columns_are_chosen_and_other_names_left_out(saved):
    path = saved(sheet(file=list("uvwxyz"), Batch=list("ababab"), age=[1.5] * 5 + [None]).to_csv())
    assert read_design(path, SAMPLES, ["batch"]).columns.tolist() == ["Batch"]
    with pytest.warns(PyggmWarning, match="Left 'file' out"):
        assert read_design(path, SAMPLES).isna().sum().to_dict() == {"Batch": 0, "age": 1}
    with pytest.raises(InputError, match="no column 'sex'"):
        read_design(path, SAMPLES, ["sex"])


def test_alignment_files_match_their_samples(saved):
    design = read_design(saved("sample,batch\nb,2\na,1\nc,1\n"), ["bam/a.bam", "bam/b.sorted.bam", "c.bam"])
    assert design["batch"].tolist() == ["1", "2", "1"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("id,batch\na,1\nb,1\n", "no row for 'c'"),
        ("id,batch\na,1\nb,1\nc,2\nc,1\n", "several rows for 'c'"),
        ("id,batch\nA,1\nB,1\nC,2\n", "no column holds"),
        ("a,1\nb,1\nc,2\n", "Add a header"),
        ("id\na\nb\nc\n", "no covariates"),
        ("id,age\na,31\nb,4o\nc,52\n", r"'4o' in row 3 \('b'\), column 'age'"),
        ("id,group\na,Control\nb,control\nc,Control\n", "both 'Control' and 'control'"),
    ],
)
def test_a_faulty_sample_sheet(saved, content, cause):
    with pytest.raises(InputError, match=cause):
        read_design(saved(content), list("abc"))


@pytest.mark.parametrize(
    "content",
    [
        "TP53,NA\n007,to\n",
        "TP53 NA\n\n007 to 0.5\n",
        "# prior\nTP53\tpp\tNA\n007\tpp\tto\n",
        "My edges\nWeight;Target;Source\n0,5;NA;TP53\n1;to;007\n",
        '"gene1" "gene2"\n"1" "TP53" "NA"\n"2" "007" "to"\n',
        '"","from","to"\n"1","TP53","NA"\n"2","007","to"\n',
        "source\ttarget\tsource_symbol\ttarget_symbol\nTP53\tNA\tto\tto\n007\tto\tto\tto\n",
    ],
)
def test_edge_lists(saved, content):
    assert read_graph(saved(content), GENES).to_numpy().tolist() == [["TP53", "NA"], ["007", "to"]]


def test_unknown_names_are_left_for_the_fit_to_report(saved):
    assert read_graph(saved("source,target\nx,y\nTP53,z\n"), GENES)["target"].tolist() == ["y", "z"]
    with pytest.warns(PyggmWarning, match="from row 2 on"):
        assert len(read_graph(saved("x,y\nTP53,NA\n"), GENES)) == 1
    assert read_graph(saved("source,target\n"), GENES).empty


@pytest.mark.parametrize(
    ("content", "cause"), [("", "empty"), ("x,y\nu,v\n", "no two columns"), ("TP53,NA\n007,\n", "row 2")]
)
def test_a_faulty_edge_list(saved, content, cause):
    with pytest.raises(InputError, match=cause):
        read_graph(saved(content), GENES)


def test_the_public_tetrad_graph(samples):
    edges = read_graph(samples / "sachs_graph.txt", ["erk", "akt"]).to_numpy().tolist()
    assert (len(edges), edges[0], edges[-1]) == (20, ["erk", "akt"], ["raf", "mek"])


def test_guarded_names_come_back(saved):
    names = ["=1+1", "'=x", "-", "@a", 'a"b,c', "#1"]
    edges = pd.DataFrame({"source": names, "target": names[::-1]})
    content = edges.map(guard).assign(partial_correlation=-0.5).to_csv(sep="\t", index=False)
    assert read_graph(saved(content), names).to_dict() == edges.to_dict()


@given(st.text("'=+-@\t\ra1"))
def test_the_guard_disarms_formulas_and_can_be_undone(text):
    assert not guard(text).startswith(tuple("=+-@\t\r"))
    assert unguard(guard(text)) == text


def test_annotation_is_found_by_whichever_column_has_the_names(saved):
    content = "#ID = probe\nSymbol\tID\tEntrez\nTP53\t007\t7157\nMYC\t8\t\nX\t8\t1\nY\t9\t2\n"
    annotation = read_annotation(saved(content), ["8", "007", "007#2", "other"])
    assert annotation.index.tolist() == ["8", "8", "007", "007#2"]
    assert annotation.fillna("").to_dict("list") == {
        "Symbol": ["MYC", "X", "TP53", "TP53"],
        "Entrez": ["", "1", "7157", "7157"],
    }
    with pytest.warns(PyggmWarning, match="only 1 of the 3"):
        read_annotation(saved(content), ["9", "a", "b"])
