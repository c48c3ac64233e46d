"""The classes in a table of nodes and labels."""

import warnings
from pathlib import Path
from typing import Any

from ..graph.labels import LabelsWithGaps
from .layout import LABELS
from .spelling import respelt, warn_of_odd_classes
from .tables import Table

_LEAST_SAMPLE = 20


def labels_in(table: Table, id_of: dict[str, Any] | None, file: Path) -> dict[Any, Any]:
    """The table's labels, keyed by `id_of` each node's text, or by that text if it is None."""
    table.require_filled("node", "label IS NOT NULL")
    if table.layout is not None and not table.layout.is_sure:
        rowid, node, label = table.find("true") or ()
        if (id_of is None or node not in id_of) and not table.find(
            "rowid > ? AND label = ?", rowid, label
        ):
            raise table.header_or_row(LABELS)
    rows = table.sql.execute("SELECT rowid, node::VARCHAR, label FROM cells").fetchall()
    labels: dict[Any, Any] = {}
    strangers: dict[str, int] = {}
    if id_of is not None and any(node not in id_of for _, node, _ in rows if node):
        id_of = respelt(id_of, [node for _, node, _ in rows if node]) | id_of
    for rowid, node, label in rows:
        if label in (None, "") or label != label:
            continue
        if id_of is not None and node not in id_of:
            strangers.setdefault(node, rowid)
        elif (earlier := labels.setdefault(node if id_of is None else id_of[node], label)) != label:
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
    if id_of is not None and len(labels) >= _LEAST_SAMPLE and 2 * len(rows) < len(id_of):
        last = max(rowid for rowid, _, label in rows if label not in (None, ""))
        if gaps := [rowid for rowid, _, label in rows if rowid < last and label in (None, "")]:
            labels = LabelsWithGaps(labels)
            labels.skipped = f"{len(gaps):,} between filled rows, from {table.place(gaps[0])}"
    return labels
