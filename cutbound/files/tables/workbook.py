"""Excel workbooks, read as their user sees them."""

import posixpath
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from ..._typing import Array
from ...errors import InputError
from ..numbers import NUMBER
from ..spelling import PADDING
from .header import Row, find_start, names_the_columns
from .schema import NODE, Reading, Schema
from .table import HEAD_ROWS, Connect, HeldTable, NoRows

MOST_UNPACKED_BYTES = 500_000_000
MOST_CELLS = 10_000_000
MOST_ROWS, MOST_COLUMNS = 1_048_576, 16_384  # Excel's own limits

_FILLED_CELL = re.compile(rb"""[<:]c\s[^<>]*?\br\s*+=\s*+["']([A-Za-z]++)(\d++)[^<>]*+(?<!/)>""")
_SHARED_TEXT = re.compile(rb"<(?:\w++:)?si\b")
_SHARED_CELL = re.compile(rb"""\st=["']s["'][^<>]{0,99}+>\s*+<(?:\w++:)?v>(\d{1,12})""")
# After a cell's opening tag: a formula, and then no value, an empty one, or 0.
_EMPTY_FORMULA = re.compile(
    _FILLED_CELL.pattern + rb"\s*+<(?:\w++:)?f\b[^>]*+>(?:[^<]*+</(?:\w++:)?f>)?\s*+"
    rb"(?:<(?:\w++:)?v\s*+/>|<(?:\w++:)?v>(0?)</(?:\w++:)?v>)?\s*+</(?:\w++:)?c>"
)
TOO_LARGE = "Save the table as CSV or Parquet."


class Worksheet(HeldTable):
    """A worksheet as text. A merged cell below the header stands in every cell that it covers."""

    def __init__(self, sheet: Any, grid: list[list[Any]], schema: Schema, reading: Reading) -> None:
        start = find_start({",": _first_rows(grid, int(reading.header or 0))}, schema, reading)
        self.worksheet, self.header_line = sheet.name, start.header.line if start.header else 0
        self.is_sure = bool(start.header) or reading.header is False
        self.header = start.header.cells if start.header else []
        self.first_line = self.header_line + 1
        for (top, left), (bottom, right) in sheet.merged_cell_ranges:
            if top >= self.header_line:
                for row in grid[top : bottom + 1]:
                    for column in range(left, min(right + 1, len(row))):
                        row[column] = grid[top][left]
        self._rows, self._columns = grid[self.header_line :], dict[int, Array]()
        self.uncalculated: dict[int, int] = {}  # the first such row of each column
        self.padded: set[int] = set()  # the columns whose spaces are kept
        super().__init__(start.names, [row.cells for row in _first_rows(self._rows, 0)])

    def column(self, position: int) -> Array:
        if position not in self._columns:
            padding = "" if position in self.padded else PADDING
            texts = (cell_text(row[position]).strip(padding) or None for row in self._rows)
            self._columns[position] = np.fromiter(texts, object, len(self._rows))
        return self._columns[position]

    def fetch(self, positions: Sequence[int]) -> list[Array]:
        for at in positions:
            if line := self.uncalculated.get(at):
                raise InputError(
                    f"The formula in row {line} of {self.listed([at])} has never been calculated. "
                    "Open the workbook in a spreadsheet program, and save it."
                )
        for at in (self.roles[role] for role in self.roles.keys() & {"node", "source", "target"}):
            for line, row in enumerate(self._rows, self.first_line):
                if isinstance(row[at], int | float) and abs(row[at]) >= 1e15:
                    raise InputError(
                        f"A spreadsheet may have rounded the id in row {line}, as it keeps only 15 "
                        "digits of a number. Export the ids again, as text."
                    )
        return super().fetch(positions)


