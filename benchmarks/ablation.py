"""What each part of the default learner gains, found by switching it off.

Pass folders of labelled graphs, of graphs with features, and of tables. The learner's parts were
chosen on the data sets of CHOSEN_ON, so the others are reported apart. With --publish, the tables
go into the manual.
"""

import argparse
import csv
import gzip
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from typing import Any, NamedTuple
from unittest.mock import patch

import numpy as np
from featured import stored_with_features
from harness import header, publish, row
from inputs import stored

import cutbound as cb
from cutbound._random import Streams
from cutbound.features import embedding
from cutbound.labels.labels import Labels
from cutbound.learners import steps
from cutbound.learners.stacking import diffusion, from_features, learner, machine, stack, votes
from cutbound.learners.stacking.base import EVERYWHERE, cross_validated
from cutbound.learners.training import Trainer
from cutbound.learners.walk import Walk

SHARES = 0.01, 0.1, 0.3
CHOSEN_ON = {
    "graph": "actor citeseer email_eu_core lastfm_asia letter_knn mushroom_knn pubmed",
    "featured": "actor blogcatalog cora minesweeper",
    "text": "banking77 stance",
    "machine": "onto stance",
}
GOAL = 0.35  # the error to reach, as a share of the whole learner's at 10% labelled
FIXED = 1e9  # a precision that holds a weight at its prior mean


class Case(NamedTuple):
    name: str
    kind: str
    graph: cb.Graph
    truth: np.ndarray
    options: dict[str, Any]

    def trainer(self) -> Trainer:
        return Trainer.of(self.graph, None, Streams(0), 1, **self.options)

    def draws(self, share: float, count: int) -> list[np.ndarray]:
        n, rngs = self.graph.n, map(np.random.default_rng, range(count))
        return [np.sort(rng.choice(n, round(share * n), replace=False)) for rng in rngs]


class Outcome(NamedTuple):
    """The vertices without a label, from the most confident to the least."""

    is_wrong: np.ndarray
    confidence: np.ndarray

    def labels_for(self, goal: float, n: int) -> int:
        """The labels given, plus the rows to review at the best cut-off in hindsight."""
        return n - np.searchsorted(self.is_wrong.cumsum(), goal * n, "right")

    def gap(self) -> float:
        """The mean difference between confidence and accuracy, over tenths of the vertices."""
        tenths = np.array_split(self.confidence - ~self.is_wrong, 10)
        return np.mean([abs(tenth.mean()) for tenth in tenths])


def zero_model(n: int, *arguments: Any) -> Any:
    """In the place of a base model, one that scores 0 at all `n` vertices."""
    folds = next(each for each in arguments if hasattr(each, "numbers"))

    def zeros(vertices: Any) -> np.ndarray:
        return np.zeros((n if vertices is EVERYWHERE else len(vertices), folds.k), np.float32)

    return cross_validated(folds, lambda _: zeros)


def without_table(name: str, original: Any = from_features.feature_models) -> Any:
    """`feature_models` with one table of the embedding left out of the ridge regressions."""

    def models(tables: Any, *arguments: Any, ridge: Any = from_features.ridge) -> Any:
        def unless_named(table: np.ndarray, folds: Any) -> Any:
            is_named = table is getattr(tables, name)
            return zero_model(len(table), folds) if is_named else ridge(table, folds)

        with patch.object(from_features, "ridge", unless_named):
            return original(tables, *arguments)

    return models


class Part(NamedTuple):
    kinds: str  # of the data that it is judged on
    settings: list[tuple[Any, str, Any]]  # that switch it off
    failure: str = ""  # that it prevents, as a test shows


