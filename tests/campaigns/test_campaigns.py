"""A campaign with a budget spends it well, and its certificate holds."""

import itertools

import numpy as np
import pytest
from breakage import check, is_violated
from oracles import path

import cutbound as cb
from cutbound import datasets
from cutbound.campaigns import drawing, guidance

GRAPH, TRUTH = datasets.point_clouds(3000, 12, separation=3.5, rng=0)


def label(campaign, truth=TRUTH, batches=99, is_hard=None):
    for _ in range(batches):
        batch = campaign.next_batch().tolist()
        campaign.record({v: None if is_hard and is_hard(v) else int(truth[v]) for v in batch})
        if not batch:
            break
    return campaign


@pytest.mark.parametrize(("budget", "batches"), [(10, 6), (11, 2), (100, 3), (333, 20), (2999, 4)])
def test_the_batches_spend_the_budget_on_distinct_vertices(budget, batches):
    campaign, sizes = cb.Campaign(GRAPH, budget, batches=batches, rng=0), []
    while len(batch := campaign.next_batch()):
        assert np.array_equal(campaign.next_batch(), batch)
        campaign.record({v: TRUTH[v] for v in batch})
        sizes.append(len(batch))
    result = campaign.certify()
    assert (len(sizes), sum(sizes), result.given.sum()) == (batches, budget, budget)
    assert result.n_checked == sizes[-1]


@pytest.mark.parametrize("hard", [(), (2, 9)], ids=["answered", "skipped"])
def test_every_check_of_a_frozen_labeling(hard, is_broken, monkeypatch):
    graph, truth = path(17), np.array([0, 0, 1, 0, 1, 1, 0, 1, 0, 1, 1, 0, 0, 1, 0, 1, 1])
    trained = label(cb.Campaign(graph, 10, batches=3, rng=0), truth, 2, hard.__contains__)
    ledger, failures = trained._ledger, []
    n_checking = 10 - len(ledger.sheet)
    for drawn in itertools.combinations(set(range(17)) - set(ledger.sheet.nodes), n_checking):
        monkeypatch.setattr(drawing, "uniform_draw", lambda _, n, __, d=drawn: np.array(d[:n], int))
        trained._ledger = ledger
        result = label(trained, truth, 1, hard.__contains__).certify(delta=0.2)
        failures.append(is_violated(result, truth))
    check(failures, 0.2, is_broken)


def test_coverage_over_whole_campaigns(is_broken):
    graph, truth = datasets.power_law(500, 2, mixing=0.3, rng=0)
    faults = []
    for trial in range(50):
        campaign = cb.Campaign(graph, 150, batches=3, focus=1, rng=trial)
        result = label(campaign, truth).certify(delta=0.1)
        is_flagged = ~result.given & (result.labels == 1)
        precision = result.per_class()[1].precision
        faults.append((is_violated(result, truth), precision > truth[is_flagged].mean()))
    assert ((np.mean(faults, axis=0) > 0.2) == is_broken).all()


def test_the_check_is_uniform_among_the_vertices_left():
    counts = np.zeros(30)
    for trial in range(300):
        campaign = label(
            cb.Campaign(path(30), 12, batches=2, learner="mincut", rng=trial), TRUTH, 1
        )
        counts[campaign.next_batch()] += 1
    assert np.abs(counts - counts.mean()).max() < 4 * np.sqrt(counts.mean())


def test_guidance_beats_random_labels():
    """The classes barely overlap, so most errors are ones that more labels could mend."""
    graph, truth = datasets.point_clouds(3000, 12, separation=5, rng=0)
    guided = [label(cb.Campaign(graph, 400, rng=t), truth, 5).predict() for t in range(3)]
    share = guided[0].given.mean()
    random = [cb.predict(graph, datasets.hide_labels(truth, share, rng=t)) for t in range(3)]
    errors = [np.mean([r.labels != truth for r in results]) for results in (guided, random)]
    assert errors[0] < 0.95 * errors[1]


