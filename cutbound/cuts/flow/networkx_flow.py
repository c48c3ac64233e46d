"""Maximum flows for NetworkX, whose flow and connectivity functions take any `flow_func`."""

import math
from collections.abc import Hashable
from typing import Any

import numpy as np

from ..arguments import as_numbers
from .network import Network


def networkx_flow(
    G: Any,
    s: Hashable,
    t: Hashable,
    capacity: str = "capacity",
    residual: Any = None,
    value_only: bool = False,
    cutoff: float | None = None,
) -> Any:
    """A maximum flow as a NetworkX residual network. Pass this function as `flow_func`.

    Integer flows are exact. With floats the value and the minimum cut are exact, and each vertex
    balances up to rounding. The errors are NetworkX's own: `NetworkXUnbounded` if infinite edges
    lead from `s` to `t`, and `NetworkXError` for a multigraph or a wrong terminal.

    Parameters
    ----------
    G
        A NetworkX graph, directed or not.
    s, t
        The source and the sink.
    capacity
        The edge attribute that holds the capacities. An edge without it has no limit.
    residual
        A residual network of `G` to use again. Its capacities count, and its flow is replaced.
    value_only
        Accepted for NetworkX's sake. The flow is always complete.
    cutoff
        Stop once this much flows. The result then shows no minimum cut.

    Returns
    -------
    networkx.DiGraph
        Each arc has a "capacity" and a "flow", and ``graph["flow_value"]`` is the flow's value.

    Examples
    --------
    >>> import networkx as nx
    >>> roads = nx.DiGraph([("s", "a", {"capacity": 3}), ("a", "t", {"capacity": 2})])
    >>> nx.maximum_flow_value(roads, "s", "t", flow_func=networkx_flow)
    2
    """
    import networkx as nx

    for node in s, t:
        if node not in G:
            raise nx.NetworkXError(f"The node {node!r} is not in the graph.")
    if s == t:
        raise nx.NetworkXError(f"The node {s!r} is both the source and the sink.")
    if residual is None:
        residual = nx.flow.build_residual_network(G, capacity)

    places = {node: place for place, node in enumerate(residual)}
    rows = [row for _, row in residual.adjacency()]
    arcs = [arc for row in rows for arc in row.values()]
    tails = np.repeat(np.arange(len(rows)), [len(row) for row in rows])
    heads = np.array([places[node] for row in rows for node in row], np.intp)
    capacities = as_numbers([arc["capacity"] for arc in arcs] or np.zeros(0, int), "capacity")
    # The residual network has a large number in place of inf.
    if (is_infinite := capacities >= residual.graph["inf"]).any():
        unlimited = Network.from_edges(tails, heads, is_infinite, n=len(rows))
        if unlimited.min_cut(places[s], places[t]).value:
            raise nx.NetworkXUnbounded("The flow is unbounded: infinite edges lead from s to t.")
    if cutoff is not None and cutoff < math.inf:
        cutoff = max(cutoff if capacities.dtype.kind == "f" else math.ceil(cutoff), 0)

    # NetworkX reads off the cut with the smallest sink side, which is the reverse network's own.
    reverse = Network.from_edges(heads, tails, capacities, n=len(rows))
    result = reverse.max_flow(places[t], places[s], cutoff=cutoff)
    for arc in arcs:
        arc["flow"] = 0
    nodes, flows = list(places), result.flow.tocoo()
    for head, tail, amount in zip(*(a.tolist() for a in (*flows.coords, flows.data)), strict=True):
        if amount:
            rows[tail][nodes[head]]["flow"] = amount
    # NetworkX finds full arcs by ==, so rounding must leave no room in those of the cut.
    for across in np.flatnonzero(result.labels[tails] > result.labels[heads]).tolist():
        arc, back = arcs[across], rows[heads[across]][nodes[tails[across]]]
        arc["flow"], back["flow"] = arc["capacity"], -arc["capacity"]
    residual.graph.update(flow_value=result.value, algorithm="cutbound")
    return residual
