"""A binary tree of nested clusters over a graph's vertices. It depends on the graph alone."""

import math
from typing import NamedTuple

import numpy as np

from .._kernels.graph.quotient import quotient
from .._kernels.orders import roughly_falling, stable_order
from .._kernels.trees.agglomeration import best_neighbors, merge
from .._kernels.trees.tree_labeling import leaf_counts
from .._progress import advance, stage
from .._typing import Array
from ..graph.container import Graph
from ..graph.structure import Adjacency

_LARGE_ROUND = 5_000_000  # arcs


class ClusterTree(NamedTuple):
    """The leaves are 0..n-1, and row i describes node n + i."""

    children: Array
    attachments: Array  # the share of the lighter child's volume that leads to the other


def cluster_tree(graph: Graph) -> ClusterTree:
    """Merge clusters with their most similar neighbours, in rounds, until one is left."""
    n, adjacency = graph.n, graph.adjacency
    children, attachments = np.zeros((n - 1, 2), np.int32), np.zeros(n - 1)
    volumes, nodes = graph.strengths.astype(np.float64), np.arange(n, dtype=np.int32)
    stage("Clustering", graph.n_edges)
    while len(adjacency.neighbors):
        best, similarity = best_neighbors(*adjacency, volumes)
        # Small rounds make a slightly better tree, and large ones a faster one.
        size = len(adjacency.neighbors) / _LARGE_ROUND
        share, most_growth = min(0.4 + size, 0.9), min(1.1 + size / 2, 2.5)
        order = roughly_falling(similarity)[: math.ceil(share * np.count_nonzero(best >= 0))]
        done, n_arcs = n - len(nodes), len(adjacency.neighbors)
        groups, volumes, nodes = merge(
            *adjacency,
            order,
            best,
            similarity,
            volumes,
            nodes,
            children[done:],
            attachments[done:],
            n + done,
            most_growth,
        )
        adjacency = Adjacency(*quotient(*adjacency, groups, len(nodes)))
        advance((n_arcs - len(adjacency.neighbors)) // 2)

    # Whole components join one by one, from the smallest.
    done = n - len(nodes)
    nodes = nodes[stable_order(leaf_counts(children)[nodes])]
    children[done:, 0] = np.append(nodes[:1], np.arange(n + done, 2 * n - 2))[: len(nodes) - 1]
    children[done:, 1] = nodes[1:]
    return ClusterTree(children, attachments)
