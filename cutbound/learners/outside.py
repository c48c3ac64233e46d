"""The user's own learners: functions, scikit-learn classifiers, and labelings made elsewhere."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from .._typing import Array
from ..errors import InputError, WrongType
from ..features.table import Features
from ..graph.container import Graph
from ..labels.forms import full_labels, is_mapping
from ..labels.labels import Labels, merged_classes
from .prediction import Labeling, Prediction, reached_by

_RESULT = "The learner's result"


def is_classifier(learner: Any) -> bool:
    return hasattr(learner, "fit") and hasattr(learner, "predict")


def check_classifier(model: Any, features: Features | None) -> None:
    if isinstance(model, type):
        fault = f"must be a classifier, not its class. Pass {model.__name__}()."
        raise WrongType(fault, argument="learner")
    if (tags := _tags(model)) and tags.estimator_type not in (None, "classifier"):
        fault = f"must be a classifier, which {type(model).__name__} is not."
        raise WrongType(fault, argument="learner")
    if features is None:
        raise InputError(f"{type(model).__name__} learns from features.", option="features")


def _tags(model: Any) -> Any:
    """What a scikit-learn estimator says of itself; None for any other model."""
    from sklearn.base import BaseEstimator
    from sklearn.utils import get_tags

    return get_tags(model) if isinstance(model, BaseEstimator) else None


def classifier_labeling(
    graph: Graph, model: Any, features: Features, training: Labels, rng: np.random.Generator
) -> Labeling:
    """Fit a fresh copy of the model to the training rows."""
    from scipy.special import softmax
    from sklearn.base import clone

    model = clone(model, safe=False)
    settings: dict[str, Any] = getattr(model, "get_params", dict)()
    unseeded = [n for n, value in settings.items() if n.endswith("random_state") and value is None]
    if unseeded:
        model.set_params(**dict.fromkeys(unseeded, int(rng.integers(2**31))))
    if hasattr(features.given, "columns") and any(n.endswith("transformers") for n in settings):
        table = features.given  # The model picks its columns by name.
    else:
        takes = tags.input_tags if (tags := _tags(model)) else None
        table = features.matrix(
            keeps_missing=bool(takes and takes.allow_nan), is_dense=bool(takes and not takes.sparse)
        )
    # A model's settings may name classes, so it gets them as they are, if it can take them.
    classes, values = training.classes, training.values
    is_plain = classes.dtype.kind in "biuU" or all(isinstance(c, str) for c in classes.tolist())
    is_plain &= any(n.endswith("class_weight") and isinstance(v, dict) for n, v in settings.items())
    model.fit(
        getattr(table, "iloc", table)[training.vertices], values if is_plain else training.codes
    )

    reached = np.ones(graph.n, bool)
    if hasattr(model, "predict_proba"):
        scores = model.predict_proba(table)
    elif hasattr(model, "decision_function") and "ovo" not in settings.values():
        margins = model.decision_function(table)
        scores = softmax(np.c_[-margins, margins] if margins.ndim == 1 else margins, axis=1)
    else:
        guesses = np.ravel(model.predict(table))
        codes = np.searchsorted(classes, guesses) if is_plain else guesses
        return Labeling.of_codes(graph, codes.astype(np.int32), classes, reached)
    return Labeling.of_table(graph, classes, scores, _RESULT)


def function_labeling(
    graph: Graph, function: Callable[..., Any], features: Features | None, training: Labels
) -> Labeling:
    shown = zip(graph.ids_at(training.vertices).tolist(), training.values.tolist(), strict=True)
    options = {"features": features.given} if features and _takes_features(function) else {}
    return outside_labeling(graph, function(graph, dict(shown), **options), training, _RESULT)


def _takes_features(function: Callable[..., Any]) -> bool:
    try:
        return "features" in inspect.signature(function).parameters
    except ValueError:  # Compiled functions may not say.
        return False


def outside_labeling(graph: Graph, predictions: Any, given: Labels, name: str) -> Labeling:
    """A labeling made elsewhere. Where it is silent on a vertex, `given` may fill in."""
    if isinstance(predictions, Prediction):
        if not np.array_equal(predictions.ids, graph.ids):
            raise InputError(f"{name} belongs to a graph with other vertices.")
        fields = predictions._codes, predictions.classes, predictions.confidence
        table = None if predictions._table is None else predictions.scores
        return Labeling(*fields, reached_by(graph, given), table, predictions._seen)
    if (scored := _as_scores(graph, predictions, given.classes, name)) is not None:
        return Labeling.of_table(graph, *scored, name)
    everyone = full_labels(graph, predictions, name, fallback=given)
    return Labeling.of_codes(graph, everyone.codes, everyone.classes, reached_by(graph, given))


def _as_scores(graph: Graph, result: Any, classes: Array, name: str) -> tuple[Any, Any] | None:
    """The classes and their columns of scores, if `result` is not one class per vertex."""
    k = len(classes)
    if hasattr(result, "columns"):
        names = np.fromiter(result.columns, object)
        if len(merged_classes(classes, names)[0]) > len(names):
            raise WrongType(
                f"{name} is a table without a column for each class. Pass a mapping, such as "
                "dict(zip(nodes, classes)), or a Prediction.from_scores."
            )
        return names, result
    if is_mapping(result) or not hasattr(result, "__len__") or not len(result):
        return None
    result = result.detach().cpu().double().numpy() if _is_float_tensor(result) else result
    if isinstance(result, list) and isinstance(result[0], list | np.ndarray):
        result = np.array(result)
    if not hasattr(result, "ndim") or not isinstance(result, np.ndarray):
        return None
    if result.ndim == 2 and result.shape[1] == k:
        return classes, result
    if result.ndim == 2 and result.shape[1] > 1:
        # A class may be too rare to occur among the training labels, and still have its column.
        if set(classes.tolist()) <= set(range(result.shape[1])):
            return np.arange(result.shape[1]), result
        raise InputError(
            f"{name} has {result.shape[1]:,} columns for {k:,} classes. Name the class of each "
            "column with Prediction.from_scores(graph, classes, scores)."
        )
    is_chance = result.dtype.kind == "f" and ((result >= 0) & (result <= 1)).all()
    if k == 2 and is_chance and not np.isin(result, [0, 1, *filter(np.isreal, classes)]).all():
        return classes, np.c_[1 - result, result]
    return None


def _is_float_tensor(result: Any) -> bool:
    return hasattr(result, "detach") and result.is_floating_point()
