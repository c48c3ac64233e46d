"""The classes in a table of nodes and labels."""

import warnings
from pathlib import Path
from typing import Any

from ..graph.container import Graph
from ..graph.labels import LabelsWithGaps
from .layout import LABELS
from .spelling import position_by_text, respelt, warn_of_odd_classes
from .tables import Table

_LEAST_SAMPLE = 20


def labels_in(table: Table, graph: Graph | None, file: Path) -> dict[Any, Any]:
    """The table's labels, keyed by the graph's ids, or without a graph by each node's text."""
    table.require_filled("node", "label IS NOT NULL")
    position_of = {} if graph is None else position_by_text(graph)
    if table.layout is not None and not table.layout.is_sure:
        rowid, node, label = table.find("true") or ()
        if node not in position_of and not table.find("rowid > ? AND label = ?", rowid, label):
            raise table.header_or_row(LABELS)
    rows = table.sql.execute("SELECT rowid, node::VARCHAR, label FROM cells").fetchall()
    vertices = nodes = [node for _, node, _ in rows]
    if graph is not None:
        vertices = _ids_of(nodes, graph, position_of)
    labels: dict[Any, Any] = {}
    strangers: dict[str, int] = {}
    for (rowid, node, label), vertex in zip(rows, vertices, strict=True):
        if label in (None, "") or label != label:
            continue
        if vertex is None:
            strangers.setdefault(node, rowid)
        elif (earlier := labels.setdefault(vertex, label)) != label:
            raise ValueError(
                f"{node} has the label {earlier} and, on {table.place(rowid)}, also {label}."
            )
    if strangers:
        node, rowid = next(iter(strangers.items()))
        verb, others = ("is", "") if len(strangers) == 1 else ("are", " and others")
        fact = (
            f"{len(strangers):,} of {len(strangers) + len(labels):,} labelled ids {verb} not in "
            f"the graph: {node} ({table.place(rowid)}){others}."
        )
        if len(strangers) > len(labels):
            raise ValueError(f"{fact} Ids must be spelt alike in both files.")
        warnings.warn(
            f"{file}: {fact} Going on without; if misspelt, they may bias a bound.", stacklevel=3
        )
    warn_of_odd_classes(set(labels.values()), file)
    # A table of most vertices has blanks as a matter of course. In a sample they were skipped.
    if len(labels) >= _LEAST_SAMPLE and 2 * len(rows) < len(position_of):
        last = max(rowid for rowid, _, label in rows if label not in (None, ""))
        if gaps := [rowid for rowid, _, label in rows if rowid < last and label in (None, "")]:
            labels = LabelsWithGaps(labels)
            labels.skipped = f"{len(gaps):,} between filled rows, from {table.place(gaps[0])}"
    return labels


def _ids_of(nodes: list[Any], graph: Graph, position_of: dict[str, int]) -> list[Any]:
    """None for a node that the graph lacks."""
    positions = list(map(position_of.get, nodes))
    if unknown := [node for node, at in zip(nodes, positions, strict=True) if node and at is None]:
        positions = list(map(respelt(position_of, unknown).get, nodes, positions))
    return [None if position is None else graph.ids.item(position) for position in positions]
