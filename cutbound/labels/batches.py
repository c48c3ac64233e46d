"""Files for reviewers. One that exists is only ever read, or given more lines at its end."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from .._disk import descriptor_of
from .._marks import is_untouched, mark
from .._typing import GraphLike, PathLike
from ..errors import InputError, blaming
from ..files.tables import Reading, open_table, plain
from ..files.writers import append_rows, is_text_table, write_columns
from ..graph.container import Graph, as_graph
from .classes import CANT_TELL, Classes, as_classes, loose_form
from .predictions import as_machine_labels
from .sheet import Sheet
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
    that a person has edited is ever written again, so a label that would change in such a file
    raises, and so does any other file that exists.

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
        The encoding of the text sheet that the file already holds, if it is not UTF-8.

    Examples
    --------
    >>> import os
    >>> write_sheet(os.devnull, Sheet.of({"node": [1], "draw": [1]}, 2), [[0, 1], [1, 0]])
    """
    graph, classes = as_graph(graph), as_classes(classes)
    hidden = () if machine_labels is None else as_machine_labels(graph, machine_labels).columns
    file = Path(path)
    is_plain_file = descriptor_of(file) is None and (file.is_file() or not file.exists())
    if is_plain_file and file.exists() and file.stat().st_size:
        with blaming(path):
            old = _Existing.at(path, graph, encoding)
            if not (is_untouched(file) and old.labels.keys() <= set(_keys(sheet, graph))):
                _add_rows(path, old, sheet, graph, hidden, encoding)
                return
    write_new(path, sheet, graph, classes, hidden)
    if is_plain_file and sheet.is_blank.all():
        mark(file)


def write_new(
    path: PathLike, sheet: Sheet, graph: Graph, classes: list[Any] | None, hidden: Collection[str]
) -> None:
    """Write the rows in the place of any file, without the graph's `hidden` columns."""
    choices = {"label": [*map(str, classes), CANT_TELL]} if classes else {}
    write_columns(path, sheet.to_columns(graph, hidden), choices)


class _Existing(NamedTuple):
    """What a file holds already."""

    names: list[str]
    sep: str
    labels: dict[tuple[int, int, int], Any]  # as typed, by the key of their row

    @classmethod
    def at(cls, path: PathLike, graph: Graph, encoding: str | None) -> Self:
        with open_table(path, LABELS, Reading(encoding=encoding)) as table:
            if not {"node", "label", "draw"} <= set(map(plain, table.names)):
                raise InputError("This is no drawn sheet, and would be spoilt. Name a new file.")
            rows = Sheet.of(matched_columns(table, graph)[0], graph.n)
            labels = dict(zip(_keys(rows, graph), rows.labels.tolist(), strict=True))
            return cls(list(table.names), table.sep or ",", labels)


def _add_rows(
    path: PathLike,
    old: _Existing,
    sheet: Sheet,
    graph: Graph,
    hidden: Collection[str],
    encoding: str | None,
) -> None:
    keys = list(_keys(sheet, graph))
    for key, node, label in zip(keys, sheet.nodes, sheet.labels, strict=True):
        if label is not None and loose_form(old.labels.get(key, label) or "") != loose_form(label):
            raise InputError(f"The label of {node} in this file would change. Name a new file.")
    new = sheet.rows(np.array([key not in old.labels for key in keys], bool))
    if not len(new):
        return
    if not is_text_table(path):
        raise InputError(
            "Only a text sheet can take more rows, as any other would have to be written again. "
            "Write the next batch to a new file.",
            option="exclude",
            candidates=[(os.fspath(path), "to leave out the rows of this one")],
        )
    needed = ["batch", "pool"] if new.pool(graph.n) < graph.n else ["batch"]
    if lacking := [name for name in needed if name not in map(plain, old.names)]:
        raise InputError(f"The new rows need a column {lacking[0]}. Write them to a new file.")
    # Reviewers may have changed the letter case of a heading, and added columns of their own.
    columns = {
        plain(name): cells for name, cells in reversed(new.to_columns(graph, hidden).items())
    }
    cells = [columns.pop(plain(name), np.full(len(new), None)) for name in old.names]
    append_rows(Path(path), cells, old.sep, encoding)


def _keys(sheet: Sheet, graph: Graph) -> Iterator[tuple[int, int, int]]:
    """What tells each row from the others: its vertex, its draw and its batch."""
    columns = graph.positions(sheet.nodes), sheet.draws, sheet.batches
    return zip(*(column.tolist() for column in columns), strict=True)
