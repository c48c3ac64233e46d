"""Open a table of any format: its names, its first rows, and which column plays which role.

Text is first copied as strict CSV, without its title and comments, and so is a workbook. No parser
then has to skip or pad away a row that it does not understand.
"""

import csv
import logging
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import chain, islice
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from .._checks import whole_number
from .._disk import scratch_folder
from .._typing import Array
from ..errors import InputError, blaming
from ..graph.values import as_column
from .database import database, parquet_source
from .formulas import restored
from .layout import Layout, find_layout, uneven
from .roles import Columns, Rows, assign_roles, is_header
from .schemas import NODE as NODE
from .schemas import Role as Role
from .schemas import Schema, is_sheet
from .schemas import plain as plain
from .streams import open_text, text_ending
from .text import LONGEST_LINE, Line, blocks_of, count_lines, records_in, tidied, trimmed
from .workbooks import WORKBOOK_ENDINGS, worksheets_as_text
from .workbooks import cell_text as cell_text
from .workbooks import check_shape as check_shape
from .workbooks import padding_mark as padding_mark

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

PARQUET_ENDINGS = (".parquet", ".pq")
HEAD_ROWS = 200
# So few lists die young, and do not wake the garbage collector.
_BATCH_ROWS = 256
_NOT_READ = {
    ending: kind
    for kind, endings in {
        "a kind of workbook": ".xls .xlsb .ods .numbers",
        "JSON": ".json .jsonl .ndjson",
        "an archive": ".zip .tar .tgz .7z .rar .zst",
        "a pickle": ".pkl .pickle .gpickle .pt .pth",
        "a binary format": ".npy .h5 .hdf5 .h5ad .mat .feather .arrow .rds .rdata .sqlite .db",
        "a document": ".html .htm .pdf .docx .xml",
    }.items()
    for ending in endings.split()
}

log = logging.getLogger("cutbound.files")


@dataclass(frozen=True)
class Reading:
    """What the caller has said about a file. `read_graph` explains each option."""

    sep: str | None = None
    header: bool | int | None = None
    columns: Columns = ()
    encoding: str | None = None
    worksheet: str | None = None

    def __post_init__(self) -> None:
        sep = self.sep
        if sep is not None and (not isinstance(sep, str) or len(sep) != 1 or sep in '"\r\n\0'):
            raise InputError(f"sep= must be one character, such as a comma or a tab, not {sep!r}.")
        if self.header is not None and not isinstance(self.header, bool):
            whole_number("header=, as a line number,", self.header, least=1)
        is_one = isinstance(self.columns, str | int)
        object.__setattr__(self, "columns", [self.columns] if is_one else list(self.columns))


@dataclass(frozen=True)
class Table(ABC):
    names: list[str]  # of all columns, and empty if there is no header
    roles: dict[str, int]
    head: Rows  # the first rows, as text

    @property
    def is_sure(self) -> bool:
        """Whether the first row is known to be no header."""
        return True

    @abstractmethod
    def read(self, positions: Sequence[int]) -> list[list[Any]]:
        """These columns, with None for a blank, from the rows that hold anything."""

    @abstractmethod
    def place(self, row: int) -> str:
        """Where a row of `read` stands in the file. Slow: for messages."""

    @property
    def is_typed(self) -> bool:
        return not isinstance(self, TextTable)

    @property
    def header_line(self) -> int:
        return (self.layout.header_line or 0) if isinstance(self, TextTable) else 0

    @property
    def sep(self) -> str:
        return self.layout.sep if isinstance(self, TextTable) else ","

    @property
    def n_lines(self) -> int:
        if isinstance(self, TextTable):
            return max((line for line, _ in self.records()), default=0)
        return len(self.lines())

    def fetch(self, positions: Sequence[int]) -> list[Array]:
        if self.is_typed:
            return [as_column(cells, "column") for cells in self.read(positions)]
        return [np.fromiter(cells, object) for cells in self.read(positions)]

    def by_role(self) -> dict[str, Array]:
        return dict(zip(self.roles, self.fetch(list(self.roles.values())), strict=True))

    def lines(self) -> Array:
        if isinstance(self, TextTable):
            return np.array([line for line, _ in self.filled()])
        return np.arange(1, len(self.read([0])[0]) + 1)

    def choice(self, positions: Sequence[int]) -> list[str | int]:
        return [self.names[at] or at + 1 for at in positions]

    def header_or_row(self, what: str, header: str = "a header") -> InputError:
        cells = ", ".join(cell[:40] for cell in trimmed(list(self.head[0][:5])))
        return InputError(
            f"{self.place(0).capitalize()} ({cells}) may be {header} or {what}. "
            "Pass header=True or header=False."
        )

    def say_roles(self, file: Any = "the table", roles: dict[str, int] | None = None) -> None:
        said = [
            role if self.names[at] == role else f"{self.names[at] or f'column {at + 1}'} as {role}"
            for role, at in (roles or self.roles).items()
        ]
        sheet = getattr(self, "worksheet", None)
        place = f"{file}, worksheet {sheet}" if sheet else file
        log.info("Read from %s: %s.", place, ", ".join(said))


