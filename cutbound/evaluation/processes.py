"""Trials in worker processes on this machine.

Each worker has a pipe of its own and one trial at a time. A death therefore names its trial, and
leaves no shared queue locked or half written.
"""

import ctypes
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import warnings
from collections import Counter, deque
from collections.abc import Generator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, wait

from threadpoolctl import threadpool_limits

from .._progress import cleared
from .plan import Plan, Row
from .trial import WORKER_DIED, crashed_row, run_trial

_ATTEMPTS = 3
_GREETING: Row = {}  # a worker's first message
_PR_SET_PDEATHSIG = 1
# A learner's own child can hold a dead worker's pipe open, so silence is checked this often.
_POLL_SECONDS = 0.5
# A fork imports nothing, shares the graphs' memory, and does not run the user's script again.
_START_METHOD = "fork" if sys.platform == "linux" else "spawn"


def rows_from_processes(
    plan: Plan, indices: Sequence[int], n_workers: int
) -> Generator[Row, None, None]:
    """The rows as they finish. Closing the generator ends the workers."""
    waiting, deaths = deque(indices), Counter[int]()
    busy: dict[_Worker, int] = {}
    try:
        while waiting or busy:
            while waiting and len(busy) < n_workers:
                worker = _Worker(plan)
                busy[worker] = waiting.popleft()
                worker.send(busy[worker])
            wait([worker.pipe for worker in busy], _POLL_SECONDS)
            for worker in [worker for worker in busy if worker.has_news()]:
                index, row = busy[worker], worker.receive()
                if row == _GREETING:
                    continue
                if row is not None and waiting:
                    busy[worker] = waiting.popleft()
                    worker.send(busy[worker])
                else:
                    worker.end()
                    del busy[worker]
                if row is not None:
                    yield row
                    continue
                deaths[index] += 1
                if deaths[index] < _ATTEMPTS:
                    waiting.append(index)
                else:
                    yield crashed_row(plan, index, WORKER_DIED)
    finally:
        for worker in busy:
            worker.end()


class _Worker:
    def __init__(self, plan: Plan) -> None:
        self.pipe, far_end = multiprocessing.Pipe()
        self._is_up = False
        context = multiprocessing.get_context(_START_METHOD)
        self._process = context.Process(target=_serve, args=(plan, far_end))  # type: ignore[attr-defined]
        # Our only other thread draws the progress bar, and `cleared` holds it still.
        with far_end, cleared(), warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*fork", DeprecationWarning)
            try:
                self._process.start()
            except (pickle.PicklingError, AttributeError) as error:
                raise TypeError(
                    f"A learner cannot be pickled ({error}). Define it at the top of a module."
                ) from None

    def send(self, index: int) -> None:
        with suppress(ConnectionError):  # `receive` finds the death
            self.pipe.send(index)

    def has_news(self) -> bool:
        return self.pipe.poll() or not self._process.is_alive()

    def receive(self) -> Row | None:
        """The greeting, a row, or None if the worker has died."""
        with suppress(EOFError, OSError):
            if self.pipe.poll():
                message: Row = self.pipe.recv()
                self._is_up = True
                return message
        if self._is_up:
            return None
        self._process.join()
        if self._process.exitcode == 1:
            # Python's own exit after an error, which is no trial's fault and would only recur.
            raise ChildProcessError(
                "A worker could not start. Define learners at the top of a module, and call "
                'evaluate under if __name__ == "__main__".'
            )
        return None

    def end(self) -> None:
        self._process.kill()
        self._process.join()
        self.pipe.close()


def _serve(plan: Plan, pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    _end_with_parent()
    _use_one_thread()
    with suppress(EOFError, ConnectionError):
        pipe.send(_GREETING)
        while True:
            row = run_trial(plan, pipe.recv())
            # The worker ends by being killed, which would lose what a learner has printed.
            with suppress(AttributeError, OSError, ValueError):
                sys.stdout.flush()
            pipe.send(row)


def _end_with_parent() -> None:
    def watch() -> None:
        if (parent := multiprocessing.parent_process()) is not None:
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
    if sys.platform == "linux":
        # Unlike the thread, this works while a trial holds the GIL.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))


def _use_one_thread() -> None:
    """Keep BLAS and OpenMP from filling every core in every worker."""
    for library in "OMP", "OPENBLAS", "MKL":
        os.environ[f"{library}_NUM_THREADS"] = "1"
    # A library that is already loaded no longer reads those.
    threadpool_limits(1)
