"""Which column of a table plays which role. A column gets one only if no other could have it."""

import re
from collections.abc import Mapping
from typing import Any

from ...errors import InputError
from .schema import NODE, Reading, Schema, plain
from .table import INDEX, Table

_ROW_NUMBER_NAME = re.compile(r"|index|level0|unnamed0\d?|row|rownr|rownumber")
_FRACTION_OR_TRUTH = re.compile(r"-?\d+\.\d+|true|false", re.I)
_SHORTEST_COUNT = 5


def assign_roles(table: Table, schema: Schema, reading: Reading) -> dict[str, int]:
    """Each role's column: as the caller says; by its name; the index; or else in order."""
    if table.index is None and any(table.names) and plain(table.names[0]) in ("", "unnamed0"):
        table.index = _leading_index(table)
    chosen = reading.chosen(schema, None if table.index is None else table.names[table.index])
    table.is_chosen = bool(chosen)
    if schema.check and not chosen:
        schema.check(table, schema)
    roles = _positions(table, chosen)
    # Whoever lists just the two ends of an edge wants no weights.
    is_listed = chosen and not isinstance(reading.columns, Mapping)
    wanted = [role for role in schema.roles if role not in chosen]
    if is_listed and "source" in chosen:
        wanted = []
    roles |= _by_name(table, schema, wanted, roles)
    if "node" in wanted and not ("node" in roles and NODE.is_called(table.names[roles["node"]])):
        roles |= _by_index(table, schema, roles)
    if not roles.keys() >= set(schema.required):
        roles = _in_order(table, schema, roles)
    return {role: roles[role] for role in schema.roles if role in roles}


def _leading_index(table: Table) -> int | None:
    """A first column without a name is a data frame's index, unless it has blanks."""
    first, *others = (row[0] for row in table.head)
    if not first and others and all(others):
        raise InputError(
            "The header seems to go on in the next row, as pandas writes columns that have two "
            "levels. Give each column one name, in one row."
        )
    return 0 if first and all(others) else None


def number_in(column: str | int) -> int | None:
    return int(column) if re.fullmatch(r"-?[0-9]{1,9}", str(column)) else None


def position_of(names: list[str], column: str | int) -> int | None:
    """The column of that name; or of that number, from 1; or the only one that reads alike."""
    if isinstance(column, str) and names.count(column) == 1:
        return names.index(column)
    if (number := number_in(column)) is not None:
        count = len(names) - (names[-1] == INDEX)
        return (number - (number > 0)) % count if 1 <= abs(number) <= count else None
    wanted = plain(str(column))
    matches = [at for at, name in enumerate(names) if wanted and plain(name) == wanted]
    return matches[0] if len(matches) == 1 else None


def is_row_number(table: Table, position: int) -> bool:
    """Whether a column's name says that it only numbers the rows, as do any before it."""
    if table.names[position : position + 2] == ["level_0", "level_1"]:
        return False  # pandas names so the two levels of a stacked matrix
    leading = map(plain, table.names[: position + 1])
    is_leading = any(table.names) and all(map(_ROW_NUMBER_NAME.fullmatch, leading))
    # The second name outlives pandas' metadata when another program rewrites the file.
    return is_leading or table.names[position] in (INDEX, "__index_level_0__")


def counts_rows(cells: list[str]) -> bool:
    """Whether the cells count up, for too long to be chance. The first may have been a header."""
    counts = ([str(start + row) for row in range(len(cells))] for start in range(3))
    return len(cells) >= _SHORTEST_COUNT and cells in counts


def are_distinct(table: Table, position: int) -> bool:
    return len(set(table.first_cells(position))) == len(table.head)


def _positions(table: Table, chosen: dict[str, str | int | None]) -> dict[str, int]:
    roles: dict[str, int] = {}
    for role, column in chosen.items():
        if column is None:
            continue
        if (at := position_of(table.names, column)) is None or at in roles.values():
            raise InputError(
                f"The {role} needs a column of its own, and {column} is none among "
                f"{table.listed(range(len(table.names)))}. Columns go by name, or by number from 1."
            )
        roles[role] = at
    return roles


def _by_name(
    table: Table, schema: Schema, wanted: list[str], taken: dict[str, int]
) -> dict[str, int]:
    """The `wanted` roles that the names of the columns settle."""
    names = {at: name for at, name in enumerate(table.names) if at not in taken.values()}
    if schema.is_own(table.names):
        # Columns of the user's may follow ours, and are no rivals.
        first = {plain(name): at for at, name in reversed(names.items())}
        return {role: first[role] for role in wanted if role in first}
    found = {
        role: [at for at, name in names.items() if schema.roles[role].could_be(name)]
        for role in wanted
    }
    if "node" in found:
        # Some columns only sound like the node's: class_id, and any whose cells repeat.
        found["node"] = [
            at
            for at in found["node"]
            if at not in found.get("label", ())
            and (NODE.is_called(names[at]) or are_distinct(table, at))
        ]
    if all(found.get(role, True) for role in schema.required):
        _check_rivals(table, schema, found, taken)
    sole = {role: positions[0] for role, positions in found.items() if len(positions) == 1}
    return {role: at for role, at in sole.items() if schema.roles[role].is_named_by(names[at])}


