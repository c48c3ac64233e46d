"""Checks on single arguments, shared by the public functions."""

import math
import numbers
from collections.abc import Collection
from typing import Any

from .errors import InputError, WrongType


def whole_number(name: str, value: Any, least: int = 0, most: int | None = None) -> int:
    # The test of an abstract class is slow enough to count in a tiny cut.
    if type(value) is not int and (type(value) is bool or not isinstance(value, numbers.Integral)):
        raise WrongType(f"must be an integer, not {value!r}.", argument=name)
    number = int(value)
    if number < least:
        raise InputError(f"must be at least {least:,}, not {number:,}.", argument=name)
    if most is not None and number > most:
        raise InputError(f"must be at most {most:,}, not {number:,}.", argument=name)
    return number


def probability(name: str, value: Any, *, closed: bool = False) -> float:
    """A number in (0, 1), or in [0, 1] if `closed`."""
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise WrongType(f"must be a number between 0 and 1, not {value!r}.", argument=name)
    number = float(value)
    if not (0 <= number <= 1 if closed else 0 < number < 1):
        strictly = "" if closed else "strictly "
        raise InputError(
            f"must lie {strictly}between 0 and 1, such as 0.05, not {value}.", argument=name
        )
    return number


def one_of(name: str, value: Any, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise InputError(
            f"must be one of {', '.join(map(repr, choices))}, not {value!r}.", argument=name
        )
    return value


def seconds(time_limit: float | None) -> float:
    if time_limit is not None and not (isinstance(time_limit, numbers.Real) and time_limit >= 0):
        raise InputError(
            f"must be seconds, from 0, or None, not {time_limit!r}.", argument="time_limit"
        )
    return math.inf if time_limit is None else float(time_limit)
