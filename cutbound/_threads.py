"""Run kernels side by side. The pool lives only for the call, so a forked child is safe."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from ._checks import whole_number
from ._kernels import interrupt

Task = TypeVar("Task")
Result = TypeVar("Result")

# Below this many inner-loop steps, starting threads costs more than it saves.
_LEAST_SHARED_WORK = 100_000


def thread_count(n_jobs: int | None) -> int:
    """The threads to use: None and -1 mean every usable core."""
    if n_jobs is not None and n_jobs != -1:
        return whole_number("n_jobs", n_jobs, least=1)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def run_all(
    function: Callable[[Task], Result], tasks: Sequence[Task], n_threads: int, work: float
) -> list[Result]:
    """The results in task order. `work` estimates the inner-loop steps of all tasks together."""
    n_threads = min(n_threads, len(tasks))
    if n_threads <= 1 or work < _LEAST_SHARED_WORK:
        return [function(task) for task in tasks]
    stop = threading.Event()
    pool = ThreadPoolExecutor(
        n_threads, initializer=setattr, initargs=(interrupt.worker, "stop", stop)
    )
    try:
        return list(pool.map(function, tasks))
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)
