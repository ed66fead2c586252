import inspect
import re
import subprocess
import sys
from pathlib import Path

import click
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import pyggm
from pyggm.api.options import Options
from pyggm.cli import main
from pyggm.cli.flags import FLAGS


def table(name):
    return pd.read_csv(f"out/{name}.tsv", sep="\t", keep_default_na=False)


def assert_same(written, expected):
    pd.testing.assert_frame_equal(written, expected, check_dtype=False, rtol=1e-6)


def sheet(data):
    return pd.read_csv("sheet.csv", index_col=0).loc[data.index]


def test_the_four_files_are_the_librarys_results(fit, data):
    result, model = fit(), pyggm.fit(data, engine="native")
    assert (result.exit_code, result.stderr) == (0, "")
    assert {path.name for path in Path("out").iterdir()} == {
        "edges.tsv",
        "nodes.tsv",
        "model.pyggm",
        "report.html",
    }
    assert model.graph.n_edges > 20
    assert_same(table("edges"), pyggm.edge_significance(model, data))
    assert_same(table("nodes"), model.nodes().reset_index())
    assert pyggm.load("out/model.pyggm").score(pyggm.read("genes.csv", "rows")) == pytest.approx(
        model.score(data)
    )
    assert "q_value" in Path("out/report.html").read_text("utf-8")


def test_every_argument_of_fit_is_a_flag_and_its_first_choice_is_the_default():
    parameters, flags = inspect.signature(pyggm.fit).parameters, {flag.name: flag for flag in FLAGS}
    assert parameters.keys() - flags.keys() == {"data", "names", "client"}
    for name, flag in flags.items():
        if isinstance(flag.type, click.Choice):
            assert parameters[name].default in (flag.type.choices[0], None)
            for choice in flag.type.choices:
                Options.of(**{name: choice})


def test_flags_reach_the_model(fit):
    settings = {
        "gamma": 0.5,
        "rule": "and",
        "max_neighbors": 3,
        "patience": None,
        "method": "forward-backward",
    }
    settings |= {"solver": "lbfgs", "tol": 1e-8, "max_iter": 500, "ridge": 0.01, "transform": "rank"}
    settings |= {"missing": "mean", "top_variable": 20, "remove_factors": 1}
    flags = " ".join(f"--{name.replace('_', '-')} {value}" for name, value in settings.items())
    assert fit(f"{flags} -j 1 --no-progress --no-q-values --graphml").exit_code == 0
    assert pyggm.load("out/model.pyggm").settings.items() >= settings.items()
    assert list(table("edges")) == ["source", "target", "partial_correlation"]
    assert Path("out/network.graphml").read_text("utf-8").count("<edge ") == len(table("edges"))


def test_design_annotation_and_constraints(fit, data):
    Path("notes.csv").write_text("probe,symbol\n" + "".join(f"{n},=G{i // 2}\n" for i, n in enumerate(data)))
    Path("in.csv").write_text("V01,V30\n")
    Path("not.csv").write_text("V02,V03\n")
    flags = "--design sheet.csv --covariates 'group, batch' --annotation notes.csv"
    assert fit(f"{flags} --required in.csv --forbidden not.csv").exit_code == 0
    design, constraints = (
        sheet(data)[["group", "batch"]],
        {"required": [("V01", "V30")], "forbidden": [("V02", "V03")]},
    )
    assert_same(
        table("edges").iloc[:, :3], pyggm.fit(data, design=design, engine="native", **constraints).edges()
    )
    row = table("edges").set_index(["source", "target"]).loc["V01", "V02"]
    assert (row["same_gene"], row["source_symbol"], table("nodes")["symbol"][0]) == (True, "'=G0", "'=G0")


def test_a_graph_from_these_data_keeps_its_corrected_q_values(fit, data):
    fit()
    first = table("edges")
    Path("out").rename("first")
    assert "--not-selected" in fit("--graph first/edges.tsv").stderr
    assert_same(table("edges"), first)
    uncorrected = pyggm.edge_significance(pyggm.fit(data, first), data)
    assert (uncorrected["q_value"] < first["q_value"]).all()
    first[["source", "target"]].to_csv("known.csv", index=False)
    for flags in ("--graph known.csv", "--graph first/edges.tsv --not-selected"):
        assert fit(f"{flags} --overwrite").stderr == ""
        assert_same(table("edges"), uncorrected)