def worksheet_of(path: Path, schema: Schema, reading: Reading, connect: Connect) -> Worksheet:
    """The worksheet that is named, the only one, or the only one with a header that fits."""
    with _opened(path) as (book, archive):
        names = [own.name for own in book.sheets_metadata if str(own.typ).endswith("WorkSheet")]
        if reading.worksheet not in (None, *names):
            listed = ", ".join(map(repr, names))
            raise InputError(f"There is no worksheet {reading.worksheet!r}, only {listed}.")
        shown = [own.name for own in book.sheets_metadata if str(own.visible).endswith(".Visible")]
        sheets, grids = {}, {}
        for name in [reading.worksheet] if reading.worksheet else filter(shown.__contains__, names):
            sheets[name] = sheet = book.get_sheet_by_name(name, load_merged_cells=True)
            check_shape(*(last + 1 for last in sheet.end or (0, 0)))  # for cells that name no place
            grids[name] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        heads = {name: rows for name, grid in grids.items() if (rows := _first_rows(grid, 0))}
        name = _chosen(heads, schema, reading)
        table = Worksheet(sheets[name], grids[name], schema, reading)
        if not schema.is_own(table.names):
            _check_not_continued(table, heads, schema)
        marks = book.workbook_properties.custom_properties or {}
        table.padded = {at for at, own in enumerate(table.names) if padding_mark(own) in marks}
        for line, column in reversed(list(_uncalculated(archive, name))):
            if line > table.header_line:
                table.uncalculated[column] = line
    table.connect = connect
    return table


def _first_rows(grid: list[list[Any]], n_skipped: int) -> list[Row]:
    texts = ([cell_text(cell).strip(PADDING) for cell in cells] for cells in grid)
    rows = (Row(line, cells) for line, cells in enumerate(texts, 1) if any(cells))
    return list(islice(rows, n_skipped + HEAD_ROWS))


def _chosen(heads: dict[str, list[Row]], schema: Schema, reading: Reading) -> str:
    """The one worksheet that cutbound wrote; or else whose header fits; or else that is filled."""
    if not heads:
        raise NoRows("The workbook is empty.")
    fitting, own = [], []
    for name, rows in heads.items():
        with suppress(InputError):
            start = find_start({",": rows}, schema, reading)
            if start.header and names_the_columns([start.header, *start.rows], schema, reading):
                fitting += [name] if schema.required or start.header.width > 1 else []
                own += [name] if schema.is_own(start.names) else []
    names = own or fitting or list(heads)
    if len(names) > 1:
        raise InputError(
            f"The table could be on the worksheet {' or '.join(map(repr, names))}.",
            option="worksheet",
            candidates=[(name, "to read that one") for name in names[:3]],
        )
    return names[0]


def _check_not_continued(table: Worksheet, heads: dict[str, list[Row]], schema: Schema) -> None:
    """A worksheet with no known header, whose rows look like the table's, may hold more of it."""
    ours, width = {cell for row in table.head for cell in row}, len(list(filter(None, table.names)))
    is_number = [bool(NUMBER.fullmatch(cell)) for cell in table.head[0]]
    for name, rows in heads.items():
        cells = {cell for row in rows for cell in row.cells if cell}
        if name == table.worksheet or any(schema.knows(c) or NODE.is_called(c) for c in cells):
            continue
        first = rows[0].cells[: rows[0].width]
        has_form = [bool(NUMBER.fullmatch(cell)) for cell in first] == is_number[: len(first)]
        is_as_wide = sum(map(bool, first)) == width
        if is_as_wide and has_form and (any(is_number) or cells & ours or schema.n_unnamed > 2):
            raise InputError(
                f"The worksheet {name!r} has no header, and may go on with the rows of "
                f"{table.worksheet!r}. If it does, put all rows on one worksheet.",
                option="worksheet",
                candidates=[(table.worksheet, "if it does not")],
            )


