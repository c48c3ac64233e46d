"""From edges as users give them to canonical lists: each pair once, tail < head, sorted."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from .._kernels.cuts import network
from .._kernels.graph import canonical as kernel
from .._typing import Array
from ..errors import InputError
from .values import as_column, shown
from .weights import (
    MAX_INTEGER_TOTAL,
    are_unit,
    as_weights,
    checked_total,
    combined_total,
    unit_weights,
)

READINGS = ("auto", "sum", "max")
MAX_VERTICES = 500_000_000
# In memory, where the solvers must be able to number every arc.
MAX_EDGES = network.MAX_EDGES


class Pairs(NamedTuple):
    """Edges with one weight from tail to head and another back."""

    tails: Array
    heads: Array
    forward: Array
    backward: Array


class Edges(NamedTuple):
    """A canonical list with positive weights, and how the two directions were combined."""

    tails: Array
    heads: Array
    weights: Array
    total_weight: int | float
    symmetrize: str
    is_mirrored: bool = False  # whether each edge was listed both ways, with the same weight

    @property
    def n_edges(self) -> int:
        return len(self.tails)


def directed(n: int, sources: Array, targets: Array, weights: Any) -> Pairs:
    """The canonical list of validated arcs, with their repeats added up."""
    ends = _as_indices(n, sources, targets)
    edge_name = partial(name_of_edge, sources, targets, None)
    weights = as_weights(weights, len(sources), edge_name)
    checked_total(weights, edge_name)
    keys, weights, tails, heads = _sorted(n, *ends, weights)
    return Pairs(tails, heads, *_summed(keys, weights, len(tails)))


def rows_of(n: int, rows: Array, others: Array, weights: Array) -> Pairs:
    """Valid arcs in the order of their rows and then their heads, with repeats added up.

    `others` holds each arc's head, or ~head if its edge was listed toward the row.
    """
    # As pairs of a row and a vertex past all rows, the arcs sort like any edges.
    is_backward = others < 0
    heads = np.where(is_backward, ~others, others) + np.int32(n)
    ends = np.where(is_backward, heads, rows), np.where(is_backward, rows, heads)
    keys, weights, tails, heads = _sorted(2 * n, *ends, weights)
    return Pairs(tails, heads - np.int32(n), *_summed(keys, weights, len(tails)))


def undirected(
    n: int, sources: Array, targets: Array, given: Any, ids: Array | None, symmetrize: str
) -> Edges:
    """Check the edges and their `given` weights, and combine the repeats of each pair."""
    ends, count = _as_indices(n, sources, targets), len(sources)
    canonical = kernel.canonical_ends(*ends, n)
    edge_name = partial(name_of_edge, sources, targets, ids)
    given = None if given is None else as_column(given, "weights")
    weights = unit_weights(count) if given is None else as_weights(given, count, edge_name)
    # Each edge may yet turn out to have a mirror.
    total, has_zeros = checked_total(weights, edge_name, copies=1 if canonical else 2)
    is_mirrored = False
    if canonical:  # the list needs no sorting
        tails, heads = canonical
        # Empty arrays share no memory, even with themselves.
        if not are_unit(weights) and (not count or np.may_share_memory(weights, given)):
            weights = weights.copy()
    elif symmetrize != "sum" and (half := kernel.mirrored_half(*ends, _bits(weights), n)):
        tails, heads, bits = half  # nor do the entries of a symmetric matrix
        weights = unit_weights(len(tails)) if bits is None else bits.view(weights.dtype)
        symmetrize, is_mirrored = "max", True
    else:
        keys, weights, tails, heads = _sorted(n, *ends, weights, drops_zeros=has_zeros)
        has_zeros = False
        # A mirror is a repeat of its pair, so a list with few repeats needs no closer look.
        may_be_mirrored = symmetrize == "auto" and 2 * len(keys) > 3 * len(tails)
        if len(tails) == len(keys):
            weights = weights if are_unit(weights) else weights.copy()
        elif symmetrize != "max" and not may_be_mirrored:
            (weights,) = _summed(keys, weights, len(tails), n_directions=1)
        else:
            forward, backward = _summed(keys, weights, len(tails))
            del keys, weights
            is_half_width = given is not None and given.dtype == np.float16
            if may_be_mirrored and (lead := mirror_lead(forward, backward, is_half_width)) > 0:
                symmetrize = "max"
                is_mirrored = lead == len(tails)
            weights = combined(forward, backward, symmetrize)
    is_settled = isinstance(total, int) and total <= MAX_INTEGER_TOTAL and len(weights) == count
    if not (canonical or is_settled):
        total = combined_total(weights)
    if has_zeros:
        kept = weights != 0
        tails, heads, weights = tails[kept], heads[kept], weights[kept]
    return Edges(tails, heads, weights, total, "max" if symmetrize == "max" else "sum", is_mirrored)


def check_fits(n_edges: int) -> None:
    """Refuse to load a stored graph whose arcs the solvers could not number."""
    if n_edges > MAX_EDGES:
        raise InputError(
            f"This needs the graph in memory, where it may have {MAX_EDGES:,} edges, but it has "
            f"{n_edges:,}. At this size, use the default learner and method, without features."
        )


def _as_indices(n: int, sources: Array, targets: Array) -> tuple[Array, Array]:
    if n > MAX_VERTICES or len(sources) > MAX_EDGES:
        raise InputError(
            f"A graph may have {MAX_VERTICES:,} vertices and {MAX_EDGES:,} edges, "
            f"but this one has {n:,} and {len(sources):,}. More edges can be put in files, and "
            "joined by convert."
        )
    index = np.int32 if sources.dtype == targets.dtype == np.int32 else np.int64
    return (
        sources.astype(index, copy=not sources.flags.aligned),
        targets.astype(index, copy=not targets.flags.aligned),
    )


def _sorted(
    n: int, sources: Array, targets: Array, weights: Array, *, drops_zeros: bool = False
) -> tuple[Array, Array, Array, Array]:
    """The kernel's sorted keys and their weights; and the tails and heads of the distinct pairs."""
    if (items := kernel.sorted_items(sources, targets, _bits(weights), n, drops_zeros)) is None:
        edge = np.argmax((sources < 0) | (sources >= n) | (targets < 0) | (targets >= n))
        raise InputError(
            f"Edge {sources[edge]}-{targets[edge]} has an end outside 0..{n - 1}, "
            f"the positions of the {n:,} vertices."
        )
    weights = unit_weights(len(items)) if are_unit(weights) else items[:, 1].view(weights.dtype)
    return items[:, 0], weights, *kernel.distinct_pairs(items[:, 0], n)


