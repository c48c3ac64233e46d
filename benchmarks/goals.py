"""The labels that a campaign needs for a goal, beside those of an analyst and of PAC labels.

python benchmarks/goals.py GRAPHS FEATURED TABLES --cache rivals.json
"""

import argparse
import json
import statistics
import warnings
from pathlib import Path

import numpy as np
from goal_rivals import Data, error_by_hand, pac_labels, recall_by_hand, rounds_by_margin
from harness import header, publish, row

import cutbound as cb

# Each data set gets the strictest of these goals that the analyst meets with the usual share.
MAX_ERRORS = [0.001, 0.002, 0.005, 0.01, 0.02, 0.03, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4]
LEAST_SHARE, USUAL_SHARE, MOST_SHARE = 0.1, 0.45, 0.5
MIN_RECALL, FEWEST_MEMBERS = 0.8, 100
MACHINE_ERROR = 0.05


def jobs_of(data: Data, trials: int) -> list[dict]:
    """The goals for a data set, each with its rival's name and share of the rows."""
    n, rng, jobs = len(data.truth), np.random.default_rng(0), []
    if data.guess is not None:
        max_error = min(MACHINE_ERROR, round(np.mean(data.guess != data.truth) / 3, 3))
        goal = {"max_error": max_error}
        return [{"goal": goal, "rival": "PAC labels", "share": pac_labels(data, max_error, rng)}]
    runs = [rounds_by_margin(data, rng) for _ in range(trials)]
    for max_error in MAX_ERRORS:
        share = np.mean([error_by_hand(rounds, n, max_error, rng) for rounds in runs])
        if share <= USUAL_SHARE:
            jobs.append({"goal": {"max_error": max_error}, "rival": "by hand", "share": share})
            break
    sizes = np.bincount(data.truth)
    focus = int(np.where(sizes >= FEWEST_MEMBERS, sizes, n).argmin())
    share = np.mean([recall_by_hand(data, focus, MIN_RECALL, rng) for _ in range(trials)])
    goal = {"focus": focus, "min_recall": MIN_RECALL}
    jobs.append({"goal": goal, "rival": "by hand", "share": share})
    return [job for job in jobs if LEAST_SHARE <= job["share"] <= MOST_SHARE]


def campaign_of(data: Data, goal: dict, seed: int) -> cb.Campaign:
    n, features, machine_labels = len(data.truth), data.features, None
    graph = cb.Graph.from_edges([], [], n=n) if data.adjacency is None else cb.Graph(data.adjacency)
    if data.text is not None:
        graph, features = graph.with_columns({"text": data.text}), ["text"]
    if data.guess is not None:
        graph = graph.with_columns({"guess": data.guess, "sureness": data.sureness})
        machine_labels = "guess", "sureness"
    inputs = {"features": features, "machine_labels": machine_labels}
    return cb.Campaign(graph, **goal, **inputs, rng=seed, n_jobs=1, progress=False)


def finished(campaign: cb.Campaign, truth: np.ndarray) -> tuple[cb.Certificate, bool]:
    """The certificate, and whether its goal is missed in truth."""
    with warnings.catch_warnings(action="ignore", category=cb.InputWarning):
        while len(batch := campaign.next_batch()):
            campaign.record(dict(zip(batch.tolist(), truth[batch].tolist(), strict=True)))
    result = campaign.certify()
    goal = result.goal
    assert goal.met
    if goal.min_recall is None:
        return result, np.mean(result.labels != truth) > goal.max_error
    return result, result.given[truth == goal.focus].mean() < goal.min_recall
