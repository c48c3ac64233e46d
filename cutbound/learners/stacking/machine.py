"""A machine's labels as base models: its own chances, and what the true labels say of them."""

import numpy as np

from ..._typing import Array
from ...labels.labels import merged_classes
from ...labels.predictions import MachineLabels
from ..folds import Folds
from .base import BaseModel, Scorer, cross_validated
from .stack import Term

_LEAST_CHANCE = 1e-4  # No machine is taken to be surer than this allows.
_UNSTATED_CONFIDENCE = 0.8
_PSEUDO_COUNT = 3.0
_PRECISION = 0.3


def machine_models(machine: MachineLabels, n: int, folds: Folds) -> list[tuple[BaseModel, Term]]:
    """Until labels show otherwise, the stack gives back the machine's own labels and chances."""
    k, columns = folds.k, merged_classes(folds.classes, machine.labels.classes)[2]
    # Where the machine is silent, its guess is the extra class k, which scores nothing.
    guesses = np.append(columns, np.intp(k))[machine.labels.per_vertex(n)]
    stated = np.full(n, _UNSTATED_CONFIDENCE) if machine.confidence is None else machine.confidence
    # The machine's label must stay the likeliest, however unsure it is.
    confidence = stated.clip(1.01 / k, 1 - _LEAST_CHANCE)
    # Confidences come on all sorts of scales, and their ranks are the same on each.
    ordered = np.sort(stated)
    ranks = (np.searchsorted(ordered, stated) + np.searchsorted(ordered, stated, "right")) / n - 1

    def on_the_guess(values: Array) -> BaseModel:
        def scores(vertices: Array | slice) -> Array:
            own = guesses[vertices]
            table = np.zeros((len(own), k + 1), np.float32)
            table[np.arange(len(own)), own] = values[vertices]
            return table[:, :k]

        return cross_validated(folds, lambda _: scores)

    if machine.scores is None:
        as_stated = on_the_guess(np.log((k - 1) * confidence / (1 - confidence)))
    else:
        as_stated = _log_scores(machine.scores, columns, folds)
    by_guess, by_rank = on_the_guess(np.ones(n)), on_the_guess(ranks)
    confusions = _confusions(guesses, folds)
    return [
        (as_stated, Term(as_stated.held_out, 1, 10 * _PRECISION, least=0, baseline=1)),
        (by_guess, Term(by_guess.held_out, 0, _PRECISION)),
        (by_rank, Term(by_rank.held_out, 0, _PRECISION, least=0)),
        (confusions, Term(confusions.held_out, 0, _PRECISION, least=0)),
    ]


def _log_scores(scores: Array, columns: Array, folds: Folds) -> BaseModel:
    def logs(vertices: Array | slice) -> Array:
        own = scores[vertices]
        table = np.zeros((len(own), folds.k), np.float32)
        table[:, columns] = own
        return np.log(table + np.float32(_LEAST_CHANCE / folds.k))

    return cross_validated(folds, lambda _: logs)


def _confusions(guesses: Array, folds: Folds) -> BaseModel:
    """The confusion matrix, which calibrates the machine class by class.

    A class scores the log of the labels that it has among the vertices with the same guess, over
    those that it would have if the machine were equally good at all classes.
    """
    k = folds.k

    def fit(run: int) -> Scorer:
        vertices, codes = folds.training(run)
        seen = np.zeros((k + 1, k), np.float32)
        np.add.at(seen, (guesses[vertices], codes), 1)
        accuracy = (seen.trace() + 1) / (seen[:k].sum() + 2)
        shares = np.full_like(seen, (1 - accuracy) / (k - 1))
        np.fill_diagonal(shares, accuracy)
        shares[k] = 1 / k
        expected = shares * seen.sum(axis=1, keepdims=True)
        ratios = np.log((seen + _PSEUDO_COUNT) / (expected + _PSEUDO_COUNT))
        return lambda own: ratios[guesses[own]]

    return cross_validated(folds, fit)
