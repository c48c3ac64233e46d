"""Bounds for the most confident tenth of the vertices, the most confident fifth, and so on.

The ranking is fixed before the check. Each set gets a tenth of delta, so all ten hold together.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._kernels.orders import stable_order
from .._random import Streams
from .._shares import at_most
from .._typing import Array
from .check import Check
from .tail import count, log_risk

_LEVELS = 10


@dataclass(frozen=True, repr=False, eq=False)
class Trusted:
    """Confident labels with a bound of their own. Unpacks as ``mask, bound``.

    Attributes
    ----------
    mask
        True at each vertex of the set.
    bound
        At most this share of them is wrong.
    share
        Their part of all unlabelled vertices.

    Examples
    --------
    >>> from cutbound import certify, datasets
    >>> graph, truth = datasets.planted_partition(1000, rng=0)
    >>> result = certify(graph, datasets.hide_labels(truth, 0.3, rng=0))
    >>> mask, bound = result.trusted(0.1)
    >>> bound <= 0.1, len(mask)
    (True, 1000)
    """

    mask: Array
    bound: float
    share: float

    def __iter__(self) -> Iterator[Any]:
        return iter((self.mask, self.bound))

    def __repr__(self) -> str:
        size = f"{count(self.mask):,} vertices, {self.share:.0%}"
        return f"Trusted({size}, bound {at_most(self.bound)})"


def trusted_subsets(
    check: Check, changed: Array, delta: float, streams: Streams
) -> Iterator[Trusted]:
    """Each of the ten sets that holds an unlabelled vertex. Those at `changed` count as wrong."""
    is_ranked = check.population | check.is_unlabeled
    ranked = streams.of("ties").permutation(np.flatnonzero(is_ranked))
    ranked = stable_order(check.labeling.confidence, ranked, falling=True)
    level_of = np.full(len(is_ranked), _LEVELS, np.int8)
    level_of[ranked] = np.arange(len(ranked)) * _LEVELS // len(ranked)

    def sizes(positions: Array) -> Array:
        return np.cumsum(np.bincount(level_of[positions], minlength=_LEVELS + 1))

    risk = log_risk(delta, math.log(_LEVELS))
    most = check.most(sizes, lambda labels: sizes(check.missed(labels)), risk) + sizes(changed)
    for level in range(_LEVELS):
        mask = (level_of <= level) & check.is_unlabeled
        if size := count(mask):
            yield Trusted(
                mask, min(int(most[level]), size) / size, size / count(check.is_unlabeled)
            )
