"""Which base models learn from which features."""

import numpy as np

from ..._typing import Array
from ...features.embedding import Embedding
from ...features.products import times
from ...features.scaling import row_length
from ..folds import Folds
from .base import BaseModel, Scorer
from .linear import logistic, pseudo_labels, ridge, self_training, smoothed
from .network import network
from .stack import Term, fit_stack

_TOTAL_WEIGHT, _PRECISION = 1.5, 3.0  # the prior of the models' weights
# Self-training keeps a score for each vertex, class and run.
_MOST_SCORES = 2**26
_FEWEST_FOR_NETWORK = 20
_NETWORK_COLUMNS = 32


def feature_models(
    embedding: Embedding, degrees: Array, folds: Folds, share: float, rng: np.random.Generator
) -> list[tuple[BaseModel, Term]]:
    """Features that are not trusted start from a weight of 0, and must earn more."""
    models = [_unit(ridge(embedding.own, folds))]
    if embedding.follows_edges:
        models.append(_unit(ridge(embedding.smooth, folds)))
    wide = embedding.wide
    if wide is not None and not isinstance(wide, np.ndarray):
        models.append(_unit(logistic(wide, folds)))
    if wide is not None and len(embedding.own) * folds.k * (folds.count + 1) <= _MOST_SCORES:
        terms = [_term(model, 1 / len(models)) for model in models]
        weights = fit_stack(terms, folds).weights
        chances = pseudo_labels(tuple(models), np.maximum(weights, 0.1), folds)
        models.append(_unit(student := self_training(embedding, chances, folds)))
        if embedding.follows_edges:
            models.append(_unit(smoothed(student, embedding.step, folds)))
    if embedding.step.nnz:
        models.append(_unit(ridge(embedding.hops, folds)))
    has_numbers = embedding.narrow.size or isinstance(wide, np.ndarray)
    if has_numbers and len(folds.truth) >= _FEWEST_FOR_NETWORK:
        models.append(network(_inputs(embedding, degrees), folds, rng))
    return [(model, _term(model, share / len(models))) for model in models]


def _term(model: BaseModel, share: float) -> Term:
    # Holding a label out pushes its score a little the wrong way. A negative weight would turn
    # that into a gain on the examples, and into noise everywhere else.
    return Term(model.held_out, share * _TOTAL_WEIGHT, _PRECISION, least=0)


def _unit(model: BaseModel) -> BaseModel:
    """With scores whose mean square is 1, so that one prior suits every model."""
    if not len(model.held_out):
        return model
    scale = np.float32(model.held_out.shape[1] ** 0.5) / (
        row_length(model.held_out) + np.float32(1e-6)
    )

    def scorer(run: int) -> Scorer:
        return lambda vertices: scale * model.scorer(run)(vertices)

    return BaseModel(scale * model.held_out, scorer)


def _inputs(embedding: Embedding, degrees: Array) -> Array:
    """For the network: a vertex's own features, its neighbours', and its degree."""
    narrow, step = embedding.narrow, embedding.step
    blocks = [narrow]
    if isinstance(embedding.wide, np.ndarray):
        blocks.append(embedding.own * (6 / row_length(embedding.own)))
    tables = [] if embedding.wide is None else [embedding.own]
    if step.nnz:
        nearby = times(step, narrow) / (
            step @ np.ones((len(narrow), 1), np.float32) + np.float32(1e-9)
        )
        blocks += [nearby / (nearby.std(axis=0) + np.float32(1e-6)), degrees[:2].T]
        if embedding.wide is not None:
            tables += [np.hsplit(embedding.hops, 3)[1], embedding.smooth]
    for table in tables:
        blocks.append(table[:, :_NETWORK_COLUMNS] * (2 / row_length(table[:, :_NETWORK_COLUMNS])))
    return np.hstack(blocks)
