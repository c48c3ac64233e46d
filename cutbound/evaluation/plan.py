"""What a suite is to run: its settings, checked, and the list of its trials."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

from .. import __version__
from .._checks import one_of, probability, whole_number
from .._random import Streams, recordable_seed
from .._typing import Seed
from ..certificates.methods import METHODS
from ..errors import InputError
from ..features.table import Features
from ..labels.predictions import MachineLabels
from ..learners.training import Learner, Trainer, name_of, uses_features
from ..online import predictor
from .cases import Case, load_cases
from .extras import by_graph, load_features, load_focus, load_machine_labels
from .fingerprint import fingerprint
from .settings import GOALS, Row, Setting

MAX_TRIALS = 1_000_000
# None for a method that finds a labeling by itself. A campaign ends in a holdout check.
_DEFAULT_LEARNERS = {name: method.default_learner for name, method in METHODS.items()}
_DEFAULT_LEARNERS |= dict.fromkeys(["campaign", *GOALS], _DEFAULT_LEARNERS["holdout"])
_SHARE_METHODS = [name for name in _DEFAULT_LEARNERS if name not in GOALS]


@dataclass(frozen=True)
class Choice:
    """The arguments of `evaluate` that choose the trials, as given. None means "left out"."""

    trials: int | None
    learners: Any
    methods: Any
    shares: Any
    online: Any
    max_error: Any
    min_recall: Any

    def settings(self) -> list[Setting]:
        """What is to run on each graph. The graph and its focus are not yet filled in."""
        goals = [
            (method, probability(method, goal, closed=method == "max_error" or goal == 1))
            for method in GOALS
            for goal in _listed(getattr(self, method))
        ]
        methods = self.methods
        if methods is None:
            methods = [] if goals and self.shares is None else ["holdout"]
        methods = [one_of("methods", method, _SHARE_METHODS) for method in _listed(methods)]
        shares = [0.1] if self.shares is None else _listed(self.shares)
        settings = [
            Setting("", method, learner, probability("shares", share))
            for method in methods
            for learner in self._learner_names(method)
            for share in shares
        ]
        for method, goal in goals:
            settings += [
                Setting("", method, name, goal=goal) for name in self._learner_names(method)
            ]
        for name in _listed(self.online):
            settings.append(Setting("", "online", one_of("online", name, predictor.METHODS)))
        if not settings:
            raise InputError("There is nothing to run. Give methods and shares, a goal, or online.")
        return list(dict.fromkeys(settings))

    def filtered(self, rows: Iterable[Row]) -> list[Row]:
        """The finished trials that every argument which was given allows."""
        by_method = {method: _listed(getattr(self, method)) for method in GOALS}
        methods, online, shares = map(_listed, (self.methods, self.online, self.shares))
        names_methods = self.methods is not None or online or any(by_method.values())
        trials = MAX_TRIALS if self.trials is None else whole_number("trials", self.trials, least=1)

        def is_allowed(setting: Setting) -> bool:
            if setting.method == "online":
                return setting.learner in online or not (names_methods or shares or self.named)
            if self.named and setting.learner not in [*self.named, setting.method]:
                return False
            if setting.method in GOALS:
                return setting.goal in by_method[setting.method] or not (names_methods or shares)
            has_share = not shares or setting.share in shares
            return has_share and (setting.method in methods or not names_methods)

        return [row for row in rows if row["trial"] < trials and is_allowed(Setting.of(row))]

    @cached_property
    def named(self) -> dict[str, Learner]:
        """The learners by name."""
        if isinstance(self.learners, Mapping):
            pairs = list(self.learners.items())
        else:
            pairs = [(_name(each), each) for each in _listed(self.learners)]
        named: dict[str, Learner] = {}
        for name, learner in pairs:
            _check_name("learner", name)
            if named.setdefault(name, learner) != learner:
                fault = f"Two learners are named {name}. Pass a dict from name to learner."
                raise InputError(fault)
        return named

    def _learner_names(self, method: str) -> list[str]:
        default = _DEFAULT_LEARNERS[method]
        return [method] if default is None else list(self.named) or [default]


@dataclass(frozen=True, eq=False)
class Plan:
    """All that a worker needs. A trial is then named by one number, its index.

    The indices go round the settings, so an unfinished run has as much of one as of another.
    """

    cases: dict[str, Case]
    features: dict[str, Features]  # by graph
    machine_labels: dict[str, MachineLabels]  # by graph
    focus: dict[str, Any]  # by graph
    learners: dict[str, Learner]
    settings: list[Setting]
    trials: int
    delta: float
    seed: int
    release: str
    own_digest: str  # of `own_parts`, or empty if there are none

    @classmethod
    def of(
        cls,
        graphs: Any,
        choice: Choice,
        *,
        truth: str | None,
        features: Any,
        machine_labels: Any,
        focus: Any,
        delta: float,
        rng: Seed,
    ) -> Self:
        trials = whole_number("trials", 10 if choice.trials is None else choice.trials, least=1)
        delta, seed = probability("delta", delta), recordable_seed(rng)
        for learner in choice.named.values():
            uses_features(learner)  # which refuses what is no learner
        on_each = choice.settings()
        cases = load_cases(graphs, truth)
        foci = by_graph(cases, "focus", focus, load_focus)
        if foci and not any(setting.method == "min_recall" for setting in on_each):
            raise InputError("is for a recall goal.", argument="focus", option="min_recall")
        settings = [
            _placed(setting, name, case, foci)
            for name, case in cases.items()
            for setting in on_each
        ]
        whole_number("trials", trials, most=MAX_TRIALS // len(settings))
        plan = cls(
            cases,
            by_graph(cases, "features", features, load_features),
            by_graph(cases, "machine_labels", machine_labels, load_machine_labels),
            foci,
            choice.named,
            settings,
            trials,
            delta,
            seed,
            __version__,
            own_digest="",
        )
        plan._check_learners()
        return replace(plan, own_digest=fingerprint(plan.own_parts) if any(plan.own_parts) else "")

    def learning(self, setting: Setting) -> dict[str, Any]:
        """The setting's `learner`, with the features and machine labels that it can use."""
        if _DEFAULT_LEARNERS.get(setting.method) is None:
            return {}
        learner = self.learners.get(setting.learner, setting.learner)
        options: dict[str, Any] = {"learner": learner}
        if setting.graph in self.features and uses_features(learner):
            options["features"] = self.features[setting.graph]
        candidates = learner if isinstance(learner, list | tuple) else [learner]
        if setting.graph in self.machine_labels and "diffusion" in candidates:
            options["machine_labels"] = self.machine_labels[setting.graph]
        return options

    def _check_learners(self) -> None:
        """Refuse now what would crash every trial of a setting, or be ignored by all."""
        used: set[str] = set()
        for setting in self.settings:
            if options := self.learning(setting):
                graph = self.cases[setting.graph].graph
                Trainer.of(graph, streams=Streams(0), n_threads=1, **options)
                used.update(options)
        for name, given in ("features", self.features), ("machine_labels", self.machine_labels):
            if given and name not in used:
                fault = "would be ignored, as none of these learners and methods uses them."
                raise InputError(fault, argument=name)

    def __len__(self) -> int:
        return self.trials * len(self.settings)

    def trial(self, index: int) -> tuple[Setting, int]:
        number, place = divmod(index, len(self.settings))
        return self.settings[place], number

    def heading(self, index: int) -> Row:
        """The part of a trial's row that is known before it runs."""
        setting, number = self.trial(index)
        return setting._asdict() | {
            "trial": number,
            "seed": self.seed,
            "delta": self.delta,
            "graph_digest": self.cases[setting.graph].digest,
            "suite_digest": self.digest,
            "release": self.release,
        }

    @property
    def own_parts(self) -> tuple[dict[Any, Any], ...]:
        """The user's learners and data, on which rows depend beyond the names in their setting."""
        learners = sorted(self.learners.items())
        features = {name: (table.numbers, table.counts) for name, table in self.features.items()}
        machine = {(name, "machine"): labels.digest for name, labels in self.machine_labels.items()}
        return {name: learner for name, learner in learners if learner != name}, features | machine

    @cached_property
    def digest(self) -> str:
        return self.digest_in(self.release)

    def digest_in(self, release: str) -> str:
        """A digest of all that the rows depend on, but not of their order or their number."""
        settings = []
        for graph, method, learner, share, goal, focus in self.settings:
            # Without a goal, this is the text that the files of format 1 were made with.
            parts = [graph, method, learner, share, self.cases[graph].digest]
            settings.append(json.dumps(parts if goal is None else [*parts, goal, focus]))
        text = json.dumps([sorted(settings), self.delta, self.seed, release]) + self.own_digest
        return hashlib.sha256(text.encode()).hexdigest()[:16]


def _placed(setting: Setting, name: str, case: Case, foci: dict[str, Any]) -> Setting:
    """The setting on one graph, which must suit it."""
    _check_name("graph", name)
    if setting.share is not None:
        case.n_labeled(setting.share)
    if setting.method != "min_recall":
        return setting._replace(graph=name)
    if name not in foci:
        fault = f"needs the class to find in {name}."
        raise InputError(fault, argument="min_recall", option="focus")
    _check_name("class", str(foci[name]))
    return setting._replace(graph=name, focus=str(foci[name]))


def _listed(values: Any) -> list[Any]:
    if values is None:
        return []
    # A forest of scikit-learn's can be iterated, but is one learner.
    is_one = isinstance(values, str) or hasattr(values, "fit") or not isinstance(values, Iterable)
    return [values] if is_one else list(values)


def _name(learner: Learner) -> str:
    is_choice = isinstance(learner, list | tuple)
    return " or ".join(map(name_of, learner)) if is_choice else name_of(learner)


def _check_name(kind: str, name: Any) -> None:
    """Refuse a name that would not keep a row of the results file on one line."""
    if not isinstance(name, str) or not name or not name.isprintable():
        raise InputError(f"A {kind}'s name must be one line of printable text, not {name!r}.")
