import copy
import itertools
import math
import pickle
from collections import Counter

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import DATA, edge_lists, edges_of, graph_of, path

import cutbound as cb
from cutbound._random import Streams
from cutbound.online import path_adversary, published_bounds
from cutbound.online.baselines import Potentials
from cutbound.online.predictor import METHODS
from cutbound.online.spines import committee_places
from cutbound.online.theory import most_congestion
from cutbound.trees.forests import KINDS

each_method = pytest.mark.parametrize("method", METHODS)


class FirstRequest:
    """A user's router for a path, with no `target`."""

    def __init__(self):
        self.first, self.congestion = None, 0

    def route(self, vertex):
        if self.first is None:
            self.first = vertex
            return None
        self.congestion += 1
        step = 1 if self.first > vertex else -1
        return list(range(vertex, self.first + step, step))


@pytest.mark.parametrize("n", range(2, 8))
def test_congestion_under_every_order_on_all_small_trees(n):
    for tree in nx.nonisomorphic_trees(n):
        fresh, paths = cb.TreeRouter(tree, rng=n), dict(nx.all_pairs_shortest_path(tree))
        # The next route depends on the set of requests alone, so the worst order is a recurrence.
        worst = {frozenset(): (fresh, Counter())}
        for requested in (
            frozenset(c) for size in range(n) for c in itertools.combinations(tree, size)
        ):
            router, loads = worst[requested]
            for vertex in tree.nodes - requested:
                after = copy.copy(router)
                route = after.route(vertex)
                assert not requested or (
                    route[-1] in requested and route == paths[vertex][route[-1]]
                )
                added = loads + Counter(map(frozenset, itertools.pairwise(route)))
                worst[requested | {vertex}] = (
                    after,
                    worst.get(requested | {vertex}, (0, added))[1] | added,
                )
        assert max(worst[frozenset(tree)][1].values()) <= most_congestion(n)


def test_the_congestion_reported_is_that_of_the_routes():
    graph, _ = cb.datasets.power_law(500, degree=3, rng=0)
    order = np.random.default_rng(0).integers(500, size=700).tolist()
    stepwise, batch = cb.TreeRouter(graph, rng=1), cb.TreeRouter(graph, rng=1)
    loads = Counter(
        frozenset(edge) for v in order for edge in itertools.pairwise(stepwise.route(v))
    )
    assert stepwise.congestion == batch.run(order) == max(loads.values())
    assert loads.keys() <= {frozenset(edge[:2]) for edge in edges_of(batch.tree)}
    assert set(edges_of(batch.tree)) <= set(edges_of(graph))
    for router in stepwise, batch, pickle.loads(pickle.dumps(batch)):
        assert router.edge_congestion.tolist() == [loads[frozenset(e[:2])] for e in edges_of(graph)]


def test_routes_follow_the_users_own_tree():
    network = nx.relabel_nodes(nx.complete_graph(12), dict(enumerate("lkjihgfedcba")))
    network.add_node("alone")
    tree = nx.relabel_nodes(nx.random_labeled_tree(12, seed=0), dict(enumerate("abcdefghijkl")))
    router = cb.TreeRouter(network, tree=tree, rng=0)
    assert router.route("a") == router.route("alone") == []
    for vertex in "lbkcjdiehfg":
        route = router.route(vertex)
        assert route == nx.shortest_path(tree, vertex, route[-1])


@pytest.mark.parametrize("method", ["committee", "router", "wta"])
def test_a_predictor_follows_the_users_own_tree(method):
    """Each vertex of a path also has an edge to the other half, which is the other class."""
    n, rng = 400, np.random.default_rng(0)
    sources, targets = [*range(n - 1), *range(200)], [*range(1, n), *(200 + rng.permutation(200))]
    graph, order, mistakes = cb.Graph.from_edges(sources, targets), rng.permutation(n), []
    for tree in path(n), None:
        predictor = cb.OnlinePredictor(graph, method=method, tree=tree, rng=0)
        predictor.run(order, np.arange(n) < 200)
        mistakes.append(predictor.mistakes)
    assert mistakes[0] <= most_congestion(n) < mistakes[1]


@pytest.mark.parametrize(
    ("tree", "message"),
    [
        (graph_of("0-1:1 1-2:1 1-3:1"), "tree has the edge 1-3, but graph has not"),
        (graph_of("0-1:1 1-2:1 0-2:1"), "has a cycle"),
        (graph_of("0-1:1 2-3:1"), "has 2 edges, but it takes 3"),
        (path(5), "does not exist"),
        ("minimum", "tree must be one of"),
    ],
)
def test_a_tree_must_span_the_graph(tree, message):
    with pytest.raises(ValueError, match=message):
        cb.TreeRouter(graph_of("0-1:1 1-2:1 0-2:1 2-3:1"), tree=tree)


