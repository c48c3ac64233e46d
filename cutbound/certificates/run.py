"""The inputs and options of a certificate, which someone else would need to repeat it."""

import math
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from .. import __version__
from .._digests import digest, streamed_digest
from .._random import Streams
from .._typing import Array
from ..graph.container import Graph
from ..labels.labels import Labels
from ..learners.prediction import Prediction
from ..learners.training import Trainer


@dataclass(frozen=True, eq=False)
class Run:
    graph: Graph
    method: str
    delta: float
    streams: Streams
    options: dict[str, Any]  # as `described` gives them
    features: str | None = None  # their digest
    machine_labels: str | None = None  # likewise

    def facts(self, result: Prediction, codes: Array) -> dict[str, Any]:
        graph, given = self.graph, np.flatnonzero(result.given)
        digests = {
            "graph": graph_digest(graph),
            "labels": labels_digest(Labels.of(given, result.labels[given])),
            "features": self.features,
            "machine_labels": self.machine_labels,
            "predictions": digest(codes, result.classes.astype(object)),
        }
        return {
            "n_vertices": graph.n,
            "n_edges": graph.n_edges,
            "digests": {name: value for name, value in digests.items() if value},
            "options": self.options,
            "release": __version__,
        }


def features_digest(trainer: Trainer) -> str | None:
    return None if trainer.features is None else trainer.features.digest


def labels_digest(labels: Labels) -> str:
    """A fingerprint in which a class counts by its text, as it may have come from a file."""
    return digest(labels.vertices, labels.values.astype(object))


def graph_digest(graph: Graph) -> str:
    """A fingerprint of all the tails, then all the heads and weights, and then the ids."""
    edges = (piece[column] for column in range(3) for piece in graph.edge_pieces())
    return streamed_digest(chain(edges, [graph.ids]), f"{graph.n_edges}/")


def described(**options: Any) -> dict[str, Any]:
    """The options that are set, as JSON takes them."""
    return {
        name: plain(value)
        for name, value in options.items()
        if value is not None and value is not False
    }


def plain(value: Any) -> Any:
    """The value if JSON takes it, or else its name or its text."""
    if isinstance(value, np.generic):
        return plain(value.item())
    if isinstance(value, dict):
        return {str(key): plain(each) for key, each in value.items()}
    if isinstance(value, list):
        return [plain(each) for each in value]
    if isinstance(value, str | int | None) or (isinstance(value, float) and math.isfinite(value)):
        return value
    return getattr(value, "__name__", None) or str(value)
