"""A skipped row counts as an error, whichever rows are skipped and however the labels travel."""

import copy
import itertools
import pickle

import numpy as np
import pandas as pd
import pytest
from breakage import check, is_violated
from hypothesis import given
from hypothesis import strategies as st
from oracles import exact_tail, graph_of, path

import cutbound as cb
from cutbound import datasets
from cutbound.certificates import holdout

GRAPH, TRUTH = datasets.power_law(3000, 3, mixing=0.2, rng=0)
CANT_TELL = "can't tell"


def answers(vertices, truth, is_skipped, skip=None):
    return {int(v): skip if is_skipped[v] else truth[v] for v in vertices}


def sheet_of(nodes, labels, draws=None, batches=1, n=3000):
    draws = np.arange(1, len(nodes) + 1) if draws is None else draws
    columns = {"node": nodes, "label": labels, "draw": draws}
    return cb.Sheet.of(columns | {"batch": np.broadcast_to(batches, len(nodes))}, n)


def zeros(graph, labels):
    return [0] * graph.n


@pytest.mark.parametrize("hard", [(0, 3, 5), (0, 1, 2, 3, 5), (3,), (1, 2)], ids=str)
def test_holdout_over_every_sample_and_split(hard, is_broken, monkeypatch):
    """The learner is wrong on 0, 3 and 5."""
    truth, failures = np.isin(range(9), [0, 3, 5]) * 1, []
    for sample, held in itertools.product(
        itertools.combinations(range(9), 4), itertools.combinations(range(4), 2)
    ):
        monkeypatch.setattr(holdout, "split", lambda *_, held=held: np.isin(range(4), held))
        labels = answers(sample, truth, np.isin(range(9), hard))
        failures.append(
            set(labels.values()) != {None}
            and is_violated(cb.certify(path(9), labels, delta=0.15, learner=zeros), truth)
        )
    if not is_broken or hard in [(0, 3, 5), (3,)]:
        check(failures, 0.15, is_broken)


@pytest.mark.parametrize(
    "options",
    [
        {"method": "tree"},
        {"method": "cut"},
        {"method": "cut", "as_published": True},
        {"method": "cut", "known": {0: 0, 1: None}},
    ],
    ids=str,
)
def test_uniform_bounds_over_every_sample(options, is_broken):
    graph = graph_of("0-1:3 1-2:3 0-2:3 2-3:3 4-5:3 5-6:3 4-6:3 6-7:3 7-8:3 8-9:3")
    hard = np.isin(range(10), [1, 3, 8])
    truth = (np.arange(10) > 3) ^ hard
    population = [v for v in range(10) if v not in options.get("known", {})]
    failures = [
        is_violated(
            cb.certify(
                graph, answers(sample, truth, hard, CANT_TELL), delta=0.1, n_classes=2, **options
            ),
            truth,
        )
        for sample in itertools.combinations(population, len(population) - 2)
    ]
    check(failures, 0.1, is_broken)


@pytest.mark.parametrize("anytime", [False, True])
def test_audit_over_every_sample(anytime, is_broken):
    truth = np.arange(12) < 4
    results = (
        cb.audit([False] * 12, answers(sample, truth, truth), delta=0.2, anytime=anytime)
        for sample in itertools.combinations(range(12), 5)
    )
    check([is_violated(result, truth) for result in results], 0.2, is_broken)


@pytest.mark.parametrize("method", ["holdout", "tree", "audit"])
def test_reviewers_who_skip_exactly_the_wrong_vertices_get_a_true_and_useful_bound(method):
    graph, clean = datasets.planted_partition(1000, degree=30, mixing=0.01, rng=0)
    is_odd = np.random.default_rng(0).random(1000) < 0.1
    truth, results = clean ^ is_odd, []
    for trial in range(40):
        labels = answers(cb.sample_vertices(graph, 300, rng=trial), truth, is_odd)
        is_audit = method == "audit"
        results.append(
            cb.audit(clean, labels, predates_draw=True)
            if is_audit
            else cb.certify(graph, labels, method=method)
        )
    assert sum(is_violated(result, truth) for result in results) <= 5
    assert np.mean([result.bound for result in results]) < 0.35


