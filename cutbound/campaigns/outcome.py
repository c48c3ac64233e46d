"""What the frozen labeling and the answers since then prove. Nothing here runs a learner."""

from dataclasses import dataclass, replace
from functools import cached_property

from .._random import Streams
from .._typing import Array
from ..certificates.certificate import Certificate
from ..certificates.check import Check
from ..certificates.evidence import Evidence
from ..certificates.goals import Goal, Review, Step, Target
from ..certificates.run import Run, described
from ..certificates.tail import count
from ..graph.values import as_column
from ..labels.classes import CANT_TELL
from ..labels.labels import Rows, mask_of
from ..labels.sample import Sample
from ..learners.prediction import Labeling
from .ledger import Ledger
from .record import CHECK, REVIEW, Batch, Freeze
from .vertices import locate


@dataclass(frozen=True, eq=False)
class Outcome:
    """What the answers of a frozen campaign prove, on the graph as it was at the freeze."""

    ledger: Ledger
    freeze: Freeze

    @cached_property
    def labeling(self) -> Labeling:
        """The frozen labeling, with its classes spelt as the answers have them."""
        labeling = self.freeze.labeling
        classes = as_column(map(self.ledger.as_class, labeling.classes.tolist()), "classes")
        is_distinct = len(set(classes.tolist())) == len(classes)
        return labeling._replace(classes=classes) if is_distinct else labeling

    @cached_property
    def check(self) -> Check:
        ledger, freeze, batch = self.ledger, self.freeze, self._check_batch
        is_open = mask_of(freeze.order, ledger.graph.n)
        is_checked = mask_of(locate(ledger.graph, batch.nodes[: freeze.n_checked]), ledger.graph.n)
        since = ledger.rows([batch, *(b for b in ledger.record.batches if b.kind == REVIEW)])
        has_focus_rows = len(batch.nodes) > freeze.n_checked
        return Check(
            self.labeling,
            ledger.all_rows.within(~is_open),
            since.within(is_checked),
            since.within(~is_checked),
            ledger.focus_code(self.labeling) if has_focus_rows else None,
        )

    @cached_property
    def review(self) -> Review:
        check, freeze, n = self.check, self.freeze, self.ledger.graph.n
        since = check.rows.joined(check.focus_rows)
        is_checked, is_seen = check.rows.mask(n)[freeze.order], since.mask(n)[freeze.order]
        is_fault = self._faults(since)[freeze.order]
        return Review(
            self._target, n, freeze.n_found, freeze.reserve, is_checked, is_seen, is_fault
        )

    @property
    def n_excess(self) -> int:
        """By how many faults the goal is not yet proved. It is met at 0 or less."""
        allowed = self._target.allowed(self.ledger.graph.n, self.ledger.n_found)
        return self.review.most_hidden() + self._n_skipped - allowed

    @property
    def is_beyond_review(self) -> bool:
        """Whether the skipped rows break the goal, whatever more review may find."""
        review, most_found = self.review, self.ledger.n_found + self.review.most_hidden()
        is_at_rest = review.stop is not None or bool(review.is_seen.all())
        return is_at_rest and self._n_skipped > self._target.allowed(review.n_rows, most_found)

    @property
    def n_left(self) -> float | None:
        """The check's estimate of the faults that nobody has seen."""
        review = self.review
        if not (n_ahead := count(review.is_checked[review.frontier :])):
            return 0.0 if review.is_seen.all() else None
        misses = count((review.is_checked & review.is_fault)[review.frontier :])
        return misses / n_ahead * count(~review.is_seen)

    def certificate(self, delta: float, n_later: int) -> Certificate:
        ledger, check, plan = self.ledger, self.check, self.ledger.record.plan
        graph, rows = ledger.graph, ledger.all_rows
        is_checked = check.rows.mask(graph.n)
        sample = Sample(graph.n, rows.within(is_checked), rows.within(~is_checked), is_ranked=True)
        n_focus = len(self._check_batch.nodes) - self.freeze.n_checked
        details = {"n_training": len(check.before.answered), "n_focus": n_focus, "n_later": n_later}
        evidence, goal = Evidence.of_check(check, delta, details), None
        if plan.target is not None:
            goal = self._goal(n_later)
            if not plan.target.is_recall:
                evidence = replace(evidence, max_errors=goal.most_left)
        names = "budget", "batches", "max_error", "focus", "min_recall", "class_weight"
        settings = {name: getattr(plan, name) for name in names}
        options = described(**settings, learner=self.labeling.learner, rng=plan.seed)
        run = Run(graph, "campaign", delta, Streams(plan.seed), options, self.freeze.features)
        return Certificate.of(run, sample, evidence, goal=goal)

    def _goal(self, n_later: int) -> Goal:
        review, budget = self.review, self.ledger.record.plan.budget
        most_hidden, history = review.most_hidden(), self._history()
        if review.stop is None and budget is not None and self.n_excess > 0:
            # Where the review ended depends on the check, and this place does not.
            trained = self.ledger.record.batches[: self.freeze.n_batches]
            place = budget - sum(len(batch.nodes) for batch in trained) - self.freeze.n_checked
            most_hidden = review.most_hidden_at(min(max(place, 0), review.frontier))
        return Goal(
            **vars(replace(self._target, focus=self.ledger.focus)),
            met=self.n_excess <= 0,
            n_rows=review.n_rows,
            most_left=most_hidden + self._n_skipped,
            n_labels=self.ledger.n_spent,
            n_fixed=history[-1].n_fixed if history else 0,
            n_found=self.ledger.n_found,
            n_skipped=self._n_skipped,
            n_later=n_later,
            history=history,
        )

    def _history(self) -> tuple[Step, ...]:
        ledger, batches = self.ledger, self.ledger.record.batches
        lefts = [*(batch.n_left for batch in batches[1:]), self.n_left]
        steps: list[Step] = []
        n_labels, n_fixed = 0, 0
        n_found = ledger.n_members(ledger.record.known)
        for number, (batch, n_left) in enumerate(zip(batches, lefts, strict=False), 1):
            n_labels += len(batch.nodes)
            n_fixed += ledger.n_corrected(batch)
            n_found += ledger.n_members(batch)
            steps.append(Step(number, batch.kind, n_labels, n_fixed, n_found, n_left))
        return tuple(steps)

    @cached_property
    def _check_batch(self) -> Batch:
        """The batch of the check, in which a row that has been read as a fault stays one."""
        record = self.ledger.record
        batch = next((each for each in record.batches if each.kind == CHECK), Batch(CHECK, [], []))
        first = record.first_answers or batch.answers
        faults = self._faults(self.ledger.rows([replace(batch, answers=first)]))
        was_fault = faults[locate(self.ledger.graph, batch.nodes)].tolist()
        answers = [
            old if is_kept and new != CANT_TELL else new
            for old, new, is_kept in zip(first, batch.answers, was_fault, strict=True)
        ]
        return replace(batch, answers=answers)

    def _faults(self, rows: Rows) -> Array:
        """A mask of the vertices that these rows show to be faults."""
        answered, target = rows.answered, self.ledger.record.plan.target
        mask = mask_of(rows.skipped, self.ledger.graph.n)
        if target is not None and target.is_recall:
            mask[self.ledger.members(answered)] = True
        else:
            mask[answered.vertices] = self.labeling.mistakes(answered)
        return mask

    @property
    def _target(self) -> Target:
        target = self.ledger.record.plan.target
        assert target is not None
        return target

    @property
    def _n_skipped(self) -> int:
        return len(self.ledger.all_rows.skipped)
