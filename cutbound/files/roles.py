"""Which column of a table plays which role. A column gets one only if no other could have it."""

import json
import re
from collections.abc import Iterable, Sequence

from ..errors import InputError
from .schemas import EDGES, NODE, Role, Schema, is_sheet, plain
from .text import NUMBER

Columns = Sequence[str | int]
Rows = Sequence[Sequence[str]]

_ROW_NUMBER_NAMES = ("", "index", "unnamed0", "row", "rownumber", "indexlevel0")
_OUR_PREDICTIONS = ["node", "label", "confidence", "given"]
_MOST_LISTED = 30
_SHORTEST_COUNTER = 5


def is_header(cells: list[str], below: Rows, schema: Schema, columns: Columns) -> bool:
    """Whether the cells name the columns that are needed."""
    if named := [column for column in columns if _number(column) is None]:
        return all(_position(cells, column) is not None for column in named)
    roles = list(schema.roles.values())[: schema.n_required]
    found = [{at for at in range(len(cells)) if _heads(cells, at, below, role)} for role in roles]
    return all(found) and len(set().union(*found)) >= len(found)


def _heads(cells: list[str], at: int, below: Rows, role: Role) -> bool:
    """A name such as user_id heads a column, unless it is just one of its values."""
    if plain(cells[at]) in role.names.split():
        return True
    is_named = " " not in cells[at] and role.is_named_by(cells[at])
    return is_named and cells[at] not in cells_at(below, at)


def assign_roles(names: list[str], rows: Rows, schema: Schema, columns: Columns) -> dict[str, int]:
    """Each role's column: as the caller says, by its name, or else in order.

    `names` are empty if the table has no header, and `rows` are its first.
    """
    roles = _chosen(names, schema, columns) if columns else _by_name(names, rows, schema)
    required = list(schema.roles)[: schema.n_required]
    if not all(role in roles for role in required):
        return _in_order(names, rows, schema, roles)
    if "node" in schema.roles:
        # A vertex whose class was given must stay out of the bound, whichever columns are named.
        optional = [role for role in schema.roles if role not in roles]
        found = ((role, find_column(names, role)) for role in optional)
        roles |= {role: at for role, at in found if at is not None and at not in roles.values()}
    if schema is EDGES and not columns and "weight" not in roles:
        _check_no_weights(names, rows, roles)
    return roles


def find_column(names: list[str], name: str) -> int | None:
    """The column of that name, or else the first that reads alike."""
    if name in names:
        return names.index(name)
    return next((at for at, other in enumerate(names) if plain(other) == name), None)


def cells_at(rows: Rows, position: int) -> list[str]:
    """The filled cells of one column."""
    return [row[position] for row in rows if position < len(row) and row[position]]


def are_distinct(rows: Rows, position: int) -> bool:
    return len(set(cells_at(rows, position))) == len(rows)


def advice(names: list[str], positions: Iterable[int]) -> str:
    """The option that reads these columns."""
    chosen = [names[at] if _is_nameable(names, at) else at + 1 for at in positions]
    return f"columns={json.dumps(chosen, ensure_ascii=False)}"


def listed(names: list[str], positions: Iterable[int], last: str = "and") -> str:
    shown = [names[at][:60] or f"column {at + 1}" for at in positions]
    if len(shown) > _MOST_LISTED:
        shown[_MOST_LISTED:] = [f"{len(shown) - _MOST_LISTED:,} more"]
    return f" {last} ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def is_row_number(names: list[str], position: int) -> bool:
    return position == 0 and any(names) and plain(names[0]) in _ROW_NUMBER_NAMES


def counts_rows(cells: list[str]) -> bool:
    """Whether the cells count up, for too long to be chance. The first may have been a header."""
    counters = ([str(start + row) for row in range(len(cells))] for start in range(3))
    return len(cells) >= _SHORTEST_COUNTER and cells in counters


def _is_nameable(names: list[str], position: int) -> bool:
    name = names[position]
    return bool(name) and "," not in name and names.count(name) == 1


def _number(column: str | int) -> int | None:
    return int(column) if re.fullmatch(r"-?[0-9]{1,9}", str(column)) else None


def _position(names: list[str], column: str | int) -> int | None:
    if names.count(column) == 1:  # type: ignore[arg-type]
        return names.index(str(column))
    if (number := _number(column)) is not None:
        return (number - (number > 0)) % len(names) if 1 <= abs(number) <= len(names) else None
    wanted = plain(str(column))
    matches = [at for at, name in enumerate(names) if wanted and plain(name) == wanted]
    return matches[0] if len(matches) == 1 else None


