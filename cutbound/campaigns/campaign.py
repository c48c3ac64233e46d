"""A budget of labels, spent batch by batch, that ends in one certificate."""

import warnings
from dataclasses import replace
from typing import Any, Self

import numpy as np

from .. import __version__
from .._checks import one_of, probability, whole_number
from .._digests import digest
from .._progress import reporting
from .._random import Streams, recordable_seed
from .._threads import thread_count
from .._typing import Array, GraphLike, LabelsLike, PathLike, Seed
from ..certificates.certificate import Certificate
from ..certificates.check import Check
from ..certificates.evidence import Evidence
from ..certificates.run import Run, described, features_digest, graph_digest, labels_digest, plain
from ..certificates.tail import count
from ..errors import InputError
from ..files.labels import read_sheet
from ..files.sheets import write_sheet
from ..graph.container import as_finite_graph
from ..graph.values import as_column
from ..labels.drawing import uniform_draw
from ..labels.labels import NO_LABELS, unframed
from ..labels.sample import Rows, Sample
from ..labels.sheet import CHOSEN, FOCUS, Sheet
from ..learners.prediction import Labeling, Prediction, written_back
from ..learners.training import LEARNERS, Trainer
from .budget import checking_size, focus_size, guided_size, opening_size
from .guidance import guided_picks
from .ledger import Ledger
from .plan import Note, Plan, Seal

_LEAST_FOR_ESTIMATE = 20
_INPUTS = {"graph": "graph", "features": "features (features=)", "known": "known labels (known=)"}


