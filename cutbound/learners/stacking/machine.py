"""A machine's labels as base models: its own chances, and what the true labels say of them."""

import numpy as np

from ..._typing import Array
from ...labels.labels import merged_classes
from ...labels.predictions import MachineLabels
from ..folds import Folds
from .base import BaseModel, cross_validated
from .counting import by_category
from .stack import Prior

_LEAST_CHANCE = 1e-4  # No machine is taken to be surer than this allows.
_UNSTATED_CONFIDENCE = 0.8
_STATED_PRIOR = Prior(mean=1, precision=3.0, least=0)
_CORRECTION_PRIOR = Prior(mean=0, precision=0.3)


def machine_models(machine: MachineLabels, n: int, folds: Folds) -> list[tuple[BaseModel, Prior]]:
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

    if machine.scores is None:
        as_stated = _on_one_class(guesses, np.log((k - 1) * confidence / (1 - confidence)), folds)
    else:
        as_stated = _log_scores(machine.scores, columns, folds)
    positive = _CORRECTION_PRIOR._replace(least=0)
    return [
        (as_stated, _STATED_PRIOR),
        (_on_one_class(guesses, np.ones(n), folds), _CORRECTION_PRIOR),
        (_on_one_class(guesses, ranks, folds), positive),
        (by_category(lambda _: guesses, k, folds), positive),  # the confusion matrix
    ]


def _on_one_class(codes: Array, values: Array, folds: Folds) -> BaseModel:
    """At each vertex, the class of its code scores its value, and the others score 0."""

    def scores(vertices: Array | slice) -> Array:
        own = codes[vertices]
        table = np.zeros((len(own), folds.k + 1), np.float32)
        table[np.arange(len(own)), own] = values[vertices]
        return table[:, :-1]

    return cross_validated(folds, lambda _: scores)


def _log_scores(scores: Array, columns: Array, folds: Folds) -> BaseModel:
    def logs(vertices: Array | slice) -> Array:
        own = scores[vertices]
        table = np.zeros((len(own), folds.k), np.float32)
        table[:, columns] = own
        return np.log(table + np.float32(_LEAST_CHANCE / folds.k))

    return cross_validated(folds, lambda _: logs)
