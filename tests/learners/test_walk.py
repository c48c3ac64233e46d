"""The steps of the walk, against dense linear algebra."""

import numpy as np
import pytest

import cutbound as cb
from cutbound._threads import Team
from cutbound.learners.steps import LocalSteps, new_table


@pytest.mark.parametrize("width", [4, 8, 16])
def test_late_steps_overshoot_but_stay_above_zero(width):
    rng = np.random.default_rng(0)
    graph = cb.Graph.from_edges(*rng.integers(150, size=(2, 1000)), rng.integers(1, 3, 1000))
    matrix = graph.to_scipy().toarray().astype(float)
    shares = matrix / (matrix.sum(axis=1) / graph.degrees)[:, None]
    factors = 1 / shares.sum(axis=1)
    table = new_table(graph.n, width)
    table[np.arange(width) * 7, np.arange(width)] = 1

    iterates, n_clipped = [table.astype(float)], 0
    for step in range(1, 10):
        after = factors[:, None] * (shares @ iterates[-1])
        if step > 3:
            after += (after - iterates[-2]) * (step - 3) / 8
        n_clipped += np.count_nonzero(after < 0)
        iterates.append(np.maximum(after, 0))
    assert n_clipped

    bands = LocalSteps(graph, Team(1, 0)).sums(table, factors.astype(np.float32), [3, 9])
    for band, steps in zip(bands, (slice(1, 4), slice(4, 10)), strict=True):
        np.testing.assert_allclose(band, sum(iterates[steps]), atol=1e-6)