def test_the_bound_is_the_exact_tail_less_the_mistakes_seen():
    labels = answers(cb.sample_vertices(GRAPH, 400, rng=0), TRUTH, np.arange(3000) % 10 == 0)
    seen = {}
    result = cb.certify(GRAPH, labels, learner=lambda g, given: seen.update(given) or zeros(g, 0))
    assert None not in seen.values()
    assert result.skipped.tolist() == [v in labels and v % 10 == 0 for v in range(3000)]
    assert (result.n_unlabeled, result.n_labeled) == (
        2600 + result.n_skipped,
        400 - result.n_skipped,
    )
    mistakes = np.count_nonzero(result.checked & ~result.skipped & (TRUTH != 0))
    assert result.errors == mistakes + np.count_nonzero(result.checked & result.skipped)
    total = result.max_errors + mistakes - np.count_nonzero(result.skipped & ~result.checked)
    tails = [exact_tail(result.errors, 2600 + 193, 193, t) for t in (total, total + 1)]
    assert result.n_checked == 193
    assert tails[0] >= 0.05 > tails[1]
    assert "never drawn" in str(result)


@pytest.mark.parametrize(
    "carry",
    [
        dict,
        copy.deepcopy,
        lambda labels: pickle.loads(pickle.dumps(labels)),
        lambda labels: dict(sorted(labels.items(), key=str)),
        lambda labels: pd.Series(labels, dtype="Int64"),
        lambda labels: {v: CANT_TELL if c is None else c for v, c in labels.items()},
        lambda labels: [
            -1 if (c := labels.get(v, -1)) == -1 else CANT_TELL if c is None else c
            for v in range(3000)
        ],
    ],
)
def test_skips_survive_any_copy(carry):
    labels = answers(cb.sample_vertices(GRAPH, 300, rng=0), TRUTH, TRUTH == 2)
    before, after = (cb.certify(GRAPH, given) for given in (labels, carry(labels)))
    assert (after.n_skipped, after.bound) == (before.n_skipped, before.bound)
    assert after.n_skipped > 50


@pytest.mark.parametrize("size", [1499, 1500, 2999])
def test_skips_count_however_many_vertices_were_drawn(size):
    drawn = cb.sample_vertices(GRAPH, size, rng=0)
    labels = answers(drawn, TRUTH, np.arange(3000) % 7 == 0)
    sheet = sheet_of(drawn, list(labels.values()))
    for form in labels, pd.Series(labels), sheet, sheet.answers():
        assert cb.certify(GRAPH, form, learner=zeros).n_skipped == np.count_nonzero(drawn % 7 == 0)


def test_a_blank_among_all_vertices_was_not_drawn_unless_a_sheet_drew_it():
    labels = answers(range(3000), TRUTH, np.arange(3000) % 7 == 0)
    assert cb.certify(GRAPH, labels, learner=zeros).n_skipped == 0
    sheet = sheet_of(np.arange(3000), list(labels.values()))
    for form in sheet, sheet.answers():
        assert cb.certify(GRAPH, form, learner=zeros).n_skipped == 429


def test_beside_blanks_for_undrawn_vertices_not_sure_is_a_skip():
    words = [None if v % 10 else "Not sure" if v % 70 == 0 else str(TRUTH[v]) for v in range(3000)]
    for form in words, dict(enumerate(words)), pd.Series(words):
        result = cb.certify(GRAPH, form, learner=lambda *_: ["0"] * 3000)
        assert (result.n_skipped, result.n_labeled) == (43, 257)


def test_skips_among_known_labels_are_outside_the_check_and_count():
    known = answers(range(200), TRUTH, np.arange(3000) < 50)
    labels = {v: TRUTH[v] for v in cb.sample_vertices(GRAPH, 300, exclude=range(200), rng=0)}
    result = cb.certify(GRAPH, labels, known=known, learner=lambda *_: TRUTH)
    assert (
        result.max_errors == 50 + cb.bounds.r_max(0, n=2800 - 147, n_labeled=153, delta=0.05) * 2500
    )


def test_an_audit_counts_the_rows_that_were_skipped_before():
    first = answers(cb.sample_vertices(GRAPH, 400, rng=0), TRUTH, np.arange(3000) % 5 == 0)
    result = cb.certify(GRAPH, first, learner=lambda *_: TRUTH)
    fresh = {v: TRUTH[v] for v in cb.sample_vertices(GRAPH, 500, exclude=list(first), rng=0)}
    alone = cb.audit(dict.fromkeys(range(2600), 0), dict.fromkeys(range(500), 0))
    for audited in (
        cb.audit(result, fresh),
        cb.audit(result.to_frame(), fresh),
        cb.audit(TRUTH, fresh, known=first, predates_draw=True),
    ):
        assert audited.max_errors == alone.max_errors + result.n_skipped


