import math
import pickle
import struct
import zlib
from collections import Counter

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from oracles import DATA, edge_lists, edges_of, graph_of, path

import cutbound as cb
from cutbound.graph.edge_list import EdgeList
from cutbound.labels.forms import partial_labels

ENDS = st.integers(0, 6)


@given(st.lists(st.tuples(ENDS, ENDS, st.integers(0, 3)), min_size=1), st.booleans(), st.data())
def test_edges_combine_as_documented(edges, mirror, data):
    if mirror:
        edges = edges + [(v, u, w) for u, v, w in edges]
    reading = data.draw(st.sampled_from(["auto", "sum", "max"]))
    arcs = Counter()
    for u, v, w in edges:
        arcs[u, v] += w * (u != v)
    joined = {(min(pair), max(pair)) for pair in +arcs}
    is_mirrored = 2 * sum(arcs[u, v] == arcs[v, u] for u, v in joined) > len(joined)
    combine = max if reading == "max" or (reading == "auto" and is_mirrored) else sum
    pairs = [(u, v, combine([arcs[u, v], arcs[v, u]])) for v in range(7) for u in range(v)]
    graph = cb.Graph.from_edges(*zip(*edges, strict=True), n=7, symmetrize=reading)
    assert edges_of(graph) == sorted(pair for pair in pairs if pair[2])
    assert graph.total_weight == sum(pair[2] for pair in pairs)


@given(edge_lists())
def test_matrices_and_pickles_give_the_graph_back(edge_list):
    graph = graph_of(edge_list[1], edge_list[0])
    matrix = graph.to_scipy()
    assert matrix.has_canonical_format
    for data in matrix, matrix.toarray(), sp.coo_matrix(matrix), matrix.tolil(), sp.triu(matrix):
        assert edges_of(cb.Graph(data)) == edges_of(graph)
    assert edges_of(pickle.loads(pickle.dumps(graph))) == edges_of(graph)
    parts = {frozenset(np.flatnonzero(graph.components == c).tolist()) for c in graph.components}
    assert parts == set(map(frozenset, nx.connected_components(nx.Graph(matrix))))


@pytest.mark.parametrize(("dtype", "error"), [(np.float64, 1e-14), (np.float32, 1e-6)])
def test_a_matrix_symmetric_up_to_rounding_counts_once(dtype, error):
    assert cb.Graph(np.array([[0, 1], [1 + error, 0]], dtype)).total_weight == pytest.approx(
        1, 1e-5
    )
    assert cb.Graph(np.array([[0, 1], [1.01, 0]], dtype)).total_weight == pytest.approx(2.01)


@pytest.mark.parametrize(
    ("sources", "targets", "ids"),
    [
        ([5, -3], [9, 5], [-3, 5, 9]),
        (np.int8([127, -128]), np.int8([0, 0]), [-128, 0, 127]),
        ([10**12, 3], [3, 2**70], [3, 10**12, 2**70]),
        (np.uint64([2**63 + 1]), np.int64([2**63 - 1]), [2**63 - 1, 2**63 + 1]),
        (["7", "007"], ["NA", "7"], ["007", "7", "NA"]),
        (np.array(["b"]), np.array(["aa"]), ["aa", "b"]),
        ([1, "1"], ["a", 2], [1, 2, "1", "a"]),
        ([(0, 1), (0, 0)], [(1, 1), (0, 1)], [(0, 0), (0, 1), (1, 1)]),
    ],
)
def test_ids_are_kept_as_typed(sources, targets, ids):
    graph = cb.Graph.from_edges(sources, targets)
    assert graph.ids.tolist() == ids
    assert graph.positions(ids[1]).tolist() == [1]
    assert graph.positions(ids[::-1]).tolist() == list(range(len(ids)))[::-1]
    assert set(map(frozenset, graph.ids[np.c_[graph.tails, graph.heads]].tolist())) == {
        frozenset(pair) for pair in zip(sources, targets, strict=True)
    }


def test_a_graph_is_immutable_and_owns_its_data():
    sources, targets, weights = np.int32([0]), np.int32([1]), np.array([2.0])
    graph = cb.Graph.from_edges(sources, targets, weights, n=2)
    sources[0] = weights[0] = 7
    assert edges_of(graph) == [(0, 1, 2.0)]
    with pytest.raises(AttributeError):
        graph.n = 3
    for array in graph.tails, graph.heads, graph.weights, graph.ids, *graph.adjacency:
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 5


