"""What goes wrong is said in a line or two, and costs the user nothing."""

import errno
import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest

import pyggm
from pyggm.cli import fitting
from pyggm.cli.messages import in_flags


def contents(folder="out"):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def assert_refused(result, message):
    assert result.exit_code in (1, 2)
    assert message in result.stderr
    assert len(result.stderr.splitlines()) <= 2


def failing_with(error):
    def fail(*arguments, **options):
        raise error

    return fail


@pytest.fixture
def no_long_work(monkeypatch):
    monkeypatch.setattr("pyggm.api.functions.find_graph", failing_with(AssertionError("the selection began")))


@pytest.mark.usefixtures("no_long_work")
@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--gama 1", "--gamma"),
        ("--gamma -1", "--gamma must be"),
        ("--max-iter 0", "--max-iter must be"),
        ("--n-jobs 0", "--n-jobs must be"),
        ("--patience soon", "'--patience'"),
        ("--method lasso", "--method lasso runs on R's lars"),
        ("--design absent.csv", "absent.csv"),
        ("--covariates group", "--design"),
        ("--layer log", "layer"),
        ("--contrast group", "--contrast needs --design"),
        ("--subsamples 5", "--subsamples needs --stability"),
        ("--stability --fraction 1", "'--fraction'"),
        ("--stability --graph sheet.csv", "cannot go with --graph"),
        ("--design sheet.csv --contrast colour", "'colour'"),
        ("--design sheet.csv --contrast group", "--contrast 'group[c]' --versus 'group[a]'"),
        ("--design sheet.csv --contrast batch --blocks pair", "'pair'"),
        ("--scheduler nosuch://", "scheduler"),
        ("-o genes.csv", "genes.csv is not a folder"),
        ("-o genes.csv/deeper", "genes.csv is not a folder"),
    ],
)
def test_a_mistake_is_refused_before_the_long_work(fit, flags, message):
    assert_refused(fit(flags), message)
    assert not Path("out").exists()


def test_faults_of_the_data_name_the_flag_to_use(command, fit, data):
    assert_refused(command("fit genes.csv -o out"), "--variables rows or columns")
    assert_refused(command("fit genes.csv"), "'--output'")
    assert_refused(fit("--max-iter 1"), "Raise --max-iter")
    data.mask(np.eye(*data.shape, dtype=bool)).T.to_csv("genes.csv")
    assert_refused(fit(), "--missing ")
    assert not Path("out").exists()


def test_a_scheduler_that_does_not_answer(fit, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(fitting, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        assert_refused(fit(f"--scheduler 127.0.0.1:{silent.getsockname()[1]}"), "No Dask scheduler answers")


def test_a_warning_is_one_line(fit, data):
    data.assign(flat=1).T.to_csv("genes.csv")
    result = fit("--design sheet.csv --covariates batch --contrast batch")
    (line,) = result.stderr.splitlines()
    assert result.exit_code == 0
    assert line.startswith("Warning: Excluded 1 of 31")
    assert "nodes.tsv" in line


def test_users_names_are_not_taken_for_arguments():
    message = "'max_iter' and 'rule=x' in runs/gamma=1/top_variable.csv aren't known."
    assert in_flags(f'{message} Try missing="mean" or "error".') == f"{message} Try --missing mean or error."


def test_results_are_replaced_only_when_asked_and_then_whole(fit):
    fit("--graphml")
    Path("out/notes.txt").write_text("mine")
    before = contents()
    assert_refused(fit("--gamma 0"), "--overwrite")
    assert_refused(fit("--graph out/edges.tsv --overwrite"), "is an input")
    assert contents() == before
    assert fit("--gamma 0 --overwrite").exit_code == 0
    assert contents().keys() == before.keys() - {"network.graphml"}
    assert [name for name, text in contents().items() if text == before[name]] == ["notes.txt"]


@pytest.mark.usefixtures("no_long_work")
def test_an_unwritable_folder_is_found_first(fit, monkeypatch):
    monkeypatch.setattr("tempfile.TemporaryFile", failing_with(OSError(errno.EROFS, "Read-only file system")))
    assert_refused(fit(), "Read-only file system")


@pytest.mark.parametrize(
    "error", [OSError(errno.ENOSPC, "No space left on device"), KeyboardInterrupt(), KeyError("x")]
)
def test_a_failure_while_writing_leaves_the_earlier_results(fit, monkeypatch, error):
    fit()
    before = contents()
    monkeypatch.setattr(fitting, "write_report", failing_with(error))
    result = fit("--gamma 0 --overwrite")
    assert result.exit_code
    assert len(result.stderr.splitlines()) <= 2
    assert contents() == before


def test_a_locked_file_loses_neither_run(fit, monkeypatch):
    fit()
    before, rename = contents(), Path.rename

    def unless_locked(source, target):
        if source == Path("out/nodes.tsv"):
            raise PermissionError(errno.EACCES, "In use", str(source))
        return rename(source, target)

    monkeypatch.setattr(Path, "rename", unless_locked)
    result = fit("--gamma 0 --overwrite")
    (aside,) = Path("out").glob("pyggm-results-*")
    assert_refused(result, aside.name)
    assert contents(aside.rename("new")).keys() == before.keys()
    assert contents() == before


def test_results_that_appear_meanwhile_are_not_replaced(fit, monkeypatch):
    def while_another_run_ends(model, *arguments, **options):
        Path("out").mkdir()
        Path("out/edges.tsv").write_text("theirs")
        return model.edges()

    monkeypatch.setattr(fitting, "edge_significance", while_another_run_ends)
    assert_refused(fit(), "Another run")
    assert Path("out/edges.tsv").read_text() == "theirs"
    assert pyggm.load(*Path("out").glob("*/model.pyggm")).graph.n_edges


def test_a_failed_extra_keeps_the_fit(fit):
    assert_refused(fit("--stability --fraction 0.01"), "results are in out")
    assert len(pd.read_csv("out/edges.tsv", sep="\t")) == pyggm.load("out/model.pyggm").graph.n_edges


@pytest.mark.skipif(os.name != "posix", reason="sends a POSIX signal")
def test_ctrl_c_ends_the_process_quietly(data):
    line = "fit genes.csv --variables rows -o out --stability --subsamples 200000 --progress"
    command = [sys.executable, "-m", "pyggm", *line.split()]
    heed = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731  (background jobs ignore it)
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=heed) as process:
        next(line for line in process.stderr if "Subsampling" in line)
        children = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(signal.SIGINT)
        try:
            _, rest = process.communicate(timeout=120)
        finally:
            process.kill()
    assert process.returncode == 130
    assert rest.endswith("Interrupted.\n")
    assert "Traceback" not in rest
    assert not psutil.wait_procs(children, 60)[1]
    assert len(contents()) == 4