def _uncalculated(archive: zipfile.ZipFile, name: str) -> Iterator[tuple[int, int]]:
    """The line and the column of each formula without a result, which calamine does not tell.

    Libraries that cannot calculate write no value, or else 0 and a request to calculate on loading.
    """
    from xml.etree import ElementTree

    parts = {posixpath.basename(part).lower(): part for part in archive.namelist()}
    book, links = (
        ElementTree.fromstring(archive.read(parts[own]))
        for own in ("workbook.xml", "workbook.xml.rels")
    )
    sheet = {tag.get("name"): tag for tag in book.iterfind(".//{*}sheet")}[name]
    link = {key.rpartition("}")[2]: value for key, value in sheet.items()}["id"]
    target = {tag.get("Id"): tag.get("Target", "") for tag in links}[link]
    is_stale = any(tag.get("fullCalcOnLoad") in ("1", "true") for tag in book)
    xml = archive.read(parts[posixpath.basename(target).lower()])
    for found in _EMPTY_FORMULA.finditer(xml if b"f>" in xml else b""):
        is_empty_text = not found[3] and re.search(rb"""\st=["']str""", found[0])
        if is_stale or not (found[3] or is_empty_text):
            yield int(found[2]), _column_number(found[1]) - 1


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(letters.upper()[:9][::-1]))


def check_shape(n_rows: int, n_columns: int) -> None:
    if n_rows > MOST_ROWS or n_columns > MOST_COLUMNS or n_rows * n_columns > MOST_CELLS:
        raise InputError(
            f"A workbook may have {MOST_ROWS:,} rows, {MOST_COLUMNS:,} columns and {MOST_CELLS:,} "
            f"cells, and this one reaches to row {n_rows:,} and column {n_columns:,}. "
            f"{TOO_LARGE}"
        )


def cell_text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell
    if cell is None or cell != cell:
        return ""
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() and abs(cell) < 1e15 else repr(cell)
    if isinstance(cell, bool):
        return str(cell).lower()
    return str(cell.value if type(cell).__name__ == "CellError" else cell)


def padding_mark(name: str) -> str:
    """The workbook property by which we note that the spaces in a column are no slip."""
    return f"Spaces are kept in {name.strip(PADDING)[:20]!a}"


@contextmanager
def _opened(path: Path) -> Iterator[tuple[Any, zipfile.ZipFile]]:
    from python_calamine import CalamineError, CalamineWorkbook

    damage = zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, KeyError, UnicodeError
    with path.open("rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                _check_size(archive)
                file.seek(0)
                with CalamineWorkbook.from_filelike(file) as book:
                    yield book, archive
        except (*damage, CalamineError, SyntaxError) as error:
            raise InputError(
                f"This is not a whole Excel workbook, or it has a password ({error})."
            ) from None


def _check_size(archive: zipfile.ZipFile) -> None:
    """Refuse a workbook past a limit, before calamine sets memory aside for all its cells."""
    parts = archive.infolist()
    check_bytes(sum(part.file_size for part in parts))
    # Reading each part also proves that it is no larger than it says.
    texts = (archive.read(part) for part in parts if "sharedstrings" in part.filename.lower())
    lengths = [len(entry) for text in texts for entry in _SHARED_TEXT.split(text)[1:]]
    longest = max(lengths, default=0)
    for part in parts:
        if not (places := _FILLED_CELL.findall(xml := archive.read(part))):
            continue
        width = max(map(_column_number, {letters for letters, _ in places}))
        height = max(int(digits[:12]) for _, digits in places)
        check_shape(height, width)
        if longest * len(places) > MOST_UNPACKED_BYTES:
            # A text is stored once, and unpacked for every cell that shows it.
            entries = map(int, _SHARED_CELL.findall(xml))
            check_bytes(sum(lengths[entry] for entry in entries if entry < len(lengths)))


def check_bytes(size: int) -> None:
    if size > MOST_UNPACKED_BYTES:
        raise InputError(
            f"The workbook unpacks to {size // 10**6:,} MB, and the limit is "
            f"{MOST_UNPACKED_BYTES // 10**6} MB. {TOO_LARGE}"
        )
