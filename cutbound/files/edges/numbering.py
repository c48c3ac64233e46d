"""The edges of a table, between the positions of their ids.

The rows are read in pieces, each of which numbers its own ids. Those lists are merged as they come,
so a piece need not stay in memory, and is renumbered when it is taken up again.
"""

import math
import pickle
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from ..._kernels.files.names import Names
from ..._progress import advance, stage
from ..._random import fresh_seed
from ..._typing import Array
from ...errors import InputError, WrongType, blaming
from ...graph.attributes import WEIGHT_WORDS, Weight
from ...graph.edge_list import EdgeList
from ...graph.edges import MAX_VERTICES
from ...graph.ids import id_order, positions_among
from ...graph.values import factorize
from ..missing import Missing, absent_ids, listed
from ..spelling import check_ids
from ..tables import Reading, Role, Schema, Table, log, open_table, plain
from . import doubts
from .cells import ENDS, Cells

_ROLES = {
    "source": Role(
        "source src from sourceid sourcenode fromid fromnode fromnodeid node1 id1 vertex1 startid"
    ),
    "target": Role(
        "target dst dest destination to targetid targetnode toid tonode tonodeid node2 id2 vertex2 "
        "endid"
    ),
    "weight": Role(" ".join(WEIGHT_WORDS)),
}
# What SNAP and KONECT state in the comments above their edges.
_DIRECTION = re.compile(r"^(?:# *(un|)directed graph\b|% *(a|)sym\b)", re.I | re.M)
_COUNT = re.compile(r"^# *Nodes: *\d+\s+Edges: *(\d{1,18})|\A% *a?sym\b.*\s+% *(\d{1,18})\b", re.M)


class Piece(NamedTuple):
    """Some rows of a table, with their ids numbered among themselves."""

    keys: Array  # of those ids, rising
    ends: Array  # a row of sources and one of targets, as places among the keys
    weights: Array | None


class NumberedEdges:
    """Reads a whole table, and can then give its edges once, about `size` rows at a time.

    Meanwhile the pieces wait in the file `spill`, or with none in memory.
    """

    def __init__(
        self,
        source: Any,
        reading: Reading,
        weight: Weight,
        missing: Missing,
        size: float = math.inf,
        spill: BinaryIO | None = None,
    ) -> None:
        missing = None if missing is None else listed(missing)
        self._spill, self._held, self.n_pieces = spill, list[Piece](), 0
        self._weight_type: np.dtype[Any] = np.dtype(np.int64)
        with _edge_table(source, reading, weight) as table:
            integers = _integer_type(table)
            kind = Names(fresh_seed() % 2**64) if integers is None else integers
            for piece in _in_pieces(_batches(table, kind, missing), size):
                self._add(piece)
            self.is_directed = _stated_direction(table.parts[0])
            self._find_ids(table, kind, missing)
            table.say_roles()

    def _add(self, piece: Piece) -> None:
        keys = piece.keys
        if self.n_pieces:
            new = keys[positions_among(self._keys, keys) < 0]
            keys = np.insert(self._keys, np.searchsorted(self._keys, new), new)
        if len(keys) > MAX_VERTICES:
            raise InputError(f"A graph may have {MAX_VERTICES:,} vertices, and this has more.")
        self._keys: Array = keys
        if piece.weights is not None:
            self._weight_type = np.result_type(piece.weights, self._weight_type)
        if self._spill:
            pickle.dump(piece, self._spill, protocol=5)  # which writes arrays without a copy
        else:
            self._held.append(piece)
        self.n_pieces += 1

    def _find_ids(self, table: Table, kind: Names | np.dtype[Any], missing: Missing) -> None:
        """Set `ids`, and the position of each key unless that is its place among the keys."""
        keys, order = self._keys, None
        ids = kind.texts(keys) if isinstance(kind, Names) else keys.astype(kind, copy=False)
        # A whole number is its own key, so without words the ids are in order already.
        if has_words := isinstance(kind, Names) and keys[0] < 0:
            texts = ids.tolist()
            ids = ids[order := id_order(texts)]
        is_total = partial(doubts.is_total, table)
        is_absent = absent_ids(ids, missing, is_total, are_numbers=not has_words)
        if is_absent is not None:
            texts = ids[kept := np.flatnonzero(~is_absent)].tolist()
            kept = kept[id_order(texts)]  # the others may now all be numbers
            ids, order = ids[kept], kept if order is None else order[kept]
        if has_words:
            check_ids(texts, table.file, may_ask=missing is None)
        self.ids = ids
        self._position: Array | None = None  # or -1 for a key that stands for no vertex
        if order is not None:
            self._position = np.full(len(keys), -1, np.int32)
            self._position[order] = np.arange(len(order), dtype=np.int32)

    def __iter__(self) -> Iterator[EdgeList]:
        position, n_left_out = self._position, 0
        if self._spill:
            self._spill.seek(0)
        for _ in range(self.n_pieces):
            keys, ends, weights = pickle.load(self._spill) if self._spill else self._held.pop(0)
            if len(keys) < len(self._keys):
                places = np.searchsorted(self._keys, keys).astype(np.int32)
                ends = (places if position is None else position[places])[ends]
            elif position is not None:
                ends = position[ends]
            if len(self.ids) < len(self._keys):
                is_edge = (ends[0] >= 0) & (ends[1] >= 0)
                n_left_out += len(is_edge) - int(np.count_nonzero(is_edge))
                ends, weights = ends[:, is_edge], None if weights is None else weights[is_edge]
            if weights is not None:
                weights = weights.astype(self._weight_type, copy=False)
            yield EdgeList(ends[0], ends[1], weights, len(self.ids), self.ids, self.is_directed)
        if n_left_out:
            log.info("Left out %s rows that have a missing end.", f"{n_left_out:,}")


