"""Predictions from a file or a data frame, under one set of rules for their columns."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from .._typing import Array, PathLike
from ..errors import InputError
from ..graph.container import Graph
from ..graph.edge_list import EdgeList
from ..graph.values import factorize
from .frames import frame_roles
from .label_tables import check_one_label_each
from .missing import STAND_INS
from .roles import Columns
from .schemas import PREDICTIONS
from .spelling import in_one_coding, warn_of_odd_classes
from .streams import naming
from .tables import Reading, open_table
from .writers import as_text

_WORDS_FOR_NO = {"false", "0", "0.0", "no", "n", "f", "", "none", "nan", "<na>"}


@dataclass(frozen=True)
class PredictionTable:
    """Predictions, as `read_predictions` gives them and `audit` takes them.

    Attributes
    ----------
    columns
        The columns node and label and, if present, the masks given and skipped, and confidence.
        ``table["label"]`` gives one of them.

    Examples
    --------
    >>> PredictionTable({"node": np.array(["a"]), "label": np.array(["red"])})["label"].tolist()
    ['red']
    """

    columns: dict[str, Array]

    def __getitem__(self, name: str) -> Array:
        return self.columns[name]

    @cached_property
    def vertices(self) -> Graph:
        """A graph of the nodes alone. It is kept, as its map of ids is slow to make."""
        nowhere, nodes = np.empty(0, np.int32), self["node"].copy()
        return Graph.of_edge_list(EdgeList(nowhere, nowhere, None, len(nodes), nodes))


def read_predictions(
    path: PathLike,
    *,
    sep: str | None = None,
    header: bool | int | None = None,
    columns: Columns = (),
    encoding: str | None = None,
    worksheet: str | None = None,
) -> PredictionTable:
    """Read a class for every vertex, for `audit`.

    Parameters
    ----------
    path
        A table of node and label, and perhaps given, confidence and skipped.
    sep, header, columns, encoding, worksheet
        As in `read_graph`.

    Returns
    -------
    PredictionTable
        Its nodes and labels are text.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = (file := pathlib.Path(folder, "p.csv")).write_text("id,class,confidence\\n7,a,1\\n")
    ...     read_predictions(file)["confidence"]
    array([1.])
    """
    reading = Reading(sep, header, columns, encoding, worksheet)
    with naming(path) as file, open_table(file, PREDICTIONS, reading) as table:
        cells = dict(zip(table.roles, table.read(list(table.roles.values())), strict=True))
        if not cells["node"]:
            raise InputError("The table has no rows.")
        for role in "node", "label":
            if None in cells[role]:
                raise InputError(
                    f"{table.place(cells[role].index(None)).capitalize()} has no {role}."
                )
            cells[role] = list(map(str, cells[role]))
        cells["label"] = in_one_coding(cells["label"])
        if not table.is_sure and cells["label"].count(cells["label"][0]) == 1:
            raise table.header_or_row(PREDICTIONS.row)
        warn_of_odd_classes(set(cells["label"]), file)
        found = _typed({role: np.fromiter(column, object) for role, column in cells.items()})
        predictions = PredictionTable(found)
        if len(predictions.vertices.position_of) < len(cells["node"]):
            check_one_label_each(table, cells["node"], cells["label"])
            predictions = PredictionTable(_each_node_once(found))
        table.say_roles(file, {role: table.roles[role] for role in found})
    return predictions


def prediction_columns(frame: Any, columns: Columns = ()) -> dict[str, Array]:
    """The columns of a `PredictionTable`, from one or from a data frame."""
    if isinstance(frame, PredictionTable):
        return frame.columns
    arrays, roles = frame_roles(frame, PREDICTIONS, columns)
    cells = list(arrays.values())
    return _typed({role: cells[at] for role, at in roles.items()})


def _typed(columns: dict[str, Array]) -> dict[str, Array]:
    for role in columns.keys() & {"given", "skipped"}:
        words, codes = factorize(np.fromiter(as_text(columns[role]), object), role)
        columns[role] = np.array([word.lower() not in _WORDS_FOR_NO for word in words], bool)[codes]
    if "confidence" in columns:
        texts = ["" if t.casefold() in STAND_INS else t for t in as_text(columns.pop("confidence"))]
        # Words such as "high" give no order that we could know. The bound needs none.
        with suppress(ValueError):
            numbers = np.array([float(text.replace(",", ".") or 0) for text in texts])
            columns["confidence"] = np.nan_to_num(numbers)
    return columns


def _each_node_once(columns: dict[str, Array]) -> dict[str, Array]:
    """Of a node's rows, one that marks it as given counts."""
    nodes = columns["node"].tolist()
    row_of = {node: row for row, node in enumerate(nodes)}
    row_of |= {nodes[row]: row for row in np.flatnonzero(columns.get("given", [])).tolist()}
    return {role: column[list(row_of.values())] for role, column in columns.items()}
