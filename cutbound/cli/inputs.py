"""Read the graph and the tables that a command's options name, and say how they were read."""

import logging
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ..errors import InputError
from ..files.missing import STAND_INS
from ..files.nodes import read_node_table
from ..files.readers import read_graph
from ..graph.container import Graph
from .terminal import tell

_LAYOUT = ("sep", "header", "columns", "encoding", "worksheet")


def graph_of(options: Namespace) -> Graph:
    with reading_edges(options) as keywords:
        graph = read_graph(options.edges, symmetrize=options.symmetrize, **keywords)
    return announced(options, graph)


def announced(options: Namespace, graph: Graph) -> Graph:
    is_merged = options.symmetrize == "auto" and graph.symmetrize == "max"
    note = " An edge that is listed in both directions counts once." if is_merged else ""
    tell(f"Read {graph.n:,} vertices and {graph.n_edges:,} edges.{note}")
    return graph


@contextmanager
def reading_edges(options: Namespace) -> Iterator[dict[str, Any]]:
    """The keywords for a reader of the edges. Its advice comes out as their options."""
    extra = {"weight": options.weight}
    if options.nodes is not None:
        with reading(options, "nodes") as keywords:
            extra["nodes"] = read_node_table(options.nodes, **keywords)
    # A word for a blank label may be a true id, as 0 and NA often are.
    words = [word for word in options.missing if len(word) > 2 and word.casefold() in STAND_INS]
    with reading(options, None) as keywords:
        yield keywords | extra | {"missing": options.missing_id or words or None}


class _Teller(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        tell(record.getMessage())


@contextmanager
def reading(options: Namespace, name: str | None) -> Iterator[dict[str, Any]]:
    """The keywords that say how to read one table, or with no name the edges."""
    own = {"missing": "missing_id"}
    if name is not None:
        own = {key: f"{name}_{key}" for key in (*_LAYOUT, "base")}
    keywords = {key: getattr(options, own.get(key, key)) for key in _LAYOUT}
    log, teller = logging.getLogger("cutbound.files"), _Teller()
    level = log.level
    log.setLevel(logging.INFO)
    log.addHandler(teller)
    try:
        yield keywords | {"encoding": keywords["encoding"] or options.encoding}
    except InputError as error:
        error.option = own.get(error.option or "", error.option)
        raise
    finally:
        log.removeHandler(teller)
        log.setLevel(level)
