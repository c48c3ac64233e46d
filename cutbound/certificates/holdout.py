"""Train on some of the labels, and check the result on the others.

Given the training set, the held-out set is uniform among the other vertices, and the labeling is
fixed. Its mistakes there are therefore hypergeometric.
"""

import numpy as np

from .._random import Streams
from .._typing import Array
from ..graph.container import Graph
from ..graph.labels import Labels
from ..learners.predict import Learner, learn
from .sample import Evidence, Sample, count, log_risk, most_hidden_errors


def held_out_count(n_labeled: int) -> int:
    """The bound's width falls as v^-1/2 and the error as about n^-0.2; this power balances them."""
    return int(min(0.55 * n_labeled, 1.6 * n_labeled**0.8))


def split(drawn: Labels, streams: Streams) -> Array:
    """Which labels to hold out.

    The stream depends on the sample, so that even under a fixed seed no vertex and no rank among
    the labelled ones is held out more often than another.
    """
    rng = streams.of("split", salt=drawn.vertices)
    return rng.permutation(len(drawn)) < held_out_count(len(drawn))


def holdout_evidence(
    graph: Graph, sample: Sample, learner: Learner, delta: float, streams: Streams, n_threads: int
) -> tuple[Evidence, Labels]:
    """The evidence, and the labels that were held out."""
    is_held = split(sample.drawn, streams)
    training = sample.drawn.subset(np.logical_not(is_held)).joined(sample.known)
    labeling = learn(graph, training, learner, streams, n_threads)
    held = sample.drawn.subset(is_held)
    errors = count(labeling.mistakes(held))
    seen = labeling.seen
    if seen is not None and len(held) > 5 and seen[held.vertices].all() and not errors:
        raise ValueError(
            "The learner's result was given the held-out labels. A learner may use only those that "
            "it is passed; for a labeling that has seen all, use certify(predictions=...)."
        )
    most = most_hidden_errors(errors, len(held), sample.n_unlabeled, log_risk(delta))
    return Evidence(labeling, len(held), errors, int(most), {"n_training": len(training)}), held
