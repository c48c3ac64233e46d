"""Labels as the package holds them: class codes at vertex positions."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self
from unicodedata import normalize

import numpy as np

from .._typing import Array
from ..graph.values import as_column, factorize, first_turns, joined

NO_LABELS = "No vertex has a label. Give the class of at least one."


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

    def joined(self, other: "Labels") -> "Labels":
        """The labels of both, which share no vertex."""
        if not len(other) or not len(self):
            return self if len(self) else other
        vertices = np.concatenate([self.vertices, other.vertices])
        order = np.argsort(vertices, kind="stable")
        return self.of(vertices[order], joined(self.values, other.values)[order])

    def mask(self, n: int) -> Array:
        """Whether each vertex has a label."""
        return mask_of(self.vertices, n)

    def per_vertex(self, n: int) -> Array:
        """Each vertex's code, or -1."""
        codes = np.full(n, -1, np.int32)
        codes[self.vertices] = self.codes
        return codes


@dataclass(frozen=True, eq=False)
class Rows:
    """Vertices that were put to a reviewer. Each got a class, or was skipped."""

    answered: Labels
    skipped: Array  # positions, ascending

    @classmethod
    def none(cls) -> Self:
        return cls(Labels.none(), np.zeros(0, np.intp))

    @cached_property
    def vertices(self) -> Array:
        """All the positions, ascending."""
        return np.sort(np.concatenate([self.answered.vertices, self.skipped]))

    def __len__(self) -> int:
        return len(self.answered) + len(self.skipped)

    def mask(self, n: int) -> Array:
        return mask_of(self.vertices, n)

    def within(self, mask: Array) -> Self:
        """The rows at the vertices under a mask."""
        answered = self.answered.subset(mask[self.answered.vertices])
        return type(self)(answered, self.skipped[mask[self.skipped]])

    def joined(self, other: "Rows") -> Self:
        """The rows of both, which answer no vertex twice."""
        answered = self.answered.joined(other.answered)
        skipped = np.setdiff1d(np.concatenate([self.skipped, other.skipped]), answered.vertices)
        return type(self)(answered, skipped)


def mask_of(positions: Array, n: int) -> Array:
    mask = np.zeros(n, bool)
    mask[positions] = True
    return mask


def merged_classes(first: Array, second: Array) -> tuple[Array, Array, Array]:
    """The classes of both lists, and the code there of each class of either."""
    if second is first or not len(second):
        codes = np.arange(len(first), dtype=np.int32)
        return first, codes, codes[: len(second)]
    both = Labels.of(np.arange(0), joined(first, second))
    return both.classes, both.codes[: len(first)], both.codes[len(first) :]


def _first_twins(classes: Array) -> list[int] | None:
    """For each class, the first that differs at most in how its accents are coded, if any do."""
    first: dict[Any, int] = {}
    forms = (normalize("NFC", c) if isinstance(c, str) else c for c in classes.tolist())
    twins = [first.setdefault(form, code) for code, form in enumerate(forms)]
    return twins if len(first) < len(twins) else None