def test_stability(fit, data):
    assert fit("--stability --subsamples 6 --fraction 0.3 --seed 4").exit_code == 0
    expected = pyggm.stability(data, subsamples=6, fraction=0.3, seed=4)
    assert_same(table("stability"), expected)
    frequencies = expected.set_index(["source", "target"])["frequency"]
    edges = table("edges").set_index(["source", "target"])
    assert np.allclose(edges["frequency"], frequencies.reindex(edges.index, fill_value=0))


def test_contrast(fit, data):
    test = "--contrast group[b] --versus group[c] --blocks subject --permutations 200 --seed 2"
    result = fit(f"--design sheet.csv --covariates group {test}")
    weights, more = {"group[b]": 1, "group[c]": -1}, {"permutations": 200, "seed": 2, "engine": "native"}
    expected = pyggm.contrast_test(
        data, sheet(data)[["group"]], weights, blocks=sheet(data)["subject"], **more
    )
    assert_same(table("contrast"), expected.top(None).reset_index())
    assert table("contrast")["name"][0] == "V05"
    assert repr(expected) in result.stdout
    assert 'id="contrast"' in Path("out/report.html").read_text("utf-8")


def test_h5ad_with_a_layer_and_its_own_covariates(command, data):
    obs = sheet(data).assign(age=np.linspace(20, 80, len(data)))
    adata = pytest.importorskip("anndata").AnnData(
        np.zeros(data.shape), obs, data.T[[]], layers={"log": data.to_numpy()}
    )
    adata.write_h5ad("cells.h5ad")
    assert command("fit cells.h5ad --layer log --covariates age,group --engine native -o out").exit_code == 0
    assert_same(
        table("edges").iloc[:, :3], pyggm.fit(data, design=obs[["age", "group"]], engine="native").edges()
    )


def test_selection_on_a_dask_cluster(fit, data):
    distributed = pytest.importorskip("distributed")
    local = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "protocol": "tcp://",
        "processes": True,
    }
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster:
        assert fit(f"--scheduler {cluster.scheduler_address}").exit_code == 0
        assert any("neighborhoods" in task for task in cluster.scheduler.task_prefixes)
    assert_same(table("edges").iloc[:, :3], pyggm.fit(data, engine="native").edges())


def test_names_outside_the_terminals_alphabet(data):
    data.add_prefix("α").to_csv("genes.csv")
    result = CliRunner(charset="cp1252").invoke(
        main, "fit genes.csv --variables columns --engine native -o out"
    )
    assert (result.exit_code, table("nodes")["name"][0]) == (0, "αV01")
    assert "\\u03b1V" in result.stdout


def test_the_demo_reports_its_recovery(command):
    output = command("demo -p 300 -n 300 --seed 3").stdout
    data, truth = pyggm.simulate(300, 300, "scale-free", 3)
    graphs = truth.graph, pyggm.select_graph(data, engine="native")
    planted, selected = (set(graph.edges().itertuples(index=False)) for graph in graphs)
    f1 = 2 * len(planted & selected) / (len(planted) + len(selected))
    assert float(re.search(r"F1 +(\S+)", output)[1]) == round(f1, 3) > 0.8


@pytest.mark.parametrize(
    ("line", "unwanted"),
    [
        ("fit --help", {"numpy", "pandas"}),
        (
            "fit genes.csv --variables rows --engine native -o out",
            {"matplotlib.pyplot", "scipy.stats", "sklearn", "networkx"},
        ),
    ],
)
def test_slow_imports_stay_out(data, line, unwanted):
    code = "import sys, pyggm.cli; pyggm.cli.main(standalone_mode=False); print(*sys.modules)"
    result = subprocess.run(
        [sys.executable, "-c", code, *line.split()], capture_output=True, text=True, check=True
    )
    assert "pyggm.cli" in (modules := result.stdout.splitlines()[-1].split())
    assert not unwanted.intersection(modules)
