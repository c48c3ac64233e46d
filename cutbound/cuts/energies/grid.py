"""The graph of a picture, a volume or any other grid."""

import itertools
import math
from collections.abc import Iterator
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from ..._checks import whole_number
from ..._kernels.cuts.grid import grid_edges
from ..._typing import Array
from ...errors import InputError
from ...graph.container import Graph
from ...graph.edges import MAX_EDGES, MAX_VERTICES, Edges
from ...graph.structure import Structure
from ...graph.weights import checked_total, unit_weights
from ..arguments import as_numbers, as_type

Offset = tuple[int, ...]  # from a pixel to a neighbour: -1, 0 or 1 along each axis

_MOST_DIRECTIONS = 10_000


def grid_graph(shape: Any, weights: Any = 1, *, connectivity: int = 1) -> Graph:
    """A graph that joins each pixel of a picture or a volume to its neighbours.

    Parameters
    ----------
    shape
        The number of pixels along each axis. They are numbered in C order, as by `ravel`.
    weights
        One number for all edges, a function, or a list. A function ``weights(here, there)`` is
        called once for each direction. ``picture[here]`` and ``picture[there]`` are then the two
        ends of all edges in that direction, and it returns a number or an array of their shape.
        A list holds those numbers or arrays. It starts with the axes, whose arrays are shaped
        like ``np.diff(picture, axis=axis)``. A picture's diagonals follow: down to the right, and
        down to the left.
    connectivity
        The most axes along which two neighbours differ, as in `scipy.ndimage`. A picture has 4
        or 8 neighbours at 1 or 2, and a volume has 6, 18 or 26 at 1, 2 or 3.

    Returns
    -------
    Graph

    Examples
    --------
    >>> grid_graph((2, 3), connectivity=2)
    Graph(6 vertices, 11 edges, total weight 11)
    >>> grid_graph((2, 2), [[[5, 6]], [[7], [8]]]).to_scipy().toarray().tolist()
    [[0, 7, 5, 0], [7, 0, 0, 6], [5, 0, 0, 8], [0, 6, 8, 0]]
    >>> picture = np.array([0, 1, 7])
    >>> grid_graph(3, lambda here, there: 9 - abs(picture[here] - picture[there])).weights.tolist()
    [8, 3]
    """
    if getattr(shape, "ndim", 1) > 1:
        raise InputError("looks like a picture. Pass picture.shape.", argument="shape")
    lengths = shape if isinstance(shape, tuple) or np.iterable(shape) else [shape]
    shape = tuple([whole_number("Each length in shape", length, least=1) for length in lengths])
    layout = _layout(shape, whole_number("connectivity", connectivity, least=1))
    by_offset = _by_offset(shape, layout, weights)
    if len({given.dtype for given in by_offset}) > 1:
        by_offset = [as_type(given, np.float64) for given in by_offset]
    used = [by_offset[way] for way in layout.used]
    dtype = by_offset[0].dtype if by_offset else np.dtype(np.int64)
    ordered = np.empty(layout.n_edges, dtype)
    tails, heads = grid_edges(layout.lengths, layout.steps, used, ordered)
    if dtype.kind == "i" and all(given.ndim == 0 and given.item() == 1 for given in by_offset):
        ordered = unit_weights(layout.n_edges)
    total, has_zeros = checked_total(ordered, partial(_edge_name, shape, tails, heads))
    if has_zeros:
        kept = ordered != 0
        tails, heads, ordered = tails[kept], heads[kept], ordered[kept]
    edges = Edges(tails, heads, ordered, total, "sum")
    return Graph(Structure(math.prod(shape), edges, shape=shape))


class _Layout(NamedTuple):
    """What a grid's shape and connectivity decide."""

    offsets: list[Offset]
    edge_shapes: list[tuple[int, ...]]  # of the weights in each of those directions
    n_edges: int
    # The kernel takes the axes that are longer than a pixel, and the directions that have edges.
    lengths: Array
    used: list[int]
    steps: Array


