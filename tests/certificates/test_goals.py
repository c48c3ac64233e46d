"""The stopping rule of both goals, over every possible check of small tables."""

import itertools
import re

import numpy as np
import pytest
from breakage import check

import cutbound as cb
from cutbound.certificates.goals import Review, Target

N, N_CHECKED, DELTA = 16, 4, 0.2
# The faults in the order of review. In the last, the ranking is confidently wrong.
FAULTS = {
    "well ranked": [0, 1, 2, 3, 5, 6, 8, 9, 12],
    "scattered": [0, 2, 4, 6, 8, 10, 12, 14, 15],
    "upside down": [7, 8, 9, 10, 11, 12, 13, 14, 15],
}
TARGETS = {
    "error": Target(max_error=0.2, delta=DELTA),
    "recall": Target(focus="a", min_recall=0.7, delta=DELTA),
}


def reviews(target, is_fault, reserve=0, limit=N):
    """For every check, the review that goes on row by row until the rule or the limit stops it."""
    for drawn in itertools.combinations(range(N), N_CHECKED):
        is_checked = np.isin(np.arange(N), drawn)
        whole = Review(target, 20, 4, reserve, is_checked, np.ones(N, bool), is_fault)
        is_seen = is_checked | (np.arange(N) < min(limit, N if whole.stop is None else whole.stop))
        yield Review(target, 20, 4, reserve, is_checked, is_seen, is_fault & is_seen)


@pytest.mark.parametrize("faults", FAULTS)
@pytest.mark.parametrize("target", TARGETS)
def test_every_check(target, faults, is_broken):
    is_fault, target = np.isin(np.arange(N), FAULTS[faults]), TARGETS[target]
    failures = []
    for review in reviews(target, is_fault):
        most = review.most_hidden()
        assert most <= target.allowed(20, 4 + review.is_fault.sum())
        failures.append((is_fault & ~review.is_seen).sum() > most)
    check(failures, DELTA, is_broken)


@pytest.mark.parametrize("target", TARGETS)
def test_every_check_of_a_review_that_a_budget_cuts_short(target, is_broken):
    is_fault, failures = np.isin(np.arange(N), FAULTS["scattered"]), []
    for review in reviews(TARGETS[target], is_fault, reserve=1, limit=4):
        most = review.most_hidden_at(4) if review.stop is None else review.most_hidden()
        failures.append((is_fault & ~review.is_seen).sum() > most)
    check(failures, DELTA, is_broken)


def test_a_share_is_the_decimal_that_was_typed():
    assert Target(max_error=0.29).allowed(100, 0) == 29
    assert Target(focus=1, min_recall=0.8).allowed(100, 4) == 1
    assert Target(focus=1, min_recall=1).allowed(100, 40) == 0


@pytest.mark.parametrize(
    ("options", "argument"),
    [
        ({"max_error": 3}, "max_error"),
        ({"min_recall": 0.8}, "min_recall"),
        ({"min_recall": 0, "focus": 1}, "min_recall"),
        ({"min_recall": 0.8, "focus": 1, "max_error": 0.1}, "min_recall"),
    ],
)
def test_bad_goals(options, argument):
    with pytest.raises(cb.InputError) as caught:
        Target(**options)
    assert caught.value.argument == argument


@pytest.mark.parametrize("asked", [{"max_error": 0.1}, {"focus": "a", "min_recall": 0.5}])
@pytest.mark.parametrize("one", ["n_skipped", "n_to_review", "n_later"])
def test_a_count_of_one_reads_well_and_an_open_row_is_never_nothing(asked, one):
    counts = {"n_rows": 99, "most_left": 1, "n_labels": 1, "n_fixed": 1, "n_found": 1}
    text = str(cb.Goal(**asked, met=True, **counts | {"n_skipped": 0, one: 1}))
    assert not re.search(r"\b1 (more )?(rows|members|that)|Nothing is left", text)
