import os
import signal
import threading

import pytest
from numpy.testing import assert_array_equal

from pyggm.errors import InputError
from tests.selection.truth import expression, graph, random_pairs, selected

distributed = pytest.importorskip("distributed")

LOOPBACK = {"protocol": "tcp", "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_port": 0}


@pytest.fixture(scope="module")
def client():
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **LOOPBACK) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


def holders(dask_worker):
    return [name for name in dask_worker.plugins if name.startswith("pyggm")]


@pytest.mark.parametrize(("n", "p"), [(30, 900), (300, 200)])
def test_same_graph_as_on_one_machine(client, engine, n, p):
    data = expression(n, p)
    data[:, 7] = data[:, 5]
    required = random_pairs(p, 0.001, 0)
    options = {"required": required, "forbidden": random_pairs(p, 0.1, 1) & ~required}
    found = selected(data, client=client, engine=engine, **options)
    assert_array_equal(found.adjacency.toarray(), graph(data, **options))
    assert found.engine == engine
    assert found.dependent[7]
    assert not any(client.run(holders).values())


def test_a_worker_killed_midway_changes_nothing(client, engine, monkeypatch):
    from pyggm.selection import cluster

    client.wait_for_workers(2)
    victim, run, killed_after = min(client.run(os.getpid).values()), cluster.run, []

    def run_and_kill(*arguments):
        for done, part in enumerate(run(*arguments)):
            if done == 1:
                os.kill(victim, signal.SIGKILL)
            killed_after.append(done > 1)
            yield part

    monkeypatch.setattr(cluster, "run", run_and_kill)
    data = expression(40, 8000)
    found = selected(data, client=client, engine=engine).adjacency
    assert sum(killed_after) > 5
    assert (found != selected(data).adjacency).nnz == 0


def test_work_waits_for_workers_that_join_later():
    data = expression(30, 600)
    with (
        distributed.LocalCluster(n_workers=0, threads_per_worker=2, processes=False, **LOOPBACK) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        threading.Timer(0.5, cluster.scale, [1]).start()
        assert_array_equal(graph(data, client=client), graph(data))


def test_something_else_as_client_is_refused():
    with pytest.raises(InputError, match=r"distributed\.Client"):
        selected(expression(10, 5), client="scheduler")
