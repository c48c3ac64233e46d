"""Nothing about a graph object that could change an answer is dropped in silence."""

import copy
import pickle

import igraph as ig
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from oracles import DATA, edges_of, path

import cutbound as cb
from cutbound.labels.forms import partial_labels


def in_networkx(**attributes):
    graph = nx.path_graph(3)
    for name, values in attributes.items():
        pairs = zip(graph.edges, values, strict=True)
        nx.set_edge_attributes(graph, {e: v for e, v in pairs if v is not None}, name)
    return graph


def in_igraph(**attributes):
    return ig.Graph(3, [(0, 1), (1, 2)], edge_attrs=attributes)


@pytest.mark.parametrize("build", [in_networkx, in_igraph])
def test_the_attribute_that_holds_the_weights(build):
    def weights(weight=None, **attributes):
        return cb.Graph(build(**attributes), weight=weight).weights.tolist()

    assert weights(capacity=[30, 20]) == weights(Weight=[30, 20], year=[1, 2]) == [30, 20]
    assert cb.min_cut(build(capacity=[30, 20]), 0, 2).value == 20
    assert weights(kind=["a", "b"], open=[True, False], id=[7, 8]) == [1, 1]
    assert weights("cost", cost=[3, 4], weight_=[5, 6]) == [3, 4]
    assert weights(False, capacity=[3, 4]) == [1, 1]
    for attributes, message in [
        ({"cost": [3, None], "year": [1, 2]}, '"cost" or "year". Pass weight='),
        ({"capacity": [3, 4], "Weight": [5, 6]}, '"capacity" or "Weight"'),
        ({"capacity": [3, None]}, "missing on 1 of the 2 edges"),
    ]:
        with pytest.raises(ValueError, match=message):
            weights(**attributes)
    with pytest.raises(ValueError, match='no attribute "price", only "cost"'):
        weights("price", cost=[3, 4])


def test_a_matrix_has_no_attributes():
    matrix = sp.coo_array(([5, 0], ([0, 1], [1, 2])), shape=(3, 3))
    assert edges_of(cb.Graph(matrix, weight=False)) == [(0, 1, 1)]
    with pytest.raises(ValueError, match="Write 0"):
        cb.Graph([[0, np.nan], [1, 0]], weight=False)
    with pytest.raises(ValueError, match="no attributes"):
        cb.Graph(matrix, weight="cost")


def test_a_learner_says_when_it_drops_direction():
    labels, one_way = {0: "a", 3: "b"}, nx.path_graph(4, nx.DiGraph)
    expected = cb.predict(cb.Graph(one_way), labels).scores
    with pytest.warns(UserWarning, match="directed"):
        assert (cb.predict(one_way, labels).scores == expected).all()
    assert (cb.predict(nx.path_graph(4).to_directed(), labels).scores == expected).all()


@pytest.mark.parametrize("weights", [None, np.full(197, 3), np.full(197, 0.5)])
def test_a_mirrored_list_may_lack_a_few_mirrors(weights):
    tails = np.arange(100)
    sources, targets = np.r_[tails, tails[3:] + 1], np.r_[tails + 1, tails[3:]]
    graph = cb.Graph.from_edges(sources, targets, weights)
    assert graph.weights.tolist() == [1 if weights is None else weights[0]] * 100


def test_mirrors_may_have_been_rounded_to_32_bits():
    forward = np.random.default_rng(0).random(50, np.float32)
    weights, tails = np.r_[forward, np.nextafter(forward, np.float32(2))], np.arange(50)
    ends = np.r_[tails, tails + 1], np.r_[tails + 1, tails]
    assert cb.Graph.from_edges(*ends, weights.astype(float)).weights == pytest.approx(forward)


