"""The graph of a picture, a volume or any other grid."""

import math
from functools import partial
from typing import Any

import numpy as np

from .._checks import whole_number
from .._kernels.cuts.grid import grid_edges
from .._typing import Array
from ..errors import InputError
from ..graph.container import Graph
from ..graph.edges import MAX_EDGES, MAX_VERTICES, Edges
from ..graph.weights import checked_total, unit_weights
from .arguments import as_numbers


def grid_graph(shape: Any, weights: Any = 1) -> Graph:
    """A graph that joins each pixel to the next one along every axis.

    Parameters
    ----------
    shape
        The number of pixels along each axis. They are numbered in C order, as by `ravel`.
    weights
        One number for all edges; or, for each axis, a number or an array that is one shorter
        along that axis, as ``np.diff(picture, axis=axis)`` is.

    Returns
    -------
    Graph

    Examples
    --------
    >>> grid_graph((2, 3))
    Graph(6 vertices, 7 edges, total weight 7)
    >>> grid_graph((2, 2), [[[5, 6]], [[7], [8]]]).to_scipy().toarray().tolist()
    [[0, 7, 5, 0], [7, 0, 0, 6], [5, 0, 0, 8], [0, 6, 8, 0]]
    """
    lengths = shape if np.iterable(shape) else [shape]
    shape = tuple(whole_number("Each length in shape", length, least=1) for length in lengths)
    n = math.prod(shape)
    m = sum(n - n // length for length in shape)
    if n > MAX_VERTICES or m > MAX_EDGES:
        raise InputError(
            f"A graph may have {MAX_VERTICES:,} vertices and {MAX_EDGES:,} edges, "
            f"but a grid of shape {shape} has {n:,} and {m:,}."
        )
    by_axis = _by_axis(shape, weights)
    ordered = np.empty(m, np.result_type(np.int64, *by_axis))
    flat = [
        given.astype(ordered.dtype, copy=False).ravel()
        if given.ndim
        else np.broadcast_to(given.astype(ordered.dtype), n)
        for given, length in zip(by_axis, shape, strict=True)
        if length > 1
    ]
    tails, heads = grid_edges(tuple(length for length in shape if length > 1), flat, ordered)
    if all(given.ndim == 0 and given.dtype.kind == "i" and given == 1 for given in by_axis):
        ordered = unit_weights(m)
    total, has_zeros = checked_total(ordered, partial(_edge_name, shape, tails, heads))
    if has_zeros:
        kept = ordered != 0
        tails, heads, ordered = tails[kept], heads[kept], ordered[kept]
    graph = Graph.__new__(Graph)
    graph._adopt(n, Edges(tails, heads, ordered, total, "sum"), None)
    return graph


def _by_axis(shape: tuple[int, ...], weights: Any) -> list[Array]:
    """For each axis, a scalar or an array of the right shape."""
    if not isinstance(weights, list | tuple):
        weights = as_numbers(weights, "weights")
        if weights.ndim == 0:
            return [weights] * len(shape)
    if len(shape) == 1 and len(weights) != 1:
        weights = [weights]
    if len(weights) != len(shape):
        raise InputError(
            f"weights must be one number, or a list with an entry for each of the {len(shape)} "
            f"axes, but it has {len(weights):,} entries."
        )
    by_axis = [as_numbers(given, "weights") for given in weights]
    for axis, given in enumerate(by_axis):
        wanted = tuple(length - (other == axis) for other, length in enumerate(shape))
        if given.ndim and given.shape != wanted:
            raise InputError(
                f"The weights along axis {axis} of a grid of shape {shape} must have the shape "
                f"{wanted}, not {given.shape}."
            )
    return by_axis


def _edge_name(shape: tuple[int, ...], tails: Array, heads: Array, edge: int) -> str:
    pixels = (np.unravel_index(ends[edge], shape) for ends in (tails, heads))
    return "-".join(str(tuple(map(int, pixel))) for pixel in pixels)
