"""A vote among minimum cuts under noisy weights (Blum, Lafferty, Rwebangira and Reddy, 2004)."""

import numpy as np

from .._progress import stage
from .._random import Streams
from .._threads import each_result
from .._typing import Array
from ..cuts.flow.pipeline import minimum_cut
from ..cuts.flow.solver import FREE, SINK, SOURCE
from ..graph.container import Graph
from ..graph.edges import Pairs
from ..labels.labels import Labels
from .prediction import nearest_label

_RUNS = 25
_LEAST_SIDE = 0.05


def randomized_mincut_scores(
    graph: Graph, training: Labels, rng: np.random.Generator, n_threads: int
) -> Array:
    """Each class's share of the votes, from cuts of that class against the rest."""
    k, streams = len(training.classes), Streams(rng)

    def source_side(task: tuple[int, int]) -> Array:
        code, run = task
        terminals = np.full(graph.n, FREE, np.int8)
        terminals[training.vertices] = np.where(training.codes == code, SOURCE, SINK)
        weights = graph.weights * streams.of("noise", run).uniform(0.25, 1, graph.n_edges)
        edges = Pairs(graph.tails, graph.heads, weights, weights)
        return minimum_cut(edges, terminals=terminals) == SOURCE

    scores = np.zeros((graph.n, k), np.float32)
    contested = range(k if k > 2 else 1)
    stage("Cutting", _RUNS * len(contested))
    for code in contested:
        tasks = [(code, run) for run in range(_RUNS)]
        votes = np.array(list(each_result(source_side, tasks, n_threads, _RUNS * graph.n_edges)))
        share = votes.mean(axis=1)
        is_balanced = np.minimum(share, 1 - share) >= _LEAST_SIDE
        scores[:, code] = votes[is_balanced if is_balanced.any() else slice(None)].mean(axis=0)
    if k == 2:
        scores[:, 1] = 1 - scores[:, 0]
    else:
        # Against all others together, every class may lose a vertex. This breaks the tie.
        scores[np.arange(graph.n), nearest_label(graph, training)] += 0.5 / _RUNS
    return scores
