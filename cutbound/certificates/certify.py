"""The main job: label a graph, and bound the errors."""

from typing import Any

from .._checks import one_of, probability
from .._progress import reporting
from .._random import Streams, recordable_seed
from .._threads import thread_count
from .._typing import GraphLike, LabelsLike, Seed
from ..errors import InputError
from ..graph.container import Graph, as_finite_graph
from ..graph.edges import check_fits
from ..labels.forms import check_minus_one
from ..labels.sample import Sample
from ..learners.outside import outside_labeling
from ..learners.training import Learner, Trainer
from .certificate import Certificate
from .evidence import Inputs
from .methods import METHODS
from .run import Run, described, features_digest
from .screen import reason_to_withhold


def certify(
    graph: GraphLike,
    labels: LabelsLike,
    *,
    delta: float = 0.05,
    method: str = "holdout",
    learner: Learner | None = None,
    features: Any = None,
    machine_labels: Any = None,
    class_weight: Any = None,
    predictions: LabelsLike | None = None,
    refit: bool = False,
    known: LabelsLike | None = None,
    n_classes: int | None = None,
    as_published: bool = False,
    assume_random: bool = False,
    predates_draw: bool = False,
    rng: Seed = 0,
    n_jobs: int | None = None,
    client: Any = None,
    progress: bool | None = None,
) -> Certificate:
    """Label every vertex, and bound the share of those labels that is wrong.

    The bound fails with probability at most `delta`, if the labelled vertices were drawn
    uniformly at random, and every argument was fixed without looking at their labels. To take the
    best of J calls, pass ``delta / J``. Labels that are plainly not random get the bound 1.

    Parameters
    ----------
    labels
        A `Sheet`; a mapping from vertex to class, with None for a vertex that was drawn and
        skipped; or one value per vertex, with -1, None or NaN for those that were not drawn.
    delta
        The chance that the bound may fail.
    method
        "holdout" checks a learner on labels that it has not seen, and is the tightest. "tree"
        and "cut" train on all labels and cover every labeling at once.
    learner
        As for `predict`. The default is "diffusion", or "mincut" under "cut". The tree method
        finds its own labeling, and certifies a learner's like `predictions`.
    features, class_weight
        As for `predict`. The features must have been fixed before the sample was drawn.
    machine_labels
        A model's labels to improve on: the names of the graph's columns that hold them and their
        confidences, a file, or what `audit` takes as predictions. They too must predate the draw.
    predictions
        A labeling from anywhere, even one trained on `labels`, to return and certify. Wherever
        it differs from the method's own, it counts as wrong; "cut" bounds it directly.
    refit
        Train the learner again on all labels, and certify the result like `predictions`.
    known
        Labels that are not random, chosen without looking at the random ones. They only train.
        Leave their vertices out of the draw: one that is in both can only raise the bound.
    n_classes
        For "tree" and "cut": at most this many classes exist in the whole graph. Never count it
        from the sample. Without it the bound pays for naming the classes seen.
    as_published
        For "cut": give exactly the published bound. By default it takes the least of several
        valid counts of labelings.
    assume_random
        Vouch for the draw, and skip the tests that it looks uniform.
    predates_draw
        Vouch that the features and the machine labels were fixed before the draw. Without this,
        a column that reproduces the drawn labels gets no bound.
    client
        As for `predict`.

    Returns
    -------
    Certificate
        A label for every vertex, and the `bound` on the share of the predicted ones that is wrong.

    Examples
    --------
    >>> from cutbound import datasets
    >>> graph, truth = datasets.planted_partition(5000, rng=0)
    >>> result = certify(graph, datasets.hide_labels(truth, 0.1, rng=1))
    >>> result.bound < 0.05
    True
    """
    graph = as_finite_graph(graph)
    delta, seed, n_threads = probability("delta", delta), recordable_seed(rng), thread_count(n_jobs)
    chosen = METHODS[one_of("method", method, METHODS)]
    sample = Sample.of(graph, labels, known)
    sample.class_budget(n_classes)  # refuses a wrong n_classes before any work
    learning = {
        "features": features,
        "machine_labels": machine_labels,
        "class_weight": class_weight,
    }
    has_learner = any(value is not None for value in (learner, *learning.values()))
    if not has_learner and predictions is None and chosen.default_learner:
        learner, has_learner = chosen.default_learner, True
    _refuse_conflicts(graph, method, has_learner, predictions is not None, refit, client)

    with reporting("Certifying", progress):
        trainer = Trainer.of(graph, learner, Streams(seed), n_threads, client=client, **learning)
        trainer.check_classes(sample.given)
        returned = None
        if predictions is not None:
            returned = outside_labeling(graph, predictions, sample.given, "predictions")
            check_minus_one(labels, returned.classes, "predictions")
        elif refit or (has_learner and not chosen.holds_out):
            returned = trainer.fit(sample.drawn.answered, sample.known.answered)
        checked = sample if chosen.holds_out else sample.contested_as_skips()
        evidence = chosen.evidence(
            Inputs(trainer, checked, returned, delta, n_classes, as_published)
        )
        vouched = {"assume_random": assume_random, "predates_draw": predates_draw}
        evidence = evidence.withheld(sample, reason_to_withhold(trainer, sample, **vouched))
        options = described(
            learner=(returned or evidence.labeling).learner,
            class_weight=class_weight,
            refit=refit,
            n_classes=n_classes,
            as_published=as_published,
            **vouched,
            rng=seed,
        )
        machine = trainer.machine_labels
        digests = features_digest(trainer), None if machine is None else machine.digest
        run = Run(graph, method, delta, trainer.streams, options, *digests)
        return Certificate.of(run, sample, evidence, returned)


def _refuse_conflicts(
    graph: Graph, method: str, has_learner: bool, has_predictions: bool, refit: bool, client: Any
) -> None:
    if refit and has_predictions:
        fault = "are certified as they are, with no refit."
        raise InputError(fault, argument="predictions", option="refit", candidates=[(None, "")])
    if METHODS[method].holds_out:
        return
    if has_learner and has_predictions:
        raise InputError(f"The {method} method takes predictions or a learner, not both.")
    check_fits(graph.n_edges)
    if client is not None:
        fault = f"The {method} method runs on one machine."
        raise InputError(fault, option="client", candidates=[(None, "")])
