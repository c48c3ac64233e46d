"""A campaign's record, laid on a graph: ids become positions, and answers become labels."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from .._typing import Array
from ..errors import InputError
from ..graph.container import Graph
from ..graph.values import as_column, shown
from ..labels.classes import CANT_TELL, check_one_spelling, class_finder
from ..labels.labels import Labels, Rows
from ..labels.sheet import Sheet
from ..learners.prediction import Labeling
from .record import RANDOM, Batch, Record
from .vertices import locate

_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,17}")


@dataclass(frozen=True, eq=False)
class Ledger:
    """A record on a graph. Rows whose vertex has left the graph stay, and count for nothing."""

    graph: Graph
    record: Record

    @cached_property
    def n_spent(self) -> int:
        return sum(len(batch.nodes) for batch in self.record.batches)

    @cached_property
    def pending(self) -> Array:
        """The positions that are out with reviewers."""
        due = [
            node
            for batch in self.record.batches
            for node, answer in zip(batch.nodes, batch.answers, strict=True)
            if answer is None
        ]
        positions = locate(self.graph, due)
        return positions[positions >= 0]

    @property
    def n_to_come(self) -> int | None:
        later = self.record.batches[-1].n_to_come if self.record.batches else None
        return None if later is None else later + len(self.pending)

    @property
    def sheet(self) -> Sheet:
        rows = [
            (node, self._class_of.get(answer, answer), "chosen", number)
            for number, batch in enumerate(self.record.batches, 1)
            for node, answer in zip(batch.nodes, batch.answers, strict=True)
        ]
        names = "node", "label", "draw", "batch"
        columns = {name: [row[place] for row in rows] for place, name in enumerate(names)}
        positions = locate(self.graph, columns["node"])
        sheet = Sheet.of(columns | {"node": self.graph.ids_at(positions)}, self.graph.n)
        return sheet.rows(positions >= 0)

    def rows(self, batches: Iterable[Batch]) -> Rows:
        """The rows that are back. Of two answers for a vertex, the later class counts."""
        answer_at: dict[int, Any] = {}
        for batch in batches:
            positions = locate(self.graph, batch.nodes).tolist()
            for position, answer in zip(positions, batch.answers, strict=True):
                is_news = answer is not None and (answer != CANT_TELL or position not in answer_at)
                if position >= 0 and is_news:
                    answer_at[position] = answer
        vertices = np.array(sorted(answer_at), np.intp)
        is_skipped = np.array([answer_at[each] == CANT_TELL for each in vertices.tolist()], bool)
        answered = vertices[~is_skipped]
        classes = (self._class_of[answer_at[each]] for each in answered.tolist())
        return Rows(Labels.of(answered, as_column(classes, "classes")), vertices[is_skipped])

    @cached_property
    def all_rows(self) -> Rows:
        return self.rows([self.record.known, *self.record.batches])

    @cached_property
    def random_rows(self) -> Rows:
        return self.rows(batch for batch in self.record.batches if batch.kind == RANDOM)

    @cached_property
    def is_open(self) -> Array:
        """A mask of the vertices that nobody has been asked about."""
        is_open = ~self.all_rows.mask(self.graph.n)
        is_open[self.pending] = False
        return is_open

    @cached_property
    def focus(self) -> Any:
        return None if self.record.plan.focus is None else self.as_class(self.record.plan.focus)

    def members(self, labels: Labels) -> Array:
        """The positions among `labels` that have the focus class."""
        is_focus = np.array([name == self.focus for name in labels.classes.tolist()], bool)
        return labels.vertices[is_focus[labels.codes]]

    def n_members(self, batch: Batch) -> int:
        return len(self.members(self.rows([batch]).answered))

    @cached_property
    def n_found(self) -> int:
        """The members of the focus class among all answers, the known labels included."""
        return len(self.members(self.all_rows.answered))

    def focus_code(self, labeling: Labeling) -> int | None:
        classes = labeling.classes.tolist()
        return classes.index(self.focus) if self.focus in classes else None

    def as_class(self, name: Any) -> Any:
        """The class of the answers that is spelt much like `name`, or else `name` itself."""
        if name in self._class_of:
            return self._class_of[name]
        found = self._find_class(name)
        return name if found is None else found

    def n_corrected(self, batch: Batch) -> int:
        """How many answers differ from the label that their row had when it went out."""
        class_of_guess = {guess: self.as_class(guess) for guess in set(batch.guesses or [])}
        return sum(
            answer in self._class_of and self._class_of[answer] != class_of_guess[guess]
            for guess, answer in zip(batch.guesses or [], batch.answers, strict=False)
        )

    def check_spelling(self) -> None:
        """Raise if a goal's answers may spell a class in two ways. The check would overlook one."""
        if self.record.plan.target is not None and self.record.plan.classes is None:
            check_one_spelling(list(dict.fromkeys(self._class_of.values())))

    def with_answers(self, answers: Mapping[int, Any]) -> Record:
        """The record with a class or "can't tell" for each of some positions."""
        unused, batches = set(answers), []
        for batch in self.record.batches:
            positions = locate(self.graph, batch.nodes).tolist()
            unused.difference_update(positions)
            merged = list(map(answers.get, positions, batch.answers))
            batches.append(replace(batch, answers=merged))
        if unused:
            raise InputError(
                f"Vertex {shown(self.graph.ids, min(unused))} is in no batch.",
                option="known",
                candidates=[(..., "for labels of your own choice")],
            )
        return replace(self.record, batches=tuple(batches))

    @cached_property
    def _find_class(self) -> Callable[[Any], Any]:
        return class_finder(self.record.plan.classes or list(set(self._class_of.values())))

    @cached_property
    def _class_of(self) -> dict[Any, Any]:
        """The class of each answer. Files give as text the classes that Python gave as numbers."""
        record, plan = self.record, self.record.plan
        lists = [batch.answers for batch in (record.known, *record.batches)]
        answers = dict.fromkeys(
            each for own in (*lists, record.first_answers or []) for each in own
        )
        names = [name for name in answers if name is not None and name != CANT_TELL]
        weighted = list(plan.class_weight) if isinstance(plan.class_weight, Mapping) else []
        typed = dict.fromkeys([*names, *weighted, plan.focus])
        numbers = [name for name in typed if name is not None and not isinstance(name, str)]
        find, has_integers = class_finder(plan.classes or numbers), int in map(type, numbers)

        def class_of(name: Any) -> Any:
            if (found := find(name)) is not None:
                return found
            is_numeral = has_integers and isinstance(name, str) and _INTEGER.fullmatch(name)
            return int(name) if is_numeral else name

        return {name: class_of(name) for name in names}
