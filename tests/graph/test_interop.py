import copy
import math
import pickle
import subprocess
import sys

import igraph as ig
import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse as sp
from oracles import edges_of, path

import cutbound as cb
from cutbound.labels.forms import partial_labels

MATRIX = np.array([[0, 2, 0, 1], [2, 0, 3, 0], [0, 3, 0, 0], [1, 0, 0, 0]])
EDGES = [(0, 1, 2), (0, 3, 1), (1, 2, 3)]


@pytest.mark.parametrize(
    ("kind", "weight"), [(nx.Graph, 2), (nx.DiGraph, 2), (nx.MultiGraph, 4), (nx.MultiDiGraph, 2)]
)
def test_networkx(kind, weight):
    data = kind()
    data.add_nodes_from(["z", (0, 1), 5, "alone"])
    data.add_weighted_edges_from([("z", (0, 1), 2), ((0, 1), "z", 2), (5, 5, 9)])
    before = copy.deepcopy(data)
    graph = cb.Graph(data)
    assert (graph.ids.tolist(), edges_of(graph)) == (["z", (0, 1), 5, "alone"], [(0, 1, weight)])
    assert nx.utils.graphs_equal(data, before)


def test_networkx_weights_default_to_one_and_unmirrored_arcs_add_up():
    data = nx.DiGraph([(1, 0), (0, 1, {"weight": 0.5})])
    assert edges_of(cb.Graph(data)) == [(0, 1, 1.5)]
    assert edges_of(cb.Graph(data, symmetrize="max")) == [(0, 1, 1)]
    assert cb.Graph(nx.Graph()).n == 0
    club = nx.karate_club_graph()
    assert cb.min_cut(club, 0, 33).value == nx.minimum_cut_value(club, 0, 33, capacity="weight")
    with pytest.raises(TypeError, match="Edge 'a'-'b' has the weight 'x'"):
        cb.Graph(nx.Graph([("a", "b", {"weight": "x"})]))


def test_igraph():
    data = ig.Graph(4, [(0, 1), (1, 0)])
    assert edges_of(cb.Graph(data)) == [(0, 1, 2)]
    assert edges_of(cb.Graph(ig.Graph(2, [(0, 1), (1, 0)], directed=True))) == [(0, 1, 1)]
    assert cb.Graph(ig.Graph(3)).n == 3
    data.vs["name"], data.es[0]["weight"] = list("dcba"), 2.5
    graph = cb.Graph(data)
    assert (graph.ids.tolist(), edges_of(graph)) == (list("dcba"), [(0, 1, 3.5)])
    data.vs[0]["name"] = "a"
    with pytest.raises(ValueError, match='"name" of its own'):
        cb.Graph(data)


@pytest.mark.parametrize("width", [np.int32, np.int64, ">i8"])
@pytest.mark.parametrize("kind", ["array", "matrix"])
@pytest.mark.parametrize("form", ["csr", "csc", "coo", "bsr", "dia", "lil", "dok"])
def test_sparse_formats(form, kind, width):
    options = {"blocksize": (2, 1)} if form == "bsr" else {}
    matrix = getattr(sp, f"{form}_{kind}")(MATRIX, **options)
    for name in {"indices", "indptr", "offsets"} & set(vars(matrix)):
        setattr(matrix, name, getattr(matrix, name).astype(width))
    if form == "coo":
        matrix.coords = tuple(indices.astype(width) for indices in matrix.coords)
    before = pickle.dumps(matrix)
    assert edges_of(cb.Graph(matrix)) == EDGES
    assert pickle.dumps(matrix) == before
    assert cb.Graph(type(matrix)((3, 3))).n_edges == 0


@pytest.mark.parametrize("width", [np.int8, np.uint8, np.uint64])
@pytest.mark.parametrize("form", ["csr", "csc", "bsr"])
def test_more_rows_than_the_index_type_can_number(form, width):
    matrix = sp.coo_array(([1, 5], ([1, 290], [2, 3])), shape=(300, 300))
    matrix = (matrix.T if form == "csc" else matrix).asformat(form)
    matrix.indices, matrix.indptr = matrix.indices.astype(width), matrix.indptr.astype(width)
    assert edges_of(cb.Graph(matrix)) == [(1, 2, 1), (3, 290, 5)]


