"""Which separator and header a text table has, judged from its first lines.

Nothing here guesses: a layout is either the only plausible one or an error that asks.
"""

import re
from dataclasses import dataclass

from ..errors import InputError
from .roles import Columns, cells_at, is_header
from .schemas import Schema
from .text import NUMBER, Line, count_lines, split, trimmed

_SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
_LINES_OF_TITLE = 30
_WITH_ATTRIBUTES = re.compile(r"\S++ \S++ \{.*\}\s*+")
_OWN_TAB = re.compile(r"[^,;| \t] *+\t(?![ \t]*+[,;|])")


@dataclass(frozen=True)
class Layout:
    sep: str
    names: list[str]  # one per column, and empty if there is no header
    header_line: int | None
    first_line: int  # of the data
    rows: list[list[str]]  # the first of the data
    is_sure: bool  # that the first line of the data is no header


def find_layout(
    head: list[Line], schema: Schema, sep: str | None, header: bool | int | None, columns: Columns
) -> Layout:
    """`head` has the first records that are neither empty nor comments."""
    is_numbered = header is not None and not isinstance(header, bool)
    if is_numbered:
        head = [line for line in head if line[0] >= (header or 0)]
        if not head or head[0][0] != header:
            raise InputError(f"Line {header} cannot be the header: it holds no columns.")
    if not columns and all(_WITH_ATTRIBUTES.fullmatch(text) for _, text in head):
        raise InputError(
            "The lines end in NetworkX's attributes. To keep the weights, save the graph with "
            "write_weighted_edgelist. To leave all attributes out, pass columns=[1, 2]."
        )
    marks = sep or [mark for mark in _SEPARATORS if mark != "\t" or _has_own_tabs(head)]
    cells = {mark: [split(line, mark) for line in head] for mark in marks}
    likeliest = max(cells, key=lambda mark: sum(_width(row) > 1 for row in cells[mark]))
    if header is not False:
        for index, mark in _header_places(cells, 1 if is_numbered else _LINES_OF_TITLE):
            if is_header(trimmed(cells[mark][index]), cells[mark][index + 1 :], schema, columns):
                _check_title(head, cells[mark], index, schema)
                return _under_header(head[index], mark, cells[mark][index:])
        if _heads_one_column(cells, schema):
            return _under_header(head[0], sep or ",", cells[sep or ","])
        rows = cells[likeliest]
        if header is not None or _heads_row_numbers(rows, schema) or _names_a_role(rows, schema):
            return _under_header(head[0], likeliest, cells[likeliest])

    rows = cells[likeliest]
    width = _width(rows[0])
    for (number, _), row in zip(head, rows, strict=True):
        if _width(row) != width:
            raise InputError(uneven(head[0][0], width, number, _width(row)))
    if sep is None and width > 1:
        _check_separator(rows, likeliest)
    return Layout(likeliest, [""] * width, None, head[0][0], rows, is_sure=header is False)


def uneven(line: int, width: int, other_line: int, other_width: int) -> str:
    return (
        f"Line {line} has {width} field{'s' * (width != 1)} but line {other_line} has "
        f"{other_width}. Make every row equally wide, and put any title above a header."
    )


def _width(cells: list[str]) -> int:
    """The fields up to the last that is filled, but an empty second one counts: no label."""
    return max(len(trimmed(cells)), min(len(cells), 2))


def _has_own_tabs(head: list[Line]) -> bool:
    """Whether any tab is more than padding beside another separator."""
    return any("\t" in text and _OWN_TAB.search(text) for _, text in head)


def _heads_one_column(cells: dict[str, list[list[str]]], schema: Schema) -> bool:
    """Whether a known name stands above lines that only spaces could split."""
    rows = [row for mark, own in cells.items() if mark != " " or len(cells) == 1 for row in own]
    return all(len(row) == 1 for row in rows) and schema.knows(rows[0][0])


def _names_a_role(rows: list[list[str]], schema: Schema) -> bool:
    """Whether the first row has a known name that is no value of its column."""
    first = trimmed(rows[0])
    if len(rows) <= 2 or len(first) < max(len(trimmed(row)) for row in rows):
        return False
    # In a plain edge list, a word such as "to" may be an id.
    start = 2 if "source" in schema.roles and len(first) <= schema.n_unnamed else 0
    return any(
        schema.knows(cell) and cell not in cells_at(rows[1:], at)
        for at, cell in enumerate(first[start:], start)
    )


def _heads_row_numbers(rows: list[list[str]], schema: Schema) -> bool:
    """Whether the first row names every column but the first, as a data frame does."""
    corner, *names = rows[0] or [""]
    if corner or not all(names) or len(cells_at(rows, 0)) != len(rows) - 1:
        return False
    label = schema.roles.get("label")
    return len(names) > 1 or any(n == "0" or (label and label.is_named_by(n)) for n in names)


def _header_places(cells: dict[str, list[list[str]]], n_lines: int) -> list[tuple[int, str]]:
    """The lines and separators to try. A title has spaces, and is narrower than what follows."""
    places = [
        (mark == " ", width < max(map(_width, rows[index : index + 2])), index, mark)
        for mark, rows in cells.items()
        for index, row in enumerate(rows[:n_lines])
        if (width := len(trimmed(row))) > 1
    ]
    return [(index, mark) for *_, index, mark in sorted(places, key=lambda place: place[:3])]


def _under_header(line: Line, sep: str, cells: list[list[str]]) -> Layout:
    names, *rows = cells
    return Layout(sep, names, line[0], line[0] + max(count_lines(line[1]), 1), rows, is_sure=True)


def _check_title(
    head: list[Line], rows: list[list[str]], header_index: int, schema: Schema
) -> None:
    """Lines above a header are dropped, so none of them may look like the data below it."""
    below = {cell for row in rows[header_index + 1 :] for cell in row if cell}
    for (number, _), row in zip(head[:header_index], map(trimmed, rows), strict=False):
        is_as_wide = len(row) == len(trimmed(rows[header_index]))
        # One known name is weak proof of a header: a country's code may be ID.
        is_weak = schema.n_required == 1 and number == head[header_index][0] - 1 and all(row)
        if is_as_wide and (
            is_weak or below.intersection(row[:2]) or all(map(NUMBER.fullmatch, row))
        ):
            header = head[header_index][0]
            raise InputError(
                f"Line {header} looks like a header, but line {number} above it looks like data. "
                f"Pass header={header} or header=False."
            )


def _check_separator(rows: list[list[str]], sep: str) -> None:
    for other in " \t;":
        if other != sep and all(other in "".join(row) for row in rows):
            raise InputError(
                f"Both {_SEPARATORS[sep]} and {_SEPARATORS[other]} split every line. Pass sep=."
            )
