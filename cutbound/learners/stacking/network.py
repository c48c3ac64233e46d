"""A small neural network as a base model, for classes that no sum of the features tells apart.

It has one hidden layer. A copy is trained without each fold, all in the same array operations.
"""

import numpy as np

from ..._typing import Array
from ..folds import Folds
from .base import BaseModel, Scorer, cross_validated

_UNITS, _RIDGE, _LASSO = 32, 0.5, 1.0
_BATCH, _RATE = 128, 0.05
_EPOCHS, _FEWEST_STEPS, _MOST_STEPS = 25, 100, 1000
_BLOCK = 4096  # rows at a time, which stay in the cache


def network(tables: list[Array], folds: Folds, rng: np.random.Generator) -> BaseModel:
    """Its inputs are the `tables` side by side. The run on all labels is the mean of the copies."""
    rows = np.hstack([table[folds.labels.vertices] for table in tables])
    first, offset, second = _trained(rows, folds, rng)
    second = second - second.mean(axis=2, keepdims=True)
    # Each copy has a bias of its own, which would tell the folds apart.
    centres = (np.maximum(rows[folds.examples] @ first + offset, 0) @ second).mean(axis=1)

    def fit(run: int) -> Scorer:
        copies = slice(None) if run == folds.count else slice(run, run + 1)
        into, out = np.hstack([*first[copies]]), np.vstack([*second[copies]]) / len(second[copies])

        def logits(vertices: Array | slice) -> Array:
            own = [table[vertices] for table in tables]
            starts = range(0, len(own[0]), _BLOCK)
            blocks = (np.hstack([table[at : at + _BLOCK] for table in own]) for at in starts)
            parts = [np.maximum(block @ into + offset[copies].ravel(), 0) @ out for block in blocks]
            return np.vstack(parts) - centres[copies].mean(axis=0)

        return logits

    return cross_validated(folds, fit)


def _trained(rows: Array, folds: Folds, rng: np.random.Generator) -> tuple[Array, Array, Array]:
    """Adam on the log-loss. A group lasso lets the network drop the inputs that say nothing."""
    (m, d), codes, copies, units = rows.shape, folds.codes, folds.count, _UNITS
    k = folds.k
    rows = np.c_[rows, np.ones(m, np.float32)]
    is_seen = (folds.numbers != np.arange(copies)[:, None, None]).astype(np.float32)
    targets = (codes == np.arange(k)[:, None]).astype(np.float32)

    # All weights lie in one vector, so that a step of Adam is a few operations.
    shapes = (copies, units, d + 1), (copies, k, units), (copies, k, 1)
    ends = np.cumsum([np.prod(shape) for shape in shapes])
    weights, slope, momentum, scale = np.zeros((4, ends[-1]), np.float32)
    (first, second, bias), (by_first, by_second, by_bias) = (
        map(np.reshape, np.split(vector, ends[:-1]), shapes) for vector in (weights, slope)
    )
    first[:] = rng.normal(0, 0.5 / np.sqrt(d), first.shape)
    second[:] = rng.normal(0, 0.1, second.shape)
    bias[:] = np.log(targets.mean(axis=1, keepdims=True) + 1 / m)

    n_steps = min(max(_FEWEST_STEPS, _EPOCHS * m // _BATCH), _MOST_STEPS)
    for step in range(1, n_steps + 1):
        batch = rng.integers(m, size=_BATCH) if m > _BATCH else np.arange(m)
        inputs = rows[batch]
        hidden = np.maximum(first.reshape(-1, d + 1) @ inputs.T, 0).reshape(copies, units, -1)
        logits = second @ hidden + bias
        surprise = np.exp(np.maximum(logits - logits.max(axis=1, keepdims=True), -20))
        surprise /= surprise.sum(axis=1, keepdims=True)
        surprise = (surprise - targets[:, batch]) * (is_seen[..., batch] * (m / len(batch)))
        by_hidden = (second.mT @ surprise) * (hidden > 0)
        by_first[:] = (by_hidden.reshape(copies * units, -1) @ inputs).reshape(first.shape)
        lengths = np.sqrt(np.einsum("cud,cud->cd", first, first))[:, None]
        by_first += first * (_RIDGE + _LASSO / (lengths + 0.01))
        by_second[:] = surprise @ hidden.mT + _RIDGE * second
        by_bias[:] = surprise.sum(axis=2, keepdims=True)

        momentum += 0.1 * (slope - momentum)
        scale += 0.01 * (slope * slope - scale)
        rate = (
            _RATE * min(1, 2 - 2 * (step - 1) / n_steps) * (1 - 0.99**step) ** 0.5 / (1 - 0.9**step)
        )
        # The trace keeps the weights of idle units from becoming subnormal, which is slow.
        weights -= rate * momentum / (np.sqrt(scale) + 1e-6) + 1e-9
    return first.mT[:, :-1], first.mT[:, -1:], second.mT
