"""Choose the vertices whose labels would settle the most doubt."""

import numpy as np

from .._progress import stage
from .._threads import Team
from .._typing import Array
from ..graph.container import Graph
from ..learners.prediction import Labeling
from ..learners.steps import LocalSteps
from ..learners.walk import Walk

# A batch is filled in steps, so that each pick can make way for those near it.
_STEPS = 6
# Doubt drains to a vertex along walks of this many steps, which each survive with this chance.
_DRAIN_STEPS, _DRAIN_SURVIVAL = 3, 0.8
# A pick settles the doubt of the vertices whose walks soon meet it.
_REACH_STEPS, _REACH_SURVIVAL = 6, 0.9
# Picks are drawn in proportion to a power of their gain: at most this, and less while the classes
# have so few labels that the gains mostly point to hubs.
_GREED = 10
_NONE = np.zeros(0, np.intp)
_LEAST_STRENGTH = 1e-12  # relative to the largest, so that quotients fit 32 bits


def guided_picks(
    graph: Graph,
    labeling: Labeling,
    is_open: Array,
    count: int,
    rng: np.random.Generator,
    n_threads: int = 1,
) -> Array:
    """The `count` open positions whose labels would settle the most doubt around them."""
    doubt = (closeness(labeling, np.arange(graph.n)) * is_open).astype(np.float32)
    is_open = is_open.copy()
    greed = min(_GREED, (np.count_nonzero(~is_open) / len(labeling.classes)) ** 1.5)
    picks = _NONE
    strengths = graph.strengths / (graph.strengths.max() or 1)
    strengths = np.maximum(strengths, _LEAST_STRENGTH).astype(np.float32)
    with Team(n_threads, graph.n_edges + graph.n) as team:
        walk = Walk(LocalSteps(graph, team), team)
        stage("Choosing a batch", _STEPS * _DRAIN_STEPS + (_STEPS - 1) * _REACH_STEPS)
        for step in range(1, _STEPS + 1):
            candidates = np.flatnonzero(is_open)
            gains = np.maximum(_drained(walk, strengths, doubt)[candidates], 1e-30)
            # The largest of these keys are a draw without replacement, by Gumbel's trick.
            keys = greed * np.log(gains) + rng.gumbel(size=len(gains))
            new = best_apart(graph, candidates, keys, count * step // _STEPS - len(picks), picks)
            picks, is_open[new] = np.concatenate([picks, new]), False
            if step < _STEPS and len(new):
                doubt *= 1 - np.minimum(2 * _chance_to_meet(walk, new), 1)
    return picks


def closeness(labeling: Labeling, positions: Array) -> Array:
    """1 less the gap between the two best scores, at each of the positions."""
    if labeling.table is None or len(labeling.classes) < 2:
        return 2 - 2 * labeling.confidence[positions] + 1e-3
    table = labeling.table[positions]
    table.partition(-2, axis=1)
    return 1 - (table[:, -1] - table[:, -2]) / table.sum(axis=1, dtype=float)


def _stepped(walk: Walk, values: Array) -> Array:
    means = np.empty_like(values)
    walk.average(values[:, None], means[:, None])
    return means


def _drained(walk: Walk, strengths: Array, doubt: Array) -> Array:
    """The doubt that flows to each vertex along short walks.

    The walk is reversible, so what flows to a vertex is its strength times a mean.
    """
    gain = doubt
    for _ in range(_DRAIN_STEPS):
        gain = doubt + _DRAIN_SURVIVAL * strengths * _stepped(walk, gain / strengths)
    return gain


def _chance_to_meet(walk: Walk, picks: Array) -> Array:
    chance: Array = np.zeros(walk.n, np.float32)
    chance[picks] = 1
    for _ in range(_REACH_STEPS):
        chance = _REACH_SURVIVAL * _stepped(walk, chance)
        chance[picks] = 1
    return chance


def best_apart(
    graph: Graph, candidates: Array, keys: Array, count: int, picks: Array = _NONE
) -> Array:
    """The candidates with the largest keys. One beside a pick or a better one comes last."""
    size = min(3 * count, len(candidates))
    best = np.argpartition(-keys, size - 1)[:size]
    best = candidates[best[np.argsort(-keys[best], kind="stable")]]
    rank_of = np.full(graph.n, size, np.int32)
    rank_of[best], rank_of[picks] = np.arange(size), -1
    owners = np.repeat(np.arange(size), graph.blocks.degrees[best])
    is_beaten = np.bincount(owners[rank_of[graph.neighbors_of(best)] < owners], minlength=size) > 0
    return best[np.argsort(is_beaten, kind="stable")[:count]]
