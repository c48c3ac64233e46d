"""The labels of one certificate: who was drawn, who was answered, and who was known before."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from .._checks import whole_number
from .._typing import Array, LabelsLike
from ..bounds.tails import log_binomial, log_smaller_tail
from ..errors import InputError
from ..graph.container import Graph
from ..graph.values import shown
from .classes import in_a_row
from .coverage import left_out
from .forms import as_sheet, check_minus_one, listed_vertices, rows_of
from .labels import NO_LABELS, Labels, Rows, mask_of, merged_classes
from .sheet import Sheet

_FALSE_ALARMS = 1e-4


@dataclass(frozen=True, eq=False)
class Sample:
    """`drawn` is uniform among the vertices outside `known`.

    A skipped vertex never trains. It stays among the unlabelled, and counts as an error.
    """

    n: int
    drawn: Rows
    known: Rows
    is_ranked: bool = False  # its sheet shows that we drew it

    @classmethod
    def of(
        cls, graph: Graph, labels: LabelsLike, known: Any = None, given: Rows | None = None
    ) -> Self:
        """The sample in a user's arguments. `given` has further rows that count as known."""
        labels, known = as_sheet(graph, labels), as_sheet(graph, known, "known")
        before = rows_of(graph, known, "known")
        listed = listed_vertices(graph, known, before)
        if given is not None:
            before = given.joined(before.within(~given.answered.mask(graph.n)))
            listed = np.concatenate([listed, given.vertices])
        is_ranked, is_left_out = False, np.zeros(graph.n, bool)
        if isinstance(labels, Sheet):
            labels.check_random()
            is_ranked, is_left_out = bool((labels.draws > 0).all()), left_out(graph, labels, listed)
        drawn = rows_of(graph, labels)
        if not len(drawn.answered):
            raise InputError(NO_LABELS)
        if len(before):
            check_minus_one(labels, before.answered.classes, "known")
            _check_agreement(graph, drawn.answered, before.answered)
            # If the draw left out all the other known vertices, it is uniform without them. Its
            # own rows were then listed as known afterwards, and they stay in the sample.
            is_drawn = drawn.mask(graph.n)
            if is_ranked and (is_left_out | is_drawn)[before.vertices].all():
                before = before.within(is_left_out)
            drawn, before = _without_known(graph, drawn, before)
        sample = cls(graph.n, drawn, before, is_ranked)
        if not sample.n_unlabeled:
            raise InputError("Every vertex has a label, so there is nothing to certify.")
        return sample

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
                f"is {n_classes}, but the labels have {seen} classes. It must cover the whole "
                "graph, and be fixed before the labels are seen.",
                argument="n_classes",
            )
        return int(n_classes), 0.0


def _without_known(graph: Graph, drawn: Rows, known: Rows) -> tuple[Rows, Rows]:
    """Count as known the drawn rows that are in both, if chance can explain them.

    The rest is uniform outside `known` only if that list was fixed before the draw. One that holds
    the sample's own finds would take the hardest rows out of it.
    """
    is_known, n = known.mask(graph.n), graph.n
    shared = drawn.vertices[is_known[drawn.vertices]]
    expected = len(drawn) * len(known) / n
    if len(shared) > expected:
        log_chance = log_smaller_tail(
            np.array([len(shared)]), n, len(drawn), np.array([len(known)])
        )
        if log_chance[0] < math.log(_FALSE_ALARMS):
            raise InputError(
                f"lists {len(shared):,} vertices of the random sample, such as "
                f"{shown(graph.ids, shared[0])}, where about {expected:,.0f} would be in both by "
                "chance. A sample without its own finds gives a false bound. Pass the known "
                "labels as they were before the sample was labelled.",
                argument="known",
            )
    return drawn.within(~is_known), known.joined(drawn.within(mask_of(known.skipped, n)))


def _check_agreement(graph: Graph, drawn: Labels, known: Labels) -> None:
    shared, here, there = np.intersect1d(drawn.vertices, known.vertices, return_indices=True)
    _, drawn_codes, known_codes = merged_classes(drawn.classes, known.classes)
    differs = drawn_codes[drawn.codes[here]] != known_codes[known.codes[there]]
    if differs.any():
        vertices = in_a_row([f"vertex {shown(graph.ids, at)}" for at in shared[differs]])
        raise InputError(f"The sample and the known labels give {vertices} different classes.")
