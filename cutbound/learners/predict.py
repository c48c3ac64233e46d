"""Choose a learner and run it."""

from typing import Any

from .._progress import reporting
from .._random import Streams
from .._threads import thread_count
from .._typing import GraphLike, LabelsLike, Seed
from ..errors import InputError
from ..graph.container import as_finite_graph
from ..labels.forms import partial_labels
from ..labels.labels import NO_LABELS, Labels
from .prediction import Prediction, written_back
from .training import Learner, Trainer


def predict(
    graph: GraphLike,
    labels: LabelsLike | None = None,
    *,
    known: LabelsLike | None = None,
    learner: Learner = "diffusion",
    features: Any = None,
    machine_labels: Any = None,
    class_weight: Any = None,
    rng: Seed = 0,
    n_jobs: int | None = None,
    client: Any = None,
    progress: bool | None = None,
) -> Prediction:
    """Label every vertex from the labels of some. For a bound on the errors, use `certify`.

    Parameters
    ----------
    labels
        A mapping from vertex to class, or one value per vertex with -1, None or NaN for unknown.
        The confidences are right only if these vertices were drawn at random.
    known
        Further labels, which may have been chosen in any way. Where both have a vertex, `labels`
        decides.
    learner
        "diffusion", "harmonic", "mincut", "randomized_mincut" or "spectral". Or a scikit-learn
        classifier, of which a copy is fitted to the `features`. Or a function of the `Graph` and
        a dict of the training labels, which returns a class or a row of probabilities per vertex,
        a mapping, or a `Prediction`. Of a list of these, cross-validation chooses one.
    features
        A row per vertex, in the order of ``graph.ids``: an array, a sparse matrix, a tensor or a
        data frame. A pandas frame is matched by its index. Or names of ``graph.columns``.
    machine_labels
        Another model's labels to improve on: whatever `audit` takes as predictions, or the names of
        the columns of ``graph.columns`` with the label and perhaps the confidence. With these,
        `labels` may be left out.
    class_weight
        A mapping from class to a factor on its chance when the label is picked, or "balanced",
        which makes each class count the same however rare it is.
    client
        A Dask ``Client``, or a scheduler's address. Its workers then hold the edges and run the
        default learner's walk, with the same result.

    Returns
    -------
    Prediction
        A class and a confidence for every vertex.

    Examples
    --------
    >>> from cutbound import Graph
    >>> path = Graph.from_edges([0, 1, 2], [1, 2, 3], [3, 1, 3])
    >>> predict(path, {0: "cat", 3: "dog"}).labels.tolist()
    ['cat', 'cat', 'dog', 'dog']
    """
    graph = as_finite_graph(graph)
    drawn = Labels.none() if labels is None else partial_labels(graph, labels)
    chosen = Labels.none() if known is None else partial_labels(graph, known, "known")
    chosen = chosen.subset(~drawn.mask(graph.n)[chosen.vertices])
    given = drawn.joined(chosen)
    if not len(given) and machine_labels is None:
        raise InputError(NO_LABELS)
    with reporting("Learning", progress):
        trainer = Trainer.of(
            graph,
            learner,
            Streams(rng),
            thread_count(n_jobs),
            features=features,
            machine_labels=machine_labels,
            class_weight=class_weight,
            client=client,
        )
        trainer.check_classes(given)
        labeling = trainer.fit(drawn, chosen)
    return Prediction(**written_back(graph, labeling, given))
