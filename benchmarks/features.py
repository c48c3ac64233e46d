"""The default learner with vertex features, beside graph networks and linear models.

Pass a folder of graphs with features as --graphs. The peers need the `torch` extra. Their
errors take long to measure and do not depend on the machine's load, so --cache keeps them.
"""

import argparse
import json
import statistics
import tracemalloc
import warnings
from functools import partial
from pathlib import Path

import numpy as np
from featured import Featured, generated, made, stored_with_features, topics
from harness import Result, arguments, header, publish, race, row, show
from threadpoolctl import threadpool_limits

import cutbound as cb

PARTS = "errors", "useless", "speed", "large"
SEEDS = range(3)


def ours(case: Featured, drawn: np.ndarray, features: object) -> np.ndarray:
    labels = np.full(case.n, -1)
    labels[drawn] = case.truth[drawn]
    return cb.predict(case.graph(), labels, features=features, n_jobs=1).labels


def error(case: Featured, share: float, learner: object) -> float:
    """The mean over the seeds, at the vertices without a label."""
    samples = (case.sample(share, seed) for seed in SEEDS)
    return np.mean([np.delete(learner(case, s) != case.truth, s).mean() for s in samples])


def peer_errors(case: Featured, share: float, cache: Path | None) -> dict[str, float]:
    kept = json.loads(cache.read_text()) if cache and cache.exists() else {}
    if (key := f"{case.name} {share}") not in kept:
        from networks import PEERS

        kept[key] = {name: error(case, share, peer) for name, peer in PEERS.items()}
        if cache:
            cache.write_text(json.dumps(kept, indent=1))
    return kept[key]


def errors(cases: list[Featured], share: float, cache: Path | None) -> tuple[str, list[float]]:
    """A table of the errors, and the mean and the median of ours over the best peer's."""
    lines, ratios = (
        [header(f"{share:.0%} labelled", "Best peer", "Wrong", "Edges only", "cutbound")],
        [],
    )
    for case in cases:
        peers = peer_errors(case, share, cache)
        best = min(peers, key=peers.get)
        own = [error(case, share, partial(ours, features=x)) for x in (None, case.features)]
        ratios.append(own[1] / peers[best])
        lines.append(row(case.name, best, *(f"{each:.1%}" for each in (peers[best], *own))))
    mean, median = statistics.geometric_mean(ratios), statistics.median(ratios)
    summary = f"Our error over the best peer's has the mean {mean:.2f} and the median {median:.2f}."
    return "\n".join(["", *lines, "", summary]), [mean, median]


def publish_errors(table: str, mean: float, median: float) -> None:
    publish("docs/features.md", "errors", table)
    headline = (
        f"- With features and 6% labelled, it makes [{1 - mean:.0%} fewer mistakes]"
        "(docs/features.md#errors) on average than the best of six\n"
        f"  graph networks and linear models, and {1 - median:.0%} fewer on the median graph."
    )
    publish("README.md", "features", headline)


def useless(cases: list[Featured], shares: list[float]) -> None:
    """The error with shuffled rows of features, over the error with none."""
    print(header("Useless features", *(f"{share:.0%} labelled" for share in shares)))
    for case in cases:
        shuffled = case.features[np.random.default_rng(0).permutation(case.n)]
        learners = [partial(ours, features=x) for x in (shuffled, None)]
        ratios = (np.divide(*(error(case, share, own) for own in learners)) for share in shares)
        print(row(case.name, *(f"{ratio:.3f}" for ratio in ratios)), flush=True)
    print()


def speed(case: Featured) -> Result:
    from networks import PEERS

    drawn = case.sample(0.06, 0)
    contenders = {"cutbound": partial(ours, features=case.features), "GCN": PEERS["GCN"]}
    with threadpool_limits(1):
        times, _ = race({name: partial(run, case, drawn) for name, run in contenders.items()})
    return Result(case.name, len(case.sources), times)


def large() -> None:
    case = made(topics, 10**6, k=4)
    drawn = case.sample(0.1, 0)
    contenders = {
        "with features": partial(ours, case, drawn, case.features),
        "without": partial(ours, case, drawn, None),
    }
    times, answers = race(contenders)
    tracemalloc.start()
    contenders["with features"]()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    print(f"{len(case.sources):,} edges and {case.features.nnz:,} non-zeros")
    for name, seconds in times.items():
        print(f"{name}: {seconds:.1f} s, {(answers[name] != case.truth).mean():.1%} wrong")
    print(f"Ratio {np.divide(*times.values()):.2f}; peak {peak / 1e9:.2f} GB beyond the input")


def run(options: argparse.Namespace) -> None:
    stored = list(stored_with_features(options.graphs, options.only))
    for cases in filter(None, [stored, [] if options.publish else list(generated(options.only))]):
        if "errors" in options.parts:
            for share in options.shares:
                table, ratios = errors(cases, share, options.cache)
                print(table, flush=True)
                if options.publish and share == 0.06:
                    publish_errors(table, *ratios)
        if "useless" in options.parts:
            useless(cases, options.shares)
        if "speed" in options.parts:
            show(map(speed, cases))
    if "large" in options.parts:
        large()


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--shares", type=float, nargs="+", default=[0.06, 0.01, 0.3])
    parser.add_argument("--cache", type=Path, help="a JSON file for the peers' errors")
    parser.add_argument("--publish", action="store_true", help="the errors on the stored graphs")
    warnings.simplefilter("ignore")
    run(parser.parse_args())
