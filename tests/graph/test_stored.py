"""A graph that stays in its file must give the same bits as one in memory."""

import os
import struct
import sys
import tracemalloc
import zlib
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import cutbound as cb
from cutbound._threads import Team
from cutbound.graph.saved import block_file
from cutbound.graph.saved.block_file import StoredBlocks
from cutbound.learners.steps import LocalSteps
from cutbound.learners.walk import Walk
from cutbound.neighbors.nearest import nearest_sources

GRAPHS = {
    "some repeats": lambda: cb.datasets.power_law(3000, 3, rng=0),
    "floats": lambda: cb.datasets.point_clouds(1500, 5, rng=0),
    "beyond the walk": lambda: (
        cb.Graph.from_edges(np.arange(2900), np.arange(2900) + 1, n=3000),
        np.arange(3000) // 700,
    ),
    "many classes": lambda: cb.datasets.planted_partition(3000, 20, rng=0),
}


@pytest.fixture
def stored(tmp_path, monkeypatch):
    """Leaves a graph in a file of small blocks, from which it may not be loaded."""
    monkeypatch.setattr("cutbound.graph.saved.block_file._BLOCK_SIZE", 4000)

    def store(graph):
        graph.save(tmp_path / "g.cbg")
        monkeypatch.setattr(StoredBlocks, "edges", lambda _: pytest.fail("The edges were loaded."))
        return cb.Graph.load(tmp_path / "g.cbg", mmap=True)

    return store


@settings(max_examples=40, deadline=None)
@given(st.integers(1, 200), st.sampled_from([0, 1, 30]), st.integers(1, 20), st.integers(0, 99))
def test_a_step_is_a_product_with_the_walks_matrix(n, spread, k, seed):
    rng = np.random.default_rng(seed)
    ends = (n * rng.random((2, rng.integers(5 * n))) ** 2).astype(int)
    weights = 10 ** rng.uniform(-spread, spread, ends.shape[1]) if spread else None
    graph = cb.Graph.from_edges(*ends, weights, n=n)
    values = rng.random((n, k), np.float32)
    matrix = graph.to_scipy().toarray().astype(float)
    matrix /= np.maximum(matrix.sum(axis=1), 1e-200)[:, None]
    with Team(3, 1e9) as team:
        Walk(LocalSteps(graph, team), team).average(values, found := 0 * values)
    np.testing.assert_allclose(found, matrix @ values, rtol=1e-4, atol=1e-9)


@pytest.mark.parametrize("name", GRAPHS)
def test_a_certificate_is_the_same_from_the_file(stored, tmp_path, name):
    graph, truth = GRAPHS[name]()
    labels = cb.datasets.hide_labels(truth, 0.01 if name == "beyond the walk" else 0.2, rng=1)
    expected, result = cb.certify(graph, labels), cb.certify(stored(graph), labels, n_jobs=3)
    assert np.array_equal(result.scores, expected.scores)
    assert np.array_equal(result.reached, expected.reached)
    assert result.per_class() == expected.per_class()
    assert (result.bound, result.reason) == (expected.bound, expected.reason)
    assert result.to_dict()["digests"] == expected.to_dict()["digests"]


def test_campaigns_and_reports_need_no_edges_in_memory(stored, tmp_path):
    graph, truth = cb.datasets.point_clouds(1000, 3, rng=0)
    results = []
    for twin in graph, stored(graph):
        campaign = cb.Campaign(twin, 200, batches=3, rng=0)
        while len(batch := campaign.next_batch()):
            campaign.record({vertex: truth[vertex] for vertex in batch.tolist()})
        results.append(campaign.certify())
    assert np.array_equal(results[0].given, results[1].given)
    assert results[0].bound == results[1].bound < 1
    results[1].report(tmp_path / "report.html")
    assert "1,000" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_what_a_stored_graph_tells_of_itself(stored):
    graph, truth = cb.datasets.power_law(2000, 2, degree=3, rng=0)
    twin, some = stored(graph), np.array([1999, 3, 700, 3])
    assert len(twin.blocks) > 1
    for name in "degrees", "strengths", "components":
        assert np.array_equal(getattr(twin, name), getattr(graph, name))
    assert np.array_equal(twin.neighbors_of(some), graph.to_scipy()[some].indices)
    assert np.array_equal(nearest_sources(twin, some[:3]), nearest_sources(graph, some[:3]))
    labels = cb.datasets.hide_labels(truth, 0.1, rng=0)
    own = [cb.certify(each, labels, predictions=truth) for each in (graph, twin)]
    assert np.array_equal(own[0].confidence, own[1].confidence)


def test_ids_and_node_tables_leave_the_edges_in_the_file(stored, tmp_path, monkeypatch):
    monkeypatch.setattr("cutbound.graph.container._MOST_EDGES_READ_AT_ONCE", 0)
    stored(cb.Graph.from_edges([-1, 5], [5, 2**40], missing=()))
    (tmp_path / "nodes.csv").write_text(f"node,age\n5,b\n{2**40},c\n-1,a\n")
    (tmp_path / "labels.csv").write_text("node,label\n-1,x\n5.0,y\n")
    graph = cb.read_graph(tmp_path / "g.cbg", nodes=tmp_path / "nodes.csv")
    assert graph.columns["age"].tolist() == ["a", "b", "c"]
    assert cb.read_labels(tmp_path / "labels.csv", graph) == {-1: "x", 5: "y"}
    assert graph.positions([2**40, -1]).tolist() == [2, 0]
    with pytest.raises(ValueError, match="Vertex 6 does not exist"):
        graph.positions([6])
    assert "position_of" not in vars(graph)


