"""Which attribute of a graph's edges is their weight."""

import numbers
from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypeAlias

import numpy as np

from ..errors import InputError, WrongType

# An attribute's name; False for weights of 1; or None for the only plausible attribute.
Weight: TypeAlias = str | Literal[False] | None

WEIGHT_WORDS = ("weight", "weights", "edgeweight", "capacity", "similarity")
_SERIAL_WORDS = {"id", "key", "eid", "edgeid", "networkxkey"}


def _word(name: Any) -> str:
    return "".join(filter(str.isalnum, str(name).lower()))


def weight_name(is_numeric: Mapping[Any, bool], weight: Weight) -> Any:
    """The attribute to read, among those that the edges have, or None."""
    if weight is False:
        return None
    if weight is not None:
        if not isinstance(weight, str):
            raise WrongType(f"must be a name or False, not {weight!r}.", argument="weight")
        if weight not in is_numeric:
            have = f"only {_listed(list(is_numeric))}" if is_numeric else "nor any other"
            raise InputError(f'The edges have no attribute "{weight}", {have}.')
        return weight
    known = [name for name in is_numeric if _word(name) in WEIGHT_WORDS]
    if len(known) == 1:
        return known[0]
    candidates = known or [
        name for name, numeric in is_numeric.items() if numeric and _word(name) not in _SERIAL_WORDS
    ]
    if candidates:
        choices = [(name, "to weigh by that") for name in candidates[:3]]
        raise InputError(
            f"The weight of an edge could be its {_listed(candidates)}.",
            option="weight",
            candidates=[*choices, (False, "to count every edge as 1")],
        )
    return None


def listed_weights(attributes: Mapping[Any, Sequence[Any]], weight: Weight) -> list[Any] | None:
    """The weights, from attributes that hold None where an edge lacks them. None if all are 1."""
    name = weight_name({name: _has_numbers(values) for name, values in attributes.items()}, weight)
    if name is None:
        return None
    # A missing weight is 1 by a common convention, but a missing capacity may mean no limit.
    if _word(name) != "weight" and (gaps := sum(value is None for value in attributes[name])):
        raise InputError(
            f'"{name}" is missing on {gaps:,} of the {len(attributes[name]):,} edges. Give each '
            "edge one; infinity means that it is never cut."
        )
    weights = [1 if value is None else value for value in attributes[name]]
    return None if all(type(value) is int and value == 1 for value in weights) else weights


def by_attribute(records: Sequence[Mapping[Any, Any]]) -> dict[Any, list[Any]]:
    """A list of values for each key that any record has."""
    names = dict.fromkeys(name for record in records for name in record)
    return {name: [record.get(name) for record in records] for name in names}


def _has_numbers(values: Sequence[Any]) -> bool:
    return any(
        issubclass(kind, numbers.Number) and not issubclass(kind, bool | np.timedelta64)
        for kind in set(map(type, values))
    )


def _listed(names: list[Any]) -> str:
    return " or ".join(f'"{name}"' for name in names)
