"""Checks on broadcasting arguments. Python scalars skip NumPy, which costs more than a bound."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError, WrongType

# The largest population on which the arithmetic has been checked.
MAX_POPULATION = 10**12


def require(holds: Any, argument: str, fault: str, *values: Any) -> None:
    """Blame the argument where `holds` is first false, with the `values` there put in `fault`."""
    if holds is True or np.all(holds):
        return
    holds, *arrays = np.broadcast_arrays(holds, *values)
    first = np.argmin(holds)
    plain = (array.flat[first].item() for array in arrays)
    shown = (int(v) if abs(v) < 1e16 and v == int(v) else v for v in plain)
    raise InputError(fault.format(*shown), argument=argument)


def real(name: str, value: ArrayLike) -> Any:
    """A float, or an array of them."""
    number: Any
    if type(value) is float or (type(value) is int and value.bit_length() < 1000):
        number = float(value)
    else:
        number = np.asarray(value)
        if number.dtype.kind not in "iuf":
            raise WrongType(
                f"must be a real number or an array of them, not {value!r}.", argument=name
            )
        number = number.astype(np.float64, copy=False)
        number = number if number.ndim else float(number)
    require(number == number, name, "must be a number, not NaN.")
    return number


def amount(name: str, value: ArrayLike) -> Any:
    number = real(name, value)
    is_valid = (number >= 0) & (number < np.inf)
    require(is_valid, name, "must be finite and at least 0, not {}.", number)
    return number


def count(name: str, value: ArrayLike) -> Any:
    number = amount(name, value)
    require(number % 1 == 0, name, "must be a whole number, not {}.", number)
    return number


def population(n: ArrayLike) -> Any:
    number = count("n", n)
    require(number <= MAX_POPULATION, "n", "must be at most 10^12, not {}.", number)
    return number


def sample(errors: ArrayLike, n: ArrayLike, n_labeled: ArrayLike) -> tuple[Any, Any, Any]:
    """The mistakes, vertices and labelled vertices as floats, with errors <= n_labeled <= n."""
    seen, size, drawn = count("errors", errors), population(n), count("n_labeled", n_labeled)
    require(drawn <= size, "n_labeled", "({}) must be at most all the vertices ({}).", drawn, size)
    require(
        seen <= drawn, "errors", "({}) must be at most the labelled vertices ({}).", seen, drawn
    )
    return seen, size, drawn


def proper_sample(errors: ArrayLike, n: ArrayLike, n_labeled: ArrayLike) -> tuple[Any, Any, Any]:
    """A sample that leaves some vertex for a bound to speak of."""
    seen, size, drawn = sample(errors, n, n_labeled)
    require(drawn < size, "n_labeled", "must leave one of the {} vertices unlabelled.", size)
    return seen, size, drawn


def log_of_delta(delta: ArrayLike | None, log_delta: ArrayLike | None = None) -> Any:
    """ln delta, from whichever of `delta` and `log_delta` was given."""
    if delta is not None and log_delta is None:
        risk = real("delta", delta)
        require(
            (risk > 0) & (risk < 1), "delta", "must lie strictly between 0 and 1, not {}.", risk
        )
        return np.log(risk)
    if log_delta is not None and delta is None:
        log = real("log_delta", log_delta)
        require(log < 0, "log_delta", "must be below 0, not {}.", log)
        return log
    raise WrongType("Pass exactly one of delta and log_delta.")
