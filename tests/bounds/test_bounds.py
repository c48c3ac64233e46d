import itertools
import json
import math
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import DATA, edge_lists, exact_cut, exact_tail

from cutbound import bounds

FIGURE = {"n": 10_000, "n_labeled": 500, "min_k_cut": 10, "n_edges": 10**6, "delta": 0.01}


def reference(name):
    return json.loads((DATA / "reference" / f"{name}.json").read_text())


def columns(rows, *names):
    return {name: np.array([row[name] for row in rows]) for name in names}


def test_tail_matches_the_reference():
    rows = reference("hypergeom_logcdf")
    ours = bounds.hypergeom_logcdf(**columns(rows, "errors", "n", "n_labeled", "total_errors"))
    for row, value in zip(rows, ours, strict=True):
        expected = -math.inf if row["logcdf"] is None else row["logcdf"]
        tolerance = 1e-12 if expected > -1 else 2e-14
        assert value == pytest.approx(expected, rel=tolerance, abs=1e-300), row


def test_inverse_matches_the_reference_and_is_safe_at_ties():
    rows = reference("rmax")
    ours = bounds.max_total_errors(**columns(rows, "errors", "n", "n_labeled", "log_delta"))
    for row, total in zip(rows, ours, strict=True):
        is_tie = row["margin"] <= 2e-13 * max(1, -row["log_delta"])
        assert 0 <= total - row["max_total_errors"] <= is_tie, row


def test_count_matches_the_reference():
    rows = reference("log_count")
    ours = bounds.log_count(**columns(rows, "cut", "n", "k", "min_k_cut"))
    np.testing.assert_allclose(ours, [row["log_B"] for row in rows], rtol=3e-14)


@pytest.mark.parametrize("panel", reference("figure1"), ids=lambda panel: f"k={panel['k']}")
def test_figure_1(panel):
    graph = {name: panel[name] for name in FIGURE}
    k, rows = panel["k"], columns(panel["rows"], *panel["rows"][0])
    assert bounds.c_hat(k=k, **graph) == panel["c_hat"]
    assert bounds.implicit_bound(rows["cut"], 0, k=k, **graph).tolist() == rows["theorem1"].tolist()
    for clip, ceiling in (True, 1), (False, np.inf):
        theorem2 = bounds.explicit_bound(rows["cut"], 0, k=k, clip=clip, **graph)
        np.testing.assert_allclose(theorem2, np.minimum(rows["theorem2"], ceiling), rtol=1e-13)
        if k == 2:
            corollary2 = bounds.binary_bound(rows["cut"], 0, clip=clip, **graph)
            np.testing.assert_allclose(corollary2, np.minimum(rows["corollary2"], ceiling), 1e-13)


@pytest.mark.parametrize(
    ("errors", "n", "total", "n_labeled", "expected"),
    [
        (40, 10**9, 10**7, 5000, -2.4651966961058913),
        (3, 10**12, 10**10, 2000, -12.724634835203927),
        (5, 10**6, 300_000, 4000, -1397.6633587283397),
        (0, 50, 0, 10, 0),
        (0, 50, 10, 0, 0),
    ],
)
def test_tail_in_huge_populations_and_far_out(errors, n, total, n_labeled, expected):
    value = bounds.hypergeom_logcdf(errors, n=n, n_labeled=n_labeled, total_errors=total)
    assert value == pytest.approx(expected, rel=1e-14)