def test_the_spider_that_defeats_the_nearest_request():
    knees, tips = np.arange(2, 1002), np.arange(1002, 2002)
    spider = cb.Graph.from_edges(np.r_[0, 0 * knees, knees], np.r_[1, knees, tips])
    assert cb.TreeRouter(spider, rng=0).run([1, *tips]) <= most_congestion(spider.n)


def test_either_side_of_a_tree_edge_is_one_stretch_of_a_committees_spine():
    tree = nx.random_labeled_tree(40, seed=0)
    graph = cb.Graph(tree)
    for places in committee_places(graph, "random", 5, Streams(0), 1).T:
        assert sorted(places) == list(range(1, 41))
        for edge in tree.edges:
            side = nx.node_connected_component(nx.restricted_view(tree, [], [edge]), edge[0])
            along = np.isin(graph.ids[np.argsort(places)], list(side))
            assert np.count_nonzero(np.diff(along)) <= 2


@each_method
@pytest.mark.parametrize("n", [2, 3, 64, 65, 300])
def test_the_adversary_forces_a_logarithm_on_paths(method, n):
    predictor = cb.OnlinePredictor(path(n), method=method, rng=0)
    labels = path_adversary(predictor, range(n))
    assert cb.cut_size(path(n), labels) == 1
    assert predictor.mistakes >= math.floor(math.log2(n - 1))
    if method in ("router", "wta"):
        assert predictor.mistakes <= predictor.mistake_bound <= math.log2(n - 1) + 2


def test_tempering_keeps_the_bound_under_growing_weights():
    graph = cb.Graph.from_edges(range(29), range(1, 30), 3.0 ** np.arange(29))
    predictor = cb.OnlinePredictor(graph, method="wta", rng=0)
    predictor.run([29, *range(29)], np.arange(30) == 29)
    assert predictor.mistakes <= math.log2(4 * 29)


@each_method
@settings(max_examples=60)
@given(
    edge_lists(24, [st.just(1), st.integers(0, 9), st.floats(0.01, 100)]), st.booleans(), st.data()
)
def test_every_bound_holds_at_every_moment(method, edge_list, is_adversarial, data):
    graph = graph_of(edge_list[1], edge_list[0])
    odd_ones = data.draw(
        st.dictionaries(st.integers(0, graph.n - 1), st.integers(1, 3), max_size=4)
    )
    labels = [odd_ones.get(v, 0) for v in range(graph.n)]
    predictor = cb.OnlinePredictor(
        graph, method=method, tree=data.draw(st.sampled_from(KINDS)), rng=0
    )
    waiting, wrong = data.draw(st.permutations(range(graph.n))), []
    while waiting:
        traps = (
            v for v in waiting if is_adversarial and predictor.predict(v) not in (None, labels[v])
        )
        waiting.remove(vertex := next(traps, waiting[0]))
        wrong += [vertex] * (predictor.predict(vertex) not in (None, labels[vertex]))
        predictor.reveal(vertex, labels[vertex])
        assert predictor.mistakes == len(wrong)
        assert method == "neighbors" or len(wrong) <= predictor.mistake_bound
    assert predictor.n_answered == graph.n - graph.n_components
    bounds = published_bounds(graph, labels)
    if method != "neighbors":
        assert len(wrong) <= bounds[method]
    elif graph.total_weight == graph.n_edges:
        assert 2 * sum(u in wrong and v in wrong for u, v, _ in edges_of(graph)) <= bounds[method]
    if method == "router":
        assert predictor.mistake_bound <= bounds["router_sharp"]


