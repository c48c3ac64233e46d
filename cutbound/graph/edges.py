"""From edges as users give them to canonical lists: each pair once, tail < head, sorted."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from .._kernels import edges as kernel
from .._typing import Array
from .foreign import checked_coo
from .values import as_column, shown
from .weights import (
    MAX_INTEGER_TOTAL,
    are_unit,
    as_weights,
    checked_total,
    combined_total,
    unit_weights,
)

MAX_VERTICES = 500_000_000
MAX_EDGES = 500_000_000


class Pairs(NamedTuple):
    """Edges with one weight from tail to head and another back."""

    tails: Array
    heads: Array
    forward: Array
    backward: Array


def matrix_entries(matrix: Any) -> tuple[int, Array, Array, Array]:
    """A square matrix's order, and the row, column and value of each entry."""
    is_sparse = hasattr(matrix, "tocoo")
    if not is_sparse:
        name = type(matrix).__name__
        matrix = np.asarray(matrix)
        if matrix.ndim == 0:
            raise TypeError(
                f"Expected a graph or an adjacency matrix, not {name}. Read a file with read_graph."
            )
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise ValueError(
            f"An adjacency matrix must be square, but its shape is {matrix.shape}. "
            "For a list of edges, use Graph.from_edges."
        )
    if not is_sparse:
        rows, columns = np.nonzero(matrix != 0)
        return len(matrix), rows, columns, matrix[rows, columns]
    entries = checked_coo(matrix)
    return matrix.shape[0], entries.row, entries.col, entries.data


class Edges(NamedTuple):
    """A canonical list with positive weights, and how the two directions were combined."""

    tails: Array
    heads: Array
    weights: Array
    total_weight: int | float
    symmetrize: str


def directed(n: int, sources: Array, targets: Array, weights: Any) -> Pairs:
    """The canonical list of validated arcs, with their repeats added up."""
    tails, heads, _ = _ordered_ends(n, sources, targets)
    edge_name = partial(_edge_name, sources, targets, None)
    weights = as_weights(weights, len(tails), edge_name)
    checked_total(weights, edge_name)
    origins, _ = kernel.sort_pairs(tails, heads, n)
    tails, heads = tails[: len(origins)], heads[: len(origins)]
    return _summed(tails, heads, weights.take(origins), (sources > targets).take(origins))


def undirected(
    n: int, sources: Array, targets: Array, given: Any, ids: Array | None, symmetrize: str
) -> Edges:
    tails, heads, canonical = _ordered_ends(n, sources, targets)
    edge_name = partial(_edge_name, sources, targets, ids)
    count = len(tails)
    given = None if given is None else as_column(given, "weights")
    weights = unit_weights(count) if given is None else as_weights(given, count, edge_name)
    # Each edge may yet turn out to have a mirror.
    total, has_zeros = checked_total(weights, edge_name, copies=1 if canonical else 2)
    if canonical:
        weights = weights if are_unit(weights) else weights.copy()
    else:
        origins, repeats = kernel.sort_pairs(tails, heads, n)
        count = len(origins)
        tails, heads = tails[:count], heads[:count]
        weights = unit_weights(count) if are_unit(weights) else weights.take(origins)
        if repeats:
            pairs = _summed(tails, heads, weights, (sources > targets).take(origins))
            tails, heads = pairs.tails.copy(), pairs.heads.copy()
            if symmetrize == "auto" and _are_mirrored(pairs, given):
                symmetrize = "max"
            combine = np.maximum if symmetrize == "max" else np.add
            weights = combine(pairs.forward, pairs.backward)
        if len(weights) < len(sources) or not isinstance(total, int) or total > MAX_INTEGER_TOTAL:
            total = combined_total(weights)
    if has_zeros:
        kept = weights != 0
        tails, heads, weights = tails[kept], heads[kept], weights[kept]
    return Edges(tails, heads, weights, total, "max" if symmetrize == "max" else "sum")


def _ordered_ends(n: int, sources: Array, targets: Array) -> tuple[Array, Array, bool]:
    if n > MAX_VERTICES or len(sources) > MAX_EDGES:
        raise ValueError(
            f"A graph may have {MAX_VERTICES:,} vertices and {MAX_EDGES:,} edges, "
            f"but this one has {n:,} and {len(sources):,}."
        )
    index = np.int32 if sources.dtype == targets.dtype == np.int32 else np.int64
    tails, heads, in_range, canonical = kernel.order_ends(
        sources.astype(index, copy=not sources.flags.aligned),
        targets.astype(index, copy=not targets.flags.aligned),
        n,
    )
    if not in_range:
        edge = np.argmax((sources < 0) | (sources >= n) | (targets < 0) | (targets >= n))
        raise ValueError(
            f"Edge {sources[edge]}-{targets[edge]} has an end outside 0..{n - 1}, "
            f"the positions of the {n:,} vertices."
        )
    return tails, heads, canonical


def _edge_name(sources: Array, targets: Array, ids: Array | None, edge: int) -> str:
    ends = sources[edge], targets[edge]
    return "-".join(str(end) if ids is None else shown(ids, end) for end in ends)


def _summed(tails: Array, heads: Array, weights: Array, is_reversed: Array) -> Pairs:
    summands = weights.view(np.uint64) if weights.dtype.kind == "i" else weights
    forward, backward = kernel.sum_repeats(tails, heads, summands, is_reversed.view(np.uint8))
    count = len(forward)
    return Pairs(
        tails[:count], heads[:count], forward.view(weights.dtype), backward.view(weights.dtype)
    )


def _are_mirrored(pairs: Pairs, given: Any) -> bool:
    """Whether both directions agree, up to the rounding of the type that the weights came in."""
    if np.array_equal(pairs.forward, pairs.backward):
        return True
    if pairs.forward.dtype.kind != "f":
        return False
    is_narrow = given.itemsize < 8
    return np.allclose(pairs.forward, pairs.backward, rtol=1e-4 if is_narrow else 1e-9, atol=0)
