"""Choose a learner and run it."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from .._checks import one_of
from .._progress import reporting
from .._random import Streams
from .._threads import thread_count
from .._typing import Array, GraphLike, LabelsLike, Seed
from ..cuts.multiway import multiway_codes
from ..graph.container import Graph, as_finite_graph
from ..graph.labels import Labels, full_labels, some_labels
from .diffusion import diffusion_scores
from .harmonic import harmonic_scores
from .prediction import Labeling, Prediction, reached_by, written_back
from .randomized_mincut import randomized_mincut_scores
from .spectral import spectral_scores

Learner: TypeAlias = str | Callable[[Graph, dict[Any, Any]], Any]

_SCORERS: dict[str, Callable[[Graph, Labels, np.random.Generator, int], Array]] = {
    "diffusion": diffusion_scores,
    "harmonic": harmonic_scores,
    "randomized_mincut": randomized_mincut_scores,
    "spectral": spectral_scores,
}
LEARNERS = (*_SCORERS, "mincut")
MAX_CLASSES = 10_000
MAX_SCORES = 2_000_000_000


def predict(
    graph: GraphLike,
    labels: LabelsLike,
    *,
    learner: Learner = "diffusion",
    rng: Seed = 0,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> Prediction:
    """Label every vertex from the labels of some. For a bound on the errors, use `certify`.

    Parameters
    ----------
    labels
        A mapping from vertex to class, or one value per vertex with -1, None or NaN for unknown.
    learner
        "diffusion", "harmonic", "mincut", "randomized_mincut" or "spectral". Or a function of
        the `Graph` and a dict of the training labels, which returns a `Prediction`, a class per
        vertex, or a mapping that covers the other vertices.

    Examples
    --------
    >>> path = Graph.from_edges([0, 1, 2], [1, 2, 3], [3, 1, 3])
    >>> predict(path, {0: "cat", 3: "dog"}).labels.tolist()
    ['cat', 'cat', 'dog', 'dog']
    """
    graph = as_finite_graph(graph)
    given = some_labels(graph, labels)
    with reporting("Learning", progress):
        labeling = learn(graph, given, learner, Streams(rng), thread_count(n_jobs))
    return Prediction(**written_back(graph.ids, labeling, given))


def learn(
    graph: Graph, training: Labels, learner: Learner, streams: Streams, n_threads: int
) -> Labeling:
    """Run a learner, which sees `training` and nothing else of the labels."""
    if callable(learner):
        shown = zip(graph.ids_at(training.vertices).tolist(), training.values.tolist(), strict=True)
        return outside_labeling(
            graph, learner(graph, dict(shown)), training, "The learner's result"
        )
    one_of("learner", learner, LEARNERS)
    check_class_count(graph, len(training.classes))
    reached = reached_by(graph, training)
    if learner == "mincut" or len(training.classes) == 1 or not graph.n_edges:
        codes, _ = multiway_codes(graph, training, n_threads)
        codes[~reached] = np.bincount(training.codes).argmax()
        return Labeling.of_codes(graph, codes, training.classes, reached)
    scores = _SCORERS[learner](graph, training, streams.of("learner"), n_threads)
    if learner != "diffusion":
        scores[~reached] = np.bincount(training.codes)
    return Labeling.of_scores(scores, training.classes, reached)


def check_class_count(graph: Graph, k: int) -> None:
    if k > MAX_CLASSES or k * graph.n > MAX_SCORES:
        raise ValueError(
            f"The labels have {k:,} classes, but a graph of {graph.n:,} vertices may have "
            f"{min(MAX_CLASSES, MAX_SCORES // graph.n):,}. Merge the rare ones."
        )


def outside_labeling(graph: Graph, predictions: Any, given: Labels, name: str) -> Labeling:
    """A labeling made elsewhere. Where it is silent on a vertex, `given` may fill in."""
    reached = reached_by(graph, given)
    if not isinstance(predictions, Prediction):
        everyone = full_labels(graph, predictions, name, fallback=given)
        return Labeling.of_codes(graph, everyone.codes, everyone.classes, reached)
    if not np.array_equal(predictions.ids, graph.ids):
        raise ValueError(f"{name} belongs to a graph with other vertices.")
    fields = predictions._codes, predictions.classes, predictions.confidence
    return Labeling(*fields, reached, seen=predictions._seen)
