"""The default learner on Dask workers must give the same bits as on threads."""

import json
import sys

import numpy as np
import pytest
from suites import wait_until

import cutbound as cb
from cutbound.cli import main

distributed = pytest.importorskip("distributed")

GRAPH, TRUTH = cb.datasets.power_law(4000, 3, rng=0)
LABELS = cb.datasets.hide_labels(TRUTH, 0.1, rng=1)


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    import dask

    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "memory_limit": None}
    with (
        dask.config.set({"temporary-directory": str(tmp_path_factory.mktemp("dask"))}),
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.setattr("cutbound.graph.saved.block_file._BLOCK_SIZE", 2000)
    GRAPH.save(tmp_path / "g.cbg")
    return tmp_path / "g.cbg"


def assert_same(result):
    expected = cb.certify(GRAPH, LABELS)
    assert np.array_equal(result.scores, expected.scores)
    assert result.bound == expected.bound < 1


def test_a_graph_in_memory_is_sent_and_then_freed(client):
    assert_same(cb.certify(GRAPH, LABELS, client=client))
    wait_until(lambda: not any(client.has_what().values()))


def test_each_worker_reads_and_keeps_its_share(client, file):
    from cutbound.learners.cluster import ClusterSteps

    def arcs_held(dask_worker):
        held = (each for each in dask_worker.data.values() if hasattr(each, "_blocks"))
        return sum(len(block.neighbors) for stretch in held for block in stretch._blocks)

    with ClusterSteps(cb.Graph.load(file, mmap=True), client) as steps:
        list(steps.sums(np.ones((GRAPH.n, 4), np.float32), np.ones(GRAPH.n, np.float32), [3]))
        shares = list(client.run(arcs_held).values())
    assert sum(shares) == 2 * GRAPH.n_edges
    assert max(shares) < 1.2 * GRAPH.n_edges


def test_the_command_takes_an_address(client, file, tmp_path, capsys):
    cb.write_table(tmp_path / "l.csv", {"node": list(LABELS), "label": list(LABELS.values())})
    words = ["certify", str(file), str(tmp_path / "l.csv"), "--json"]
    assert main([*words, "--scheduler", client.scheduler.address]) == 0
    assert json.loads(capsys.readouterr().out)["bound"] == cb.certify(GRAPH, LABELS).bound


def test_workers_must_find_a_sound_file(client, file):
    graph, content = cb.Graph.load(file, mmap=True), bytearray(file.read_bytes())
    content[100] ^= 1
    file.write_bytes(content)
    with pytest.raises(ValueError, match="block 1 of"):
        cb.predict(graph, LABELS, client=client)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot replace a file that is open")
def test_workers_must_find_the_same_file(client, file):
    graph = cb.Graph.load(file, mmap=True)
    cb.grid_graph((5, 5)).save(file)
    with pytest.raises(ValueError, match="another graph"):
        cb.predict(graph, LABELS, client=client)
    file.unlink()
    with pytest.raises(ValueError, match="storage that all share"):
        cb.predict(graph, LABELS, client=client)


def test_what_does_not_run_on_dask_says_so(client):
    with pytest.raises(ValueError, match="Only the default learner"):
        cb.predict(GRAPH, LABELS, learner="harmonic", client=client)
    with pytest.raises(ValueError, match="one machine"):
        cb.certify(GRAPH, LABELS, method="tree", client=client)
    with pytest.raises(TypeError, match="client must be"):
        cb.predict(GRAPH, LABELS, client=2)


@pytest.mark.parametrize("moment", [4, 8])
def test_a_killed_worker_changes_nothing(client, file, monkeypatch, moment):
    import os

    import psutil

    from cutbound.learners.cluster import ClusterSteps

    client.wait_for_workers(2)
    victim, results, calls = min(client.run(os.getpid).values()), ClusterSteps._results, []

    def killing(self, futures):
        calls.append(None)
        if len(calls) == moment:
            psutil.Process(victim).kill()
        return results(self, futures)

    monkeypatch.setattr(ClusterSteps, "_results", killing)
    assert_same(cb.certify(cb.Graph.load(file, mmap=True), LABELS, client=client))
    assert len(calls) > moment


def test_an_adaptive_cluster_with_no_worker_yet(tmp_path):
    import dask

    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "memory_limit": None}
    with (
        dask.config.set({"temporary-directory": str(tmp_path)}),
        distributed.LocalCluster(n_workers=0, threads_per_worker=1, **loopback) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        cluster.adapt(minimum=0, maximum=1, interval="100ms", wait_count=30)
        assert_same(cb.certify(GRAPH, LABELS, client=client))
