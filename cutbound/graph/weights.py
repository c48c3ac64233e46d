"""Edge weights: int64 or float64, at least 0, with a total that no solver can overflow."""

import math
import numbers
from collections.abc import Callable
from typing import Any

import numpy as np

from .._typing import Array
from .values import as_column

MAX_INTEGER_TOTAL = 2**62
MAX_FLOAT_TOTAL = 4e307

_ONE = np.int64(1).tobytes()


def unit_weights(count: int) -> Array:
    """Read-only ones that take no memory."""
    return np.ndarray(count, np.int64, _ONE, strides=(0,))


def are_unit(weights: Array) -> bool:
    """Whether `weights` came from `unit_weights`."""
    return weights.base is _ONE


def checked_weights(values: Any, count: int, edge_name: Callable[[int], str]) -> Array:
    """The weights as int64 or float64. May share memory with `values`."""
    weights = as_column(values, "weights")
    if len(weights) != count:
        raise ValueError(f"There are {count:,} edges but {len(weights):,} weights.")
    if weights.dtype.kind not in "biuf":
        for edge, weight in enumerate(weights):
            if not isinstance(weight, numbers.Real | np.bool_):
                raise TypeError(
                    f"Edge {edge_name(edge)} has the weight {weights.item(edge)!r}; "
                    "weights must be real numbers."
                )
        if not all(isinstance(weight, numbers.Integral) for weight in weights):
            weights = weights.astype(np.float64)
    if count and not weights.min() >= 0:
        edge = int(np.argmin(weights >= 0))
        fault = "negative" if weights[edge] < 0 else "not a number"
        raise ValueError(
            f"Edge {edge_name(edge)} has the weight {weights[edge]}, which is {fault}; "
            "weights must be at least 0."
        )
    if weights.dtype.kind == "f":
        return np.require(weights, np.float64, "A")
    if weights.dtype.kind in "uO" and count and weights.max() > MAX_INTEGER_TOTAL:
        raise _too_heavy(weights.max())
    return np.require(weights, np.int64, "A")


def checked_total(weights: Array, copies: int = 1) -> int | float:
    """The sum, exact for integers. Refuses a finite part past `copies` times the limit."""
    if are_unit(weights):
        return len(weights)
    if weights.dtype.kind == "f":
        with np.errstate(over="ignore"):
            total = float(weights.sum())
            finite = total if total < np.inf else float(weights.sum(where=weights < np.inf))
        if finite > MAX_FLOAT_TOTAL:
            raise ValueError(
                f"The weights add up to more than {MAX_FLOAT_TOTAL}. Divide them all by one number."
            )
        return total
    unsigned = weights.view(np.uint64)  # two directions may have added up to 2^63
    if int(unsigned.max(initial=0)) * len(weights) <= MAX_INTEGER_TOTAL:
        return int(weights.sum())
    exact = (int((unsigned >> 32).sum()) << 32) + int((unsigned & 0xFFFFFFFF).sum())
    if exact > copies * MAX_INTEGER_TOTAL:
        raise _too_heavy(exact)
    return exact


def exact_sum(weights: Array) -> int | float:
    """The sum of some of a graph's weights; for floats, rounded once."""
    return math.fsum(weights.tolist()) if weights.dtype.kind == "f" else int(weights.sum())


def _too_heavy(total: int) -> ValueError:
    return ValueError(
        f"Integer weights may add up to 2^62, but these reach {total}. "
        "Divide them all by one number, or pass them as floats."
    )
