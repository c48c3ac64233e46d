"""Excel workbooks. Reading turns a worksheet into CSV text; writing keeps all text as text."""

import datetime
import math
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .._disk import scratch_folder
from ..errors import InputError
from .text import PADDING, lines_of, written

WORKBOOK_ENDINGS = (".xlsx", ".xlsm")
MOST_UNPACKED_BYTES = 500_000_000
MOST_CELLS = 10_000_000
MOST_ROWS, MOST_COLUMNS, LONGEST_CELL = 1_048_576, 16_384, 32_767  # Excel's own limits

_FILLED_CELL = re.compile(rb"""[<:]c\s[^<>]*?\br\s*+=\s*+["']([A-Za-z]++)(\d++)[^<>]*+(?<!/)>""")
_SHARED_TEXT = re.compile(rb"<(?:\w++:)?si\b")
_SHARED_CELL = re.compile(rb"""\st=["']s["'][^<>]{0,99}+>\s*+<(?:\w++:)?v>(\d{1,12})""")
_FORMULA = re.compile(rb"<(\w++:)?(f|hyperlink)[\s>/]")
_TOO_LARGE = "Save the table as CSV or Parquet."
_FORMS = {
    str: "@",
    float: "General",
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.date: "yyyy-mm-dd",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}


def worksheets_as_text(path: Path, wanted: str | None) -> dict[str, str]:
    """Each worksheet that holds a cell, or the one that is wanted, with a record for every row."""
    with _opened(path) as book:
        if wanted is not None and wanted not in book.sheet_names:
            raise InputError(
                f"There is no worksheet {wanted!r}, only {', '.join(map(repr, book.sheet_names))}."
            )
        text_of = {}
        for name in book.sheet_names if wanted is None else [wanted]:
            if columns := _columns(book, name):
                texts = (written(list(map(cell_text, column)), ",") for column in columns)
                text_of[name] = lines_of(zip(*texts, strict=True), ",")
    if not text_of:
        raise InputError("The workbook is empty.")
    return text_of


def cells_of(path: Path) -> list[list[Any]]:
    """The typed cells of a workbook, if they are all that it holds."""
    with _opened(path) as book, zipfile.ZipFile(path) as archive:
        parts = archive.namelist()
        extras = {
            "a second worksheet": len(book.sheet_names) > 1,
            "comments, pictures or macros": any(
                re.search("comments|drawings|media|vbaProject", part) for part in parts
            ),
            "formulas or links": any(
                _FORMULA.search(archive.read(part)) for part in parts if "worksheets/" in part
            ),
        }
        if extra := next((name for name, is_there in extras.items() if is_there), None):
            raise InputError(f"The workbook has {extra}, which writing it again would lose.")
        return list(map(list, zip(*_columns(book, book.sheet_names[0]), strict=True)))


def check_shape(n_rows: int, n_columns: int) -> None:
    if n_rows > MOST_ROWS or n_columns > MOST_COLUMNS or n_rows * n_columns > MOST_CELLS:
        raise InputError(
            f"A workbook may have {MOST_ROWS:,} rows, {MOST_COLUMNS:,} columns and {MOST_CELLS:,} "
            f"cells, and this one reaches to row {n_rows:,} and column {n_columns:,}. "
            f"{_TOO_LARGE}"
        )


def write_workbook(
    path: Path, rows: Sequence[Sequence[Any]], *, n_title_rows: int = 0, name: str | None = None
) -> None:
    """The header follows any title. A blank cell takes what people type in it as text."""
    import xlsxwriter

    names = list(map(cell_text, rows[n_title_rows]))
    check_shape(len(rows), len(names))
    with scratch_folder() as folder:
        book = xlsxwriter.Workbook(path, {"tmpdir": folder, "remove_timezone": True})
        sheet = book.add_worksheet(name)
        forms = {kind: book.add_format({"num_format": form}) for kind, form in _FORMS.items()}
        bold = forms | {str: book.add_format({"bold": True, "num_format": "@"})}
        sheet.set_column(0, len(names) - 1, 16, forms[str])
        sheet.freeze_panes(n_title_rows + 1, 0)
        for row, cells in enumerate(rows):
            for column, cell in enumerate(cells):
                _write_cell(sheet, row, column, cell, bold if row == n_title_rows else forms)
        for heading, cells in zip(names, zip(*rows, strict=True), strict=True):
            if any(isinstance(cell, str) and cell != cell.strip(PADDING) for cell in cells):
                book.set_custom_property(padding_mark(heading), True)
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None
    with zipfile.ZipFile(path) as archive:
        _check_bytes(sum(part.file_size for part in archive.infolist()))


