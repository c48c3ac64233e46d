"""The arcs of a directed cut: what they weigh, and the result that lists them."""

import math
from functools import partial
from typing import Any

import numpy as np

from ..._kernels.cuts.terms import cut_terms
from ..._kernels.graph.edges import ends_of
from ..._typing import Array
from ...errors import InputError
from ...graph.edges import Pairs
from ...graph.values import shown
from ...graph.vertices import Vertices
from ...graph.weights import Exact
from ..arguments import signed_total, terminals_of
from ..cut import Cut, DeferredCut
from .pipeline import minimum_cut
from .solver import SOURCE


def directed_cut(vertices: Vertices, edges: Pairs, sources: Any, sinks: Any, n_threads: int) -> Cut:
    """The minimum cut between the vertices with these ids."""
    terminals = terminals_of(vertices, sources, sinks)
    sides = minimum_cut(edges, terminals=terminals, n_threads=n_threads)
    value, _, across = finite_price(vertices._ids, edges, sides, None)
    return arcs_cut(vertices._ids, edges, sides, value, across)


def priced(
    edges: Pairs, sides: Array, costs: Array | None = None
) -> tuple[int | float, Exact, Array]:
    """What a cut pays, in the type of its numbers and exactly; and the edges that it pays for."""
    across, paid = cut_terms(edges, sides, costs)
    if isinstance(paid, int):
        return paid, paid, across
    try:
        total = signed_total(paid)
    except OverflowError:
        return math.inf, 0, across
    return float(total), total, across


def finite_price(
    ids: Array | None, edges: Pairs, sides: Array, costs: Array | None
) -> tuple[int | float, Exact, Array]:
    """As `priced`, for the sides of a minimum cut, which is refused if it is infinite."""
    price = priced(edges, sides, costs)
    if price[0] < math.inf:
        return price
    (tails, heads, forward, backward), across = edges, price[2]
    paid = np.where(sides[tails[across]] == SOURCE, forward[across], backward[across])
    (ends,) = oriented_ends(ids, tails, heads, sides, across[[paid.argmax()]])
    raise InputError(
        f"No finite cut exists: a path of infinite arcs, among them {shown(ends, 0)} to "
        f"{shown(ends, 1)}, leads from the source side to the sink side."
    )


def arcs_cut(
    ids: Array | None, edges: Pairs, sides: Array, value: int | float, across: Array
) -> Cut:
    """The result for a minimum cut. It keeps `sides`, and hands out a copy."""
    listing = partial(oriented_ends, ids, edges.tails, edges.heads, sides, across)
    return DeferredCut(value, sides.copy(), listing, value, ids)


def oriented_ends(
    ids: Array | None, tails: Array, heads: Array, sides: Array, edges: Array
) -> Array:
    """The ids at the ends of some cut edges, source side first."""
    ends = ends_of(tails, heads, edges)
    ends = np.where(sides[ends[:, :1]] == SOURCE, ends, ends[:, ::-1])
    return ends if ids is None else ids[ends]
