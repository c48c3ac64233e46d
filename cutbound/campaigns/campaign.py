"""Labels, asked for batch by batch, that end in a proved goal or in one certificate."""

import warnings
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from .._checks import one_of, probability
from .._progress import reporting
from .._random import Streams, recordable_seed
from .._threads import thread_count
from .._typing import Array, GraphLike, LabelsLike, PathLike, Seed
from ..certificates.certificate import Certificate
from ..errors import InputError, InputWarning
from ..graph.container import Graph, as_finite_graph
from ..labels.classes import Classes, as_classes
from ..labels.predictions import as_machine_labels
from ..labels.sheet import Sheet
from ..learners.prediction import Prediction, written_back
from ..learners.training import Learner, Trainer
from .arguments import answers_in, listed_class, with_hidden, with_inputs, with_training
from .drawing import Learning, review_batch
from .ledger import Ledger
from .outcome import Outcome
from .plan import Plan
from .record import CHECK, Record
from .status import status_lines, status_page
from .vertices import as_at_the_freeze, check_same_vertices, row_marks

if TYPE_CHECKING:
    from .folder import Folder

# The arguments under which a campaign of format 1 is frozen anew.
_MIGRATED_WITH = {"features", "known", "n_jobs"}


class Campaign:
    """Choose which vertices to label, batch by batch, until a goal is proved or a budget is spent.

    The first batch is a uniform draw, and the next ones go where they teach the most. Then the
    labeling is frozen, and a fresh uniform draw checks it. A goal ends with a review of the rows
    that the check could not clear.

    Parameters
    ----------
    budget
        The most vertices that reviewers will look at. A goal needs none.
    max_error
        A goal: at most this share of all the vertices may end with a wrong label.
    focus, min_recall
        A goal: reviewers must confirm at least this share of the members of that class. With a
        budget and no goal, part of the check goes to the vertices that are predicted as `focus`.
    delta
        The chance that the final statement is false.
    batches
        The rounds in which a budget is spent, 6 by default; or the most for a goal, 15 by default.
    classes
        The classes that reviewers choose among. Any other answer is refused.
    features, machine_labels, known, class_weight, learner, client
        As for `certify`. Reviewers are never shown the machine labels.
    rng
        The default is a fresh seed, which the campaign records.

    Examples
    --------
    >>> from cutbound import datasets
    >>> graph, truth = datasets.point_clouds(5000, separation=4, rng=0)
    >>> campaign = Campaign(graph, max_error=0.02, rng=0)
    >>> while len(batch := campaign.next_batch()):
    ...     campaign.record({vertex: truth[vertex] for vertex in batch})
    >>> campaign.certify().goal.met
    True
    """

    _ledger: Ledger
    _trainer: Trainer  # only before the freeze
    _folder: "Folder | None" = None
    _last_learning: Learning | None = None

    def __init__(
        self,
        graph: GraphLike,
        budget: int | None = None,
        *,
        max_error: float | None = None,
        focus: Any = None,
        min_recall: float | None = None,
        delta: float = 0.05,
        batches: int | None = None,
        classes: Classes = None,
        features: Any = None,
        machine_labels: Any = None,
        known: LabelsLike | None = None,
        class_weight: Any = None,
        learner: Learner | None = None,
        rng: Seed = None,
        n_jobs: int | None = None,
        client: Any = None,
        progress: bool | None = None,
        _record: Record | None = None,
    ) -> None:
        # `load` passes the stored record, which keeps its value wherever an argument is None.
        graph, record = as_finite_graph(graph), _record or Record(Plan(recordable_seed(rng)))
        check_same_vertices(graph, record)
        classes = as_classes(classes) or record.plan.classes
        plan = record.plan.changed(
            is_frozen=record.freeze is not None,
            budget=budget,
            max_error=max_error,
            focus=None if focus is None else listed_class(focus, classes, "focus"),
            min_recall=min_recall,
            delta=delta,
            batches=batches,
            classes=classes,
        )
        if plan.has_columns and not graph.columns:
            fault = (
                "This campaign had a node table, and this run goes without its rows and columns."
            )
            warnings.warn(InputWarning(fault, option="nodes"), stacklevel=3)
        if machine_labels is not None:
            machine_labels = as_machine_labels(graph, machine_labels)
            plan = with_hidden(plan, machine_labels.columns)
        self._progress, self._n_later = progress, 0
        if record.freeze is not None:
            graph, self._n_later = as_at_the_freeze(graph, record.freeze.ids)
            self._ledger = Ledger(graph, replace(record, plan=plan))
            return
        plan, inputs = with_inputs(plan, features, machine_labels, learner)
        ledger = Ledger(graph, replace(record, plan=plan))
        self._ledger = with_training(ledger, known, class_weight, rng)
        self._trainer = Trainer.of(
            graph,
            inputs.pop("learner", None),
            Streams(self.plan.seed),
            thread_count(n_jobs),
            class_weight=self.plan.class_weight or None,
            client=client,
            **inputs,
        )

    @classmethod
    def load(
        cls,
        graph: GraphLike,
        folder: Any,
        *,
        missing: Any = None,
        encoding: str | None = None,
        **arguments: Any,
    ) -> Self:
        """Carry on from a folder, with the answers that reviewers' files there now hold.

        Parameters
        ----------
        graph
            It may have changed. After the freeze, the vertices of that moment are covered.
        folder
            Where the campaign was saved. Or the sheet of a campaign that cutbound 0.2 began, as
            one file, several, or a data frame; `save` then gives that campaign a folder.
        missing, encoding
            As for `read_sheet`.
        **arguments
            Any of those of `Campaign`; one that is left out stays as it was. Features, machine
            labels and a learner are remembered only if they were given by name. After the freeze
            the goal is fixed, and whatever only trains is ignored.

        Returns
        -------
        Campaign

        Examples
        --------
        >>> import tempfile
        >>> from cutbound import datasets
        >>> graph, _ = datasets.planted_partition(500, rng=0)
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     first_file = Campaign(graph, 100).save(folder)
        ...     Campaign.load(graph, folder, budget=200)
        Campaign(batch 1 of 6, budget 200)
        """
        from .migration import is_format_1, migrated  # which loads the readers of files

        graph, reading = as_finite_graph(graph), {"missing": missing, "encoding": encoding}
        arguments.setdefault("delta", None)  # or the default would replace the stored one
        if is_format_1(folder):
            # What trains must be as it was, since any choice made now could have seen the check.
            inputs = {key: arguments[key] for key in arguments.keys() & _MIGRATED_WITH}

            def learning(record: Record) -> Learning:
                return cls(graph, **inputs, _record=record)._learning()

            return cls(graph, **arguments, _record=migrated(graph, folder, reading, learning))
        source = _folder_at(folder)
        campaign = cls(graph, **arguments, _record=source.read_record())
        campaign._folder = source
        campaign._adopt(source.with_answers(campaign._ledger.record, **reading))
        return campaign

    @staticmethod
    def plan_in(folder: PathLike) -> Plan | None:
        """The `plan` of the campaign in that folder, or None if there is none to `load`."""
        return _folder_at(folder).read_plan()

    def save(self, folder: PathLike, *, format: str | None = None) -> Path | None:
        """Store the campaign, and write the rows that are waiting to a file for reviewers.

        The first batch is drawn if it was not yet. No batch's file is ever written over.

        Parameters
        ----------
        folder
            A new folder, or the one that this campaign was loaded from or saved to.
        format
            "xlsx" or "csv", for this batch and the later ones. At first it is "xlsx".

        Returns
        -------
        Path or None
            The file for reviewers, or None if no new one was due.
        """
        if format is not None:
            plan = replace(self.plan, format=one_of("format", format, ("xlsx", "csv")))
            self._adopt(replace(self._ledger.record, plan=plan))
        if not self.batch:
            self.next_batch()
        target = self._folder
        if target is None or target.path.resolve() != Path(folder).resolve():
            target = _folder_at(folder)
        written = target.write(self._ledger)
        self._folder = target
        return written

    @property
    def graph(self) -> Graph:
        """The graph; after the freeze, with just the vertices that it had then."""
        return self._ledger.graph

    @property
    def plan(self) -> Plan:
        """The settings, such as `budget`, `batches`, `max_error` and `seed`."""
        return self._ledger.record.plan

    @property
    def batch(self) -> int:
        """The number of the latest batch, from 1; or 0 before the first."""
        return len(self._ledger.record.batches)

    @property
    def is_frozen(self) -> bool:
        """Whether the labeling is fixed, so that no learner will run again."""
        return self._ledger.record.freeze is not None

    @property
    def sheet(self) -> Sheet:
        """Every row so far, with its answer. All count as chosen, so they serve only as `known`."""
        return self._ledger.sheet

    def pending(self) -> Array:
        """The ids that are out with reviewers, and have neither a class nor "can't tell"."""
        return self.graph.ids_at(self._ledger.pending)

    def skipped(self) -> Array:
        """The ids that reviewers skipped. Each counts against the result until it is answered."""
        return self.graph.ids_at(self._ledger.all_rows.skipped)

    def next_batch(self) -> Array:
        """The ids to label now: those still `pending`, or a new batch. Empty at the end."""
        if not len(self._ledger.pending) and not self.is_frozen:
            with reporting("Choosing a batch", self._progress):
                record = self._learning().advanced()
            self._adopt(replace(record, row_marks=row_marks(self.graph, record)))
        if self._is_back and (batch := review_batch(self._outcome())):
            self._adopt(self._ledger.record.with_batch(batch))
        return self.pending()

    def record(self, labels: Any) -> None:
        """Take the reviewers' answers.

        Any answer may be corrected. But once the check has been read, its misses stay misses.

        Parameters
        ----------
        labels
            A mapping from vertex to class, with None for "can't tell". Or a `Sheet` or a data
            frame, whose blank rows stay as they were.

        Examples
        --------
        >>> from cutbound import datasets
        >>> graph, truth = datasets.planted_partition(500, rng=0)
        >>> campaign = Campaign(graph, 100)
        >>> campaign.record({vertex: truth[vertex] for vertex in campaign.next_batch()})
        >>> campaign.sheet
        Sheet(18 rows, 18 answered)
        """
        self._adopt(self._ledger.with_answers(answers_in(self.graph, labels, self.plan.classes)))

    def predict(self) -> Prediction:
        """The labels so far, with every answer written back. They have no bound."""
        if (freeze := self._ledger.record.freeze) is not None:
            labeling = Outcome(self._ledger, freeze).labeling
        else:
            with reporting("Learning", self._progress):
                labeling = self._learning().final
        return Prediction(**written_back(self.graph, labeling, self._ledger.all_rows.answered))

    def estimate(self) -> float | None:
        """A rough share of wrong labels so far, or None if there is none yet. It is no bound.

        It is the default learner's, on the random labels that train, each left out in turn.
        """
        if not self.is_frozen and not len(self._ledger.pending):
            return self._learning().error
        errors = [batch.error for batch in self._ledger.record.batches if batch.error is not None]
        return errors[-1] if errors else None

    def labels_to_come(self) -> int | None:
        """An estimate of the labels still to come, with those `pending`; None while there is none.

        It was made when the latest batch was drawn, and tends to fall as the learner improves.
        """
        if not self._is_back:
            return self._ledger.n_to_come
        batch = review_batch(self._outcome())
        return 0 if batch is None else len(batch.nodes)

    def certify(self, *, delta: float | None = None) -> Certificate:
        """The labels and what is proved of them, once `next_batch` has no more to ask.

        Parameters
        ----------
        delta
            The chance that the bound fails, if not the campaign's own. A goal takes no other.

        Returns
        -------
        Certificate
            Under a goal, its `goal` says what holds for the whole table.
        """
        plan = self.plan
        if delta is not None and plan.target is not None:
            plan.check_unchanged(delta=delta)
        delta = plan.delta if delta is None else probability("delta", delta)
        if not self._is_back or review_batch(outcome := self._outcome()):
            raise InputError(
                f"The campaign is at batch {max(self.batch, 1)}, and only its end gives a "
                "certificate. Label each batch in full, with can't tell if need be."
            )
        return outcome.certificate(delta, self._n_later)

    def __repr__(self) -> str:
        if (target := self.plan.target) is not None:
            return f"Campaign(batch {self.batch}, {target.wanted})"
        return f"Campaign(batch {self.batch} of {self.plan.batches}, budget {self.plan.budget:,})"

    def __str__(self) -> str:
        return "\n".join(status_lines(self._ledger))

    def _repr_html_(self) -> str:
        return status_page(self._ledger)

    @property
    def _is_back(self) -> bool:
        """Whether the labeling is frozen, and no row is out with reviewers."""
        return self.is_frozen and not len(self._ledger.pending)

    def _adopt(self, record: Record) -> None:
        ledger = Ledger(self.graph, record)
        ledger.check_spelling()
        self._ledger = ledger

    def _learning(self) -> Learning:
        """The fit to the answers so far, kept so that a batch and its estimates share it."""
        if self._last_learning is None or self._last_learning.ledger is not self._ledger:
            self._last_learning = Learning(self._ledger, self._trainer)
        return self._last_learning

    def _outcome(self) -> Outcome:
        """What the answers prove. Those of the check are first noted for good."""
        record = self._ledger.record
        assert record.freeze is not None
        checks = [batch for batch in record.batches if batch.kind == CHECK]
        if checks and record.first_answers is None:
            self._adopt(replace(record, first_answers=checks[0].answers))
            if self._folder is not None:
                self._folder.write(self._ledger)
        return Outcome(self._ledger, record.freeze)


def _folder_at(path: PathLike) -> "Folder":
    from .folder import Folder  # which loads the readers of files

    return Folder(Path(path))
