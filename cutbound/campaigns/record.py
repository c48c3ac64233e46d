"""All that a campaign knows, and the two files that keep it.

In format 2, `campaign.json` holds the fields of `Record.to_bytes`, with the SHA-256 of
`frozen.npz`, which holds the `Freeze` as plain arrays. Both are replaced whole, under a lock.

The record names vertices by their ids, so it outlives any change of the graph.
"""

import io
import json
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from .. import __version__
from .._typing import Array
from ..errors import InputError
from ..graph.values import as_column
from ..learners.prediction import Labeling
from .plan import Plan

FORMAT = 2
# The kinds of batch.
RANDOM = "random"
GUIDED = "guided"
CHECK = "check"
REVIEW = "review"
KNOWN = "known"


@dataclass(frozen=True)
class Batch:
    """Rows that went out together. An answer is a class, "can't tell", or None while it is due."""

    kind: str
    nodes: list[Any]
    answers: list[Any]
    guesses: list[Any] | None = None  # the labels that the rows had when they went out
    in_files: list[Any] | None = None  # the answers as the reviewers' files last gave them
    # Estimates from the time of the draw: the faults among these rows, those among all open rows,
    # the labels that are due after this batch, and the share of wrong labels.
    n_expected: float | None = None
    n_left: float | None = None
    n_to_come: int | None = None
    error: float | None = None


@dataclass(frozen=True, eq=False)
class Freeze:
    """The labeling that is checked, and all else that must be fixed before the check is drawn.

    The check is the first `n_checked` rows of the batch after the `n_batches` that trained. Any
    other rows of that batch were drawn among the vertices that are predicted as the focus class.
    """

    ids: Array
    labeling: Labeling
    order: Array  # the open positions, in the order of their review
    risks: Array  # for each of those, the estimated chance that it is a fault
    n_batches: int
    n_checked: int
    n_found: int = 0
    reserve: int = 0
    features: str | None = None  # their digest

    def to_bytes(self) -> bytes:
        labeling, file = self.labeling, io.BytesIO()
        names = "n_batches", "n_checked", "n_found", "reserve", "features"
        facts = {name: getattr(self, name) for name in names}
        facts |= {"classes": labeling.classes.tolist(), "learner": labeling.learner}
        arrays = {name: getattr(labeling, name) for name in ("codes", "confidence", "reached")}
        if labeling.table is not None:
            arrays["table"] = labeling.table
        if self.ids.dtype.kind in "iu":
            arrays["ids"] = self.ids
        else:
            facts["ids"] = self.ids.tolist()
        arrays["facts"] = np.frombuffer(_as_json(facts), np.uint8)
        np.savez(file, order=self.order, risks=self.risks, **arrays)
        return file.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        try:
            arrays = dict(np.load(io.BytesIO(content), allow_pickle=False))
            facts = json.loads(arrays["facts"].tobytes())
            labeling = Labeling(
                arrays["codes"],
                as_column(facts.pop("classes"), "classes"),
                arrays["confidence"],
                arrays["reached"],
                arrays.get("table"),
                learner=facts.pop("learner"),
            )
            ids = arrays["ids"] if "ids" in arrays else as_column(facts.pop("ids"), "ids")
            return cls(ids, labeling, arrays["order"], arrays["risks"], **facts)
        except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile):
            raise InputError(_DAMAGED) from None


@dataclass(frozen=True, eq=False)
class Record:
    plan: Plan
    known: Batch = field(default_factory=lambda: Batch(KNOWN, [], []))
    batches: tuple[Batch, ...] = ()
    freeze: Freeze | None = None
    # The check's answers when a result first depended on them. A miss among these stays a miss.
    first_answers: list[Any] | None = None
    # For a table whose ids only count its rows: digests of a few cells, which show a new order.
    row_marks: list[list[str]] = field(default_factory=list)

    def with_batch(self, batch: Batch) -> Self:
        return replace(self, batches=(*self.batches, batch))

    def to_bytes(self, freeze_digest: str | None) -> bytes:
        """Everything but the freeze, which has a file of its own."""
        weights = self.plan.class_weight
        # The keys of a JSON object are text, and classes may be numbers.
        pairs = list(weights.items()) if isinstance(weights, Mapping) else weights
        fields = {
            "format": FORMAT,
            "release": __version__,
            "plan": vars(self.plan) | {"class_weight": pairs},
            "freeze": freeze_digest,
            "first_answers": self.first_answers,
            "row_marks": self.row_marks,
            "known": vars(self.known),
            "batches": [vars(batch) for batch in self.batches],
        }
        return _as_json(fields)

    @classmethod
    def from_bytes(cls, content: bytes) -> tuple[Self, str | None]:
        """The record without its freeze, and the digest of the file that holds that."""
        try:
            fields = json.loads(content)
            if (version := fields["format"]) <= FORMAT:
                plan = Plan(**fields["plan"])
                if isinstance(plan.class_weight, list):
                    plan = replace(plan, class_weight=dict(plan.class_weight))
                record = cls(
                    plan,
                    Batch(**fields["known"]),
                    tuple(Batch(**batch) for batch in fields["batches"]),
                    first_answers=fields["first_answers"],
                    row_marks=fields["row_marks"],
                )
                return record, fields["freeze"]
        except (ValueError, KeyError, TypeError, RecursionError):
            raise InputError(_DAMAGED) from None
        raise InputError(f"This campaign has the format {version}. Upgrade cutbound.")


_DAMAGED = "This file is not as cutbound wrote it. Restore it from a copy of the folder."


def _as_json(fields: dict[str, Any]) -> bytes:
    """An id or a class that is neither a number nor text is kept as its text."""

    def plain(value: Any) -> Any:
        return value.item() if isinstance(value, np.number | np.bool_) else str(value)

    return json.dumps(fields, default=plain).encode()
