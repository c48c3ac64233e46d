"""Train on some of the labels, and check the result on the others.

Given the training set, the held-out set is uniform among the other vertices, and the labeling is
fixed. Its mistakes there are therefore hypergeometric.
"""

import numpy as np

from .._random import Streams
from .._typing import Array
from ..errors import InputError
from ..labels.labels import Rows, mask_of
from .check import Check
from .evidence import Evidence, Inputs


def held_out_count(n_drawn: int) -> int:
    """How many of the drawn labels check the learner.

    The bound's width falls as the root of that number, and the error as about the fifth root of
    the number that train. This power balances the two.
    """
    return int(min(0.55 * n_drawn, 1.6 * n_drawn**0.8))


def split(drawn: Array, streams: Streams) -> Array:
    """Which of the drawn vertices to hold out, answered or not.

    The stream depends on the sample, so that even under a fixed seed no vertex and no rank among
    the drawn ones is held out more often than another.
    """
    return streams.of("split", salt=drawn).permutation(len(drawn)) < held_out_count(len(drawn))


def holdout_evidence(inputs: Inputs) -> Evidence:
    trainer, sample = inputs.trainer, inputs.sample
    drawn = sample.drawn.vertices
    is_held = mask_of(drawn[split(drawn, trainer.streams)], sample.n)
    training, held = sample.drawn.within(np.logical_not(is_held)), sample.drawn.within(is_held)
    if not len(training.answered) + len(sample.known.answered):
        training, held = sample.drawn, Rows.none()
    labeling = trainer.fit(training.answered, sample.known.answered)
    contested = held.within(sample.contested.mask(sample.n)).answered
    check = Check(labeling, training.joined(sample.known), held, contested=contested)
    answered, seen = held.answered, labeling.seen
    is_flawless = len(answered) > 5 and not len(check.missed(answered))
    if is_flawless and seen is not None and seen[answered.vertices].all():
        raise InputError(
            "The learner's result was given the held-out labels. A learner may use only those that "
            "it is passed; for a labeling that has seen all, use certify(predictions=...)."
        )
    return Evidence.of_check(check, inputs.delta, {"n_training": len(check.before.answered)})
