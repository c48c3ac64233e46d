"""Labels in whatever form users give them, turned into `Rows`. `rows_of` is the one way in."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from .._typing import Array, LabelsLike
from ..errors import InputError
from ..graph.container import Graph
from ..graph.values import as_column, is_missing, shown
from .arrays import USE_A_MAPPING, array_rows
from .classes import are_blank, are_cant_tell, are_skips
from .labels import NO_LABELS, Labels, Rows
from .sheet import Sheet, lists_every_vertex


def rows_of(
    graph: Graph, labels: LabelsLike | None, name: str = "labels", *, has_marks: bool = True
) -> Rows:
    """The vertices that have a class, and those that were skipped, in the argument `name`.

    `has_marks` says whether -1 means unknown among one value per vertex.
    """
    if labels is None:
        return Rows.none()
    labels = as_sheet(graph, labels, name)
    if not is_mapping(labels):
        return array_rows(graph, labels, name, has_marks=has_marks)
    keys, values = mapping_columns(labels.answers() if isinstance(labels, Sheet) else labels, name)
    is_blank = are_blank(values)
    # A blank is a skip, except in a mapping of every vertex, where it was never drawn.
    if is_blank.any() and lists_every_vertex(keys, graph.n):
        is_skipped = are_skips(values, is_blank)
    else:
        is_skipped = are_cant_tell(values) | is_blank
    is_answered = ~(is_blank | is_skipped)
    answered = _labels_at(graph, keys[is_answered], values[is_answered], name)
    return Rows(answered, np.setdiff1d(graph.positions(keys[is_skipped]), answered.vertices))


def partial_labels(graph: Graph, labels: LabelsLike, name: str = "labels") -> Labels:
    """Labels for some vertices, perhaps none."""
    return rows_of(graph, labels, name).answered


def some_labels(graph: Graph, labels: LabelsLike) -> Labels:
    """Labels for at least one vertex."""
    if not len(given := partial_labels(graph, labels)):
        raise InputError(NO_LABELS)
    return given


def full_labels(
    graph: Graph, labels: LabelsLike, name: str = "labels", fallback: Labels | None = None
) -> Labels:
    """A class for every vertex, from `fallback` where `labels` has none. Here -1 is a class."""
    given = rows_of(graph, labels, name, has_marks=False).answered
    if len(given) < graph.n and fallback is not None:
        given = given.joined(fallback.subset(~given.mask(graph.n)[fallback.vertices]))
    if len(given) < graph.n:
        vertex = shown(graph.ids, np.argmin(given.per_vertex(graph.n)))
        fault = f"must give every vertex a class, but vertex {vertex} has none."
        raise InputError(fault, argument=name)
    return given


def listed_vertices(graph: Graph, labels: Any, rows: Rows) -> Array:
    """The positions of `rows`, in the order in which `labels` lists them."""
    if not is_mapping(labels) or not len(rows):
        return rows.vertices
    ids = labels.nodes if isinstance(labels, Sheet) else as_column(labels.keys(), "labels")
    positions = graph.positions(ids)
    return positions[rows.mask(graph.n)[positions]]


def as_sheet(graph: Graph, labels: Any, name: str = "labels") -> Any:
    """A data frame as the `Sheet` that it holds, and anything else as it came."""
    if not hasattr(labels, "columns"):
        return labels
    from .reading import frame_sheet  # which loads the readers of files

    return frame_sheet(labels, graph, name)


def is_mapping(labels: Any) -> bool:
    """Whether the labels name their vertices, as a mapping, a pandas Series or a `Sheet` does."""
    is_series = hasattr(labels, "items") and hasattr(labels, "index")
    return is_series or isinstance(labels, Mapping | Sheet)


def mapping_columns(mapping: Any, name: str) -> tuple[Array, Array]:
    """The keys and the values of a mapping or a pandas Series."""
    values = mapping.values() if isinstance(mapping, Mapping) else mapping
    return as_column(mapping.keys(), name), as_column(values, name)


def check_minus_one(labels: LabelsLike, classes: Array, owner: str) -> None:
    """Refuse an array in which -1 would mean unknown, if `owner` has -1 as a class."""
    if is_mapping(labels) or hasattr(labels, "columns") or -1 not in classes.tolist():
        return
    values = as_column(labels, "labels")
    if -1 in values[~is_missing(values)].tolist():
        raise InputError(
            f"-1 is a class in {owner}, so in labels it cannot mean unknown. {USE_A_MAPPING}"
        )


def _labels_at(graph: Graph, keys: Array, values: Array, name: str) -> Labels:
    positions = graph.positions(keys)
    vertices, first, place = np.unique(positions, return_index=True, return_inverse=True)
    if len(vertices) < len(positions) and (conflicts := values != values[first][place]).any():
        fault = f"gives vertex {shown(keys, conflicts.argmax())} two classes."
        raise InputError(fault, argument=name)
    return Labels.of(vertices, values[first])
