"""The meta-learner: a multinomial logistic regression on the base models' held-out scores.

A base model has one weight for all classes, so a few labels are enough to fit it. A covariate, such
as a vertex's degree, has a weight for each class. All weights have normal priors.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..._typing import Array
from ..folds import Folds

# The precision of a prior is the inverse of its variance.
_FREQUENCY_PRIOR = 0.5, 3.0  # the mean and the precision of the log frequencies' weight
_CLASS_PRECISION = 2.0  # for each class: of the intercepts, and of the covariates' weights
FEW_EXAMPLES = 60  # With fewer, the precisions grow quickly.
# The log odds of the fitted weights against the baseline, before any evidence. They fall with each
# example by which the commonest class outnumbers all others, as it is then hard to beat.
_ODDS, _PER_LEAD, _LEAST_ODDS = 3.0, 0.5, -13.0
_TOLERANCE = 1e-3


class Term(NamedTuple):
    """A base model's scores, each from the run that did not see the example, and its prior."""

    held_out: Array  # a row per example and a column per class
    mean: float  # of its weight
    precision: float
    least: float = -np.inf  # weight
    baseline: float = 0  # its weight until the labels show that a fitted stack is better


class Stack(NamedTuple):
    weights: Array  # of each term
    intercepts: Array  # for vertices drawn at random
    by_class: Array  # a row of weights for each covariate
    chances: Array  # of each class, for each example


def fit_stack(terms: Sequence[Term], folds: Folds, covariates: Array | None = None) -> Stack:
    """The most probable weights, averaged with a baseline by the evidence for each.

    That average keeps a handful of labels from following noise. Unless a term has a baseline of its
    own, the baseline is the classes' frequencies. `covariates` has a row per example.
    """
    k, truth, is_random = folds.k, folds.truth, folds.is_random[folds.examples]
    terms = [*terms, _frequencies(folds, is_baseline=not any(term.baseline for term in terms))]
    scores = np.array([term.held_out.T for term in terms], np.float32)
    # Chosen labels get a second intercept, as their classes are in no fair proportion.
    others = [] if covariates is None else list(covariates.T)
    inputs = np.array([np.ones(len(truth)), ~is_random, *others], np.float32)
    priors = [*(term[1:] for term in terms), (0, k * _CLASS_PRECISION, -np.inf, 0)]
    repeats = [1] * len(terms) + [k * len(inputs)]
    mean, precision, least, baseline = np.repeat(priors, repeats, axis=0).T
    precision *= 1 + (FEW_EXAMPLES / max(len(truth), 1)) ** 2

    best, log_evidence = _most_probable(scores, inputs, truth, mean, precision, least)
    log_factor = log_evidence + log_loss(baseline, scores, inputs, truth)[0]
    trust = _posterior(log_factor, truth[is_random])
    weights = (baseline + trust * (best - baseline)).astype(np.float32)
    shared, by_class = weights[: len(terms)], weights[len(terms) :].reshape(-1, k)
    intercepts = by_class[0] + shared[-1] * np.log(folds.frequencies)
    chances = log_loss(weights, scores, inputs, truth)[2].T
    return Stack(shared[:-1], intercepts, by_class[2:], chances)


def _frequencies(folds: Folds, is_baseline: bool) -> Term:
    """The log frequencies of the classes, without each example's own label."""
    counts = np.tile(folds.counts, (len(folds.truth), 1))
    counts[np.arange(len(counts)), folds.truth] -= folds.is_random[folds.examples]
    mean, precision = _FREQUENCY_PRIOR
    return Term(np.log(counts), mean * is_baseline, precision, least=0, baseline=is_baseline)


def _posterior(log_factor: float, truth: Array) -> float:
    """The chance that the fitted weights beat the baseline, given their log Bayes factor."""
    lead = 2 * np.bincount(truth, minlength=1).max() - len(truth)
    log_odds = log_factor + np.clip(_ODDS - _PER_LEAD * lead, _LEAST_ODDS, _ODDS)
    # However poor the scores are, a trace of them still ranks the vertices.
    return max(float(1 + np.tanh(log_odds / 2)) / 2, 0.01)


def _most_probable(
    scores: Array, inputs: Array, truth: Array, mean: Array, precision: Array, least: Array
) -> tuple[Array, float]:
    """The weights with the least `log_loss` and penalty, and the log of the model's evidence.

    That is Laplace's approximation, with only the diagonal of the terms' curvature.
    """
    from scipy.optimize import Bounds, minimize

    # Scaling each weight by its rough curvature cuts the iterations severalfold.
    k = scores.shape[1]
    spread = scores.var(axis=1).sum(axis=1), np.repeat((inputs**2).sum(axis=1) / k, k)
    scale = 1 / np.sqrt(0.5 * np.concatenate(spread) + precision)

    def penalised(point: Array) -> tuple[float, Array]:
        shift = scale * point
        loss, gradient, _ = log_loss(mean + shift, scores, inputs, truth)
        return loss + 0.5 * precision @ shift**2, scale * (gradient + precision * shift)

    best = minimize(
        penalised,
        np.zeros(len(mean)),
        jac=True,
        method="L-BFGS-B",
        bounds=Bounds((least - mean) / scale, np.inf),
        options={"ftol": _TOLERANCE, "maxiter": 60},
    )
    # Rounding must not lift a weight off its bound, as a model of weight 0 is never run.
    weights = mean + scale * best.x
    occam = 0.5 * np.log(scale**2 * precision)[: len(scores)].sum()
    return np.where(weights < least + 1e-9, least, weights), occam - best.fun


def log_loss(
    weights: Array, scores: Array, inputs: Array, truth: Array
) -> tuple[float, Array, Array]:
    """The loss, its gradient, and the chances by class and example.

    `scores` is by term, class and example, and `inputs` by covariate and example. `weights` has
    those of the terms, and then a row for each covariate.
    """
    n_terms, k, count = scores.shape
    weights, scores = weights.astype(np.float32), scores.reshape(n_terms, k * count)
    logits = (weights[:n_terms] @ scores).reshape(k, count)
    logits += weights[n_terms:].reshape(-1, k).T @ inputs
    logits -= logits.max(axis=0)
    right = truth, np.arange(count)
    # The floor keeps the numbers from becoming subnormal, which is slow.
    chances = np.exp(np.maximum(logits, -40))
    totals = chances.sum(axis=0)
    chances /= totals
    loss = (np.log(totals) - logits[right]).sum(dtype=float)
    residuals = chances.copy()
    residuals[right] -= 1
    return loss, np.append(scores @ residuals.ravel(), inputs @ residuals.T), chances
