"""Check the edges that a `Network` is given, and copy them so that nobody else can change them.

A kernel takes the usual arrays in one call. Whatever it declines is converted, or refused, here.
"""

from functools import partial
from typing import Any

import numpy as np

from ..._kernels.cuts.intake import own_capacities, own_positions, survey
from ..._kernels.cuts.network import MAX_EDGES
from ..._typing import Array
from ...errors import InputError, WrongType
from ...graph.edges import MAX_VERTICES, Pairs, name_of_edge
from ...graph.values import as_column
from ...graph.vertices import frozen
from ...graph.weights import as_weights, checked_total, exactly_as_floats
from ..arguments import as_numbers, within_limit


def checked_edges(
    n: int, ids: Array | None, tails: Any, heads: Any, forward: Any, backward: Any
) -> tuple[Pairs, int | float]:
    """The edges, whose ends are positions, and the sum of their finite capacities.

    Capacities that were one object stay one array, and a single number stays one in memory.
    """
    if n > MAX_VERTICES:
        raise InputError(f"A network may have {MAX_VERTICES:,} vertices, not {n:,}.")
    own_tails, own_heads = own_positions(tails, n), own_positions(heads, n)
    if own_tails is None or own_heads is None or len(own_tails) != len(own_heads):
        own_tails, own_heads = _converted_ends(n, *two_columns(tails, heads))
    tails, heads = own_tails, own_heads
    there, total = checked_capacities(forward, tails, heads, ids)
    back = there
    if backward is not forward:
        back, total_back = checked_capacities(backward, tails, heads, ids)
        total += total_back
        if back.dtype != there.dtype:
            there, back = _as_floats(there), _as_floats(back)
    within_limit(total)
    return Pairs(tails, heads, there, back), total


def checked_capacities(
    given: Any, tails: Array, heads: Array, ids: Array | None
) -> tuple[Array, int | float]:
    """One capacity for each of these edges, and the sum of the finite ones."""
    if checked := own_capacities(given, len(tails)):
        return checked
    edge_name = partial(name_of_edge, tails, heads, ids)
    if np.iterable(given):
        capacities = as_weights(given, len(tails), edge_name).copy()
        least, _, total = survey(capacities)
    else:
        number = as_numbers(given, "capacities")
        least, _, size = survey(number)
        capacities, total = _repeated(number, len(tails)), size * len(tails)
    if not least >= 0:
        checked_total(capacities, edge_name)  # which raises, and names the edge
    return capacities, total


def two_columns(tails: Any, heads: Any) -> tuple[Array, Array]:
    tails, heads = as_column(tails, "tails"), as_column(heads, "heads")
    if len(tails) != len(heads):
        raise InputError(f"There are {len(tails):,} tails but {len(heads):,} heads.")
    return tails, heads


def _converted_ends(n: int, tails: Array, heads: Array) -> tuple[Array, Array]:
    if len(tails) and not (tails.dtype.kind in "iu" and heads.dtype.kind in "iu"):
        raise WrongType(
            "The ends of the edges are no integer positions.",
            option="n",
            candidates=[(None, "to use them as ids")],
        )
    if len(tails) > MAX_EDGES:
        raise InputError(f"A network may have {MAX_EDGES:,} edges, not {len(tails):,}.")
    is_outside = (tails < 0) | (tails >= n) | (heads < 0) | (heads >= n)
    if is_outside.any():
        edge = is_outside.argmax()
        raise InputError(
            f"Edge {tails[edge]}-{heads[edge]} has an end outside 0..{n - 1}, "
            f"the positions of the {n:,} vertices."
        )
    return frozen(tails.astype(np.int32)), frozen(heads.astype(np.int32))


def _repeated(number: Array, count: int) -> Array:
    """Read-only, and in the memory of one number."""
    return np.ndarray(count, number.dtype, number.tobytes(), strides=(0,))


def _as_floats(capacities: Array) -> Array:
    if capacities.strides == (0,) and len(capacities):
        return _repeated(exactly_as_floats(capacities[:1]), len(capacities))
    return exactly_as_floats(capacities)
