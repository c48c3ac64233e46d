"""A fast, rough argsort."""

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
