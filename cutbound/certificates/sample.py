"""The labels of one certificate, and the argument that every kind of certificate ends in."""

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np

from .. import _core
from .._checks import whole_number
from .._typing import Array, LabelsLike
from ..graph.container import Graph
from ..graph.labels import Labels, check_minus_one, merged_classes, partial_labels, some_labels
from ..graph.values import shown
from ..learners.prediction import Labeling


class Sample(NamedTuple):
    """`drawn` is uniform among the vertices outside `known`. `given` is both."""

    n: int
    drawn: Labels
    known: Labels
    given: Labels

    @classmethod
    def of(cls, graph: Graph, labels: LabelsLike, known: LabelsLike | None) -> Self:
        drawn = some_labels(graph, labels)
        chosen = Labels.none() if known is None else partial_labels(graph, known, "known")
        if len(chosen):
            check_minus_one(labels, chosen.classes, "known")
            _, drawn_codes, known_codes = merged_classes(drawn.classes, chosen.classes)
            as_known = chosen.per_vertex(graph.n)[drawn.vertices]
            differs = (as_known >= 0) & (known_codes[as_known] != drawn_codes[drawn.codes])
            if differs.any():
                vertex = shown(graph.ids, drawn.vertices[differs.argmax()])
                raise ValueError(f"labels and known give vertex {vertex} different classes.")
            drawn = drawn.subset(as_known < 0)
        return cls.among(graph.n, drawn, chosen)

    @classmethod
    def among(cls, n: int, drawn: Labels, known: Labels) -> Self:
        """`drawn` and `known` share no vertex."""
        if len(drawn) + len(known) == n:
            raise ValueError("Every vertex has a label, so there is nothing to certify.")
        return cls(n, drawn, known, drawn.joined(known))

    @property
    def n_unlabeled(self) -> int:
        return self.n - len(self.given)

    def class_budget(self, n_classes: int | None) -> tuple[int, float]:
        """The k that a prior over all labelings may use, and the nats that it costs."""
        seen = len(self.given.classes)
        if n_classes is None:
            # This pays for each number of classes, and for naming them by a vertex of each.
            return seen, float(_core.log_binomial(self.n, seen)) + math.log(seen * (seen + 1))
        if seen > whole_number("n_classes", n_classes, least=1, most=2**53):
            raise ValueError(
                f"The labels have {seen} classes, but n_classes is {n_classes}. It must cover "
                "the whole graph, and be fixed before the labels are seen."
            )
        return int(n_classes), 0.0


@dataclass(frozen=True)
class Evidence:
    """A labeling, its `errors` on `n_checked` labels, and the most that it may make elsewhere."""

    labeling: Labeling
    n_checked: int
    errors: int
    max_errors: int
    details: dict[str, Any] = field(default_factory=dict)
    reason: str | None = None  # why `max_errors` says nothing, if there is more to tell


def most_hidden_errors(errors: Any, n_checked: Any, n_hidden: Any, log_delta: Any) -> Any:
    """Lemma 1, as a count: the most errors among the hidden vertices that the check allows."""
    return _core.max_total_errors(errors, n_checked + n_hidden, n_checked, log_delta) - errors


def log_risk(delta: float, nats: Any = 0.0) -> Any:
    """ln delta less a description length, which is raised to cover the rounding of its sum."""
    return math.log(delta) - nats * (1 + 1e-12)


def count(mask: Array) -> int:
    return int(np.count_nonzero(mask))
