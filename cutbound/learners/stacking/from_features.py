"""Which base models learn from which features."""

import numpy as np

from ..._typing import Array
from ...features.embedding import Embedding
from ...features.scaling import row_length
from ..folds import Folds
from .base import BaseModel, Scorer
from .linear import logistic, pseudo_labels, ridge, self_training, smoothed
from .network import network
from .stack import Term, fit_stack

_TOTAL_WEIGHT, _PRECISION = 1.5, 3.0  # the prior of the models' weights
_MOST_SCORES = 2**26  # for self-training, which keeps one for each vertex, class and run
_SIGNIFICANT = 2.5  # deviations, for a model that expects no say
_LEAST_TEACHER_WEIGHT = 0.1
# The examples that the network needs: with numbers, and with words on a graph.
_FEWEST_FOR_NUMBERS, _FEWEST_FOR_WORDS = 20, 900
_NETWORK_COLUMNS = 32  # of each compressed table


def feature_models(
    embedding: Embedding, degrees: Array, folds: Folds, share: float, rng: np.random.Generator
) -> list[tuple[BaseModel, Term]]:
    """The models, which expect this `share` of the say until the labels show otherwise."""
    own, wide = embedding.own, embedding.wide
    has_words = wide is not None and not isinstance(wide, np.ndarray)
    models = []
    if embedding.has_numbers:
        models.append(_unit(ridge(own, folds)))
    if has_words:
        models.append(_unit(logistic(wide, folds)))
    if embedding.smooth.size:
        models.append(_unit(ridge(embedding.smooth, folds)))
    if embedding.is_compressed and len(own) * folds.k * (folds.count + 1) <= _MOST_SCORES:
        teachers = tuple(models)
        weights = fit_stack([_term(model, 1 / len(models)) for model in teachers], folds).weights
        chances = pseudo_labels(teachers, np.maximum(weights, _LEAST_TEACHER_WEIGHT), folds)
        models.append(student := _unit(self_training(embedding, chances, folds)))
        if embedding.smooth.size:
            models.append(_unit(smoothed(student, embedding.step, folds)))
    if embedding.hops.size:
        models.append(_unit(ridge(embedding.hops, folds)))
    fewest = _FEWEST_FOR_NUMBERS if embedding.has_numbers else _FEWEST_FOR_WORDS
    if (embedding.has_numbers or embedding.hops.size) and len(folds.truth) >= fewest:
        models.append(network(_network_inputs(embedding, degrees), folds, rng))
    if not share:
        models = [model for model in models if _beats_chance(model.held_out, folds.truth)]
    return [(model, _term(model, share / len(models))) for model in models]


def _beats_chance(scores: Array, truth: Array) -> bool:
    """Whether the scores of the right classes stand out from the others by more than luck."""
    centred = scores - scores.sum(axis=0) / max(len(scores), 1)
    right = centred[np.arange(len(truth)), truth]
    return bool(right.sum() > _SIGNIFICANT * np.sqrt((right**2).sum()))


def _term(model: BaseModel, share: float) -> Term:
    # Holding a label out pushes its score a little the wrong way. A negative weight would turn
    # that into a gain on the examples, and into noise everywhere else.
    return Term(model.held_out, share * _TOTAL_WEIGHT, _PRECISION, least=0)


def _unit(model: BaseModel) -> BaseModel:
    """The model with scores whose mean square is 1, so that one prior suits every model."""
    if not len(model.held_out):
        return model
    scale = np.float32(model.held_out.shape[1] ** 0.5 / (row_length(model.held_out) + 1e-6))

    def scorer(run: int) -> Scorer:
        return lambda vertices: scale * model.scorer(run)(vertices)

    return BaseModel(scale * model.held_out, scorer)


def _network_inputs(embedding: Embedding, degrees: Array) -> list[Array]:
    """Tables of a vertex's own features, its neighbours', and its degree."""
    tables = [embedding.narrow]
    if embedding.nearby.shape[1] or embedding.hops.size:
        tables += [embedding.nearby, degrees[:2].T]
    if embedding.has_numbers and not embedding.narrow.size:
        tables.append(embedding.own * (6 / row_length(embedding.own)))
    if embedding.is_compressed:
        around = np.hsplit(embedding.hops, 3)[1]
        for table in embedding.own, around, embedding.smooth:
            first = table[:, :_NETWORK_COLUMNS]
            tables.append(first * (2 / row_length(first)))
    return tables