def _bits(weights: Array) -> Array | None:
    return None if are_unit(weights) else weights.view(np.uint64)


def name_of_edge(sources: Array, targets: Array, ids: Array | None, edge: int) -> str:
    """An edge of a list as a message shows it: by the ids of its ends, if they are in range."""
    ends = sources[edge], targets[edge]
    if ids is None or not all(0 <= end < len(ids) for end in ends):
        return "-".join(map(str, ends))
    return "-".join(shown(ids, end) for end in ends)


def _summands(weights: Array) -> Array:
    """Integers as unsigned, since a sum may reach 2^63 before it is refused."""
    return weights.view(np.uint64) if weights.dtype.kind == "i" else weights


def _summed(keys: Array, weights: Array, n_pairs: int, n_directions: int = 2) -> Array:
    return kernel.sum_repeats(keys, _summands(weights), n_pairs, n_directions).view(weights.dtype)


def combined(forward: Array, backward: Array, symmetrize: str) -> Array:
    """Each pair's one weight, from those of its two directions."""
    combine = np.maximum if symmetrize == "max" else np.add
    return combine(_summands(forward), _summands(backward)).view(forward.dtype)


def mirror_lead(forward: Array, backward: Array, is_half_width: bool = False) -> int:
    """How many more of the joined pairs have the same weight both ways than have not."""
    is_unmirrored = forward != backward
    # Floats may have been rounded to 32 bits on their way, whatever their type is now.
    if forward.dtype.kind == "f":
        both = np.flatnonzero(is_unmirrored & (forward != 0) & (backward != 0))
        tolerance = 2e-3 if is_half_width else 1e-4
        is_unmirrored[both] = ~np.isclose(forward[both], backward[both], tolerance, atol=0)
    n_joined = np.count_nonzero(np.logical_or(forward, backward))
    return int(n_joined - 2 * np.count_nonzero(is_unmirrored))
