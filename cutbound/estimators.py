"""A scikit-learn classifier that certifies the labels that it spreads."""

import warnings
from typing import Any, Self

import numpy as np
import scipy.sparse as sp

from .errors import InputError

try:
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.utils import check_random_state
    from sklearn.utils.multiclass import type_of_target
    from sklearn.utils.validation import check_is_fitted, validate_data
except ImportError as error:
    raise ImportError(
        'The estimator needs scikit-learn 1.6 or later: install the extra "cutbound[sklearn]".'
    ) from error

from ._checks import one_of, probability, whole_number
from ._random import recordable_seed
from ._threads import thread_count
from ._typing import Array
from .certificates.certificate import Certificate
from .certificates.certify import certify
from .certificates.methods import METHODS
from .graph.container import Graph
from .graph.sparse import checked_coo
from .labels.arrays import doubt_of_minus_one
from .labels.labels import Labels
from .learners.training import Learner, uses_features
from .neighbors.knn import NeighborSearch

__all__ = ["CertifiedClassifier"]


class CertifiedClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Label the points whose `y` is -1, as ``LabelSpreading`` does, and bound the errors.

    The bound covers `transduction_` at the unlabelled points given to `fit`, and no others: never
    the results of `predict`. The labelled points must be a uniform random sample of the rows.

    Parameters
    ----------
    kernel
        "knn" builds `knn_graph` from `X`, and also gives `X` to the learner as features. With
        "precomputed", `X` is an adjacency matrix, dense or sparse; to predict, it has a row per
        new point and a column per fitted one.
    n_neighbors, metric, exact_neighbors
        The `k`, `metric` and `exact` of `knn_graph`. With ``metric="precomputed"``, `X` holds the
        distances between the points.
    delta, method, learner, refit, n_classes, assume_random, predates_draw, n_jobs
        As for `certify`.
    random_state
        The `rng` of `certify`. As in scikit-learn, None draws from NumPy's global generator.

    Attributes
    ----------
    classes_
        The classes, sorted.
    transduction_, label_distributions_
        Each fitted point's class, and its score for every class.
    certificate_
        The `Certificate`, or None if every point was labelled.

    Examples
    --------
    >>> model = CertifiedClassifier(n_neighbors=1).fit([[0], [1], [5], [6]], [3, 3, 7, 7])
    >>> model.predict([[4]]).tolist(), model.certificate_
    ([7], None)
    """

    def __init__(
        self,
        kernel: str = "knn",
        *,
        n_neighbors: int = 10,
        metric: str = "euclidean",
        exact_neighbors: bool = False,
        delta: float = 0.05,
        method: str = "holdout",
        learner: Learner | None = None,
        refit: bool = False,
        n_classes: int | None = None,
        assume_random: bool = False,
        predates_draw: bool = False,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.kernel = kernel
        self.n_neighbors = n_neighbors
        self.metric = metric
        self.exact_neighbors = exact_neighbors
        self.delta = delta
        self.method = method
        self.learner = learner
        self.refit = refit
        self.n_classes = n_classes
        self.assume_random = assume_random
        self.predates_draw = predates_draw
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any, features: Any = None) -> Self:
        """Label and certify the rows of `X` whose `y` is -1.

        `features` are as for `certify`, with a row per row of `X`. They take the place of `X` for
        the learner, but not for the graph.
        """
        one_of("kernel", self.kernel, ("knn", "precomputed"))
        one_of("method", self.method, METHODS)
        probability("delta", self.delta)
        k = whole_number("n_neighbors", self.n_neighbors, least=1)
        state, n_threads = self.random_state, thread_count(self.n_jobs)
        seed = recordable_seed(check_random_state(None) if state is None else state, "random_state")
        X, y = validate_data(self, _safe(X), y, accept_sparse="csr")
        labeled = _labeled_rows(y)
        if (kind := type_of_target(y[labeled], "y", raise_unknown=True)) == "continuous":
            raise InputError(f"Unknown label type: {kind}. y must hold classes.")
        self._search = None
        if hasattr(features, "iloc"):
            features = features.reset_index(drop=True)  # The rows of X have no ids to match.
        if self.kernel == "knn":
            learner = METHODS[self.method].default_learner if self.learner is None else self.learner
            if features is None and learner is not None and uses_features(learner):
                features = None if self.metric == "precomputed" else X
            self._search = NeighborSearch(
                X, k, metric=self.metric, exact=self.exact_neighbors, rng=seed, n_jobs=n_threads
            )
        else:
            _check_weights(X)
            X = Graph(X)

        self.classes_, codes = np.unique(y[labeled], return_inverse=True)
        self.certificate_: Certificate | None = None
        if len(labeled) == len(y):
            self.transduction_ = y.copy()
            self.label_distributions_ = 1.0 * (codes[:, None] == np.arange(len(self.classes_)))
            return self
        graph = X if self._search is None else self._search.graph()
        self.certificate_ = certify(
            graph,
            dict(zip(labeled.tolist(), y[labeled].tolist(), strict=True)),
            delta=self.delta,
            method=self.method,
            learner=self.learner,
            features=features,
            refit=self.refit,
            assume_random=self.assume_random,
            predates_draw=self.predates_draw,
            n_classes=self.n_classes,
            rng=seed,
            n_jobs=n_threads,
        )
        # A learner of the user's own may name classes that no label has.
        self.classes_ = self.certificate_.classes.astype(y.dtype.type)
        self.transduction_ = self.certificate_.labels.astype(self.classes_.dtype)
        self.label_distributions_ = self.certificate_.scores
        return self

    def predict_proba(self, X: Any) -> Array:
        """Each new point's chances, from those of its fitted neighbours. Not certified."""
        check_is_fitted(self)
        X = validate_data(self, _safe(X), accept_sparse="csr", reset=False)
        scores = self.label_distributions_
        if self._search is None:
            _check_weights(X)
            votes = X @ scores
        else:
            neighbors, weights = self._search.weighted_neighbors(X)
            starts = np.arange(0, weights.size + 1, weights.shape[1])
            arcs = (weights.ravel(), neighbors.ravel(), starts)
            votes = sp.csr_array(arcs, shape=(len(weights), len(scores))) @ scores
        votes[~votes.any(axis=1)] = scores.mean(axis=0)
        return votes / votes.sum(axis=1, keepdims=True)

    def predict(self, X: Any) -> Array:
        """The class that each new point's fitted neighbours vote for. Not certified."""
        codes = self.predict_proba(X).argmax(axis=1)
        return self.classes_[codes]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        is_pairwise = "precomputed" in (self.kernel, self.metric)
        tags.input_tags.pairwise = tags.input_tags.positive_only = is_pairwise
        # The checks pass dot products as the adjacency, and those do not measure nearness.
        tags.classifier_tags.poor_score = self.kernel == "precomputed"
        return tags


