"""Load a text or Parquet table into DuckDB, as `cells` with one column per role.

Text is first copied without its title and comments, with uniform line ends and spacing. DuckDB
can then parse it strictly, and never skips or pads away a row that it does not understand.
"""

import csv
import glob
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from .._checks import whole_number
from .database import database, first_line
from .formulas import DEFUSED
from .layout import (
    EDGES,
    Columns,
    Layout,
    Line,
    Schema,
    column_positions,
    find_layout,
    single_spaced,
    trimmed,
    uneven,
)
from .streams import NOT_UTF8, next_lines, open_text

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_COMMENT = re.compile(r"^[ \t]*[#%](?: .*)?$", re.MULTILINE)
_EMPTY = re.compile(r'[\s,;|"]*')
_PADDING = " \t\u00a0\ufeff"
_HEAD_ROWS = 200
_LONGEST_LINE = 1 << 17
# The cells of an added last row. DuckDB drops all that follows a quote left open, without a word.
_END = "\x04end"
# `whole` and `finite` are casts that fail rather than lose anything.
_MACROS = f"""
    CREATE MACRO restored(cell) AS
        if(starts_with(cell, $$'$$), regexp_replace(cell, $${DEFUSED.pattern}$$, '\\1'), cell);
    CREATE MACRO whole(cell) AS
        if(cell::UBIGINT::VARCHAR != cell, error('not as typed'), cell::UBIGINT::BIGINT);
    CREATE MACRO finite(cell) AS
        if(NOT isfinite(cell::DOUBLE), error('not finite'), cell::DOUBLE);
"""


@dataclass(frozen=True)
class Table:
    sql: "DuckDBPyConnection"
    roles: list[str]  # the columns of `cells`
    names: list[str]  # of all the file's columns, if it has a header
    layout: Layout | None  # None for Parquet
    body: Path

    def find(self, condition: str, *parameters: Any) -> tuple[Any, ...] | None:
        """The rowid and cells of the first row that meets the condition."""
        query = f"SELECT rowid, * FROM cells WHERE {condition} ORDER BY rowid LIMIT 1"
        return self.sql.execute(query, parameters).fetchone()

    def is_integer(self, role: str) -> bool:
        return re.fullmatch(r"U?(TINY|SMALL|BIG)?INT(EGER)?", self.type_of(role)) is not None

    def type_of(self, role: str) -> str:
        return str(self.sql.sql(f"SELECT {role} FROM cells").types[0])

    def place(self, rowid: int) -> str:
        """Where a row stands in the file. Slow: for messages."""
        if self.layout is None:
            return f"row {rowid + 1}"
        records = _records(self.body, self.layout)
        return f"line {next(line for i, (line, _) in enumerate(records) if i == rowid)}"

    def require_filled(self, role: str, condition: str = "true") -> None:
        if row := self.find(f"{role} IS NULL AND {condition}"):
            raise ValueError(f"{self.place(row[0]).capitalize()} has no {role}.")

    def header_or_row(self, schema: Schema) -> ValueError:
        rowid, *cells = self.find("true") or ()
        return ValueError(
            f"{self.place(rowid).capitalize()} ({', '.join(filter(None, cells))}) may be a header "
            f"or {schema.row}. Pass header=True or header=False."
        )


@contextmanager
def open_table(
    path: Path, schema: Schema, sep: str | None, header: bool | int | None, columns: Columns
) -> Iterator[Table]:
    """The table, with at least one row. Empty cells are NULL."""
    if sep is not None and (not isinstance(sep, str) or len(sep) != 1 or sep in '"\r\n'):
        raise ValueError(f"sep must be one character, such as a comma or a tab, not {sep!r}.")
    if header is not None and not isinstance(header, bool):
        whole_number("header, as a line number,", header, least=1)
    with database() as (sql, folder):
        if path.suffix.lower() in (".parquet", ".pq"):
            table = _load_parquet(sql, path, schema, columns)
        else:
            body = folder / "body.csv"
            layout, marks = _copy_body(path, body, schema, sep, header, columns)
            table = _load_text(sql, body, schema, layout, marks)
        if table.find("true") is None:
            raise ValueError("The table has no rows.")
        yield table


def _load_parquet(sql: "DuckDBPyConnection", path: Path, schema: Schema, columns: Columns) -> Table:
    import duckdb

    path.open("rb").close()
    source = "read_parquet($1, hive_partitioning = false)"
    pattern = [glob.escape(str(path.absolute()))]
    try:
        head = sql.execute(f"SELECT COLUMNS(*)::VARCHAR FROM {source} LIMIT {_HEAD_ROWS}", pattern)
        names = [column[0] for column in head.description]
        positions = column_positions(names, head.fetchall(), schema, columns)
        roles = list(schema.roles)[: len(positions)]
        chosen = ", ".join(f"#{p + 1} AS {role}" for p, role in zip(positions, roles, strict=True))
        sql.execute(f"CREATE TABLE cells AS SELECT {chosen} FROM {source}", pattern)
    except (duckdb.OutOfMemoryException, duckdb.InterruptException):
        raise
    except duckdb.Error as error:
        raise ValueError(f"This is not a whole Parquet file ({first_line(error)}).") from None
    return Table(sql, roles, names, None, path)


