"""Bounds for the most confident tenth of the vertices, the most confident fifth, and so on.

The ranking uses the training labels only, so the held-out vertices are uniform within each of
these sets. Each gets a tenth of delta, so all ten hold together.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._kernels.orders import stable_order
from .._random import Streams
from .._typing import Array
from .sample import count, log_risk, most_hidden_errors

_LEVELS = 10


@dataclass(frozen=True, repr=False, eq=False)
class Trusted:
    """Unlabelled vertices, as a `mask`, of which at most the share `bound` is wrong.

    `share` is their part of all unlabelled vertices. Unpacks as ``mask, bound``.
    """

    mask: Array
    bound: float
    share: float

    def __iter__(self) -> Iterator[Any]:
        return iter((self.mask, self.bound))

    def __repr__(self) -> str:
        bound = math.ceil(round(self.bound * 1e4, 9)) / 1e4  # a bound never shows lower than it is
        return f"Trusted({count(self.mask):,} vertices, {self.share:.0%}, bound {bound:.4f})"


@dataclass(frozen=True)
class Ranking:
    confidence: Array  # of the holdout model, before any label was written back
    held: Array  # positions
    missed: Array  # the positions among those that it got wrong
    changed: Array  # the positions at which the labels returned differ from its own
    streams: Streams

    def subsets(self, is_given: Array, delta: float) -> Iterator[Trusted]:
        """Those of the ten that hold an unlabelled vertex, from the smallest."""
        is_ranked = ~is_given
        is_ranked[self.held] = True
        ranked = self.streams.of("ties").permutation(np.flatnonzero(is_ranked))
        ranked = stable_order(self.confidence, ranked, falling=True)
        level_of = np.full(len(is_given), _LEVELS, np.int8)
        level_of[ranked] = np.arange(len(ranked)) * _LEVELS // len(ranked)
        risk = log_risk(delta, math.log(_LEVELS))
        for level in range(_LEVELS):
            inside = level_of <= level
            mask = inside & ~is_given
            if size := count(mask):
                errors, n_checked = count(inside[self.missed]), count(inside[self.held])
                most = most_hidden_errors(errors, n_checked, size, risk)
                bound = min(int(most) + count(mask[self.changed]), size) / size
                yield Trusted(mask, bound, size / count(~is_given))
