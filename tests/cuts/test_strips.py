"""A cut that threads find strip by strip is the very cut that one thread finds."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import cutbound as cb
from cutbound.cuts.flow import strips

# Whole numbers with many ties; floats that round; floats that need finer and finer units.
NUMBERS = {
    "ties": lambda rng, shape: rng.integers(0, 4, shape),
    "large": lambda rng, shape: rng.integers(0, 2**50, shape),
    "tenths": lambda rng, shape: rng.integers(0, 4, shape) / 10,
    "wide": lambda rng, shape: 10 ** rng.uniform(-40, 40, shape),
}


@pytest.fixture(autouse=True, scope="module")
def n_strips_solved():
    """Small graphs count as large. The list gets an entry for each strip."""
    solved, settle = [], strips._settled_for_any_border
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(strips, "_FEWEST_EDGES", 1)
        patch.setattr(strips, "_FEWEST_SPANS", 1)
        patch.setattr(strips, "_settled_for_any_border", lambda *a: solved.append(1) or settle(*a))
        yield solved


@st.composite
def bands(draw):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    n, span = draw(st.integers(4, 120)), draw(st.integers(1, 6))
    numbers = NUMBERS[draw(st.sampled_from(list(NUMBERS)))]
    tails = rng.integers(n, size=draw(st.integers(1, 4)) * n)
    heads = np.minimum(tails + rng.integers(1, span + 1, len(tails)), n - 1)
    return cb.Graph.from_edges(tails, heads, numbers(rng, len(tails)), n=n), numbers, rng


def assert_same(cut, other):
    assert (cut.labels.tolist(), cut.value) == (other.labels.tolist(), other.value)


@given(bands(), st.integers(2, 5), st.sampled_from([0.02, 0.2, 1]))
def test_energies(band, n_jobs, share):
    graph, numbers, rng = band
    costs = numbers(rng, (graph.n, 2)) * (rng.random((graph.n, 1)) < share)
    assert_same(*(cb.minimize_energy(graph, costs, n_jobs=each) for each in (1, n_jobs)))


@given(bands(), st.integers(2, 5), st.sampled_from([0, 0.2]))
def test_cuts(band, n_jobs, share):
    graph, _, rng = band
    terminals = rng.permutation(graph.n)[: 2 + int(share * graph.n)]
    ends = terminals[::2], terminals[1::2]
    assert_same(*(cb.min_cut(graph, *ends, n_jobs=each) for each in (1, n_jobs)))


def test_a_cut_that_only_the_far_ends_decide(n_strips_solved):
    n_strips_solved.clear()
    weights = np.full(299, 5)
    weights[[40, 170]] = 4, 3
    cut = cb.min_cut(cb.grid_graph((300,), [weights]), 0, 299, n_jobs=3)
    assert cut.edges.tolist() == [[170, 171]]
    assert len(n_strips_solved) == 3
