"""The rows that go out to reviewers and come back: who was drawn, in which turn, and the answer.

All that a bound needs is in the cells, so no copy, sort or split of the rows can lose it.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, Self

import numpy as np

from .._typing import Array
from ..errors import InputError
from ..graph.container import Graph
from ..graph.values import as_column, joined, shown
from .classes import CANT_TELL, are_blank, are_cant_tell, in_a_row
from .proofs import Draw

DRAW_COLUMNS = ("draw", "batch", "pool", "draw_proof", "campaign")
_ARRAYS = ("nodes", "labels", "draws", "batches", "campaign", "pools", "proofs")

# A draw is a rank from 1, or one of these.
UNRANKED, CHOSEN, FOCUS = 0, -1, -2
_WORD_OF = {UNRANKED: "", CHOSEN: "chosen", FOCUS: "focus"}
_DRAW_OF = {"chosen": CHOSEN, "focus": FOCUS}
# A spreadsheet or a data frame may have turned 7 into 7.0, or 1200 into 1,200.
_COUNT = re.compile(r"([1-9]\d{0,8}|[1-9]\d{0,2}(?:[,.'\u2019\s]\d{3}){1,2})(?:[.,]00?)?")

# Blanks at the end of a batch were not reached if they are this many, and too many to be skips.
_SHORTEST_UNREACHED, _CHANCE_OF_SKIPS = 10, 1e-3


@dataclass(frozen=True, repr=False, eq=False)
class Sheet:
    """Rows of labels, as `read_sheet` and `draw_sheet` give them. Their order means nothing.

    Whatever takes labels takes a sheet.

    Attributes
    ----------
    nodes, labels
        Each row's vertex, and its class: None if blank, or "can't tell".
    draws
        Its rank in a uniform draw, from 1; 0 if its table had no ranks; below 0 if it was chosen.
    batches
        Its batch, from 1; 0 if its table had none.
    campaign
        What a campaign of release 0.2 noted on the row, or None.
    pools
        The number of vertices that its draw stands for; 0 if its table did not say.
    proofs
        The cell that records its draw, or None if its table had none.
    n_vertices
        The number of vertices in the graph.

    Examples
    --------
    >>> sheet = Sheet.of({"node": ["a", "b"], "label": ["red", None], "draw": [1, 2]}, 100)
    >>> sheet.answers(), sheet.skipped().tolist()
    ({'a': 'red', 'b': None}, ['b'])
    """

    nodes: Array
    labels: Array
    draws: Array
    batches: Array
    campaign: Array
    pools: Array
    proofs: Array
    n_vertices: int

    @classmethod
    def of(cls, columns: Mapping[str, Any], n_vertices: int) -> Self:
        """A sheet from the cells of a table.

        Parameters
        ----------
        columns
            The column node and, if there, label, draw, batch, pool and draw_proof.
        n_vertices
            How many vertices the graph has. A table that lists them all, and has no column draw,
            loses its blank rows.
        """
        nodes = as_column(columns["node"], "node")
        labels, notes, proofs = (
            _objects(columns[name], name) if name in columns else np.full(len(nodes), None)
            for name in ("label", "campaign", "draw_proof")
        )
        draws, batches, pools = (
            _counts(columns[name], name, nodes) if name in columns else np.zeros(len(nodes), int)
            for name in ("draw", "batch", "pool")
        )
        sheet = cls(nodes, labels, draws, batches, notes, pools, proofs, n_vertices)
        is_blank = sheet.is_blank
        if is_blank.any() and "draw" not in columns and lists_every_vertex(nodes, n_vertices):
            return sheet.rows(~is_blank)
        return sheet

    @classmethod
    def joined(cls, sheets: Iterable["Sheet"]) -> Self:
        """The rows of all. A row that stands in several counts once, with its answer."""
        parts = list(sheets) or [cls.of({"node": []}, 0)]
        arrays = (reduce(joined, (getattr(part, name) for part in parts)) for name in _ARRAYS)
        every = cls(*arrays, n_vertices=max(part.n_vertices for part in parts))  # type: ignore[misc]
        nodes = every.nodes.tolist()
        if len(set(nodes)) == len(nodes):
            return every
        every._check_agreement()
        keys = list(zip(nodes, every.draws.tolist(), every.batches.tolist(), strict=True))
        fullest_row = {keys[row]: row for row in every.blanks_first().tolist()}
        return every.rows(np.array([fullest_row[key] for key in dict.fromkeys(keys)]))

    def blanks_first(self) -> Array:
        """The numbers of the rows that are blank, then of the skips, then of those with a class.

        Of several rows for one vertex, the last in this order says the most.
        """
        return np.lexsort((self.is_answered, ~self.is_blank))

    def _check_agreement(self) -> None:
        answered = self.rows(self.is_answered)
        classes_of: dict[Any, dict[Any, None]] = {}
        for node, label in zip(answered.nodes.tolist(), answered.labels.tolist(), strict=True):
            classes_of.setdefault(node, {})[label] = None
        faults = [
            f"{node} has the label {', and also '.join(map(str, classes))}"
            for node, classes in classes_of.items()
            if len(classes) > 1
        ]
        if faults:
            raise InputError(f"The answers disagree: {in_a_row(faults)}. Settle each of these.")

    def rows(self, chosen: Array) -> Self:
        """The rows under a mask."""
        return replace(self, **{name: getattr(self, name)[chosen] for name in _ARRAYS})

    def __len__(self) -> int:
        return len(self.nodes)

    @property
    def is_blank(self) -> Array:
        """A mask of the rows in whose label nothing was typed."""
        return are_blank(self.labels)

    @property
    def is_answered(self) -> Array:
        """A mask of the rows that have a class."""
        return ~(self.is_blank | are_cant_tell(self.labels))

    @property
    def is_proved(self) -> Array:
        """A mask of the rows that have a proof of their draw, as in version 2 of the sheet."""
        return self.proofs.astype(bool)

    def answers(self) -> dict[Any, Any]:
        """The class of each vertex that reviewers reached, with None for one that they skipped."""
        answered, skipped = self.rows(self.is_answered), self.skipped().tolist()
        classes = dict(zip(answered.nodes.tolist(), answered.labels.tolist(), strict=True))
        # In a mapping of every vertex, None would read as "not drawn".
        is_complete = len(classes) + len(skipped) == self.n_vertices
        return classes | dict.fromkeys(skipped, CANT_TELL if is_complete else None)

    def pending(self) -> Array:
        """The vertices that are still out with reviewers."""
        return self.nodes if self.is_blank.all() else self.nodes[~self._is_reached]

    def skipped(self) -> Array:
        """The vertices that reviewers reached and gave no class, on any row."""
        if (is_answered := self.is_answered).all():
            return self.nodes[:0]
        unanswered = dict.fromkeys(self.nodes[self._is_reached & ~is_answered].tolist())
        answered = set(self.nodes[is_answered].tolist())
        return as_column([node for node in unanswered if node not in answered], "node")

    def check_random(self) -> None:
        """Raise unless the rows can be a whole uniform sample, as it was drawn."""
        if (self.draws < 0).any():
            raise InputError(
                "Some rows were chosen, not drawn at random. Let their campaign certify them, "
                "with cutbound next or Campaign.load. Here they can only train, as known labels."
            )
        for draw, rows in self.recorded_draws().items():
            self.rows(rows)._check_proofs(draw)
        is_unproved = ~self.is_proved & (self.draws > 0)
        if (is_added := is_unproved & np.isin(self.batches, self.batches[self.is_proved])).any():
            raise _changed_rows(self.rows(is_added))
        last_rank, unproved = 0, self.rows(is_unproved)
        for batch, rows in unproved._ranked_batches():
            _check_ranks(unproved.draws[rows], batch, last_rank)
            last_rank = unproved.draws[rows].max()

    def recorded_draws(self) -> dict[Draw, Array]:
        """Each draw that the proofs record, with the numbers of its rows."""
        rows_of: dict[str, list[int]] = {}
        for row in np.flatnonzero(self.is_proved).tolist():
            rows_of.setdefault(str(self.proofs[row]).rpartition("-")[0], []).append(row)
        draws = {}
        for rows in rows_of.values():
            if (draw := Draw.in_cell(str(self.proofs[rows[0]]))) is None:
                raise _changed_rows(self.rows(np.array(rows)))
            draws[draw] = np.array(rows)
        return draws

    def _check_proofs(self, draw: Draw) -> None:
        """Raise unless these rows are all those of the draw, each with its own id and rank."""
        if (is_changed := draw.cells(self.nodes, self.draws) != self.proofs).any():
            raise _changed_rows(self.rows(is_changed))
        if len(lost := np.setdiff1d(np.arange(1, draw.drawn.size + 1), self.draws)):
            raise _missing_row(lost[0], self.batches[0])

    def pool(self, n_vertices: int) -> int:
        """The number of vertices that all its draws stand for. No other could have been drawn."""
        return int(self.pools.min(initial=n_vertices, where=self.pools > 0))

    @property
    def _is_reached(self) -> Array:
        """A mask of the rows that reviewers got to. A blank among these was skipped."""
        is_reached, is_blank = np.ones(len(self), bool), self.is_blank
        for _, rows in self._ranked_batches():
            is_reached[rows] = _are_reached(self.draws[rows], is_blank[rows])
        # Chosen rows have no order, so only their number tells.
        is_waiting = is_blank & (self.draws < 0)
        least = max(_SHORTEST_UNREACHED, np.count_nonzero(self.draws < 0) / 2)
        if np.count_nonzero(is_waiting) >= least:
            is_reached[is_waiting] = False
        return is_reached

    def _ranked_batches(self) -> Iterator[tuple[int, Array]]:
        for batch in sorted(set(self.batches[self.draws > 0].tolist())):
            yield batch, np.flatnonzero((self.batches == batch) & (self.draws > 0))

    def to_columns(self, graph: Graph, hidden: Collection[str] = ()) -> dict[str, Array]:
        """The table for reviewers, with the columns of the node table that are not `hidden`."""
        draws = (_WORD_OF.get(draw, draw) for draw in self.draws.tolist())
        columns = {
            "node": self.nodes,
            "label": np.where(self.is_blank, "", self.labels),
            "draw": self.draws if (self.draws > 0).all() else np.fromiter(draws, object),
            "batch": self.batches,
        }
        if self.pools.all():
            columns["pool"] = self.pools
        elif self.pools.any():
            columns["pool"] = np.where(self.pools > 0, self.pools.astype(object), "")
        positions = graph.positions(self.nodes)
        for name, column in graph.columns.items():
            if name not in hidden and column.ndim == 1:
                while name.casefold() in (*columns, *DRAW_COLUMNS):
                    name = f"node_{name}"
                columns[name] = column[positions]
        for name, cells in ("draw_proof", self.proofs), ("campaign", self.campaign):
            if not are_blank(cells).all():
                columns[name] = cells
        return columns

    def __repr__(self) -> str:
        return f"Sheet({len(self):,} rows, {np.count_nonzero(self.is_answered):,} answered)"


def lists_every_vertex(nodes: Array, n_vertices: int) -> bool:
    """Whether a blank among these rows means "not drawn". In any shorter table it is a skip."""
    return len(nodes) >= n_vertices and len(set(nodes.tolist())) >= n_vertices


def _changed_rows(rows: Sheet) -> InputError:
    faults = [f"{shown(rows.nodes, row)} at draw {rows.draws[row]}" for row in range(len(rows))]
    return InputError(
        f"These rows are not as they were drawn: {in_a_row(faults)}. Their node, draw or "
        "draw_proof was typed in, or sorted apart from its row. Restore them from the sheet as "
        "it was drawn. A row that is too hard may stay blank."
    )


def _objects(cells: Any, name: str) -> Array:
    column = np.fromiter(as_column(cells, name).tolist(), object)
    column[are_blank(column)] = None
    return column


def _counts(cells: Any, name: str, nodes: Array) -> Array:
    """The numbers in the column draw, batch or pool."""
    words = {"draw": _DRAW_OF, "pool": {"": 0}}.get(name, {})
    counts = np.empty(len(nodes), int)
    for row, cell in enumerate(_objects(cells, name)):
        text = "" if cell is None else str(cell).strip().casefold()
        if match := _COUNT.fullmatch(text):
            counts[row] = int(re.sub(r"\D", "", match[1]))
        elif text in words:
            counts[row] = words[text]
        else:
            fault = f"the {name} {cell}" if text else f"no {name}"
            raise InputError(
                f"The row of {shown(nodes, row)} has {fault}. Restore it from the sheet as it was "
                "drawn. A row that was added by hand belongs in a table of known labels."
            )
    return counts


def _check_ranks(ranks: Array, batch: int, last_rank: int) -> None:
    """Raise unless a batch without proofs has every rank from 1, or on from the batch before."""
    present, uses = np.unique(ranks, return_counts=True)
    first = last_rank + 1 if present[0] > last_rank else 1
    is_late = present != np.arange(first, first + len(present))
    if is_late.any():
        raise _missing_row(first + is_late.argmax(), batch)
    # Separate draws may share a batch's number, but then no rank is rarer than a later one.
    if (np.diff(uses) > 0).any():
        raise _missing_row(present[np.diff(uses).argmax()], batch)


def _missing_row(rank: Any, batch: Any) -> InputError:
    return InputError(
        f"The row with draw {rank}{f' of batch {batch}' if batch else ''} is missing, and a sample "
        "without its hard rows gives a false bound. Pass every part of the sheet, or restore "
        "the row from the sheet as it was drawn. Its label may stay blank."
    )


def _are_reached(ranks: Array, is_blank: Array) -> Array:
    """Whether reviewers got as far as each row of a batch.

    A blank before the last answer was skipped. So were those after it, unless they are many, and
    too many for the rate of skips so far: then the reviewers have stopped there.
    """
    is_early = ranks <= ranks[~is_blank].max(initial=0)
    run = len(np.unique(ranks[~is_early]))
    skip_rate = is_blank[is_early].mean() if is_early.any() else 0
    has_stopped = run >= _SHORTEST_UNREACHED and skip_rate**run <= _CHANCE_OF_SKIPS
    return is_early if has_stopped else np.ones(len(ranks), bool)
