"""An input that repeats the drawn labels gives no bound, unless the user vouches for it."""

import numpy as np
import pytest

import cutbound as cb

GRAPH, TRUTH = cb.datasets.planted_partition(2000, 3, mixing=0.4, rng=0)
LABELS = cb.datasets.hide_labels(TRUTH, 0.2, rng=0)
RNG = np.random.default_rng(0)
HONEST = np.where(RNG.random(2000) < 0.3, RNG.permutation(TRUTH), TRUTH)
FITTED = HONEST.copy()
FITTED[list(LABELS)] = TRUTH[list(LABELS)]
NEARLY = FITTED.copy()
NEARLY[list(LABELS)[:4]] = (FITTED[list(LABELS)[:4]] + 1) % 3
FORMS = {
    "codes": lambda codes: {"guess": 7 - codes, "noise": np.arange(2000) * 7 % 11},
    "words": lambda codes: {"guess": np.array(["cat", "dog", "eel"], object)[codes]},
    "one-hot": lambda codes: np.eye(3)[codes],
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_a_feature_that_repeats_the_labels(form):
    for codes in FITTED, NEARLY:
        assert "reproduces the drawn" in cb.certify(GRAPH, LABELS, features=form(codes)).reason
    assert cb.certify(GRAPH, LABELS, features=form(HONEST)).reason is None
    assert cb.certify(GRAPH, LABELS, features=form(FITTED), predates_draw=True).reason is None


def test_machine_labels_help_unless_they_repeat_the_labels():
    alone, helped = (cb.certify(GRAPH, LABELS, machine_labels=own) for own in (None, HONEST))
    assert helped.bound < alone.bound
    assert "machine labels reproduces" in cb.certify(GRAPH, LABELS, machine_labels=FITTED).reason


def test_five_members_can_be_echoed_but_classes_of_one_cannot():
    is_rare = np.isin(range(2000), list(LABELS)[:5])
    rare = {vertex: bool(is_rare[vertex]) for vertex in LABELS}
    assert "reproduces" in cb.certify(GRAPH, rare, features={"guess": is_rare}).reason
    singles = {vertex: vertex for vertex in list(LABELS)[:30]}
    assert "reproduces" not in cb.certify(GRAPH, singles, features=RNG.random((2000, 2))).reason


def test_a_rare_class_does_not_make_every_column_an_echo():
    labels = {vertex: int(vertex % 40 == 0) for vertex in LABELS}
    assert cb.certify(GRAPH, labels, features={"guess": np.arange(2000) % 97 == 0}).reason is None


def test_predictions_without_a_miss_must_say_what_they_were_given():
    assert "--predates-draw" in cb.audit(FITTED, LABELS).reason
    assert cb.audit(cb.certify(GRAPH, LABELS).labels, LABELS).bound == 1
    assert cb.audit(TRUTH, LABELS, predates_draw=True).bound < 0.01
    marked = cb.PredictionTable({"label": TRUTH, "given": ~np.isin(range(2000), list(LABELS))})
    marked["given"][100:] = False
    assert cb.audit(marked, LABELS).bound < 0.01


def test_the_learning_curve_refuses_a_weight_for_no_class():
    with pytest.raises(cb.InputError, match="class_weight names"):
        cb.labels_needed(GRAPH, LABELS, 0.1, class_weight={"spma": 2})
