"""Features that every graph has."""

from typing import NamedTuple, Self

import numpy as np

from ..._typing import Array
from ...graph.container import Graph
from ..steps import Steps
from ..walk import neighbor_totals


class Degrees(NamedTuple):
    totals: Array  # each vertex's total weight, as a step counts it; at least 1
    # Three standardised rows: the log degree, the neighbours' mean of it, and whether it is 0.
    features: Array

    @classmethod
    def of(cls, graph: Graph, steps: Steps) -> Self:
        own = np.log1p(graph.blocks.degrees, dtype=np.float32)
        around, totals = neighbor_totals(steps, own, np.ones_like(own))
        totals = np.maximum(totals, 1)
        features = np.array([own, around / totals, own == 0])
        features -= features.mean(axis=1, keepdims=True)
        # The floor and the limits keep a few odd vertices from standing far out.
        features *= 1 / (features.std(axis=1, keepdims=True) + 0.15)
        return cls(totals, np.clip(features, -4, 4, out=features))
