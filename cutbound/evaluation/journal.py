"""A suite's finished trials, in a results file that grows by one whole line for each."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .._disk import writing_to
from .._typing import PathLike
from ..errors import InputError
from .plan import Plan
from .results_file import HEADER, bad_line, line_of, read_rows
from .settings import Row, Setting


class Journal:
    """The finished rows by index. With a file, each is written there before it is counted."""

    def __init__(self, plan: Plan, file: io.FileIO | None = None) -> None:
        self.rows: dict[int, Row] = {}
        self._plan, self._file = plan, file
        self._place_of = {setting: place for place, setting in enumerate(plan.settings)}
        if file is not None:
            self._resume(file)

    def add(self, row: Row) -> None:
        self._append(line_of(row))
        self.rows[self._index(row)] = row

    def missing(self) -> list[int]:
        return [index for index in range(len(self._plan)) if index not in self.rows]

    def _index(self, row: Row) -> int:
        return row["trial"] * len(self._place_of) + self._place_of[Setting.of(row)]

    def _append(self, data: bytes) -> None:
        while data and self._file is not None:
            with writing_to(self._file.name):
                data = data[self._file.write(data) :]

    def _resume(self, file: io.FileIO) -> None:
        """Take up the file's rows. It is not changed until all are known to be this suite's."""
        rows, size = read_rows(file)
        release = next((row["release"] for row in rows.values()), self._plan.release)
        digests = self._plan.digest, self._plan.digest_in(release)
        for number, row in rows.items():
            if difference := self._difference(row, digests):
                raise _refusal(file, difference, "Repeat its settings, or write to another file")
            if Setting.of(row) not in self._place_of:
                raise bad_line(file, number, "its setting is not one of the suite's")
            self.rows[self._index(row)] = row
        # Another release may compute otherwise, so its rows are never mixed with ours.
        if release != self._plan.release and self.missing():
            difference = f"the release {release}, not {self._plan.release}, and lacks trials"
            raise _refusal(file, difference, "Write to another file")
        file.truncate(size)
        if not size:
            self._append(HEADER)
        elif self.missing():
            file.seek(size - 1)
            if file.read(1) != b"\n":  # An editor may have left the last row without its line end.
                self._append(b"\n")

    def _difference(self, row: Row, digests: tuple[str, str]) -> str | None:
        """How the run that made the row differs from this one."""
        plan = self._plan
        for name, own in ("seed", plan.seed), ("delta", plan.delta):
            if row[name] != own:
                return f"the {name} {row[name]}, not {own}"
        if row["graph"] in plan.cases and row["graph_digest"] != plan.cases[row["graph"]].digest:
            return f"another graph under the name {row['graph']}"
        if row["suite_digest"] not in digests:
            rest = "methods, goals or shares"
            rest += ", or a learner's code or data has changed" if plan.own_digest else ""
            return f"other graphs, features, machine labels, learners, {rest}"
        return None


def _refusal(file: io.FileIO, difference: str, remedy: str) -> InputError:
    return InputError(
        f"It was made with {difference}. {remedy}. To summarise it as it is, give no graphs.",
        file=file.name,
    )


@contextmanager
def open_journal(plan: Plan, output: PathLike | None) -> Iterator[Journal]:
    if output is None:
        yield Journal(plan)
        return
    path = Path(output)
    if path.suffix.lower() != ".csv" or (path.exists() and not path.is_file()):
        raise InputError("The results need a plain file that ends in .csv.", file=path)
    with io.FileIO(str(path), "a+") as file:
        try:
            _lock(file)
        except (BlockingIOError, PermissionError):
            fault = "Another run is writing this file. Let it end, or write to another."
            raise InputError(fault, file=path) from None
        yield Journal(plan, file)
        with writing_to(path):
            os.fsync(file.fileno())


def _lock(file: io.FileIO) -> None:
    """Lock the file against other runs, until this process closes it or ends in any way."""
    if sys.platform == "win32":
        import msvcrt

        file.seek(2**31 - 2)  # Windows bars readers from a locked byte, so it lies far out.
        msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
    else:
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
