"""Labels from files."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from .._checks import whole_number
from .._typing import GraphLike, PathLike
from ..errors import InputError
from ..graph.container import Graph, as_graph
from ..labels.sheet import Sheet
from .archives import archived_labels
from .label_tables import check_not_row_numbers, sheet_in
from .missing import Missing
from .roles import Columns
from .schemas import LABELS, Schema
from .spelling import in_one_coding, warn_of_odd_classes
from .streams import naming
from .tables import Reading, open_table


def read_labels(
    path: PathLike | Iterable[PathLike],
    graph: GraphLike,
    *,
    sep: str | None = None,
    header: bool | int | None = None,
    columns: Columns = (),
    encoding: str | None = None,
    worksheet: str | None = None,
    missing: Missing = None,
    base: int | None = None,
) -> dict[Any, Any]:
    """Read a table of node and label, as a mapping from the graph's ids to classes.

    Parameters
    ----------
    path, sep, header, columns, encoding, worksheet, missing, base
        As in `read_sheet`.

    Returns
    -------
    dict
        A vertex that was drawn and then skipped has None.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = (file := pathlib.Path(folder, "l.csv")).write_text("node,label\\n0,red\\n1,\\n")
    ...     read_labels(file, Graph.from_edges([0], [1], n=9))
    {0: 'red', 1: None}
    """
    graph, paths = as_graph(graph), _listed(path)
    reading = vars(Reading(sep, header, columns, encoding, worksheet))
    sheet = read_sheet(paths, graph, **reading, missing=missing, base=base)
    with naming(", ".join(map(str, paths))):
        return sheet.to_mapping(graph.n)


def read_sheet(
    paths: PathLike | Iterable[PathLike],
    graph: GraphLike,
    *,
    sep: str | None = None,
    header: bool | int | None = None,
    columns: Columns = (),
    encoding: str | None = None,
    worksheet: str | None = None,
    missing: Missing = None,
    base: int | None = None,
) -> Sheet:
    """Read the rows of one or more tables of labels, blank rows too.

    Parameters
    ----------
    paths
        Drawn sheets, tables of node and label, or one label per line. Each has its own layout.
    sep, header, columns, encoding, worksheet
        As in `read_graph`.
    missing
        The words that stand for a blank label. A word such as "unknown" raises until it is listed
        here, or until ``missing=()`` makes it a class.
    base
        0 or 1: the number that the tables give to the first row of a matrix.

    Returns
    -------
    Sheet
        Labelled ids that the graph lacks are left out with a warning. They raise if they are the
        majority, or were drawn.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = (file := pathlib.Path(folder, "l.csv")).write_text("node,label\\n0,red\\n1,?\\n")
    ...     read_sheet(file, Graph.from_edges([0], [1], n=9), missing="?")
    Sheet(2 rows, 1 answered)
    """
    reading = Reading(sep, header, columns, encoding, worksheet)
    return joined_sheet(_listed(paths), as_graph(graph), LABELS, reading, missing, base)


def joined_sheet(
    paths: Sequence[PathLike],
    graph: Graph,
    schema: Schema,
    reading: Reading,
    missing: Missing,
    base: int | None,
) -> Sheet:
    """`read_sheet`, for true labels or for predicted ones."""
    if base is not None:
        whole_number("base=", base, most=1)
    if isinstance(missing, Iterable) and not isinstance(missing, str):
        missing = list(missing)
    sheets = [_one_sheet(path, graph, schema, reading, missing, base) for path in paths]
    labels = [label for sheet in sheets for label in sheet.labels.tolist()]
    if any(isinstance(label, str) for label in set(labels)):
        # Parquet may hold as numbers the classes that another file holds as text.
        labels = in_one_coding([label if label is None else str(label) for label in labels])
        parts = np.split(np.fromiter(labels, object), np.cumsum(list(map(len, sheets)))[:-1])
        sheets = [replace(sheet, labels=part) for sheet, part in zip(sheets, parts, strict=True)]
    warn_of_odd_classes(set(labels), names := ", ".join(map(str, paths)))
    if len(sheets) == 1 and len(set(sheets[0].nodes.tolist())) == len(labels):
        return sheets[0]
    with naming(names):
        return Sheet.joined(sheets)


def _listed(paths: PathLike | Iterable[PathLike]) -> list[PathLike]:
    if not (listed := [paths] if isinstance(paths, str | os.PathLike) else list(paths)):
        raise InputError("Name at least one file of labels.")
    return listed


def _one_sheet(
    path: PathLike,
    graph: Graph,
    schema: Schema,
    reading: Reading,
    missing: Missing,
    base: int | None,
) -> Sheet:
    with naming(path) as file:
        if file.suffix.lower() == ".npz":
            labels = archived_labels(file, graph)
            return Sheet.of({"node": labels.keys(), "label": labels.values()}, graph.n)
        with open_table(file, schema, reading) as table:
            if not reading.columns and "label" in table.roles:
                check_not_row_numbers(table, graph)
            return sheet_in(table, graph, file, missing, base)
