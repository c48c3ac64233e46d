"""One trial. Wherever it runs, all of its row but `seconds` follows from the plan."""

import signal
import time
from traceback import walk_tb

import numpy as np

from ..campaigns.campaign import Campaign
from ..certificates.certificate import Certificate
from ..certificates.certify import certify
from ..labels.labels import Labels, merged_classes
from ..online import OnlinePredictor
from .cases import Case
from .plan import Plan, Row, Setting

WORKER_DIED = "Its worker died each time it was tried."
_NO_OUTCOME = dict.fromkeys(["bound", "error", "failed", "seconds", "crash"])
_LONGEST_MESSAGE = 300


def run_trial(plan: Plan, index: int) -> Row:
    setting, number = plan.trial(index)
    case = plan.cases[setting.graph]
    try:
        if setting.share is None:
            outcome = _online(case, setting.learner, number, plan.seed)
        else:
            outcome = _certified(plan, setting, setting.share, number)
    except (Exception, SystemExit) as error:
        if isinstance(error, SystemExit) and _is_from_a_signal(error):
            raise
        return crashed_row(plan, index, f"{type(error).__name__}: {error}")
    return plan.heading(index) | _NO_OUTCOME | outcome


def crashed_row(plan: Plan, index: int, message: str) -> Row:
    line = "".join(letter if letter.isprintable() else " " for letter in message[:_LONGEST_MESSAGE])
    return plan.heading(index) | _NO_OUTCOME | {"crash": line}


def _is_from_a_signal(error: BaseException) -> bool:
    """A handler that exits on SIGTERM interrupts a trial, but means to end the whole run."""
    handlers = [
        getattr(signal.getsignal(each), "__code__", None) for each in signal.valid_signals()
    ]
    return any(frame.f_code in handlers for frame, _ in walk_tb(error.__traceback__))


def _certified(plan: Plan, setting: Setting, share: float, number: int) -> Row:
    case = plan.cases[setting.graph]
    # The same for every learner, so that all are checked on the same held-out labels.
    rng = case.stream(f"certify/{share!r}", number, plan.seed)
    options = plan.learning(setting)
    options.update(rng=rng, n_jobs=1, progress=False)
    if setting.method == "campaign":
        start = time.perf_counter()
        result = _finished(Campaign(case.graph, case.n_labeled(share), **options), case, plan.delta)
    else:
        labels = case.sample(share, number, plan.seed)
        start = time.perf_counter()
        result = certify(
            case.graph,
            labels,
            delta=plan.delta,
            method=setting.method,
            n_classes=len(case.truth.classes),
            assume_random=True,  # as we drew it
            **options,
        )
    seconds = time.perf_counter() - start
    found = Labels.of(case.truth.vertices, result.labels)
    _, found_codes, true_codes = merged_classes(found.classes, case.truth.classes)
    is_wrong = found_codes[found.codes] != true_codes[case.truth.codes]
    errors = int(np.count_nonzero(is_wrong & ~result.given))
    return _outcome(errors, result.max_errors, result.n_unlabeled, seconds)


def _finished(campaign: Campaign, case: Case, delta: float) -> Certificate:
    while len(batch := campaign.next_batch()):
        campaign.record(case.labels_at(case.graph.positions(batch)))
    return campaign.certify(delta=delta)


def _online(case: Case, method: str, number: int, seed: int) -> Row:
    order, rng = case.order(number, seed), case.stream("online", number, seed)
    start = time.perf_counter()
    predictor = OnlinePredictor(case.graph, method=method, rng=rng, n_jobs=1, progress=False)
    predictor.run(order, case.truth.codes, progress=False)
    seconds = time.perf_counter() - start
    return _outcome(predictor.mistakes, predictor.mistake_bound, predictor.n_answered, seconds)


def _outcome(errors: int, most: float | None, n_answers: int, seconds: float) -> Row:
    outcome: Row = {"error": float(errors / max(n_answers, 1)), "seconds": round(seconds, 6)}
    if most is not None:
        outcome["bound"] = float(min(most, n_answers) / max(n_answers, 1))
        outcome["failed"] = bool(errors > most)
    return outcome