def test_picks_keep_apart_where_they_can():
    graph = path(300)
    labeling = cb.Campaign(graph, 10, known={0: 0, 299: 1})._learning().final
    picks = guidance.guided_picks(graph, labeling, np.ones(300, bool), 30, np.random.default_rng(0))
    assert len(set(picks)) == 30
    assert np.diff(np.sort(picks)).min() > 1


def test_a_focus_sharpens_the_precision_of_its_class():
    gaps = {None: [], 3: []}
    for focus, trial in itertools.product(gaps, range(12)):
        result = label(cb.Campaign(GRAPH, 400, batches=2, focus=focus, rng=trial)).certify()
        assert result.n_checked + result.details["n_focus"] == 193
        precision = np.mean(TRUTH[~result.given & (result.labels == 3)] == 3)
        gaps[focus].append(precision - result.per_class()[3].precision)
    assert np.mean(gaps[3]) < 0.7 * np.mean(gaps[None])


def test_any_number_of_threads_gives_one_campaign():
    graph, truth = datasets.power_law(30_000, 3, rng=0)
    one, two = (label(cb.Campaign(graph, 300, batches=3, rng=0, n_jobs=j), truth) for j in (1, 2))
    assert np.array_equal(one.sheet.nodes, two.sheet.nodes)


def test_only_the_last_batch_gives_a_certificate():
    campaign = label(cb.Campaign(GRAPH, 600, batches=3, rng=0), batches=2)
    true_error = (campaign.predict().labels != TRUTH).mean()
    assert campaign.estimate() == pytest.approx(true_error, abs=0.12)
    for n_answered in 0, 100:
        campaign.record({v: TRUTH[v] for v in campaign.next_batch()[:n_answered]})
        with pytest.raises(ValueError, match="only its end gives a certificate"):
            campaign.certify()
    with pytest.raises(ValueError, match="is in no batch"):
        campaign.record({min(set(range(3000)) - set(campaign.sheet.nodes)): 0})
    assert label(campaign).certify().reason is None