def _write_cell(sheet: Any, row: int, column: int, cell: Any, forms: dict[type, Any]) -> None:
    kind = type(cell)
    if kind is bool:
        sheet.write_boolean(row, column, cell, forms[float])
    # Excel shows a longer whole number rounded, and saves it so as CSV.
    elif (kind is int and abs(cell) < 10**11) or (kind is float and math.isfinite(cell)):
        sheet.write_number(row, column, cell, forms[float])
    elif kind in forms and kind not in (str, float):
        sheet.write_datetime(row, column, cell, forms[kind])
    elif len(text := cell_text(cell)) > LONGEST_CELL:
        raise InputError(f"A cell may have {LONGEST_CELL:,} characters. {_TOO_LARGE}")
    elif text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would take this text for its own markup.
        sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:], forms[str])
    elif text:
        sheet.write_string(row, column, text, forms[str])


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
    """Spaces around a cell are a slip, except in a column where we wrote some, and noted so."""
    return f"Spaces are kept in {name.strip(PADDING)[:20]!a}"


def _columns(book: Any, name: str) -> list[Sequence[Any]]:
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    check_shape(*(last + 1 for last in sheet.end or (0, 0)))  # for cells that name no place
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    marks = book.workbook_properties.custom_properties
    return [
        column
        if marks and any(padding_mark(cell_text(cell)) in marks for cell in column[:30])
        else [cell.strip(PADDING) if isinstance(cell, str) else cell for cell in column]
        for column in zip(*rows, strict=True)
    ]


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    from python_calamine import CalamineError, CalamineWorkbook

    with path.open("rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                _check_size(archive)
            file.seek(0)
            with CalamineWorkbook.from_filelike(file) as book:
                yield book
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, CalamineError) as error:
            raise InputError(
                f"This is not a whole Excel workbook, or it has a password ({error})."
            ) from None


def _check_size(archive: zipfile.ZipFile) -> None:
    """Calamine sets memory aside for every cell up to the last, so this must come first."""
    parts = archive.infolist()
    _check_bytes(sum(part.file_size for part in parts))
    # Reading each part also proves that it is no larger than it says.
    texts = (archive.read(part) for part in parts if "sharedstrings" in part.filename.lower())
    lengths = [len(entry) for text in texts for entry in _SHARED_TEXT.split(text)[1:]]
    longest = max(lengths, default=0)
    for part in parts:
        if not (places := _FILLED_CELL.findall(xml := archive.read(part))):
            continue
        last = max({letters.upper() for letters, _ in places}, key=lambda own: (len(own), own))
        width = sum((letter - 64) * 26**power for power, letter in enumerate(last[:9][::-1]))
        height = max(int(digits[:12]) for _, digits in places)
        check_shape(height, width)
        if longest * len(places) > MOST_UNPACKED_BYTES:
            # A text is stored once, and unpacked for every cell that shows it.
            entries = map(int, _SHARED_CELL.findall(xml))
            _check_bytes(sum(lengths[entry] for entry in entries if entry < len(lengths)))


def _check_bytes(size: int) -> None:
    if size > MOST_UNPACKED_BYTES:
        raise InputError(
            f"The workbook unpacks to {size // 10**6:,} MB, and the limit is "
            f"{MOST_UNPACKED_BYTES // 10**6} MB. {_TOO_LARGE}"
        )
