"""One trial. Wherever it runs, all of its row but `seconds` follows from the plan."""

import time

import numpy as np

from ..certificates.certify import certify
from ..graph.labels import Labels, merged_classes
from ..online import OnlinePredictor
from .cases import Case
from .plan import Plan, Row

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
            outcome = _certified(plan, index, setting.share)
    except (Exception, SystemExit) as error:
        return crashed_row(plan, index, f"{type(error).__name__}: {error}")
    return plan.heading(index) | _NO_OUTCOME | outcome


def crashed_row(plan: Plan, index: int, message: str) -> Row:
    line = "".join(letter if letter.isprintable() else " " for letter in message[:_LONGEST_MESSAGE])
    return plan.heading(index) | _NO_OUTCOME | {"crash": line}


def _certified(plan: Plan, index: int, share: float) -> Row:
    (name, method, learner, _), number = plan.trial(index)
    case = plan.cases[name]
    labels = case.sample(share, number, plan.seed)
    start = time.perf_counter()
    result = certify(
        case.graph,
        labels,
        delta=plan.delta,
        method=method,
        learner=None if method == "tree" else plan.learners.get(learner),
        n_classes=len(case.truth.classes),
        # The same for every learner, so that all are checked on the same held-out labels.
        rng=case.stream(f"certify/{share!r}", number, plan.seed),
        n_jobs=1,
        progress=False,
    )
    seconds = time.perf_counter() - start
    found = Labels.of(case.truth.vertices, result.labels)
    _, found_codes, true_codes = merged_classes(found.classes, case.truth.classes)
    is_wrong = found_codes[found.codes] != true_codes[case.truth.codes]
    errors = int(np.count_nonzero(is_wrong & ~result.given))
    return _outcome(errors, result.max_errors, result.n_unlabeled, seconds)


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
