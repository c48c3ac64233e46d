"""KONECT's bipartite graphs, which number each of their two sides from 1."""

from typing import IO

import numpy as np

from ...graph.edge_list import EdgeList
from ...graph.values import factorize
from .number_lines import REAL, checked_blocks, edge_columns

_EDGE = rf"\d{{1,18}}[ \t]++\d{{1,18}}(?:[ \t]++{REAL}){{0,2}}"  # then a weight, and a time


def bipartite_edges(text: IO[str]) -> EdgeList:
    blocks = checked_blocks(text, 0, f"{_EDGE}|%.*", "pair of vertex numbers")
    sources, targets, weights = edge_columns(blocks, skipped="%")
    (left, sources), (right, targets) = factorize(sources, "ids"), factorize(targets, "ids")
    ids = [f"left:{number}" for number in left] + [f"right:{number}" for number in right]
    return EdgeList(sources, len(left) + targets, weights, len(ids), np.array(ids, object), False)
