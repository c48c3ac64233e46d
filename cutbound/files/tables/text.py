"""Delimited text, which DuckDB parses: from the file if that is plain, or else from a tidy copy."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING

import numpy as np

from ..._disk import scratch_folder
from ..._typing import Array
from ...errors import InputError
from ..database import first_line, literal, refusing, sql_path
from ..formulas import DEFUSED, restored
from ..numbers import NUMBER
from ..streams import is_compressed, open_text
from .header import ROWS_OF_TITLE, Row, Start, find_start, names_the_columns, uneven
from .schema import Reading, Schema
from .table import HEAD_ROWS, Connect, Table, fetched
from .tidying import LONGEST_TIDY_LINE, blocks_of, has_open_quote, marks_if_tidy, tidied

if TYPE_CHECKING:
    from duckdb import DuckDBPyRelation

LONGEST_LINE = 2_000_000

_BUFFER = 2 * LONGEST_LINE
_SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
_OWN_TAB = re.compile(r"[^,;| \t\r\n] *+\t(?![ \t]*+[,;|])")  # one that is more than padding
_WITH_ATTRIBUTES = re.compile(r"(?:\S++ \S++ \{.*\}\s*+)++")
_LINE_END = re.compile(r"\r\n?|\n")


class TextTable(Table):
    """A table of text. Python finds its header and numbers its lines, and DuckDB reads it."""

    sep: str

    def __init__(self, path: Path, schema: Schema, reading: Reading, connect: Connect) -> None:
        self._path, self._encoding, self.connect = path, reading.encoding, connect
        with open_text(path, reading.encoding, newline="") as text:
            opening, is_whole = _opening(text, int(reading.header or 0))
        start = _start_of(opening, is_whole, schema, reading)
        self.sep, self.header = start.sep, start.header.cells if start.header else []
        self.is_sure = bool(start.header) or reading.header is False
        self.header_line = start.header.line if start.header else 0
        # A spreadsheet drops the quotes that kept a cell such as "# 1" from being a comment.
        self._has_comments = bool(schema.required) and not schema.is_own(start.names)
        lines = io.StringIO(opening, "").readlines()
        self.title = "".join(lines[: (start.header or start.rows[0]).line - 1])
        self._n_above = start.rows[0].line - 1 if not start.header else self.header_line
        self._n_above += len(_LINE_END.findall("\0".join(start.names)))  # within quoted names
        body = tidied("".join(lines[self._n_above :]), self.sep, self._has_comments)
        head = [list(map(restored, row.cells)) for row in _first_rows(body, self.sep, is_whole)]
        if not head and start.header and (start.rows or not is_whole):
            self.names, self.roles = start.names, {}
            self.lines()  # which names the fault
        super().__init__(list(map(restored, start.names)), head)

    def _blocks(self) -> Iterator[str]:
        """The lines below the header, as strict CSV."""
        with open_text(self._path, self._encoding, newline="") as text:
            for _ in range(self._n_above):
                text.readline()
            for block in blocks_of(text):
                yield tidied(block, self.sep, self._has_comments)

    @contextmanager
    def _strict(self) -> Iterator[tuple[Path, str]]:
        """A file of strict CSV, and DuckDB's options for it. This also finds the `marks`."""
        is_raw = self._encoding is None and not is_compressed(self._path) and self.sep.isascii()
        if is_raw and (marks := marks_if_tidy(self._path, self._n_above, self.sep)) is not None:
            self.marks = marks
            # Each thread takes a buffer of its own, so a small file is read sooner in small ones.
            size = min(max(self._path.stat().st_size // 4, 2 * LONGEST_TIDY_LINE), _BUFFER)
            options = f"buffer_size = {size}, max_line_size = {LONGEST_TIDY_LINE}"
            yield self._path, f"{options}, quote = '', escape = '', skip = {self._n_above}"
            return
        with scratch_folder() as folder:
            marks, last_quoted = set(), ""
            with (folder / "copy").open("w", encoding="utf-8", newline="") as copy:
                for block in self._blocks():
                    copy.write(block)
                    marks |= {mark for mark in ".,'" if mark in block}
                    last_quoted = block if '"' in block else last_quoted
            if has_open_quote(last_quoted, self.sep):
                self.lines()  # DuckDB would drop the rest of the file without a word
            self.marks = marks if last_quoted else marks - {self.sep}
            # It cannot pad short rows in parallel if a quoted cell may span lines.
            options = f"""quote = '"', escape = '"', parallel = {not last_quoted}"""
            yield folder / "copy", rf"{options}, buffer_size = {_BUFFER}, new_line = '\n'"

    @contextmanager
    def relation(self) -> Iterator["DuckDBPyRelation"]:
        def unreadable(error: Exception) -> InputError:
            self.lines()  # which names the line at fault, if it can
            return InputError(f"The table cannot be read ({first_line(error)}).")

        types = ", ".join(f"c{at}: 'VARCHAR'" for at in range(len(self.names)))
        with self._strict() as (file, options), sql_path(file) as path, refusing(unreadable):
            rows = self.connect().sql(
                f"""FROM read_csv({path}, delim = {literal(self.sep)}, columns = {{{types}}},
                header = false, auto_detect = false, comment = '', compression = 'none',
                null_padding = true, strict_mode = true, hive_partitioning = false, {options})
                WHERE {self._is_row}"""
            )
            if "'" in self.marks:
                rows = rows.project(f"regexp_replace(COLUMNS(*), $${DEFUSED.pattern}$$, '\\1')")
            yield rows

    @property
    def _is_row(self) -> str:
        """SQL for a row that is not blank, nor the header of a file that was joined on."""
        condition = f"coalesce({', '.join(f'c{at}' for at in self.keys)}) IS NOT NULL"
        if repeated := self.repeated_cells():
            differs = (f"c{at} IS DISTINCT FROM {literal(name)}" for at, name in repeated.items())
            condition += f" AND ({' OR '.join(differs)})"
        return condition

    def fetch(self, positions: Sequence[int]) -> list[Array]:
        with self.relation() as rows:
            return fetched(rows, positions)

    @property
    def n_lines(self) -> int:
        return self._n_above + sum(len(io.StringIO(block).readlines()) for block in self._blocks())

    def lines(self) -> Array:
        width, keys, repeated = len(self.names), self.keys, self.repeated_cells().items()
        texts = (line for block in self._blocks() for line in io.StringIO(block, ""))
        reader = csv.reader(texts, delimiter=self.sep, strict=True)
        lines, line = [], self._n_above + 1
        try:
            for cells in reader:
                if any(cells[width:]):
                    top = self.header_line or self._n_above + 1
                    raise InputError(uneven(top, width, line, Row(line, cells).width))
                cells += [""] * (width - len(cells))
                is_header = repeated and all(cells[at] == name for at, name in repeated)
                if any(cells[at] for at in keys) and not is_header:
                    lines.append(line)
                line = self._n_above + 1 + reader.line_num
        except csv.Error:
            raise InputError(
                f"A quoted cell on line {line} does not end in a quote and a separator, or a cell "
                f"has over {csv.field_size_limit():,} characters. Write a quote inside a cell as "
                '"" (in Spark, set escape to a quote), with quotes around the whole cell.'
            ) from None
        return np.array(lines, np.int64)


def _opening(text: IO[str], n_skipped: int) -> tuple[str, bool]:
    """Enough lines for a title, a header and the first rows; and whether they are all."""
    lines, n_filled, size = [], 0, 0
    while line := text.readline(LONGEST_LINE + 1):
        lines.append(line)
        if len(line) > LONGEST_LINE:
            raise InputError(f"Line {len(lines)} has over {LONGEST_LINE:,} characters.")
        n_filled += len(lines) > n_skipped and bool(line.strip(",;| \t\r\n")[:1].strip("#%"))
        size += len(line)
        if n_filled > ROWS_OF_TITLE + HEAD_ROWS or (n_filled > 3 and size > LONGEST_LINE):
            break
    return "".join(blocks_of(io.StringIO("".join(lines), ""))), not line


def _start_of(opening: str, is_whole: bool, schema: Schema, reading: Reading) -> Start:
    _check_kind(opening, reading)
    separators = reading.sep or _separators_in(opening)
    readings = {sep: _first_rows(tidied(opening, sep), sep, is_whole) for sep in separators}
    start = find_start(readings, schema, reading)
    if not start.header and not reading.sep:
        _check_separator(start)
    return _under_comment(start, opening, schema, reading) or start


def _separators_in(opening: str) -> list[str]:
    """The separators to try. With no other than spaces, one is added that splits nothing."""
    found = ["\t"] if _OWN_TAB.search(opening) else []
    found += [sep for sep in ";|," if sep in opening]
    has_spaces = " " in opening or "\t" in opening
    return (found or [";"]) + ([" "] if has_spaces else [])


def _under_comment(start: Start, opening: str, schema: Schema, reading: Reading) -> Start | None:
    """The start with the comment above it as header, as NumPy writes one, or else None.

    A comment is a header only if its names tell more than the order of the columns does.
    """
    rows = [start.header, *start.rows] if start.header else start.rows
    line = rows[0].line - 1
    comment = _LINE_END.split(opening, line)[line - 1] if line else ""
    if not comment.startswith(("# ", "#\t")) or reading.header not in (None, True):
        return None
    header = Row(line, re.split(f"[{re.escape(start.sep)}\\s]+", comment[2:].strip()))
    if len(header.cells) != rows[0].width:
        return None
    if not schema.required:
        is_header = all(map(NUMBER.fullmatch, rows[0].cells))
    else:
        pairs = zip(schema.required, header.cells, strict=False)
        is_in_order = all(schema.roles[role].is_called(name) for role, name in pairs)
        is_header = (
            names_the_columns([header, *rows], schema, reading)
            and not names_the_columns(rows, schema, reading)
            and not (is_in_order and len(header.cells) <= schema.n_unnamed and not reading.columns)
        )
    return Start(start.sep, header, rows) if is_header else None


def _first_rows(text: str, sep: str, is_whole: bool) -> list[Row]:
    """The first rows that hold anything. The last may have been cut inside a quoted cell."""
    reader = csv.reader(io.StringIO(text, ""), delimiter=sep)
    rows, line = [], 1
    with suppress(csv.Error):  # a cell is too long, perhaps because the separator is another
        for cells in reader:
            rows.append(Row(line, cells))
            line = reader.line_num + 1
    filled = [row for row in rows if "".join(row.cells).strip(",;|") or row.width > 1]
    return filled if is_whole or len(filled) < 3 else filled[:-1]


def _check_kind(opening: str, reading: Reading) -> None:
    """Refuse text that only looks like a table."""
    if opening.startswith(("%%MatrixMarket", "%MatrixMarket")):
        raise InputError("Matrix Market is read only as a graph, from a file ending in .mtx.")
    if opening.replace(" ", "").startswith("%bip"):
        raise InputError("A KONECT list with two kinds of vertex must be read from a file.")
    if not reading.columns and _WITH_ATTRIBUTES.fullmatch(opening):
        is_even = len({line.count(" ") for line in opening.strip().splitlines()}) == 1
        raise InputError(
            "The lines end in NetworkX's attributes. To keep the weights, save the graph with "
            "write_weighted_edgelist; to leave them out, save it with data=False.",
            option="columns" if is_even else None,
            candidates=[([1, 2], "to leave all attributes out")],
        )


def _check_separator(start: Start) -> None:
    """Without a header, only one separator may split every line."""
    for other in " \t;":
        is_everywhere = all(other in "".join(row.cells) for row in start.rows)
        if other != start.sep and len(start.names) > 1 and is_everywhere:
            raise InputError(
                f"Both {_SEPARATORS[start.sep]} and {_SEPARATORS[other]} split every line.",
                option="sep",
                candidates=[(sep, f"for {_SEPARATORS[sep]}") for sep in (start.sep, other)],
            )