PARTS = {
    "Votes of the neighbours": Part(
        "graph",
        [(votes, "_VOTES_PRIOR", stack.Prior(0, FIXED))],
        "Sparse communities stay blurred",
    ),
    "Absorption at the labels": Part(
        "graph", [(Walk, "absorbing", lambda walk, *_: walk), (diffusion, "EXAMPLE_SURVIVAL", 1)]
    ),
    "Smaller seeds on hubs": Part("graph", [(diffusion, "SEED_POWER", 0.0)]),
    "Momentum and the last band": Part(
        "graph",
        [(steps, "RAMP", (98, 99)), (diffusion, "BAND_ENDS", diffusion.BAND_ENDS[:-1])],
        "A grid with few labels is filled poorly",
    ),
    "The nearest label, beyond the walk": Part(
        "graph", [(learner, "_LOG_RATIO_OF_NEAREST", 0)], "A long path gets one class"
    ),
    "Counts by degree": Part(
        "graph", [(learner, "by_degree", zero_model)], "Hubs are not recognised as a class"
    ),
    "Counts by a neighbour's class": Part(
        "graph", [(learner, "by_neighbor", zero_model)], "Classes that pair up are missed"
    ),
    "Firmer priors for few labels": Part(
        "graph", [(stack, "FEW_EXAMPLES", 0)], "A handful of labels overrule the edges"
    ),
    "Falling back on the frequencies": Part(
        "graph",
        [(stack, "_is_better", lambda *_: True)],
        "Sixty labels do worse than one class for everyone",
    ),
    "Ridge regression on smoothed features": Part(
        "featured", [(learner, "feature_models", without_table("smooth"))]
    ),
    "Ridge regression on the neighbours' features": Part(
        "featured", [(learner, "feature_models", without_table("hops"))]
    ),
    "The neural network": Part("featured", [(from_features, "network", zero_model)]),
    "Self-training": Part("featured text", [(from_features, "self_training", zero_model)]),
    "Logistic regression on words": Part(
        "featured text", [(from_features, "logistic", zero_model)]
    ),
    "N-grams": Part("text", [(embedding, "is_prose", lambda _: False)]),
    "A neighbour graph for tables": Part("text", [(learner, "_MOST_ROWS_TO_JOIN", 0)]),
    "The machine's confusion matrix": Part(
        "machine",
        [(machine, "by_category", zero_model)],
        "Two classes that a machine swaps stay swapped",
    ),
}


def cases(options: argparse.Namespace) -> Iterator[Case]:
    for each in stored(options.graphs):
        yield Case(each.name, "graph", each.graph(), each.truth, {})
    for each in stored_with_features(options.featured):
        yield Case(each.name, "featured", each.graph(), each.truth, {"features": each.features})
    for path in sorted(options.tables.glob("*.csv.gz")) if options.tables else ():
        with gzip.open(path, "rt", encoding="utf-8", newline="") as file:
            rows = list(csv.DictReader(file))
        columns = {name: np.array([own[name] for own in rows], object) for name in rows[0]}
        name, truth = path.name.split(".")[0], columns.pop("truth")
        table = cb.Graph.from_edges([], [], n=len(rows)).with_columns(columns)
        if "text" in columns:
            yield Case(name, "text", table, truth, {"features": ["text"]})
        if "guess" in columns:
            yield Case(name, "machine", table, truth, {"machine_labels": ("guess", "sureness")})


def outcomes(case: Case, trainer: Trainer, n_draws: int) -> dict[float, list[Outcome]]:
    def outcome(drawn: np.ndarray) -> Outcome:
        labeling = trainer.fit(Labels.of(drawn, case.truth[drawn]))
        shuffled = np.delete(np.arange(case.graph.n), drawn)
        np.random.default_rng(0).shuffle(shuffled)
        order = shuffled[np.argsort(-labeling.confidence[shuffled], kind="stable")]
        is_wrong = labeling.classes[labeling.codes] != case.truth
        return Outcome(is_wrong[order], labeling.confidence[order])

    return {share: list(map(outcome, case.draws(share, n_draws))) for share in SHARES}


def error(runs: list[Outcome]) -> float:
    return np.mean([run.is_wrong.mean() for run in runs])


def ratios(case: Case, whole: dict, without: dict) -> Iterator[tuple[float, float]]:
    """For each share, the error and the labels for the goal without a part, over those with it."""
    goal = GOAL * error(whole[0.1])
    for share in SHARES:
        both = without[share], whole[share]
        costs = [np.mean([run.labels_for(goal, case.graph.n) for run in runs]) for runs in both]
        # The constant keeps a graph with next to no errors from swaying the mean.
        yield (error(both[0]) + 0.002) / (error(both[1]) + 0.002), costs[0] / costs[1]


