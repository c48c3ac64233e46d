"""Which separator, header and columns a table has, judged from its first lines.

Nothing here guesses: a layout is either the only plausible one or an error that asks.
"""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

# A line's number in the file, and its text.
Line = tuple[int, str]
Columns = Sequence[str | int]

_SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
_LINES_OF_TITLE = 30
_WORD_AND_GAP = re.compile(r'("(?:[^"\n]|"")*"|[^ \t\n]+)[ \t]*')
_INDENT = re.compile(r"^[ \t]+", re.MULTILINE)
NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")


class Schema(NamedTuple):
    """What a table's columns mean, and the header words for each. The first two are required."""

    row: str
    roles: dict[str, str]


EDGES = Schema(
    "an edge",
    {
        "source": "source src from sourceid sourcenode fromid fromnode fromnodeid node1 id1",
        "target": (
            "target dst dest destination to targetid targetnode toid tonode tonodeid node2 id2"
        ),
        "weight": "weight weights edgeweight capacity similarity",
    },
)
LABELS = Schema(
    "a label",
    {
        "node": "node vertex nodeid vertexid nodes id",
        "label": "label class labels category prediction target",
    },
)
PREDICTIONS = Schema("a prediction", LABELS.roles | {"given": "given"})


@dataclass(frozen=True)
class Layout:
    sep: str
    header: list[str] | None
    first_line: int  # of the data
    width: int
    positions: list[int]  # of the schema's columns
    is_sure: bool  # that the first line of the data is no header


def single_spaced(text: str) -> str:
    """Columns that were aligned with spaces or tabs, one space apart."""
    if "\t" in text or "  " in text or "\n " in text or text.startswith(" "):
        return _WORD_AND_GAP.sub(r"\1 ", _INDENT.sub("", text))
    return text


def trimmed(cells: list[str]) -> list[str]:
    """The cells without their padding, up to the last that is filled."""
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def find_layout(
    head: list[Line], schema: Schema, sep: str | None, header: bool | int | None, columns: Columns
) -> Layout:
    """`head` has the first lines that are neither empty nor comments."""
    separators = list(_SEPARATORS) if sep is None else [sep]
    if header is not False:
        if header is None or header is True:
            candidates = range(min(len(head), _LINES_OF_TITLE))
        else:
            head = [line for line in head if line[0] >= header]
            if not head or head[0][0] != header:
                raise ValueError(f"Line {header} cannot be the header: it holds no columns.")
            candidates = range(1)
        for index in candidates:
            for separator in separators:
                if _is_header(_cells(head[index], separator), schema, columns):
                    _check_title(head, index, separator)
                    return _under_header(head[index:], separator, schema, columns)
        if header is not None:
            separator = sep or _likeliest_separator(head)
            return _under_header(head, separator, schema, columns)

    separator = sep or _likeliest_separator(head)
    rows = [_cells(line, separator) for line in head]
    widths = [_width(line, separator) for line in head]
    for (number, _), other_width in zip(head, widths, strict=True):
        if other_width != widths[0]:
            raise ValueError(uneven(head[0][0], widths[0], number, other_width))
    width = widths[0]
    if sep is None and width > 1:
        _check_separator(rows, separator)
    positions = column_positions([""] * width, rows, schema, columns)
    return Layout(separator, None, head[0][0], width, positions, is_sure=header is False)


def uneven(line: int, width: int, other_line: int, other_width: int) -> str:
    return (
        f"Line {line} has {width} field{'s' * (width != 1)} but line {other_line} has "
        f"{other_width}. Make every row equally wide, and put any title above a header."
    )


def column_positions(
    names: list[str], rows: Sequence[Sequence[object]], schema: Schema, columns: Columns
) -> list[int]:
    """Where the schema's columns are: as the caller says, by their names, or else in order."""
    if columns:
        if not 2 <= len(columns) <= len(schema.roles):
            raise ValueError(f"columns must name {', '.join(schema.roles)}, in that order.")
        positions = [_position(names, column) for column in columns]
        if None in positions or len(set(positions)) < len(positions):
            raise ValueError(f"{list(columns)} are not distinct columns among {_listed(names)}.")
        return [position for position in positions if position is not None]
    positions_by_name = _known_positions(names, schema)
    if len(positions_by_name) >= 2:
        if "weight" in list(schema.roles)[len(positions_by_name) :]:
            _check_no_weights(names, rows, positions_by_name)
        return positions_by_name
    if not 2 <= len(names) <= 2 + ("weight" in schema.roles):
        remedy = "sep" if len(names) < 2 else "columns"
        unnamed = "" if any(names) or len(names) < 2 else " and no header with such names"
        first, second, *_ = schema.roles
        raise ValueError(
            f"Expected the columns {first} and {second}, but found {_listed(names)}{unnamed}. "
            f"Pass {remedy}."
        )
    return list(range(len(names)))


