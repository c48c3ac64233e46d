"""The order of ids, and how they are found. A whole number may be held as text."""

import re
from collections.abc import Iterable, Mapping
from itertools import repeat
from typing import Any

import numpy as np

from .._typing import Array
from ..errors import InputError
from .values import factorize, is_missing, joined, plain, shown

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
    positions = np.fromiter(map(look_up, vertices, repeat(-1)), np.intp, len(vertices))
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


def numeric_order(ids: Array) -> Array | None:
    """The order of the ids as numbers, if all are texts of digits. Ties keep their order."""
    if ids.dtype.kind not in "OUT" or not all(
        isinstance(text, str) and _DIGITS.fullmatch(text) for text in ids
    ):
        return None
    numbers = list(map(int, ids.tolist()))
    return np.array(sorted(range(len(numbers)), key=numbers.__getitem__), np.intp)


def reading_order(names: Iterable[Any]) -> list[Any]:
    """Classes as people list them: "2" before "10" if all are such texts, or else as they came."""
    column = np.fromiter(names, object)
    order = numeric_order(column)
    return list(column if order is None else column[order])


def numbered(values: Array) -> tuple[Array, Array]:
    """The distinct ids in the order that a graph holds them, and each value's position there.

    They are sorted, and whole numbers are in numeric order even as text.
    """
    ids, positions = factorize(values, "Vertex ids")
    if (order := numeric_order(ids)) is None:
        return ids, positions
    return ids[order], np.argsort(order).astype(np.int32)[positions]


def id_order(ids: Array) -> Array:
    """The order in which a graph holds distinct ids that came in no order of their own."""
    return np.argsort(numbered(ids)[1])


def as_positions(sources: Array, targets: Array) -> tuple[Array, Array, Array]:
    """The sorted ids of the ends, and the position of each end."""
    ids, positions = numbered(joined(sources, targets))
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
