"""The rows that go out to reviewers and come back: who was drawn, in which turn, and the answer.

All that a bound needs is in the cells, so no copy, sort or split of the rows can lose it.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np

from .._typing import Array
from ..errors import InputError
from ..graph.container import Graph
from ..graph.values import as_column, is_missing, shown

CANT_TELL = "can't tell"
_APOSTROPHES = str.maketrans("", "", "'`\u00b4\u2018\u2019\u02bc")
DRAW_COLUMNS = ("draw", "batch", "pool", "campaign")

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
        What a `Campaign` noted on the row, or None.
    pools
        The number of vertices that its draw stands for; 0 if its table did not say.

    Examples
    --------
    >>> sheet = Sheet.of({"node": ["a", "b"], "label": ["red", None], "draw": [1, 2]}, 100)
    >>> sheet.answers(), sheet.skipped().tolist()
    ({'a': 'red'}, ['b'])
    """

    nodes: Array
    labels: Array
    draws: Array
    batches: Array
    campaign: Array
    pools: Array

    @classmethod
    def of(cls, columns: Mapping[str, Any], n_vertices: int) -> Self:
        """A sheet from the cells of a table.

        Parameters
        ----------
        columns
            The column node and, if there, label, draw, batch, pool and campaign.
        n_vertices
            Those of the graph. Without draws, a table of half of them or more loses its blank rows.
        """
        nodes = as_column(columns["node"], "node")
        labels, notes = (
            _objects(columns[name], name) if name in columns else np.full(len(nodes), None)
            for name in ("label", "campaign")
        )
        draws, batches, pools = (
            _counts(columns[name], name, nodes) if name in columns else np.zeros(len(nodes), int)
            for name in ("draw", "batch", "pool")
        )
        sheet = cls(nodes, labels, draws, batches, notes, pools)
        if "draw" in columns or lists_a_sample(len(nodes), n_vertices):
            return sheet
        return sheet.rows(~sheet.is_blank)

    @classmethod
    def of_batch(
        cls, nodes: Array, draws: Any, batch: int, campaign: str | None = None, pool: int = 0
    ) -> Self:
        """Rows that nobody has seen yet. The first carries the campaign's note."""
        n = len(nodes)
        notes = np.full(n, None)
        notes[:1] = campaign
        labels, draws, batches, pools = (np.full(n, each) for each in (None, draws, batch, pool))
        return cls(nodes, labels, draws, batches, notes, pools)

    @classmethod
    def joined(cls, sheets: Iterable["Sheet"]) -> Self:
        """The rows of all. A row that stands in several counts once, with its answer."""
        rows: dict[tuple[Any, int, int], list[Any]] = {}
        answer_of: dict[Any, Any] = {}
        for sheet in sheets:
            for row in map(list, zip(*(column.tolist() for column in sheet._all), strict=True)):
                node, label, draw, batch, *_ = row
                if label not in (None, CANT_TELL) and answer_of.setdefault(node, label) != label:
                    raise InputError(f"{node} has the label {answer_of[node]}, and also {label}.")
                kept = rows.setdefault((node, draw, batch), row)
                if label is not None and kept[1] in (None, CANT_TELL):
                    kept[1] = label
        nodes, labels, draws, batches, notes, pools = (
            np.fromiter((row[place] for row in rows.values()), object) for place in range(6)
        )
        nodes = as_column(nodes.tolist(), "node")
        return cls(nodes, labels, draws.astype(int), batches.astype(int), notes, pools.astype(int))

    @property
    def _all(self) -> list[Array]:
        return [getattr(self, field.name) for field in fields(self)]

    def rows(self, chosen: Array) -> Self:
        """The rows under a mask."""
        return type(self)(*(column[chosen] for column in self._all))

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

    def answers(self) -> dict[Any, Any]:
        """The class of each vertex that has one, however it came onto the sheet."""
        rows = self.rows(self.is_answered)
        return dict(zip(rows.nodes.tolist(), rows.labels.tolist(), strict=True))

    def pending(self) -> Array:
        """The vertices that are still out with reviewers."""
        return self.nodes if self.is_blank.all() else self.nodes[~self._is_reached]

    def skipped(self) -> Array:
        """The vertices that reviewers reached and gave no class, on any row."""
        answers = self.answers()
        nodes = dict.fromkeys(self.nodes[self._is_reached].tolist())
        return as_column([node for node in nodes if node not in answers], "node")

    def check_random(self) -> None:
        """Raise unless the rows can be a whole uniform sample."""
        if (self.draws < 0).any():
            raise InputError(
                "Some rows were chosen, not drawn at random. Certify a campaign's sheet with "
                "Campaign.load, and pass other chosen labels as known=."
            )
        last_rank = 0
        for batch, rows in self._ranked_batches():
            _check_ranks(self.draws[rows], batch, last_rank)
            last_rank = self.draws[rows].max()

    def pool(self, n_vertices: int) -> int:
        """The vertices that all its draws stand for. The others could never have been drawn."""
        return int(self.pools.min(initial=n_vertices, where=self.pools > 0))

    def check_pool(self, n_vertices: int, n_known: int, remedy: str) -> None:
        """Raise unless the known vertices make up for those that the draw left out."""
        if (pool := self.pool(n_vertices)) + n_known < n_vertices:
            raise InputError(
                f"This sample was drawn from only {pool:,} of the {n_vertices:,} vertices, and "
                f"says nothing of the others. {remedy} If the graph or its node table has grown "
                "since, draw again."
            )

    @property
    def _is_reached(self) -> Array:
        is_reached, is_blank = np.ones(len(self), bool), self.is_blank
        for _, rows in self._ranked_batches():
            is_reached[rows] = _are_reached(self.draws[rows], is_blank[rows])
        # Chosen rows have no order, so only their number tells.
        is_waiting = is_blank & (self.draws < 0)
        least = max(_SHORTEST_UNREACHED, np.count_nonzero(self.draws < 0) / 2)
        return is_reached & ~(is_waiting & (np.count_nonzero(is_waiting) >= least))

    def _ranked_batches(self) -> Iterator[tuple[int, Array]]:
        for batch in np.unique(self.batches[self.draws > 0]).tolist():
            yield batch, np.flatnonzero((self.batches == batch) & (self.draws > 0))

    def to_mapping(self, n_vertices: int) -> dict[Any, Any]:
        """The sample as a dict from id to class, in which a skipped vertex has None."""
        self.check_random()
        remedy = "Read it with read_sheet, and pass the excluded vertices as known=."
        self.check_pool(n_vertices, int((self.draws == UNRANKED).sum()), remedy)
        answers, skipped = self.answers(), self.skipped().tolist()
        # Among most of the vertices, None would read as "not drawn".
        is_sample = lists_a_sample(len(answers) + len(skipped), n_vertices)
        return answers | dict.fromkeys(skipped, None if is_sample else CANT_TELL)

    def to_columns(self, graph: Graph) -> dict[str, Array]:
        """The table for reviewers, who also see the graph's node table."""
        draws = (_WORD_OF.get(draw, draw) for draw in self.draws.tolist())
        columns = {
            "node": self.nodes,
            "label": np.where(self.is_blank, "", self.labels),
            "draw": self.draws if (self.draws > 0).all() else np.fromiter(draws, object),
            "batch": self.batches,
        }
        if self.pools.any():
            columns["pool"] = np.where(self.pools > 0, self.pools.astype(object), "")
        positions = graph.positions(self.nodes)
        for name, column in graph.columns.items():
            while name.casefold() in (*columns, *DRAW_COLUMNS):
                name = f"node_{name}"
            columns[name] = column[positions]
        if not (is_unnoted := is_missing(self.campaign)).all():
            columns["campaign"] = np.where(is_unnoted, "", self.campaign)
        return columns

    def __repr__(self) -> str:
        return f"Sheet({len(self):,} rows, {np.count_nonzero(self.is_answered):,} answered)"


