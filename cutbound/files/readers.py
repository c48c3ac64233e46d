"""Graphs and labels from files."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .._typing import GraphLike, PathLike
from ..graph.container import Graph, as_graph
from .archives import archived_graph, archived_labels
from .edge_tables import edges_in
from .label_tables import labels_in
from .layout import EDGES, LABELS, PREDICTIONS, Columns
from .market import market_matrix
from .spelling import warn_of_odd_ids
from .streams import STANDARD_INPUT, text_ending
from .tables import open_table


def read_graph(
    path: PathLike,
    *,
    sep: str | None = None,
    header: bool | int | None = None,
    columns: Columns = (),
    symmetrize: str = "auto",
) -> Graph:
    """Read an edge list (source, target and perhaps weight) from text or Parquet.

    The path "-" is standard input. The endings ``.mtx``, ``.npz`` and ``.cbg`` mean Matrix Market,
    a NumPy or SciPy archive, and a saved graph. A matrix's ids are its positions, from 0.

    Ids in a text file stay text, as typed. An ambiguous layout raises and names the option that
    settles it: `sep`, one character, where a space stands for any run of spaces and tabs;
    `header`, true, false or its line number; `columns`, by name or by number from 1.
    """
    with _naming(path) as file:
        if file.suffix.lower() == ".npz":
            return archived_graph(file, symmetrize)
        if file.suffix.lower() == ".cbg":
            return Graph.load(file)
        if text_ending(file) == ".mtx":
            return Graph(market_matrix(file), symmetrize=symmetrize)
        with open_table(file, EDGES, sep, header, columns) as table:
            ids, edges = edges_in(table)
            if not (table.is_integer("source") and table.is_integer("target")):
                warn_of_odd_ids(ids.tolist(), file)
        return Graph.of_positions(ids, *edges, symmetrize=symmetrize)


def read_labels(
    path: PathLike,
    graph: GraphLike,
    *,
    sep: str | None = None,
    header: bool | int | None = None,
    columns: Columns = (),
) -> dict[Any, Any]:
    """Read a table of node and label, as a mapping from the graph's ids to classes.

    An empty label means unknown. Labelled ids that the graph lacks are left out with a warning,
    or raise if they are the majority. The options are those of `read_graph`.
    """
    graph = as_graph(graph)
    with _naming(path) as file:
        if file.suffix.lower() == ".npz":
            return archived_labels(file, graph)
        with open_table(file, LABELS, sep, header, columns) as table:
            return labels_in(table, graph, file)


def read_predictions(
    path: PathLike,
    *,
    sep: str | None = None,
    header: bool | int | None = None,
    columns: Columns = (),
) -> "PredictionTable":
    """Read node, label and perhaps given, all as text, for `audit`."""
    with _naming(path) as file, open_table(file, PREDICTIONS, sep, header, columns) as table:
        table.require_filled("label")
        labels = labels_in(table, None, file)
        marks = {}
        if "given" in table.roles:
            marks = dict(table.sql.execute("SELECT node::VARCHAR, given FROM cells").fetchall())
    given = [marks.get(node) for node in labels]
    return PredictionTable(
        {"node": list(labels), "label": [*map(str, labels.values())], "given": given}
    )


@dataclass(frozen=True)
class PredictionTable:
    """As much of a data frame as `audit` needs."""

    columns: dict[str, list[Any]]

    def __getitem__(self, name: str) -> list[Any]:
        return self.columns[name]


@contextmanager
def _naming(path: PathLike) -> Iterator[Path]:
    """Put the file's name before every complaint about its content."""
    file = Path(path)
    if file == STANDARD_INPUT and os.fspath(path) != "-":
        file = file.absolute()  # Path shortens ./- to -
    try:
        yield file
    except (ValueError, TypeError) as error:
        raise ValueError(f"{path}: {error}") from None
