"""How a graph gets from the ids of its vertices to their positions, and back."""

from functools import cached_property
from typing import Any

import numpy as np

from .._kernels.graph.survey import first_outside
from .._typing import Array
from ..errors import InputError, WrongType
from .ids import positions_among, positions_in
from .values import as_column, shown


class Vertices:
    """The part of `Graph` that knows nothing of edges."""

    n: int
    _ids: Array | None  # None while the ids are the positions
    shape: tuple[int, ...] | None = None  # of a grid

    def __init__(self, n: int, ids: Array | None) -> None:
        self.n, self._ids = n, None if ids is None else unless_positions(frozen(ids))

    @cached_property
    def ids(self) -> Array:
        """The vertices, in the order that every per-vertex array follows."""
        return frozen(np.arange(self.n)) if self._ids is None else self._ids

    def positions(self, vertices: Any) -> Array:
        """The position in `ids` of one vertex or of each of several, as a one-dimensional array."""
        if type(vertices) is int and self._ids is None and 0 <= vertices < self.n:
            return np.array([vertices], np.intp)
        if self._is_single(vertices):
            vertices = [vertices]
        elif self.shape is not None:
            _refuse_pixels(vertices, self.shape)
        vertices = as_column(vertices, "vertices")
        if self._ids is None and vertices.dtype.kind in "iu":
            positions = vertices.astype(np.intp)
        elif vertices.dtype.kind == "b" and not (self.n and isinstance(self.ids.item(0), bool)):
            raise WrongType("Vertices are named by id, not by a mask. Pass graph.ids[mask].")
        elif vertices.dtype.kind == "i" and self.has_rising_numbers:
            positions = positions_among(self.ids, vertices)
        else:
            positions = positions_in(self.position_of, vertices.tolist())
        if (missing := first_outside(positions, self.n)) < 0:
            return positions
        example = f"; the ids are like {shown(self.ids, 0)}" if self.n else ""
        raise InputError(f"Vertex {shown(vertices, missing)} does not exist{example}.")

    def position(self, vertex: Any) -> int:
        """The position of one vertex. Much faster than `positions`."""
        if self._ids is not None:
            try:
                return self.position_of[vertex]
            except (KeyError, TypeError):
                pass  # `positions` tries other spellings, and words the error
        elif (type(vertex) is int or isinstance(vertex, np.integer)) and 0 <= vertex < self.n:
            return int(vertex)
        return self.positions([vertex]).item()

    def ids_at(self, positions: Array) -> Array:
        """The inverse of `positions`, for an array of any shape."""
        return positions if self._ids is None else self._ids[positions]

    @cached_property
    def has_rising_numbers(self) -> bool:
        """Whether the ids are rising integers, which are found without the large `position_of`."""
        ids = self.ids
        return ids.dtype.kind == "i" and self.n > 0 and bool((ids[:-1] < ids[1:]).all())

    def _is_single(self, value: Any) -> bool:
        """Whether an argument names one vertex, rather than lists several."""
        if isinstance(value, tuple | frozenset):
            return self._ids is not None and value in self.position_of
        if hasattr(value, "ndim"):
            return bool(value.ndim == 0)
        return isinstance(value, str | bytes) or not hasattr(value, "__iter__")

    @cached_property
    def position_of(self) -> dict[Any, int]:
        """Each id's position. It is shared, so do not change it."""
        return dict(zip(self.ids.tolist(), range(self.n), strict=True))


def _refuse_pixels(vertices: Any, shape: tuple[int, ...]) -> None:
    """Coordinates would pass for a list of other vertices."""
    if isinstance(vertices, tuple) and len(vertices) == len(shape) > 1:
        raise InputError(
            "A grid's vertices are named by number. For coordinates, pass "
            f"np.ravel_multi_index(coordinates, {shape}); for several numbers, pass a list."
        )
    if len(shape) > 1 and getattr(vertices, "shape", None) == shape and shape[1:] != (1,):
        raise InputError(
            "A grid's vertices are named by number. For a mask, pass np.flatnonzero(mask)."
        )


def unless_positions(ids: Array | None) -> Array | None:
    """A graph keeps no ids that are just 0, 1, 2 and so on."""
    if ids is None or (ids.dtype.kind in "iu" and np.array_equal(ids, np.arange(len(ids)))):
        return None
    return ids


def frozen(array: Array) -> Array:
    array.setflags(write=False)
    return array
