"""What the tests of suites share, and the marks of tests that a platform cannot run."""

import csv
import json
import os
import sys
import time
from pathlib import Path

import pytest

import cutbound as cb

SPEC = "planted_partition:n=300,n_classes=3"
OTHER = "power_law:n=200"
# Only a failing test waits this long.
PATIENCE_SECONDS = 300
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc, fork or prctl")
with_signals = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such signals")
with_posix_shell = pytest.mark.skipif(sys.platform == "win32", reason="needs sh and /dev/stdout")
with_links = pytest.mark.skipif(
    sys.platform == "win32", reason="Symbolic links need a privilege on Windows, and Wine has none"
)
with_any_file_name = pytest.mark.skipif(sys.platform == "win32", reason="Windows forbids the name")
is_sanitized = "asan" in os.environ.get("LD_PRELOAD", "")
with_address_limits = pytest.mark.skipif(
    sys.platform != "linux" or is_sanitized or "QEMU_CPU" in os.environ,
    reason="needs ulimit -v, which would count what a sanitizer or an emulator reserves",
)


def timeless(rows):
    return sorted(json.dumps(row | {"seconds": None}) for row in rows)


def table(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def line_count(path):
    return path.read_bytes().count(b"\n") if path.exists() else 0


def dying_learner(folder, deaths):
    """Kills its process in its first calls. It logs each time that it is unpickled."""

    def arrive():
        with open(folder / "arrivals", "a") as log:
            print(os.getpid(), file=log)
        return Mortal()

    class Mortal:
        def __call__(self, graph, labels):
            for death in range(deaths):
                try:
                    (folder / f"death{death}").touch(exist_ok=False)
                except FileExistsError:
                    continue
                os._exit(1)
            return cb.predict(graph, labels, learner="mincut", n_jobs=1)

        def __reduce__(self):
            return arrive, ()

    return {"mortal": Mortal()}
