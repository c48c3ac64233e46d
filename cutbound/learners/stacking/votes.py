"""Collective classification, by stacked graphical learning (Kou and Cohen, 2007).

A vertex's *votes* are the mean of its neighbours' chances, or of their labels where they have one.
A second, small stack weighs them beside the logits of the first, on the same examples.
"""

from collections.abc import Iterable

import numpy as np

from ..._kernels.learners import softmax
from ..._typing import Array
from ..folds import Folds
from ..steps import new_table
from ..walk import Walk, tiles
from .base import to_chances
from .diffusion import SURVIVAL
from .logits import Shortlist, Table
from .stack import Stack, Term, fit_stack

_ROUNDS = 2
_SHARPNESS = 2.0  # Voters' logits are multiplied by this, as soft votes only repeat the bands.
# The means and the precisions of the priors.
_LOGITS_PRIOR, _VOTES_PRIOR, _SLOPE_PRIOR = (0.9, 10.0), (1.0, 0.1), (0.0, 0.1)


def weigh_votes(
    walk: Walk, folds: Folds, runs: Iterable[tuple[Array, Array]], log_degree: Array
) -> Stack:
    """The weights of the logits, of the votes, and of the votes times the `log_degree`.

    Each run gives its examples followed by their neighbours, and its logits at those vertices.
    """
    own, votes = np.empty((2, len(folds.examples), folds.k), np.float32)
    for run, (vertices, logits) in enumerate(runs):
        is_member = folds.numbers[folds.examples] == run
        examples, (labeled, codes) = folds.held_out(run), folds.training(run)
        own[is_member] = logits[: len(examples)]
        chances = to_chances(logits, sharpness=_SHARPNESS)
        for tile in tiles(folds.k):
            table, width = new_table(walk.n, tile.stop - tile.start), tile.stop - tile.start
            table[vertices, :width] = chances[:, tile]
            table[labeled, :width] = codes[:, None] == np.arange(tile.start, tile.stop)
            votes[is_member, tile] = next(walk.bands(table, [1], examples))[:, :width] / SURVIVAL
    votes -= folds.frequencies
    terms = [
        Term(own, *_LOGITS_PRIOR, least=0.05, baseline=1),
        Term(votes, *_VOTES_PRIOR),
        Term(votes * log_degree[folds.vertices, None], *_SLOPE_PRIOR),
    ]
    return fit_stack(terms, folds)


def voted_chances(table: Table | Shortlist, walk: Walk, stack: Stack, log_degree: Array) -> Array:
    """The probabilities after a few rounds, in each of which the last round's chances vote."""
    logits, chances = table.logits, np.empty_like(table.logits)
    votes, (intercepts, expected) = logits, table.by_column(stack.intercepts)
    offset, weights = 0 * intercepts, np.array([1, 0, 0])
    for turn in range(_ROUNDS + 1):
        sharpness = _SHARPNESS if turn < _ROUNDS else 1
        settings = expected, sharpness * offset, *(sharpness * weights)
        walk.over_rows(softmax.probabilities, logits, votes, log_degree, *settings, chances)
        if turn < _ROUNDS:
            votes, offset, weights = table.votes(chances), intercepts, stack.weights
    return chances
