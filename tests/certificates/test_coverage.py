"""No bound fails more often than delta. Each check also runs on a broken bound, and must object."""

import itertools
import math
from fractions import Fraction

import numpy as np
import pytest
from breakage import check, is_violated
from oracles import graph_of, path

import cutbound as cb
from cutbound import datasets
from cutbound.certificates import holdout, tree
from cutbound.trees.clusters import cluster_tree

BARBELL = graph_of(
    [(u, v, 1) for side in (range(6), range(6, 12)) for u, v in itertools.combinations(side, 2)]
    + [(5, 6, 1)]
)
HALVES = np.arange(12) // 6
NOISY_HALVES = HALVES ^ np.isin(np.arange(12), [1, 3, 8, 10])
TRIANGLES = graph_of("0-1:2.5 1-2:1 0-2:1 3-4:1 4-5:1 3-5:1 2-3:0.1 6-7:1 7-8:1 8-9:1 9-10:1", 12)


def labels_at(vertices, truth):
    return {int(v): truth[v] for v in vertices}


def memorise(graph, labels):
    return [labels.get(v, 0) for v in range(graph.n)]


@pytest.mark.parametrize("learner", ["mincut", "diffusion", memorise])
def test_holdout_over_every_sample_and_split(learner, is_broken, monkeypatch):
    truth, failures, trusted_failures = np.array([0, 0, 1, 0, 1, 1, 0, 1]), [], []
    for sample, held in itertools.product(
        itertools.combinations(range(8), 4), itertools.combinations(range(4), 2)
    ):
        monkeypatch.setattr(holdout, "split", lambda *_, held=held: np.isin(range(4), held))
        result = cb.certify(path(8), labels_at(sample, truth), delta=0.25, learner=learner)
        failures.append(is_violated(result, truth))
        subsets = result.trusted_subsets()
        trusted_failures.append(
            any((result.labels != truth)[mask].mean() > b for mask, b in subsets)
        )
    check(failures, 0.25, is_broken)
    check(trusted_failures, 0.25, is_broken)


@pytest.mark.parametrize(
    ("graph", "options"),
    [
        (BARBELL, {"method": "tree", "n_classes": 2}),
        (TRIANGLES, {"method": "tree"}),
        (BARBELL, {"method": "cut", "n_classes": 2}),
        (BARBELL, {"method": "cut", "n_classes": 2, "as_published": True}),
        (TRIANGLES, {"method": "cut", "n_classes": 2, "as_published": True}),
        (TRIANGLES, {"method": "cut", "known": {0: 0}}),
    ],
)
def test_uniform_bounds_over_every_sample(graph, options, is_broken):
    population = [v for v in range(12) if v not in options.get("known", {})]
    failures = [
        is_violated(
            cb.certify(graph, labels_at(sample, NOISY_HALVES), delta=0.1, **options), NOISY_HALVES
        )
        for sample in itertools.combinations(population, len(population) - 2)
    ]
    check(failures, 0.1, is_broken)


@pytest.mark.parametrize("as_published", [False, True])
def test_the_cut_bound_holds_for_every_labeling_at_once(as_published, is_broken):
    graph, truth = graph_of("0-1:3 1-2:3 0-2:3 2-3:1 3-4:3 4-5:3 3-5:3"), HALVES[3:9]
    options = {"method": "cut", "n_classes": 2, "delta": 0.9, "as_published": as_published}
    failures = [
        any(
            is_violated(
                cb.certify(graph, labels_at(sample, truth), predictions=h, **options), truth
            )
            for h in itertools.product((0, 1), repeat=6)
        )
        for sample in itertools.combinations(range(6), 5)
    ]
    check(failures, 0.9, is_broken)


def tree_codes(clusters, k):
    """Every way to give classes to the nodes over five leaves, and where each switches."""
    parent_of = {
        child: 5 + i for i, pair in enumerate(clusters.children.tolist()) for child in pair
    }
    codes = np.array(list(itertools.product(range(k), repeat=9)))
    return codes, codes[:, :8] != codes[:, [parent_of[node] for node in range(8)]]


def code_chances(prior, switches, k):
    odds = prior.odds()[:8]
    return np.where(switches, odds / (k - 1), 1).prod(axis=1) / (1 + odds).prod() / k


