"""Bounds for predictions that were made without the labels that check them."""

from typing import Any

import numpy as np

from .._checks import probability
from .._random import Streams
from .._typing import Array, LabelsLike
from ..errors import InputError
from ..files.tables import Columns
from ..graph.container import Graph
from ..graph.values import shown
from ..labels.forms import as_sheet, check_minus_one, full_labels, partial_labels
from ..labels.labels import Labels, Rows
from ..labels.prediction_tables import prediction_table
from ..labels.sample import Sample
from ..learners.outside import outside_labeling
from ..learners.prediction import Labeling, Prediction
from .certificate import Certificate
from .check import Check
from .evidence import Evidence
from .run import Run, described
from .screen import UNLESS_IT_PREDATES

# A sample that is smaller than this often has no miss by chance, and gives a weak bound anyway.
_LEAST_TO_SUSPECT = 20


def audit(
    predictions: Any,
    labels: LabelsLike,
    *,
    delta: float = 0.05,
    anytime: bool = False,
    known: LabelsLike | None = None,
    columns: Columns = (),
    predates_draw: bool = False,
) -> Certificate:
    """Bound the errors of any model's `predictions`, from true labels on a uniform random sample.

    The predictions must not have seen these labels; if they have, use
    ``certify(predictions=...)``. No graph is needed.

    Parameters
    ----------
    predictions
        A class per vertex, a mapping, a `Prediction`, or a data frame with the columns node,
        label and perhaps given and confidence. Vertices whose class was given are left out of
        the bound, and must be left out of the sample. With confidences, the result has trusted
        subsets and label sets.
    labels, delta
        As for `certify`.
    known
        The labels that the model was trained on, if the sample was drawn without their vertices
        and the predictions do not mark them as given.
    columns
        For a data frame whose columns have other names: those of the node and the label.
    anytime
        Keep the bound valid however often you label more and look again, at a price in width.
        The predictions must stay the same throughout.
    predates_draw
        Vouch that the predictions were made before the sample was drawn. Without this, those
        that miss no label at all get no bound, unless they mark the labels that they were given.

    Returns
    -------
    Certificate
        Its `bound` covers the predictions that were neither given nor audited.

    Examples
    --------
    >>> audit(["a"] * 1000, {vertex: "a" for vertex in range(50)}).max_errors
    56
    """
    delta = probability("delta", delta)
    graph, labeling, is_given, is_skipped = _population(predictions, columns)
    check_minus_one(labels, labeling.classes, "predictions")
    labels = as_sheet(graph, labels)
    audited = partial_labels(graph, labels).vertices
    if is_given[audited].any():
        raise InputError(
            f"The label of vertex {shown(graph.ids, audited[is_given[audited].argmax()])} was "
            "given to these predictions, so it cannot check them. Audit fresh labels, or certify "
            "the predictions with the graph."
        )
    predicted = Labels(np.arange(graph.n), labeling.codes, labeling.classes)
    before = Rows(predicted.subset(is_given), np.flatnonzero(is_skipped & ~is_given))
    sample = Sample.of(graph, labels, known, before)
    check = Check(
        labeling,
        sample.known,
        sample.drawn,
        is_anytime=bool(anytime),
        contested=sample.contested.answered,
    )
    has_confidences = labeling.table is not None or bool(np.ptp(labeling.confidence))
    details = {"anytime": bool(anytime), "confidences": has_confidences}
    evidence = Evidence.of_check(check, delta, details)
    if not predates_draw and not is_given.any() and _is_flawless(check):
        evidence = evidence.withheld(
            sample,
            f"The table of predictions has no miss among {len(sample.drawn.answered):,} labels, so "
            f"it may have been made from them. Audit fresh labels. {UNLESS_IT_PREDATES}",
        )
    run = Run(graph, "audit", delta, Streams(0), described(predates_draw=predates_draw))
    return Certificate.of(run, sample, evidence)


def _is_flawless(check: Check) -> bool:
    """Whether the labeling has every answer right. One class for everyone cannot have seen them."""
    answered, is_varied = check.rows.answered, len(check.labeling.classes) > 1
    return is_varied and len(answered) >= _LEAST_TO_SUSPECT and not len(check.missed(answered))


def _population(predictions: Any, names: Columns) -> tuple[Graph, Labeling, Array, Array]:
    """A graph of the vertices alone, their labeling, and masks of those given and skipped."""
    if isinstance(predictions, Prediction):
        graph = Graph.from_edges([], [], ids=predictions.ids)
        labeling = outside_labeling(graph, predictions, Labels.none(), "predictions")
        assert labeling.seen is not None
        is_skipped = np.zeros(graph.n, bool)
        if isinstance(predictions, Certificate):
            is_skipped = predictions.skipped
        return graph, labeling._replace(reached=np.ones(graph.n, bool)), labeling.seen, is_skipped
    table = prediction_table(predictions, names)
    columns, n = table.columns, len(table["label"])
    graph = table.vertices if "node" in columns else Graph.from_edges([], [], n=n)
    predicted = full_labels(graph, columns["label"], "predictions")
    confidence, nowhere = columns.get("confidence", np.ones(n)), np.zeros(n, bool)
    labeling = Labeling(predicted.codes, predicted.classes, confidence, ~nowhere)
    return graph, labeling, columns.get("given", nowhere), columns.get("skipped", nowhere)
