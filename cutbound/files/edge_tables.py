"""The ids, ends and weights in a table of edges."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from .._kernels.orders import stable_order
from .._typing import Array
from ..errors import InputError, WrongType
from ..graph.attributes import Weight
from ..graph.edge_list import EdgeList
from ..graph.ids import numeric_order
from ..graph.values import factorize, joined
from .edge_cells import Cells, loaded
from .edge_doubts import check_columns, check_first_edge
from .missing import STAND_INS, Missing, missing_among
from .roles import advice
from .schemas import EDGES, Role, Schema, plain
from .spelling import check_ids
from .tables import Reading, TextTable, log, open_table
from .vertex_lists import reordered

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

TEXT_ENDS = "SELECT source::VARCHAR AS id FROM cells UNION SELECT target::VARCHAR FROM cells"
# Among fewer ids, a code as short as NA or -1 is an id like any other.
_IDS_FOR_SHORT_STAND_INS = 20


def read_edge_table(
    file: Path, reading: Reading, weight: Weight = None, missing: Missing = None
) -> EdgeList:
    """The edges as listed, between vertices that are in the order of their ids."""
    with edge_cells(file, reading, weight) as (cells, weights):
        table, are_numbered = cells.table, cells.has_numbered_ends
        ids, columns, stand_ins = (_numbered if are_numbered else _named)(cells, weights)
    if absent := absent_ids(ids, stand_ins, missing):
        ids, columns = _without(absent, ids, columns)
    table.say_roles(file)
    edges = EdgeList(columns[0], columns[1], columns[2] if weights else None, len(ids), ids)
    if are_numbered:
        return edges
    check_ids(ids.tolist(), file)
    order = numeric_order(ids)
    return edges if order is None else reordered(edges, order)


@contextmanager
def edge_cells(
    file: Path, reading: Reading, weight: Weight, settings: str = ""
) -> Iterator[tuple[Cells, str]]:
    """The checked cells, and what to add to a SELECT for their weights, if they have any."""
    with open_table(file, _schema_for(weight), reading) as table:
        if not reading.columns:
            check_columns(table, doubt_weights=weight is None)
        if weight is False:
            table = replace(table, roles={end: table.roles[end] for end in ("source", "target")})
        with loaded(table, settings) as cells:
            check_first_edge(cells)
            has_weights = "weight" in table.roles
            yield cells, f", {_weight_expression(cells)} AS weight" if has_weights else ""


def absent_ids(ids: Array, stand_ins: list[str], missing: Missing) -> set[str]:
    """The ids that stand for no vertex."""
    if len(ids) < _IDS_FOR_SHORT_STAND_INS:
        stand_ins = [word for word in stand_ins if len(word) > 2]
    return missing_among(map(str, ids), stand_ins, missing, "vertex")


def _schema_for(weight: Weight) -> Schema:
    if weight is None:
        return EDGES
    if weight is not False and not isinstance(weight, str):
        raise WrongType(f"weight= must be a column's name or False, not {weight!r}.")
    roles = EDGES.roles | {"weight": Role(plain(weight or ""))}
    return EDGES._replace(roles=roles, n_required=3 if weight else 2, n_unnamed=2 if weight else 3)


def _numbered(cells: Cells, weights: str) -> tuple[Array, list[Array], list[str]]:
    """The sorted ids; the columns, with positions for ids; and the ids that may mean none."""
    query = f"SELECT source, target{weights} FROM cells"
    columns = cells.plain.columns if cells.plain else cells.sql.execute(query).fetchnumpy()
    sources, targets, *rest = map(np.asarray, columns.values())
    ids, places = factorize(joined(sources, targets), "Vertex ids")
    stand_ins = ["-1"] if ids[0] == -1 else []
    if isinstance(cells.table, TextTable):
        ids = np.fromiter(map(repr, ids.tolist()), object, len(ids))
    return ids, [*places.reshape(2, -1), *rest], stand_ins


def _named(cells: Cells, weights: str) -> tuple[Array, list[Array], list[str]]:
    """As `_numbered`, in the order of text."""
    if cells.plain and cells.plain.ids is not None:
        ids, columns = cells.plain.ids, list(cells.plain.columns.values())
    else:
        ids, columns = ranked_texts(cells.sql, f"({TEXT_ENDS})"), placed_texts(cells.sql, weights)
    return ids, columns, stand_ins_among(ids)


def ranked_texts(sql: "DuckDBPyConnection", source: str) -> Array:
    """Make the table `ids` from distinct ids, and return them sorted."""
    sql.execute(
        f"""CREATE TABLE ids AS SELECT id, (row_number() OVER (ORDER BY id) - 1)::INTEGER AS place
        FROM {source}"""
    )
    return np.asarray(sql.execute("SELECT id FROM ids ORDER BY place").fetchnumpy()["id"])


def stand_ins_among(ids: Array) -> list[str]:
    """Those of some sorted texts that may mean none. -1 does unless others are negative too."""
    signed = ids[slice(*np.searchsorted(ids, np.array(["-", "."], object)))].tolist()
    words = compress(ids, map(STAND_INS.__contains__, map(str.lower, ids)))
    return [*words, *(signed if signed == ["-1"] else ())]


def placed_texts(sql: "DuckDBPyConnection", weights: str) -> list[Array]:
    """The columns of `cells`, with each end's place in `ids`."""
    turn = ", cells.rowid AS turn" if weights else ""
    columns = sql.execute(
        f"""SELECT tail.place AS tail, head.place AS head{weights}{turn} FROM cells
        JOIN ids AS tail ON tail.id = source::VARCHAR
        JOIN ids AS head ON head.id = target::VARCHAR"""
    ).fetchnumpy()
    # Parallel floats must add up in one order, or results could differ from run to run.
    order = stable_order(np.asarray(columns.pop("turn"))) if weights else slice(None)
    return [np.asarray(column)[order] for column in columns.values()]