class Campaign:
    """Choose which vertices to label, batch by batch, and end in one valid certificate.

    The first batch is a uniform draw. The next ones go where the learner is in doubt. Then the
    labeling is frozen, and the last batch is a fresh uniform draw that checks it.

    Parameters
    ----------
    budget, batches
        The vertices that reviewers will look at in all, and in how many rounds.
    features, known, class_weight
        As for `certify`.
    focus
        A class that matters most. Part of the check is drawn among the vertices that are
        predicted as it, which sharpens its precision.
    learner
        The name of a built-in learner.
    rng
        The default is a fresh seed, which the sheet records.

    Examples
    --------
    >>> from cutbound import datasets
    >>> graph, truth = datasets.point_clouds(5000, separation=4, rng=0)
    >>> campaign = Campaign(graph, 500, rng=0)
    >>> while len(batch := campaign.next_batch()):
    ...     campaign.record({vertex: truth[vertex] for vertex in batch})
    >>> campaign.certify().bound < 0.1
    True
    """

    def __init__(
        self,
        graph: GraphLike,
        budget: int,
        *,
        batches: int = 6,
        features: Any = None,
        known: LabelsLike | None = None,
        focus: Any = None,
        class_weight: Any = None,
        learner: str | None = None,
        rng: Seed = None,
        n_jobs: int | None = None,
        progress: bool | None = None,
    ) -> None:
        self.graph = graph = as_finite_graph(graph)
        before, self._progress = Rows.of(graph, known, "known"), progress
        learner, seed = one_of("learner", learner or "diffusion", LEARNERS), recordable_seed(rng)
        options = {"features": features, "class_weight": plain(class_weight)}
        self._trainer = Trainer.of(graph, learner, Streams(seed), thread_count(n_jobs), **options)
        budget = whole_number("budget", budget, most=graph.n - len(before) - 1)
        batches = whole_number("batches", batches)
        plan = Plan(
            opening_size(budget, batches),
            budget,
            batches,
            seed,
            learner,
            None if focus is None else str(focus),
            plain(class_weight),
            graph_digest(graph),
            features_digest(self._trainer),
            labels_digest(before.answered) if len(before) else None,
        )
        self._ledger = Ledger(graph, plan, before, Sheet.joined([]))
        self._fitted: tuple[str, Labeling] | None = None

    @classmethod
    def load(
        cls,
        graph: GraphLike,
        path: PathLike | list[PathLike] | Sheet,
        *,
        features: Any = None,
        known: LabelsLike | None = None,
        n_jobs: int | None = None,
        progress: bool | None = None,
    ) -> Self:
        """Carry on from a sheet.

        Parameters
        ----------
        graph, features, known
            Those that the campaign began with.
        path
            The sheet's file, the files of its parts, a `Sheet` or a data frame.

        Returns
        -------
        Campaign
            With the sheet's plan, batches and labels.

        Examples
        --------
        >>> from cutbound import datasets
        >>> graph, _ = datasets.planted_partition(500, rng=0)
        >>> batch = (campaign := Campaign(graph, 100)).next_batch()
        >>> Campaign.load(graph, campaign.sheet)
        Campaign(batch 1 of 6, budget 100)
        """
        graph = as_finite_graph(graph)
        sheet = unframed(graph, path, "the sheet")
        sheet = sheet if isinstance(sheet, Sheet) else read_sheet(sheet, graph)
        plan = Plan.in_batch(sheet, 1)
        campaign = cls(
            graph,
            plan.budget,
            batches=plan.batches,
            features=features,
            known=known,
            focus=plan.focus,
            class_weight=plan.class_weight,
            learner=plan.learner,
            rng=plan.seed,
            n_jobs=n_jobs,
            progress=progress,
        )
        for name, words in _INPUTS.items():
            if (before := getattr(plan, name)) != getattr(campaign.plan, name):
                fault = f"with other {words}" if before else f"without {words}"
                fault = "on another graph" if name == "graph" else fault
                raise InputError(f"This campaign began {fault}. Pass the same inputs each time.")
        campaign._ledger = replace(campaign._ledger, plan=plan, sheet=sheet)
        campaign._ledger.check_rows()
        return campaign

    def save(self, path: PathLike) -> None:
        """Write the sheet, as `write_sheet` does. The first batch is drawn if it was not yet.

        If the file holds an earlier state of the sheet, all that was typed there stays.
        """
        if not self.batch:
            self.next_batch()
        write_sheet(path, self.sheet, self.graph)

    @property
    def plan(self) -> Plan:
        """What was settled at the start, such as the `budget` and the `batches`."""
        return self._ledger.plan

    @property
    def sheet(self) -> Sheet:
        """Every row so far. It is the campaign's whole state."""
        return self._ledger.sheet

    @property
    def batch(self) -> int:
        """The number of the latest batch, from 1; or 0 before the first."""
        return self._ledger.batch

    def pending(self) -> Array:
        """The ids of the latest batch that reviewers have not reached."""
        return self.sheet.rows(self.sheet.batches == self.batch).pending()

    def next_batch(self) -> Array:
        """The ids to label now: those still `pending`, or a new batch. Empty at the end."""
        if len(self.pending()) or self._ledger.is_frozen:
            return self.pending()
        with reporting("Choosing a batch", self._progress):
            rows = self._new_rows(self.batch + 1)
        self._ledger = self._ledger.extended(rows)
        return rows.nodes

    def record(self, labels: Any) -> None:
        """Take the reviewers' answers.

        A label may be corrected, but a training label only until the last batch is drawn.

        Parameters
        ----------
        labels
            A mapping from vertex to class, with None for "can't tell". Or a `Sheet` or a data
            frame, whose blank rows stay as they were.

        Examples
        --------
        >>> from cutbound import datasets
        >>> graph, truth = datasets.planted_partition(500, rng=0)
        >>> campaign = Campaign(graph, 100)
        >>> campaign.record({vertex: truth[vertex] for vertex in campaign.next_batch()})
        >>> campaign.sheet
        Sheet(18 rows, 18 answered)
        """
        self._ledger = self._ledger.recorded(labels)

    def predict(self) -> Prediction:
        """The labels that the training batches give so far. They have no bound."""
        given = self._ledger.typed(self._ledger.training).answered
        return Prediction(**written_back(self.graph, self._typed_labeling(), given))

    def estimate(self) -> float | None:
        """A rough share of wrong labels so far, or None if there is none yet. It is no bound.

        It is the default learner's, on the labels of the first batch, each left out in turn.
        """
        if len(self._ledger.opening.answered) < _LEAST_FOR_ESTIMATE:
            return None
        misses = self._labeling().left_out
        return None if misses is None or not len(misses) else float(misses.mean())

    def certify(self, *, delta: float = 0.05) -> Certificate:
        """The frozen labels and their bound, once the last batch is back.

        Parameters
        ----------
        delta
            The chance that the bound fails.

        Returns
        -------
        Certificate
            Its bound is 1, with a `reason`, if a training label was edited after the last batch
            was drawn.
        """
        delta, plan, ledger = probability("delta", delta), self.plan, self._ledger
        if not ledger.is_frozen or len(self.pending()):
            raise InputError(
                f"The campaign is at batch {max(self.batch, 1)} of {plan.batches}, and only the "
                "last gives a certificate. Label each batch to its end, with can't tell if need be."
            )
        before, drawn, focused = map(
            ledger.typed, (ledger.training, ledger.checking, ledger.focused)
        )
        check = Check(self._typed_labeling(), before, drawn, focused, self._focus_code())
        sample = Sample(self.graph.n, drawn, before.joined(focused), is_ranked=True)
        details = {"n_training": len(before.answered), "n_focus": len(focused)}
        evidence = Evidence.of_check(check, delta, details).withheld(sample, self._broken_seal())
        names = "budget", "batches", "learner", "focus", "class_weight"
        options = described(**{name: getattr(plan, name) for name in names}, rng=plan.seed)
        run = Run(self.graph, "campaign", delta, self._trainer.streams, options, plan.features)
        return Certificate._of(run, sample, evidence)

    def __repr__(self) -> str:
        return f"Campaign(batch {self.batch} of {self.plan.batches}, budget {self.plan.budget:,})"

    def _new_rows(self, batch: int) -> Sheet:
        graph, plan, streams = self.graph, self.plan, self._trainer.streams
        is_open = ~self._ledger.training.mask(graph.n)
        if batch == 1:
            opening = graph.ids_at(uniform_draw(is_open, plan.rows, streams))
            # The draw left out the known vertices, which `certify` must be told of as well.
            ranks, pool = np.arange(1, plan.rows + 1), count(is_open) if plan.known else 0
            return Sheet.of_batch(opening, ranks, batch, plan.as_cell(), pool)
        if plan.focus is not None and plan.focus not in self._ledger.class_of:
            warnings.warn(
                f"No label so far has the focus class {plan.focus!r}. If it is spelt otherwise, or "
                "never turns up, the campaign runs as it would without a focus.",
                stacklevel=3,
            )
        if batch == plan.batches:
            return self._checking_rows(is_open, plan.budget - len(self.sheet))
        labeling = self._labeling() if len(self._ledger.training.answered) else None
        misses, spent = labeling and labeling.left_out, len(self.sheet)
        n_hidden, codes = count(is_open) + spent - plan.budget, self._ledger.opening.answered.codes
        n_checking = checking_size(plan.budget, spent, n_hidden, misses, codes)
        size = guided_size(plan.budget, spent, plan.batches - batch, n_checking)
        if labeling is None:
            picks = uniform_draw(is_open, size, streams)
        else:
            rng, n_threads = streams.of("guide", batch), self._trainer.n_threads
            picks = guided_picks(graph, labeling, is_open, size, rng, n_threads)
        return Sheet.of_batch(graph.ids_at(picks), CHOSEN, batch, Note(size).as_cell())

    def _checking_rows(self, is_open: Array, size: int) -> Sheet:
        # Each labeling gets a check of its own, so a deleted check cannot be learnt and redrawn.
        streams = Streams(self._trainer.streams.of(f"check/{self._labeling_digest()}"))
        is_focus = is_open & (self._labeling().codes == self._focus_code())
        n_focused = focus_size(size, count(is_focus))
        drawn = uniform_draw(is_open, size - n_focused, streams)
        is_focus[drawn] = False
        focused = uniform_draw(is_focus, min(n_focused, count(is_focus)), streams)
        digests = self._ledger.training_digest, self._labeling_digest()
        seal = Seal(len(drawn), len(focused), *digests, __version__)
        draws = np.concatenate([np.arange(1, len(drawn) + 1), np.full(len(focused), FOCUS)])
        nodes = self.graph.ids_at(np.concatenate([drawn, focused]))
        return Sheet.of_batch(nodes, draws, self.plan.batches, seal.as_cell())

    def _broken_seal(self) -> str | None:
        seal = Seal.in_batch(self.sheet, self.plan.batches)
        if seal.training != self._ledger.training_digest:
            return (
                "A training label was edited after the check was drawn, so these are not the "
                "labels that it checks. Put the earlier batches back as they were."
            )
        if seal.labeling != self._labeling_digest():
            return (
                f"The check was drawn for the labels of cutbound {seal.release}, which release "
                f"{__version__} on this machine does not reproduce. Certify where it was drawn."
            )
        return None

    def _labeling(self) -> Labeling:
        """With the classes as text. It follows from the training labels alone."""
        ledger = self._ledger
        if not len(ledger.training.answered):
            raise InputError(NO_LABELS)
        if self._fitted is None or self._fitted[0] != ledger.training_digest:
            with reporting("Learning", self._progress):
                labeling = self._trainer.fit(ledger.opening.answered, ledger.chosen.answered)
            self._fitted = ledger.training_digest, labeling
        return self._fitted[1]

    def _typed_labeling(self) -> Labeling:
        labeling, class_of = self._labeling(), self._ledger.class_of
        names = labeling.classes.tolist()
        return labeling._replace(classes=as_column(map(class_of.get, names), "classes"))

    def _labeling_digest(self) -> str:
        return digest(self._labeling().codes, self._labeling().classes)

    def _focus_code(self) -> int | None:
        names = self._labeling().classes.tolist()
        return names.index(self.plan.focus) if self.plan.focus in names else None
