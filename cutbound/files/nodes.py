"""Node tables: every vertex, with or without an edge, and what is known about it."""

import os
from typing import Any, NamedTuple

import numpy as np

from .._typing import Array, PathLike
from ..errors import InputError
from ..graph.values import as_column, is_missing, shown
from .frames import frame_roles
from .roles import Columns, is_row_number
from .schemas import NODES
from .spelling import check_ids
from .streams import naming
from .tables import Reading, open_table


class NodeTable(NamedTuple):
    """A node table, as `read_node_table` gives it and ``nodes=`` takes it.

    Attributes
    ----------
    ids
        The vertices, in the table's order.
    columns
        Its other columns, by name.

    Examples
    --------
    >>> import numpy as np
    >>> NodeTable(np.array(["a", "b"]), {"age": np.array([31, 45])}).columns["age"].tolist()
    [31, 45]
    """

    ids: Array
    columns: dict[str, Array]


def read_node_table(
    path: PathLike,
    *,
    sep: str | None = None,
    header: bool | int | None = None,
    columns: Columns = (),
    encoding: str | None = None,
    worksheet: str | None = None,
) -> NodeTable:
    """Read a table with one row per vertex, for the `nodes` of `read_graph`.

    Parameters
    ----------
    path, sep, header, encoding, worksheet
        As in `read_graph`.
    columns
        The column of ids, by name or by number from 1.

    Returns
    -------
    NodeTable
        Cells stay as typed, with None for a blank. A Parquet file keeps its types.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = (file := pathlib.Path(folder, "nodes.csv")).write_text("city,id\\nOslo,007\\n")
    ...     read_node_table(file)
    NodeTable(ids=array(['007'], dtype=object), columns={'city': array(['Oslo'], dtype=object)})
    """
    reading = Reading(sep, header, columns, encoding, worksheet)
    with naming(path) as file, open_table(file, NODES, reading) as table:
        at = table.roles["node"]
        if not table.is_sure and not table.head[0][at].isdecimal():
            raise table.header_or_row(NODES.row)
        cells = table.read(range(len(table.names)))
        if not cells[at]:
            raise InputError("The table has no rows.")
        if None in cells[at]:
            raise InputError(f"{table.place(cells[at].index(None)).capitalize()} has no node.")
        others = {}
        for position, name in enumerate(table.names):
            is_spare = position == at or (not name and is_row_number(table.names, position))
            if not is_spare and (name or any(cells[position])):
                name = name or f"column {position + 1}"
                while name in others:
                    name = f"{name} ({position + 1})"
                others[name] = as_column(cells[position], name)
        check_ids([node for node in cells[at] if isinstance(node, str)], file)
        table.say_roles(file)
        return _checked(as_column(cells[at], "ids"), others)


def as_node_table(nodes: Any, encoding: str | None = None) -> NodeTable:
    """From a path, a `NodeTable`, a data frame or a list of ids."""
    if isinstance(nodes, NodeTable):
        return nodes
    if isinstance(nodes, str | os.PathLike):
        try:
            return read_node_table(nodes, encoding=encoding)
        except ValueError as error:
            hint = " A node table's options go to read_node_table, whose result nodes= takes."
            raise InputError(f"{error}{hint * ('=' in str(error))}") from None
    if not hasattr(nodes, "columns"):
        return _checked(as_column(nodes, "nodes"), {})
    columns, roles = frame_roles(nodes, NODES)
    return _checked(columns.pop(list(columns)[roles["node"]]), columns)


def _checked(ids: Array, columns: dict[str, Array]) -> NodeTable:
    if is_missing(ids).any():
        raise InputError(f"Row {np.argmax(is_missing(ids)) + 1} of the node table has no node.")
    last_row = dict(zip(ids.tolist(), range(len(ids)), strict=True))
    if len(last_row) < len(ids):
        row = next(row for row, node in enumerate(ids.tolist()) if last_row[node] != row)
        raise InputError(f"The node {shown(ids, row)} has two rows. List each vertex once.")
    return NodeTable(ids, columns)
