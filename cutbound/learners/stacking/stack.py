"""The meta-learner: a multinomial logistic regression on the base models' held-out scores.

A base model has one weight for all classes, with a normal prior. So there are only about ten
weights, which a few labels are enough to fit, and Newton's method finds them in a few steps.
Sums go through `einsum`, as BLAS would round differently on another number of threads.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..._typing import Array
from ..folds import Folds
from ..steps import MOST_COLUMNS

FEW_EXAMPLES = 60  # With fewer, the priors quickly grow firmer.
# The log odds that the base models beat one class for everyone, before any evidence. They start in
# the models' favour, and fall with each example of the commonest class, which is then hard to beat.
_ODDS, _PER_EXAMPLE, _LEAST_ODDS = 3.0, 0.3, -8.0
_TOLERANCE = 0.05  # Newton's method ends when a step would gain less, in nats.


class Prior(NamedTuple):
    """What is expected of a base model's weight."""

    mean: float
    precision: float  # the inverse of the variance
    least: float = -np.inf


class Term(NamedTuple):
    held_out: Array  # for each example, the classes' scores from the run that did not see it
    prior: Prior


class Stack(NamedTuple):
    weights: Array  # of each term
    intercepts: Array  # of each class, for vertices drawn at random
    chances: Array  # of each class, for each example


_FREQUENCY_PRIOR = Prior(mean=0.5, precision=3.0, least=0)
_LEAN_PRIOR = Prior(mean=0, precision=8.0, least=0)
_BIAS_PRIOR = Prior(mean=0, precision=4.0)


def fit_stack(terms: Sequence[Term], folds: Folds, *, is_adjustment: bool = False) -> Stack:
    """The most probable weights, or the classes' frequencies if the evidence favours those.

    An adjustment starts from chances that are sensible already, those of a machine or of an earlier
    stack, and so never falls back on the frequencies.
    """
    truth, n_models, intercepts = folds.truth, len(terms), _intercepts(folds, is_adjustment)
    terms = [*terms, *(each.term for each in intercepts)]
    scores = np.array([term.held_out.T for term in terms], np.float32)
    mean, precision, least = np.array([term.prior for term in terms], float).T
    precision *= 1 + (FEW_EXAMPLES / max(len(truth), 1)) ** 2
    weights, log_evidence = most_probable(scores, truth, mean, precision, least)

    baseline = np.array([0] * n_models + [each.baseline for each in intercepts])
    if not is_adjustment and not _is_better(log_evidence, baseline, scores, folds):
        # However poor the scores are, a trace of them still ranks the vertices.
        weights = 0.99 * baseline + 0.01 * weights
    by_class = np.array([each.scores for each in intercepts], np.float32)
    chances, weights = _log_loss(weights, scores, truth)[1].T, weights.astype(np.float32)
    return Stack(weights[:n_models], np.einsum("t,tc->c", weights[n_models:], by_class), chances)


class _Intercept(NamedTuple):
    """A term that is the same at every vertex."""

    term: Term
    scores: Array  # of each class, at a vertex without a label
    baseline: float = 0  # its weight when the stack falls back on the frequencies


def _intercepts(folds: Folds, is_adjustment: bool) -> list[_Intercept]:
    """The log frequencies, any lean of the chosen labels, and in an adjustment a bias per class."""
    is_random, k = folds.is_random[folds.examples], folds.k
    counts = np.tile(folds.counts, (len(is_random), 1))
    counts[np.arange(len(counts)), folds.truth] -= is_random  # An example must not count itself.
    prior = _FREQUENCY_PRIOR._replace(mean=0) if is_adjustment else _FREQUENCY_PRIOR
    intercepts = [_Intercept(Term(np.log(counts), prior), np.log(folds.frequencies), baseline=1)]
    biases = list(np.eye(k)) if is_adjustment and k <= MOST_COLUMNS else []
    if not folds.is_random.all():
        # Chosen labels are in no fair proportion. That holds for the chosen examples themselves,
        # and may have swayed the base models everywhere.
        chosen = np.bincount(folds.codes[~folds.is_random], minlength=k)
        lean = np.log(chosen / folds.frequencies + k)
        intercepts.append(_Intercept(Term(np.outer(~is_random, lean), _LEAN_PRIOR), np.zeros(k), 1))
        biases.append(lean)
    for bias in biases:
        intercepts.append(_Intercept(Term(np.broadcast_to(bias, counts.shape), _BIAS_PRIOR), bias))
    return intercepts


def _is_better(log_evidence: float, baseline: Array, scores: Array, folds: Folds) -> bool:
    """Whether a fitted stack is more probable than the weights of the `baseline`."""
    commonest = np.bincount(folds.truth, folds.is_random[folds.examples], minlength=1).max()
    log_odds = max(_ODDS - _PER_EXAMPLE * commonest, _LEAST_ODDS)
    return bool(log_odds + log_evidence + _log_loss(baseline, scores, folds.truth)[0] > 0)


def most_probable(
    scores: Array, truth: Array, mean: Array, precision: Array, least: Array
) -> tuple[Array, float]:
    """The weights with the highest posterior, and Laplace's approximation of the log evidence.

    `scores` is by term, class and example. The other arrays are the priors' fields.
    """

    def penalised(weights: Array) -> tuple[float, Array]:
        loss, chances = _log_loss(weights, scores, truth)
        return loss + precision @ (weights - mean) ** 2 / 2, chances

    weights = np.maximum(mean, least)
    loss, chances = penalised(weights)
    while True:
        slope, curvature = _derivatives(scores, truth, chances)
        slope += precision * (weights - mean)
        curvature += np.diag(precision)
        is_free = (weights > least) | (slope < 0)
        step = np.zeros(len(weights))
        step[is_free] = -np.linalg.solve(curvature[is_free][:, is_free], slope[is_free])
        while -slope @ step > _TOLERANCE:
            trial = np.maximum(weights + step, least)
            trial_loss, trial_chances = penalised(trial)
            if trial_loss < loss:
                weights, loss, chances = trial, trial_loss, trial_chances
                break
            step /= 2
        else:
            occam = np.linalg.slogdet((curvature / precision)[is_free][:, is_free])[1] / 2
            return weights, -loss - occam


def _derivatives(scores: Array, truth: Array, chances: Array) -> tuple[Array, Array]:
    """The gradient and the Hessian of the loss. Centring the scores keeps rounding errors small."""
    centred = scores - np.einsum("tce,ce->te", scores, chances)[:, None]
    gradient = -centred[:, truth, np.arange(len(truth))].sum(axis=1, dtype=float)
    flat = (centred * np.sqrt(chances)).reshape(len(scores), -1)
    return gradient, np.einsum("ti,ui->tu", flat, flat).astype(float)


def _log_loss(weights: Array, scores: Array, truth: Array) -> tuple[float, Array]:
    """The loss on the examples, and the chances by class and example."""
    logits = np.einsum("t,tce->ce", weights.astype(np.float32), scores)
    logits -= logits.max(axis=0)
    # The floor keeps the numbers from becoming subnormal, which is slow.
    chances = np.exp(np.maximum(logits, -40))
    totals = chances.sum(axis=0)
    loss = (np.log(totals) - logits[truth, np.arange(len(truth))]).sum(dtype=float)
    return loss, chances / totals
