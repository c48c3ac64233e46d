import numpy as np
import pytest

import cutbound as cb
from cutbound.certificates.doubt import Cluster

N = 2000
VERTICES = np.arange(N)
SHAPES = {
    "path": (VERTICES[:-1], VERTICES[1:]),
    "star": (np.zeros(N - 1, int), VERTICES[1:]),
    "pairs": (VERTICES[::2], VERTICES[1::2]),
    "half isolated": (VERTICES[: N // 2], VERTICES[1 : N // 2 + 1]),
    "no edges": ([], []),
}


def doubt_by_cluster(certificate):
    return [Cluster(**cluster) for cluster in certificate.to_dict(clusters=True)["clusters"]]


@pytest.mark.parametrize("edges", SHAPES.values(), ids=SHAPES)
def test_a_few_groups_hold_every_vertex_once(edges):
    labels = cb.datasets.hide_labels(VERTICES // 50, 0.3, rng=0)
    certificate = cb.certify(cb.Graph.from_edges(*edges, n=N), labels)
    clusters = doubt_by_cluster(certificate)
    assert len(clusters) <= 21
    totals = np.sum([(c.n_predicted, c.n_checked, c.errors) for c in clusters], axis=0).tolist()
    assert totals == [certificate.n_unlabeled, certificate.n_checked, certificate.errors]
    doubts = [cluster.doubt for cluster in clusters]
    assert doubts == sorted(np.clip(doubts, 0, 1), reverse=True)


def test_the_doubt_lies_where_the_classes_are_noise():
    graph, blocks = cb.datasets.planted_partition(6000, 12, mixing=0.02, rng=0)
    truth = np.where(blocks == 5, np.random.default_rng(1).integers(3, size=graph.n), blocks % 3)
    certificate = cb.certify(graph, cb.datasets.hide_labels(truth, 0.3, rng=2))
    worst, *others = (cluster for cluster in doubt_by_cluster(certificate) if cluster.hubs)
    assert blocks[worst.hubs].tolist() == [5] * 3
    assert graph.degrees[worst.hubs[0]] == graph.degrees[blocks == 5].max()
    is_wrong = (certificate.labels != truth)[(blocks == 5) & ~certificate.given]
    assert worst.doubt == pytest.approx(is_wrong.mean(), abs=0.2)
    assert max(cluster.doubt for cluster in others) < 0.1


def test_an_audit_charges_a_miss_to_the_class_that_was_predicted():
    certificate = cb.audit(["a"] * 500 + ["b"] * 500, dict.fromkeys(range(0, 1000, 10), "a"))
    found = [(c.main_class, c.hubs, c.errors, c.n_checked) for c in doubt_by_cluster(certificate)]
    assert found == [("b", [], 50, 50), ("a", [], 0, 50)]


def test_training_labels_are_no_check():
    graph, truth = cb.datasets.planted_partition(500, rng=0)
    certificate = cb.certify(graph, cb.datasets.hide_labels(truth, 0.3, rng=0), method="tree")
    assert not any(cluster.n_checked for cluster in doubt_by_cluster(certificate))
