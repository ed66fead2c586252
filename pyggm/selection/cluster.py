"""Running the blocks on a Dask cluster. Imported only when there is a client."""

from collections.abc import Generator
from uuid import uuid4

from distributed import Client, WorkerPlugin, as_completed, get_worker

from pyggm.runtime.arrays import Ints
from pyggm.selection import blocks, engines
from pyggm.selection.neighborhoods import Neighborhoods
from pyggm.selection.problem import Problem


class _Holder(WorkerPlugin):
    """As a plugin, the data goes once to each worker, also to those that join or restart later."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem


def _neighborhoods(variables: Ints, holder: str, engine: str) -> Neighborhoods:
    problem = get_worker().plugins[holder].problem  # type: ignore[attr-defined]
    return blocks.neighborhoods(problem, engines.driver_of(engine), variables)


def why_no_lars(client: Client) -> str | None:
    """Asks every worker, after waiting as a task does for there to be one."""
    reason = client.submit(engines.why_no_lars, pure=False).result()
    reason = reason or next(filter(None, client.run(engines.why_no_lars, on_error="ignore").values()), None)
    return reason and f"on a Dask worker {reason}"


def run(client: Client, problem: Problem, engine: str) -> Generator[Neighborhoods, None, None]:
    holder, futures = f"pyggm-{uuid4().hex}", []
    client.register_plugin(_Holder(problem), name=holder)
    try:
        work = blocks.split(problem, max(sum(client.nthreads().values()), 1))
        futures = client.map(_neighborhoods, work, holder=holder, engine=engine, pure=False)
        for future in as_completed(futures, loop=client.loop):
            yield future.result()
    finally:
        client.cancel(futures)
        client.unregister_worker_plugin(holder)