@pytest.mark.parametrize("dtype", [np.int32, np.int64, np.uint16, np.uint64])
@pytest.mark.parametrize("step", [1, -1, 3])
@pytest.mark.parametrize(
    "edges",
    [[], [(0, 1, 2), (1, 2, 3)], [(2, 1, 3), (0, 1, 2)], [(0, 1, 2), (1, 0, 2)]],
    ids=["none", "sorted", "unsorted", "mirrored"],
)
def test_columns_of_any_layout_stay_the_callers(edges, step, dtype):
    table = np.zeros((3, abs(step) * len(edges)), dtype)[:, ::step]
    table[:] = np.reshape(edges, (-1, 3)).T
    columns = list(table)
    graph = cb.Graph.from_edges(*columns, n=3)
    assert list(zip(*columns, strict=True)) == edges
    for column in columns:
        column[:] = 0
    assert edges_of(graph) == sorted({(min(u, v), max(u, v), w) for u, v, w in edges})


def test_a_graph_may_have_no_edges():
    assert cb.Graph.from_edges([], []).n == 0
    assert cb.min_cut(cb.Graph.from_edges([], [], n=3), 0, 1).labels.tolist() == [0, 1, 1]


def test_the_weight_limit_counts_a_mirrored_edge_once():
    assert cb.Graph([[0, 2**62], [2**62, 0]]).total_weight == 2**62
    with pytest.raises(ValueError, match=r"2\^62"):
        cb.Graph([[0, 2**62], [2**62, 0]], symmetrize="sum")


@pytest.mark.parametrize("symmetrize", ["auto", "sum", "max"])
@pytest.mark.parametrize("ends", [([0, 0], [1, 1]), ([1, 1], [0, 0])])
def test_repeats_past_the_weight_limit_are_refused(ends, symmetrize):
    with pytest.raises(ValueError, match=f"these reach {2**63}"):
        cb.Graph.from_edges(*ends, [2**62, 2**62], n=2, symmetrize=symmetrize)


@pytest.mark.parametrize(
    ("edges", "n", "message"),
    [
        (([0, 1, 0], [1, 2, 2], [-2, 3, 1]), 3, "Edge 0-1 has the weight -2, which is negative"),
        ((["a"], ["b"], [math.nan]), None, "Edge 'a'-'b' has the weight nan, which is not a num"),
        (([0, 1], [1, 5], [3, 1]), 3, "Edge 1-5 has an end outside 0..2"),
        (([-1], [1]), 3, "Edge -1-1 has an end outside"),
        (([2**32], [1]), 3, "has an end outside"),
        (([0, 1], [1, 2], [2**62, 1]), 3, r"2\^62"),
        (([0] * 4, [1] * 4, [2**62] * 4), 3, r"2\^62"),
        (([0], [1], [2**70]), 3, r"2\^62"),
        (([0, 1], [1, 2], [1e308, 1e308]), 3, "add up to more than"),
        (([0, 1], [1]), 3, "2 sources but 1 targets"),
        (([0], [1], [1, 2]), 3, "1 edges but 2 weights"),
        ((["a", None], ["b", "c"]), None, "lacks an end"),
        (([1.0], [math.nan]), None, "lacks an end"),
        (([0], [1]), 10**10, "may have 500,000,000 vertices"),
    ],
)
def test_bad_edges(edges, n, message):
    with pytest.raises(ValueError, match=message):
        cb.Graph.from_edges(*edges, n=n)


@pytest.mark.parametrize("edges", [([0.5], [1]), ([0], [1], ["2"]), ([0], [1], [1j]), (0, 1)])
def test_edges_of_the_wrong_type(edges):
    with pytest.raises(TypeError):
        cb.Graph.from_edges(*edges, n=2)


def test_bad_matrices():
    with pytest.raises(ValueError, match="must be square"):
        cb.Graph(np.ones((5, 2)))
    with pytest.raises(TypeError, match="read_graph"):
        cb.Graph("edges.csv")
    corrupt = sp.csr_array(np.ones((3, 3)))
    corrupt.indptr[1] = 10**6
    with pytest.raises(ValueError, match="ind"):
        cb.Graph(corrupt)


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ([0, -1, -1, 1], {0: 0, 3: 1}),
        (["cat", -1, -1, "dog"], {0: "cat", 3: "dog"}),
        (np.array(["cat", -1, -1, "dog"]), {0: "cat", 3: "dog"}),
        (["cat", None, math.nan, "dog"], {0: "cat", 3: "dog"}),
        (np.array([2, math.nan, 2, math.nan]), {0: 2.0, 2: 2.0}),
        (np.ma.masked_equal([5, 9, 9, 6], 9), {0: 5, 3: 6}),
        (pd.array([4, None, None, 5]), {0: 4, 3: 5}),
        ({3: -1, 1: 1, 2: None}, {1: 1, 3: -1}),
        ({0: (1, 2), 1: "a", 2: 3}, {0: (1, 2), 1: "a", 2: 3}),
        (pd.Series(["b", "a", None, "b"], index=[3, 1, 0, 3]), {1: "a", 3: "b"}),
    ],
)
def test_labels_in_every_form(labels, expected):
    read = partial_labels(path(4), labels)
    assert read.vertices.tolist() == list(expected)
    assert [(type(v), v) for v in read.values.tolist()] == [(type(v), v) for v in expected.values()]


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ([1, -1, -1, 1], "Pass a mapping"),
        ([1, -1, None, 0], "Pass a mapping"),
        ([0, 1], "2 values for 4 vertices"),
        ({9: "a"}, "Vertex 9 does not exist"),
        (pd.Series(["a", "b"], index=[1, 1]), "vertex 1 two classes"),
        ([-1] * 4, "No vertex has a label"),
        ({}, "No vertex has a label"),
    ],
)
def test_bad_labels(labels, message):
    with pytest.raises(ValueError, match=message):
        cb.multiway_cut(path(4), labels)


