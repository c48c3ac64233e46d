"""The table that every kind of file becomes."""

import logging
import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ..._typing import Array
from ...errors import InputError, blaming
from ...graph.values import as_cells, is_missing, joined

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection, DuckDBPyRelation

Connect = Callable[[], "DuckDBPyConnection"]

HEAD_ROWS = 200
INDEX = "the index"  # the name of a pandas index that has none. It is the last column
_MOST_LISTED = 30

log = logging.getLogger("cutbound.files")


class NoRows(InputError):
    """A table is empty, which is no fault in one part of a folder."""


class Table(ABC):
    """A table whose columns go by position. Only its first rows are read until it is fetched."""

    connect: Connect  # opens the database on first use
    file: Path | None = None
    worksheet: str | None = None
    sep: str | None = None
    title = ""  # the text above the table
    header: Sequence[str] = ()  # its cells as typed, if it is a row of the file
    header_line = 0  # if the header is a line of the file
    is_sure = True  # that the first row is no header
    is_chosen = False  # whether the caller has named columns
    is_typed = False  # or else every cell is text
    index: int | None = None  # the column that holds a data frame's index
    marks: Collection[str] = ".,"  # which its cells may hold. Knowing of fewer saves DuckDB work
    partition: Sequence[str] = ()  # the columns that come from the names of folders

    def __init__(self, names: list[str], head: list[list[str]]) -> None:
        if not head:
            raise NoRows("The table has no rows.")
        self.names = names  # all empty if there is no header
        self.head = [(row + [""] * len(names))[: len(names)] for row in head[:HEAD_ROWS]]
        self.roles: dict[str, int] = {}

    @contextmanager
    def relation(self) -> Iterator["DuckDBPyRelation"]:
        """The rows for DuckDB, as the columns c0, c1 and so on, or those that have a role."""
        cells = {f"c{self.roles[role]}": column for role, column in self.by_role().items()}
        yield self.connect().register("held", cells).sql("FROM held")

    @abstractmethod
    def fetch(self, positions: Sequence[int]) -> list[Array]:
        """These columns, with None or NaN for a blank."""

    @abstractmethod
    def lines(self) -> Array:
        """The number of each row in its file. It is slow to find."""

    @property
    def parts(self) -> list["Table"]:
        return [self]

    @property
    def keys(self) -> list[int]:
        """A row is left out if all these columns are blank in it. With none, every row counts."""
        if "source" in self.roles:
            return list(self.roles.values())
        return [] if self.is_typed else list(range(len(self.names)))

    @property
    def n_lines(self) -> int:
        """The number of the last line, which may be blank."""
        return int(self.lines()[-1])

    def repeated_cells(self) -> dict[int, str]:
        """The cells by which a repeat of the header is known. One word alone may be a value."""
        cells = {at: self.header[at] for at in self.keys[:3] if self.header and self.header[at]}
        return cells if len(cells) > 1 or len(self.header) == 1 else {}

    def by_role(self) -> dict[str, Array]:
        return dict(zip(self.roles, self.fetch(list(self.roles.values())), strict=True))

    def first_cells(self, position: int) -> list[str]:
        """The filled cells of one column, among the first rows."""
        return [row[position] for row in self.head if row[position]]

    def place(self, row: int) -> str:
        return f"{'line' if self.sep else 'row'} {self.lines()[row]}"

    def choice(self, positions: Iterable[int]) -> list[str | int]:
        """The value of `columns` that reads these columns."""
        named = ((at, self.names[at]) for at in positions)
        return [
            name if re.fullmatch("[^,=]+", name) and self.names.count(name) == 1 else at + 1
            for at, name in named
        ]

    def listed(self, positions: Iterable[int], last: str = "and") -> str:
        """The names of these columns, as a message lists them."""
        counts, named = Counter(self.names), ((at, self.names[at]) for at in positions)
        shown = [own[:60] if own and counts[own] == 1 else f"column {at + 1}" for at, own in named]
        if len(shown) > _MOST_LISTED:
            shown[_MOST_LISTED:] = [f"{len(shown) - _MOST_LISTED:,} more"]
        return f" {last} ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))

    def header_or_row(self, what: str, header: str = "a header") -> InputError:
        """The error that asks whether the first row is a header or `what` each row is."""
        cells = ", ".join(cell[:40] for cell in self.head[0][:5] if cell)
        return InputError(
            f"{self.place(0).capitalize()} ({cells}) may be {header} or {what}.",
            option="header",
            candidates=[(True, "if it is a header"), (False, f"if it is {what}")],
        )

    def say_roles(self) -> None:
        said = [
            role if self.names[at] == role else f"{self.listed([at])} as {role}"
            for role, at in self.roles.items()
        ]
        if self.file and said:
            place = f"{self.file}, worksheet {self.worksheet}" if self.worksheet else self.file
            log.info("Read from %s: %s.", place, ", ".join(said))


