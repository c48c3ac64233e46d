"""The fully labelled graphs of a suite, and the random draws made on them."""

import inspect
import os
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from .. import datasets
from .._checks import probability, whole_number
from .._digests import digest
from .._random import Streams
from .._typing import Array, GraphLike, LabelsLike
from ..errors import InputError, WrongType, blaming
from ..files.graphs import read_graph
from ..graph.container import Graph, as_finite_graph
from ..labels.forms import full_labels
from ..labels.labels import Labels
from ..labels.reading import read_labels

GENERATORS = tuple(name for name in datasets.__all__ if name != "hide_labels")


@dataclass(frozen=True, eq=False)
class Case:
    """A graph and its true classes. `digest` covers both, but no id's or class's spelling."""

    graph: Graph
    truth: Labels
    digest: str
    archive: Path | None = None  # the file that both came from, which may hold features too
    truth_column: str | None = None  # the graph's column that the classes came from

    @classmethod
    def of(cls, graph: GraphLike, truth: LabelsLike) -> Self:
        graph = as_finite_graph(graph)
        truth = full_labels(graph, truth, "The truth")
        heading = f"{graph.n}/{graph.n_edges}/{graph.weights.dtype.kind}/"
        arrays = graph.tails, graph.heads, graph.weights, truth.codes
        return cls(graph, truth, digest(*arrays, heading=heading))

    def n_labeled(self, share: float) -> int:
        count = round(probability("share", share) * self.graph.n)
        if not 0 < count < self.graph.n:
            raise InputError(
                f"holds {share}, which labels {count:,} of {self.graph.n:,} vertices. Choose a "
                "share that leaves some with a label and some without.",
                argument="shares",
            )
        return count

    def sample(self, share: float, trial: int, seed: int = 0) -> dict[Any, Any]:
        """The labels that every learner and method gets in this trial, by vertex id."""
        count = self.n_labeled(share)
        rng = self.stream(f"sample/{float(share)!r}", trial, seed)
        return self.labels_at(np.sort(rng.choice(self.graph.n, count, replace=False)))

    def labels_at(self, positions: Array) -> dict[Any, Any]:
        """The true classes of these vertices, by id."""
        classes = self.truth.classes[self.truth.codes[positions]]
        return dict(zip(self.graph.ids_at(positions).tolist(), classes.tolist(), strict=True))

    def order(self, trial: int, seed: int = 0) -> Array:
        """The ids in the order that every online predictor meets them in this trial."""
        return self.graph.ids_at(self.stream("order", trial, seed).permutation(self.graph.n))

    def stream(self, purpose: str, trial: int, seed: int) -> np.random.Generator:
        streams = Streams(whole_number("seed", seed))
        return streams.of(f"{self.digest}/{purpose}", whole_number("trial", trial))


def load_cases(graphs: Any, truth: str | None = None) -> dict[str, Case]:
    """One source, a list of them or a mapping from name to source, as cases by name."""
    if not isinstance(graphs, Mapping):
        is_several = isinstance(graphs, list | tuple | Iterator) and not _is_pair(graphs)
        graphs = _named(list(graphs) if is_several else [graphs])
    if not graphs:
        raise InputError("is empty. Give at least one.", argument="graphs")
    return {name: load_case(source, truth) for name, source in graphs.items()}


def load_case(source: Any, truth: str | None = None) -> Case:
    """Read or generate one graph, given in any of the ways that `evaluate` takes."""
    if isinstance(source, Case):
        return source
    if _is_generator(source):
        return Case.of(*_generate(source))
    if _is_archive(source):
        return replace(load_case((source, source)), archive=Path(source))
    if truth is not None and not isinstance(source, tuple):
        with blaming(source if _is_path(source) else None):
            return _of_table(source, truth)
    if isinstance(source, str) and source.count(",") == 1:
        source = source.split(",")
    elif _is_path(source):
        raise InputError(
            "It is not FILE.npz, EDGES,LABELS or GENERATOR:NAME=VALUE,... with one of the "
            f"generators {', '.join(GENERATORS)}.",
            file=source,
            option="truth",
            candidates=[(..., "with the column of the true classes if it is a table of items")],
        )
    elif not isinstance(source, tuple) or len(source) != 2:
        raise WrongType(
            "A graph must come with its classes, as a tuple (graph, truth), a path or a "
            f"generator, not as a {type(source).__name__}."
        )
    edges, labels = source
    graph = read_graph(edges) if _is_path(edges) else as_finite_graph(edges)
    if not _is_path(labels):
        return Case.of(graph, labels)
    with blaming(labels):
        return Case.of(graph, read_labels(labels, graph))


def _of_table(source: Any, truth: str) -> Case:
    graph = source if isinstance(source, Graph) else Graph.from_table(source)
    if truth not in graph.columns:
        listed = ", ".join(map(repr, graph.columns))
        raise InputError(f"must be one of the columns {listed}, not {truth!r}.", argument="truth")
    classes = dict(zip(graph.ids.tolist(), graph.columns[truth].tolist(), strict=True))
    return replace(Case.of(graph, classes), truth_column=truth)


def _generate(spec: str) -> tuple[Graph, Array]:
    name, _, settings = spec.partition(":")
    generator = getattr(datasets, name)
    # Not the suite's seed: one spec is one graph.
    arguments: dict[str, float] = {"rng": 0}
    for setting in filter(None, settings.split(",")):
        key, _, text = (part.strip() for part in setting.partition("="))
        try:
            number = float(text)
        except ValueError:
            raise InputError(f"Write {setting} as NAME=NUMBER.", file=spec) from None
        arguments[key] = int(number) if number.is_integer() else number
    signature = inspect.signature(generator)
    try:
        signature.bind(**arguments)
    except TypeError as error:
        raise InputError(
            f"{error}. It takes {', '.join(signature.parameters)}.", file=spec
        ) from None
    try:
        return generator(**arguments)
    except InputError as error:
        # Its arguments are part of the text, and no options of the caller.
        raise InputError(str(error), file=spec) from None


def _named(sources: list[Any]) -> dict[str, Any]:
    """The sources by their short names. Those that share one go by their long names."""
    names = [_names(source, place) for place, source in enumerate(sources, 1)]
    uses = Counter(short for short, _ in names)
    named = {}
    for (short, long), source in zip(names, sources, strict=True):
        name = short if uses[short] == 1 else long
        if name in named:
            raise InputError(f"The graph {name} is given twice. Give each once.")
        named[name] = source
    return named


def _names(source: Any, place: int) -> tuple[str, str]:
    """A short name, such as a file's stem, and a long one, such as its path."""
    if _is_generator(source):
        return source, source
    if _is_archive(source):
        return Path(source).stem, str(source)
    if _is_path(source):
        return Path(str(source).removesuffix(".gz").partition(",")[0]).stem, str(source)
    if _is_pair(source) and _is_path(source[0]):
        return Path(source[0]).stem, ",".join(map(str, filter(_is_path, source)))
    return "graph", f"graph {place}"


def _is_pair(value: Any) -> bool:
    """A tuple of two is one graph, unless its halves are labelled graphs in their own right."""
    if not isinstance(value, tuple) or len(value) != 2:
        return False
    if isinstance(value[0], tuple | Case):
        return False
    return not any(map(_is_generator, value)) and not all(map(_is_archive, value))


def _is_path(value: Any) -> bool:
    return isinstance(value, str | os.PathLike)


def _is_archive(value: Any) -> bool:
    return _is_path(value) and Path(value).suffix.lower() == ".npz"


def _is_generator(value: Any) -> bool:
    return isinstance(value, str) and value.partition(":")[0] in GENERATORS