def _check_weights(X: Any) -> None:
    if X.min() < 0:
        raise InputError("Negative values in data passed as X, which must hold edge weights.")


def _safe(X: Any) -> Any:
    """SciPy trusts the indices of a sparse matrix, so a damaged one could crash it."""
    return checked_coo(X) if hasattr(X, "tocoo") and X.ndim == 2 else X


def _labeled_rows(y: Array) -> Array:
    """The rows that have a class. Where -1 is plainly a class itself, that is all of them."""
    # Beside text, -1 often turns into text. Where the number survives, "-1" is a class.
    is_text = y.dtype.kind == "U" or (y.dtype.kind == "O" and -1 not in y)
    labeled = np.flatnonzero(y != ("-1" if is_text else -1))
    if not len(labeled):
        raise InputError("No point has a label: y is -1 throughout.")
    if len(labeled) < len(y) and (y[labeled] == y[labeled[0]]).all():
        # Reading the classes -1 and +1 as one class would give a small and false bound.
        warnings.warn(
            f"y holds only -1 and {y[labeled[0]]}, so -1 is read as a class and nothing is "
            "certified. For -1 to mean unlabelled, label points of at least two classes.",
            stacklevel=3,
        )
        return np.arange(len(y))
    given, n_marked = Labels.of(labeled, y[labeled]), len(y) - len(labeled)
    if n_marked and (doubt := doubt_of_minus_one(given, n_marked, has_blanks=False)):
        raise InputError(
            f"y holds -1 beside {doubt}, so either -1 or 0 may mean unlabelled. Give the two "
            "classes other codes, such as 1 and 2, and mark the unlabelled points with -1."
        )
    return labeled