@contextmanager
def _edge_table(source: Any, reading: Reading, weight: Weight) -> Iterator[Table]:
    """The table, once the columns of each of its parts are beyond doubt."""
    if weight is not None and weight is not False and not isinstance(weight, str):
        raise WrongType(f"must be a column's name or False, not {weight!r}.", argument="weight")
    schema = Schema("an edge", _ROLES, n_unnamed=3, check=_look_over)
    if weight is not None:
        schema = schema._replace(roles=_ROLES | {"weight": Role(plain(weight or ""))})
    if weight:
        schema = schema._replace(n_required=3)
    with open_table(source, schema, reading) as table:
        for part in table.parts:
            with blaming(part.file):
                doubts.check_not_lists(part)
                if not reading.columns:
                    doubts.check_index_is_no_end(part, schema)
                    if "weight" in part.roles:
                        doubts.check_third_column(part, schema, is_read=weight is None)
                    elif weight is None:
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


def _look_over(table: Table, schema: Schema) -> None:
    """Before the roles are looked for, refuse a matrix, and name KONECT's four columns."""
    doubts.check_not_matrix(table, schema)
    if table.names == [""] * 4 and table.title.startswith("%") and _DIRECTION.match(table.title):
        table.names = [*_ROLES, "time"]


def _integer_type(table: Table) -> np.dtype[Any] | None:
    """The type that holds every end, if all are stored as integers. Other ids are text."""
    if not table.is_typed:
        return None
    types: list[Any] = []
    for part in table.parts:
        with blaming(part.file), part.relation() as rows:
            types += map(Cells(part, rows).integer_type, ENDS)
    if any(kind is None for kind in types):
        return None
    return common if (common := np.result_type(*types)).kind in "iu" else None


def _batches(table: Table, kind: Names | np.dtype[Any], missing: Missing) -> Iterator[list[Array]]:
    """The rows of all parts, as `Cells.batches` gives them, checked against what the file says."""
    total = 0
    stage("Reading files", len(table.parts))
    for part in table.parts:
        with blaming(part.file), part.relation() as rows:
            cells, n_rows = Cells(part, rows, missing), 0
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
    """The keys as int32 if they fit, as half the memory saves more time than this takes."""
    is_small = keys.dtype.kind == "i" and keys.min() >= -(2**31) and keys.max() < 2**31
    return keys.astype(np.int32) if is_small else keys


def _numbered(batches: list[list[Array]]) -> Piece:
    """One piece from some batches, which are let go."""
    sources, targets, *others = zip(*batches, strict=True)
    ends = np.concatenate(sources + targets)
    weights = np.concatenate(others[0]) if others else None
    del batches[:], sources, targets, others
    keys, places = factorize(ends, "Vertex ids")
    keys = keys.astype(np.int64) if keys.dtype == np.int32 else keys
    return Piece(keys, places.reshape(2, -1), weights)


def _stated_direction(table: Table) -> bool | None:
    """Whether the comments above the edges call them directed, or None if they do not say."""
    if not (stated := _DIRECTION.search(table.title)):
        return None
    return stated[1] == "" or bool(stated[2])