@given(st.lists(st.booleans(), min_size=1, max_size=60), st.randoms(), st.integers(0, 60))
def test_a_sheet_means_the_same_sorted_split_or_extended(is_blank, random, cut):
    nodes, labels = np.arange(len(is_blank)), [None if blank else "a" for blank in is_blank]
    sheet = sheet_of(nodes, labels)
    order = np.array(random.sample(range(len(nodes)), len(nodes)))
    parts = [sheet.rows(order[:cut]), sheet.rows(order[cut:]), sheet.rows(order[:3])]
    waiting = cb.draw_sheet(GRAPH, 20, exclude=sheet)
    assert cb.Sheet.joined([*parts, waiting]).answers() == sheet.answers()


@pytest.mark.parametrize(
    ("labels", "n_skipped"),
    [
        (["a"] * 30 + [None] * 9, 9),
        (["a"] * 30 + [None] * 10, 0),
        (["a"] * 30 + [None] * 10 + ["a"], 10),
        (["a"] * 30 + [CANT_TELL] * 10, 10),
        # Where most rows are skipped, ten more are no sign that the reviewer stopped.
        ([None, None, None, "a"] * 8 + [None] * 10, 34),
    ],
)
def test_only_a_long_final_run_was_not_reached(labels, n_skipped):
    assert len(sheet_of(np.arange(len(labels)), labels).skipped()) == n_skipped


@pytest.mark.parametrize(
    ("draws", "batches", "message"),
    [
        ([1, 2, 4], 1, "draw 3 of batch 1 is missing"),
        ([2, 3, 4], 1, "draw 1 of batch 1 is missing"),
        ([1, 2, 2], 1, "draw 1 of batch 1 is missing"),
        ([1, 3, 4], [1, 2, 2], "draw 2 of batch 2 is missing"),
        ([1, 2, None], 1, "row of 2 has no draw"),
        ([1, 2, "x"], 1, "has the draw x"),
        ([1, 2, "chosen"], 1, "chosen, not drawn"),
    ],
)
def test_a_sheet_that_lacks_a_row_is_refused(draws, batches, message):
    with pytest.raises(ValueError, match=message):
        cb.certify(GRAPH, sheet_of([0, 1, 2], [0, 1, 1], draws, batches))


@pytest.mark.parametrize(
    ("draws", "batches"),
    [([1, 2, 1], [1, 1, 2]), ([1, 2, 3], [1, 1, 2]), ([1, 2, 1], 1), (["1.0", 2.0, " 3"], 1)],
)
def test_batches_may_count_on_or_afresh(draws, batches):
    assert cb.certify(GRAPH, sheet_of([0, 1, 2], [0, 1, 1], draws, batches)).n_labeled == 3


@pytest.mark.parametrize("seed", [None, 0])
def test_draws_are_independent_even_under_one_seed(seed):
    """Draws from one stream land beside each other, or inside each other."""
    graph = path(100_000)
    first = np.sort(cb.sample_vertices(graph, 300, rng=seed))
    for second in (
        cb.sample_vertices(graph, 280, rng=seed),
        cb.sample_vertices(graph, 300, exclude=[5], rng=seed),
    ):
        gaps = np.abs(second[:, None] - first).min(axis=1)
        assert np.mean(gaps <= 40) < 0.4  # by chance, 0.22


def test_zero_for_unlabelled_is_not_taken_for_a_class():
    labels = np.where(np.arange(3000) % 10, 0, 2 * (TRUTH > 0) - 1)
    for call in cb.certify, cb.predict:
        with pytest.raises(ValueError, match="Pass a mapping"):
            call(GRAPH, labels)


def test_few_labels_on_a_large_graph_are_too_few_to_tell():
    graph, truth = datasets.pixel_grid(140, 140, 4, rng=0)
    assert cb.certify(graph, datasets.hide_labels(truth, 0.1, rng=0)).bound < 0.2
    for trial in range(4):
        needed = cb.labels_needed(graph, datasets.hide_labels(truth, 0.005, rng=trial), 0.2)
        assert "out of reach" not in str(needed)
        assert needed.low <= (needed.total or graph.n) <= (needed.high or graph.n)