def _copy_body(
    path: Path,
    body: Path,
    schema: Schema,
    sep: str | None,
    header: bool | int | None,
    columns: Columns,
) -> tuple[Layout, set[str]]:
    """Copy the data, line for line. Returns its layout, and which quotes and padding it holds."""
    marks: set[str] = set()
    with open_text(path) as text, body.open("w", encoding="utf-8", newline="\n") as copy:
        lines, head = _read_head(text, header or 0)
        layout = find_layout(head, schema, sep, header, columns)
        block = "".join(lines[layout.first_line - 1 :])
        while block:
            if "#" in block or "%" in block:
                block = _COMMENT.sub("", block)
            copy.write(single_spaced(block) if layout.sep == " " else block)
            marks |= {mark for mark in "\"'" + _PADDING if mark in block}
            block = next_lines(text)
        copy.write("\n" + layout.sep.join([_END] * layout.width) + "\n" if '"' in marks else "\n")
    return layout, marks


def _read_head(text: IO[str], skipped: int) -> tuple[list[str], list[Line]]:
    """The first lines, and those among them that hold something."""
    lines: list[str] = []
    head: list[Line] = []
    while len(head) < skipped + _HEAD_ROWS and (line := text.readline(_LONGEST_LINE)):
        lines.append(line)
        if "\0" in line:
            raise ValueError(f"Line {len(lines)} holds a zero byte. {NOT_UTF8}")
        if line.startswith("%%MatrixMarket"):
            raise ValueError("Matrix Market is read only as a graph, from a file ending in .mtx.")
        if len(line) == _LONGEST_LINE:
            raise ValueError(f"Line {len(lines)} is too long for a row of a table.")
        if not _EMPTY.fullmatch(line) and not _COMMENT.match(line):
            head.append((len(lines), line))
    if not head:
        raise ValueError("The file is empty, or holds only comments.")
    return lines, head


def _load_text(
    sql: "DuckDBPyConnection", body: Path, schema: Schema, layout: Layout, marks: set[str]
) -> Table:
    import duckdb

    sql.execute(_MACROS)
    roles, has_quotes = list(schema.roles)[: len(layout.positions)], '"' in marks
    cells = [f"c{position}" for position in layout.positions]
    if marks - {layout.sep}:
        cells = [f"nullif(restored(trim({cell}, '{_PADDING}')), '')" for cell in cells]
    types = ", ".join(f"c{position}: 'VARCHAR'" for position in range(layout.width))

    def load(cells: list[str]) -> bool:
        named = ", ".join(f"{cell} AS {role}" for cell, role in zip(cells, roles, strict=True))
        try:
            # DuckDB cannot pad short rows in parallel if a quoted cell may span lines.
            sql.execute(
                f"""CREATE TABLE cells AS SELECT {named} FROM read_csv(
                    $1, delim = $2, columns = {{{types}}}, header = false, auto_detect = false,
                    quote = '"', escape = '"', comment = '', new_line = '\\n', null_padding = true,
                    strict_mode = true, hive_partitioning = false, parallel = {not has_quotes})""",
                [glob.escape(str(body)), layout.sep],
            )
        except (duckdb.InvalidInputException, duckdb.ConversionException):
            return False
        return True

    if schema is EDGES and not has_quotes and load(_as_numbers(cells, body, layout)):
        is_whole = True
    elif is_whole := load(cells):
        last_row = sql.execute(f"DELETE FROM cells WHERE {roles[0]} = ?", [_END]).fetchone()
        is_whole = last_row == (int(has_quotes),)
    if not is_whole:
        for line, record in _records(body, layout):
            if (width := len(trimmed(record))) > layout.width:
                top = layout.first_line - (layout.header is not None)
                raise ValueError(uneven(top, layout.width, line, width))
        raise ValueError("A line is too long, or its quotes do not pair up.")

    sql.execute(f"DELETE FROM cells WHERE {' AND '.join(f'{r} IS NULL' for r in roles)}")
    table = Table(sql, roles, layout.header or [], layout, body)
    if layout.header is not None and all(table.type_of(role) == "VARCHAR" for role in roles):
        # Files that were joined end to end repeat their header.
        names = [layout.header[position] for position in layout.positions]
        sql.execute(f"DELETE FROM cells WHERE {' AND '.join(f'{r} = ?' for r in roles)}", names)
    return table


def _as_numbers(cells: list[str], body: Path, layout: Layout) -> list[str]:
    """Casts for an edge list's columns that start as numbers, which are much faster than text.

    Each cast fails on any cell that it would change.
    """
    records = [record for _, record in islice(_records(body, layout), _HEAD_ROWS)]
    columns = [[row[p] for row in records if p < len(row)] for p in layout.positions]
    are_whole = [all(map(str.isdecimal, column)) for column in columns]
    ends = [f"whole({cell})" for cell in cells[:2]] if all(are_whole[:2]) else cells[:2]
    if len(cells) == 2 or layout.sep == ";":
        return ends + cells[2:]
    has_points = any("." in weight for weight in columns[2])
    return [*ends, f"{'finite' if has_points else 'whole'}({cells[2]})"]


def _records(body: Path, layout: Layout) -> Iterator[tuple[int, list[str]]]:
    """Each record that DuckDB makes a row of, with its line in the user's file."""
    line = layout.first_line
    with body.open(encoding="utf-8", newline="") as text:
        reader = csv.reader(text, delimiter=layout.sep, skipinitialspace=True, strict=True)
        try:
            for record in reader:
                if record:
                    yield line, record
                line = layout.first_line + reader.line_num
        except csv.Error:
            raise ValueError(
                f"A quoted cell on line {line} does not end in a quote and a separator. Write a "
                'quote inside a cell as "", with quotes around the whole cell.'
            ) from None