def test_resistances_are_exact_on_a_path_that_is_solved_in_another_process(monkeypatch):
    potentials = Potentials(path(2100)).of(7, 2000)
    assert potentials[7] - potentials[2000] == pytest.approx(1993)
    monkeypatch.setattr("cutbound.online.theory.BRIEF_ROWS", 100)
    bounds = published_bounds(path(400), np.arange(400) // 200)
    assert bounds["perceptron"] == pytest.approx(4 * 399 + 2)


def test_wide_weights_leave_the_bounds_that_need_no_resistance():
    bounds = published_bounds(graph_of("0-1:1 1-2:1e-12"), [0, 0, 1])
    assert (bounds["router"], bounds["perceptron"], bounds["pounce"]) == (2, None, None)


def test_the_bounds_stay_well_below_the_rounds_where_the_cut_is_thin():
    graph, truth = cb.datasets.pixel_grid(60, 60, rng=0)
    order = np.random.default_rng(0).permutation(graph.n)
    for method in "committee", "router", "wta":
        predictor = cb.OnlinePredictor(graph, method=method, rng=0)
        predictor.run(order, truth)
        assert 0 < predictor.mistakes < predictor.mistake_bound < 0.7 * graph.n


def test_the_committee_votes_as_documented():
    graph, truth = cb.datasets.point_clouds(150, 4, separation=1, rng=0)
    predictor, matrix = cb.OnlinePredictor(graph, n_trees=7, rng=3), graph.to_scipy().toarray()
    places = committee_places(graph, "random", 7, Streams(3), 1)
    predictor.reveal(0, truth[0])
    for v in range(1, 150):
        gaps = places[:v] - places[v]
        votes = np.bincount(truth[(2 * abs(gaps) + (gaps > 0)).argmin(axis=0)], minlength=4)
        pulls = np.bincount(truth[:v], matrix[v, :v], 4) / matrix[v][matrix[v] > 0].mean()
        scores = 8 * votes / 7 + pulls
        assert scores[predictor.predict(v)] == pytest.approx(scores.max())
        predictor.reveal(v, truth[v])


@pytest.mark.parametrize("method", ["committee", "router"])
def test_hundreds_of_classes_are_each_copied_within_their_component(method):
    truth = np.arange(1200) // 2
    graph = cb.Graph.from_edges(np.arange(0, 1200, 2), np.arange(1, 1200, 2))
    answers = cb.OnlinePredictor(graph, method=method, rng=0).run(np.arange(1200), truth)
    assert answers[1::2].tolist() == list(range(600))


def test_resistance_bounds_on_a_cycle():
    cycle = cb.Graph.from_edges(range(8), [*range(1, 8), 0], [2] * 8)
    assert published_bounds(cycle, list("aaaabbbb"))["perceptron"] == pytest.approx(4 * 4 * 1 + 2)


@pytest.mark.parametrize("method", [*METHODS, cb.TreeRouter])
def test_steps_batches_and_pickles_agree(method):
    graph, truth = cb.datasets.power_law(200, 5, degree=3, rng=0)
    graph = cb.Graph.from_edges(graph.tails, graph.heads, ids=[f"v{i}" for i in range(200)])
    labels = dict(zip(graph.ids, [(c, "class") for c in truth.tolist()], strict=True))
    order = np.random.default_rng(0).choice(graph.ids, 300).tolist()

    def fresh():
        return cb.OnlinePredictor(
            graph, method=method if method in METHODS else method(graph, rng=0), rng=0
        )

    stepwise, batch, answers = fresh(), fresh(), []
    for vertex in order:
        stepwise.predict("v7")
        answers.append(stepwise.predict(vertex))
        stepwise.reveal(vertex, labels[vertex])
    first = batch.run(order[:100], labels).tolist()
    batch = pickle.loads(pickle.dumps(batch))
    assert first + batch.run(order[100:], labels).tolist() == answers
    assert (batch.mistakes, batch.mistake_bound) == (stepwise.mistakes, stepwise.mistake_bound)


@pytest.mark.parametrize("name", ["committee", "wta", "routed"])
def test_predictors_stored_in_format_1_go_on(name):
    predictor, order, labels, answers = pickle.loads((DATA / "predictors-1.pickle").read_bytes())[
        name
    ]
    assert predictor.run(order, labels).tolist() == answers


def test_a_users_own_router():
    predictor = cb.OnlinePredictor(path(6), method=FirstRequest())
    assert predictor.run([0, 5, 4], list("aaabbb")).tolist() == [None, "a", "a"]
    predictor = pickle.loads(pickle.dumps(predictor))
    assert (predictor.predict(1), predictor.mistakes, predictor.mistake_bound) == ("a", 2, 2)


def test_a_router_that_was_used_before_is_refused():
    router = cb.TreeRouter(path(3), rng=0)
    router.route(0)
    with pytest.raises(ValueError, match="fresh router"):
        cb.OnlinePredictor(path(3), method=router).reveal(1, "a")


@each_method
def test_bad_input_changes_nothing(method):
    predictor = cb.OnlinePredictor(path(4), method=method, rng=0)
    predictor.run([0, 1], [-1, 1, 1, 1])
    before = pickle.dumps(predictor)
    for call, message in [
        (lambda: predictor.reveal(0, 5), "revealed as -1, so it cannot be 5"),
        (lambda: predictor.run([2, 0], [7, 1, 8, 1]), "revealed as -1"),
        (lambda: predictor.run([2, 3], {2: 1}), "no class for vertex 3"),
        (lambda: predictor.reveal(2, math.nan), "is no class"),
        (lambda: predictor.reveal(-1, 0), "does not exist"),
        (lambda: predictor.predict(4), "does not exist"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()
    assert pickle.dumps(predictor) == before


@pytest.mark.parametrize("method", ["perceptron", "pounce", "neighbors"])
def test_baselines_refuse_large_graphs(method):
    with pytest.raises(ValueError, match='method="committee"'):
        cb.OnlinePredictor(path(1_000_001), method=method)


@pytest.mark.parametrize("method", ["committee", "wta"])
def test_a_long_path(method):
    n = 1_000_000
    predictor = cb.OnlinePredictor(path(n), method=method, n_trees=2, rng=0)
    predictor.run(np.random.default_rng(0).permutation(n), np.arange(n) < n // 3)
    assert predictor.mistakes <= predictor.mistake_bound < 100