@dataclass(frozen=True)
class TextTable(Table):
    path: Path  # of the strict copy
    layout: Layout
    title: str  # all that stands above the header
    marks: set[str]  # which of the quote and the apostrophe occur
    worksheet: str | None = None

    @property
    def is_sure(self) -> bool:
        return self.layout.is_sure

    def records(self) -> Iterator[tuple[int, list[str]]]:
        """Each record of the copy, with its line in the user's file. An empty line has no cells."""
        line, width = self.layout.first_line, len(self.names)
        if self.worksheet and self.layout.header_line:
            line = len(list(records_in(self.title))) + 2  # a row may span lines
        with self._reader() as reader:
            try:
                for record in reader:
                    if len(record) > width and any(record[width:]):
                        top = self.layout.header_line or self.layout.first_line
                        raise InputError(uneven(top, width, line, len(trimmed(record))))
                    yield line, record
                    line = line + 1 if self.worksheet else self.layout.first_line + reader.line_num
            except csv.Error as error:
                if "field limit" in str(error):
                    raise InputError(
                        f"A cell on line {line} has over {csv.field_size_limit():,} characters, "
                        "or a quote that is never closed."
                    ) from None
                raise InputError(
                    f"A quoted cell on line {line} does not end in a quote and a separator. Write "
                    'a quote inside a cell as "", with quotes around the whole cell.'
                ) from None

    def filled(self) -> Iterator[tuple[int, list[str]]]:
        # Files that were joined end to end repeat their header.
        return (row for row in self.records() if any(row[1]) and row[1] != self.layout.names)

    def read(self, positions: Sequence[int]) -> list[list[Any]]:
        columns: list[list[Any]] = [[] for _ in positions]
        for rows in self._batches():
            for column, at in zip(columns, positions, strict=True):
                column += map(itemgetter(at), rows)
        if "'" in self.marks:
            columns = [[restored(c) if c[:1] == "'" else c for c in cells] for cells in columns]
        return [cells if all(cells) else [cell or None for cell in cells] for cells in columns]

    def _batches(self) -> Iterator[list[list[str]]]:
        """The rows of `filled`, padded. It is quick, as it runs no Python for an ordinary row."""
        width = len(self.names)
        with self._reader() as reader, suppress(csv.Error):
            filled = filter(self.layout.names.__ne__, filter(any, reader))
            while rows := list(islice(filled, _BATCH_ROWS)):
                if set(map(len, rows)) != {width}:
                    if any(any(row[width:]) for row in rows):
                        break
                    rows = [row + [""] * (width - len(row)) for row in rows]
                yield rows
            else:
                return
        deque(self.records(), 0)  # which names the line at fault

    @contextmanager
    def _reader(self) -> Iterator[Any]:
        with self.path.open(encoding="utf-8", newline="") as text:
            yield csv.reader(text, delimiter=self.layout.sep, strict=True)

    def place(self, row: int) -> str:
        return self.place_of_line(next(islice(self.filled(), row, None))[0])

    def place_of_line(self, line: int) -> str:
        return f"{'row' if self.worksheet else 'line'} {line}"


@dataclass(frozen=True)
class ParquetTable(Table):
    sql: "DuckDBPyConnection"
    source: str  # SQL for its rows
    worksheet = None

    def read(self, positions: Sequence[int]) -> list[list[Any]]:
        chosen = ", ".join(f"#{at + 1}" for at in positions)
        rows = self.sql.execute(f"SELECT {chosen} FROM {self.source}").fetchall()
        return [
            [None if (cell := row[at]) == "" or cell != cell else cell for row in rows]
            for at in range(len(positions))
        ]

    def place(self, row: int) -> str:
        return f"row {row + 1}"


@dataclass(frozen=True)
class FrameTable(Table):
    arrays: list[Array]
    worksheet = None

    def read(self, positions: Sequence[int]) -> list[list[Any]]:
        return [self.arrays[at].tolist() for at in positions]

    def place(self, row: int) -> str:
        return f"row {row + 1}"


@contextmanager
def open_table(source: Any, schema: Schema, reading: Reading) -> Iterator[Table]:
    if hasattr(source, "columns"):
        from .frames import frame_roles

        arrays, roles = frame_roles(source, schema, reading.columns)
        head = list(zip(*(map(str, a[:HEAD_ROWS]) for a in arrays.values()), strict=True))
        yield FrameTable(list(arrays), roles, head, list(arrays.values()))
        return
    with blaming(source), _open_file(Path(source), schema, reading) as table:
        yield table


