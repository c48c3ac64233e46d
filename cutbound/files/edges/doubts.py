"""What in a table of edges may be no edge at all: a matrix, row numbers, times, or a header."""

import re
from collections import Counter

from ...errors import InputError
from ..database import literal
from ..numbers import NUMBER
from ..spelling import usual_form
from ..tables import Role, Schema, Table, log, plain
from ..tables.roles import are_distinct, counts_rows, is_row_number
from ..tables.table import HEAD_ROWS
from .cells import ENDS, Cells

_AN_EDGE = "an edge"
_MOST_RATINGS = 10  # so many small weights may equal ids by chance
# A year or a date like 19991231; or seconds since 1970, or their thousandths, from 1990 or so.
_TIME = re.compile(
    r"(19\d\d|20[0-3]\d)([01]\d[0-3]\d)?(\.0)?|([6-9]|1\d|2[01])\d{8}(\d{3}){0,3}([.,]\d+)?"
)
_ROUND = re.compile(r"(\d\d00|\d+0{5})(\.0)?")  # such as 2000, which is likelier a weight
_AMOUNT = Role(
    "",
    "amount cost count counts distance freq frequency length n num rating score size strength sum "
    "total value w weight wt",
)


def check_not_matrix(table: Table, schema: Schema) -> None:
    """Refuse a table whose rows are headed as its columns are, or a square like a matrix's."""
    names = table.names
    is_headed = len(names) > 2 and [row[0] for row in table.head] == names[1 : HEAD_ROWS + 1]
    columns = [at for at in range(1 if is_headed else 0, len(names)) if at != table.index]
    if is_headed or (not any(map(schema.knows, names)) and _is_square(table, columns)):
        ends = table.choice(columns)
        may_be_edges = ends == ["0", "1"] or (len(ends) == 3 and (not is_headed or "0" in ends))
        raise InputError(
            "This looks like an adjacency matrix. List its edges as source, target and weight; or "
            "read it in Python, and pass it to cutbound.Graph.",
            option="columns" if may_be_edges else None,
            candidates=[(ends, "if each row is an edge")],
        )


def _is_square(table: Table, columns: list[int]) -> bool:
    """Whether there is a row for each column, with a diagonal of zeros or with symmetry."""
    if len(columns) < 3 or len(table.head) != min(len(columns), HEAD_ROWS):
        return False
    rows = [tuple(row[at] for at in columns[:HEAD_ROWS]) for row in table.head]
    is_symmetric = rows == list(zip(*rows, strict=True))
    return is_symmetric or not any(row[at].strip("0.") for at, row in enumerate(rows))


def check_not_lists(table: Table) -> None:
    """Refuse a table with a vertex at one end of each row, and a list of them at the other."""
    lists = [table.roles[end] for end in ENDS if _are_lists(table.first_cells(table.roles[end]))]
    if len(lists) == 1:
        raise InputError(
            f"The cells of {table.listed(lists)} are lists. Give each edge a row of its own, as "
            "a data frame's explode does."
        )


def _are_lists(cells: list[str]) -> bool:
    are_bracketed = all(cell.startswith("[") and cell.endswith("]") for cell in cells)
    return are_bracketed and any(" " in cell or "," in cell for cell in cells)


def check_no_weights(table: Table) -> None:
    """In a table with no column of weights, ask about any spare column that is mostly numbers."""
    numeric = [
        at
        for at, name in enumerate(table.names)
        if at not in table.roles.values() and not is_row_number(table, at) and plain(name) != "id"
        if name not in table.partition or _AMOUNT.could_be(name)
        if 2 * sum(map(bool, map(NUMBER.fullmatch, table.first_cells(at))))
        > len(table.first_cells(at))
    ]
    if numeric:
        ends = list(table.roles.values())
        cells = {at: table.first_cells(at) for at in numeric}
        likely = [at for at in numeric if not (_are_times(cells[at]) or counts_rows(cells[at]))]
        choices = [
            (table.choice([*ends, at]), f"to weigh by {table.listed([at])}") for at in likely[:3]
        ]
        raise InputError(
            f"{table.listed(numeric, 'or')} may hold weights.",
            option="columns",
            candidates=[*choices, (table.choice(ends), "for no weights")],
        )


def check_index_is_no_end(table: Table, schema: Schema) -> None:
    """Ask about an index that was passed over, though it repeats and looks like the sources."""
    index, ends = table.index, list(table.roles.values())
    if index is None or index in ends or len(ends) != 2 or schema.knows(table.names[ends[0]]):
        return
    own, first, second = map(table.first_cells, [index, *ends])
    is_likelier = _n_shared(own, first) > 2 * _n_shared(first, second)
    if own != first and not are_distinct(table, index) and is_likelier:
        raise InputError(
            "The index repeats, so it may hold the sources of the edges.",
            option="columns",
            candidates=[
                (table.choice([index, *ends]), "if it does"),
                (table.choice(ends), "if it only numbers the rows"),
            ],
        )