@pytest.mark.parametrize("k", [2, 3])
def test_each_tree_prior_sums_to_one_and_its_minimiser_is_exact(k):
    clusters = cluster_tree(graph_of("0-1:3 1-2:1 2-3:2", 5))
    codes, switches = tree_codes(clusters, k)
    for prior in tree.priors(clusters):
        assert code_chances(prior, switches, k).sum() == pytest.approx(1)

        leaves, wanted = np.array([0, 2, 3]), np.int32([0, 1, k - 1])
        with np.errstate(divide="ignore"):
            prices = 0.4 * np.log((k - 1) / prior.odds())
        costs = (codes[:, leaves] != wanted).sum(axis=1) + np.where(switches, prices[:8], 0).sum(
            axis=1
        )
        branches, originals = tree.kernel.restricted(clusters.children, leaves, prior.ranks)
        found, switched = tree.kernel.cheapest_codes(
            branches, wanted, np.ones(3, np.float32), prices[originals] / 0.4, 0.4, k
        )
        cost = (found[:3] != wanted).sum() + prices[originals][switched].sum()
        assert cost == pytest.approx(costs.min())


@pytest.mark.parametrize("k", [2, 3])
def test_the_tree_certificate_claims_the_chance_of_one_code_under_one_prior(k):
    graph = graph_of("0-1:3 1-2:1 2-3:2 3-4:2")
    clusters = cluster_tree(graph)
    mixture, (codes, switches) = tree.priors(clusters), tree_codes(clusters, k)
    chances = np.array([code_chances(prior, switches, k) for prior in mixture]) / len(mixture)
    n_switches = 0
    for labels in itertools.product(range(k), repeat=4):
        result = cb.certify(graph, dict(enumerate(labels)), method="tree", n_classes=k)
        if not result.errors:
            own = chances[:, (codes[:, :5] == result.labels).all(axis=1)]
            assert np.isclose(own, math.exp(result.details["log_prior"]), rtol=1e-9, atol=0).any()
            n_switches += result.details["switches"]
    assert n_switches


@pytest.mark.parametrize("n_wrong", [3, 6])
def test_audit_over_every_sample(n_wrong, is_broken):
    truth = (np.arange(12) < n_wrong) * 1
    failures = [
        is_violated(cb.audit([0] * 12, labels_at(sample, truth), delta=0.2), truth)
        for sample in itertools.combinations(range(12), 5)
    ]
    check(failures, 0.2, is_broken)


@pytest.mark.parametrize("anytime", [True, False])
def test_only_the_anytime_audit_survives_repeated_looks(anytime):
    n, n_wrong, delta = 60, 25, 0.2
    # The exact chance of each count of errors so far, along the orders that have not yet failed.
    alive = {0: Fraction(1)}
    for drawn in range(1, n):
        after = dict.fromkeys(range(drawn + 1), 0)
        for errors, chance in alive.items():
            miss = Fraction(n_wrong - errors, n - drawn + 1)
            after[errors + 1] += chance * miss
            after[errors] += chance * (1 - miss)
        alive = {}
        for errors in filter(after.get, after):
            labels = {v: int(v < errors) for v in range(drawn)}
            result = cb.audit([0] * n, labels, delta=delta, anytime=anytime)
            if result.max_errors >= n_wrong - errors:
                alive[errors] = after[errors]
    assert (1 - sum(alive.values()) <= delta) == anytime


@pytest.mark.parametrize("is_noise", [False, True], ids=["planted", "noise"])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"learner": memorise},
        {"refit": True, "learner": memorise},
        {"method": "tree", "n_classes": 2},
        {"method": "cut", "n_classes": 2},
        {"method": "cut", "n_classes": 2, "learner": memorise},
    ],
    ids=" ".join,
)
def test_coverage_over_random_samples(options, is_noise, is_broken):
    """With the default seed throughout, as most users will have it."""
    graph, truth = datasets.planted_partition(300, degree=30, mixing=0.003, rng=0)
    flips = np.random.default_rng(1).random(300) < (0.5 if is_noise else 0.1)
    truth, delta, trials = truth ^ flips, 0.1, 60
    rate = np.mean(
        [
            is_violated(
                cb.certify(graph, datasets.hide_labels(truth, 0.3, rng=t), delta=delta, **options),
                truth,
            )
            for t in range(trials)
        ]
    )
    assert (rate > delta + 2 * math.sqrt(delta / trials)) == is_broken


def test_a_fixed_seed_holds_out_no_rank_or_vertex_more_than_another():
    held_ranks, held_vertices = np.zeros(6), np.zeros(12)
    for sample in itertools.combinations(range(12), 6):
        seen = {}
        cb.certify(
            BARBELL,
            labels_at(sample, HALVES),
            learner=lambda _, labels, seen=seen: seen.update(labels) or HALVES,
        )
        is_held = [v not in seen for v in sample]
        held_ranks += is_held
        held_vertices[list(sample)] += is_held
    np.testing.assert_allclose(held_ranks / math.comb(12, 6), 0.5, atol=0.06)
    np.testing.assert_allclose(held_vertices / math.comb(11, 5), 0.5, atol=0.08)