@contextmanager
def _open_file(path: Path, schema: Schema, reading: Reading) -> Iterator[Table]:
    ending = text_ending(path)
    if ending in _NOT_READ:
        raise InputError(
            f"{ending} is {_NOT_READ[ending]} that cutbound does not read. Save the table as CSV, "
            "Parquet or .xlsx."
        )
    if ending in PARQUET_ENDINGS:
        with database() as (sql, _), parquet_source(path) as source:
            yield _parquet_table(sql, source, schema, reading.columns)
        return
    with scratch_folder() as folder:
        if ending in WORKBOOK_ENDINGS:
            yield _worksheet_table(path, folder / "body.csv", schema, reading)
        else:
            with open_text(path, reading.encoding, newline="") as text:
                table = _text_table(blocks_of(text), folder / "body.csv", schema, reading)
            yield table


def _parquet_table(
    sql: "DuckDBPyConnection", source: str, schema: Schema, columns: Columns
) -> ParquetTable:
    head = sql.execute(f"SELECT COLUMNS(*)::VARCHAR FROM {source} LIMIT {HEAD_ROWS}")
    names = [column[0] for column in head.description]
    rows = [[cell or "" for cell in row] for row in head.fetchall()]
    return ParquetTable(names, assign_roles(names, rows, schema, columns), rows, sql, source)


def _worksheet_table(path: Path, body: Path, schema: Schema, reading: Reading) -> TextTable:
    """The worksheet that is named, the only one, or the only one with a header that fits."""
    text_of, reading = worksheets_as_text(path, reading.worksheet), replace(reading, sep=",")

    def has_header(name: str) -> bool:
        try:
            head = _read_head(iter([text_of[name]]), 0)[1]
            layout = find_layout(head, schema, ",", None, reading.columns)
        except ValueError:
            return False
        return is_header(layout.names, layout.rows, schema, reading.columns)

    fitting = list(text_of if len(text_of) == 1 else filter(has_header, text_of))
    if len(fitting) != 1:
        names = fitting or list(text_of)
        raise InputError(
            f"The table could be on the worksheet {' or '.join(map(repr, names))}. Say which: "
            f'pass worksheet="{names[0]}", for example.'
        )
    table = _text_table(iter([text_of[fitting[0]]]), body, schema, reading)
    return replace(table, worksheet=fitting[0])


def _text_table(blocks: Iterator[str], body: Path, schema: Schema, reading: Reading) -> TextTable:
    records, head, rest = _read_head(blocks, reading.header or 0)
    if records[0][1].replace(" ", "").startswith("%bip"):
        raise InputError("A KONECT list with two kinds of vertex must be read from a file.")
    layout = find_layout(head, schema, reading.sep, reading.header, reading.columns)
    names = list(map(restored, layout.names))
    roles = assign_roles(names, layout.rows, schema, reading.columns)
    title = "".join(text for line, text in records if line < (layout.header_line or 0))
    start = "".join(text for line, text in records if line >= layout.first_line) + rest
    # A spreadsheet drops the quotes that kept a drawn id such as "# 1" from being a comment.
    has_comments, marks = not is_sheet(names), set()
    with body.open("w", encoding="utf-8", newline="") as copy:
        for block in chain([start], blocks):
            copy.write(strict := tidied(block, layout.sep, has_comments))
            marks |= {mark for mark in "\"'" if mark in strict}
    return TextTable(names, roles, layout.rows, body, layout, title, marks)


def _read_head(blocks: Iterator[str], skipped: int) -> tuple[list[Line], list[Line], str]:
    """The first records, those among them that hold something, and the rest of their block."""
    records: list[Line] = []
    head: list[Line] = []
    line, rest = 1, ""
    for block in blocks:
        used = 0
        for text, holds_cells in records_in(block):
            if text.startswith(("%%MatrixMarket", "%MatrixMarket")):
                raise InputError(
                    "Matrix Market is read only as a graph, from a file ending in .mtx."
                )
            if len(text) > LONGEST_LINE:
                raise InputError(f"Line {line} has over {LONGEST_LINE:,} characters.")
            records.append((line, text))
            if holds_cells:
                head.append((line, text))
            line, used = line + count_lines(text), used + len(text)
            if len(head) >= skipped + HEAD_ROWS:
                break
        rest = block[used:]
        if rest or (len(head) > 1 and line > skipped):
            break
    if not head:
        raise InputError("The file is empty, or holds only comments.")
    return records, head, rest