def _chosen(names: list[str], schema: Schema, columns: Columns) -> dict[str, int]:
    if not schema.n_required <= len(columns) <= len(schema.roles):
        raise InputError(f"columns= must name {', '.join(schema.roles)}, in that order.")
    positions = [_position(names, column) for column in columns]
    if None in positions or len(set(positions)) < len(positions):
        raise InputError(
            f"{', '.join(map(str, columns))} are not distinct columns among "
            f"{listed(names, range(len(names)))}. Pass columns= by name, or by number from 1."
        )
    return {role: at for role, at in zip(schema.roles, positions, strict=False) if at is not None}


def _by_name(names: list[str], rows: Rows, schema: Schema) -> dict[str, int]:
    plains = list(map(plain, names))
    # In the tables that we write, any column of the node table may follow our own. But true labels
    # that were typed beside our predictions must not lose to them.
    is_ours = is_sheet(names) or (plains[:4] == _OUR_PREDICTIONS and "given" in schema.roles)
    if "node" in schema.roles and is_ours:
        own = [role for role in ("node", "label") if role in schema.roles]
        if plains[:2] == ["node", "label"] or all(plains.count(role) == 1 for role in own):
            return {role: plains.index(role) for role in own}
    found = {
        role: [at for at, name in enumerate(names) if rule.could_be(name)]
        for role, rule in schema.roles.items()
    }
    if "node" in found:
        # Some columns only sound like the node's: class_id, and any whose cells repeat.
        found["node"] = [
            at
            for at in found["node"]
            if at not in found.get("label", ())
            and (plains[at] in NODE.names.split() or are_distinct(rows, at))
        ]
    for role, positions in found.items():
        if len(positions) > 1 and all(map(found.get, list(found)[: schema.n_required])):
            first = {name: own[0] for name, own in found.items() if own}
            choices = [list((first | {role: at}).values())[: schema.n_unnamed] for at in positions]
            remedies = dict.fromkeys(advice(names, choice) for choice in choices[:3])
            raise InputError(
                f"The {role} could be in {listed(names, positions, 'or')}. Say which: pass "
                f"{' or '.join(remedies)}."
            )
    sole = {role: positions[0] for role, positions in found.items() if len(positions) == 1}
    return {role: at for role, at in sole.items() if schema.roles[role].is_named_by(names[at])}


def _in_order(
    names: list[str], rows: Rows, schema: Schema, roles: dict[str, int]
) -> dict[str, int]:
    """The roles that no name settles go to the other columns, if there are none to spare."""
    free = [
        at
        for at, name in enumerate(names)
        if at not in roles.values() and (name or len(names) <= 2 or cells_at(rows, at))
    ]
    if "source" in schema.roles and len(free) + len(roles) > 2:
        free = [at for at in free if not is_row_number(names, at)]
    leading = list(schema.roles)[: len(free) + len(roles)]
    is_fit = schema.n_required <= len(free) + len(roles) <= schema.n_unnamed
    if is_fit and roles.keys() <= set(leading):
        rest = iter(free)
        return {role: roles[role] if role in roles else next(rest) for role in leading}
    required = list(schema.roles)[: schema.n_required]
    if len(names) == 1 and "label" in schema.roles:
        return roles if plain(names[0]) in NODE.names.split() else {"label": 0}
    if len(names) == 1:
        raise InputError(f"Expected {' and '.join(required)}, but found one column. Pass sep=.")
    rest = iter([*free, *range(len(names))])
    example = [roles[role] if role in roles else next(rest) for role in required]
    found = listed(names, range(len(names))) if any(names) else f"{len(names)} under no such header"
    raise InputError(
        f"Expected the column{'s' * (len(required) > 1)} {' and '.join(required)}, but found "
        f"{found}. Say which to read: pass {advice(names, example)}, for example."
    )


def _check_no_weights(names: list[str], rows: Rows, roles: dict[str, int]) -> None:
    numeric = [
        at
        for at, name in enumerate(names)
        if at not in roles.values()
        and not (is_row_number(names, at) or plain(name) == "id")
        and (cells := cells_at(rows, at))
        and 2 * sum(1 for cell in cells if NUMBER.fullmatch(cell)) > len(cells)
    ]
    if numeric:
        ends = list(roles.values())
        fullest = max(numeric, key=lambda at: sum(c.strip("0.,") != "" for c in cells_at(rows, at)))
        raise InputError(
            f"{listed(names, numeric, 'or')} may hold weights. Name the one that does, as in "
            f"{advice(names, [*ends, fullest])}, or pass {advice(names, ends)} for no weights."
        )
