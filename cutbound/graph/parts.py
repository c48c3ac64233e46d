"""What a `Graph` is made of, and how an edge list becomes that."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from .._checks import one_of
from .._typing import Array
from .edge_list import NO_COLUMNS, EdgeList
from .edges import READINGS, Edges, undirected
from .saved.block_file import StoredBlocks
from .vertices import frozen, unless_positions


class Parts(NamedTuple):
    """All that a `Graph` is made of. It takes them over unchecked and uncopied."""

    n: int
    edges: Edges | StoredBlocks
    ids: Array | None = None  # None while the ids are the positions
    columns: Mapping[str, Array] = NO_COLUMNS
    file_base: int = 0
    was_directed: bool | None = False
    shape: tuple[int, ...] | None = None


def parts_of(listed: EdgeList, symmetrize: str) -> Parts:
    one_of("symmetrize", symmetrize, READINGS)
    ids = unless_positions(listed.ids)
    edges = undirected(listed.n, listed.sources, listed.targets, listed.weights, ids, symmetrize)
    was_directed = listed.was_directed if listed.is_directed is False else listed.is_directed
    if symmetrize != "auto" or edges.is_mirrored or not edges.n_edges:
        was_directed = False
    columns = read_only(listed.columns)
    return Parts(listed.n, edges, ids, columns, listed.file_base, was_directed, listed.shape)


def with_notes(parts: Parts, notes: Mapping[str, Any]) -> Parts:
    """The parts with what a saved or pickled graph knew. Older versions stored less of it."""
    return parts._replace(
        columns=read_only(notes.get("columns", {})),
        file_base=notes.get("file_base", 0),
        was_directed=notes.get("was_directed"),
        shape=notes.get("shape"),
    )


def read_only(columns: Mapping[str, Array]) -> Mapping[str, Array]:
    return MappingProxyType({name: frozen(column) for name, column in columns.items()})
