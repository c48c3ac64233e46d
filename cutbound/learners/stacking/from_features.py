"""Which base models learn from which features."""

import numpy as np

from ..._typing import Array
from ...features.embedding import Embedding
from ...features.scaling import row_length
from ..folds import Folds
from .base import BaseModel, Scorer
from .linear import logistic, pseudo_labels, ridge, self_training
from .network import network
from .stack import Prior, Term, fit_stack

# The models share its mean. Holding a label out pushes its score a little the wrong way, and a
# negative weight would turn that into a gain on the examples, and into noise everywhere else.
_PRIOR = Prior(mean=1.5, precision=3.0, least=0)
_MOST_SCORES = 2**26  # for self-training, which keeps one for each vertex, class and run
_LEAST_TEACHER_WEIGHT = 0.1
# The examples that the network needs: with numbers, and with words on a graph.
_FEWEST_FOR_NUMBERS, _FEWEST_FOR_WORDS = 20, 900
_NETWORK_COLUMNS = 32  # of each compressed table


def feature_models(
    embedding: Embedding, folds: Folds, share: float, rng: np.random.Generator
) -> list[tuple[BaseModel, Prior]]:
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
        terms = [Term(model.held_out, _prior(1 / len(models))) for model in teachers]
        weights = np.maximum(fit_stack(terms, folds).weights, _LEAST_TEACHER_WEIGHT)
        models.append(
            _unit(self_training(embedding, pseudo_labels(teachers, weights, folds), folds))
        )
    if embedding.hops.size:
        models.append(_unit(ridge(embedding.hops, folds)))
    fewest = _FEWEST_FOR_NUMBERS if embedding.has_numbers else _FEWEST_FOR_WORDS
    if (embedding.has_numbers or embedding.hops.size) and len(folds.truth) >= fewest:
        models.append(network(_network_inputs(embedding), folds, rng))
    return [(model, _prior(share / len(models))) for model in models]


def _prior(share: float) -> Prior:
    return _PRIOR._replace(mean=share * _PRIOR.mean)


def _unit(model: BaseModel) -> BaseModel:
    """The model with scores whose mean square is 1, so that one prior suits every model."""
    if not len(model.held_out):
        return model
    scale = np.float32(model.held_out.shape[1] ** 0.5 / (row_length(model.held_out) + 1e-6))

    def scorer(run: int) -> Scorer:
        return lambda vertices: scale * model.scorer(run)(vertices)

    return BaseModel(scale * model.held_out, scorer)


def _network_inputs(embedding: Embedding) -> list[Array]:
    """Tables of a vertex's own features, and of its neighbours'."""
    tables = [embedding.narrow, embedding.nearby]
    if embedding.has_numbers and not embedding.narrow.size:
        tables.append(embedding.own * (6 / row_length(embedding.own)))
    if embedding.is_compressed:
        around = np.hsplit(embedding.hops, 3)[1]
        for table in embedding.own, around, embedding.smooth:
            first = table[:, :_NETWORK_COLUMNS]
            tables.append(first * (2 / row_length(first)))
    return tables
