"""Labels as users give them, turned into class codes at vertex positions."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self
from unicodedata import normalize

import numpy as np

from .._typing import Array, LabelsLike
from ..errors import InputError
from ..graph.container import Graph
from ..graph.values import as_column, factorize, first_turns, is_missing, joined, shown
from .sheet import Sheet, are_blank, are_cant_tell, lists_a_sample

NO_LABELS = "No vertex has a label. Give the class of at least one."
_FEW_ZEROS = 5


@dataclass(frozen=True)
class Labels:
    """The classes of some vertices. Every class in `classes` occurs."""

    vertices: Array  # positions, ascending
    codes: Array  # int32, into `classes`
    classes: Array

    @classmethod
    def of(cls, vertices: Array, values: Array) -> Self:
        classes, codes = factorize(values, "Classes")
        if classes.dtype.kind in "OUT" and (twins := _first_twins(classes)) is not None:
            kept, recoded = np.unique(twins, return_inverse=True)
            classes, codes = classes[kept], recoded.astype(np.int32)[codes]
        if classes.dtype.kind == "O":
            classes = as_column(classes.tolist(), "classes")
        return cls(vertices, codes, classes)

    @classmethod
    def none(cls) -> Self:
        return cls(np.zeros(0, np.intp), np.zeros(0, np.int32), np.zeros(0, np.int64))

    def __len__(self) -> int:
        return len(self.vertices)

    @property
    def values(self) -> Array:
        return self.classes[self.codes]

    def subset(self, chosen: Array) -> Self:
        """The labels under a mask, coded afresh, so that no trace of the others remains."""
        codes = self.codes[chosen]
        # Classes that cannot be sorted stand in order of appearance, which must be among these.
        kept = codes[first_turns(codes, len(self.classes))]
        used, recoded = self.of(kept, self.classes[kept]), np.zeros(len(self.classes), np.int32)
        recoded[kept] = used.codes
        return type(self)(self.vertices[chosen], recoded[codes], used.classes)

    def joined(self, other: "Labels") -> Self:
        """The labels of both, which share no vertex."""
        if not len(other) or not len(self):
            return self if len(self) else type(self)(other.vertices, other.codes, other.classes)
        vertices = np.concatenate([self.vertices, other.vertices])
        order = np.argsort(vertices, kind="stable")
        return self.of(vertices[order], joined(self.values, other.values)[order])

    def mask(self, n: int) -> Array:
        """Whether each vertex has a label."""
        mask = np.zeros(n, bool)
        mask[self.vertices] = True
        return mask

    def per_vertex(self, n: int) -> Array:
        """Each vertex's code, or -1."""
        codes = np.full(n, -1, np.int32)
        codes[self.vertices] = self.codes
        return codes


def merged_classes(first: Array, second: Array) -> tuple[Array, Array, Array]:
    """The classes of both lists, and the code there of each class of either."""
    if second is first or not len(second):
        codes = np.arange(len(first), dtype=np.int32)
        return first, codes, codes[: len(second)]
    both = Labels.of(np.arange(0), joined(first, second))
    return both.classes, both.codes[: len(first)], both.codes[len(first) :]


def is_mapping(labels: LabelsLike) -> bool:
    """A `Sheet` and a pandas Series count as one."""
    is_series = hasattr(labels, "items") and hasattr(labels, "index")
    return is_series or isinstance(labels, Mapping | Sheet)


def unframed(graph: Graph, labels: LabelsLike, name: str = "labels") -> LabelsLike:
    """A data frame as the sheet that it is, and anything else as it came."""
    if not hasattr(labels, "columns"):
        return labels
    from ..files.frames import frame_sheet  # a frame is read by the rules for files

    return frame_sheet(labels, graph, name)


def mapping_columns(mapping: Any, name: str) -> tuple[Array, Array]:
    """The keys that have a class, and those classes."""
    keys, values = _items(mapping.answers() if isinstance(mapping, Sheet) else mapping, name)
    present = ~(are_blank(values) | are_cant_tell(values))
    return keys[present], values[present]


def skipped_vertices(graph: Graph, labels: LabelsLike, name: str = "labels") -> Array:
    """The positions that were put to a reviewer and have no class."""
    if isinstance(labels := unframed(graph, labels, name), Sheet):
        return np.sort(graph.positions(labels.skipped()))
    if not is_mapping(labels):
        return np.flatnonzero(are_cant_tell(_per_vertex_column(graph, labels, name)))
    keys, values = _items(labels, name)
    is_skipped = are_cant_tell(values) | (are_blank(values) & lists_a_sample(len(keys), graph.n))
    return np.unique(graph.positions(keys[is_skipped]))


