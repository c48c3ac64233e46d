"""What certificates put into the tail of `bounds`: counts, and their share of delta."""

import math
from typing import Any

import numpy as np

from .._typing import Array
from ..bounds.tails import most_hidden_errors


def expected_hidden_errors(errors: Array, n_checked: Any, n_hidden: Any, log_delta: float) -> Array:
    """The bound at a fractional number of errors, interpolated so that plans vary smoothly."""
    below, above = (
        most_hidden_errors(whole(errors), n_checked, n_hidden, log_delta)
        for whole in (np.floor, np.ceil)
    )
    return below + errors % 1 * (above - below)


def log_risk(delta: float, nats: Any = 0.0) -> Any:
    """ln delta less a description length, which is raised to cover the rounding of its sum."""
    return math.log(delta) - nats * (1 + 1e-12)


def count(mask: Array) -> int:
    return int(np.count_nonzero(mask))
