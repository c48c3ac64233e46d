"""The labels of one certificate: who was drawn, who was answered, and who was known before."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from .._checks import whole_number
from .._typing import Array, LabelsLike
from ..bounds.tails import log_binomial
from ..errors import InputError
from ..graph.container import Graph
from ..graph.values import shown
from .labels import (
    NO_LABELS,
    Labels,
    check_minus_one,
    merged_classes,
    partial_labels,
    skipped_vertices,
    unframed,
)
from .sheet import Sheet


@dataclass(frozen=True, eq=False)
class Rows:
    """Vertices that were put to a reviewer. Each got a class, or was skipped."""

    answered: Labels
    skipped: Array  # positions, ascending

    @classmethod
    def of(cls, graph: Graph, labels: LabelsLike | None, name: str) -> Self:
        if labels is None:
            return cls.none()
        answered = partial_labels(graph, labels := unframed(graph, labels, name), name)
        return cls(answered, np.setdiff1d(skipped_vertices(graph, labels, name), answered.vertices))

    @classmethod
    def none(cls) -> Self:
        return cls(Labels.none(), np.zeros(0, np.intp))

    @cached_property
    def vertices(self) -> Array:
        """All the positions, ascending."""
        return np.sort(np.concatenate([self.answered.vertices, self.skipped]))

    def __len__(self) -> int:
        return len(self.answered) + len(self.skipped)

    def mask(self, n: int) -> Array:
        return mask_of(self.vertices, n)

    def within(self, mask: Array) -> Self:
        """The rows at the vertices under a mask."""
        answered = self.answered.subset(mask[self.answered.vertices])
        return type(self)(answered, self.skipped[mask[self.skipped]])

    def joined(self, other: "Rows") -> Self:
        """The rows of both, which answer no vertex twice."""
        answered = self.answered.joined(other.answered)
        skipped = np.setdiff1d(np.concatenate([self.skipped, other.skipped]), answered.vertices)
        return type(self)(answered, skipped)


@dataclass(frozen=True, eq=False)
class Sample:
    """`drawn` is uniform among the vertices outside `known`.

    A skipped vertex never trains. It stays among the unlabelled, and counts as an error.
    """

    n: int
    drawn: Rows
    known: Rows
    is_ranked: bool = False  # its sheet shows that we drew it

    def __post_init__(self) -> None:
        if not self.n_unlabeled:
            raise InputError("Every vertex has a label, so there is nothing to certify.")

    @classmethod
    def of(cls, graph: Graph, labels: LabelsLike, known: LabelsLike | None = None) -> Self:
        return cls.after(Rows.of(graph, known, "known"), graph, labels)

    @classmethod
    def after(cls, known: Rows, graph: Graph, labels: LabelsLike) -> Self:
        """A drawn vertex that is also among `known` counts only there."""
        if isinstance(labels := unframed(graph, labels), Sheet):
            labels.check_random()
            # The rows of a plain table may be an earlier sample, which this one left out.
            covered = np.union1d(known.vertices, graph.positions(labels.nodes[labels.draws == 0]))
            labels.check_pool(graph.n, len(covered), "Pass the excluded vertices as known=.")
        drawn = Rows.of(graph, labels, "labels")
        if not len(drawn.answered):
            raise InputError(NO_LABELS)
        if len(known):
            check_minus_one(labels, known.answered.classes, "known")
            _check_agreement(graph, drawn.answered, known.answered)
            known = known.joined(drawn.within(mask_of(known.skipped, graph.n)))
            drawn = drawn.within(~known.mask(graph.n))
        is_ranked = isinstance(labels, Sheet) and bool((labels.draws > 0).all())
        return cls(graph.n, drawn, known, is_ranked)

    @cached_property
    def given(self) -> Labels:
        return self.drawn.answered.joined(self.known.answered)

    @property
    def skipped(self) -> Array:
        return np.concatenate([self.drawn.skipped, self.known.skipped])

    @property
    def n_unlabeled(self) -> int:
        return self.n - len(self.drawn.answered) - len(self.known.answered)

    @property
    def n_unseen(self) -> int:
        """The vertices that nobody has looked at."""
        return self.n - len(self.drawn) - len(self.known)

    def class_budget(self, n_classes: int | None) -> tuple[int, float]:
        """The k that a prior over all labelings may use, and the nats that it costs."""
        seen = len(self.given.classes)
        if n_classes is None:
            # This pays for each number of classes, and for naming them by a vertex of each.
            return seen, float(log_binomial(self.n, seen)) + math.log(seen * (seen + 1))
        if seen > whole_number("n_classes", n_classes, least=1, most=2**53):
            raise InputError(
                f"The labels have {seen} classes, but n_classes is {n_classes}. It must cover "
                "the whole graph, and be fixed before the labels are seen."
            )
        return int(n_classes), 0.0


def mask_of(positions: Array, n: int) -> Array:
    mask = np.zeros(n, bool)
    mask[positions] = True
    return mask


def _check_agreement(graph: Graph, drawn: Labels, known: Labels) -> None:
    shared, here, there = np.intersect1d(drawn.vertices, known.vertices, return_indices=True)
    _, drawn_codes, known_codes = merged_classes(drawn.classes, known.classes)
    differs = drawn_codes[drawn.codes[here]] != known_codes[known.codes[there]]
    if differs.any():
        vertex = shown(graph.ids, shared[differs.argmax()])
        raise InputError(f"labels and known give vertex {vertex} different classes.")
