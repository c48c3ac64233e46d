"""The ids, ends and weights in a table of edges."""

import numpy as np

from .._kernels.orders import renumber, stable_order
from .._typing import Array
from ..graph.values import factorize, joined
from .layout import EDGES, NUMBER
from .tables import Table


def edges_in(table: Table) -> tuple[Array, list[Array]]:
    """The sorted ids, and the columns of the edges with positions in place of ids."""
    for role in table.roles:
        table.require_filled(role)
    _check_first_edge(table)
    weight = f", {_weight_expression(table)} AS weight" if "weight" in table.roles else ""
    if table.is_integer("source") and table.is_integer("target"):
        columns = table.sql.execute(f"SELECT source, target{weight} FROM cells").fetchnumpy()
        sources, targets, *weights = map(np.asarray, columns.values())
        ids, places = factorize(joined(sources, targets), "Vertex ids")
        if table.layout is not None:
            ids, ranks = _as_sorted_text(ids)
            renumber(places, ranks)
        return ids, [*places.reshape(2, -1), *weights]
    table.sql.execute(
        """CREATE TABLE ids AS SELECT id, (row_number() OVER (ORDER BY id) - 1)::INTEGER AS place
        FROM (SELECT source::VARCHAR AS id FROM cells UNION SELECT target::VARCHAR FROM cells)"""
    )
    ids = np.asarray(table.sql.execute("SELECT id FROM ids ORDER BY place").fetchnumpy()["id"])
    turn = ", cells.rowid AS turn" if weight else ""
    columns = table.sql.execute(
        f"""SELECT tail.place AS tail, head.place AS head{weight}{turn} FROM cells
        JOIN ids AS tail ON tail.id = source::VARCHAR
        JOIN ids AS head ON head.id = target::VARCHAR"""
    ).fetchnumpy()
    # Parallel floats must add up in one order, or results could differ from run to run.
    order = stable_order(np.asarray(columns.pop("turn"))) if weight else slice(None)
    return ids, [np.asarray(column)[order] for column in columns.values()]


def _check_first_edge(table: Table) -> None:
    """The first row is an edge if it has a weight, if an end recurs, or if all ids are numbers."""
    if table.layout is None or table.layout.is_sure or table.is_integer("source"):
        return
    rowid, source, target, *weight = table.find("true") or ()
    if weight and NUMBER.fullmatch(str(weight[0])):
        return
    recurs = "rowid > $1 AND (source IN ($2, $3) OR target IN ($2, $3))"
    has_words = "NOT regexp_full_match(source || target, '\\d+')"
    if not table.find(recurs, rowid, source, target) and table.find(has_words):
        raise table.header_or_row(EDGES)


def _as_sorted_text(numbers: Array) -> tuple[Array, Array]:
    """Ascending whole numbers from 0 as text, in the order of text; and the rank there of each."""
    powers = 10 ** np.arange(19, dtype=np.uint64)
    unsigned = numbers.astype(np.uint64)
    padded = unsigned * powers[18 - np.searchsorted(powers[1:], unsigned, side="right")]
    order, ranks = np.argsort(padded, kind="stable"), np.empty(len(numbers), np.int32)
    ranks[order] = np.arange(len(numbers))
    return np.fromiter(map(repr, numbers[order].tolist()), object, len(numbers)), ranks


def _weight_expression(table: Table) -> str:
    """SQL for the weights as numbers: integers if all are written so, or else floats."""
    if table.is_integer("weight"):
        return "weight"
    if table.type_of("weight") in ("FLOAT", "DOUBLE"):
        return "weight::DOUBLE"

    def complain(condition: str, fault: str) -> None:
        if row := table.find(condition):
            raise ValueError(f"The weight {row[-1]} on {table.place(row[0])} {fault}")

    text = "weight::VARCHAR"
    if not table.find(f"NOT regexp_full_match({text}, '[-+]?\\d+')"):
        complain(f"try_cast({text} AS BIGINT) IS NULL", "is above 2^62. Add a decimal point.")
        return f"{text}::BIGINT"
    number = f"try_cast(replace({text}, ',', '.') AS DOUBLE)"
    complain(f"{number} IS NULL OR isnan({number})", "is not a plain number.")
    complain(f"isinf({number}) AND {text} NOT ILIKE '%inf%'", "is too large for a float.")

    # Where semicolons separate the cells a comma is the decimal mark, and elsewhere a point is.
    has_decimal_comma = table.layout is not None and table.layout.sep == ";"
    usual, other = ",." if has_decimal_comma else ".,"
    grouped = f"regexp_full_match({text}, '[1-9]\\d?\\d?[{other}]\\d\\d\\d')"
    if table.find(f"contains({text}, '{usual}')") or not table.find(
        f"contains({text}, '{other}') AND NOT {grouped}"
    ):
        complain(
            grouped, "may have a decimal mark or a thousands separator. Remove it, or add a 0."
        )
    return number
