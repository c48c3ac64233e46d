"""Run work where Ctrl-C can stop it. A pool lives only for its call, so a forked child is safe."""

import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any, Self, TypeVar

from ._checks import whole_number
from ._kernels import interrupt
from ._progress import advance
from .errors import InputError

Task = TypeVar("Task")
Result = TypeVar("Result")

# Below this many inner-loop steps, starting threads costs more than it saves.
_LEAST_SHARED_WORK = 100_000

_blas_lock = threading.Lock()
_blas_limits: list[Any] = []  # one entry for each open `one_blas_thread`, and all the same


def thread_count(n_jobs: int | None) -> int:
    """The threads to use: None and -1 mean every usable core, -2 all but one, and so on."""
    wanted = -1 if n_jobs is None else whole_number("n_jobs", n_jobs, least=-sys.maxsize)
    if not wanted:
        raise InputError(
            "must not be 0.",
            argument="n_jobs",
            option="n_jobs",
            candidates=[(1, "for one core"), (-1, "for all")],
        )
    return wanted if wanted > 0 else max(_usable_cores() + 1 + wanted, 1)


def _usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class Team:
    """Threads for the length of a `with` block. `work` estimates the steps of one `run`."""

    def __init__(self, n_threads: int, work: float) -> None:
        self.size = n_threads if work >= _LEAST_SHARED_WORK else 1
        self._stop = threading.Event()
        self._pool: ThreadPoolExecutor | None = None

    def __enter__(self) -> Self:
        if self.size > 1:
            self._pool = ThreadPoolExecutor(
                self.size, initializer=setattr, initargs=(interrupt.worker, "stop", self._stop)
            )
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool is not None:
            self._stop.set()
            self._pool.shutdown(cancel_futures=True)

    def results(
        self, function: Callable[[Task], Result], tasks: Iterable[Task]
    ) -> Iterator[Result]:
        """The function's result for each task, in the order of the tasks."""
        if self._pool is None:
            return map(function, tasks)
        try:
            return self._pool.map(function, tasks)
        except RuntimeError as error:
            raise MemoryError(f"No thread could start ({error}). Try n_jobs=1.") from None

    def run(self, function: Callable[[Task], Result], tasks: Iterable[Task]) -> list[Result]:
        return list(self.results(function, tasks))


def each_result(
    function: Callable[[Task], Result], tasks: Sequence[Task], n_threads: int, work: float
) -> Iterator[Result]:
    """The results in task order, each counting as one step of progress."""
    with Team(min(n_threads, len(tasks)), work) as team:
        for result in team.results(function, tasks):
            advance()
            yield result


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Limit BLAS to one thread, as it rounds differently on more.

    The setting belongs to the whole process. So calls that overlap share one limit, and the last
    to leave restores the host's setting.
    """
    with _blas_lock:
        libraries = _blas("scipy.linalg" in sys.modules)
        limit = _blas_limits[0] if _blas_limits else libraries.limit(limits=1)
        _blas_limits.append(limit)
    try:
        yield
    finally:
        with _blas_lock:
            _blas_limits.pop()
            if not _blas_limits:
                limit.restore_original_limits()


@cache
def _blas(has_scipys_copy: bool) -> Any:
    """The loaded BLAS libraries. Finding them is slow, so it is redone only once SciPy has one."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")
