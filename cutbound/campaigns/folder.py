"""A campaign on disk: our own record, and the reviewers' files, which we only ever read."""

import hashlib
import os
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from .._disk import replacing
from ..errors import InputError, blaming
from ..files.tables import Reading, open_table
from ..graph.container import Graph
from ..labels.batches import write_new
from ..labels.reading import read_sheet
from ..labels.tables import LABELS
from .ledger import Ledger
from .plan import Plan
from .record import Batch, Freeze, Record

_RECORD, _FREEZE, _LOCK = "campaign.json", "frozen.npz", ".lock"
_TABLE_ENDINGS = (".csv", ".tsv", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_BATCH_NAME = re.compile(r"batch-\d\d", re.IGNORECASE)
_SECONDS_TO_WAIT = 60


@dataclass
class Folder:
    """A campaign's folder. It replaces no record but the one that it last read or wrote."""

    path: Path
    _content: bytes | None = None
    _freeze_digest: str | None = None
    _listed: frozenset[Any] = frozenset()  # the ids that have a row in some file

    @property
    def has_record(self) -> bool:
        return (self.path / _RECORD).is_file()

    def read_plan(self) -> Plan | None:
        if not self.has_record:
            return None
        with blaming(self.path / _RECORD):
            return Record.from_bytes((self.path / _RECORD).read_bytes())[0].plan

    def read_record(self) -> Record:
        """The stored record. This needs no lock, as it is replaced whole and a freeze is final."""
        if not self.has_record:
            raise InputError(f"There is no campaign here, as {_RECORD} is missing.", file=self.path)
        self._content = (self.path / _RECORD).read_bytes()
        with blaming(self.path / _RECORD):
            record, self._freeze_digest = Record.from_bytes(self._content)
        if self._freeze_digest is None:
            return record
        content = (self.path / _FREEZE).read_bytes()
        if hashlib.sha256(content).hexdigest() != self._freeze_digest:
            fault = "This is not the file that the campaign froze. Restore it from a copy."
            raise InputError(fault, file=self.path / _FREEZE)
        return replace(record, freeze=Freeze.from_bytes(content))

    def with_answers(self, record: Record, **reading: Any) -> Record:
        """The record with whatever reviewers have typed or changed since it was written."""
        if not (files := self._answer_files()):
            return record
        ids = [node for batch in record.batches for node in batch.nodes]
        asked = Graph.from_edges([], [], ids=ids)
        sheet = read_sheet(files, asked, classes=record.plan.classes, **reading)
        sheet = sheet.rows(sheet.blanks_first())
        answer_of = dict(zip(sheet.nodes.tolist(), sheet.labels.tolist(), strict=True))
        self._listed = frozenset(answer_of)
        return replace(record, batches=tuple(_updated(each, answer_of) for each in record.batches))

    def write(self, ledger: Ledger) -> Path | None:
        """Store the record, and then the waiting rows. Returns their file, if it is new."""
        if self.path.is_file() or self.path.suffix.lower() in _TABLE_ENDINGS:
            fault = "A campaign is a folder, and this is a file's name. Name a folder instead."
            raise InputError(fault, file=self.path)
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            with FileLock(self.path / _LOCK, timeout=_SECONDS_TO_WAIT, mode=0o666):
                self._check_unchanged()
                self._write_record(ledger.record)
                return self._write_batch(ledger)
        except Timeout:
            fault = "Another run is writing to this campaign. Try again when it has ended."
            raise InputError(fault, file=self.path) from None

    def _check_unchanged(self) -> None:
        content = (self.path / _RECORD).read_bytes() if self.has_record else None
        if content != self._content:
            fault = "Another run has changed this campaign meanwhile, so this one changed nothing."
            if self._content is None:
                fault = "This folder holds another campaign. Carry that on, or name a new folder."
            raise InputError(fault, file=self.path)
        if content is None and (files := self._answer_files()):
            fault = f"{files[0].name} is here already, and would be read as answers."
            raise InputError(f"{fault} Name a new folder.", file=self.path)

    def _write_record(self, record: Record) -> None:
        freeze_digest = self._freeze_digest
        if record.freeze is not None and freeze_digest is None:
            # This file means nothing until the record names it, so both appear at one moment.
            frozen = record.freeze.to_bytes()
            freeze_digest = hashlib.sha256(frozen).hexdigest()
            with replacing(self.path / _FREEZE) as draft:
                draft.write_bytes(frozen)
        if (content := record.to_bytes(freeze_digest)) != self._content:
            with replacing(self.path / _RECORD) as draft:
                draft.write_bytes(content)
        self._content, self._freeze_digest = content, freeze_digest

    def _write_batch(self, ledger: Ledger) -> Path | None:
        plan, batches = ledger.record.plan, ledger.record.batches
        path = self.path / f"batch-{len(batches):02}.{plan.format}"
        if (
            not len(ledger.pending)
            or os.path.lexists(path)
            or self._listed.intersection(batches[-1].nodes)
        ):
            return None
        sheet = ledger.sheet
        write_new(path, sheet.rows(sheet.is_blank), ledger.graph, plan.classes, plan.hidden)
        self._listed |= {*batches[-1].nodes}
        return path

    def _answer_files(self) -> list[Path]:
        """The reviewers' files, without hidden ones or those by which Excel marks one as open."""
        return sorted(
            path
            for path in self.path.iterdir()
            if path.suffix.lower() in _TABLE_ENDINGS
            and path.is_file()
            and not path.name.startswith((".", "~$"))
            and (_BATCH_NAME.search(path.name) or _has_our_columns(path))
        )


def _has_our_columns(path: Path) -> bool:
    """Whether a file of any other name holds part of a batch. Inputs and outputs do not."""
    try:
        with open_table(path, LABELS, Reading()) as table:
            return {"draw", "batch"} <= {str(name).strip().casefold() for name in table.names}
    except InputError:
        return False


def _updated(batch: Batch, answer_of: dict[Any, Any]) -> Batch:
    """The batch with the answers of its files.

    Only a cell that has changed overrules the record, which Python may have corrected since.
    """
    earlier = batch.in_files or [None] * len(batch.nodes)
    in_files, answers = [], []
    for node, before, answer in zip(batch.nodes, earlier, batch.answers, strict=True):
        now = before if answer_of.get(node) is None else answer_of[node]
        in_files.append(now)
        answers.append(answer if now == before else now)
    return replace(batch, answers=answers, in_files=in_files)
