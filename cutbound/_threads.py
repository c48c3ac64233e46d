"""Run work where Ctrl-C can stop it. A pool lives only for its call, so a forked child is safe."""

import os
import pickle
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import IO, Self, TypeVar, cast

from ._checks import whole_number
from ._kernels import interrupt
from ._progress import advance

Task = TypeVar("Task")
Result = TypeVar("Result")

# Below this many inner-loop steps, starting threads costs more than it saves.
_LEAST_SHARED_WORK = 100_000

# A sparse factorisation of this many rows is brief even if it fills in completely.
BRIEF_ROWS = 2000

# The parent decides what Ctrl-C means, and where modules come from. What a solver prints must
# stay out of the reply.
_CHILD = """
import os, pickle, signal, sys
signal.signal(signal.SIGINT, signal.SIG_IGN)
replies = open(os.dup(1), "wb")
os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
sys.path[:] = pickle.load(sys.stdin.buffer)
function = pickle.load(sys.stdin.buffer)
try:
    outcome = function(), None
except Exception as error:
    outcome = None, error
pickle.dump(outcome, replies, protocol=5)
replies.flush()
"""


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


def heed_stop(*_: object) -> None:
    """A callback for Python loops on a `Team`, whose threads see no signal."""
    stop = getattr(interrupt.worker, "stop", None)
    if stop is not None and stop.is_set():
        raise KeyboardInterrupt


def killably(function: Callable[[], Result], *, is_brief: bool) -> Result:
    """Call a picklable function in a process that Ctrl-C kills, or here if it `is_brief`.

    A thread would not serve: HiGHS and SuperLU run on after Ctrl-C, and SuperLU holds the GIL.
    """
    if is_brief:
        return function()
    from subprocess import PIPE, Popen

    child = Popen([sys.executable, "-P", "-c", _CHILD], stdin=PIPE, stdout=PIPE)
    requests, replies = cast(IO[bytes], child.stdin), cast(IO[bytes], child.stdout)
    try:
        for message in sys.path, function:
            pickle.dump(message, requests, protocol=5)
        requests.flush()
        result, error = pickle.load(replies)
    except (BrokenPipeError, EOFError, pickle.UnpicklingError):
        raise MemoryError("The solver's process died, most likely for lack of memory.") from None
    finally:
        child.kill()
        child.wait()
        replies.close()
        with suppress(BrokenPipeError):
            requests.close()
    if error is not None:
        raise error
    return result
