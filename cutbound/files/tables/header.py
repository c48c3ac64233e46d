"""Where a text table or a worksheet starts, and whether its first row is a header."""

from collections.abc import Mapping
from typing import NamedTuple

from ...errors import InputError
from ..numbers import NUMBER
from .roles import number_in, position_of
from .schema import Reading, Role, Schema
from .table import NoRows

ROWS_OF_TITLE = 30


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def width(self) -> int:
        """The number of cells up to the last that is filled."""
        return next((at + 1 for at in reversed(range(len(self.cells))) if self.cells[at]), 0)


class Start(NamedTuple):
    sep: str
    header: Row | None
    rows: list[Row]  # the first of the data

    @property
    def names(self) -> list[str]:
        return self.header.cells if self.header else [""] * _fields(self.rows[0])


def find_start(readings: Mapping[str, list[Row]], schema: Schema, reading: Reading) -> Start:
    """Choose the separator and the header.

    `readings` has the first filled rows as each separator splits them, the likeliest first.
    """
    line = 0 if isinstance(reading.header, bool) else reading.header or 0
    readings = {sep: [row for row in rows if row.line >= line] for sep, rows in readings.items()}
    if not (readings := {sep: rows for sep, rows in readings.items() if rows}) and not line:
        raise NoRows("The file is empty, or holds only comments.")
    if line and not any(rows[0].line == line for rows in readings.values()):
        raise InputError(f"Line {line} cannot be the header: it holds no columns.")
    if reading.header is not False and schema.required:
        for sep, turn in _places(readings, 1 if line else ROWS_OF_TITLE):
            rows = readings[sep]
            if names_the_columns(rows[turn:], schema, reading):
                _check_title(rows, turn, schema)
                return Start(sep, rows[turn], rows[turn + 1 :])
    sep = _likeliest(readings, schema)
    rows = readings[sep]
    if reading.header is None and not schema.required:
        rows = _without_title(rows)
    if reading.header or (reading.header is None and _is_header(rows, schema)):
        return Start(sep, rows[0], rows[1:])
    for row in rows:
        if _fields(row) != _fields(rows[0]):
            raise InputError(uneven(rows[0].line, _fields(rows[0]), row.line, _fields(row)))
    return Start(sep, None, rows)


def uneven(line: int, width: int, other_line: int, other_width: int) -> str:
    hint = " R's write.table needs row.names=FALSE." if other_width == width + 1 else ""
    return (
        f"Line {line} has {width} field{'s' * (width != 1)} but line {other_line} has "
        f"{other_width}. Make every row equally wide, and put any title above a header.{hint}"
    )


def _fields(row: Row) -> int:
    """The row's width, in which an empty second cell counts, as it may be a blank label."""
    return max(row.width, min(len(row.cells), 2))


def _likeliest(readings: Mapping[str, list[Row]], schema: Schema) -> str:
    """The separator that splits the most rows. Spaces do not split items, or a headed list."""
    others = {sep: rows for sep, rows in readings.items() if sep != " "}
    firsts = [rows[0].cells[0] for rows in others.values()]
    is_list = all(len(row.cells) == 1 for rows in others.values() for row in rows)
    if others and (not schema.required or (is_list and schema.knows(firsts[0]))):
        readings = others
    return max(readings, key=lambda sep: sum(_fields(row) > 1 for row in readings[sep]))


def _without_title(rows: list[Row]) -> list[Row]:
    """The rows from the first that fills over half as many cells as most do.

    The first cell always counts as filled, since pandas leaves it empty in a header.
    """
    n_filled = [1 + sum(map(bool, row.cells[1:])) for row in rows]
    usual = sorted(n_filled)[len(rows) // 2]
    return rows[next(turn for turn, n in enumerate(n_filled) if 2 * n > usual) :]


def _places(readings: Mapping[str, list[Row]], n_rows: int) -> list[tuple[str, int]]:
    """The rows to try as the header. A title has spaces, and is narrower than what follows it."""
    places = [
        (sep == " ", row.width < max(map(_fields, rows[turn : turn + 2])), row.line, sep, turn)
        for sep, rows in readings.items()
        for turn, row in enumerate(rows[:n_rows])
        if row.width > 1
    ]
    return [(sep, turn) for *_, sep, turn in sorted(places, key=lambda place: place[:3])]


def names_the_columns(rows: list[Row], schema: Schema, reading: Reading) -> bool:
    """Whether the first row has the names that the caller gave, or else each needed role's."""
    cells, chosen = rows[0].cells, reading.chosen(schema).values()
    if named := [name for name in chosen if name is not None and number_in(name) is None]:
        return all(position_of(cells, name) is not None for name in named)
    roles = [schema.roles[role] for role in schema.required]
    found = [{at for at in range(len(cells)) if _heads(rows, at, role)} for role in roles]
    return all(found) and len(set().union(*found)) >= len(found)


def _heads(rows: list[Row], at: int, role: Role) -> bool:
    """Whether the first row names this role. A name such as user_id must not recur below."""
    name = rows[0].cells[at]
    return role.is_called(name) or (
        " " not in name and role.is_named_by(name) and not _recurs(rows, at)
    )


def _recurs(rows: list[Row], at: int) -> bool:
    return any(row.cells[at : at + 1] == [rows[0].cells[at]] for row in rows[1:])


def _is_header(rows: list[Row], schema: Schema) -> bool:
    """Whether a first row that lacks some needed name is a header all the same."""
    corner, *names = cells = rows[0].cells
    if not schema.required or (len(cells) == 1 and schema.knows(corner)):
        return True
    if not corner and names and all(names) and all(row.cells[0] for row in rows[1:]):
        # pandas leaves the cell above its index empty.
        is_named = any(role.is_named_by(names[0]) for role in schema.roles.values())
        return len(names) > 1 or names == ["0"] or is_named
    if len(rows) <= 2 or rows[0].width < max(row.width for row in rows):
        return False
    # In a plain edge list, a word such as "to" may be an id.
    start = 2 if "source" in schema.roles and rows[0].width <= schema.n_unnamed else 0
    return any(schema.knows(cells[at]) and not _recurs(rows, at) for at in range(start, len(cells)))


def _check_title(rows: list[Row], turn: int, schema: Schema) -> None:
    """Rows above a header are dropped, so none of them may look like the data below it."""
    header, below = rows[turn], {cell for row in rows[turn + 1 :] for cell in row.cells if cell}
    for row in rows[:turn]:
        cells = row.cells[: row.width]
        # One known name is weak proof of a header: a country's code may be ID.
        is_weak = schema.n_required == 1 and row.line == header.line - 1 and all(cells)
        is_like_data = below.intersection(cells[:2]) or all(map(NUMBER.fullmatch, cells))
        if row.width == header.width and (is_weak or is_like_data):
            choices = [(header.line, f"if line {row.line} is a title")]
            if not any(map(NUMBER.fullmatch, rows[0].cells)) and schema.n_required == 1:
                choices.append((rows[0].line, f"if line {rows[0].line} is the header"))
            raise InputError(
                f"Line {header.line} looks like a header, but line {row.line} above it looks like "
                "data.",
                option="header",
                candidates=[*choices, (False, "if there is no header")],
            )
