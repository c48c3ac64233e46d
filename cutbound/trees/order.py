"""Orders that NumPy would find only by a slow argsort."""

import numpy as np

from .._typing import Array

_INDEX_BITS = 29


def descending(values: Array) -> Array:
    """An order by the leading 34 bits of positive floats.

    Sorting one integer is faster than an argsort, and settles ties alike on every processor.
    """
    keys = values.view(np.int64) >> _INDEX_BITS << _INDEX_BITS | np.arange(len(values))
    keys.sort()
    return keys[::-1] & (2**_INDEX_BITS - 1)


def first_turns(values: Array, limit: int) -> Array:
    """Where each value first occurs, in ascending order. The values lie in 0..limit-1."""
    if 32 * len(values) < limit:
        return np.sort(np.unique(values, return_index=True)[1])
    turns = np.arange(len(values))
    first = np.full(limit, len(values))
    np.minimum.at(first, values, turns)
    return np.sort(first[first < len(values)])
