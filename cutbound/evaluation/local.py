"""Trials on this machine."""

from collections.abc import Generator, Sequence
from contextlib import closing
from contextvars import Context
from functools import partial

from threadpoolctl import threadpool_limits

from .._processes import WorkerDied, outcomes
from .._threads import one_blas_thread
from .plan import Plan
from .settings import Row
from .trial import WORKER_DIED, crashed_row, run_trial

_ATTEMPTS = 3
_ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}


def rows_from_this_machine(
    plan: Plan, indices: Sequence[int], n_jobs: int
) -> Generator[Row, None, None]:
    """The rows as they finish. Closing the generator ends the workers."""
    import scipy.linalg  # noqa: F401 (the limit reaches only a BLAS that is loaded)

    n_workers = n_jobs if n_jobs > 1 else 0
    finished = outcomes(partial(_unwatched, plan), indices, n_workers, _ATTEMPTS, _ONE_THREAD)
    # A trial that runs in this process must round as it would in a worker.
    with one_blas_thread(), threadpool_limits(1, "openmp"), closing(finished):
        for index, row in finished:
            if isinstance(row, WorkerDied):
                row = crashed_row(plan, index, f"{WORKER_DIED} {row}")
            yield row


def _unwatched(plan: Plan, index: int) -> Row:
    """Run a trial in a context of its own, so that it does not take over the progress bar."""
    return Context().run(run_trial, plan, index)
