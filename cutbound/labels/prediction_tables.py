"""Tables of a model's predictions, from files, data frames, mappings or the graph's columns."""

import os
import warnings
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from .._shares import counted
from .._typing import Array, PathLike
from ..errors import InputError, InputWarning
from ..files.missing import STAND_INS
from ..files.spelling import usual_form
from ..files.tables import NODE, Columns, Reading, Role, Schema, Table, open_table, plain
from ..files.writers import as_text
from ..graph.container import Graph
from ..graph.values import as_column, factorize, shown
from .classes import Classes, are_blank, as_classes, class_finder
from .forms import is_mapping, mapping_columns
from .tables import LABEL, as_typed, positions_by_text

_MASKS = ("given", "skipped")
PREDICTIONS = Schema(
    "a prediction",
    {
        "node": NODE,
        "label": LABEL,
        "given": Role("given"),
        "confidence": Role("confidence", "confidence"),
        "skipped": Role("skipped"),
    },
    own_headers=(("node", "label", "confidence", "given"),),
)
_WORDS_FOR_NO = {"false", "0", "0.0", "no", "n", "f", "", "none", "nan", "<na>"}
# What cutbound added to an earlier output speaks of that run, and not of the vertices.
_OUR_RESULTS = {"trusted", "review", "labelset"}


@dataclass(frozen=True)
class PredictionTable:
    """Predictions, as `read_predictions` gives them and `audit` takes them.

    Attributes
    ----------
    columns
        The columns node and label and, if present, the masks given and skipped, and confidence.
        ``table["label"]`` gives one of them.
    others
        The table's other columns, which the outputs of an audit keep.

    Examples
    --------
    >>> PredictionTable({"node": np.array(["a"]), "label": np.array(["red"])})["label"].tolist()
    ['red']
    """

    columns: dict[str, Array]
    others: dict[str, Array] = field(default_factory=dict)

    def __getitem__(self, name: str) -> Array:
        return self.columns[name]

    @cached_property
    def vertices(self) -> Graph:
        """A graph of the nodes alone, with the other columns, as `read_sheet` takes it."""
        return Graph.from_edges([], [], ids=self["node"]).with_columns(self.others)


