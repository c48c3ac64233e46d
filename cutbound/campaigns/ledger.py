"""A campaign's sheet, read by its plan: which rows open, guide and check."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from .._typing import Array
from ..certificates.run import labels_digest
from ..certificates.tail import count
from ..errors import InputError, WrongType
from ..graph.container import Graph
from ..graph.values import shown
from ..labels.labels import Labels, is_mapping, partial_labels, unframed
from ..labels.sample import Rows
from ..labels.sheet import CANT_TELL, CHOSEN, FOCUS, Sheet
from .plan import Note, Plan, Seal

_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,17}")


@dataclass(frozen=True, eq=False)
class Ledger:
    """Its rows give each class as text, which is all of a class that a saved sheet keeps."""

    graph: Graph
    plan: Plan
    known: Rows
    sheet: Sheet

    @property
    def batch(self) -> int:
        return int(self.sheet.batches.max(initial=0))

    @property
    def is_frozen(self) -> bool:
        return self.batch == self.plan.batches

    @cached_property
    def positions(self) -> Array:
        return self.graph.positions(self.sheet.nodes)

    @cached_property
    def opening(self) -> Rows:
        return self._rows(self.sheet.batches == 1)

    @cached_property
    def chosen(self) -> Rows:
        known = replace(self.known, answered=_renamed(self.known.answered, str))
        return self._rows(self.sheet.draws == CHOSEN).joined(known)

    @cached_property
    def training(self) -> Rows:
        return self.opening.joined(self.chosen)

    @property
    def training_digest(self) -> str:
        return labels_digest(self.training.answered)

    @property
    def checking(self) -> Rows:
        return self._rows((self.sheet.batches == self.plan.batches) & (self.sheet.draws > 0))

    @property
    def focused(self) -> Rows:
        return self._rows(self.sheet.draws == FOCUS)

    @cached_property
    def class_of(self) -> dict[str, Any]:
        """Each class by its text, in the type that Python has given it or its fellows."""
        classes = {*self.sheet.labels.tolist(), *self.known.answered.classes.tolist()} - {None}
        typed = {str(name): name for name in classes if not isinstance(name, str)}
        if any(type(name) is int for name in typed.values()):
            numerals = (name for name in map(str, classes) if _WHOLE.fullmatch(name))
            typed = {name: int(name) for name in numerals} | typed
        return {str(name): name for name in classes} | typed

    def typed(self, rows: Rows) -> Rows:
        return replace(rows, answered=_renamed(rows.answered, self.class_of.__getitem__))

    def extended(self, rows: Sheet) -> Self:
        return replace(self, sheet=Sheet.joined([self.sheet, rows]))

    def recorded(self, labels: Any) -> Self:
        if not is_mapping(labels := unframed(self.graph, labels)):
            raise WrongType(f"labels must map vertices to classes, not {type(labels).__name__}.")
        graph, given = self.graph, partial_labels(self.graph, labels)
        named = labels.nodes[~labels.is_blank] if isinstance(labels, Sheet) else labels.keys()
        named, row_of = graph.positions(list(named)), np.full(graph.n, -1)
        row_of[self.positions] = np.arange(len(self.sheet))
        if (is_stranger := row_of[named] < 0).any():
            raise InputError(
                f"Vertex {shown(graph.ids, named[is_stranger.argmax()])} is in no batch. Pass "
                "labels of your own choice as known, when the campaign begins."
            )
        answers = self.sheet.labels.copy()
        answers[row_of[named]] = CANT_TELL
        answers[row_of[given.vertices]] = self._as_spelt(given.classes)[given.codes]
        after = replace(self, sheet=replace(self.sheet, labels=answers))
        if self.is_frozen and after.training_digest != self.training_digest:
            raise InputError("The labeling is frozen, so its training labels can no longer change.")
        return after

    def _as_spelt(self, classes: Array) -> Array:
        """A class is kept as text, so 1.0 must not follow 1, nor 1 follow 1.0."""

        def spelt(name: Any) -> Any:
            is_whole = type(name) is int or (type(name) is float and name.is_integer())
            forms = (name, int(name), float(name)) if is_whole and abs(name) < 2**53 else ()
            return next((form for form in forms if str(form) in self.class_of), name)

        return np.fromiter(map(spelt, classes.tolist()), object)

    def check_rows(self) -> None:
        """Raise unless every batch so far has the rows that it was given."""
        sheet, plan = self.sheet, self.plan
        sheet.rows(sheet.draws > 0).check_random()
        if not ((sheet.batches > 0) & (sheet.batches <= plan.batches)).all():
            raise InputError(f"Every row needs its batch, from 1 to {plan.batches}. Restore them.")
        for batch in range(1, self.batch + 1):
            if batch == plan.batches:
                seal = Seal.in_batch(sheet, batch)
                wanted = seal.rows, 0, seal.focus_rows
            else:
                wanted = (
                    (plan.rows, 0, 0) if batch == 1 else (0, Note.in_batch(sheet, batch).rows, 0)
                )
            draws = sheet.draws[sheet.batches == batch]
            found = count(draws > 0), count(draws == CHOSEN), count(draws == FOCUS)
            if found != wanted or len(draws) != sum(wanted):
                raise InputError(
                    f"Batch {batch} was drawn with {sum(wanted):,} rows, and these {len(draws):,} "
                    "are not those. Restore the rows from the sheet as it was drawn."
                )
        vertices = np.concatenate([self.positions, self.known.vertices])
        if len(np.unique(vertices)) < len(vertices):
            raise InputError("A vertex stands in two rows. Restore the sheet as it was drawn.")

    def _rows(self, mask: Array) -> Rows:
        """All of these were put to a reviewer, so any without a class was skipped."""
        sheet, order = self.sheet, np.argsort(self.positions)
        answered = order[(mask & sheet.is_answered)[order]]
        names = np.fromiter(map(str, sheet.labels[answered]), object)
        skipped = np.sort(self.positions[mask & ~sheet.is_answered])
        return Rows(Labels.of(self.positions[answered], names), skipped)


def _renamed(labels: Labels, rename: Any) -> Labels:
    names = np.fromiter(map(rename, labels.classes.tolist()), object)
    return Labels.of(labels.vertices, names[labels.codes])
