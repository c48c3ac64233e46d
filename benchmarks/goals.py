"""The labels that a campaign needs for a goal, beside those of an analyst and of PAC labels.

    python benchmarks/goals.py GRAPHS FEATURED TABLES --cache rivals.json
"""

import argparse
import json
import statistics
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
