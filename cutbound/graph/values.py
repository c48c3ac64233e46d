"""Ids and classes: columns of hashable values, kept as typed, and their integer codes."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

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
    values = np.asarray(values) if hasattr(values, "to_numpy") and _is_nested(values) else values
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


def _is_nested(series: Any) -> bool:
    """Polars has a type for vectors of one length, which NumPy takes as a matrix."""
    return str(getattr(series, "dtype", "")).startswith("Array")


def from_tensor(values: Any) -> Any:
    """A dense tensor as an array, though it have a gradient or live on a GPU. Else the same."""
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
    if are_plain(column):
        return column == _NONE
    # Comparing pandas.NA gives NA again, not a truth value.
    missing = (v is None or (same := v == v) is False or _is_not_true(same) for v in column)
    return np.fromiter(missing, bool, len(column))


def are_plain(column: Array) -> bool:
    """Whether it holds only text, integers and None, which NumPy can compare all at once."""
    return set(map(type, column.tolist())) <= {str, int, type(None)}


def _is_not_true(answer: Any) -> bool:
    return answer is not True and answer is not np.True_ and not isinstance(answer, np.ndarray)


def factorize(column: Array, name: str) -> tuple[Array, Array]:
    """The distinct values in sorted order, and each entry's place among them."""
    if column.dtype.kind == "i" or (column.dtype.kind == "u" and column.max(initial=0) < 2**63):
        whole = np.int32 if column.dtype == np.int32 else np.int64
        distinct, codes = ranks(column.astype(whole, copy=not column.flags.aligned))
        return distinct.astype(column.dtype), codes
    if column.dtype.kind not in "OUST":
        distinct, codes = np.unique(column, return_inverse=True)
        return distinct, codes.astype(np.int32)
    items = column.tolist()
    try:
        place_of = {value: place for place, value in enumerate(_sorted(dict.fromkeys(items)))}
    except TypeError as error:
        raise WrongType(f"{name} must be hashable, such as numbers or text: {error}.") from None
    distinct = np.fromiter(place_of, object, len(place_of)).astype(column.dtype, copy=False)
    return distinct, np.fromiter(map(place_of.__getitem__, items), np.int32, len(items))


def _sorted(values: Iterable[Any]) -> list[Any]:
    """Values that do not compare are sorted type by type, or else left in order of appearance."""
    try:
        return sorted(values)
    except TypeError:
        try:
            return sorted(values, key=lambda value: (type(value).__name__, value))
        except TypeError:
            return list(values)


def shown(column: Array, index: Any) -> str:
    """One value, as a message shows it."""
    return repr(column.item(int(index)))


def first_turns(values: Array, limit: int) -> Array:
    """Where each value first occurs, in ascending order. The values lie in 0..limit-1."""
    if 32 * len(values) < limit:
        return np.sort(np.unique(values, return_index=True)[1])
    return first_occurrences(values, limit)