def _without(absent: set[str], ids: Array, columns: list[Array]) -> tuple[Array, list[Array]]:
    """A row with a missing end is no edge, but its other end is still a vertex."""
    is_kept = np.array([str(name) not in absent for name in ids.tolist()])
    place, is_edge = np.cumsum(is_kept) - 1, is_kept[columns[0]] & is_kept[columns[1]]
    tails, heads, *weights = (column[is_edge] for column in columns)
    log.info("Left out %s rows that have a missing end.", f"{len(is_edge) - len(tails):,}")
    return ids[is_kept], [place[tails], place[heads], *weights]


def _weight_expression(cells: Cells) -> str:
    """SQL for the weights as numbers: integers if all are written so, or else floats."""
    if cells.is_integer("weight"):
        return "weight"
    if cells.type_of("weight") in ("FLOAT", "DOUBLE"):
        return "weight::DOUBLE"

    def complain(condition: str, fault: str) -> None:
        if row := cells.find(condition):
            raise InputError(f"The weight {row[-1]} on {cells.place(row[0])} {fault}")

    text, ends = "weight::VARCHAR", list(cells.table.roles.values())[:2]
    no_weights = f"To read no weights, pass {advice(cells.table.names, ends)}."
    if not cells.find(f"NOT regexp_full_match({text}, '[-+]?\\d+')"):
        complain(f"try_cast({text} AS BIGINT) IS NULL", "is above 2^62. Add a decimal point.")
        return f"{text}::BIGINT"
    number = f"try_cast(replace({text}, ',', '.') AS DOUBLE)"
    complain(f"{number} IS NULL OR isnan({number})", f"is not a plain number. {no_weights}")
    complain(f"isinf({number}) AND {text} NOT ILIKE '%inf%'", "is too large for a float.")

    # Where semicolons separate the cells a comma is the decimal mark, and elsewhere a point is.
    has_decimal_comma = isinstance(cells.table, TextTable) and cells.table.layout.sep == ";"
    usual, other = ",." if has_decimal_comma else ".,"
    grouped = f"regexp_full_match({text}, '[1-9]\\d?\\d?[{other}]\\d\\d\\d')"
    if cells.find(f"contains({text}, '{usual}')") or not cells.find(
        f"contains({text}, '{other}') AND NOT {grouped}"
    ):
        complain(
            grouped, "may have a decimal mark or a thousands separator. Remove it, or add a 0."
        )
    return number
