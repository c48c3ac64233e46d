"""What a learner makes of its training labels, and what the user gets."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from .._kernels.graph.edges import add_agreement
from .._kernels.learners.softmax import leaders
from .._typing import Array, GraphLike
from ..errors import InputError
from ..features.rows import aligned
from ..graph.container import Graph, as_graph
from ..graph.values import as_column, is_missing, shown
from ..labels.labels import Labels, merged_classes
from ..neighbors.nearest import nearest_sources


class Labeling(NamedTuple):
    """A class for every vertex, before any given label is written back."""

    codes: Array  # int32, into `classes`
    classes: Array
    confidence: Array  # the share of each vertex's class in its scores
    reached: Array
    table: Array | None = None  # scores in proportion, if the learner has them; never weighted
    seen: Array | None = None  # for a `Prediction` from elsewhere, the labels that it was given
    learner: str | None = None
    left_out: Array | None = None  # whether each cross-validated random label was missed

    @classmethod
    def of_scores(cls, scores: Array, classes: Array, reached: Array) -> Self:
        codes, confidence = leaders(scores)
        return cls(codes, classes, confidence, reached, scores)

    @classmethod
    def of_codes(cls, graph: Graph, codes: Array, classes: Array, reached: Array) -> Self:
        """The confidence runs from 0.6 to 1 with the share of the neighbours that agree."""
        if len(classes) < 2:
            return cls(codes, classes, np.ones(graph.n), reached)
        totals = np.zeros((graph.n, 2))
        for piece in graph.edge_pieces():
            add_agreement(*piece, codes, totals)
        inside, outside = totals.T
        share = np.divide(inside, inside + outside, out=np.zeros(graph.n), where=inside > 0)
        return cls(codes, classes, 0.6 + 0.4 * share * reached, reached)

    @classmethod
    def of_table(cls, graph: Graph, classes: Any, scores: Any, name: str) -> Self:
        """From the user's scores, with a column for each of `classes`, in any order."""
        values = as_column(classes, "classes")
        named = Labels.of(np.arange(len(values)), values)
        if len(named.classes) < len(values) or is_missing(values).any():
            fault = "must name each column of the scores, and no class twice."
            raise InputError(fault, argument="classes")
        table = aligned(graph, scores, name)
        if hasattr(table, "columns") and set(values.tolist()) <= set(table.columns):
            table = table[values.tolist()]
        table = np.array(table.toarray() if hasattr(table, "toarray") else table, float)
        if table.shape != (graph.n, len(values)):
            raise InputError(f"{name} has {table.shape[-1]:,} columns for {len(values):,} classes.")
        if (is_bad := ~((table >= 0) & (table < np.inf))).any():
            vertex = shown(graph.ids, is_bad.any(axis=1).argmax())
            raise InputError(
                f"{name} holds {table[is_bad][0]} at vertex {vertex}. Scores must be finite and "
                "at least 0, as probabilities are; apply a softmax to logits."
            )
        table[~table.any(axis=1)] = 1
        table /= table.max(axis=1, keepdims=True)
        table = table[:, np.argsort(named.codes)] / table.sum(axis=1, keepdims=True)
        return cls.of_scores(table, named.classes, np.ones(graph.n, bool))

    def mistakes(self, labels: Labels) -> Array:
        """Whether each of `labels` is missed."""
        _, own, other = merged_classes(self.classes, labels.classes)
        return own[self.codes[labels.vertices]] != other[labels.codes]

    def differences(self, other: "Labeling") -> Array:
        """Whether the two disagree, at each vertex."""
        _, own, others = merged_classes(self.classes, other.classes)
        return own[self.codes] != others[other.codes]


def reached_by(graph: Graph, labels: Labels) -> Array:
    has_label = np.zeros(graph.n, bool)
    has_label[graph.components[labels.vertices]] = True
    return has_label[graph.components]


def nearest_label(graph: Graph, labels: Labels) -> Array:
    """The code of the label that is the fewest steps from each vertex, or -1."""
    nearest = nearest_sources(graph, labels.vertices)
    return np.r_[labels.per_vertex(graph.n), -1][nearest]


