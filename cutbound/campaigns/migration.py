"""Turn a campaign of format 1, whose whole state was one sheet, into a record.

Its column `draw` has the word "chosen" on guided rows and "focus" on those for the focus class.
One cell of each batch holds JSON. That of the first has the plan and digests of the inputs. That
of the last has digests of the training labels and of the labeling, which itself was not stored.
"""

import json
import os
import warnings
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from .._digests import digest
from ..certificates.run import graph_digest, labels_digest
from ..errors import InputError, InputWarning
from ..graph.container import Graph
from ..labels.classes import CANT_TELL
from ..labels.forms import as_sheet
from ..labels.labels import Labels
from ..labels.reading import read_sheet
from ..labels.sheet import CHOSEN, FOCUS, Sheet
from ..learners.prediction import Labeling
from .drawing import Learning
from .ledger import Ledger
from .plan import Plan
from .record import CHECK, GUIDED, RANDOM, REVIEW, Batch, Record


def is_format_1(source: Any) -> bool:
    """Whether what `Campaign.load` was given is a sheet, in any form, and so no folder."""
    return not isinstance(source, str | os.PathLike) or os.path.isfile(source)


def migrated(
    graph: Graph, source: Any, reading: dict[str, Any], learning: Callable[[Record], Learning]
) -> Record:
    """The record of the campaign in a sheet, which `learning` freezes anew if it has a check."""
    is_file = isinstance(source, str | os.PathLike | list | tuple)
    sheet = read_sheet(source, graph, **reading) if is_file else as_sheet(graph, source)
    record = _unfrozen_record(sheet)
    *training, last = record.batches
    if last.kind != CHECK:
        return record
    trained = learning(replace(record, batches=tuple(training)))
    _check_inputs(sheet, trained.ledger, trained.trainer.features is not None)
    return _frozen_anew(sheet, trained, last)


def _unfrozen_record(sheet: Sheet) -> Record:
    if not any(sheet.campaign.tolist()):
        raise InputError(
            "This is no campaign's sheet, as it has no column campaign.",
            option="known",
            candidates=[(..., "with it and name a new folder, to build on its labels")],
        )
    first = _note(sheet, 1, "budget", "batches", "seed", "learner", "focus", "class_weight")
    names = "seed", "budget", "batches", "focus", "class_weight"
    inputs = {"learner": first["learner"]} | ({"features": None} if first.get("features") else {})
    plan = Plan(**{name: first[name] for name in names}, inputs=inputs)
    sheet.rows(sheet.draws > 0).check_random()
    if not ((sheet.batches > 0) & (sheet.batches <= plan.batches)).all():
        raise InputError(f"Every row needs its batch, from 1 to {plan.batches}. Restore them.")
    if len(set(sheet.nodes.tolist())) < len(sheet):
        raise InputError("A vertex stands in two rows. Restore the sheet as it was drawn.")
    numbers = range(1, int(sheet.batches.max()) + 1)
    return Record(plan, batches=tuple(_batch(sheet, number, plan) for number in numbers))


def _batch(sheet: Sheet, number: int, plan: Plan) -> Batch:
    note, rows = _note(sheet, number), sheet.rows(sheet.batches == number)
    if number == 1:
        kind = RANDOM
    elif number == plan.batches:
        kind = CHECK
    else:
        kind = GUIDED
    is_main = rows.draws == CHOSEN if kind == GUIDED else rows.draws > 0
    wanted = note["rows"], note.get("focus_rows", 0)
    if (is_main.sum(), (rows.draws == FOCUS).sum()) != wanted or len(rows) != sum(wanted):
        raise InputError(
            f"Batch {number} was drawn with {sum(wanted):,} rows, and these {len(rows):,} are not "
            "those. Restore the rows from the sheet as it was drawn."
        )
    # In that format a blank was a skip, unless reviewers had not reached it.
    due = set(rows.pending().tolist()) if number == sheet.batches.max() else set()
    rows = rows.rows(np.argsort(~is_main, kind="stable"))
    nodes, labels = rows.nodes.tolist(), np.where(rows.is_answered, rows.labels, CANT_TELL).tolist()
    answers = [
        None if node in due and label == CANT_TELL else label
        for node, label in zip(nodes, labels, strict=True)
    ]
    return Batch(kind, nodes, answers)


def _check_inputs(sheet: Sheet, ledger: Ledger, has_features: bool) -> None:
    """Raise unless the inputs are the very same, as the sheet does not say whom it covers."""
    first, graph = _note(sheet, 1, "graph", "known", "features"), ledger.graph
    if first["graph"] != graph_digest(graph):
        raise InputError("This campaign was frozen on another graph. Migrate it with that one.")
    known = ledger.rows([ledger.record.known])
    n_open = int(sheet.pools.max()) or graph.n
    is_same = first["known"] == (_text_digest(known.answered) if len(known) else None)
    if not is_same or len(known) != graph.n - n_open:
        fault = "must be the labels that this campaign began with, blank rows and all."
        raise InputError(fault, argument="known")
    if bool(first["features"]) != has_features:
        raise InputError("must be those that this campaign began with.", argument="features")


def _frozen_anew(sheet: Sheet, learning: Learning, check: Batch) -> Record:
    """The record with a labeling from its training rows alone, in which the check had no part."""
    record = learning.ledger.record
    seal = _note(sheet, record.plan.batches, "training", "labeling")
    if seal["training"] != _text_digest(learning.ledger.all_rows.answered):
        fault = (
            "A training label was edited after the check was drawn, so that check now only trains. "
            f"The budget is raised by {len(check.nodes):,} rows for a fresh one."
        )
        warnings.warn(InputWarning(fault), stacklevel=3)
        assert record.plan.budget is not None
        plan = replace(record.plan, budget=record.plan.budget + len(check.nodes))
        return replace(record.with_batch(replace(check, kind=GUIDED)), plan=plan)
    n_checked = seal["rows"]
    freeze = learning.freeze(n_checked)
    record = replace(record, freeze=freeze)
    if seal["labeling"] == _labeling_digest(freeze.labeling) or n_checked == len(check.nodes):
        return record.with_batch(check)
    # The focus rows were drawn among the predictions of another labeling, and check nothing now.
    record = record.with_batch(Batch(CHECK, check.nodes[:n_checked], check.answers[:n_checked]))
    return record.with_batch(Batch(REVIEW, check.nodes[n_checked:], check.answers[n_checked:]))


def _text_digest(labels: Labels) -> str:
    return labels_digest(Labels.of(labels.vertices, np.fromiter(map(str, labels.values), object)))


def _labeling_digest(labeling: Labeling) -> str:
    """The digest of a labeling in format 1, which numbered the classes in their text's order."""
    as_text = Labels.of(labeling.codes, np.fromiter(map(str, labeling.classes.tolist()), object))
    return digest(as_text.codes[labeling.codes], as_text.classes)


def _note(sheet: Sheet, batch: int, *keys: str) -> dict[str, Any]:
    cells = set(sheet.campaign[sheet.batches == batch].tolist()) - {None}
    try:
        (note,) = map(json.loads, cells)
        if note["format"] == 1 and {"rows", *keys} <= note.keys():
            return dict(note)
    except (ValueError, TypeError, KeyError, RecursionError):
        pass
    raise InputError(
        f"This is not a whole campaign: batch {batch} needs its one cell in the column campaign. "
        "Restore that row from the sheet as it was drawn."
    )
