"""What in an edge list may be no edge at all: a row number, a time, counts, or a header."""

from collections import Counter
from typing import Any

from ..errors import InputError
from .edge_cells import Cells
from .roles import advice, cells_at, counts_rows, listed
from .schemas import EDGES, plain
from .tables import Table, TextTable, log
from .text import NUMBER

# From 1990 to 2040: in seconds and their thousandths since 1970, as years, and as 19900101.
_TIMES = [(6.3e8 * 1000**power, 2.2e9 * 1000**power) for power in range(4)]
_TIMES += [(1900, 2040), (19000101, 20401231)]
_FEW_ROWS = 20


def check_columns(table: Table, *, doubt_weights: bool) -> None:
    """A third column that no name calls a weight must look like one, and like nothing else."""
    if "weight" not in table.roles:
        return
    positions, names = list(table.roles.values()), table.names
    if plain(names[positions[2]]) in EDGES.roles["weight"].names.split():
        return
    rows = table.head if table.is_sure or len(table.head) == 1 else table.head[1:]
    sources, targets, weights = (cells_at(rows, at) for at in positions)
    first, third = (listed(names, [at]) for at in positions[::2])
    as_weights, as_ends = advice(names, positions), advice(names, positions[:2])
    if (
        doubt_weights
        and weights
        and not any(NUMBER.fullmatch(cell) or "inf" in cell.lower() for cell in weights)
    ):
        raise InputError(
            f"The cells of {third}, such as {weights[0][:40]}, are no weights. To leave them out, "
            f"pass {as_ends}"
            + ("." if table.is_sure else ", and header=True if there is a header.")
        )
    if doubt_weights and _are_times(weights):
        raise InputError(
            f"The numbers in {third}, such as {weights[0]}, may be times or weights. Pass "
            f"{as_ends} to leave them out, or {as_weights} to read them as weights."
        )
    if _numbers_rows(sources, targets, weights):
        raise InputError(
            f"The numbers in {first} may count the rows, or be sources. Pass "
            f"{advice(names, positions[1:])} to leave them out, or {as_weights} to read them."
        )


def _are_times(cells: list[str]) -> bool:
    if not cells or not all(map(NUMBER.fullmatch, cells)):
        return False
    numbers = [float(cell.replace(",", ".")) for cell in cells]
    return any(
        low <= min(numbers) and max(numbers) <= high and any(n % _round(high) for n in numbers)
        for low, high in _TIMES
    )


def _round(highest: float) -> int:
    """Weights such as 2000 or 1500000000 are too round for times."""
    return 100 if highest < 1e4 else 100_000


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
    """Under no header, the first row must look like the others."""
    table = cells.table
    if table.is_sure:
        return
    rowid, *first = cells.find("true") or ()
    texts = [table.head[0][at] for at in table.roles.values()]
    (n_others,) = cells.sql.execute("SELECT count(*) - 1 FROM cells").fetchone() or ()
    if _are_counts(cells, rowid, texts, n_others):
        raise table.header_or_row(EDGES.row, "a header with the counts of vertices and edges,")
    # A data frame without names heads its columns 0, 1 and 2.
    are_positions = texts == ["0", "1", "2"][: len(texts)]
    if are_positions and _may_head_a_frame(cells, rowid, first, n_others):
        raise table.header_or_row(EDGES.row)
    if are_positions:
        log.info("Took %s (%s) for an edge, not a header.", table.place(0), ", ".join(texts))
    elif cells.is_integer("source") or NUMBER.fullmatch("".join(texts[2:])):
        return
    if _recurs(cells, rowid, first):
        return
    has_words = "NOT regexp_full_match(source::VARCHAR || target::VARCHAR, '\\d+')"
    if cells.find(has_words):
        raise table.header_or_row(EDGES.row)


def _recurs(cells: Cells, rowid: int, first: list[Any]) -> bool:
    """Whether an end of the first row is an end of another."""
    condition = "rowid > $1 AND (source IN ($2, $3) OR target IN ($2, $3))"
    return cells.find(condition, rowid, *first[:2]) is not None


def _may_head_a_frame(cells: Cells, rowid: int, first: list[Any], n_others: int) -> bool:
    """Most lists that are split by spaces, or have comments on top, do start with the edge 0 1."""
    if cells.find("rowid > $1 AND source = $2 AND target = $3", rowid, *first[:2]):
        return True
    table = cells.table
    if n_others <= _FEW_ROWS or not isinstance(table, TextTable):
        return False
    weights = cells_at(table.head[1:], table.roles["weight"]) if "weight" in table.roles else []
    return (
        (table.layout.sep != " " and table.layout.first_line == 1)
        or (bool(weights) and all("." in cell for cell in weights))
        or not _recurs(cells, rowid, first)
    )


def _are_counts(cells: Cells, rowid: int, texts: list[str], n_others: int) -> bool:
    """Whether one number counts the other rows, and the rest could count their vertices."""
    if n_others < 2 or not all(text.isdecimal() and len(text) < 20 for text in texts):
        return False
    numbers = list(map(int, texts))
    n_edges = next((n for n in numbers if n_others in (n, 2 * n)), None)
    if n_edges is None:
        return False
    numbers.remove(n_edges)
    counts = cells.sql.execute(
        """SELECT count(DISTINCT id), coalesce(max(try_cast(id AS BIGINT)), 0) FROM
        (SELECT unnest([source::VARCHAR, target::VARCHAR]) AS id FROM cells WHERE rowid > ?)""",
        [rowid],
    )
    n_ids, highest = counts.fetchall()[0]
    return len(set(numbers)) == 1 and (n_ids == numbers[0] or max(n_ids, highest) <= numbers[0])
