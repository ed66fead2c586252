"""Finding R, and living with its processes."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
import pytest
from numpy.testing import assert_array_equal

from pyggm.runtime import threads
from pyggm.selection import engines, hosted_by_r, r_workers
from tests.selection.truth import expression, graph, selected

DATA = expression(30, 600)
PRELUDE = """
import sys
from tests.selection.truth import expression, graph, selected
data = expression(30, 600)
"""


def workers():
    children = psutil.Process().children()
    return [c for c in children if c.status() != "zombie" and "r_process.py" in " ".join(c.cmdline())]


def start_script(folder, code):
    """A script with no __main__ guard."""
    script = folder / "script.py"
    script.write_text(PRELUDE + code)
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2]), "TMPDIR": str(folder)}
    command = [sys.executable, script]
    return subprocess.Popen(command, env=environment, text=True, stdout=-1, stderr=subprocess.STDOUT)


@pytest.fixture
def fresh_start():
    """No workers, and nothing known about R, before the test and after it."""

    def forget():
        r_workers.dismiss()
        r_workers.why_unavailable.cache_clear()

    forget()
    yield
    forget()


def test_auto_is_lars_and_workers_are_reused(lars):
    with threads.limit(1):
        assert selected(DATA, engine="auto").engine == "lars"
        before = workers()
        selected(DATA, engine="lars")
    assert before
    assert workers() == before


def test_a_plain_script_never_imports_rpy2_and_leaves_nothing_behind(lars, tmp_path):
    code = """
import psutil
assert selected(data, engine="auto").engine == "lars"
assert not [name for name in sys.modules if name.startswith("rpy2")]
print(*[child.pid for child in psutil.Process().children()])
"""
    script = start_script(tmp_path, code)
    output = script.communicate()[0]
    assert script.returncode == 0, output
    assert output.split()
    assert not any(psutil.pid_exists(int(pid)) for pid in output.split())
    assert [path.name for path in tmp_path.iterdir()] == ["script.py"]


def test_workers_end_when_their_caller_is_killed(lars, tmp_path):
    script = start_script(
        tmp_path, 'graph(data, engine="lars"); print(flush=True); import time; time.sleep(600)'
    )
    script.stdout.readline()
    orphans = psutil.Process(script.pid).children()
    script.kill()
    script.communicate()
    assert orphans
    for _ in range(1000):
        with suppress(psutil.NoSuchProcess):
            while orphans and (not orphans[-1].is_running() or orphans[-1].status() == "zombie"):
                orphans.pop()
        time.sleep(0.02 * len(orphans))
    assert not orphans
    assert [path.name for path in tmp_path.iterdir()] == ["script.py"]


def test_ctrl_c_ends_the_work_and_its_processes(lars, tmp_path):
    code = """
import signal, numpy, psutil
signal.signal(signal.SIGINT, signal.default_int_handler)
long_job = numpy.random.default_rng(0).standard_normal((30, 200_000))
graph(data, engine="lars")
try:
    print("started", flush=True)
    graph(long_job, engine="lars")
except KeyboardInterrupt:
    print("children:", len(psutil.Process().children()))
print("usable:", (graph(data, engine="lars") == graph(data)).all())
"""
    script = start_script(tmp_path, code)
    assert script.stdout.readline() == "started\n"
    time.sleep(0.7)
    script.send_signal(signal.SIGINT)
    assert script.communicate()[0] == "children: 0\nusable: True\n"


def test_r_dying_is_a_clear_error_and_the_next_call_works(lars, fresh_start, monkeypatch, tmp_path):
    crash = tmp_path / "crash.R"
    crash.write_text("function(...) tools::pskill(Sys.getpid(), tools::SIGKILL)")
    with monkeypatch.context() as patch:
        patch.setattr(r_workers, "DRIVER_FILE", crash)
        with pytest.raises(RuntimeError, match=r'R stopped.*exit status -9.*engine="native"'):
            selected(DATA[:, :50], engine="lars")
    assert_array_equal(graph(DATA, engine="lars"), graph(DATA))


def test_a_worker_that_died_while_idle_is_replaced(lars):
    selected(DATA, engine="lars")
    for worker in workers():
        worker.kill()
        os.waitid(os.P_PID, worker.pid, os.WEXITED | os.WNOWAIT)
    assert_array_equal(graph(DATA, engine="lars"), graph(DATA))


@pytest.mark.parametrize("missing", ["rpy2", "R", "lars"])
def test_without_lars_auto_is_native_and_asking_says_how_to_install(
    missing, fresh_start, monkeypatch, tmp_path
):
    if missing == "rpy2":
        monkeypatch.setattr(engines, "find_spec", lambda name: None)
    elif missing == "R":
        monkeypatch.setenv("R_HOME", str(tmp_path))
        monkeypatch.setenv("PATH", str(tmp_path))
    else:
        profile = tmp_path / "Rprofile"
        profile.write_text('assign(".lib.loc", tempdir(), envir = environment(.libPaths))\n')
        monkeypatch.setenv("R_PROFILE_USER", str(profile))
    assert selected(DATA, engine="auto").engine == "native"
    with pytest.raises(ImportError, match=r'r-lars.*install.packages\("lars"\).*engine="native"'):
        selected(DATA, engine="lars")
    with pytest.raises(ImportError, match=r"lasso.*r-lars"):
        selected(DATA, engine="auto", method="lasso")
    assert not workers()


def test_a_host_session_runs_every_path(lars):
    asked, real = [], r_workers.crew()

    def host(values, sizes, steps, kind):
        asked.append(len(sizes))
        return real(values, sizes, steps, kind).tolist()

    with hosted_by_r(host), threads.limit(2):
        assert_array_equal(graph(DATA, engine="lars"), graph(DATA))
    assert sum(asked) == len(graph(DATA))


def test_a_host_session_without_lars_starts_no_worker(fresh_start):
    with hosted_by_r(None):
        assert selected(DATA, engine="auto").engine == "native"
        with pytest.raises(ImportError, match=r'install.packages\("lars"\)'):
            selected(DATA, engine="lars")
    assert not workers()


def test_lars_has_the_last_word(lars):
    """Here it is made to end every path after one step."""
    real = r_workers.crew()

    def one_step(values, sizes, steps, kind):
        coefficients = real(values, sizes, steps, kind).reshape(len(sizes), int(steps.max()) + 1, -1).copy()
        coefficients[:, 2:] = np.nan
        return coefficients.ravel()

    with hosted_by_r(one_step):
        assert_array_equal(graph(DATA, engine="lars"), graph(DATA, max_neighbors=1))
    assert graph(DATA).sum() > graph(DATA, max_neighbors=1).sum()