class HeldTable(Table):
    """A table whose cells are in memory: a worksheet, or a data frame."""

    first_line = 1

    @abstractmethod
    def column(self, position: int) -> Array:
        """All cells of one column, those of blank rows too."""

    def _filled(self) -> Array:
        """A mask of the rows that are not blank, and do not repeat the header."""
        is_filled = np.full(len(self.column(0)), not self.keys)
        for at in self.keys:
            is_filled |= ~is_missing(self.column(at))
        if repeated := self.repeated_cells().items():
            is_filled &= np.any([self.column(at) != name for at, name in repeated], axis=0)
        return is_filled

    def fetch(self, positions: Sequence[int]) -> list[Array]:
        is_filled = self._filled()
        return [self.column(at)[is_filled] for at in positions]

    def lines(self) -> Array:
        return np.flatnonzero(self._filled()) + self.first_line


class Joined(Table):
    """The tables in a folder, end to end. Positions and names are those of the first."""

    def __init__(self, parts: list[Table], folder: Path | None) -> None:
        first = parts[0]
        super().__init__(first.names, first.head)
        self._parts, self.file, self.roles, self.index = parts, folder, first.roles, first.index
        self.is_chosen = first.is_chosen
        self.is_sure, self.is_typed = first.is_sure, all(part.is_typed for part in parts)

    @property
    def parts(self) -> list[Table]:
        return self._parts

    def fetch(self, positions: Sequence[int]) -> list[Array]:
        fetched = []
        for part in self.parts:
            with blaming(part.file):
                fetched.append(part.fetch([self._same_column(at, part) for at in positions]))
        return [joined(*pieces) for pieces in zip(*fetched, strict=True)]

    def _same_column(self, position: int, part: Table) -> int:
        for role, at in self.roles.items():
            if at == position and role in part.roles:
                return part.roles[role]
        if part.names == self.names:
            return position
        if self.names[position] not in part.names:
            raise InputError(f"Unlike the first file, it has no column {self.listed([position])}.")
        return part.names.index(self.names[position])

    def lines(self) -> Array:
        return np.arange(sum(len(part.lines()) for part in self.parts)) + 1

    def place(self, row: int) -> str:
        for part in self.parts:
            if row < (count := len(part.lines())):
                break
            row -= count
        return f"{part.place(row)} of {part.file}"


def fetched(rows: "DuckDBPyRelation", positions: Sequence[int]) -> list[Array]:
    """Columns of a relation, with None or NaN for NULL."""
    chosen = ", ".join(f"c{at} AS k{turn}" for turn, at in enumerate(positions))
    return list(map(_unmasked, rows.project(chosen).fetchnumpy().values()))


def _unmasked(column: Any) -> Array:
    if np.ma.is_masked(column) and column.dtype.kind in "fmM":
        return np.asarray(column.filled(np.array("nan" if column.dtype.kind == "f" else "NaT")))
    return as_cells(column, "A column")