def lists_a_sample(n_rows: int, n_vertices: int) -> bool:
    """Whether blanks were skipped. A table of most vertices has blanks as a matter of course."""
    return 2 * n_rows < n_vertices


def bare(text: str) -> str:
    """The words, without letter case, apostrophes or a full stop."""
    return " ".join(text.translate(_APOSTROPHES).casefold().split()).rstrip(".")


def is_cant_tell(text: str) -> bool:
    return bare(text) in ("cant tell", "cannot tell", "can not tell")


def are_cant_tell(labels: Array) -> Array:
    return _texts_where(is_cant_tell, labels)


def are_blank(labels: Array) -> Array:
    """Empty text is how a blank cell comes out of most readers."""
    return is_missing(labels) | _texts_where(lambda text: not text, labels)


def _texts_where(test: Callable[[str], bool], labels: Array) -> Array:
    items = labels.tolist() if labels.dtype.kind in "OUT" else []
    if not (found := set(filter(test, {item for item in items if isinstance(item, str)}))):
        return np.zeros(len(labels), bool)
    return np.fromiter((isinstance(item, str) and item in found for item in items), bool)


def _objects(cells: Any, name: str) -> Array:
    column = np.fromiter(as_column(cells, name).tolist(), object)
    column[are_blank(column)] = None
    return column


def _counts(cells: Any, name: str, nodes: Array) -> Array:
    """The draws, the batches or the pools."""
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
    """They run from 1, or on from the batch before. Separate draws may share a batch's number."""
    present, uses = np.unique(ranks, return_counts=True)
    first = last_rank + 1 if present[0] > last_rank else 1
    is_late = present != np.arange(first, first + len(present))
    if is_late.any():
        lost = first + is_late.argmax()
    elif (np.diff(uses) > 0).any():
        lost = present[np.diff(uses).argmax()]
    else:
        return
    raise InputError(
        f"The row with draw {lost}{f' of batch {batch}' if batch else ''} is missing, and a sample "
        "without its hard rows gives a false bound. Pass every part of the sheet, or restore "
        "the row from the sheet as it was drawn. Its label may stay blank."
    )


def _are_reached(ranks: Array, is_blank: Array) -> Array:
    is_early = ranks <= ranks[~is_blank].max(initial=0)
    run = len(np.unique(ranks[~is_early]))
    skip_rate = is_blank[is_early].mean() if is_early.any() else 0
    return is_early | (run < _SHORTEST_UNREACHED or skip_rate**run > _CHANCE_OF_SKIPS)
