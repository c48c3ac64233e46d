"""The default learner's single-precision kernels, against the formulas in double precision."""

import numpy as np
import pytest
import scipy.special

from cutbound._kernels.learners import softmax

ROWS = 1000


@pytest.mark.parametrize("k", [1, 2, 4, 7, 40])
def test_votes_become_probabilities(k):
    rng = np.random.default_rng(k)
    logits = (rng.standard_normal((ROWS, k)) * rng.choice([0.1, 3, 300], (ROWS, 1))).astype("f4")
    votes, strength = rng.random((ROWS, k), "f4"), rng.random(ROWS, "f4")
    means, offset, result = softmax.column_means(votes), rng.random(k, "f4"), votes.copy()
    np.testing.assert_allclose(means, votes.mean(axis=0, dtype=float), rtol=1e-6)
    softmax.add_votes(result, means, logits, strength, offset, 0.5, 3, 3, ROWS)
    total = 0.5 * logits + offset + 3 * strength[:, None] * (votes - means)
    expected = scipy.special.softmax(total.astype(float), axis=1)
    assert np.array_equal(result[:3], votes[:3])
    np.testing.assert_allclose(result[3:], expected[3:], rtol=5e-6, atol=1e-17)
    softmax.normalize(total)
    np.testing.assert_allclose(total, expected, rtol=5e-6, atol=1e-17)


@pytest.mark.parametrize(("k", "width"), [(1, 4), (3, 4), (5, 8), (16, 16)])
def test_a_band_adds_the_logs_of_its_mass(k, width):
    mass = (10 ** np.random.default_rng(k).uniform(-20, 3, (ROWS, width))).astype("f4")
    logits = np.ones((ROWS, k), "f4")
    softmax.add_logs(logits, mass, 100, 0.3, 0, ROWS)
    expected = 1 + 0.3 * np.log1p(100 * mass[:, :k].astype(float))
    np.testing.assert_allclose(logits, expected, rtol=1e-6, atol=1e-5)


def test_a_shortlist_keeps_the_best_classes_and_the_total_of_the_rest():
    logits = np.random.default_rng(0).standard_normal((ROWS, 40)).astype("f4")
    codes, kept = np.zeros((ROWS, 4), np.int32), np.full((ROWS, 5), -1e30, "f4")
    for first in range(0, 40, 16):
        softmax.keep_best(logits[:, first : first + 16].copy(), first, codes, kept, 0, ROWS)
    assert np.array_equal(codes, np.argsort(-logits, axis=1)[:, :4])
    rest = scipy.special.logsumexp(np.sort(logits, axis=1)[:, :-4].astype(float), axis=1)
    np.testing.assert_allclose(kept[:, 4], rest, rtol=1e-5)


@pytest.mark.parametrize("k", [1, 3, 70])
def test_leaders(k):
    scores = np.random.default_rng(k).integers(1, 4, (ROWS, k)).astype("f4")
    for table in scores, np.asfortranarray(scores, float):
        columns, shares = softmax.leaders(table)
        assert np.array_equal(columns, table.argmax(axis=1))
        np.testing.assert_allclose(shares, table.max(axis=1) / table.sum(axis=1), rtol=1e-6)