def test_whole_numbers_are_in_order_and_are_found_in_either_type():
    text = cb.Graph.from_edges(["10", "-3", "02"], ["9", "2", "100"], [1, 2, 3])
    assert text.ids.tolist() == ["-3", "02", "2", "9", "10", "100"]
    assert edges_of(text) == [(0, 2, 2), (1, 5, 3), (3, 4, 1)]
    assert text.positions(np.array([2, -3])).tolist() == [2, 0]
    assert (text.position(10), path(4).position("3")) == (4, 3)
    assert cb.Graph.from_edges([3], ["3"]).positions([3, "3"]).tolist() == [0, 1]
    for vertex in "03", "3.0", "9" * 5000:
        with pytest.raises(ValueError, match="does not exist"):
            path(4).position(vertex)
    with pytest.raises(ValueError, match="two classes"):
        partial_labels(text, {2: "a", "2": "b"})


def test_a_frame_is_matched_by_name():
    as_read = pd.DataFrame([[5, 0, 0], [0, 7, 5], [7, 0, 0]], columns=["1", "2", "0"])
    assert edges_of(cb.Graph(as_read)) == [(0, 1, 5), (1, 2, 7)]
    crossed = cb.Graph(pd.crosstab(pd.Series(list("aab")), pd.Series(list("bbc"))))
    assert (crossed.ids.tolist(), edges_of(crossed)) == (list("abc"), [(0, 1, 2), (1, 2, 1)])
    for names in {"index": list("ab"), "columns": list("xy")}, {"columns": [1, 2]}:
        with pytest.raises(ValueError, match="named differently"):
            cb.Graph(pd.DataFrame(np.eye(2), **names))
    with pytest.raises(ValueError, match="must be square"):
        cb.Graph(pd.DataFrame([[0, 1], [1, 2], [2, 0]]))
    with pytest.raises(ValueError, match="twice"):
        cb.Graph(pd.DataFrame(np.eye(2), index=list("aa"), columns=list("ab")))


@pytest.mark.parametrize("gap", [np.nan, None, pd.NA])
def test_numpy_strings_with_gaps(gap):
    column = np.array(["b", gap, "a"], np.dtypes.StringDType(na_object=gap))
    read = partial_labels(path(3), column)
    assert (read.vertices.tolist(), read.values.tolist()) == ([0, 2], ["b", "a"])
    with pytest.raises(ValueError, match="lacks an end"):
        cb.Graph.from_edges(column, column[::-1])


def test_columns_follow_the_ids_and_are_read_only():
    bare, ages = cb.Graph.from_edges(["b"], ["a"]), np.array([31, 45])
    graph = bare.with_columns({"age": ages})
    graph = graph.with_columns(pd.DataFrame({"town": ["Oslo", "Rome"]}, index=["b", "a"]))
    ages[0] = 0
    for twin in graph, cb.Graph(graph), copy.deepcopy(graph), pickle.loads(pickle.dumps(graph)):
        columns = {name: column.tolist() for name, column in twin.columns.items()}
        assert columns == {"age": [31, 45], "town": ["Rome", "Oslo"]}
        with pytest.raises(TypeError):
            twin.columns["age"] = ages
        with pytest.raises(ValueError, match="read-only"):
            twin.columns["age"][0] = 0
    assert bare.columns == {}
    with pytest.raises(ValueError, match="1 values for 2 vertices"):
        bare.with_columns({"age": [1]})


def test_pickles_of_version_2_still_open():
    graph = pickle.loads((DATA / "graph_v2.pickle").read_bytes())
    assert (graph.ids.tolist(), edges_of(graph)) == (["a", "b", "c"], [(0, 1, 2), (1, 2, 3)])
    assert graph.columns["town"].tolist() == ["Oslo", None, "Rome"]


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize("form", [np.array, np.float32, sp.csr_array])
def test_repeated_rows_weigh_1(form, metric):
    rows = np.random.default_rng(0).normal(size=(20, 30)).repeat(6, axis=0)
    graph = cb.knn_graph(form(rows), 4, metric=metric)
    assert (graph.tails // 6 == graph.heads // 6).all()
    assert set(graph.weights.tolist()) == {1}
