"""A table of edges in DuckDB, as `cells` with one column per role, since it may be very long."""

import glob
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np

from ..errors import InputError
from .database import database
from .formulas import DEFUSED
from .plain_cells import PlainCells, plain_cells
from .roles import cells_at
from .tables import ParquetTable, Table, TextTable
from .text import LONGEST_LINE

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

# The cells of an added last row. DuckDB drops all that follows a quote left open, without a word.
_END = "4040404040404040404"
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
class Cells:
    """Empty cells are NULL."""

    sql: "DuckDBPyConnection"
    table: Table
    plain: PlainCells | None = None  # if `cells` is only a view of these

    def find(self, condition: str, *parameters: Any) -> tuple[Any, ...] | None:
        """The rowid and cells of the first row that meets the condition."""
        query = f"SELECT rowid, * FROM cells WHERE {condition} ORDER BY rowid LIMIT 1"
        return self.sql.execute(query, parameters).fetchone()

    def is_integer(self, role: str) -> bool:
        return re.fullmatch(r"U?(TINY|SMALL|BIG)?INT(EGER)?", self.type_of(role)) is not None

    @property
    def has_numbered_ends(self) -> bool:
        if self.plain:
            return self.plain.ids is None
        return self.is_integer("source") and self.is_integer("target")

    def type_of(self, role: str) -> str:
        return str(self.sql.sql(f"SELECT {role} FROM cells").types[0])

    def place(self, rowid: int) -> str:
        if not isinstance(self.table, TextTable):
            return self.table.place(rowid)
        lines = (line for line, record in self.table.records() if record)
        return self.table.place_of_line(next(islice(lines, rowid, None)))


@contextmanager
def loaded(table: Table, settings: str = "") -> Iterator[Cells]:
    """At least one row, and a cell in every column.

    `settings` is SQL to run first. It may limit memory, so the database then holds all the cells.
    """
    with ExitStack() as stack:
        sql = table.sql if isinstance(table, ParquetTable) else stack.enter_context(database())[0]
        sql.execute(settings)
        cells = Cells(sql, table, None if settings else _viewed(sql, table))
        if isinstance(table, ParquetTable):
            _load_parquet(cells, table.source)
        elif isinstance(table, TextTable) and not cells.plain:
            _load_text(cells, table)
        if cells.find("true") is None:
            raise InputError("The table has no rows.")
        for role in () if cells.plain else table.roles:
            if row := cells.find(f"{role} IS NULL"):
                raise InputError(f"{cells.place(row[0]).capitalize()} has no {role}.")
        yield cells


def _load_parquet(cells: Cells, source: str) -> None:
    fields = ", ".join(f"#{at + 1} AS {role}" for role, at in cells.table.roles.items())
    cells.sql.execute(f"CREATE TABLE cells AS SELECT {fields} FROM {source}")
    for role in cells.table.roles:
        if cells.type_of(role) in ("VARCHAR", "FLOAT", "DOUBLE"):
            is_blank = f"{role} = ''" if cells.type_of(role) == "VARCHAR" else f"isnan({role})"
            cells.sql.execute(f"UPDATE cells SET {role} = NULL WHERE {is_blank}")
    for end in "source", "target":
        # A data frame holds as floats the whole numbers of any column that has had a blank.
        is_float = cells.type_of(end) in ("FLOAT", "DOUBLE")
        if is_float and not cells.find(f"{end} != floor({end}) OR abs({end}) >= 2 ** 53"):
            cells.sql.execute(f"ALTER TABLE cells ALTER {end} TYPE BIGINT")


def _viewed(sql: "DuckDBPyConnection", table: Table) -> PlainCells | None:
    """Plain cells need none of the database's care, and are read much faster without it."""
    if not isinstance(table, TextTable) or ("weight" in table.roles and table.layout.sep == ";"):
        return None
    if plain := plain_cells(table, _has_points(table)):
        sql.register("cells", plain.columns | {"rowid": np.arange(len(plain.columns["source"]))})
    return plain


def _has_points(table: TextTable) -> bool:
    weights = cells_at(table.head, table.roles["weight"]) if "weight" in table.roles else []
    return any("." in weight for weight in weights)


def _load_text(cells: Cells, table: TextTable) -> None:
    import duckdb

    sql, sep, roles, has_quotes = cells.sql, table.layout.sep, list(table.roles), '"' in table.marks
    sql.execute(_MACROS)
    fields = [f"restored(c{at})" if "'" in table.marks else f"c{at}" for at in table.roles.values()]
    types = ", ".join(f"c{at}: 'VARCHAR'" for at in range(len(table.names)))
    size = table.path.stat().st_size
    with table.path.open("a", encoding="utf-8", newline="") as body:
        body.write("\n" + sep.join([_END] * len(table.names)) * has_quotes + "\n")

    def load(fields: list[str]) -> bool:
        named = ", ".join(f"{cell} AS {role}" for cell, role in zip(fields, roles, strict=True))
        try:
            # DuckDB cannot pad short rows in parallel if a quoted cell may span lines.
            sql.execute(
                f"""CREATE TABLE cells AS SELECT {named} FROM read_csv(
                    $1, delim = $2, columns = {{{types}}}, header = false, auto_detect = false,
                    quote = '"', escape = '"', comment = '', new_line = '\\n', null_padding = true,
                    strict_mode = true, hive_partitioning = false, parallel = {not has_quotes})""",
                [glob.escape(str(table.path)), sep],
            )
        except (duckdb.InvalidInputException, duckdb.ConversionException):
            return False
        return True

    is_whole = load(_as_numbers(fields, table)) or load(fields)
    if is_whole and has_quotes:
        is_last = "rowid = (SELECT max(rowid) FROM cells) AND source::VARCHAR = ?"
        is_whole = sql.execute(f"DELETE FROM cells WHERE {is_last}", [_END]).fetchone() == (1,)
    with table.path.open("r+b") as written:
        written.truncate(size)
    if not is_whole:
        table.read([0])  # which names the line at fault
        raise InputError(f"A line has over {LONGEST_LINE:,} bytes, or its quotes do not pair up.")

    sql.execute(f"DELETE FROM cells WHERE {' AND '.join(f'{r} IS NULL' for r in roles)}")
    if any(table.names) and all(cells.type_of(role) == "VARCHAR" for role in roles):
        # Files that were joined end to end repeat their header.
        names = [table.names[at] for at in table.roles.values()]
        sql.execute(f"DELETE FROM cells WHERE {' AND '.join(f'{r} = ?' for r in roles)}", names)


def _as_numbers(fields: list[str], table: TextTable) -> list[str]:
    """Casts for the columns that start as numbers, which are much faster than text.

    Each cast fails on any cell that it would change.
    """
    columns = [cells_at(table.head, at) for at in table.roles.values()]
    are_whole = [all(map(str.isdecimal, column)) for column in columns]
    ends = [f"whole({end})" for end in fields[:2]] if all(are_whole[:2]) else fields[:2]
    if len(fields) == 2 or table.layout.sep == ";":
        return ends + fields[2:]
    return [*ends, f"{'finite' if _has_points(table) else 'whole'}({fields[2]})"]
