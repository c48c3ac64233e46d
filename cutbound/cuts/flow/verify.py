"""Check a solver's answer from the network alone. The checked build does so after every solve."""

import numpy as np

from ..._kernels.cuts.network import ResidualNetwork
from ..._typing import Array

_OUT, _IN, _HEAD_SHIFT = 1, 2, 2  # the parts of a link, as in network.pxd


def conserved(network: ResidualNetwork) -> Array:
    """What no flow changes: each edge's two residuals together, and each vertex's balance."""
    first, residual, mate, _ = network.arcs()
    # Sums may wrap around, which changes no comparison for equality.
    sums = np.concatenate([[0], np.cumsum(residual)])
    return np.concatenate([residual + residual[mate], network.excess - np.diff(sums[first])])


def verify_cut(network: ResidualNetwork, sides: Array, before: Array | None = None) -> None:
    """Raise unless the network holds a flow that proves `sides` a minimum cut."""
    _, residual, mate, link = network.arcs()
    heads, is_free, excess = link >> _HEAD_SHIFT, network.terminals < 0, network.excess
    tails = heads[mate]
    leaves = is_free[tails] & is_free[heads] & (sides[tails] < sides[heads])
    flags = _OUT * (residual > 0) + _IN * (residual[mate] > 0)
    faults = {
        "An arc is over its capacity": residual < 0,
        "Flow was lost or made": before is not None and conserved(network) != before,
        "A link's flags are stale": link & (_OUT | _IN) != flags,
        "A terminal has changed sides": ~is_free & (sides != network.terminals),
        "An arc of the cut is not full": leaves & (residual > 0),
        "An excess or a deficit is on the wrong side": is_free
        & np.where(sides, excess > 0, excess < 0),
    }
    for fault, where in faults.items():
        if np.any(where):
            raise AssertionError(f"{fault}.")