def read_predictions(
    path: PathLike,
    *,
    classes: Classes = None,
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
        A table of node and label, and perhaps given, confidence and skipped. A confidence that
        is blank ranks last. So does one that is no number, with a warning.
    classes
        As in `read_sheet`, except that a prediction which fits none of them stays as it is.
    sep, header, columns, encoding, worksheet
        As in `read_graph`.

    Returns
    -------
    PredictionTable
        Its nodes are text, and so are its labels unless `classes` has others.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = (file := pathlib.Path(folder, "p.csv")).write_text("id,class,confidence\\n7,a,1\\n")
    ...     read_predictions(file)["confidence"]
    array([1.])
    """
    with open_table(path, PREDICTIONS, Reading(sep, header, columns, encoding, worksheet)) as table:
        cells = _cells(table)
        for role in "node", "label":
            if (is_blank := are_blank(cells[role])).any():
                place = table.place(int(is_blank.argmax()))
                raise InputError(f"{place.capitalize()} has no {role}.")
            cells[role] = np.fromiter(map(str, cells[role].tolist()), object)
        labels = cells["label"].tolist()
        if classes is not None:
            class_of = class_finder(as_classes(classes) or [])
            matched = {text: name for text in set(labels) if (name := class_of(text)) is not None}
            cells["label"] = np.fromiter(map(matched.get, labels, labels), object, len(labels))
        if not table.is_sure and labels.count(labels[0]) == 1:
            raise table.header_or_row(PREDICTIONS.row)
        table.say_roles()
        return _each_node_once(cells, _other_columns(table))


def prediction_table(
    predictions: Any, columns: Columns = (), name: str = "predictions"
) -> PredictionTable:
    """The columns of a file, a data frame, a `Prediction`, a mapping, or a class for each vertex.

    The last has no column node.
    """
    if isinstance(predictions, PredictionTable):
        return predictions
    if isinstance(predictions, str | os.PathLike) or hasattr(predictions, "columns"):
        with open_table(predictions, PREDICTIONS, Reading(columns=columns)) as table:
            return _each_node_once(_cells(table), _other_columns(table))
    if is_mapping(predictions):
        nodes, labels = mapping_columns(predictions, name)
        return PredictionTable({"node": nodes, "label": labels})
    return PredictionTable({"label": as_column(predictions, name)})


def machine_cells(graph: Graph, source: Any) -> tuple[dict[str, Array], tuple[str, ...]]:
    """The columns of a machine's labels by role, and their names if the graph holds them.

    The column position has the vertex of each row, or -1 for an id that the graph lacks.
    """
    if names := _column_names(graph, source):
        cells = {"label": as_typed(graph.columns[names[0]])}
    else:
        cells = prediction_table(source, name="machine_labels").columns
    if len(names) == 2:
        if (confidence := _confidences(graph.columns[names[1]], repr(names[1]))) is None:
            fault = f"names the column {names[1]!r} as confidences, but it holds no numbers."
            raise InputError(fault, argument="machine_labels")
        cells["confidence"] = confidence
    positions = np.arange(graph.n)
    if "node" in cells:
        positions = positions_by_text(graph, list(map(str, cells["node"].tolist())))
        if 2 * np.count_nonzero(positions < 0) > len(positions):
            stranger = shown(cells["node"], positions.argmin())
            fault = f"mostly names ids that the graph lacks, such as {stranger}."
            raise InputError(fault, argument="machine_labels")
    elif len(cells["label"]) != graph.n:
        fault = f"has {len(cells['label']):,} values for {graph.n:,} vertices."
        raise InputError(fault, argument="machine_labels")
    return cells | {"position": positions}, names


def _column_names(graph: Graph, source: Any) -> tuple[str, ...]:
    """The columns of the node table that `source` names, or none if it is no list of names."""
    if isinstance(source, str):
        if source not in graph.columns and os.path.exists(source):
            return ()
        source = [source] if source in graph.columns else source.split(",")
    elif not (isinstance(source, list | tuple) and len(source) <= 2 and graph.columns):
        return ()
    names = tuple(_column_name(graph, str(name)) for name in source)
    if len(names) > 2:
        fault = "names at most two columns: the labels, and their confidences."
        raise InputError(fault, argument="machine_labels")
    return names


def _column_name(graph: Graph, name: str) -> str:
    if name in graph.columns:
        return name
    if len(alike := [own for own in graph.columns if plain(own) == plain(name)]) == 1:
        return alike[0]
    listed = ", ".join(map(repr, list(graph.columns)[:30])) or "none"
    raise InputError(
        "must be a file, or name the table's column of labels and perhaps that of confidences. "
        f"{name!r} is neither; the columns are {listed}.",
        argument="machine_labels",
    )


def _cells(table: Table) -> dict[str, Array]:
    """The table's columns by role, with the masks and the confidences as such."""
    cells = table.by_role()
    if not len(cells["node"]):
        raise InputError("The table has no rows.")
    for role in cells.keys() & _MASKS:
        words, codes = factorize(np.fromiter(as_text(cells[role]), object), role)
        numbers, _ = _numbers_in(words)
        if (numbers[np.isfinite(numbers)] % 1).any():
            raise _no_mask(table, role)
        cells[role] = np.array([word.lower() not in _WORDS_FOR_NO for word in words], bool)[codes]
    if "confidence" in cells:
        name = table.listed([table.roles["confidence"]])
        if (confidence := _confidences(cells.pop("confidence"), name)) is None:
            fault = f"The column {name} holds no numbers, so the predictions have no confidences."
            warnings.warn(InputWarning(fault), stacklevel=4)
        else:
            cells["confidence"] = confidence
    return cells


def _no_mask(table: Table, role: str) -> InputError:
    """The error for fractions in a mask. Users often list a confidence third, which is `given`."""
    roles = {"confidence" if own == role else own: at for own, at in table.roles.items()}
    named = dict(zip(roles, table.choice(roles.values()), strict=True))
    return InputError(
        f"The column {table.listed([table.roles[role]])} holds fractions, so it cannot say which "
        f"rows were {role}.",
        option="columns",
        candidates=[(named, "if they are confidences")],
    )


def _confidences(column: Array, name: str) -> Array | None:
    """The cells as numbers, or None if all are words such as "high", which give no order.

    A cell without a number ranks last. It gets 0, or the least number if that is negative.
    """
    numbers, unreadable = _numbers_in(column)
    is_number = np.isfinite(numbers)
    if unreadable and not is_number.any():
        return None
    if unreadable:
        fault = (
            f"The column {name} has no number in {counted(len(unreadable), 'cell')}, such as "
            f"{unreadable[0][:40]!r}. Such a row counts as least confident."
        )
        warnings.warn(InputWarning(fault), stacklevel=5)
    return np.where(is_number, numbers, numbers[is_number].min(initial=0))


def _numbers_in(column: Array) -> tuple[Array, list[str]]:
    """Each cell's number or NaN, and the cells that hold neither a number nor a blank."""
    if column.dtype.kind in "biuf":
        return column.astype(float), []
    numbers, unreadable = np.full(len(column), np.nan), []
    for row, cell in enumerate(as_text(column)):
        text = (cell if cell.isascii() else usual_form(cell)).replace(" ", "")
        try:
            numbers[row] = float(text.replace(",", ".").replace("%", "e-2"))
        except ValueError:
            if text and text.casefold() not in STAND_INS:
                unreadable.append(cell)
    return numbers, unreadable


def _other_columns(table: Table) -> dict[str, Array]:
    is_ours = set(PREDICTIONS.own_headers[0]) <= set(table.names)
    wanted = {
        name: at
        for at, name in enumerate(table.names)
        if name and at not in table.roles.values() and not (is_ours and plain(name) in _OUR_RESULTS)
    }
    return dict(zip(wanted, table.fetch(list(wanted.values())), strict=True)) if wanted else {}


def _each_node_once(cells: dict[str, Array], others: dict[str, Array]) -> PredictionTable:
    """The table with one row for each node: one that marks it as given, if there is such."""
    nodes, labels = cells["node"].tolist(), cells["label"].tolist()
    if len(set(nodes)) == len(nodes):
        return PredictionTable(cells, others)
    row_of = {node: row for row, node in enumerate(nodes)}
    for node, label in zip(nodes, labels, strict=True):
        if label != labels[row_of[node]]:
            raise InputError(f"{node} has the label {label}, and also {labels[row_of[node]]}.")
    row_of |= {nodes[row]: row for row in np.flatnonzero(cells.get("given", [])).tolist()}
    rows = list(row_of.values())
    return PredictionTable(*({name: own[name][rows] for name in own} for own in (cells, others)))
