"""Files for reviewers. One that exists is only ever read, or given more lines at its end."""

import errno
import os
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from .._typing import Array, GraphLike, PathLike
from ..errors import InputError, blaming
from ..files.missing import Missing
from ..files.tables import Reading, open_table, plain
from ..files.writers import append_rows, is_text_table, write_columns
from ..graph.container import Graph, as_graph
from ..graph.values import as_column
from .classes import CANT_TELL, Classes, as_classes, loose_form
from .predictions import as_machine_labels
from .reading import read_sheet
from .sheet import DRAW_COLUMNS, Sheet
from .tables import LABELS, matched_columns


def write_sheet(
    path: PathLike,
    sheet: Sheet,
    graph: GraphLike,
    *,
    classes: Classes = None,
    machine_labels: Any = None,
    encoding: str | None = None,
) -> None:
    """Write the rows for reviewers, with the columns of the graph's node table.

    If the file holds a text sheet already, the rows that it lacks are added at its end. Nothing
    that a file holds is ever written again, so any other file that exists raises.

    Parameters
    ----------
    path
        Its ending chooses the format, as in `write_table`.
    sheet
        The rows, as `draw_sheet` or `read_sheet` gives them.
    classes
        The classes to choose among, which a workbook offers in a drop-down list.
    machine_labels
        As for `certify`. Columns that hold them are left out, as reviewers would copy them.
    encoding
        That of the sheet that the file holds, if it is not UTF-8.

    Examples
    --------
    >>> import os
    >>> write_sheet(os.devnull, Sheet.of({"node": [1], "draw": [1]}, 2), [[0, 1], [1, 0]])
    """
    graph, classes = as_graph(graph), as_classes(classes)
    hidden = () if machine_labels is None else as_machine_labels(graph, machine_labels).columns
    if Path(path).is_file() and Path(path).stat().st_size:
        with blaming(path):
            _add_rows(path, sheet, graph, hidden, encoding)
    else:
        _write_new(path, sheet.to_columns(graph, hidden), classes)


def write_batch(
    path: PathLike,
    graph: Graph,
    positions: Array,
    *,
    batch: int = 1,
    classes: Classes = None,
    hidden: Collection[str] = (),
) -> None:
    """Write a new file for a campaign. Its rows count as chosen, so `certify` refuses them."""
    if os.path.lexists(path):
        raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), os.fspath(path))
    size = len(positions)
    columns = {"node": graph.ids_at(positions), "draw": ["chosen"] * size, "batch": [batch] * size}
    _write_new(path, Sheet.of(columns, graph.n).to_columns(graph, hidden), as_classes(classes))


def read_answers(
    paths: Iterable[PathLike],
    ids: Any,
    *,
    classes: Classes = None,
    missing: Missing = None,
    encoding: str | None = None,
) -> dict[Any, Any]:
    """For each of `ids` that has a row in the files: its class, "can't tell", or None if blank."""
    if not (paths := list(paths)):
        return {}
    graph = Graph.from_edges([], [], ids=as_column(ids, "ids"))
    sheet = read_sheet(paths, graph, classes=classes, missing=missing, encoding=encoding)
    # A vertex may have rows in several batches. A class outweighs a skip, and a skip a blank.
    sheet = sheet.rows(np.argsort(sheet.is_answered.astype(int) + ~sheet.is_blank, kind="stable"))
    return dict(zip(sheet.nodes.tolist(), sheet.labels.tolist(), strict=True))


def _write_new(path: PathLike, columns: dict[str, Array], classes: list[Any] | None) -> None:
    write_columns(path, columns, {"label": [*map(str, classes), CANT_TELL]} if classes else {})


def _add_rows(
    path: PathLike, sheet: Sheet, graph: Graph, hidden: Collection[str], encoding: str | None
) -> None:
    if not is_text_table(path):
        raise InputError(
            "Only a text sheet can take more rows, as any other would have to be written again. "
            "Write the next batch to a new file.",
            option="exclude",
            candidates=[(os.fspath(path), "to leave out the rows of this one")],
        )
    with open_table(path, LABELS, Reading(encoding=encoding)) as table:
        if not {"node", "label", "draw"} <= set(map(plain, table.names)):
            raise InputError("This table is no drawn sheet, and would be spoilt. Name a new file.")
        old, names, sep = (
            Sheet.of(matched_columns(table, graph)[0], graph.n),
            table.names,
            table.sep or ",",
        )
    typed, is_new = dict(zip(_keys(old, graph), old.labels.tolist(), strict=True)), []
    for key, node, label in zip(_keys(sheet, graph), sheet.nodes, sheet.labels, strict=True):
        is_new.append(key not in typed)
        if key in typed and label is not None and loose_form(label) != loose_form(typed[key] or ""):
            raise InputError(f"The label of {node} in this file would change. Name a new file.")
    new = sheet.rows(np.array(is_new, bool))
    columns = new.to_columns(graph, hidden)
    needed = ["batch", "pool"] if new.pool(graph.n) < graph.n else ["batch"]
    if lacking := [name for name in needed if name not in map(plain, names)]:
        raise InputError(f"The new rows need a column {lacking[0]}. Write them to a new file.")
    ours = {plain(name): name for name in ("node", "label", *DRAW_COLUMNS)}
    blank = np.full(len(new), None)
    cells = [
        columns.pop(name if name in columns else ours.get(plain(name), ""), blank) for name in names
    ]
    append_rows(Path(path), cells, sep, encoding)


def _keys(sheet: Sheet, graph: Graph) -> Iterator[tuple[int, int, int]]:
    """What tells each row from the others: its vertex, its draw and its batch."""
    columns = graph.positions(sheet.nodes), sheet.draws, sheet.batches
    return zip(*(column.tolist() for column in columns), strict=True)
