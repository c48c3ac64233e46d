"""Trials on a Dask cluster.

The plan travels as a worker plugin, which reaches each worker once, those that join later too.
Scattered data would be lost with its last holder, and be dropped and fetched again in between.
"""

import uuid
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from .._dask import check_release, connected, distributed
from .plan import Plan
from .settings import Row
from .trial import WORKER_DIED, crashed_row


def rows_from_cluster(
    plan: Plan, indices: Sequence[int], client_or_address: Any
) -> Generator[Row, None, None]:
    """The rows as they finish. Closing the generator cancels the other trials."""
    with connected(client_or_address) as client, _delivered(client, plan) as name:
        run = _trial_runner(name, plan.release)
        suspects = yield from _attempt(client, run, indices)
        # Dask blames every task that a dying worker held, so each gets a try with no company.
        for index in suspects:
            if (yield from _attempt(client, run, [index])):
                yield crashed_row(plan, index, WORKER_DIED)


def _attempt(
    client: Any, run: Callable[[int], Row], indices: Sequence[int]
) -> Generator[Row, None, list[int]]:
    """Yields the rows, and returns the trials that Dask gave up on because workers died."""
    suspects = []
    futures = client.map(run, indices, key=f"trial-{uuid.uuid4().hex}")
    index_of = dict(zip(futures, indices, strict=True))
    try:
        for future in distributed.as_completed(futures, loop=client.loop):
            try:
                yield future.result()
            except distributed.KilledWorker:
                suspects.append(index_of[future])
            except (CancelledError, OSError):
                raise ConnectionError(
                    "The Dask scheduler is gone, or has cancelled the trials. Run this again."
                ) from None
            future.release()
    finally:
        for future in futures:
            future.release()
    return suspects


def _trial_runner(name: str, release: str) -> Callable[[int], Row]:
    check = check_release(release)

    def run(index: int) -> Row:
        check()  # before anything of ours is imported, as another release may lack it
        from .trial import run_trial

        return run_trial(distributed.get_worker().plugins[name].plan, index)

    return run


@contextmanager
def _delivered(client: Any, plan: Plan) -> Iterator[str]:
    """Put the plan on every worker, under the name that this yields."""
    name = f"cutbound-{uuid.uuid4().hex}"

    def undo(unregister: Any) -> None:
        if client.status == "running":
            with suppress(OSError, ValueError):
                unregister(name)

    with ExitStack() as stack:
        client.register_plugin(_Sweeper(name, client.id), name=name)
        stack.callback(undo, client.unregister_scheduler_plugin)
        stack.callback(undo, client.unregister_worker_plugin)
        client.register_plugin(_Holder(plan), name=name)
        yield name


class _Holder(distributed.WorkerPlugin):  # type: ignore[misc]
    def __init__(self, plan: Plan) -> None:
        self.plan = plan


class _Sweeper(distributed.SchedulerPlugin):  # type: ignore[misc]
    """Frees the graphs of a client that was killed before it could do so."""

    def __init__(self, name: str, client: str) -> None:
        self.name, self.client = name, client

    def remove_client(self, scheduler: Any, client: str) -> None:
        if client == self.client:
            if self.name in scheduler.worker_plugins:
                scheduler.loop.add_callback(scheduler.unregister_worker_plugin, None, self.name)
            scheduler.remove_plugin(self.name)
