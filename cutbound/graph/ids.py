"""The order of ids, and how they are found. A whole number may be held as text."""

import re
from collections.abc import Iterable, Mapping
from itertools import repeat
from typing import Any

import numpy as np

from .._typing import Array
from ..errors import InputError, WrongType
from .values import factorize, is_missing, joined, plain, shown, sorted_order

# What programs put in the place of a number that is missing.
PADS = (-1, -9, -99, -100, -999, -9999)
# Python's own conversion stops at 4,300 digits, and takes quadratic time.
_DIGITS = re.compile(r"-?[0-9]{1,100}")


def whole_number_in(value: Any) -> int | None:
    """The number that an integer is, or that a text spells as Python would: 7, but not 007."""
    if isinstance(value, str):
        return int(value) if _DIGITS.fullmatch(value) and str(int(value)) == value else None
    is_integer = isinstance(value, int | np.integer) and not isinstance(value, bool)
    return int(value) if is_integer else None


def positions_in(position_of: Mapping[Any, int], vertices: list[Any]) -> Array:
    """Each vertex's position, or -1. Where 3 is no id it finds "3", and the reverse."""
    look_up = position_of.get
    try:
        positions = np.fromiter(map(look_up, vertices, repeat(-1)), np.intp, len(vertices))
    except TypeError as error:
        raise WrongType(f"A vertex is named by one id, such as a number ({error}).") from None
    for turn in np.flatnonzero(positions < 0).tolist():
        vertex = plain(vertices[turn])
        if (number := whole_number_in(vertex)) is not None:
            vertex = number if isinstance(vertex, str) else str(number)
        positions[turn] = look_up(vertex, -1)
    return positions


def positions_among(ids: Array, numbers: Array) -> Array:
    """Each number's position among some rising ids, or -1."""
    positions = np.minimum(np.searchsorted(ids, numbers), len(ids) - 1)
    return np.where(ids[positions] == numbers, positions, -1)


def id_order(ids: list[Any]) -> Array:
    """The order in which a graph holds distinct ids: sorted, and whole numbers by their value.

    Every reader and constructor that numbers vertices takes its order from here.
    """
    order = sorted_order(ids)
    if (numbers := _as_numbers(ids)) is None:
        return order
    return np.array(sorted(order.tolist(), key=numbers.__getitem__), np.intp)


def numeric_order(ids: Array) -> Array | None:
    """The order of the ids as numbers, if all are texts of digits. Ties keep their order."""
    if ids.dtype.kind not in "OUT" or (numbers := _as_numbers(ids.tolist())) is None:
        return None
    return np.array(sorted(range(len(numbers)), key=numbers.__getitem__), np.intp)


def _as_numbers(ids: list[Any]) -> list[int] | None:
    are_digits = all(isinstance(text, str) and _DIGITS.fullmatch(text) for text in ids)
    return list(map(int, ids)) if are_digits else None


def reading_order(names: Iterable[Any]) -> list[Any]:
    """Classes as people list them: "2" before "10" if all are such texts, or else as they came."""
    listed = list(names)
    return listed if _as_numbers(listed) is None else sorted(listed, key=int)


def as_positions(sources: Array, targets: Array) -> tuple[Array, Array, Array]:
    """The sorted ids of the ends, and the position of each end."""
    ids, positions = factorize(joined(sources, targets), "Vertex ids", id_order)
    missing = is_missing(ids)
    if missing.any():
        edge = np.argmax(missing[positions]) % len(sources)
        raise InputError(
            f"Edge {shown(sources, edge)}-{shown(targets, edge)} (at index {edge}) lacks an end."
        )
    return ids, positions[: len(sources)], positions[len(sources) :]


def padding_among(ids: Array, missing: Any) -> Array | None:
    """A mask of the sorted ids that `missing` names, or None. Padding must be named."""
    if missing is not None:
        named = set(missing) if isinstance(missing, list | tuple | set) else {missing}
        return np.array([vertex in named for vertex in ids.tolist()], bool)
    if ids.dtype.kind in "if" and len(ids) > 1 and ids.item(0) in PADS and ids[1] >= 0:
        raise InputError(
            f"The id {shown(ids, 0)} may stand for no vertex, as no other is negative.",
            option="missing",
            candidates=[(ids.item(0), "to leave its edges out"), ((), "to keep it")],
        )
    return None
