"""Collective classification, by stacked graphical learning (Kou and Cohen, 2007).

A vertex's *votes* are the mean of its neighbours' chances, or of their labels where they have one.
A second, small stack weighs them beside the logits of the first, on the same examples.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

import numpy as np

from ..._kernels.features.products import product
from ..._kernels.learners import softmax
from ..._typing import Array
from ...graph.blocks import rows_at, starts_of
from ...graph.container import Graph
from ..folds import Folds
from ..walk import Walk
from .base import one_hot, to_chances
from .logits import Shortlist, Table
from .stack import Prior, Stack, Term, fit_stack

_ROUNDS = 2
_SHARPNESS = 2.0  # Voters' logits are multiplied by this, as soft votes only repeat the bands.
_LOGITS_PRIOR = Prior(mean=0.9, precision=30.0, least=0.05)
# Its mean is a multiple of the bands' mean weight, so votes count little where the edges do.
_VOTES_PRIOR = Prior(mean=10.0, precision=0.07)


class Neighborhood(NamedTuple):
    """Some vertices and their arcs, as a sparse matrix that takes means over their neighbours."""

    vertices: Array  # they and their neighbours, rising
    own: Array  # the places of the former
    starts: Array  # of each one's arcs
    heads: Array  # of each arc, as a place among `vertices`
    shares: Array  # of each arc in the weight of its tail

    @classmethod
    def of(cls, graph: Graph, rising: Array) -> Self:
        degrees, heads, weights = graph.blocks.degrees[rising], [], []
        for block, members in graph.blocks.holding(rising):
            rows = members - block.first
            heads.append(block.neighbors_of(members))
            weights.append(np.ones(len(heads[-1])))
            if len(block.weights):
                is_listed = np.repeat(block.is_weighted[rows], block.degrees[rows])
                lengths = block.degrees * block.is_weighted
                weights[-1][is_listed] = rows_at(block.weights, lengths, rows)
        vertices, places = np.unique(np.concatenate([rising, *heads]), return_inverse=True)
        tails, shares = np.repeat(np.arange(len(rising)), degrees), np.concatenate(weights)
        shares /= np.bincount(tails, shares)[tails]
        own, others = places[: len(rising)], places[len(rising) :].astype(np.int32)
        return cls(vertices, own, starts_of(degrees), others, shares.astype(np.float32))

    def means(self, table: Array) -> Array:
        """From a row for each of `vertices`."""
        if not len(self.heads):
            return np.zeros_like(table)
        return product(self.starts, self.heads, self.shares, table)


def weigh_votes(
    walk: Walk,
    folds: Folds,
    neighborhoods: Sequence[Neighborhood],
    logits_by_run: Iterable[Array],
    band_weights: Array,
) -> Stack:
    """The second stack. Each run has the neighbourhood of its examples, and its logits there."""
    own, votes = np.empty((2, len(folds.examples), folds.k), np.float32)
    for run, (around, logits) in enumerate(zip(neighborhoods, logits_by_run, strict=True)):
        chances, (labeled, codes) = to_chances(logits, _SHARPNESS), folds.training(run)
        places = np.searchsorted(labeled, around.vertices).clip(max=len(labeled) - 1)
        is_labeled = labeled[places] == around.vertices
        chances[is_labeled] = one_hot(codes[places[is_labeled]], folds.k)
        is_member = folds.numbers[folds.examples] == run
        own[is_member], votes[is_member] = logits[around.own], around.means(chances)
    surplus = (votes - folds.frequencies) * _strengths(walk)[folds.vertices, None]
    prior = _VOTES_PRIOR._replace(mean=_VOTES_PRIOR.mean * band_weights.mean())
    return fit_stack([Term(own, _LOGITS_PRIOR), Term(surplus, prior)], folds, is_adjustment=True)


def voted_chances(table: Table | Shortlist, walk: Walk, stack: Stack, reached: Array) -> Array:
    """The probabilities after a few rounds, in each of which the last round's chances vote."""
    chances = to_chances(table.logits, _SHARPNESS)
    # Where no label reaches, neighbours would only talk each other into a guess.
    strengths = _strengths(walk) * reached
    for sharpness in [*[_SHARPNESS] * (_ROUNDS - 1), 1]:
        expected = table.vote(walk, chances)
        weights = sharpness * table.by_column(stack.intercepts), *(sharpness * stack.weights)
        walk.over_rows(softmax.add_votes, chances, expected, table.logits, strengths, *weights)
    return chances


def _strengths(walk: Walk) -> Array:
    """How much each vertex's votes count: less, if it has fewer neighbours than most."""
    return np.sqrt(np.minimum(walk.degrees / np.float32(walk.degrees.mean(dtype=float)), 1))