def test_cut_size_needs_every_label():
    assert cb.cut_size(path(4), [1, -1, -1, 1]) == 2
    with pytest.raises(ValueError, match="vertex 2 has none"):
        cb.cut_size(path(4), [1, 1, None, 1])


@pytest.mark.parametrize(
    "generate",
    [
        lambda rng: cb.datasets.planted_partition(900, 3, rng=rng),
        lambda rng: cb.datasets.power_law(900, 3, rng=rng),
        lambda rng: cb.datasets.point_clouds(900, 3, rng=rng),
        lambda rng: cb.datasets.pixel_grid(30, 30, 3, rng=rng),
    ],
)
def test_generators_plant_balanced_classes_reproducibly(generate):
    graph, truth = generate(1)
    assert np.bincount(truth).tolist() == [300] * 3
    assert cb.cut_size(graph, truth) < 0.4 * graph.total_weight
    assert edges_of(generate(1)[0]) == edges_of(graph) != edges_of(generate(2)[0])


def described(graph):
    ids = [(type(vertex), vertex) for vertex in graph.ids.tolist()]
    return ids, edges_of(graph), graph.weights.dtype, graph.total_weight, graph.symmetrize


@pytest.mark.parametrize("mmap", [True, False])
@pytest.mark.parametrize(
    ("ids", "weights"),
    [
        (None, None),
        ([9, -4, 2], [3, 2**61]),
        (np.uint8([1, 2, 3]), [0.5, math.inf]),
        ([0.1, 2.0, math.inf], None),
        (np.array(["007", "Zoë", ""]), [0, 0]),
        ([2**70, "1", (1, ("a", 2.0))], None),
    ],
)
def test_a_saved_graph_comes_back(tmp_path, ids, weights, mmap):
    graph = cb.Graph.from_edges([0, 1], [1, 2], weights, n=3, ids=ids, symmetrize="max")
    graph.save(file := tmp_path / "graph.cbg")
    loaded = cb.Graph.load(file, mmap=mmap)
    for twin in loaded, cb.read_graph(file), pickle.loads(pickle.dumps(loaded)):
        assert described(twin) == described(graph)
    assert cb.min_cut(loaded, *graph.ids[:2]).value == cb.min_cut(graph, *graph.ids[:2]).value


def test_a_mapped_graph_of_version_1_is_not_copied():
    graph, loaded = (cb.Graph.load(DATA / "graph_v1.cbg", mmap=mmap) for mmap in (False, True))
    for array in loaded.tails, loaded.heads, loaded.weights:
        while type(array) is np.ndarray:
            array = array.base
        assert isinstance(array, np.memmap)
    labels = {"007": "a", "7": "b"}
    assert (cb.predict(loaded, labels).scores == cb.predict(graph, labels).scores).all()


def test_ids_that_cannot_be_saved_leave_no_file(tmp_path):
    with pytest.raises(TypeError, match="not frozenset"):
        cb.Graph.from_edges([frozenset()], ["a"]).save(tmp_path / "graph.cbg")
    assert not list(tmp_path.iterdir())


def test_every_version_still_opens():
    graph = cb.Graph.from_edges(["007", "Zoë", "7"], ["Zoë", "7", "007"], [2, 0.5, 1.25])
    for name in "graph_v1.cbg", "graph_v2.cbg":
        assert described(cb.Graph.load(DATA / name)) == described(graph)
    assert described(pickle.loads((DATA / "graph_v1.pickle").read_bytes())) == described(graph)


def knowledge(graph):
    columns = {name: column.tolist() for name, column in graph.columns.items()}
    return graph.ids.tolist(), columns, graph.file_base, graph.was_directed, graph.shape


