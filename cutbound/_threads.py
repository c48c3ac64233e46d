"""Run kernels side by side. The pool lives only for the call, so a forked child is safe."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Self, TypeVar

from ._checks import whole_number
from ._kernels import interrupt
from ._progress import advance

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
        """In task order."""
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


def interruptibly(function: Callable[[], Result]) -> Result:
    """Call foreign code that ignores Ctrl-C. After one, it runs on unheeded until it ends."""
    outcome: Future[Result] = Future()

    def work() -> None:
        try:
            outcome.set_result(function())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    return outcome.result()