def plain(name: str) -> str:
    """A column's name without letter case, punctuation or a unit in brackets."""
    return re.sub(r"\(.*\)|\[.*\]|[\W_]", "", name.casefold())


def _split(line: Line, sep: str) -> list[str]:
    text = single_spaced(line[1]).rstrip() if sep == " " else line[1]
    return next(csv.reader([text], delimiter=sep, skipinitialspace=True))


def _cells(line: Line, sep: str) -> list[str]:
    return trimmed(_split(line, sep))


def _width(line: Line, sep: str) -> int:
    """The fields up to the last that is filled, but an empty second one counts: no label."""
    return max(len(_cells(line, sep)), min(len(_split(line, sep)), 2))


def _listed(names: list[str]) -> str:
    return ", ".join(names) if any(names) else f"{len(names)} column{'s' * (len(names) != 1)}"


def _position(names: list[str], column: str | int) -> int | None:
    if column in names:
        return names.index(str(column))
    if str(column).isdecimal():
        return int(column) - 1 if 1 <= int(column) <= len(names) else None
    matches = [i for i, name in enumerate(names) if name and plain(name) == plain(str(column))]
    return matches[0] if len(matches) == 1 else None


def _known_positions(names: list[str], schema: Schema) -> list[int]:
    """The columns of the leading roles that have a known name. Earlier words take precedence."""
    names = [plain(name) for name in names]
    positions = []
    for words in schema.roles.values():
        word = next((word for word in words.split() if word in names), None)
        if word is None:
            break
        if names.count(word) > 1:
            raise ValueError(f"Two columns are named {word}. Pass columns, by their numbers.")
        positions.append(names.index(word))
    return positions


def _is_header(cells: list[str], schema: Schema, columns: Columns) -> bool:
    named = [column for column in columns if not str(column).isdecimal()]
    if named:
        return all(_position(cells, column) is not None for column in named)
    words = {plain(cell) for cell in cells}
    return all(words & set(known.split()) for known in list(schema.roles.values())[:2])


def _under_header(lines: list[Line], sep: str, schema: Schema, columns: Columns) -> Layout:
    names, *rows = (_cells(line, sep) for line in lines)
    positions = column_positions(names, rows, schema, columns)
    return Layout(sep, names, lines[0][0] + 1, len(names), positions, is_sure=True)


def _check_title(head: list[Line], header_index: int, sep: str) -> None:
    """Lines above a header are dropped, so none of them may look like the data below it."""
    names, *rows = (_cells(line, sep) for line in head[header_index:])
    below = {cell for row in rows for cell in row}
    for line in head[:header_index]:
        cells = _cells(line, sep)
        if len(cells) == len(names) and (cells[0] in below or all(map(NUMBER.fullmatch, cells))):
            number = head[header_index][0]
            raise ValueError(
                f"Line {number} looks like a header, but line {line[0]} above it looks like data. "
                f"Pass header={number} or header=False."
            )


def _check_no_weights(names: list[str], rows: Sequence[Sequence[object]], used: list[int]) -> None:
    for position, name in enumerate(names):
        cells = [str(row[position]) for row in rows if position < len(row)]
        is_index = plain(name) in ("", "id", "index", "unnamed0")
        if position not in used and not is_index and cells and all(map(NUMBER.fullmatch, cells)):
            ends = ",".join(names[position] for position in used)
            raise ValueError(
                f"The column {name} may hold weights. Pass columns: {ends},{name} or just {ends}."
            )


def _likeliest_separator(head: list[Line]) -> str:
    """The first that splits all lines, or else the one that splits the most."""
    return max(_SEPARATORS, key=lambda sep: sum(_width(line, sep) > 1 for line in head))


def _check_separator(rows: list[list[str]], sep: str) -> None:
    for other in " \t;":
        if other != sep and all(other in "".join(row) for row in rows):
            raise ValueError(
                f"Both {_SEPARATORS[sep]} and {_SEPARATORS[other]} split every line. Pass sep."
            )