def check_third_column(table: Table, schema: Schema, *, is_read: bool) -> None:
    """A third column that no name calls a weight must look like one, and like nothing else."""
    positions = list(table.roles.values())
    if schema.roles["weight"].is_called(table.names[positions[2]]):
        return
    first, second, third = map(table.first_cells, positions)
    if not table.is_sure and any(map(NUMBER.fullmatch, third[1:])) and not NUMBER.match(third[0]):
        first, second, third = first[1:], second[1:], third[1:]  # it may be a header
    names = [table.names[at] for at in positions]
    may_be_end = not _AMOUNT.could_be(names[2]) and _may_be_ends(names, first, second, third)
    choices = [(positions[:2], "to leave them out"), (positions, "if they are weights")]
    others = positions[1:], f"if the ends are {table.listed(positions[1:])}"
    cells = f"{table.listed(positions[2:])}, such as {''.join(third[:1])[:40]},"
    if is_read and third and not any(NUMBER.fullmatch(c) or "inf" in c.lower() for c in third):
        fault = f"The cells of {cells} are no weights."
        choices[1:] = [others] if may_be_end or not _n_shared(first, second) else []
        if _n_shared(second, third) > _n_shared(first, second):
            choices.reverse()
    elif is_read and _are_times(third[1:] or third):
        fault = f"The numbers in {cells} may be times."
    elif may_be_end:
        fault = f"The cells of {table.listed(positions[:1])} may count the rows, or be no vertices."
        choices = [others, (positions, "if they are sources")]
        as_weights = positions[1:] + positions[:1], "if they are weights"
        if _AMOUNT.could_be(names[0]) or _have_fractions(first):
            choices.insert(0, as_weights)
        elif all(map(NUMBER.fullmatch, first)) and len(set(first)) < len(first):
            choices.append(as_weights)
    else:
        return
    raise InputError(
        fault, option="columns", candidates=[(table.choice(own), case) for own, case in choices]
    )


def _are_times(cells: list[str]) -> bool:
    return all(map(_TIME.fullmatch, cells)) and not all(map(_ROUND.fullmatch, cells))


def _have_fractions(cells: list[str]) -> bool:
    return any(NUMBER.fullmatch(c) and not usual_form(c).lstrip("-").isdecimal() for c in cells)


def _may_be_ends(names: list[str], first: list[str], second: list[str], third: list[str]) -> bool:
    """Whether the last two of three columns could be the ends, rather than the first two."""
    kinds = {bool(NUMBER.fullmatch(cell)) for cell in second + third}
    if len(kinds) != 1 or _have_fractions(third):
        return False
    if _have_fractions(first) or _have_fractions(second):
        return True
    before, after = _n_shared(first, second), _n_shared(second, third)
    is_key = len(set(first)) == len(first)
    if names[0][:-1] != names[1][:-1]:  # unlike u and v, user1 and user2, or no names
        return is_key or after >= before
    is_likelier = after > before and 4 * after >= len(set(second))
    if is_key:
        return len(set(third)) > 1 and (is_likelier or _is_index(first, second))
    return is_likelier and after > 2 * before + _MOST_RATINGS


def _n_shared(cells: list[str], others: list[str]) -> int:
    """How many values two columns share. The two ends of the edges tend to share many."""
    return len(set(cells) & set(others))


def _is_index(first: list[str], second: list[str]) -> bool:
    """Whether the first column rises, for too long to be chance, in what is no path."""
    if len(first) < 5 or not all(cell.isdecimal() and len(cell) < 20 for cell in first + second):
        return False
    rows = list(map(int, first))
    steps = Counter(int(end) - row for row, end in zip(rows, second, strict=False))
    step, count = max(steps.items(), key=lambda item: item[1], default=(0, 0))
    return rows == sorted(rows) and (step == 0 or 2 * count <= len(rows))


def is_total(table: Table, word: str) -> bool:
    """Whether a word such as All is at both ends of some row, as a grand total is."""
    condition = " AND ".join(f"{end}::VARCHAR = {literal(word)}" for end in ENDS)
    for part in table.parts:
        with part.relation() as rows:
            if Cells(part, rows).find(condition):
                return True
    return False


def check_first_edge(cells: Cells) -> None:
    """Under no known header, the first row must look like the others."""
    table = cells.table
    first, *others = ([row[at] for at in table.roles.values()] for row in table.head)
    source, target = map(literal, first[:2])
    if table.head[0] == list(map(str, range(len(table.names)))):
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
    """Ask about a first row whose numbers could count the other rows and their vertices."""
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