def test_a_campaign_goes_on_though_its_first_batch_is_all_skipped():
    campaign = label(cb.Campaign(GRAPH, 100, rng=0), batches=1, is_hard=lambda _: True)
    assert label(campaign).certify().n_skipped == len(
        campaign.sheet.rows(campaign.sheet.batches == 1)
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"budget": 9}, "at least 10"),
        ({"budget": 3000}, "at most 2,999"),
        ({"budget": 100, "batches": 1}, "at least 2"),
        ({"budget": 100, "batches": 90}, "at most 25"),
        ({"budget": 100, "learner": "forest"}, "learner must be one of"),
        ({}, "needs a goal or a budget"),
        ({"budget": 100, "classes": ["a", "b"], "focus": "bb"}, "nearest is 'b'"),
        ({"budget": 100, "classes": [0, 1], "class_weight": {2: 5}}, "none of the classes"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(ValueError, match=message):
        cb.Campaign(GRAPH, **options)


@pytest.mark.parametrize("kinds", [(int, float, int), (float, int, float)])
def test_a_whole_float_is_the_class_of_its_integer(kinds):
    campaign = cb.Campaign(GRAPH, 300, batches=3, rng=0)
    for kind in kinds:
        campaign.record({v: kind(TRUTH[v]) for v in campaign.next_batch()})
    found, wanted = campaign.certify(), label(cb.Campaign(GRAPH, 300, batches=3, rng=0)).certify()
    assert found.classes.tolist() == list(range(12))
    errors = [(result.labels != TRUTH).mean() for result in (found, wanted)]
    assert errors[0] == pytest.approx(errors[1], abs=0.05)
    assert found.errors < found.n_checked / 2


def test_under_one_seed_other_labels_get_another_check():
    checks = []
    for is_edited in False, True:
        campaign = label(cb.Campaign(GRAPH, 200, batches=3, rng=0), batches=2)
        if is_edited:
            vertex = int(campaign.sheet.nodes[0])
            campaign.record({vertex: int(TRUTH[vertex] + 1) % 12})
        checks.append(set(campaign.next_batch().tolist()))
    assert len(checks[0] & checks[1]) < len(checks[0]) / 4


def test_a_focus_class_that_no_label_has():
    with pytest.warns(cb.InputWarning, match="'Fraud', a class that no label has"):
        label(cb.Campaign(GRAPH, 100, batches=2, focus="Fraud", rng=0))


def test_a_misspelt_class_weight_is_refused_before_the_check():
    campaign = cb.Campaign(GRAPH, 100, batches=2, class_weight={"Fraud": 5}, rng=0)
    with pytest.raises(cb.InputError, match="Fraud"):
        label(campaign)
    assert not campaign.is_frozen


@pytest.mark.parametrize("kind", [float, bool, np.int16])
def test_a_class_weight_applies_to_classes_of_any_type(kind):
    sizes = []
    for weight in 1, 1000:
        campaign = cb.Campaign(GRAPH, 200, batches=2, class_weight={kind(1): weight}, rng=0)
        campaign.record({v: kind(TRUTH[v] % 2) for v in campaign.next_batch()})
        sizes.append(np.count_nonzero(campaign.predict().labels))
    assert sizes[0] < sizes[1]


def test_it_takes_a_learner_of_the_users_own():
    def oracle(graph, labels):
        assert all(TRUTH[vertex] == answer for vertex, answer in labels.items())
        return TRUTH

    result = label(cb.Campaign(GRAPH, 200, batches=3, learner=oracle, rng=0)).certify()
    assert (result.learner, result.errors) == ("oracle", 0)


def test_corrections_are_free_until_the_check_has_been_read():
    campaign = label(cb.Campaign(GRAPH, 300, batches=2, rng=0), batches=1)
    check = campaign.next_batch().tolist()
    campaign.record(dict.fromkeys(check, 0))
    campaign.record({v: TRUTH[v] for v in check})
    honest = label(cb.Campaign(GRAPH, 300, batches=2, rng=0)).certify()
    assert campaign.certify().bound == honest.bound


def test_afterwards_a_changed_answer_can_only_raise_the_bound():
    campaign = label(cb.Campaign(GRAPH, 300, batches=2, rng=0), batches=1)
    guesses, check = campaign.predict().labels, campaign.next_batch().tolist()
    first = label(campaign, is_hard=lambda v: v % 20 == 0).certify()
    campaign.record({v: guesses[v] for v in check})
    flattered = campaign.certify()
    assert flattered.max_errors == first.max_errors
    assert np.array_equal(flattered.labels[check], guesses[check])
    hits = [v for v in check if guesses[v] == TRUTH[v] and v % 20]
    campaign.record({hits[0]: None, hits[1]: (TRUTH[hits[1]] + 1) % 12})
    assert campaign.certify().errors == first.errors + 2


def test_a_table_without_edges_spends_a_budget():
    table = cb.Graph.from_edges([], [], n=600)
    features = np.random.default_rng(0).normal(3 * np.eye(3)[TRUTH[:600] % 3])
    result = label(
        cb.Campaign(table, 300, batches=4, features=features, rng=0), TRUTH % 3
    ).certify()
    assert (result.given.sum(), result.bound < 0.15) == (300, True)


def test_a_dask_cluster_gives_the_same_campaign():
    distributed = pytest.importorskip("distributed")
    local = {"processes": False, "n_workers": 1, "dashboard_address": "127.0.0.1:0"}
    with distributed.Client(**local, set_as_default=False) as client:
        there = label(cb.Campaign(GRAPH, 100, batches=2, client=client, rng=0))
    here = label(cb.Campaign(GRAPH, 100, batches=2, rng=0))
    assert np.array_equal(there.certify().labels, here.certify().labels)
