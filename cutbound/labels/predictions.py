"""A model's labels for a graph's vertices, which the learner improves on."""

from dataclasses import dataclass, replace
from typing import Any, Protocol, Self, runtime_checkable

import numpy as np

from .._digests import digest
from .._typing import Array
from ..errors import InputError
from ..graph.container import Graph
from ..graph.values import as_column
from .classes import are_blank, are_cant_tell, class_finder
from .labels import Labels


@runtime_checkable
class Scored(Protocol):
    """The parts of a `Prediction` that machine labels are made from. The learners define it."""

    ids: Array
    labels: Array
    classes: Array
    confidence: Array
    scores: Array

    def to_columns(self) -> dict[str, Array]: ...


@dataclass(frozen=True, eq=False)
class MachineLabels:
    """The labels that a model gave to some or all of the vertices of a graph."""

    labels: Labels
    confidence: Array | None = None  # for every vertex, from 0 to 1
    scores: Array | None = None  # a row for every vertex, and a column for each of the classes
    columns: tuple[str, ...] = ()  # those of the node table that hold it, which reviewers never see

    def matched(self, classes: Array) -> Self:
        """The same labels, with each class spelt as the one of `classes` that it stands for."""
        class_of, own = class_finder(classes.tolist()), self.labels.classes.tolist()
        names = [name if (found := class_of(name)) is None else found for name in own]
        renamed = Labels.of(np.arange(len(names)), as_column(names, "classes"))
        labels = Labels(self.labels.vertices, renamed.codes[self.labels.codes], renamed.classes)
        if self.scores is None:
            return replace(self, labels=labels)
        scores = np.zeros((len(self.scores), len(renamed.classes)))
        np.add.at(scores.T, renamed.codes, self.scores.T)
        return replace(self, labels=labels, scores=scores)

    @property
    def digest(self) -> str:
        confidence = [] if self.confidence is None else [self.confidence]
        return digest(self.labels.vertices, self.labels.values.astype(object), *confidence)


def as_machine_labels(graph: Graph, source: Any) -> MachineLabels:
    """The argument `machine_labels`: the names of one or two columns, or any predictions."""
    from .prediction_tables import machine_cells  # which loads the readers of files

    if isinstance(source, MachineLabels):
        return source
    if isinstance(source, Scored):
        return _of_prediction(graph, source)
    cells, names = machine_cells(graph, source)
    values, positions = cells["label"], cells["position"]
    rows = np.flatnonzero((positions >= 0) & ~are_blank(values) & ~are_cant_tell(values))
    vertices, first = np.unique(positions[rows], return_index=True)
    if not len(vertices):
        raise InputError("holds no label.", argument="machine_labels")
    labels = Labels.of(vertices, values[rows[first]])
    if "confidence" not in cells:
        return MachineLabels(labels, columns=names)
    confidence = np.zeros(graph.n)
    confidence[vertices] = _as_chances(cells["confidence"][rows[first]])
    return MachineLabels(labels, confidence, columns=names)


def _of_prediction(graph: Graph, prediction: Scored) -> MachineLabels:
    order = np.argsort(graph.positions(prediction.ids))
    if len(order) != graph.n:
        raise InputError("belongs to a graph with other vertices.", argument="machine_labels")
    codes = Labels.of(order, prediction.labels[order])
    used = [prediction.classes.tolist().index(name) for name in codes.classes.tolist()]
    labels = Labels(np.arange(graph.n), codes.codes, codes.classes)
    return MachineLabels(labels, prediction.confidence[order], prediction.scores[order][:, used])


def _as_chances(numbers: Array) -> Array:
    """Numbers from 0 to 1 in the same order. The learner calibrates them, so any such will do."""
    low, high = min(numbers.min(), 0), numbers.max()
    if low == 0 and high <= 100:
        return numbers if high <= 1 else numbers / 100
    return (numbers - low) / (high - low) if high > low else np.ones(len(numbers))