def lists(*rows):
    return np.fromiter(rows, object)


@pytest.mark.parametrize(
    ("forms", "name", "value"),
    [
        ("csr csc bsr", "indptr", [0, 10**6, 0, 0, 0]),
        ("csr csc bsr", "indptr", [0, 2, 4, 5, -1]),
        ("csr csc bsr", "indptr", [0, 2, 4, 5, 7]),
        ("csr csc bsr", "indptr", [0, 4, 2, 5, 6]),
        ("csr csc bsr", "indptr", [0, 6]),
        ("csr csc bsr", "indices", [1, 3, 0, 2, 1, 2**32]),
        ("csr csc bsr", "indices", [1, 3, 0, 2, 1, -1]),
        ("csr csc bsr", "indices", [1, 3, 0, 2, 1, 0.5]),
        ("csr csc bsr coo dia", "data", [1]),
        ("bsr", "data", np.ones((6, 3, 0))),
        ("bsr", "data", np.ones((6, 1, 3))),
        ("coo", "coords", ([0] * 6, [4] * 6)),
        ("coo", "coords", ([-1] * 6, [0] * 6)),
        ("coo", "coords", ([0] * 6,)),
        ("dia", "offsets", [1]),
        ("dia", "offsets", [1, 1, 1, 1]),
        ("lil", "rows", lists([1], [], [], [])),
        ("lil", "rows", lists([1, 2**70], [0, 2], [1], [0])),
        ("lil", "data", lists([1] * 1000, [1, 1], [1], [1])),
        ("dok", "_dict", {(0, 4): 1}),
    ],
)
def test_corrupt_sparse_matrices(forms, name, value):
    for form in forms.split():
        matrix = sp.bsr_array(MATRIX, blocksize=(1, 1)).asformat(form)
        if name == "coords":
            matrix.coords = tuple(map(np.array, value))
        else:
            setattr(matrix, name, np.array(value) if isinstance(value, list) else value)
        for use in cb.Graph, cb.knn_graph, lambda matrix: cb.max_flow(matrix, 0, 1):
            with pytest.raises(ValueError, match=f"{form.upper()} matrix is corrupt"):
                use(matrix)


@pytest.mark.parametrize("dtype", ["<i4", ">i4", ">i8", ">u2"])
def test_read_only_mapped_arrays_of_either_byte_order(tmp_path, dtype):
    def mapped(values, name, dtype=dtype):
        np.save(tmp_path / name, np.array(values, dtype))
        return np.load(tmp_path / name, mmap_mode="r")

    columns = mapped(EDGES, "edges.npy").T
    for graph in (
        cb.Graph.from_edges(*columns, n=4),
        cb.Graph.from_edges(*map(np.asarray, columns)),
        cb.Graph(mapped(MATRIX, "matrix.npy")),
        cb.Graph(mapped(MATRIX, "floats.npy", ">f4")),
    ):
        assert edges_of(graph) == EDGES
    labels = mapped([5, -1, 6, -1], "labels.npy", ">i8")
    assert cb.predict(graph, labels, learner="mincut").labels.tolist() == [5, 6, 6, 5]


@pytest.mark.parametrize(
    "column",
    [
        pd.Series,
        lambda values: pd.Series(values, dtype="category"),
        lambda values: pd.Series(values, dtype=object).convert_dtypes(),
        pl.Series,
        lambda values: pl.Series(
            values, dtype=pl.Categorical if str in map(type, values) else None
        ),
    ],
)
def test_data_frame_columns(column):
    for a, b, c in "abc", (1, 2, 30):
        graph = cb.Graph.from_edges(column([b, a]), column([c, b]), column([4, 5]))
        assert (graph.ids.tolist(), edges_of(graph)) == ([a, b, c], [(0, 1, 5), (1, 2, 4)])
        with pytest.raises(ValueError, match="lacks an end"):
            cb.Graph.from_edges(column([a, None]), column([c, b]))
        read = partial_labels(path(3), column([a, None, c]))
        assert (read.vertices.tolist(), read.values.tolist()) == ([0, 2], [a, c])
    with pytest.raises((ValueError, TypeError), match="Edge 1-2 has the weight"):
        cb.Graph.from_edges([0, 1], [1, 2], column([1, None]))


