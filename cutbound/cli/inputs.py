"""Read the graph and the tables that a command's options name, and say how they were read."""

import logging
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import cutbound as cb

from ..errors import InputError
from .terminal import tell

if TYPE_CHECKING:
    from cutbound import Graph

_LAYOUT = ("sep", "header", "columns", "encoding", "worksheet")
# Of the words for a blank label, only these serve the edges too. Others, like 0 and NA, may be ids.
_NEVER_IDS = (
    "n/a",
    "#n/a",
    "<na>",
    "nan",
    "null",
    "(null)",
    "none",
    "nil",
    "(blank)",
    "unknown",
    "missing",
    "undefined",
)


def graph_of(options: Namespace) -> "Graph":
    if not getattr(options, "table", False):
        with reading_edges(options) as keywords:
            graph = cb.read_graph(options.edges, symmetrize=options.symmetrize, **keywords)
        return announced(options, graph)
    if options.nodes is not None or options.weight is not None:
        raise InputError("--nodes and --weight are for edges, and a --table has none.")
    with reading(options, None) as keywords:
        graph = cb.Graph.from_table(options.edges, missing=options.missing_id, **keywords)
    tell(
        f"Read {graph.n:,} items, with the columns {', '.join(list(graph.columns)[:30]) or 'none'}."
    )
    return graph


def announced(options: Namespace, graph: "Graph") -> "Graph":
    is_merged = options.symmetrize == "auto" and graph.symmetrize == "max"
    note = " An edge that is listed in both directions counts once." if is_merged else ""
    tell(f"Read {graph.n:,} vertices and {graph.n_edges:,} edges.{note}")
    return graph


def features_of(options: Namespace, graph: "Graph") -> Any:
    """The matrix that --features names, or the names of its columns."""
    if not (words := options.features):
        if options.table and not getattr(options, "machine_labels", None):
            listed = ", ".join(list(graph.columns)[:30])
            raise InputError(
                f"A table has no edges to learn from, so name its features, among {listed}. Leave "
                "out any column that holds the answers.",
                option="features",
            )
        return None
    if any(Path(word).suffix.lower() in (".npy", ".npz") for word in words):
        if len(words) > 1:
            raise InputError(
                "takes one matrix file, or else names of columns.", argument="features"
            )
        return cb.read_features(words[0], graph)
    if not graph.columns:
        raise InputError("--features names columns of a node table.", option="nodes")
    names = [
        own for word in words for own in ([word] if word in graph.columns else word.split(","))
    ]
    chosen = getattr(options, "labels_columns", ())
    label_column = chosen.get("label") if isinstance(chosen, dict) else "".join(chosen[1:2])
    if label_column and label_column.casefold() in map(str.casefold, names):
        raise InputError(
            f"The column {label_column!r} holds the labels, so as a feature it would make the "
            "check look perfect. Leave it out."
        )
    return names


@contextmanager
def reading_edges(options: Namespace) -> Iterator[dict[str, Any]]:
    """The keywords for a reader of the edges. Its advice comes out as their options."""
    words = [word for word in options.missing if word.casefold() in _NEVER_IDS]
    extra = {"weight": options.weight, "missing": options.missing_id or words or None}
    if options.nodes is not None:
        with reading(options, "nodes") as keywords:
            extra["nodes"] = cb.read_node_table(options.nodes, missing=extra["missing"], **keywords)
    with reading(options, None) as keywords:
        yield keywords | extra


@contextmanager
def reading(options: Namespace, name: str | None) -> Iterator[dict[str, Any]]:
    """The keywords that say how to read one table, or with no name the command's first file."""
    own = {} if name is None else {key: f"{name}_{key}" for key in (*_LAYOUT, "base")}
    if name in (None, "nodes"):
        own["missing"] = "missing_id"
    keywords = {key: getattr(options, own.get(key, key)) for key in _LAYOUT}
    try:
        yield keywords | {"encoding": keywords["encoding"] or options.encoding}
    except InputError as error:
        error.option = own.get(error.option or "", error.option)
        error.argument = own.get(error.argument or "", error.argument)
        raise


class _Teller(logging.Handler):
    """A file may be read twice, and features at every fit, but once is enough to say so."""

    def __init__(self) -> None:
        super().__init__()
        self._told: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (message := record.getMessage()) not in self._told:
            self._told.add(message)
            tell(message)


@contextmanager
def telling_how_files_are_read() -> Iterator[None]:
    log, teller = logging.getLogger("cutbound"), _Teller()
    level = log.level
    log.setLevel(logging.INFO)
    log.addHandler(teller)
    try:
        yield
    finally:
        log.removeHandler(teller)
        log.setLevel(level)
