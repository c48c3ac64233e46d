"""Labels that come as one value for each vertex, in which -1 may mark the unknown ones."""

from typing import Any

import numpy as np

from ..errors import InputError
from ..graph.container import Graph
from ..graph.values import as_column, shown
from .classes import are_blank, are_skips
from .labels import Labels, Rows

USE_A_MAPPING = "Pass a mapping from each labelled vertex to its class."
_FEW_ZEROS = 5


def array_rows(graph: Graph, labels: Any, name: str, *, has_marks: bool = True) -> Rows:
    """The rows among one value per vertex.

    A blank was not drawn. Nor was -1, unless `has_marks` is false, which makes it a class.
    """
    values = as_column(labels, name)
    if len(values) != graph.n:
        raise InputError(
            f"has {len(values):,} values for {graph.n:,} vertices. Give one per vertex, in the "
            "vertices' order, or a mapping from vertex to class.",
            argument=name,
        )
    is_blank, is_marked = are_blank(values), np.zeros(graph.n, bool)
    if has_marks and values.dtype.kind in "UT":
        # NumPy turns both markers into text when they stand beside text.
        is_blank, is_marked = is_blank | (values == "nan"), values == "-1"
    elif has_marks and values.dtype.kind in "ifO":
        is_marked[~is_blank] = values[~is_blank] == -1
    is_skipped = are_skips(values, is_blank | is_marked)
    vertices = np.flatnonzero(~(is_blank | is_marked | is_skipped))
    given = Labels.of(vertices, values[vertices])
    n_marked = int(is_marked.sum())
    if n_marked and (doubt := doubt_of_minus_one(given, n_marked, bool(is_blank.any()))):
        raise InputError(
            f"holds -1 beside {doubt}, so -1 may be a class or mean unknown. {USE_A_MAPPING}",
            argument=name,
        )
    if has_marks and given.classes.dtype.kind in "if" and -100 in given.classes:
        raise InputError(
            "holds -100, which may be a class or mean unknown. Replace it with -1 if it means "
            f"unknown. If it is a class, {USE_A_MAPPING.lower()}",
            argument=name,
        )
    return Rows(given, np.flatnonzero(is_skipped))


def doubt_of_minus_one(given: Labels, n_marked: int, has_blanks: bool) -> str | None:
    """What makes it doubtful that the `n_marked` values of -1 mean unknown, or None.

    Two classes are often coded as -1 and +1, and the unknown vertices in some other way.
    """
    if has_blanks:
        return "None or NaN"
    if len(given.classes) == 1:
        return f"only {shown(given.classes, 0)}"
    if given.classes.tolist() in ([0, 1], ["0", "1"]):
        zeros, ones = np.bincount(given.codes)
        if zeros > max(ones, n_marked, _FEW_ZEROS):
            return "1 and mostly 0"
    return None
