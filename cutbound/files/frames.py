"""Data frames, whose columns get their roles as those of a file do."""

from dataclasses import replace
from typing import Any

import numpy as np

from .._typing import Array
from ..errors import InputError
from ..graph.container import Graph
from ..graph.values import as_column, is_missing
from ..labels.sheet import Sheet
from .missing import is_no_answer
from .roles import Columns, assign_roles, sheet_roles
from .schemas import LABELS, Schema
from .tables import HEAD_ROWS
from .writers import as_text


def frame_sheet(frame: Any, graph: Graph, name: str) -> Sheet:
    """The rows of a frame that was passed as the argument `name`."""
    try:
        cells = label_columns(frame)
    except ValueError as error:
        # No option of the caller's could settle it.
        fault = str(error).partition(" Say which")[0]
        raise InputError(f"{name}: {fault} Keep one column for each, as node and label.") from None
    if "node" not in cells:
        raise InputError(f"{name} has no column node. Add one, or pass the column of labels alone.")
    # A frame holds as floats the whole numbers of any column that has had a blank.
    cells = {role: _as_typed(column) for role, column in cells.items()}
    is_filled = ~np.logical_and.reduce([is_missing(column) for column in cells.values()])
    sheet = Sheet.of({role: column[is_filled] for role, column in cells.items()}, graph.n)
    words = {word for word in sheet.answers().values() if isinstance(word, str)}
    if word := min(filter(is_no_answer, words), default=None):
        raise InputError(
            f"In {name}, {word!r} may stand for no label. To leave it out, replace it with None. "
            "To keep it, pass a mapping from vertex to class."
        )
    sheet = replace(sheet, nodes=graph.ids_at(graph.positions(sheet.nodes)))
    return Sheet.joined([sheet])


def _as_typed(column: Array) -> Array:
    if column.dtype.kind != "f":
        return column
    numbers = [None if number != number else number for number in column.tolist()]
    if not all(number is None or number.is_integer() for number in numbers):
        return column
    return as_column([None if number is None else int(number) for number in numbers], "column")


def label_columns(frame: Any, columns: Columns = ()) -> dict[str, Array]:
    """The columns node and label and, in a drawn sheet, those that tell how it was drawn."""
    arrays, roles = frame_roles(frame, LABELS, columns)
    cells = list(arrays.values())
    return {role: cells[at] for role, at in sheet_roles(list(arrays), roles).items()}


def frame_roles(
    frame: Any, schema: Schema, columns: Columns = ()
) -> tuple[dict[str, Array], dict[str, int]]:
    """The frame's columns, and the position among them of each role.

    The index holds the nodes if no column could, or if `columns` names only the label.
    """
    columns = [columns] if isinstance(columns, str) else list(columns)
    arrays = {str(name): as_column(frame[name], str(name)) for name in frame.columns}
    index = getattr(frame, "index", None)
    if index is not None and index.nlevels == 1:
        if index.name is not None and schema.roles["node"].is_named_by(str(index.name)):
            arrays = {str(index.name): as_column(index, "index")} | arrays
        if len(columns) == schema.n_required - 1 > 0:
            arrays["index"], columns = as_column(index, "index"), ["index", *columns]
        elif not columns and _is_keyed_by(index, arrays, schema):
            arrays = {"node": as_column(index, "index")} | arrays
    head = list(zip(*(as_text(column[:HEAD_ROWS]) for column in arrays.values()), strict=True))
    return arrays, assign_roles(list(arrays), head, schema, columns)


def _is_keyed_by(index: Any, arrays: dict[str, Array], schema: Schema) -> bool:
    """An index that only counts the rows yields to a spare column that could hold ids."""
    node, *others = schema.roles.values()
    if any(map(node.is_named_by, arrays)):
        return False
    rivals = [
        name
        for name, column in arrays.items()
        if not any(role.could_be(name) for role in others)
        and column.dtype.kind not in "bf"
        and len(set(as_text(column))) == len(column)
    ]
    if not rivals or index.name is not None or as_column(index, "index").dtype.kind not in "iu":
        return True
    if index.tolist() == list(range(len(index))):
        return False
    raise InputError(
        f"The nodes could be in the frame's index or in {rivals[0]}. Call that column node, or "
        'name the index with rename_axis("node").'
    )