def _check_rivals(
    table: Table, schema: Schema, found: dict[str, list[int]], taken: dict[str, int]
) -> None:
    """Ask if a role could be in two columns, and suggest those that are likely to be right."""
    if not (doubted := next((role for role in found if len(found[role]) > 1), None)):
        return
    likely = {role: _likely(table, role, positions) for role, positions in found.items()}
    settled = taken | {role: own[0] for role, own in likely.items() if len(own) == 1}
    candidates: list[tuple[Any, str]] = []
    for at in likely[doubted][:3]:
        roles, case = settled | {doubted: at}, f"if the {doubted} is in {table.listed([at])}"
        order = list(schema.roles)[: max(schema.n_required, list(schema.roles).index(doubted) + 1)]
        if len(order) <= max(schema.n_unnamed, 1) and roles.keys() >= set(order):
            candidates.append((table.choice(roles[role] for role in order), case))
        else:
            named = taken | {doubted: at}
            candidates.append((dict(zip(named, table.choice(named.values()), strict=True)), case))
    raise InputError(
        f"The {doubted} could be in {table.listed(found[doubted], 'or')}.",
        option="columns",
        candidates=candidates,
    )


def _likely(table: Table, role: str, positions: list[int]) -> list[int]:
    """The rivals, without those that only count the rows, and with the role's own name first."""
    others = [at for at in positions if not counts_rows(table.first_cells(at))]
    return sorted(others or positions, key=lambda at: plain(table.names[at]) != role)


def _by_index(table: Table, schema: Schema, roles: dict[str, int]) -> dict[str, int]:
    """The index as the nodes, or nothing if it only counts rows and a column could hold them."""
    index = table.index
    if index is None or index in roles.values():
        return {}
    cells = table.first_cells(index)
    is_bare = is_row_number(table, index) and all(map(str.isdecimal, cells))
    if "node" in roles:
        rivals = [roles["node"]]
    elif is_bare and schema.required:
        others = set(range(len(table.names))) - {index, *roles.values()}
        rivals = [at for at in sorted(others) if _may_hold_ids(table, at)]
    else:
        rivals = []
    if not rivals:
        return {"node": index}
    if is_bare and ("node" in roles or cells == list(map(str, range(len(cells))))):
        return {}
    raise InputError(
        f"The nodes could be in the index or in {table.listed(rivals[:1])}. Call theirs node.",
        option="columns",
        candidates=[
            ({"node": table.choice([at])[0]}, f"if they are in {table.listed([at])}")
            for at in (rivals[0], index)
        ],
    )


def _may_hold_ids(table: Table, position: int) -> bool:
    is_measure = any(map(_FRACTION_OR_TRUTH.fullmatch, table.first_cells(position)))
    return are_distinct(table, position) and not is_measure


def _in_order(table: Table, schema: Schema, roles: dict[str, int]) -> dict[str, int]:
    """The roles that no name settles go to the other columns, if there are none to spare."""
    names = table.names
    free = [
        at
        for at, name in enumerate(names)
        if at not in roles.values() and name != INDEX
        if name or len(names) <= 2 or table.first_cells(at)
    ]
    leading = list(schema.roles)[: schema.n_unnamed]
    n_columns = len(free) + len(roles.keys() & leading)
    spare = [at for at in free if is_row_number(table, at)][: max(n_columns - schema.n_required, 0)]
    free, n_columns = [at for at in free if at not in spare], n_columns - len(spare)
    is_fit = schema.n_required <= n_columns <= schema.n_unnamed
    if is_fit and roles.keys() & leading <= set(leading[:n_columns]):
        missing = (role for role in leading if role not in roles)
        return roles | dict(zip(missing, free, strict=False))
    if n_columns == 1 and schema.may_be_list:
        return roles or {"label": free[0]}
    required = " and ".join(schema.required)
    if len(names) == 1:
        raise InputError(f"Expected {required}, but found one column.", option="sep")
    found = table.listed(range(len(names))) if any(names) else f"{len(names)} under no such header"
    raise InputError(
        f"Expected the column{'s' * (schema.n_required > 1)} {required}, but found {found}.",
        option="columns",
        candidates=[
            (..., f"with the name or the number of {'each' if 'and' in required else 'it'}")
        ],
    )
