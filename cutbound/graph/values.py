"""Ids and classes: columns of hashable values, kept as typed, and their integer codes."""

import math
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from .._kernels.graph.texts import text_order
from .._kernels.orders import first_occurrences, ranks
from .._typing import Array
from ..errors import InputError, WrongType

_NONE = np.array(None)


def as_column(values: Any, name: str) -> Array:
    """A one-dimensional array in which no value has changed type, as 1 would beside "a"."""
    if type(values) is np.ndarray and values.ndim == 1 and values.dtype.isnative:
        return values
    values = from_tensor(values)
    if hasattr(values, "__array__"):
        column = np.asarray(values)
        if not column.dtype.isnative:
            column = column.astype(column.dtype.newbyteorder("="))
        if type(values).__name__ == "MaskedArray" and values.mask.any():
            column = np.where(values.mask, np.array(None), column)
        elif column.dtype.kind == "f" and _holds_integers(values):
            # Integers with gaps, which a data frame's column hands to NumPy as floats.
            column = np.fromiter(values, object)
        if column.shape[1:] == (1,):
            column = column[:, 0]
        if column.ndim != 1:
            raise InputError(f"{name} must be one-dimensional, but its shape is {column.shape}.")
        return column
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable):
        raise WrongType(f"{name} must be a sequence or an array, not {type(values).__name__}.")
    items = list(values)
    types = set(map(type, items)) or {int}
    if any(kind is np.ndarray or hasattr(kind, "detach") for kind in types):
        items = list(map(plain, items))
        types = set(map(type, items))
    if all(issubclass(kind, int | np.signedinteger) and kind is not bool for kind in types):
        column = np.array(items, dtype=None if items else np.int64)
        if column.dtype.kind == "i":
            return column
    elif len(types) == 1 and issubclass(types.pop(), float | bool | np.number | np.bool_):
        return np.array(items)
    return np.fromiter(items, object, len(items))


def as_cells(values: Any, name: str) -> Array:
    """A column of a table. One of equally long vectors is a matrix, with NaN for a missing row."""
    if str(getattr(values, "dtype", "")).startswith("Array"):  # Polars' vectors of one length
        values = np.asarray(values)
    if getattr(values, "ndim", 1) == 2 and values.shape[1] > 1:
        return np.asarray(from_tensor(values))
    column = as_column(values, name)
    if column.dtype.kind != "O":
        return column
    first = next(
        (cell for cell in column if cell is not None and not isinstance(cell, float)), None
    )
    if not isinstance(first, list | np.ndarray):
        return column
    is_vector = np.array([isinstance(cell, list | np.ndarray) for cell in column])
    try:
        rows = np.array(column[is_vector].tolist())
    except ValueError:  # they differ in length
        return column
    if rows.ndim != 2 or rows.dtype.kind not in "biuf" or not is_missing(column[~is_vector]).all():
        return column
    matrix = np.full((len(column), rows.shape[1]), np.nan, np.result_type(rows, np.float32))
    matrix[is_vector] = rows
    return matrix


def from_tensor(values: Any) -> Any:
    """A dense tensor as an array, even with a gradient or on a GPU. Other values are unchanged."""
    if not (hasattr(values, "detach") and hasattr(values, "cpu")):
        return values
    tensor = values.detach().cpu()
    return np.asarray(tensor.float() if "bfloat" in str(tensor.dtype) else tensor)


def plain(value: Any) -> Any:
    """The number in a tensor or array of one element, which hashes by identity or not at all."""
    is_array = isinstance(value, np.ndarray) or hasattr(value, "detach")
    return value.item() if is_array and math.prod(value.shape) == 1 else value


def _holds_integers(values: Any) -> bool:
    kind = getattr(values, "dtype", "")
    return "int" in str(getattr(getattr(kind, "categories", None), "dtype", kind)).lower()


def joined(*columns: Array) -> Array:
    """The columns end to end, as objects if NumPy would convert one of them."""
    if len({column.dtype.kind for column in columns}) == 1:
        return np.concatenate(columns)
    return np.concatenate([column.astype(object) for column in columns])


def is_missing(column: Array) -> Array:
    """Where the column holds None, NaN or a data frame's own marker."""
    if column.dtype.kind == "T" and hasattr(column.dtype, "na_object"):
        return is_missing(column.astype(object))
    if column.dtype.kind != "O":
        return column != column
    if set(map(type, column.tolist())) <= {str, int, type(None)}:
        return column == _NONE
    return np.fromiter(map(_is_missing_value, column), bool, len(column))


def _is_missing_value(value: Any) -> bool:
    # NaN differs from itself. Comparing pandas.NA gives NA again, and comparing a vector an array.
    same = value == value
    return value is None or not (same is True or same is np.True_ or isinstance(same, np.ndarray))


def sorted_order(items: list[Any]) -> Array:
    """The order of distinct values. Those that do not compare go type by type, or as they came."""
    if items and isinstance(items[0], str):
        with suppress(TypeError, UnicodeError):
            return text_order(items)
    for key in items.__getitem__, lambda index: (type(items[index]).__name__, items[index]):
        with suppress(TypeError):
            return np.array(sorted(range(len(items)), key=key), np.intp)
    return np.arange(len(items))


def factorize(
    column: Array, name: str, order_of: Callable[[list[Any]], Array] = sorted_order
) -> tuple[Array, Array]:
    """The distinct values, and each entry's place among them.

    A column of numbers is sorted, and `order_of` gives the order of any other values.
    """
    if column.dtype.kind == "i" or (column.dtype.kind == "u" and column.max(initial=0) < 2**63):
        whole = np.int32 if column.dtype == np.int32 else np.int64
        distinct, codes = ranks(column.astype(whole, copy=not column.flags.aligned))
        return distinct.astype(column.dtype), codes
    if column.dtype.kind not in "OUST":
        distinct, codes = np.unique(column, return_inverse=True)
        return distinct, codes.astype(np.int32)
    items = column.tolist()
    try:
        values = list(dict.fromkeys(items))
    except TypeError as error:
        raise WrongType(f"{name} must be hashable, such as numbers or text: {error}.") from None
    distinct = np.fromiter(values, object, len(values))[order_of(values)]
    place_of = dict(zip(distinct.tolist(), range(len(values)), strict=True))
    codes = np.fromiter(map(place_of.__getitem__, items), np.int32, len(items))
    return distinct.astype(column.dtype, copy=False), codes


def shown(column: Array, index: Any) -> str:
    """One value, as a message shows it."""
    return repr(column.item(int(index)))


def first_turns(values: Array, limit: int) -> Array:
    """Where each value first occurs, in ascending order. The values lie in 0..limit-1."""
    if 32 * len(values) < limit:
        return np.sort(np.unique(values, return_index=True)[1])
    return first_occurrences(values, limit)
