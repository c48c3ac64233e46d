"""What in a table of edges may be no edge at all: a matrix, row numbers, times, or a header."""

import re
from collections import Counter

from ...errors import InputError
from ..database import literal
from ..spelling import NUMBER
from ..tables import Schema, Table, log, plain
from ..tables.roles import counts_rows, is_row_number
from ..tables.table import HEAD_ROWS
from .cells import ENDS, Cells

_AN_EDGE = "an edge"
# A year or a date like 19991231; or seconds since 1970, or their thousandths, from 1990 or so.
_TIME = re.compile(
    r"(19\d\d|20[0-3]\d)([01]\d[0-3]\d)?(\.0)?|([6-9]|1\d|2[01])\d{8}(\d{3}){0,3}([.,]\d+)?"
)
_ROUND = re.compile(r"(\d\d00|\d+0{5})(\.0)?")  # such as 2000, which is likelier a weight


def check_not_matrix(table: Table) -> None:
    """Its rows are headed as its columns are; or it is square, with zeros on the diagonal."""
    names, rows = table.names, table.head
    is_headed = len(names) > 2 and [row[0] for row in rows] == names[1 : HEAD_ROWS + 1]
    is_square = not any(names) and len(names) > 2 and len(rows) == min(len(names), HEAD_ROWS)
    if is_headed or (is_square and not any(row[at].strip("0.") for at, row in enumerate(rows))):
        # Only a table with no names, or a data frame's numbers for names, could be edges too.
        ends = table.choice(range(is_headed, len(names)))
        may_be_edges = ends in ([1, 2, 3], ["0", "1"], ["0", "1", "2"])
        raise InputError(
            "This looks like an adjacency matrix. List its edges as source, target and weight; or "
            "read it in Python, and pass it to cutbound.Graph.",
            option="columns" if may_be_edges else None,
            candidates=[(ends, "if each row is an edge")],
        )


def check_no_weights(table: Table) -> None:
    """No column is named as the weight, so no other may hold numbers."""
    numeric = [
        at
        for at, name in enumerate(table.names)
        if at not in table.roles.values() and not is_row_number(table, at) and plain(name) != "id"
        if 2 * sum(map(bool, map(NUMBER.fullmatch, table.first_cells(at))))
        > len(table.first_cells(at))
    ]
    if numeric:
        ends = list(table.roles.values())
        likely = [at for at in numeric if not _are_times(table.first_cells(at))][:3]
        choices = [
            (table.choice([*ends, at]), f"to weigh by {table.listed([at])}") for at in likely
        ]
        raise InputError(
            f"{table.listed(numeric, 'or')} may hold weights.",
            option="columns",
            candidates=[*choices, (table.choice(ends), "for no weights")],
        )


def check_third_column(table: Table, schema: Schema, *, is_read: bool) -> None:
    """A third column that no name calls a weight must look like one, and like nothing else."""
    positions = list(table.roles.values())
    if schema.roles["weight"].is_called(table.names[positions[2]]):
        return
    rows = table.head if table.is_sure or len(table.head) == 1 else table.head[1:]
    first, second, third = ([row[at] for row in rows if row[at]] for at in positions)
    as_weights = table.choice(positions), "if they are weights"
    if is_read and third and not any(NUMBER.fullmatch(c) or "inf" in c.lower() for c in third):
        fault = (
            f"The cells of {table.listed(positions[2:])}, such as {third[0][:40]}, are no weights."
        )
        choices = [(table.choice(positions[:2]), "to leave them out")]
    elif is_read and _are_times(third):
        fault = f"The numbers in {table.listed(positions[2:])}, such as {third[0]}, may be times."
        choices = [(table.choice(positions[:2]), "to leave them out"), as_weights]
    elif _numbers_rows(first, second, third):
        fault = f"The numbers in {table.listed(positions[:1])} may count the rows."
        choices = [
            (table.choice(positions[1:]), "if they do"),
            (as_weights[0], "if they are sources"),
        ]
    else:
        return
    raise InputError(fault, option="columns", candidates=choices)


def _are_times(cells: list[str]) -> bool:
    return all(map(_TIME.fullmatch, cells)) and not all(map(_ROUND.fullmatch, cells))


def _numbers_rows(first: list[str], second: list[str], third: list[str]) -> bool:
    """Whether the first column counts up, in what is no path, beside two that could be ends."""
    if not counts_rows(first) or len(set(third)) == 1:
        return False
    if not all(cell.isdecimal() and len(cell) < 20 for cell in second + third):
        return False
    steps = Counter(int(end) - int(row) for row, end in zip(first, second, strict=False))
    step, count = steps.most_common(1)[0]
    return step == 0 or 2 * count <= len(first)


def check_first_edge(cells: Cells) -> None:
    """Under no known header, the first row must look like the others."""
    table = cells.table
    first, *others = ([row[at] for at in table.roles.values()] for row in table.head)
    source, target = map(literal, first[:2])
    if first == ["0", "1", "2"][: len(first)]:
        # So a data frame without names heads its columns. It writes no comments, and seldom spaces.
        is_like_frame = table.sep != " " and not table.title
        if is_like_frame or cells.find(f"turn > 0 AND source = {source} AND target = {target}"):
            raise table.header_or_row(_AN_EDGE)
        log.info("Took the first row (%s) for an edge, not a header.", ", ".join(first))
    is_numeric = NUMBER.fullmatch("".join(first[2:])) or all(map(NUMBER.fullmatch, first[:2]))
    if is_numeric or any({*first[:2]} & {*row[:2]} for row in others):
        return
    if not cells.find(" OR ".join(f"turn > 0 AND {end} IN ({source}, {target})" for end in ENDS)):
        raise table.header_or_row(_AN_EDGE)


def check_not_counts(cells: Cells, n_rows: int) -> None:
    """In the first row, one number may count the other rows, and the rest their vertices."""
    first = [cells.table.head[0][at] for at in cells.table.roles.values()]
    if n_rows < 3 or not all(text.isdecimal() and len(text) < 20 for text in first):
        return
    numbers = list(map(int, first))
    if (n_edges := next((n for n in numbers if n_rows - 1 in (n, 2 * n)), None)) is None:
        return
    numbers.remove(n_edges)
    ends = cells.rows.limit(n_rows, offset=1).project("unnest([source, target]) AS id")
    ((n_ids, highest),) = ends.aggregate(
        "count(DISTINCT id), max(try_cast(id AS BIGINT))"
    ).fetchall()
    if len(set(numbers)) == 1 and (n_ids == numbers[0] or max(n_ids, highest or 0) <= numbers[0]):
        raise cells.table.header_or_row(_AN_EDGE, "a header with the counts of vertices and edges,")
