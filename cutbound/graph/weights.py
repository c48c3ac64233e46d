"""Edge weights: int64 or float64, at least 0, with a total that no solver can overflow."""

import math
import numbers
from collections.abc import Callable
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np

from .._kernels.graph.survey import sum_floats, survey_floats, survey_integers
from .._typing import Array
from ..errors import InputError, WrongType
from .values import as_column

Exact: TypeAlias = int | Fraction

MAX_INTEGER_TOTAL = 2**62
MAX_FLOAT_TOTAL = 4e307
# From here on, some integers are no floats.
_FIRST_GAP = 2.0**53

_ONE: Any = np.int64(1).tobytes()


def unit_weights(count: int) -> Array:
    """Read-only ones that take no memory."""
    return np.ndarray(count, np.int64, _ONE, strides=(0,))


def are_unit(weights: Array) -> bool:
    """Whether `weights` came from `unit_weights`."""
    return weights.base is _ONE


def as_weights(values: Any, count: int, edge_name: Callable[[int], str]) -> Array:
    """The values as int64 or float64. May share memory with them."""
    weights = as_column(values, "weights")
    if len(weights) != count:
        raise InputError(f"There are {count:,} edges but {len(weights):,} weights.")
    kind = weights.dtype.kind
    if kind not in "biuf":
        for edge, weight in enumerate(weights):
            if not isinstance(weight, numbers.Real | np.bool_):
                raise WrongType(
                    f"Edge {edge_name(edge)} has the weight {weights.item(edge)!r}; "
                    "weights must be real numbers."
                )
        kind = "O" if all(isinstance(weight, numbers.Integral) for weight in weights) else "f"
    if kind in "uO" and count and abs(weights).max() > MAX_INTEGER_TOTAL:
        raise _too_heavy(abs(weights).max())
    if kind == "f":
        return exactly_as_floats(weights)
    return weights.astype(np.int64, copy=not weights.flags.aligned)


def unrounded_array(values: Any) -> Array:
    """As ``np.asarray``, but gives Python objects for a list whose integers it might round."""
    array = np.asarray(values)
    if array.dtype.kind == "f" and isinstance(values, list | tuple):
        sizes = abs(array)
        if ((sizes >= _FIRST_GAP) & (sizes < math.inf)).any():
            return np.array(values, object)
    return array


def exactly_as_floats(values: Array) -> Array:
    """Real numbers as float64, which may be `values` itself. No integer may be rounded."""
    floats = values.astype(np.float64, copy=not values.flags.aligned)
    if values.dtype.kind in "iuO":
        for value in values[abs(floats) >= _FIRST_GAP].tolist():
            if isinstance(value, numbers.Integral) and int(value) != float(value):
                raise InputError(
                    f"The integer {value} stands beside floats or inf, and no float equals it. "
                    "Use integers throughout, or round it to a float yourself."
                )
    return floats


def checked_total(
    weights: Array, edge_name: Callable[[int], str], copies: int = 1
) -> tuple[int | float, bool]:
    """The sum of valid weights, and whether any is 0. Integers may reach `copies` limits."""
    least, total = _survey(weights)
    if not least >= 0:
        edge = int(np.argmin(weights >= 0))
        fault = "negative" if weights[edge] < 0 else "not a number"
        raise InputError(
            f"Edge {edge_name(edge)} has the weight {weights[edge]}, which is {fault}; "
            "weights must be at least 0."
        )
    return within_limit(total, copies), least == 0


def combined_total(weights: Array) -> int | float:
    """The sum of weights that are sums of valid ones, and so at most 2^63."""
    return within_limit(_survey(weights)[1])


def _survey(weights: Array) -> tuple[int | float, int | float]:
    if are_unit(weights):
        return 1, len(weights)
    if weights.dtype.kind == "i":
        return survey_integers(weights)
    least, largest, total = survey_floats(weights)
    if total > MAX_FLOAT_TOTAL:
        raise InputError(
            f"The weights add up to more than {MAX_FLOAT_TOTAL}. Divide them all by one number."
        )
    return least, max(total, largest)


def within_limit(total: int | float, copies: int = 1) -> int | float:
    if isinstance(total, int) and total > copies * MAX_INTEGER_TOTAL:
        raise _too_heavy(total)
    return total


def exact(weights: Array) -> Exact:
    """The sum of some weights. An infinite one is an OverflowError."""
    if weights.dtype.kind != "f":
        return survey_integers(weights)[1]
    whole, exponent = sum_floats(weights)
    return Fraction(whole << max(exponent, 0), 1 << max(-exponent, 0))


def rounded_sum(weights: Array) -> int | float:
    """The sum of some weights, in their own type. Floats are rounded once."""
    try:
        total = exact(weights)
    except OverflowError:
        return math.inf
    return total if isinstance(total, int) else float(total)


def _too_heavy(total: int) -> InputError:
    return InputError(
        f"Integer weights may add up to 2^62, but these reach {total}. "
        "Divide them all by one number, or pass them as floats."
    )
