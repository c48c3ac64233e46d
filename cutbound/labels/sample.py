"""The labels of one certificate: who was drawn, who was answered, and who was known before."""

import math
from dataclasses import dataclass, field, replace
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
from .labels import NO_LABELS, Labels, Rows, merged_classes
from .sheet import Sheet

_FALSE_ALARMS = 1e-4


@dataclass(frozen=True, eq=False)
class Sample:
    """The rows that a certificate rests on. `drawn` is uniform among those outside `known`.

    A skipped vertex never trains. It stays among the unlabelled, and counts as an error.

    A drawn row is `contested` if the known labels list it too, and nothing shows since when. If it
    was known before the draw, it is no part of the uniform sample. If it is one of the sample's own
    finds, it must stay there. So it stays, but may only count against a labeling.
    """

    n: int
    drawn: Rows
    known: Rows
    is_ranked: bool = False  # its sheet shows that we drew it
    contested: Rows = field(default_factory=Rows.none)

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
        sample = cls(graph.n, drawn, before, is_ranked)
        if len(before):
            check_minus_one(labels, before.answered.classes, "known")
            _check_agreement(graph, drawn.answered, before.answered)
            if isinstance(labels, Sheet) and labels.is_proved.all():
                _check_not_avoided(labels, drawn, before.mask(graph.n))
            sample = sample._without_overlap(graph, is_left_out)
        if not sample.n_unlabeled:
            raise InputError("Every vertex has a label, so there is nothing to certify.")
        return sample

    def _without_overlap(self, graph: Graph, is_left_out: Array) -> Self:
        """Keep in the sample, and there alone, each vertex that is both drawn and known."""
        drawn, known = self.drawn, self.known
        is_drawn, is_known = drawn.mask(self.n), known.mask(self.n)
        # If the draw left out all the other known vertices, it is uniform without them, and only
        # the rows that some batch left out can have been known before.
        is_explained = self.is_ranked and (is_drawn | is_left_out)[is_known].all()
        is_doubtful = is_left_out if is_explained else is_known
        _check_overlap(graph, drawn, is_doubtful)
        contested = drawn.within(is_doubtful)
        return replace(self, known=known.within(~is_drawn), contested=contested)

    def contested_as_known(self) -> Self:
        """The sample that is uniform if the known labels were all fixed before the draw."""
        drawn = self.drawn.within(~self.contested.mask(self.n))
        return type(self)(self.n, drawn, self.known.joined(self.contested), self.is_ranked)

    def contested_as_skips(self) -> Self:
        """A sample in which the contested rows count against every labeling."""
        if len(self.contested.answered) == len(self.drawn.answered):
            # No answer would be left to learn from. Without a check, these may as well train.
            return type(self)(self.n, Rows.none(), self.known.joined(self.drawn))
        skips = Rows(Labels.none(), self.contested.vertices)
        drawn = self.drawn.within(~skips.mask(self.n)).joined(skips)
        return type(self)(self.n, drawn, self.known, self.is_ranked)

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


def _check_overlap(graph: Graph, drawn: Rows, is_known: Array) -> None:
    """Raise if more of the drawn rows are known than chance explains."""
    shared, n_known = drawn.vertices[is_known[drawn.vertices]], np.count_nonzero(is_known)
    expected = len(drawn) * n_known / graph.n
    if len(shared) > expected and _is_beyond_chance(len(shared), graph.n, len(drawn), n_known):
        raise InputError(
            f"lists {len(shared):,} vertices of the random sample, such as "
            f"{shown(graph.ids, shared[0])}, where about {expected:,.0f} would be in both by "
            "chance. A sample without its own finds gives a false bound. Pass the known labels as "
            "they were before the sample was labelled.",
            argument="known",
        )


def _check_not_avoided(sheet: Sheet, drawn: Rows, is_known: Array) -> None:
    """Raise if known vertices that were open to the draw meet it less than chance explains.

    The drawn ones were then struck from the list, and the sample stands for the others too.
    """
    n, n_shared = len(is_known), np.count_nonzero(is_known[drawn.vertices])
    n_left_out = n - min(draw.open.size for draw in sheet.recorded_draws())
    n_open = np.count_nonzero(is_known) - n_left_out
    expected = len(drawn) * n_open / n
    if n_shared < expected and _is_beyond_chance(n_shared, n, len(drawn), n_open):
        raise InputError(
            f"lists {n_open:,} vertices that were open to the draw, but only {n_shared:,} of the "
            f"sample, where about {expected:,.0f} would be by chance. A list that was made around "
            "the sample gives a false bound. Pass the known labels as they were before the draw.",
            argument="known",
        )


def _is_beyond_chance(n_shared: Any, n: int, n_drawn: int, n_known: Any) -> bool:
    return bool(log_smaller_tail(n_shared, n, n_drawn, n_known) < math.log(_FALSE_ALARMS))


def _check_agreement(graph: Graph, drawn: Labels, known: Labels) -> None:
    shared, here, there = np.intersect1d(drawn.vertices, known.vertices, return_indices=True)
    _, drawn_codes, known_codes = merged_classes(drawn.classes, known.classes)
    differs = drawn_codes[drawn.codes[here]] != known_codes[known.codes[there]]
    if differs.any():
        vertices = in_a_row([f"vertex {shown(graph.ids, at)}" for at in shared[differs]])
        raise InputError(f"The sample and the known labels give {vertices} different classes.")
