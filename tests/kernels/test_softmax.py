"""The default learner's single-precision kernels, against the formulas in double precision."""

import numpy as np
import pytest
import scipy.special

from cutbound._kernels.learners import softmax

ROWS = 1000


@pytest.mark.parametrize("k", [1, 2, 4, 7, 40])
def test_probabilities(k):
    rng = np.random.default_rng(k)
    logits = (rng.standard_normal((ROWS, k)) * rng.choice([0.1, 3, 300], (ROWS, 1))).astype("f4")
    votes, degree = rng.random((ROWS, k), "f4"), rng.standard_normal(ROWS, "f4")
    (means, offset), result = rng.random((2, k), "f4"), np.zeros_like(logits)
    softmax.probabilities(logits, votes, degree, means, offset, 0.5, 2, 3, result, 3, ROWS)
    total = 0.5 * logits + offset + (2 + 3 * degree[:, None]) * (votes - means)
    expected = scipy.special.softmax(total.astype(float), axis=1)
    assert not result[:3].any()
    np.testing.assert_allclose(result[3:], expected[3:], rtol=5e-6, atol=1e-17)
    softmax.normalize(total)
    np.testing.assert_allclose(total, expected, rtol=5e-6, atol=1e-17)


@pytest.mark.parametrize("has_matrix", [False, True])
@pytest.mark.parametrize("k", [1, 3, 16])
def test_a_band_adds_its_evidence(k, has_matrix):
    rng = np.random.default_rng(k)
    mass = (10 ** rng.uniform(-20, 3, (ROWS, 16))).astype("f4")
    prior, matrix = (10 ** rng.uniform(-6, 0, k)).astype("f4"), rng.random((k, k), "f4")
    logits, arrived = np.ones((ROWS, k), "f4"), np.zeros(ROWS, "f4")
    degree = rng.standard_normal(ROWS, "f4")
    settings = degree, prior, 0.01, 0.05, 3, 0.5, matrix if has_matrix else None
    softmax.add_band(logits, arrived, mass, None, *settings, 0, ROWS)

    total = mass[:, :k].sum(axis=1, keepdims=True, dtype=float)
    share = (mass[:, :k] + 0.01 * prior) / (total + 0.01)
    expected = 1 + (3 + 0.5 * degree[:, None]) * np.log(share / prior + 0.05)
    expected += has_matrix * (share - prior) @ matrix
    np.testing.assert_allclose(logits, expected, rtol=1e-6, atol=1e-5)
    np.testing.assert_allclose(arrived, total[:, 0], rtol=1e-6)


@pytest.mark.parametrize("k", [1, 3, 70])
def test_leaders(k):
    scores = np.random.default_rng(k).integers(1, 4, (ROWS, k)).astype("f4")
    for table in scores, np.asfortranarray(scores, float):
        columns, shares = softmax.leaders(table)
        assert np.array_equal(columns, table.argmax(axis=1))
        np.testing.assert_allclose(shares, table.max(axis=1) / table.sum(axis=1), rtol=1e-6)
