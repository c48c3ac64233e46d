"""Tables of labels, from files or data frames, as a `Sheet`."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from .._checks import whole_number
from .._typing import Array, GraphLike, PathLike
from ..errors import InputError, blaming
from ..files.formats.archives import archived_array, opened_archive
from ..files.missing import STAND_INS, Missing, missing_among
from ..files.tables import Columns, Reading, open_table
from ..graph.container import Graph, as_graph
from .arrays import array_rows
from .classes import (
    CANT_TELL,
    Classes,
    as_classes,
    check_one_spelling,
    class_finder,
    in_a_row,
    is_cant_tell,
    is_doubt,
    loose_form,
    nearest_class,
)
from .coverage import left_out
from .sheet import Sheet, lists_every_vertex
from .tables import LABELS, matched_columns

_NO_LABEL_YET = {"unk", "unlabeled", "unlabelled", "tbd", "todo"}
_MOST_PLACES = 10


class _Part(NamedTuple):
    """The rows of one table that name a vertex."""

    name: str | None  # of its file
    columns: dict[str, Array]  # by role
    place: Callable[[int], str]  # of a row in the file, such as "line 7"
    is_list: bool = False  # whether the file has one label per line, and names no vertex

    def places(self, answer: Any) -> list[str]:
        """Where the first few rows with that answer stand."""
        rows = np.flatnonzero([label == answer for label in self.columns["label"].tolist()])
        return list(map(self.place, rows[:_MOST_PLACES].tolist()))


def read_sheet(
    paths: PathLike | Iterable[PathLike],
    graph: GraphLike,
    *,
    classes: Classes = None,
    sep: str | None = None,
    header: bool | int | None = None,
    columns: Columns = (),
    encoding: str | None = None,
    worksheet: str | None = None,
    missing: Missing = None,
    base: int | None = None,
) -> Sheet:
    """Read the rows of one or more tables of labels, blank rows too.

    Parameters
    ----------
    paths
        Drawn sheets, tables of node and label, or one label per line. Each has its own layout,
        and may also be a data frame.
    classes
        The classes that reviewers choose among. An answer then matches its class whatever its
        letter case, spaces, underscores, final stop or number format, and any other word raises.
        Without them, answers that differ only in those ways raise.
    sep, header, columns, encoding, worksheet
        As in `read_graph`.
    missing
        The words that stand for no label. A word such as "unknown" raises until it is listed
        here, or until `classes` or ``missing=()`` makes it a class.
    base
        0 or 1: the number that the tables give to the first row of a matrix.

    Returns
    -------
    Sheet
        Labelled ids that the graph lacks are left out with a warning. They raise if they are the
        majority, or were drawn.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = (file := pathlib.Path(folder, "l.csv")).write_text("node,label\\n0,Red\\n1,\\n")
    ...     read_sheet(file, Graph.from_edges([0], [1], n=9), classes=["red", "blue"]).answers()
    {0: 'red', 1: None}
    """
    graph, classes = as_graph(graph), as_classes(classes)
    if base is not None:
        whole_number("base", base, most=1)
    if isinstance(missing, Iterable) and not isinstance(missing, str):
        missing = list(missing)
    reading, sources = Reading(sep, header, columns, encoding, worksheet), _listed(paths)
    # The tables stay open, as finding a row's line is slow and only a message needs it.
    with ExitStack() as tables, _blaming_all(sources):
        parts = [_read_part(tables, source, graph, reading, base) for source in sources]
        parts = [_without_stand_ins(part, graph, missing, classes) for part in parts]
        parts = _in_one_spelling(parts) if classes is None else _matched(parts, classes)
        return Sheet.joined(Sheet.of(part.columns, graph.n) for part in parts)


def read_labels(
    path: PathLike | Iterable[PathLike], graph: GraphLike, **options: Any
) -> dict[Any, Any]:
    """Read a table of node and label, as a mapping from the graph's ids to classes.

    A mapping does not record how its vertices were drawn, so this refuses a sheet that is not a
    whole uniform sample of the graph. `read_sheet` reads any.

    Parameters
    ----------
    path, **options
        As in `read_sheet`, whose options include `classes` and `missing`.

    Returns
    -------
    dict
        A vertex that was drawn and then skipped has None.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = (file := pathlib.Path(folder, "l.csv")).write_text("node,label\\n0,red\\n1,\\n")
    ...     read_labels(file, Graph.from_edges([0], [1], n=9))
    {0: 'red', 1: None}
    """
    graph, sources = as_graph(graph), _listed(path)
    sheet = read_sheet(sources, graph, **options)
    with _blaming_all(sources):
        sheet.check_random()
        try:
            left_out(graph, sheet, np.zeros(0, np.intp))
        except InputError as error:
            error.fault += " If the draw left some out, read the sheet with read_sheet."
            error.option = None
            raise
    return sheet.answers()


def _listed(paths: Any) -> list[Any]:
    is_one = isinstance(paths, str | os.PathLike) or hasattr(paths, "columns")
    if not (listed := [paths] if is_one else list(paths)):
        raise InputError("Name at least one file of labels.")
    return listed


def _name_of(source: Any) -> str | None:
    return None if hasattr(source, "columns") else os.fspath(source)


def _blaming_all(sources: Sequence[Any]) -> Any:
    return blaming(", ".join(filter(None, map(_name_of, sources))) or None)


def _read_part(
    tables: ExitStack, source: Any, graph: Graph, reading: Reading, base: int | None
) -> _Part:
    name = _name_of(source)
    with blaming(name):
        if name is not None and Path(name).suffix.lower() == ".npz":
            return _archived_part(name, graph)
        table = tables.enter_context(open_table(source, LABELS, reading))
        columns, rows = matched_columns(table, graph, name, base)
    unit = "row" if table.is_typed or table.worksheet else "line"
    lines, is_list = cache(table.lines), "node" not in table.roles
    return _Part(name, columns, lambda row: f"{unit} {lines()[rows[row]]}", is_list)


def _archived_part(name: str, graph: Graph) -> _Part:
    if graph.ids.dtype.kind not in "iu" or not np.array_equal(graph.ids, np.arange(graph.n)):
        raise InputError("An archive's labels go by position, so the graph must be an archive too.")
    with opened_archive(Path(name)) as archive:
        rows = array_rows(graph, archived_array(archive, "labels"), "labels")
    labels = np.full(graph.n, None)
    labels[rows.answered.vertices], labels[rows.skipped] = rows.answered.values, CANT_TELL
    return _Part(name, {"node": graph.ids, "label": labels}, "entry {}".format)


def _relabelled(part: _Part, meaning: dict[Any, Any]) -> _Part:
    if all(answer is meant for answer, meant in meaning.items()):
        return part
    labels = part.columns["label"].tolist()
    column = np.fromiter(map(meaning.get, labels, labels), object, len(labels))
    return part._replace(columns=part.columns | {"label": column})


def _without_stand_ins(
    part: _Part, graph: Graph, missing: Missing, classes: list[Any] | None
) -> _Part:
    """Turn each word that stands for no label into a blank, or into "can't tell"."""
    answers, class_of = set(part.columns["label"].tolist()), class_finder(classes or [])
    meaning: dict[Any, Any] = dict.fromkeys(filter(is_cant_tell, answers), CANT_TELL)
    text_of = {a: str(a) for a in answers - {None, *meaning} if class_of(a) is None}
    # Among one label for each vertex, as in an array, -1 is a usual mark of the unknown.
    marks = STAND_INS | _NO_LABEL_YET | ({"-1"} if part.is_list else set())
    suspects = [text for text in text_of.values() if text.casefold() in marks or is_doubt(text)]
    with blaming(part.name):
        named = missing_among(text_of.values(), suspects, missing, "label")
    words = [answer for answer, text in text_of.items() if text in named]
    if "draw" in part.columns or not lists_every_vertex(part.columns["node"], graph.n):
        return _relabelled(part, meaning | {w: CANT_TELL if is_doubt(w) else None for w in words})
    # In a table of every vertex a blank is not drawn. A word can mean that only if nothing else
    # could: beside blanks or other such words, it was written by someone who saw the row.
    undrawn = [word for word in words if not is_doubt(word)]
    meaning |= dict.fromkeys(words, CANT_TELL)
    if len(undrawn) == 1 and None not in answers:
        meaning[undrawn[0]] = None
    return _relabelled(part, meaning)


def _answers_in(parts: Sequence[_Part]) -> list[Any]:
    """The distinct classes as they were typed, from the commonest."""
    counts = sum((Counter(part.columns["label"].tolist()) for part in parts), Counter[Any]())
    return [answer for answer, _ in counts.most_common() if answer not in (None, CANT_TELL)]


def _places(parts: Sequence[_Part], answer: Any) -> list[str]:
    return [
        f"{place} of {part.name}" if len(parts) > 1 and part.name else place
        for part in parts
        for place in part.places(answer)
    ]


def _matched(parts: list[_Part], classes: list[Any]) -> list[_Part]:
    """Replace each answer by the class that it spells."""
    class_of = class_finder(classes)
    meaning = {answer: class_of(answer) for answer in _answers_in(parts)}
    if strays := [answer for answer, name in meaning.items() if name is None]:
        faults = [
            f"{answer!r} on {', '.join(_places(parts, answer))} is nearest to "
            f"{nearest_class(answer, classes)!r}"
            for answer in strays[:50]
        ]
        raise InputError(
            f"Some answers are not among the classes: {in_a_row(faults)}. Correct them, or add "
            "what is missing to the classes."
        )
    return [_relabelled(part, meaning) for part in parts]


def _in_one_spelling(parts: list[_Part]) -> list[_Part]:
    """Without a list of classes, each must have been typed in one way."""
    answers = _answers_in(parts)
    check_one_spelling(answers, lambda answer: f"{answer!r} ({_places(parts, answer)[0]})")
    if not any(isinstance(answer, str) for answer in answers):
        return parts
    # Parquet may hold as numbers the classes that another file holds as text, and Unicode has two
    # codings of an accent. Each class takes the text of its commonest form.
    text_of: dict[str, str] = {}
    meaning = {answer: text_of.setdefault(loose_form(answer), str(answer)) for answer in answers}
    return [_relabelled(part, meaning) for part in parts]


def frame_sheet(frame: Any, graph: Graph, name: str) -> Sheet:
    """The rows of a data frame that was passed as the argument `name`."""
    try:
        return read_sheet(frame, graph)
    except InputError as error:
        advice = " To say how to read it, pass it through read_sheet." if error.option else ""
        error.argument, error.fault = name, f"cannot be read as it is. {error.fault}{advice}"
        raise
