"""Decide what the next batch is for, and draw it.

The labeling is frozen before the check is drawn, and after that only the frozen order is followed.
"""

import math
import warnings
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from .._digests import digest
from .._random import Streams
from .._typing import Array
from ..certificates.goals import Target, review_order
from ..certificates.run import features_digest
from ..certificates.tail import count
from ..errors import InputError, InputWarning
from ..labels.drawing import uniform_draw
from ..learners.prediction import Labeling
from ..learners.training import Trainer
from . import budget as budgeting
from . import pacing
from .guidance import best_apart, closeness, guided_picks
from .ledger import Ledger
from .outcome import Outcome
from .record import CHECK, GUIDED, RANDOM, REVIEW, Batch, Freeze, Record

_FEWEST_FOR_AN_ESTIMATE = 20


@dataclass(frozen=True, eq=False)
class Learning:
    """A campaign before its freeze, with every batch back."""

    ledger: Ledger
    trainer: Trainer

    @cached_property
    def labeling(self) -> Labeling | None:
        """What all the labels so far teach, or None if there is nothing to go by."""
        ledger, random = self.ledger, self.ledger.random_rows.answered
        chosen = ledger.all_rows.within(~random.mask(ledger.graph.n)).answered
        if not len(random) + len(chosen) and self.trainer.machine_labels is None:
            return None
        return self.trainer.fit(random, chosen)

    @property
    def error(self) -> float | None:
        """A rough share of wrong labels, from the random ones, each left out in turn."""
        if len(self.ledger.random_rows.answered) < _FEWEST_FOR_AN_ESTIMATE:
            return None
        misses = self.final.left_out
        return None if misses is None or not len(misses) else float(misses.mean())

    def advanced(self) -> Record:
        """The record with its next batch, with its freeze, or with both."""
        plan, ledger = self.ledger.record.plan, self.ledger
        if plan.focus is not None and ledger.n_spent and not self.ledger.n_found:
            fault = (
                f"is {plan.focus!r}, a class that no label has so far. If it is spelt otherwise, "
                "correct it."
            )
            warnings.warn(InputWarning(fault, argument="focus"), stacklevel=4)
        if plan.target is not None:
            return self._toward(plan.target)
        assert plan.budget is not None
        return self._within(plan.budget)

    def _within(self, budget: int) -> Record:
        ledger, plan, n_spent = self.ledger, self.ledger.record.plan, self.ledger.n_spent
        room, batches_left = budget - n_spent, plan.batches - len(ledger.record.batches) - 1
        if not n_spent:
            return self._with_random(budgeting.opening_size(budget, plan.batches), room)
        if batches_left > 0:
            misses = None if self.labeling is None else self.labeling.left_out
            standing = budgeting.Standing.of(misses, ledger.random_rows.answered.codes)
            n_hidden = count(ledger.is_open) - room
            n_checking = budgeting.checking_size(budget, n_spent, n_hidden, standing, plan.delta)
            size = budgeting.guided_size(budget, n_spent, batches_left, n_checking)
            if size < room and (self.labeling is None or not budgeting.can_guide(standing)):
                return self._with_random(size, room)
            if size < room:
                return self._with(GUIDED, self._guided(size), room)
        is_focus = ledger.is_open & (self.final.codes == ledger.focus_code(self.final))
        return self._frozen(room, room, is_focus)

    def _toward(self, target: Target) -> Record:
        ledger, plan = self.ledger, self.ledger.record.plan
        room = count(ledger.is_open)
        if plan.budget is not None:
            room = min(room, plan.budget - ledger.n_spent)
        # A recall needs finds before its check, as they set what the check may leave hidden.
        can_learn = target.is_recall or not self._has_only_a_ranking
        if room and can_learn and (not ledger.n_spent or self.labeling is None):
            size = max(pacing.opening_size(count(ledger.is_open)), ledger.n_spent)
            return self._with_random(size if size <= room / 3 else math.ceil(room / 3), None)
        self._warn_of_skips(target)
        proof = forecast = self._cheapest_proof(target, self._risks[self._order], ledger.n_found)
        n_to_come = pacing.labels_to_come(target, proof)
        if plan.budget is not None and proof.n_labels > room:
            # The check may take half, or a weak first fit would hand it all that could teach.
            risks = self._risks[self._order]
            forecast = pacing.best_within(room, plan.budget // 2, risks, target.delta)
        size = self._learning_size(target, forecast) if can_learn else 0
        if size < pacing.LEAST_BATCH:
            n_to_come = proof.n_labels
        if n_to_come > room:
            self._warn_of_budget(ledger.n_spent + n_to_come)
        if size < pacing.LEAST_BATCH:
            reserve = self._reserve(target, forecast.n_labels)
            return self._frozen(forecast.n_checked, n_to_come, reserve=reserve)
        if target.is_recall and ledger.focus_code(self.final) is None:
            return self._with_random(size, n_to_come)
        if target.is_recall:
            return self._with(GUIDED, self._order[:size], n_to_come)
        # Among the rows that would be reviewed anyway, close calls that lie apart teach the most.
        due = self._order[: max(forecast.n_reviewed, size)]
        picks = best_apart(ledger.graph, due, closeness(self.final, due), size)
        return self._with(GUIDED, picks, n_to_come)

    def _learning_size(self, target: Target, forecast: pacing.Forecast) -> int:
        """The rows of the next batch to learn from, or too few for one if it is time to freeze."""
        ledger, batches = self.ledger, self.ledger.record.batches
        batches_left = ledger.record.plan.batches - len(batches) - 1 - pacing.MOST_REVIEWS
        size = pacing.guided_size(forecast, ledger.n_spent, batches_left)
        # No learner can help if even a flawless one would leave every row to review.
        flawless = self._cheapest_proof(target, np.zeros(len(self._order)), ledger.graph.n)
        if not size or not flawless.n_checked:
            return 0
        if not target.is_recall:
            return size
        # A search takes only rows that are likely enough members, and ends once it runs dry.
        least = pacing.least_hit_rate(forecast, target.allowed(ledger.graph.n, ledger.n_found))
        if batches[-1].kind == GUIDED and self._n_latest_faults < least * len(batches[-1].nodes):
            return 0
        return min(size, count(self._risks[self._order] >= least))

    @property
    def _has_only_a_ranking(self) -> bool:
        """Whether machine labels with confidences are all there is to learn from."""
        machine, trainer = self.trainer.machine_labels, self.trainer
        is_bare = not self.ledger.graph.n_edges and trainer.features is None
        return is_bare and machine is not None and machine.confidence is not None

    def _cheapest_proof(self, target: Target, risks: Array, n_found: int) -> pacing.Forecast:
        def with_reserve(reserve: int) -> pacing.Forecast:
            n_rows, is_tested = self.ledger.graph.n, bool(self.ledger.n_spent)
            return pacing.cheapest_proof(target, risks, n_rows, n_found, reserve, is_tested)

        unreserved = with_reserve(0)
        reserve = self._reserve(target, unreserved.n_labels)
        return with_reserve(reserve) if reserve else unreserved

    def _reserve(self, target: Target, n_to_come: int) -> int:
        rows = self.ledger.all_rows
        allowed = target.allowed(self.ledger.graph.n, self.ledger.n_found)
        return pacing.reserve_for_skips(len(rows.skipped), len(rows), n_to_come, allowed)

    def _warn_of_skips(self, target: Target) -> None:
        rows, n = self.ledger.random_rows, self.ledger.graph.n
        n_members = round(n * len(self.ledger.members(rows.answered)) / max(len(rows), 1))
        allowed_share = target.allowed(n, max(n_members, self.ledger.n_found)) / n
        # A standard error is taken off, so that chance alone seldom raises the alarm.
        if (n_skipped := len(rows.skipped)) - math.sqrt(n_skipped) > allowed_share * len(rows):
            fault = (
                f"Reviewers skipped {n_skipped:,} of {len(rows):,} random rows. Skips count "
                "against the goal, which may be out of reach unless more of them are answered."
            )
            warnings.warn(InputWarning(fault), stacklevel=5)

    def _warn_of_budget(self, n_needed: int) -> None:
        fault = (
            f"may be too small, since the goal looks set to take about {n_needed:,} labels. If it "
            "runs out, the campaign ends with the best statement that it bought."
        )
        warnings.warn(InputWarning(fault, argument="budget"), stacklevel=5)

    def _guided(self, size: int) -> Array:
        rng = self.trainer.streams.of("guide", len(self.ledger.record.batches) + 1)
        graph, n_threads = self.ledger.graph, self.trainer.n_threads
        return guided_picks(graph, self.final, self.ledger.is_open, size, rng, n_threads)

    def _with_random(self, size: int, n_to_come: int | None) -> Record:
        picks = uniform_draw(self.ledger.is_open, size, self.trainer.streams)
        return self._with(RANDOM, picks, n_to_come)

    def _frozen(
        self, size: int, n_to_come: int, is_focus: Array | None = None, reserve: int = 0
    ) -> Record:
        """The record with its freeze and a check, part of which goes to the rows under a mask."""
        ledger, labeling = self.ledger, self.final
        if ledger.record.plan.classes is None:
            self.trainer.check_classes(ledger.all_rows.answered)
        n_focused = 0 if is_focus is None else budgeting.focus_size(size, count(is_focus))
        freeze = self.freeze(size - n_focused, reserve)
        # Under one seed, another labeling still gets a check of its own.
        streams = Streams(self.trainer.streams.of(f"check/{digest(labeling.codes, self._order)}"))
        picks = uniform_draw(ledger.is_open, freeze.n_checked, streams)
        if is_focus is not None:
            is_focus[picks] = False
            focused = uniform_draw(is_focus, min(n_focused, count(is_focus)), streams)
            picks = np.concatenate([picks, focused])
        record = self._with(CHECK, picks, n_to_come) if size else ledger.record
        return replace(record, freeze=freeze)

    def freeze(self, n_checked: int, reserve: int = 0) -> Freeze:
        return Freeze(
            self.ledger.graph.ids,
            self.final,
            self._order,
            self._risks[self._order],
            len(self.ledger.record.batches),
            n_checked,
            self.ledger.n_found,
            reserve,
            features_digest(self.trainer),
        )

    def _with(self, kind: str, picks: Array, n_to_come: int | None) -> Record:
        """The record with a batch of these positions, which `n_to_come` counts too."""
        ledger, estimates = self.ledger, {"error": self.error}
        if self.labeling is not None:
            estimates["n_left"] = float(self._risks[ledger.is_open].sum())
            estimates["n_expected"] = float(self._claimed_risks[picks].sum())
        batch = _new_batch(ledger, kind, picks, self.labeling, n_to_come, estimates)
        return ledger.record.with_batch(batch)

    @property
    def final(self) -> Labeling:
        if self.labeling is None:
            raise InputError("Reviewers gave no row a class, so there is nothing to learn from.")
        return self.labeling

    @cached_property
    def _risks(self) -> Array:
        """Each vertex's chance of being a fault, in view of how the learner's claims have fared."""
        batches = self.ledger.record.batches
        if not batches or batches[-1].n_expected is None:
            return self._claimed_risks
        factor = pacing.correction(self._n_latest_faults, batches[-1].n_expected)
        return np.minimum(self._claimed_risks * factor, 1)

    @cached_property
    def _n_latest_faults(self) -> int:
        ledger, latest = self.ledger, self.ledger.record.batches[-1]
        if ledger.record.plan.min_recall is None:
            return ledger.n_corrected(latest)
        return ledger.n_members(latest)

    @cached_property
    def _claimed_risks(self) -> Array:
        """The learner's chance that each vertex is wrong or, for a recall, that it is a member."""
        labeling, target = self.final, self.ledger.record.plan.target
        doubt: Array = 1 - labeling.confidence.astype(float)
        if target is None or not target.is_recall:
            return doubt
        if (code := self.ledger.focus_code(labeling)) is None:
            return np.full(len(doubt), 0.5 / (len(self.ledger.all_rows) + 1))
        if labeling.table is None:
            elsewhere = doubt / max(len(labeling.classes) - 1, 1)
            return np.where(labeling.codes == code, 1 - doubt, elsewhere)
        return labeling.table[:, code] / labeling.table.sum(axis=1, dtype=float)

    @cached_property
    def _order(self) -> Array:
        return review_order(self._claimed_risks, self.ledger.is_open, self.trainer.streams)


def review_batch(outcome: Outcome) -> Batch | None:
    """The next rows that a frozen campaign must have reviewed, or None if it is at its end."""
    ledger, record = outcome.ledger, outcome.ledger.record
    if record.plan.target is None or outcome.n_excess <= 0 or outcome.is_beyond_review:
        return None
    n_earlier = sum(batch.kind == REVIEW for batch in record.batches)
    # With few batches left, the review starts as if the missing ones had fallen short.
    n_earlier = max(n_earlier, pacing.MOST_REVIEWS - (record.plan.batches - len(record.batches)))
    # If the check points to more faults than the learner did, the review can count on more finds.
    risks = outcome.freeze.risks
    surplus = (outcome.n_left or 0) / max(risks[~outcome.review.is_seen].sum(), 1)
    risks = np.minimum(risks * max(surplus, 1), 1)
    size = pacing.review_size(outcome.review, risks, outcome.n_excess, n_earlier)
    if record.plan.budget is not None:
        size = min(size, record.plan.budget - ledger.n_spent)
    if size <= 0:
        return None
    picks = outcome.freeze.order[~outcome.review.is_seen][:size]
    return _new_batch(ledger, REVIEW, picks, outcome.labeling, size, {"n_left": outcome.n_left})


def _new_batch(
    ledger: Ledger,
    kind: str,
    picks: Array,
    labeling: Labeling | None,
    n_to_come: int | None,
    estimates: dict[str, Any],
) -> Batch:
    if kind in (GUIDED, REVIEW):
        # In the order of their risks, the rows would tell reviewers what we expect.
        picks = Streams(ledger.record.plan.seed).of("shuffle", ledger.n_spent).permutation(picks)
    return Batch(
        kind,
        ledger.graph.ids_at(picks).tolist(),
        [None] * len(picks),
        None if labeling is None else labeling.classes[labeling.codes[picks]].tolist(),
        n_to_come=None if n_to_come is None else max(n_to_come - len(picks), 0),
        **estimates,
    )
