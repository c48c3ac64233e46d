"""One trial. Wherever it runs, all of its row but `seconds` follows from the plan."""

import signal
import time
from traceback import walk_tb

import numpy as np

from .._typing import Array
from ..campaigns.campaign import Campaign
from ..certificates.certificate import Certificate
from ..certificates.certify import certify
from ..labels.labels import Labels, merged_classes
from ..online import OnlinePredictor
from .cases import Case
from .plan import Plan
from .results_file import COLUMNS
from .settings import Row, Setting

WORKER_DIED = "Its worker died each time it was tried."
_LONGEST_MESSAGE = 300


def run_trial(plan: Plan, index: int) -> Row:
    setting, number = plan.trial(index)
    case = plan.cases[setting.graph]
    try:
        if setting.goal is not None:
            outcome = _to_the_goal(plan, setting, setting.goal, number)
        elif setting.share is not None:
            outcome = _certified(plan, setting, setting.share, number)
        else:
            outcome = _online(case, setting.learner, number, plan.seed)
    except (Exception, SystemExit) as error:
        if isinstance(error, SystemExit) and _is_from_a_signal(error):
            raise
        return crashed_row(plan, index, f"{type(error).__name__}: {error}")
    return dict.fromkeys(COLUMNS) | plan.heading(index) | outcome


def crashed_row(plan: Plan, index: int, message: str) -> Row:
    line = "".join(letter if letter.isprintable() else " " for letter in message[:_LONGEST_MESSAGE])
    return dict.fromkeys(COLUMNS) | plan.heading(index) | {"crash": line}


def _is_from_a_signal(error: BaseException) -> bool:
    """Whether a signal's handler raised it. Such an exit means to end the whole run."""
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
        campaign = Campaign(case.graph, case.n_labeled(share), delta=plan.delta, **options)
        result = _finished(campaign, case)
    else:
        labels = case.sample(share, number, plan.seed)
        start = time.perf_counter()
        result = certify(
            case.graph,
            labels,
            delta=plan.delta,
            method=setting.method,
            n_classes=len(case.truth.classes),
            # We drew the sample ourselves, after the features and machine labels were fixed.
            assume_random=True,
            predates_draw=True,
            **options,
        )
    seconds = time.perf_counter() - start
    errors = int(np.count_nonzero(_are_wrong(result, case) & ~result.given))
    return _outcome(errors, result.max_errors, result.n_unlabeled, seconds)


def _to_the_goal(plan: Plan, setting: Setting, goal: float, number: int) -> Row:
    """Run a campaign to its goal. For recall, the error is the share of the members missed."""
    case = plan.cases[setting.graph]
    options = plan.learning(setting)
    options[setting.method] = goal
    if setting.focus is not None:
        options["focus"] = plan.focus[setting.graph]
    rng = case.stream(f"{setting.method}/{goal!r}", number, plan.seed)
    start = time.perf_counter()
    campaign = Campaign(case.graph, delta=plan.delta, rng=rng, n_jobs=1, progress=False, **options)
    result = _finished(campaign, case)
    seconds = time.perf_counter() - start
    proved = result.goal
    assert proved is not None
    if setting.focus is None:
        errors = int(np.count_nonzero(_are_wrong(result, case)))
        outcome = _outcome(errors, proved.most_left, case.graph.n, seconds)
        held = outcome["error"] <= goal
    else:
        is_member = case.truth.codes == case.truth.classes.tolist().index(options["focus"])
        n_members, n_found = int(is_member.sum()), int((is_member & result.given).sum())
        outcome = _outcome(n_members - n_found, None, n_members, seconds)
        bound = proved.most_left / max(n_found + proved.most_left, 1)
        outcome.update(bound=bound, failed=outcome["error"] > bound)
        held = n_found / n_members >= goal
    spent = {"n_labels": proved.n_labels, "labeled": proved.n_labels / case.graph.n}
    return outcome | spent | {"held": held}


def _finished(campaign: Campaign, case: Case) -> Certificate:
    while len(batch := campaign.next_batch()):
        campaign.record(case.labels_at(case.graph.positions(batch)))
    return campaign.certify()


def _are_wrong(result: Certificate, case: Case) -> Array:
    found = Labels.of(case.truth.vertices, result.labels)
    _, found_codes, true_codes = merged_classes(found.classes, case.truth.classes)
    return found_codes[found.codes] != true_codes[case.truth.codes]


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
