"""The notes that a campaign leaves in its sheet, one for each batch, as JSON.

docs/campaigns.md has the format.
"""

import json
from dataclasses import asdict, dataclass
from typing import Any, Self

from .._checks import whole_number
from ..errors import InputError
from ..labels.sheet import Sheet

FORMAT = 1
LEAST_BUDGET = 10


@dataclass(frozen=True)
class Note:
    """That of a guided batch. `rows` leaves out those for a focus class."""

    rows: int

    def as_cell(self) -> str:
        return json.dumps({"format": FORMAT, **asdict(self)}, ensure_ascii=False)

    @classmethod
    def in_batch(cls, sheet: Sheet, batch: int) -> Self:
        cells = set(sheet.campaign[sheet.batches == batch].tolist()) - {None}
        try:
            (fields,) = map(json.loads, cells)
            version = whole_number("format", fields.pop("format"))
            if version <= FORMAT:
                return cls(**fields)
        except (ValueError, TypeError, AttributeError, KeyError, RecursionError):
            raise InputError(
                f"This is not a whole campaign: batch {batch} needs its one cell in the column "
                "campaign. Restore that row from the sheet as it was drawn."
            ) from None
        raise InputError(f"This campaign has the format {version}. Upgrade cutbound.")


@dataclass(frozen=True)
class Plan(Note):
    """That of the first batch. Classes stand as text; the last three fields are digests."""

    budget: int
    batches: int
    seed: int
    learner: str
    focus: str | None
    class_weight: Any
    graph: str
    features: str | None
    known: str | None

    def __post_init__(self) -> None:
        whole_number("budget", self.budget, least=LEAST_BUDGET)
        whole_number("batches", self.batches, least=2, most=max(self.budget // 4, 6))


@dataclass(frozen=True)
class Seal(Note):
    """That of the last batch, with digests of the training labels and of the labeling."""

    focus_rows: int
    training: str
    labeling: str
    release: str
