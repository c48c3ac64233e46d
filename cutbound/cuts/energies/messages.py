"""Labels for the moves to start from, and a lower bound, by a few passes of messages."""

from fractions import Fraction

import numpy as np

from ..._kernels.cuts.messages import Messages
from ..._kernels.cuts.units import Units
from ..._progress import advance
from ..._typing import Array
from ...graph.weights import MAX_FLOAT_TOTAL
from .problem import MOST_BYTES, Energy

# The passes go on while the last one raised the bound by this share.
_LEAST_PROGRESS = 0.03
_MOST_PASSES = 12
_FEW_BANDS = 11
_MOST_LABELS = 2000  # as the table is written out in full, even for Potts
# The bound gives this share away, for what was rounded to nearest on the way to whole units.
_MARGIN = Fraction(1, 2**22)
# Below this, products of weights and pair costs are rounded by more than that share.
_SMALLEST_SWING = 1e-290


def pass_messages(energy: Energy) -> tuple[Array | None, Fraction]:
    """Good labels, and a lower bound on the energy above the least costs.

    No pair cost is negative. If the messages would not fit, there are no labels and the bound is 0.
    """
    (n, k), m = energy.costs.shape, len(energy.weights)
    fits = 4 * k * (n + m) <= MOST_BYTES and k <= _MOST_LABELS
    if not fits or not _SMALLEST_SWING < energy.swing <= MAX_FLOAT_TOTAL:
        return None, Fraction(0)
    # The pair costs get 12 bits at most, and a vertex's edges 28 bits in all.
    table_units, units = Units(energy.farthest, 2**49), Units(energy.swing, 2**33)
    table = table_units.whole(energy.pair_costs)
    divisor = np.gcd.reduce(table, axis=None)
    with np.errstate(under="ignore"):
        weights = units.whole(energy.weights * table_units.floats(divisor))
    jumps, bands = _diagonals(energy.pair_costs)
    messages = Messages(*energy.edges_at, weights.astype(np.int32), table // divisor, jumps, bands)
    messages.load(energy.columns(range(k)), energy.least, units)

    bound, is_forward = 0, True
    for _ in range(_MOST_PASSES):
        before, bound = bound, max(bound, messages.sweep(is_forward))
        is_forward = not is_forward
        advance()
        if bound - before < _LEAST_PROGRESS * bound:
            break
    return messages.labels(is_forward), bound * Fraction(2) ** units.exponent * (1 - _MARGIN)


def _diagonals(table: Array) -> tuple[list[int], list[int]]:
    """The offsets of the diagonals that a message needs: as jumps that add up, and as bands."""
    bands = np.union1d(np.subtract(*np.nonzero(table < table.max())), 0).tolist()
    if len(bands) > _FEW_BANDS:
        distances = abs(np.arange(len(table))[:, None] - np.arange(len(table)))
        with np.errstate(over="ignore"):
            linear = np.minimum(distances * table[0, 1], table.max())
        # Where the cost is linear in the distance, the powers of two add up to any other.
        if np.allclose(table, linear, rtol=1e-12, atol=0):
            return [offset for offset in bands if offset.bit_count() == 1], [0]
    return [], bands
