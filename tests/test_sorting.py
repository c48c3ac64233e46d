"""The radix sort and the merge, at sizes on both sides of each change of method."""

import numpy as np
import pytest
import scipy.sparse as sp

import cutbound as cb
from cutbound._kernels.sorting import descending

SIZES = [0, 1, 48, 49, 1025, 5000, 140_000, 300_000]


def ends(shape, n, m, rng):
    sources, targets = rng.integers(n, size=(2, m))
    if shape == "hub":
        sources[m // 10 :] = 0
    elif shape == "one pair":
        sources[:], targets[:] = n - 1, 0
    elif shape != "random":
        keys = np.minimum(sources, targets) * n + np.maximum(sources, targets)
        order = np.lexsort((keys, rng.integers(shape, size=m)))
        return sources[order], targets[order]
    return sources, targets


@pytest.mark.parametrize("shape", ["random", "hub", "one pair", 1, 2, 3, 4, 5])
@pytest.mark.parametrize("n", [2, 700, 2**16 + 1])
@pytest.mark.parametrize("m", SIZES)
def test_edges_against_scipy(shape, n, m):
    rng = np.random.default_rng(m)
    sources, targets = ends(shape, n, m, rng)
    for weights in None, rng.integers(1, 1000, m):
        graph = cb.Graph.from_edges(sources, targets, weights, n=n, symmetrize="sum")
        values = np.ones(m, int) if weights is None else weights
        matrix = sp.csr_array((values, (sources, targets)), shape=(n, n))
        expected = sp.triu(matrix + matrix.T, 1, "csr").sorted_indices().tocoo()
        assert np.array_equal(graph.tails, expected.row)
        assert np.array_equal(graph.heads, expected.col)
        assert np.array_equal(graph.weights, expected.data)


@pytest.mark.parametrize("fault", [-1, 3000, 2**31 + 2999, 2**32 + 2999])
@pytest.mark.parametrize("edge", [0, 1023, 1024, 2998])
def test_one_bad_end_in_a_sorted_list(edge, fault):
    targets = np.arange(1, 3000)
    targets[edge] = fault
    with pytest.raises(ValueError, match=f"Edge {edge}-{fault} has an end outside"):
        cb.Graph.from_edges(np.arange(2999), targets, n=3000)


@pytest.mark.parametrize("edge", [1, 1023, 1024, 1025])
def test_one_repeat_in_a_sorted_list(edge):
    sources = np.insert(np.arange(2000), edge, edge - 1)
    graph = cb.Graph.from_edges(sources, sources + 1)
    assert (graph.n_edges, graph.weights[edge - 1]) == (2000, 2)


@pytest.mark.parametrize("spread", [0, 1e-6, 1, 600])
@pytest.mark.parametrize("count", SIZES)
def test_descending(count, spread):
    values = np.exp(np.random.default_rng(count).uniform(-spread, spread, count))
    values[: count // 7] = -1
    leading = np.where(values < 0, -1, values.view(np.int64) >> 29)
    assert np.array_equal(descending(values), np.argsort(leading, kind="stable")[::-1])