def test_a_labelled_matrix_keeps_its_ids():
    frame = pd.DataFrame(MATRIX, index=[3, 1, 2, 0], columns=[3, 1, 2, 0])
    graph = cb.Graph(frame[[0, 1, 2, 3]])
    assert (graph.ids.tolist(), edges_of(graph)) == ([3, 1, 2, 0], EDGES)
    assert edges_of(cb.Graph(pd.DataFrame(MATRIX, columns=list("abcd")))) == EDGES


def test_other_packages_are_imported_only_on_request():
    script = """if True:
        import sys, cutbound as cb
        cb.certify(cb.datasets.planted_partition(50, rng=0)[0].to_scipy(), {0: 0, 1: 1})
        others = {"networkx", "igraph", "pandas", "polars", "torch", "sklearn", "matplotlib"}
        print(others & set(sys.modules))
        sys.modules.update(sklearn=None, matplotlib=None)
        for use in "cb.knn_graph([[0]], metric='l1')", "cb.estimators", "cb.plot":
            try:
                eval(use)
            except ImportError as error:
                print(str(error).split()[-1])
    """
    run = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, timeout=120
    )
    extras = [f'"cutbound[{name}]".' for name in ("sklearn", "sklearn", "plot")]
    assert run.stdout.split() == ["set()", *extras], run.stderr


@pytest.mark.parametrize("form", [np.array, sp.coo_array])
def test_knn_graph_has_the_documented_weights(form):
    points = np.random.default_rng(0).normal(size=(30, 4))
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    reach = np.sort(distances)[:, 5:6]
    arcs = np.exp(-4 * (distances / reach) ** 2) * ((distances > 0) & (distances <= reach))
    matrix = cb.knn_graph(form(points), 5).to_scipy().toarray()
    assert matrix == pytest.approx(np.maximum(arcs, arcs.T))


def test_knn_graph_of_duplicates_and_few_points():
    assert edges_of(cb.knn_graph([[1], [1], [1]])) == [(0, 1, 1), (0, 2, 1), (1, 2, 1)]
    assert edges_of(cb.knn_graph([[0], [2]])) == [(0, 1, pytest.approx(math.exp(-4)))]
    assert cb.knn_graph([[0]]).n == 1
    with pytest.raises(ValueError, match="k must be at least 1"):
        cb.knn_graph([[0], [2]], 0)
    with pytest.raises(ValueError, match="NaN"):
        cb.knn_graph([[0], [math.nan]])


@pytest.mark.parametrize("form", ["csr", "csc", "coo", "bsr", "dia"])
def test_scipy_archives(tmp_path, form):
    sp.save_npz(file := tmp_path / "graph.npz", sp.coo_array(MATRIX).asformat(form))
    assert edges_of(cb.read_graph(file)) == EDGES


def test_bad_scipy_archives(tmp_path):
    file, parts = tmp_path / "graph.npz", {"format": "csr", "shape": (2, 2), "data": [1]}
    np.savez(file, **parts)
    with pytest.raises(ValueError, match="not a whole sparse matrix"):
        cb.read_graph(file)
    np.savez(file, **parts, indices=[1], indptr=[0, 10**6, 1])
    with pytest.raises(ValueError, match="corrupt"):
        cb.read_graph(file)
    file.write_bytes(file.read_bytes()[:-9])
    with pytest.raises(ValueError, match="not a whole"):
        cb.read_graph(file)


def test_files_need_no_data_frame_package(tmp_path):
    script = """if True:
        import sys
        sys.modules.update(pandas=None, pyarrow=None, polars=None)
        import numpy as np, cutbound as cb
        from cutbound import read_predictions
        from cutbound.files.writers import write_table
        for name in "t.csv", "t.parquet":
            write_table(name, {"source": np.array(["a"]), "target": np.array(["b"], object),
                               "weight": np.array([0.5])})
            graph = cb.read_graph(name)
            write_table(name, {"node": graph.ids, "label": np.array(["x", ""])})
            labels = cb.read_labels(name, graph)
            write_table(name, {"node": graph.ids, "label": np.arange(2), "given": np.ones(2, bool)})
            print(graph.total_weight, labels, read_predictions(name)["label"].tolist())
    """
    command = [sys.executable, "-c", script]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert run.stdout == "0.5 {'a': 'x'} ['0', '1']\n" * 2, run.stderr
