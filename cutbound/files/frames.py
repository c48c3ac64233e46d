"""Data frames, whose columns get their roles as those of a file do."""

from typing import Any

from .._typing import Array
from ..errors import InputError
from ..graph.values import as_column
from .roles import Columns, assign_roles
from .schemas import Schema
from .tables import HEAD_ROWS
from .writers import as_text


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
