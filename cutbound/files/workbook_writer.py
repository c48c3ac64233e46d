"""Excel workbooks for people to read and to type in. All text stays text."""

import math
import zipfile
from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from .._disk import scratch_folder
from ..errors import InputError
from .spelling import PADDING
from .tables.workbook import TOO_LARGE, cell_text, check_bytes, check_shape, padding_mark

_LONGEST_CELL = 32_767  # Excel's own limit
_WIDTH, _WIDEST = 16, 80
_CREATED = datetime(2000, 1, 1)  # and not now, so that one table always gives the same bytes


def write_workbook(
    path: Path, columns: Mapping[str, Sequence[Any]], choices: Mapping[str, Sequence[str]]
) -> None:
    """Write one table. A blank cell takes what people type in it as text."""
    import xlsxwriter

    n_rows = len(next(iter(columns.values())))
    check_shape(1 + n_rows, len(columns))
    with scratch_folder() as folder:
        book = xlsxwriter.Workbook(path, {"tmpdir": folder})
        book.set_properties({"created": _CREATED})
        sheet = book.add_worksheet()
        text, number = (book.add_format({"num_format": form}) for form in ("@", "General"))
        bold = book.add_format({"bold": True, "num_format": "@"})
        sheet.freeze_panes(1, 0)
        for at, (name, cells) in enumerate(columns.items()):
            texts = [cell for cell in cells if isinstance(cell, str)]
            longest = max(map(len, texts), default=0)
            width = _WIDTH if name == "draw_proof" else min(max(longest, _WIDTH), _WIDEST)
            sheet.set_column(at, at, width, text)
            _write_cell(sheet, 0, at, name, bold, number)
            for row, cell in enumerate(cells, 1):
                _write_cell(sheet, row, at, cell, text, number)
            if any(own != own.strip(PADDING) for own in (name, *texts)):
                book.set_custom_property(padding_mark(name), True)
            if name in choices and n_rows:
                source = _list_of(book, choices[name], text)
                # A warning lets a reviewer type a class that the list lacks.
                rule = {"validate": "list", "source": source, "error_type": "warning"}
                sheet.data_validation(1, at, n_rows, at, rule)
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None
    with zipfile.ZipFile(path) as archive:
        check_bytes(sum(part.file_size for part in archive.infolist()))  # so it can be read back


def _list_of(book: Any, choices: Sequence[str], text: Any) -> str | list[str]:
    """The source of a drop-down list. Excel's own form holds 255 characters, split at commas."""
    are_plain = not any(set(choice) & set(',"') or choice[0] in "=+-@" for choice in choices)
    if are_plain and len(",".join(choices)) <= 255:
        return list(choices)
    sheet = book.add_worksheet("Choices")
    for row, choice in enumerate(choices):
        _write_cell(sheet, row, 0, choice, text, text)
    sheet.hide()
    return f"=Choices!$A$1:$A${len(choices)}"


def _write_cell(sheet: Any, row: int, column: int, cell: Any, text: Any, number: Any) -> None:
    kind = type(cell)
    if kind is bool:
        sheet.write_boolean(row, column, cell, number)
    # Excel shows a longer whole number rounded, and saves it so as CSV.
    elif (kind is int and abs(cell) < 10**11) or (kind is float and math.isfinite(cell)):
        sheet.write_number(row, column, cell, number)
    elif len(words := cell_text(cell)) > _LONGEST_CELL:
        raise InputError(f"A cell may have {_LONGEST_CELL:,} characters. {TOO_LARGE}")
    elif words.startswith("<r>") and words.endswith("</r>"):
        # XlsxWriter would take this text for its own markup.
        sheet.write_rich_string(row, column, words[:1], words[1:2], words[2:], text)
    elif words:
        sheet.write_string(row, column, words, text)