def test_what_a_graph_knows_is_stored(tmp_path):
    columns = {"town": np.array(["Oslo", None], object), "vector": np.array([[1, 2.5], [3, 4]])}
    arcs = EdgeList(np.array([0]), np.array([1]), [2], 2, None, True, columns, file_base=1)
    graph = cb.Graph(arcs._replace(shape=(2, 1)))
    graph.save(tmp_path / "graph.cbg")
    known = [0, 1], {"town": ["Oslo", None], "vector": [[1, 2.5], [3, 4]]}, 1, True, (2, 1)
    for file in tmp_path / "graph.cbg", DATA / "graph_v3.cbg":
        assert knowledge(cb.Graph.load(file)) == knowledge(cb.Graph.load(file, mmap=True)) == known
    for content in pickle.dumps(graph), (DATA / "graph_v3.pickle").read_bytes():
        assert knowledge(pickle.loads(content)) == known
    assert knowledge(cb.Graph(graph, weight=False)) == known
    assert cb.Graph.load(DATA / "graph_v2.cbg").was_directed is None


@pytest.mark.parametrize(
    ("weights", "says", "was_directed"),
    [([2, 2, 1, 1], True, False), ([2, 2, 1, 3], True, True), ([2, 2, 1, 3], None, None)],
)
def test_a_graph_knows_whether_it_lost_a_direction(weights, says, was_directed):
    arcs = EdgeList(np.array([0, 1, 1, 2]), np.array([1, 0, 2, 1]), weights, 3, is_directed=says)
    assert cb.Graph(arcs).was_directed is was_directed
    assert cb.Graph(arcs, symmetrize="sum").was_directed is False


def test_padding_is_asked_about():
    ends = [0, 0, 1, 2], [1, -1, 0, -1], [5, 0, 5, 0]
    with pytest.raises(cb.InputError, match="-1 may stand for no vertex") as asked:
        cb.Graph.from_edges(*ends)
    left_out, kept = (cb.Graph.from_edges(*ends, missing=v) for v, _ in asked.value.candidates)
    assert (left_out.ids.tolist(), edges_of(left_out)) == ([0, 1, 2], [(0, 1, 5)])
    assert kept.ids.tolist() == [-1, 0, 1, 2]


@pytest.mark.parametrize("name", ["graph_v1.cbg", "graph_v2.cbg", "graph_v3.cbg"])
def test_any_cut_or_changed_byte_of_a_saved_graph_is_noticed(tmp_path, name):
    whole, file = (DATA / name).read_bytes(), tmp_path / "graph.cbg"
    for at, byte in enumerate(whole):
        for content in whole[:at], whole[:at] + bytes([byte ^ 1]) + whole[at + 1 :]:
            file.write_bytes(content)
            with pytest.raises(ValueError, match=r"damaged|not a graph|Upgrade"):
                cb.Graph.load(file, mmap=False)


@pytest.mark.parametrize(
    ("offset", "patch", "message"),
    [
        (8, struct.pack("<I", 4), "format 4. Upgrade"),
        (12, b"|O8", "header is invalid"),
        (24, struct.pack("<Q", 4), "each vertex once"),
        (24, struct.pack("<Q", 2**40), "claims"),
        (32, struct.pack("<Q", 4), "bytes, not"),
        (48, struct.pack("<i", -1), "ends of an edge"),
        (56, struct.pack("<i", 2), "ends of an edge"),
        (68, struct.pack("<i", 3), "ends of an edge"),
        (56, struct.pack("<i", 0), "unsorted or repeated"),
        (60, struct.pack("<2i", 2, 1), "unsorted or repeated"),
        (88, struct.pack("<d", -1), "weight"),
        (88, struct.pack("<d", math.nan), "weight"),
        (88, struct.pack("<d", 1e308), "add up to more"),
        (96, b'["7"  ', "each vertex once"),
        (96, b"[{}   ", "ids cannot be read"),
    ],
)
def test_a_saved_graph_is_checked_beyond_its_checksum(tmp_path, offset, patch, message):
    content = bytearray((DATA / "graph_v1.cbg").read_bytes()[:-4])
    content[offset : offset + len(patch)] = patch
    (tmp_path / "graph.cbg").write_bytes(content + struct.pack("<I", zlib.crc32(content)))
    with pytest.raises(ValueError, match=message):
        cb.Graph.load(tmp_path / "graph.cbg")


def test_an_unhashable_vertex_is_bad_input():
    graph = cb.Graph.from_edges(["a"], ["b"])
    for find in graph.position, lambda vertex: graph.positions([vertex]):
        with pytest.raises(cb.InputError, match="named by one id"):
            find(np.array([1, 2]))


@given(st.lists(st.text(st.sampled_from("ab\0é中😀\ud800"), max_size=12), min_size=1, unique=True))
def test_text_ids_are_in_the_order_that_python_gives(ids):
    assert cb.Graph.from_edges(ids, ids).ids.tolist() == sorted(ids)