def test_tail_of_millions_of_terms_keeps_its_digits():
    # By symmetry, exactly half of the mass lies below the middle of an odd sample.
    n, n_labeled = 10**12, 5 * 10**11 + 1
    value = bounds.hypergeom_logcdf(n_labeled // 2, n=n, n_labeled=n_labeled, total_errors=n // 2)
    assert value == pytest.approx(-math.log(2), abs=2e-14)


def test_inverse_in_degenerate_cases():
    totals = bounds.max_total_errors(
        [0, 3, 0, 4, 10], n=[1000, 200, 50, 30, 60], n_labeled=[50, 40, 0, 30, 10], delta=0.05
    )
    assert totals.tolist() == [56, 34, 50, 4, 60]
    assert bounds.r_max(0, n=100, n_labeled=10, log_delta=-math.inf) == 1


@pytest.mark.parametrize("n", [2, 3, 7, 12, 20])
def test_inverse_at_every_exact_tie(n):
    for n_labeled, total in itertools.product(range(1, n), range(n + 1)):
        for errors in range(n_labeled + 1):
            tail = exact_tail(errors, n, n_labeled, total)
            if 0 < tail < 1:
                found = bounds.max_total_errors(errors, n=n, n_labeled=n_labeled, delta=float(tail))
                assert found == total


@st.composite
def samples(draw, most):
    n = draw(st.integers(2, most))
    n_labeled = draw(st.integers(1, min(n - 1, 10**6)))
    return draw(st.integers(0, n_labeled)), n, n_labeled


@given(samples(400), st.floats(1e-60, 0.999))
def test_inverse_against_fractions(sample, delta):
    errors, n, n_labeled = sample
    total = int(bounds.max_total_errors(errors, n=n, n_labeled=n_labeled, delta=delta))
    assert exact_tail(errors, n, n_labeled, total) >= delta * (1 - 1e-10)
    assert total == n or exact_tail(errors, n, n_labeled, total + 1) < delta


@given(samples(10**12), st.floats(-1e5, -1e-6))
def test_inverse_is_the_last_total_above_delta(sample, log_delta):
    errors, n, n_labeled = sample
    size = {"n": n, "n_labeled": n_labeled}
    total = bounds.max_total_errors(errors, log_delta=log_delta, **size)
    tails = bounds.hypergeom_logcdf(errors, total_errors=[total, min(total + 1, n)], **size)
    assert tails[0] >= log_delta - 2e-13 * max(1, -log_delta)
    assert total == n or tails[1] < log_delta
    rate = bounds.r_max(errors, log_delta=log_delta, **size)
    assert rate <= bounds.serfling_bound(errors, log_delta=log_delta, **size) + 1e-12


@given(st.floats(0, 1e12), st.floats(0, 1))
def test_log_binomial_against_mpmath(x, share):
    with mpmath.workdps(50):
        expected = float(mpmath.log(mpmath.binomial(x, x * share)))
    assert bounds.log_binomial(x, x * share) == pytest.approx(expected, rel=1e-13, abs=1e-13)


@given(edge_lists(6, [st.integers(1, 4)]), st.integers(2, 3))
def test_lemma_2_by_enumeration(graph, k):
    n, edges = graph
    cuts = {h: exact_cut(edges, h) for h in itertools.product(range(k), repeat=n)}
    min_k_cut = min((cut for h, cut in cuts.items() if len(set(h)) == k), default=0)
    if min_k_cut:
        sizes = np.sort([int(cut) for cut in cuts.values()])
        allowed = bounds.log_count(sizes, n=n, k=k, min_k_cut=int(min_k_cut))
        assert (np.log(np.arange(1, len(sizes) + 1)) <= allowed + 1e-12).all()


@pytest.mark.parametrize("n_edges", [10**6, None])
def test_closed_forms_are_never_below_theorem_1(n_edges):
    cuts, graph = np.arange(0, 4000, 7), FIGURE | {"n_edges": n_edges}
    tightest = bounds.implicit_bound(cuts, 3, k=2, **graph)
    assert (tightest <= bounds.explicit_bound(cuts, 3, k=2, **graph)).all()
    assert (tightest <= bounds.binary_bound(cuts, 3, **graph)).all()


def test_fractional_cuts_use_the_normaliser_without_a_scale():
    graph = FIGURE | {"n_edges": None, "min_k_cut": 0.1}
    normaliser = 1 + math.log(math.comb(10_000, 500))
    log_delta = math.log(0.01 / normaliser) - bounds.log_count(25, n=10_000, k=2, min_k_cut=10)
    expected = bounds.r_max(2, n=10_000, n_labeled=500, log_delta=log_delta)
    assert bounds.implicit_bound(0.25, 2, k=2, **graph) == expected


@pytest.mark.parametrize("bound", [bounds.implicit_bound, bounds.explicit_bound])
def test_whole_weights_count_as_so_many_parallel_edges(bound):
    graph = {name: value for name, value in FIGURE.items() if name != "n_edges"} | {"k": 2}
    assert bound(100, 0, total_weight=10**6, **graph) == bound(100, 0, n_edges=10**6, **graph)
    assert bound(100, 0, total_weight=10**6, **graph) != bound(100, 0, **graph)
    with pytest.raises(TypeError, match="not both"):
        bound(100, 0, n_edges=10**6, total_weight=10**7, **graph)


@pytest.mark.parametrize("weights", [[], [0], [1, -1], [math.inf], [1, math.nan]])
@pytest.mark.parametrize("container", [list, np.array])
def test_weights_without_a_scale_are_refused(weights, container):
    with pytest.raises(ValueError, match="weights must be finite"):
        bounds.integer_scale(container(weights))


def test_integer_scale():
    assert bounds.integer_scale([Fraction(1, 10), Fraction(1, 5), 0]) == 10
    assert bounds.integer_scale([0.1, 0.2, 0.3]) == 2**55
    assert bounds.integer_scale(np.array([4, 12])) == Fraction(1, 4)


def test_arguments_broadcast():
    table = bounds.r_max([[0], [5.0]], n=np.uint64(1000), n_labeled=[50, 60, 70], delta=0.05)
    assert table.shape == (2, 3)
    assert table[1, 2] == bounds.r_max(5, n=1000, n_labeled=70, delta=0.05)
    assert bounds.r_max([], n=10, n_labeled=5, delta=0.5).shape == (0,)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"errors": math.nan}, "errors must be a number"),
        ({"errors": [1, 501]}, r"errors \(501\) must be at most the labelled vertices \(500\)"),
        ({"errors": 0.5}, "whole number, not 0.5"),
        ({"errors": -1}, "at least 0, not -1"),
        ({"n": 10**13}, r"at most 10\^12"),
        ({"n": math.inf}, "finite"),
        ({"n_labeled": 10_000}, "n_labeled must leave one"),
        ({"delta": 1}, "strictly between 0 and 1, not 1"),
        ({"delta": [0.1, 0]}, "strictly between 0 and 1, not 0"),
        ({"k": 1}, "k must lie in 2..10000"),
        ({"min_k_cut": 0}, "min_k_cut must be above 0"),
        ({"cut": 0.5}, "n_edges must be left out"),
        ({"cut": 10**7}, "cut .* at most the weight of all edges"),
    ],
)
def test_bad_arguments(change, message):
    with pytest.raises(ValueError, match=message):
        bounds.implicit_bound(**{"cut": 1, "errors": 0, "k": 2} | FIGURE | change)


@pytest.mark.parametrize("risk", [{}, {"delta": 0.1, "log_delta": -1}, {"delta": "0.1"}])
def test_delta_is_given_once_as_a_number(risk):
    with pytest.raises(TypeError, match="delta"):
        bounds.r_max(0, n=10, n_labeled=5, **risk)
