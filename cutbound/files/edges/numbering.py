"""The edges of a table, between the positions of their ids.

The rows are read in pieces, each of which numbers its own ids. Those lists are merged as they come,
so a piece need not stay in memory, and is renumbered when it is taken up again.
"""

import math
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from ..._kernels.files.names import Names
from ..._progress import advance, stage
from ..._random import fresh_seed
from ..._typing import Array
from ...errors import InputError, WrongType, blaming
from ...graph.attributes import WEIGHT_WORDS, Weight
from ...graph.edge_list import EdgeList, without
from ...graph.edges import MAX_VERTICES
from ...graph.ids import numeric_order, positions_among
from ...graph.values import factorize
from ..missing import Missing, absent_ids
from ..spelling import check_ids
from ..tables import Reading, Role, Schema, Table, log, open_table, plain
from . import doubts
from .cells import ENDS, Cells

# A piece is its distinct keys, rising; the places among them of its two ends; and any weights.
Piece = list[Array]
# Puts a piece away, and returns what brings it back.
Keeper = Callable[[Piece], Callable[[], Piece]]

_SOURCES = (
    "source src from sourceid sourcenode fromid fromnode fromnodeid node1 id1 vertex1 startid"
)
_TARGETS = "target dst dest destination to targetid targetnode toid tonode tonodeid node2 id2 vertex2 endid"
_ROLES = {
    "source": Role(_SOURCES),
    "target": Role(_TARGETS),
    "weight": Role(" ".join(WEIGHT_WORDS)),
}
# What SNAP and KONECT state in the comments above their edges.
_DIRECTION = re.compile(r"^(?:# *(un|)directed graph\b|% *(a|)sym\b)", re.I | re.M)
_COUNT = re.compile(r"^# *Nodes: *\d+\s+Edges: *(\d{1,18})|\A% *a?sym\b.*\s+% *(\d{1,18})\b", re.M)


class NumberedEdges:
    """Reads the whole table, and can then give its edges, about `size` rows at a time."""

    def __init__(
        self,
        source: Any,
        reading: Reading,
        weight: Weight,
        missing: Missing,
        size: float = math.inf,
        keep: Keeper = lambda piece: lambda: piece,
    ) -> None:
        self._pieces: list[Callable[[], Piece]] = []
        self._weight_type: np.dtype[Any] = np.dtype(np.int64)
        with _edge_table(source, reading, weight) as table:
            integers = _integer_type(table)
            kind = Names(fresh_seed() % 2**64) if integers is None else integers
            for piece in _in_pieces(_batches(table, kind), size):
                self._add(piece, keep)
            self.is_directed = _stated_direction(table.parts[0])
            self._order, ids = _in_id_order(self._keys, kind)
            are_plain = not isinstance(kind, Names) or self._keys[0] >= 0
            self._is_absent = absent_ids(ids, missing, are_numbers=are_plain)
            self._all_ids = ids
            self.ids = ids if self._is_absent is None else ids[~self._is_absent]
            if not are_plain:
                check_ids(self.ids.tolist(), table.file)
            table.say_roles()

    def _add(self, piece: Piece, keep: Keeper) -> None:
        keys, _, *weights = piece
        if self._pieces:
            new = keys[positions_among(self._keys, keys) < 0]
            keys = np.insert(self._keys, np.searchsorted(self._keys, new), new)
        if len(keys) > MAX_VERTICES:
            raise InputError(f"A graph may have {MAX_VERTICES:,} vertices, and this has more.")
        self._keys: Array = keys
        if weights:
            self._weight_type = np.result_type(weights[0], self._weight_type)
        self._pieces.append(keep(piece))

    def __len__(self) -> int:
        return len(self._pieces)

    def __iter__(self) -> Iterator[EdgeList]:
        """Each piece is let go as it is given, so this works once."""
        position = None if self._order is None else np.argsort(self._order).astype(np.int32)
        n_left_out = 0
        while self._pieces:
            keys, ends, *weights = self._pieces.pop(0)()
            if len(keys) < len(self._keys):
                places = np.searchsorted(self._keys, keys).astype(np.int32)
                ends = (places if position is None else position[places]).take(ends)
            elif position is not None:
                ends = position.take(ends)
            listed = weights[0].astype(self._weight_type, copy=False) if weights else None
            edges = EdgeList(*ends, listed, len(self._all_ids), self._all_ids, self.is_directed)
            if self._is_absent is not None:
                edges = without(edges, self._is_absent)
                n_left_out += ends.shape[1] - len(edges.sources)
            yield edges
        if n_left_out:
            log.info("Left out %s rows that have a missing end.", f"{n_left_out:,}")


