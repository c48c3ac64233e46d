"""Whether a sheet's draws stand for all the vertices that a bound is to cover.

A vertex may be covered if it was open to the draw, or is in an earlier batch. A sheet records only
a digest of those, so the others are looked for among the vertices that the user has accounted for.
"""

from collections.abc import Iterator

import numpy as np

from .._typing import Array
from ..errors import InputError
from ..graph.container import Graph
from .labels import mask_of
from .proofs import Draw, Scope
from .sheet import UNRANKED, Sheet


def left_out(graph: Graph, sheet: Sheet, known: Array) -> Array:
    """A mask of the vertices that the sheet's draws are shown to have left out.

    Raises unless all that they left out are accounted for: by `known`, which lists positions in
    the user's order, or by the sheet's rows from plain tables, which may be an earlier sample.
    """
    is_left_out = np.zeros(graph.n, bool)
    if not (sheet.draws > 0).any():
        return is_left_out
    positions = graph.positions(sheet.nodes)
    is_drawn = mask_of(positions[sheet.draws > 0], graph.n)
    listed = _each_once(np.concatenate([known, positions[sheet.draws == UNRANKED]]))

    # Version 1 of the sheet records only how many were left out.
    if len(unproved := sheet.rows((sheet.draws > 0) & ~sheet.is_proved)):
        pool, undrawn = unproved.pool(graph.n), listed[~is_drawn[listed]]
        if pool + len(listed) < graph.n:
            raise _other_vertices(pool, graph.n, len(listed))
        if pool + len(undrawn) == graph.n:
            is_left_out[undrawn] = True

    if not (draws := sheet.recorded_draws()):
        return is_left_out
    whole = Scope.of(graph.ids)
    for draw, rows in draws.items():
        is_earlier = (sheet.draws > 0) & (sheet.batches < sheet.batches[rows[0]])
        earlier = np.unique(positions[is_earlier])
        found = _match(graph, draw, whole, earlier, [listed[~is_drawn[listed]], listed])
        if found is None:
            raise _other_vertices(draw.pool.size, graph.n, len(listed))
        is_left_out[found] = True
    return is_left_out


def _match(
    graph: Graph, draw: Draw, whole: Scope, earlier: Array, lists: list[Array]
) -> Array | None:
    """The listed vertices without which the graph has a digest that the draw records, or None."""
    # The open vertices lack the earlier batches, and the pool has them.
    for scope, batches in (draw.open, earlier), (draw.pool, np.zeros(0, np.intp)):
        rest = whole.without(graph.ids_at(batches))
        for listed in lists:
            for guess in _stretches(listed[~np.isin(listed, batches)], rest.size - scope.size):
                if rest.without(graph.ids_at(guess)) == scope:
                    return guess
    return None


def _stretches(listed: Array, size: int) -> Iterator[Array]:
    """The first and the last entries of that number, as a list may have grown at either end."""
    if 0 <= size <= len(listed):
        yield listed[:size]
        yield listed[len(listed) - size :]


def _each_once(positions: Array) -> Array:
    return positions[np.sort(np.unique(positions, return_index=True)[1])]


def _other_vertices(pool: int, n: int, n_listed: int) -> InputError:
    if pool >= n:
        return InputError(
            f"This sample was drawn from {pool:,} vertices, and these {n:,} are not the same "
            "ones. Pass the graph or the table that it was drawn from, or draw again."
        )
    mismatch = " The known labels are not for just those others." if n_listed else ""
    return InputError(
        f"This sample was drawn from only {pool:,} of the {n:,} vertices, and says nothing of the "
        f"others.{mismatch} If vertices were added since, draw again.",
        option="known",
        candidates=[(..., "with the very table that the draw left out, if it left out any")],
    )
