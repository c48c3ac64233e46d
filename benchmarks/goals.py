"""The labels that a campaign needs for a goal, beside those of an analyst and of PAC labels.

python benchmarks/goals.py GRAPHS FEATURED TABLES --cache rivals.json
"""

import argparse
import json
import statistics
import time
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
SEED = 2718  # not 0, whose first permutation is the very one that laid the mines of minesweeper


def jobs_of(data: Data, trials: int) -> list[dict]:
    """The goals for a data set, each with its rival's name and share of the rows."""
    n, rng, jobs = len(data.truth), np.random.default_rng(SEED), []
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


def measured(data: Data, job: dict, trials: int) -> dict:
    runs = [finished(campaign_of(data, job["goal"], seed), data.truth) for seed in range(trials)]
    ours = np.mean([result.goal.n_labels for result, _ in runs]) / len(data.truth)
    return job | {
        "data": data.name,
        "wanted": runs[0][0].goal.wanted,
        "ours": ours,
        "ratio": ours / job["share"],
        "batches": max(len(result.goal.history) for result, _ in runs),
        "failures": [is_missed for _, is_missed in runs],
    }


def summary(lines: list[dict]) -> tuple[str, str]:
    """The manual's figures, and the README's line."""
    groups = {
        "An error rate, beside the analyst": ("by hand", "max_error"),
        "A recall of 80%, beside the analyst": ("by hand", "min_recall"),
        "An error rate from machine labels, beside PAC labels": ("PAC labels", "max_error"),
    }
    names = "Goal and rival", "Data sets", "Rows labelled", "Our labels / the rival's", "At worst"
    table, savings = [header(*names)], []
    for name, (rival, kind) in groups.items():
        own = [line for line in lines if line["rival"] == rival and kind in line["goal"]]
        if own:
            ours, ratio = (
                statistics.geometric_mean(o[key] for o in own) for key in ("ours", "ratio")
            )
            worst = max(own, key=lambda line: line["ratio"])
            at_worst = f"{worst['ratio']:.2f} ({worst['data']})"
            shares = [line["ours"] for line in own]
            labelled = f"{ours:.0%} ({min(shares):.0%} to {max(shares):.0%})"
            table.append(row(name, len(own), labelled, f"{ratio:.2f}", at_worst))
            savings.append(f"{1 - ratio:.0%}")
    failures = [is_missed for line in lines for is_missed in line["failures"]]
    figures = (
        "\n".join(table) + f"\n\nNo run took over {max(line['batches'] for line in lines)} "
        f"batches. The proved goal was false in {sum(failures)} of the {len(failures)} runs."
    )
    headline = (
        f"On public data, these two kinds of goal take [{' and '.join(savings[:2])} fewer labels]"
        "(docs/campaigns.md#what-a-goal-costs) than\n"
        "ordinary active learning needs, even if it stops at the best moment."
    )
    return figures, headline


def print_scale(n: int) -> None:
    """A whole job on a generated table of 50 features, and the cost of its dearest batch."""
    import resource

    rng = np.random.default_rng(0)
    truth = rng.integers(8, size=n)
    features = (
        rng.standard_normal((n, 50), np.float32)
        + 0.45 * rng.standard_normal((8, 50), np.float32)[truth]
    )
    table = cb.Graph.from_edges([], [], n=n)
    campaign, costs = cb.Campaign(table, max_error=0.01, features=features, rng=0, n_jobs=1), []
    while not campaign.is_frozen:
        labels, start = campaign.sheet, time.process_time()
        batch = campaign.next_batch()
        costs.append(time.process_time() - start)
        campaign.record(dict(zip(batch.tolist(), truth[batch].tolist(), strict=True)))
    print(finished(campaign, truth)[0].goal)
    gigabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20  # on Linux
    start = time.process_time()
    cb.predict(table, labels.answers(), features=features, n_jobs=1)
    print(
        f"{campaign.batch} batches in {gigabytes:.1f} GB. The dearest cost {max(costs):.1f} s, "
        f"or {max(costs) / (time.process_time() - start):.2f} predictions."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="*", help="of .npz graphs and .csv.gz tables")
    parser.add_argument("--only", default="", help="run the data whose path holds this text")
    parser.add_argument("--trials", type=int, default=3, help="but one on the slowest data")
    parser.add_argument("--cache", type=Path, help="a JSON file that keeps the rivals' results")
    parser.add_argument("--publish", action="store_true", help="write the figures into the docs")
    parser.add_argument("--rows", type=int, help="also run a generated table of this size")
    options = parser.parse_args()
    if options.rows:
        print_scale(options.rows)
    is_cached = options.cache is not None and options.cache.exists()
    jobs, lines = json.loads(options.cache.read_text()) if is_cached else {}, []
    paths = (path for folder in options.folders for path in sorted(folder.iterdir()))
    paths = [path for path in paths if path.suffix in (".npz", ".gz") and options.only in str(path)]
    if not paths:
        return
    print(header("Data", "Goal", "Rival", "Its share", "Ours", "Ratio", "Batches"))
    for data in map(Data.read, paths):
        trials = options.trials if data.is_quick else 1
        if data.name not in jobs:
            jobs[data.name] = jobs_of(data, trials)
            if options.cache is not None:
                options.cache.write_text(json.dumps(jobs))
        for job in jobs[data.name]:
            lines.append(line := measured(data, job, trials))
            shares = (f"{line[key]:.2f}" for key in ("share", "ours", "ratio"))
            print(
                row(data.name, line["wanted"], job["rival"], *shares, line["batches"]), flush=True
            )
    figures, headline = summary(lines)
    print(f"\n{figures}")
    if options.publish:
        publish("docs/campaigns.md", "goals", figures)
        publish("README.md", "goals", headline)


if __name__ == "__main__":
    main()