def test_the_walk_ends_sooner_on_a_graph_that_mixes_fast(monkeypatch):
    steps = []
    monkeypatch.setattr("cutbound.learners.steps.advance", lambda: steps.append(None))

    def n_steps(graph, truth):
        steps.clear()
        cb.predict(graph, cb.datasets.hide_labels(truth, 0.01, rng=0))
        return len(steps)

    mixed = n_steps(*cb.datasets.planted_partition(6000, 4, degree=20, mixing=0.5, rng=0))
    assert 2 * mixed < n_steps(*cb.datasets.pixel_grid(80, 80, 4, rng=0))


def test_many_classes_need_no_table(monkeypatch):
    graph, truth = cb.datasets.planted_partition(4000, 40, mixing=0.4, rng=0)
    labels = cb.datasets.hide_labels(truth, 0.1, rng=0)
    full = cb.predict(graph, labels)
    monkeypatch.setattr("cutbound.learners.stacking.learner._MOST_SCORES", 0)
    short = cb.predict(graph, labels)
    assert (short.labels != truth).mean() <= (full.labels != truth).mean() + 0.02
    assert abs(short.confidence.mean() - full.confidence.mean()) < 0.05

    graph = cb.grid_graph((100, 200))
    tracemalloc.start()
    cb.predict(graph, {100 * code: code for code in range(200)})
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20_000 * 200 * 4


@pytest.mark.parametrize(
    "job",
    [
        lambda graph: cb.min_cut(graph, 0, 1),
        lambda graph: cb.global_min_cut(graph),
        lambda graph: cb.spanning_forest(graph),
        lambda graph: cb.predict(graph, {0: 0, 1: 1}, learner="harmonic"),
        lambda graph: cb.certify(graph, {0: 0, 1: 1}, method="tree", learner="diffusion"),
    ],
)
def test_solvers_refuse_what_they_cannot_hold(tmp_path, monkeypatch, job):
    cb.grid_graph((9, 9)).save(tmp_path / "g.cbg")
    graph = cb.Graph.load(tmp_path / "g.cbg", mmap=True)
    monkeypatch.setattr("cutbound.graph.edges.MAX_EDGES", 100)
    with pytest.raises(ValueError, match="needs the graph in memory"):
        job(graph)


@pytest.mark.parametrize("harm", ["cut short", "one bit", "another graph"])
def test_a_file_that_changes_is_refused(stored, tmp_path, harm):
    graph, file = stored(cb.grid_graph((50, 50))), tmp_path / "g.cbg"
    cb.predict(graph, {0: 0, 2499: 1})
    content = bytearray(file.read_bytes())
    content[5000] ^= 1
    cb.grid_graph((70, 70)).save(tmp_path / "other.cbg")
    other = (tmp_path / "other.cbg").read_bytes()
    file.write_bytes({"cut short": b"", "one bit": content, "another graph": other}[harm])
    with pytest.raises(ValueError, match="damaged"):
        cb.predict(graph, {0: 0, 2499: 1})


@pytest.mark.parametrize("times_show_changes", [True, False])
def test_a_change_is_noticed_where_st_ctime_is_the_time_of_creation(
    stored, tmp_path, monkeypatch, times_show_changes
):
    def status(descriptor, true_status=os.fstat):
        true = true_status(descriptor)
        written = true.st_mtime_ns if times_show_changes else 0
        return SimpleNamespace(st_size=true.st_size, st_mtime_ns=written, st_ctime_ns=0)

    graph, file = stored(cb.grid_graph((50, 50))), tmp_path / "g.cbg"
    monkeypatch.setattr(block_file, "os", SimpleNamespace(fstat=status))
    monkeypatch.setattr(block_file, "_TIMES_SHOW_CHANGES", times_show_changes)
    os.utime(file, (0, 0))
    cb.predict(graph, {0: 0, 2499: 1})
    content = bytearray(file.read_bytes())
    content[5000] ^= 1
    file.write_bytes(content)
    with pytest.raises(cb.InputError, match="overwritten"):
        cb.predict(graph, {0: 0, 2499: 1})


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot replace a file that is open")
def test_a_file_that_is_replaced_or_deleted_does_no_harm(stored, tmp_path):
    graph = stored(cb.grid_graph((9, 9)))
    graph.save(tmp_path / "g.cbg")
    os.remove(tmp_path / "g.cbg")
    assert cb.predict(graph, {0: "a", 80: "b"}).labels[79] == "b"


@pytest.mark.parametrize(
    ("offset", "value"),
    [(48, 9), (56, 3), (64, 3), (64, -1), (64, 0), (68, 2), (80, 1), (88, 60), (104, 2), (104, -1)],
)
def test_a_file_is_checked_beyond_its_checksums(tmp_path, offset, value):
    cb.Graph.from_edges([0, 1], [1, 2]).save(file := tmp_path / "g.cbg")
    content = bytearray(file.read_bytes())
    struct.pack_into("<i", content, offset, value)
    struct.pack_into("<I", content, 96, zlib.crc32(content[64:80]))
    struct.pack_into("<I", content, len(content) - 4, zlib.crc32(content[:64] + content[80:-4]))
    file.write_bytes(content)
    with pytest.raises(ValueError, match="damaged") as refusal:
        cb.Graph.load(file)
    assert offset == 48 or "checksum" not in str(refusal.value)


def test_a_system_without_positioned_reads(stored, monkeypatch):
    graph, truth = cb.datasets.power_law(20_000, 3, rng=0)
    labels = cb.datasets.hide_labels(truth, 0.1, rng=0)
    monkeypatch.delattr(os, "preadv", raising=False)
    found = cb.predict(stored(graph), labels, n_jobs=3)
    assert np.array_equal(found.confidence, cb.predict(graph, labels).confidence)
