"""The results file: CSV that grows by one whole line per trial. docs/suites.md has its format.

A row counts once its line end is written, so whatever follows the last one is a torn write.
"""

import csv
import io
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .._disk import writing_to
from .._typing import PathLike
from ..files.formulas import DEFUSED, defused
from .plan import Plan, Row, Setting

FORMAT = 1

_COLUMNS: dict[str, Callable[[str], Any]] = {
    "graph": str,
    "method": str,
    "learner": str,
    "share": float,
    "trial": int,
    "seed": int,
    "delta": float,
    "graph_digest": str,
    "suite_digest": str,
    "release": str,
    "bound": float,
    "error": float,
    "failed": {"true": True, "false": False}.__getitem__,
    "seconds": float,
    "crash": str,
}
_HEADER = ",".join(["format", *_COLUMNS]).encode() + b"\n"


class Journal:
    """The finished rows by index. With a file, each is written there before it is counted."""

    def __init__(self, plan: Plan, file: io.FileIO | None = None) -> None:
        self.rows: dict[int, Row] = {}
        self._plan, self._file = plan, file
        self._place_of = {setting: place for place, setting in enumerate(plan.settings)}
        if file is not None:
            self._resume(file)

    def add(self, row: Row) -> None:
        line = io.StringIO()
        cells = [FORMAT, *(_cell(row[name]) for name in _COLUMNS)]
        csv.writer(line, lineterminator="\n").writerow(cells)
        self._append(line.getvalue().encode())
        self.rows[self._index(row)] = row

    def _index(self, row: Row) -> int:
        return row["trial"] * len(self._place_of) + self._place_of[Setting.of(row)]

    def _append(self, data: bytes) -> None:
        while data and self._file is not None:
            with writing_to(self._file.name):
                data = data[self._file.write(data) :]

    def _resume(self, file: io.FileIO) -> None:
        """Nothing is changed until the whole file is known to be this suite's."""
        file.seek(0)
        if not _HEADER.startswith(file.read(len(_HEADER))):
            raise ValueError(
                f"{file.name} is not a results file of format {FORMAT}. Write to another file."
            )
        file.seek(0)
        whole, line_end, _ = file.readall().rpartition(b"\n")
        for number, line in enumerate(whole.split(b"\n")[1:], 2):
            try:
                row = _parsed(line)
                difference = self._difference(row)
                if difference is None:
                    self.rows[self._index(row)] = row
            except (ValueError, TypeError, KeyError, csv.Error):
                raise ValueError(
                    f"{file.name}: Line {number} is not a row of format {FORMAT}. Remove it, or "
                    "write to another file."
                ) from None
            if difference is not None:
                raise ValueError(
                    f"{file.name} was made with {difference}. Repeat its settings, or write to "
                    "another file."
                )
        file.truncate(len(whole + line_end))
        if not line_end:
            self._append(_HEADER)

    def _difference(self, row: Row) -> str | None:
        """How the run that made the row differs from this one."""
        plan = self._plan
        for name in "release", "seed", "delta":
            if row[name] != getattr(plan, name):
                return f"the {name} {row[name]}, not {getattr(plan, name)}"
        if row["graph"] in plan.cases and row["graph_digest"] != plan.cases[row["graph"]].digest:
            return f"another graph under the name {row['graph']}"
        if row["suite_digest"] != plan.digest:
            return "other graphs, learners, methods or shares"
        return None


@contextmanager
def open_journal(plan: Plan, output: PathLike | None) -> Iterator[Journal]:
    if output is None:
        yield Journal(plan)
        return
    path = Path(output)
    if path.suffix.lower() != ".csv" or (path.exists() and not path.is_file()):
        raise ValueError(f"{path} cannot hold the results: name a plain file that ends in .csv.")
    with io.FileIO(str(path), "a+") as file:
        try:
            _lock(file)
        except (BlockingIOError, PermissionError):
            raise ValueError(
                f"Another run is writing {path}. Let it end, or write to another file."
            ) from None
        yield Journal(plan, file)
        with writing_to(path):
            os.fsync(file.fileno())


def _lock(file: io.FileIO) -> None:
    """The system drops this lock when the process ends, however it ends."""
    if sys.platform == "win32":
        import msvcrt

        file.seek(0)
        msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
    else:
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        # A forked worker would otherwise share the lock, and hold it past its parent's end.
        os.register_at_fork(after_in_child=file.close)


def _cell(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else defused(str(value))


def _parsed(line: bytes) -> Row:
    version, *cells = next(csv.reader([line.decode()], strict=True))
    cells = [DEFUSED.sub(r"\1", cell) for cell in cells]
    row = {
        name: read(cell) if cell else None
        for (name, read), cell in zip(_COLUMNS.items(), cells, strict=True)
    }
    is_measured = row["error"] is not None and row["seconds"] is not None
    if version != str(FORMAT) or is_measured == bool(row["crash"]):
        raise ValueError(line)
    return row
