"""Work in other processes, which can be killed at any moment and end with this one.

Each worker is a fresh interpreter. It inherits no lock or thread, as a fork would, and does not run
the user's script again. It reads pickles from its standard input, answers on its standard output,
and holds one task at a time, so a death names its task.

The libraries' pools would not serve, even with one pool for each worker. The standard library's
runs the user's script again. loky's leaves a resource tracker among the user's processes, which
prints a warning of leaked semaphores if the parent is killed.
"""

import ctypes
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections import Counter, deque
from collections.abc import Callable, Generator, Iterable, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing, suppress
from functools import partial
from queue import SimpleQueue
from typing import IO, Any, TypeVar

Result = TypeVar("Result")

# A sparse factorisation of this many rows is brief even if it fills in completely.
BRIEF_ROWS = 2000

_PROGRAM = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"
_READY = b"cutbound worker ready\n"
_PR_SET_PDEATHSIG = 1
# On Windows, Ctrl-C does not interrupt a wait.
_WAIT_SECONDS = 0.2

_is_worker = False


class WorkerDied(ChildProcessError):
    """A process ended in the middle of its task. The message says how."""


class _NoWorker(Exception):
    """No process can be started, or the function cannot be copied to one."""


def killably(function: Callable[[], Result], *, is_brief: bool) -> Result:
    """Call a function in a process that Ctrl-C kills, or here if it `is_brief`.

    A thread would not serve: HiGHS and SuperLU run on after Ctrl-C, and SuperLU holds the GIL.
    """
    if is_brief:
        return function()
    ((_, outcome),) = outcomes(partial(_silently, function, os.getpid()), [0], n_workers=1)
    if isinstance(outcome, WorkerDied):
        raise outcome
    return outcome


def outcomes(
    function: Callable[[int], Result],
    tasks: Iterable[int],
    n_workers: int,
    attempts: int = 1,
    environment: Mapping[str, str] = {},
) -> Generator[tuple[int, Result | WorkerDied], None, None]:
    """Each task as it finishes, with its result or with the last death that it caused.

    The tasks run in this process if `n_workers` is 0, or if no worker can be had. What `function`
    raises is raised here. Closing the generator ends the workers.
    """
    unfinished = dict.fromkeys(tasks)
    # In a frozen program, sys.executable is that program and no interpreter.
    if unfinished and n_workers and not _is_worker and not hasattr(sys, "frozen"):
        finished = _from_workers(function, deque(unfinished), n_workers, attempts, environment)
        with suppress(_NoWorker), closing(finished):
            for task, outcome in finished:
                del unfinished[task]
                yield task, outcome
    for task in unfinished:
        yield task, function(task)


def _from_workers(
    function: Callable[[int], Any],
    waiting: deque[int],
    n_workers: int,
    attempts: int,
    environment: Mapping[str, str],
) -> Generator[tuple[int, Any], None, None]:
    import cloudpickle

    try:
        copy = cloudpickle.dumps(function)
    except Exception as error:
        raise _NoWorker from error
    deaths = Counter[int]()
    workers: set[_Worker] = set()
    idle: list[_Worker] = []
    running: dict[Future[Any], tuple[_Worker, int]] = {}
    threads = ThreadPoolExecutor(n_workers)
    try:
        while waiting or running:
            while waiting and len(running) < n_workers:
                worker = idle.pop() if idle else _Worker(copy, environment)
                workers.add(worker)
                task = waiting.popleft()
                running[threads.submit(worker.outcome_of, task)] = worker, task
            for future in wait(running, _WAIT_SECONDS, FIRST_COMPLETED).done:
                (worker, task), outcome = running.pop(future), future.result()
                if isinstance(outcome, WorkerDied):
                    worker.end()
                    workers.remove(worker)
                    deaths[task] += 1
                    if deaths[task] < attempts:
                        waiting.append(task)
                        continue
                else:
                    idle.append(worker)
                yield task, outcome
    finally:
        for worker in workers:
            worker.end()
        threads.shutdown()


class _Worker:
    """A process that loads one function, and then answers each task with a result or an error."""

    def __init__(self, function: bytes, environment: Mapping[str, str]) -> None:
        self._function, self._is_ready = function, False
        # In a group of its own, it leaves Ctrl-C to its parent from its first moment.
        if sys.platform == "win32":
            own_group: Any = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
        else:
            own_group: Any = {"process_group": 0}
        try:
            self._process: Any = subprocess.Popen(
                [sys.executable or "", "-c", _PROGRAM, *map(str, sys.path)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env={**os.environ, **environment},
                **own_group,
            )
        except OSError as error:
            raise _NoWorker from error

    def outcome_of(self, task: int) -> Any:
        """The task's result or the worker's death. It raises what the task raised."""
        try:
            if not self._is_ready:
                _send(self._function, self._process.stdin)
                self._is_ready = any(line.endswith(_READY) for line in self._process.stdout)
            _send(task, self._process.stdin)
            result, error = pickle.load(self._process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            return self._death()
        if error is not None:
            raise error
        return result

    def end(self) -> None:
        """Kill the worker. Except on Windows, that includes whatever its tasks have started."""
        if sys.platform == "win32":
            self._process.kill()
        else:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        self._process.stdout.close()
        with suppress(OSError):  # It may hold a task that can no longer be sent.
            self._process.stdin.close()

    def _death(self) -> WorkerDied:
        status = self._process.wait()
        if status >= 0 and not self._is_ready:
            raise _NoWorker
        if status >= 0:
            return WorkerDied(f"A worker process exited with status {status}.")
        name = next((each.name for each in signal.Signals if each == -status), f"signal {-status}")
        hint = ", which the system also sends when memory runs out" if name == "SIGKILL" else ""
        return WorkerDied(f"A worker process was ended by {name}{hint}.")


def serve() -> None:
    """The life of a worker. What its tasks print goes to the standard error stream."""
    global _is_worker
    _is_worker = True
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    _point_at_nothing(0)
    os.dup2(2, 1)
    if sys.platform == "linux":  # This works even while a task holds the GIL.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
    if sys.platform != "win32":  # A task's child must not hold the pipe open after our death.
        os.register_at_fork(after_in_child=replies.close)
    messages = SimpleQueue[Any]()
    threading.Thread(target=_listen, args=(requests, messages), daemon=True).start()
    try:
        function = pickle.loads(messages.get())
    except Exception:
        os._exit(1)  # The parent then runs the function itself, and meets any true fault.
    replies.write(_READY)
    replies.flush()
    while True:
        try:
            reply: tuple[Any, Exception | None] = function(messages.get()), None
        except Exception as error:
            reply = None, error
        # A worker ends by being killed, which would lose what the task has printed.
        with suppress(AttributeError, OSError, ValueError):
            sys.stdout.flush()
        _send(reply, replies)


def _listen(requests: IO[bytes], messages: SimpleQueue[Any]) -> None:
    """The pipe closes when the parent ends, however it ends. The worker then ends in mid-task."""
    try:
        while True:
            messages.put(pickle.load(requests))
    finally:
        os._exit(1)


def _send(message: Any, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


def _point_at_nothing(descriptor: int) -> None:
    with open(os.devnull, "r+b") as nowhere:
        os.dup2(nowhere.fileno(), descriptor)


def _silently(function: Callable[[], Result], caller: int, _: int) -> Result:
    """What a solver prints must stay out of the parent's output."""
    if os.getpid() != caller:
        _point_at_nothing(1)
    return function()