@contextmanager
def _edge_table(source: Any, reading: Reading, weight: Weight) -> Iterator[Table]:
    """The table, once the columns of each of its parts are beyond doubt."""
    if weight is not None and weight is not False and not isinstance(weight, str):
        raise WrongType(f"must be a column's name or False, not {weight!r}.", argument="weight")
    schema = Schema("an edge", _ROLES, n_unnamed=3, check=doubts.check_not_matrix)
    if weight is not None:
        schema = schema._replace(roles=_ROLES | {"weight": Role(plain(weight or ""))})
    if weight:
        schema = schema._replace(n_required=3)
    with open_table(source, schema, reading) as table:
        for part in table.parts:
            with blaming(part.file):
                if "weight" in part.roles and not reading.columns:
                    doubts.check_third_column(part, schema, is_read=weight is None)
                elif weight is None and not reading.columns:
                    doubts.check_no_weights(part)
                if weight is False:
                    part.roles.pop("weight", None)
                if len(part.roles) != len(table.roles):
                    raise InputError(
                        "Only some of the files have weights.",
                        option="weight",
                        candidates=[(False, "to read none")],
                    )
        yield table


def _integer_type(table: Table) -> np.dtype[Any] | None:
    """The type that holds every end, if all are stored as integers. Other ids are text."""
    if not table.is_typed:
        return None
    types = []
    for part in table.parts:
        with blaming(part.file), part.relation() as rows:
            types += map(Cells(part, rows).integer_type, ENDS)
    if any(kind is None for kind in types):
        return None
    return common if (common := np.result_type(*types)).kind in "iu" else None


def _batches(table: Table, kind: Names | np.dtype[Any]) -> Iterator[list[Array]]:
    total = 0
    stage("Reading files", len(table.parts))
    for part in table.parts:
        with blaming(part.file), part.relation() as rows:
            cells, n_rows = Cells(part, rows), 0
            if not part.is_sure:
                doubts.check_first_edge(cells)
            for batch in cells.batches(kind):
                n_rows += len(batch[0])
                yield batch
            if not part.is_sure:
                doubts.check_not_counts(cells, n_rows)
        total += n_rows
        advance()
    if not total:
        raise InputError("The table has no rows.")
    if (count := _COUNT.search(table.parts[0].title)) and total < int(count[1] or count[2]):
        raise InputError(
            f"The file announces {int(count[1] or count[2]):,} edges but has {total:,}, so it may "
            "be cut short. If it is meant to be, delete that comment."
        )


def _in_pieces(batches: Iterable[list[Array]], size: float) -> Iterator[Piece]:
    held, n_rows = [], 0
    for batch in batches:
        held.append([*map(_narrowed, batch[:2]), *batch[2:]])
        if (n_rows := n_rows + len(batch[0])) >= size:
            yield _numbered(held)
            n_rows = 0
    if held:
        yield _numbered(held)


def _narrowed(keys: Array) -> Array:
    """Half the memory, where it will do, saves more time than this takes."""
    is_small = keys.dtype.kind == "i" and keys.min() >= -(2**31) and keys.max() < 2**31
    return keys.astype(np.int32) if is_small else keys


def _numbered(batches: list[list[Array]]) -> Piece:
    """One piece from some batches, which are let go."""
    sources, targets, *weights = zip(*batches, strict=True)
    ends, listed = np.concatenate(sources + targets), list(map(np.concatenate, weights))
    del batches[:], sources, targets, weights
    keys, places = factorize(ends, "Vertex ids")
    return [
        keys.astype(np.int64) if keys.dtype == np.int32 else keys,
        places.reshape(2, -1),
        *listed,
    ]


def _in_id_order(keys: Array, kind: Names | np.dtype[Any]) -> tuple[Array | None, Array]:
    """The order that `graph.ids.numbered` would give these keys, if it is another; and the ids."""
    if not isinstance(kind, Names):
        return None, keys.astype(kind, copy=False)
    if keys[0] >= 0:
        return None, kind.texts(keys)
    order = kind.text_order(keys)
    ids = kind.texts(keys[order])
    by_number = numeric_order(ids)
    return (order, ids) if by_number is None else (order[by_number], ids[by_number])


def _stated_direction(table: Table) -> bool | None:
    if not (stated := _DIRECTION.search(table.title)):
        return None
    return stated[1] == "" or bool(stated[2])