@lru_cache(maxsize=16)  # as it takes longer than cutting a tiny grid
def _layout(shape: tuple[int, ...], connectivity: int) -> _Layout:
    offsets = _checked_offsets(len(shape), connectivity)
    edge_shapes = [
        tuple(length - abs(step) for length, step in zip(shape, offset, strict=True))
        for offset in offsets
    ]
    counts = [math.prod(edge_shape) for edge_shape in edge_shapes]
    n, m = math.prod(shape), sum(counts)
    if n > MAX_VERTICES or m > MAX_EDGES:
        raise InputError(
            f"A graph may have {MAX_VERTICES:,} vertices and {MAX_EDGES:,} edges, "
            f"but a grid of shape {shape} has {n:,} and {m:,}."
        )
    lengths = np.array(shape, np.int64)
    used = sorted(np.flatnonzero(counts).tolist(), key=offsets.__getitem__)
    steps = np.array(offsets, np.int8).reshape(len(offsets), len(shape))[used][:, lengths > 1]
    return _Layout(offsets, edge_shapes, m, lengths[lengths > 1], used, steps.copy())


def _checked_offsets(n_axes: int, connectivity: int) -> list[Offset]:
    if connectivity > max(n_axes, 1):
        raise InputError(
            f"counts axes, not neighbours, and this grid has {n_axes}.",
            argument="connectivity",
            option="connectivity",
            candidates=[(1, f"for {2 * n_axes} neighbours"), (n_axes, f"for {3**n_axes - 1}")]
            if n_axes > 1
            else [(None, "")],
        )
    offsets = list(itertools.islice(_offsets(n_axes, connectivity), _MOST_DIRECTIONS + 1))
    if len(offsets) > _MOST_DIRECTIONS:
        raise InputError(
            f"gives a pixel more than {2 * _MOST_DIRECTIONS:,} neighbours, which is the limit.",
            argument="connectivity",
        )
    return offsets


def _offsets(n_axes: int, connectivity: int) -> Iterator[Offset]:
    """Of each two opposite directions, the one toward higher numbers. The axes come first."""
    for count in range(1, connectivity + 1):
        for axes in itertools.combinations(range(n_axes), count):
            for signs in itertools.product([1, -1], repeat=count - 1):
                steps = dict(zip(axes, (1, *signs), strict=True))
                yield tuple(steps.get(axis, 0) for axis in range(n_axes))


def _ends(offset: Offset) -> tuple[tuple[slice, ...], tuple[slice, ...]]:
    """The pixels that have a neighbour at this offset, and those neighbours."""
    leaving = {0: slice(None), 1: slice(None, -1), -1: slice(1, None)}
    return tuple(leaving[step] for step in offset), tuple(leaving[-step] for step in offset)


def _by_offset(shape: tuple[int, ...], layout: _Layout, weights: Any) -> list[Array]:
    """For each direction, a scalar or an array of the right shape."""
    offsets = layout.offsets
    if callable(weights):
        weights = [weights(*_ends(offset)) for offset in offsets]
    elif not isinstance(weights, list | tuple):
        weights = as_numbers(weights, "weights")
        if weights.ndim == 0:
            return [weights] * len(offsets)
    if len(shape) == 1 and len(weights) != 1:
        weights = [weights]
    if len(weights) != len(offsets):
        ways = "axes" if len(offsets) == len(shape) else f"directions {offsets}"
        raise InputError(
            f"must be one number, a function, or a list with an entry for each of the "
            f"{len(offsets)} {ways}, but it has {len(weights):,} entries.",
            argument="weights",
        )
    by_offset = [as_numbers(given, "weights") for given in weights]
    for offset, wanted, given in zip(offsets, layout.edge_shapes, by_offset, strict=True):
        if given.ndim and given.shape != wanted:
            way = f"axis {offset.index(1)}" if np.count_nonzero(offset) == 1 else offset
            raise InputError(
                f"along {way} of a grid of shape {shape} must have the shape {wanted}, "
                f"not {given.shape}.",
                argument="weights",
            )
    return by_offset


def _edge_name(shape: tuple[int, ...], tails: Array, heads: Array, edge: int) -> str:
    pixels = (np.unravel_index(ends[edge], shape) for ends in (tails, heads))
    return "-".join(str(tuple(map(int, pixel))) for pixel in pixels)