def logistic_error(case: Case, share: float, n_draws: int) -> float:
    """Of scikit-learn's logistic regression on TF-IDF: the better of words and of characters."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression

    def wrong(rows: Any, drawn: np.ndarray) -> float:
        used = rows[:, np.unique(rows[drawn].indices)]
        model = LogisticRegression(C=30, max_iter=1000).fit(used[drawn], case.truth[drawn])
        return np.delete(model.predict(used) != case.truth, drawn).mean()

    kinds = {"ngram_range": (1, 2)}, {"analyzer": "char_wb", "ngram_range": (3, 4)}
    vectorizers = (TfidfVectorizer(sublinear_tf=True, min_df=2, **kind) for kind in kinds)
    tables = (each.fit_transform(case.graph.columns["text"]) for each in vectorizers)
    return min(np.mean([wrong(rows, d) for d in case.draws(share, n_draws)]) for rows in tables)


def percent(values: list[float]) -> str:
    return f"{geometric_mean(values) - 1:+.1%}" if values else ""


def main(options: argparse.Namespace) -> None:
    found: dict[tuple[str, bool], list[tuple[float, float]]] = {}
    gaps, texts = {}, [header("Wrong, with", *(f"{share:.0%} labelled" for share in SHARES))]
    for case in cases(options):
        n_draws = options.draws if case.kind in ("graph", "featured") else 1
        whole = outcomes(case, case.trainer(), n_draws)
        gaps[f"{case.name} ({case.kind})"] = gap = np.mean([run.gap() for run in whole[0.1]])
        print(case.name, case.kind, *(f"{error(r):.3f}" for r in whole.values()), f"gap {gap:.3f}")
        if case.kind == "text":
            pairs = ((error(whole[s]), logistic_error(case, s, n_draws)) for s in SHARES)
            texts.append(row(case.name, *(f"{own:.1%} ({peer:.1%})" for own, peer in pairs)))
        for part, (kinds, settings, _) in PARTS.items():
            if case.kind in kinds.split() and options.only in part:
                with ExitStack() as patches:
                    for module, name, value in settings:
                        bound = partial(value, case.graph.n) if value is zero_model else value
                        patches.enter_context(patch.object(module, name, bound))
                    without = outcomes(case, case.trainer(), n_draws)
                is_chosen = case.name in CHOSEN_ON[case.kind].split()
                found.setdefault((part, is_chosen), []).extend(ratios(case, whole, without))

    lines = [header("Without", "Error", "Labels for a goal", "Both, on the design half", "Failure")]
    for part in (part for part in PARTS if options.only in part):
        errors, costs = np.reshape(found.get((part, False), []), (-1, 2)).T.tolist()
        design = np.reshape(found.get((part, True), []), (-1, 2)).T.tolist()
        both = ", ".join(map(percent, design))
        lines.append(row(part, percent(errors), percent(costs), both, PARTS[part].failure))
    worst = max(gaps, key=gaps.get)
    calibration = (
        f"With 10% labelled, confidence and accuracy differ by {np.mean(list(gaps.values())):.3f} "
        f"on average over {len(gaps)} data sets,\nand by at most {gaps[worst]:.3f}, on {worst}."
    )
    for page, marker, text in [
        ("docs/learners.md", "ablation", "\n".join(["", *lines, ""])),
        ("docs/learners.md", "calibration", calibration),
        ("docs/features.md", "texts", "\n".join(["", *texts, ""])),
    ]:
        print(text)
        if options.publish:
            publish(page, marker, text)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for folder in "--graphs", "--featured", "--tables":
        parser.add_argument(folder, type=Path, help="a folder")
    parser.add_argument("--draws", type=int, default=2, help="of labels, for each graph and share")
    parser.add_argument("--only", default="", help="switch off the parts whose name holds this")
    parser.add_argument("--publish", action="store_true")
    main(parser.parse_args())
