"""What a suite is to run: its settings, checked, and the list of its trials."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self, TypeAlias

from .. import __version__
from .._checks import one_of, probability, whole_number
from .._random import Streams, recordable_seed
from .._typing import Seed
from ..certificates.methods import METHODS
from ..errors import InputError
from ..features.table import Features
from ..learners.training import Learner, Trainer, name_of, uses_features
from ..online import predictor
from .cases import Case, load_cases, load_features
from .fingerprint import fingerprint

Row: TypeAlias = dict[str, Any]

MAX_TRIALS = 1_000_000
# None for a method that finds a labeling by itself. A campaign ends in a holdout check.
_DEFAULT_LEARNERS = {name: method.default_learner for name, method in METHODS.items()}
_DEFAULT_LEARNERS["campaign"] = _DEFAULT_LEARNERS["holdout"]


class Setting(NamedTuple):
    """What the trials under one line of the summary share."""

    graph: str
    method: str
    learner: str
    share: float | None  # None online

    @classmethod
    def of(cls, row: Row) -> Self:
        return cls(*(row[name] for name in cls._fields))


@dataclass(frozen=True, eq=False)
class Plan:
    """All that a worker needs. A trial is then named by one number, its index.

    The indices go round the settings, so an unfinished run has as much of one as of another.
    """

    cases: dict[str, Case]
    features: dict[str, Features]  # by graph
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
        trials: int,
        learners: Any,
        features: Any,
        methods: Any,
        shares: Any,
        online: Any,
        delta: float,
        rng: Seed,
    ) -> Self:
        trials, delta = whole_number("trials", trials, least=1), probability("delta", delta)
        seed, named = recordable_seed(rng), _named_learners(learners)
        methods = [one_of("method", method, _DEFAULT_LEARNERS) for method in _listed(methods)]
        shares = [probability("share", share) for share in _listed(shares)]
        kinds: list[tuple[str, str, float | None]] = [
            (method, learner, share)
            for method in methods
            for learner in _learner_names(method, named)
            for share in shares
        ]
        kinds += [
            ("online", one_of("online", name, predictor.METHODS), None) for name in _listed(online)
        ]
        if not kinds:
            raise InputError("There is nothing to run. Give methods and shares, or online.")

        cases = load_cases(graphs)
        for name, case in cases.items():
            _check_name("graph", name)
            for share in shares if methods else ():
                case.n_labeled(share)
        settings = [Setting(name, *kind) for name in cases for kind in dict.fromkeys(kinds)]
        whole_number("trials", trials, most=MAX_TRIALS // len(settings))
        prepared = load_features(cases, features)
        plan = cls(cases, prepared, named, settings, trials, delta, seed, __version__, "")
        plan._check_learners()
        own_digest = fingerprint(plan.own_parts) if any(plan.own_parts) else ""
        return replace(plan, own_digest=own_digest)

    def learning(self, setting: Setting) -> dict[str, Any]:
        """The setting's `learner` and `features`. One that uses only the edges gets none."""
        if _DEFAULT_LEARNERS.get(setting.method) is None:
            return {}
        learner = self.learners.get(setting.learner, setting.learner)
        features = self.features.get(setting.graph) if uses_features(learner) else None
        return {"learner": learner, "features": features}

    def _check_learners(self) -> None:
        """Refuse now what would crash every trial of a setting, or be ignored by all."""
        unused = set(self.features)
        for setting in self.settings:
            if not (options := self.learning(setting)):
                continue
            if setting.method == "campaign" and not isinstance(options["learner"], str):
                raise InputError(
                    f"A campaign takes only built-in learners. Run {setting.learner} in a suite "
                    "without that method."
                )
            Trainer.of(self.cases[setting.graph].graph, streams=Streams(0), n_threads=1, **options)
            if options["features"] is not None:
                unused.discard(setting.graph)
        if unused:
            raise InputError("None of these learners uses features. Add diffusion, or give none.")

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
    def own_parts(self) -> tuple[dict[str, Any], ...]:
        """What the rows depend on, but the names in a setting do not tell."""
        learners = sorted(self.learners.items())
        return (
            {name: learner for name, learner in learners if learner != name},
            {name: (table.numbers, table.counts) for name, table in self.features.items()},
        )

    @cached_property
    def digest(self) -> str:
        return self.digest_in(self.release)

    def digest_in(self, release: str) -> str:
        """Covers all that the rows depend on, in any order, but not how many trials there are."""
        settings = [json.dumps([*each, self.cases[each.graph].digest]) for each in self.settings]
        text = json.dumps([sorted(settings), self.delta, self.seed, release]) + self.own_digest
        return hashlib.sha256(text.encode()).hexdigest()[:16]


def _learner_names(method: str, named: Iterable[str]) -> list[str]:
    default = _DEFAULT_LEARNERS[method]
    return [method] if default is None else list(named) or [default]


def _listed(values: Any) -> list[Any]:
    if values is None:
        return []
    # A forest of scikit-learn's can be iterated, but is one learner.
    is_one = isinstance(values, str) or hasattr(values, "fit") or not isinstance(values, Iterable)
    return [values] if is_one else list(values)


def _named_learners(learners: Any) -> dict[str, Learner]:
    if isinstance(learners, Mapping):
        pairs = list(learners.items())
    else:
        pairs = [(_name(each), each) for each in _listed(learners)]
    named: dict[str, Learner] = {}
    for name, learner in pairs:
        uses_features(learner)  # which refuses what is no learner
        _check_name("learner", name)
        if named.setdefault(name, learner) != learner:
            raise InputError(f"Two learners are named {name}. Pass a dict from name to learner.")
    return named


def _name(learner: Learner) -> str:
    is_choice = isinstance(learner, list | tuple)
    return " or ".join(map(name_of, learner)) if is_choice else name_of(learner)


def _check_name(kind: str, name: Any) -> None:
    """A row of the results file must stay one line."""
    if not isinstance(name, str) or not name or not name.isprintable():
        raise InputError(f"A {kind}'s name must be one line of printable text, not {name!r}.")