def partial_labels(graph: Graph, labels: LabelsLike, name: str = "labels") -> Labels:
    """Labels for some vertices, perhaps none."""
    if is_mapping(labels := unframed(graph, labels, name)):
        return _from_mapping(graph, labels, name)
    values = _per_vertex_column(graph, labels, name)
    missing, marked = are_blank(values), np.zeros(graph.n, bool)
    if values.dtype.kind in "UT":
        # NumPy turns both markers into text when they stand beside text.
        missing, marked = missing | (values == "nan"), values == "-1"
    elif values.dtype.kind in "ifO":
        marked[~missing] = values[~missing] == -1
    vertices = np.flatnonzero(~(missing | marked | are_cant_tell(values)))
    given = Labels.of(vertices, values[vertices])
    if marked.any() and (doubt := doubt_of_minus_one(given, marked, missing)):
        raise InputError(
            f"{name} holds -1 beside {doubt}, so -1 may be a class or mean unknown. "
            "Pass a mapping from each labelled vertex to its class."
        )
    return given


def doubt_of_minus_one(given: Labels, marked: Array, missing: Array) -> str | None:
    """Two classes are often coded as -1 and +1, and the unknown vertices in some other way."""
    if missing.any():
        return "None or NaN"
    if len(given.classes) == 1:
        return f"only {shown(given.classes, 0)}"
    if given.classes.tolist() in ([0, 1], ["0", "1"]):
        zeros, ones = np.bincount(given.codes)
        if zeros > max(ones, np.count_nonzero(marked), _FEW_ZEROS):
            return "1 and mostly 0"
    return None


def check_minus_one(labels: LabelsLike, classes: Array, owner: str) -> None:
    """Refuse an array in which -1 would mean unknown, if `owner` has -1 as a class."""
    if is_mapping(labels) or hasattr(labels, "columns") or -1 not in classes.tolist():
        return
    values = as_column(labels, "labels")
    if -1 in values[~is_missing(values)].tolist():
        raise InputError(
            f"-1 is a class in {owner}, so in labels it cannot mean unknown. "
            "Pass a mapping from each labelled vertex to its class."
        )


def some_labels(graph: Graph, labels: LabelsLike) -> Labels:
    """Labels for at least one vertex."""
    given = partial_labels(graph, labels)
    if not len(given):
        raise InputError(NO_LABELS)
    return given


def stated_labels(graph: Graph, labels: LabelsLike, name: str = "labels") -> Labels:
    """Labels among which -1 is a class like any other."""
    if is_mapping(labels := unframed(graph, labels, name)):
        return _from_mapping(graph, labels, name)
    values = _per_vertex_column(graph, labels, name)
    vertices = np.flatnonzero(~is_missing(values))
    return Labels.of(vertices, values[vertices])


def full_labels(
    graph: Graph, labels: LabelsLike, name: str = "labels", fallback: Labels | None = None
) -> Labels:
    """A class for every vertex, from `fallback` where `labels` has none."""
    given = stated_labels(graph, labels, name)
    if len(given) < graph.n and fallback is not None:
        given = given.joined(fallback.subset(~given.mask(graph.n)[fallback.vertices]))
    if len(given) < graph.n:
        vertex = shown(graph.ids, np.argmin(given.per_vertex(graph.n)))
        raise InputError(f"{name} must give every vertex a class, but vertex {vertex} has none.")
    return given


def _per_vertex_column(graph: Graph, labels: LabelsLike, name: str) -> Array:
    values = as_column(labels, name)
    if len(values) != graph.n:
        raise InputError(
            f"{name} has {len(values):,} values for {graph.n:,} vertices. Give one per vertex, "
            "in the vertices' order, or a mapping from vertex to class."
        )
    return values


def _first_twins(classes: Array) -> list[int] | None:
    """For each class, the first that differs at most in how its accents are coded, if any do."""
    first: dict[Any, int] = {}
    forms = (normalize("NFC", c) if isinstance(c, str) else c for c in classes.tolist())
    twins = [first.setdefault(form, code) for code, form in enumerate(forms)]
    return twins if len(first) < len(twins) else None


def _items(mapping: Any, name: str) -> tuple[Array, Array]:
    values = mapping.values() if isinstance(mapping, Mapping) else mapping
    return as_column(mapping.keys(), name), as_column(values, name)


def _from_mapping(graph: Graph, mapping: Any, name: str) -> Labels:
    keys, values = mapping_columns(mapping, name)
    positions = graph.positions(keys)
    vertices, first, place = np.unique(positions, return_index=True, return_inverse=True)
    if len(vertices) < len(positions):
        conflicts = values != values[first][place]
        if conflicts.any():
            raise InputError(f"{name} gives vertex {shown(keys, conflicts.argmax())} two classes.")
    return Labels.of(vertices, values[first])