@dataclass(frozen=True, repr=False, eq=False)
class Prediction:
    """A class for every vertex. All arrays follow `ids`.

    Attributes
    ----------
    ids
        The graph's vertices.
    labels
        Each vertex's class. Given labels are never changed.
    classes
        The classes, sorted.
    confidence
        The default learner's estimate of the chance that each label is right. Other learners'
        scores only rank the labels, and only a certificate bounds the errors.
    reached
        False where no path leads to a training label, and neither features nor scores say more.
    given
        True where the class was given, not predicted.
    learner
        The name of the learner; of a list, the one that was chosen. None if none was run.

    Examples
    --------
    >>> from cutbound import predict
    >>> result = predict([[0, 1], [1, 0]], {0: "cat"})
    >>> result.labels.tolist(), result.given.tolist()
    (['cat', 'cat'], [True, False])
    """

    ids: Array
    labels: Array
    classes: Array
    confidence: Array
    reached: Array
    given: Array
    _codes: Array = field(kw_only=True)
    _seen: Array = field(kw_only=True)  # given, here or to the predictions that these came from
    _table: tuple[Array, Array] | None = field(kw_only=True)  # the learner's columns and scores
    _columns: dict[str, Array] = field(kw_only=True, default_factory=dict)  # the node table's
    learner: str | None = field(kw_only=True, default=None)

    @staticmethod
    def from_scores(graph: GraphLike, classes: Any, scores: Any) -> "Prediction":
        """The prediction of a model from elsewhere, for `audit`, `certify` or a learner to return.

        Parameters
        ----------
        classes
            The class of each column of `scores`.
        scores
            A row per vertex, of probabilities or of numbers in proportion to them. A pandas frame
            is matched by its index.

        Examples
        --------
        >>> pair = Graph.from_edges(["a"], ["b"])
        >>> Prediction.from_scores(pair, ["spam", "ham"], [[0.9, 0.1], [1, 3]]).labels.tolist()
        ['spam', 'ham']
        """
        graph = as_graph(graph)
        labeling = Labeling.of_table(graph, classes, scores, "scores")
        return Prediction(**written_back(graph, labeling, Labels.none()))

    def to_columns(self, **extra: Array) -> dict[str, Array]:
        """The arrays node, label, confidence and given, any `extra`, and the node table's columns.

        One of those whose name is taken gets ``node_`` in front of it.
        """
        columns = {
            "node": self.ids,
            "label": self.labels,
            "confidence": self.confidence,
            "given": self.given,
            **extra,
        }
        for name, values in self._columns.items():
            # With either of these two, the table would read back as something else.
            while name.casefold() in (*map(str.casefold, columns), "draw", "skipped"):
                name = f"node_{name}"
            columns[name] = values
        return columns

    def to_frame(self) -> Any:
        """`to_columns` as a pandas data frame, with a row per vertex."""
        try:
            import pandas  # type: ignore[import-untyped, unused-ignore]
        except ImportError as error:
            raise ImportError("to_frame needs pandas. Install it, or use to_columns.") from error
        return pandas.DataFrame(self.to_columns())

    @cached_property
    def scores(self) -> Array:
        """A row per vertex and a column per class; each row sums to 1. Built on first use."""
        n, k = len(self.ids), len(self.classes)
        scores = np.zeros((n, k))
        if self._table is None:
            scores += ((1 - self.confidence) / max(k - 1, 1))[:, None]
        else:
            columns, table = self._table
            scores[:, columns] = table
            scores /= scores.sum(axis=1, keepdims=True)
            scores[self.given] = 0
        scores[np.arange(n), self._codes] = self.confidence
        return scores

    def __repr__(self) -> str:
        return (
            f"Prediction({len(self.ids):,} vertices, {np.count_nonzero(self.given):,} given, "
            f"{np.count_nonzero(~self.reached):,} unreached, {len(self.classes):,} classes)"
        )


def written_back(graph: Graph, labeling: Labeling, given: Labels) -> dict[str, Any]:
    """The fields of a `Prediction` in which the given labels replace the learner's."""
    classes, own, other = merged_classes(labeling.classes, given.classes)
    codes, confidence = own[labeling.codes], labeling.confidence.copy()
    is_given = given.mask(graph.n)
    codes[given.vertices], confidence[given.vertices] = other[given.codes], 1
    return {
        "ids": graph.ids,
        "labels": classes[codes],
        "classes": classes,
        "confidence": confidence,
        "reached": labeling.reached | is_given,
        "given": is_given,
        "_codes": codes,
        "_seen": is_given if labeling.seen is None else is_given | labeling.seen,
        "_table": None if labeling.table is None else (own, labeling.table),
        # A column of vectors would not fit in the cells of an output.
        "_columns": {name: cells for name, cells in graph.columns.items() if cells.ndim == 1},
        "learner": labeling.learner,
    }
