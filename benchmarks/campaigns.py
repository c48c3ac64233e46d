"""The bound of a guided campaign, beside those of as many random labels and of more."""

import numpy as np
from harness import arguments, header, publish, race, row

import cutbound as cb
from cutbound import datasets

# Each budget, as a share of the vertices, and the multiple of it that a campaign should match.
BUDGETS = {0.1: 2, 0.03: 1.5}


def label_batches(campaign: cb.Campaign, truth: np.ndarray, count: int) -> None:
    for _ in range(count):
        batch = campaign.next_batch()
        campaign.record(dict(zip(batch.tolist(), truth[batch].tolist(), strict=True)))


def print_cost(n: int) -> None:
    graph, truth = datasets.power_law(n, 4, rng=0)
    campaign = cb.Campaign(graph, n // 100, rng=0, n_jobs=1)
    label_batches(campaign, truth, 2)
    labels = campaign.sheet.answers()
    contenders = {
        "batch": campaign.next_batch,
        "predict": lambda: cb.predict(graph, labels, n_jobs=1),
    }
    times, _ = race(contenders, turns=1)
    print(f"On {n:,} vertices a batch costs {times['batch'] / times['predict']:.2f} predictions.")


def summary_row(options, share: float) -> str:
    """It prints the bounds of each graph on the way."""
    paths = [path for path in sorted(options.graphs.glob("*.npz")) if options.only in path.stem]
    shares, ratios, failures, n_trials = [share, BUDGETS[share] * share], [], 0, 0
    print(header(f"Budget of {share:.0%}", "Random", f"{BUDGETS[share]} times as many", "Guided"))
    for path in paths:
        # A small graph's bound varies the most, and costs the least.
        trials = int(np.clip(options.effort // np.load(path)["n"], 3, 200))
        common = {"trials": trials, "rng": options.seed, "n_jobs": 1}
        common["features"] = True if options.features else None
        same, more = cb.evaluate(path, shares=shares, **common).summary
        (guided,) = cb.evaluate(path, methods=["campaign"], shares=share, **common).summary
        assert not any(line["crashed"] for line in (same, more, guided))
        bounds = [line["mean_bound"] for line in (same, more, guided)]
        print(row(path.stem, *(f"{bound:.3f}" for bound in bounds)), flush=True)
        ratios.append([bounds[2] / bounds[0], bounds[2] / bounds[1]])
        failures, n_trials = failures + guided["failures"], n_trials + trials
    to_same, to_more = np.exp(np.log(ratios).mean(axis=0))
    figures = (f"{ratio:.2f}" for ratio in (to_same, np.max(ratios, axis=0)[0]))
    larger = f"{to_more:.2f} ({BUDGETS[share]} times as many)"
    return row(f"{share:.0%} of the vertices", *figures, larger, f"{failures} of {n_trials}")


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--features", action="store_true", help="use those in the archives")
    parser.add_argument("--effort", type=int, default=60_000, help="trials times vertices")
    parser.add_argument("--shares", type=float, nargs="+", choices=BUDGETS, default=list(BUDGETS))
    parser.add_argument("--publish", action="store_true", help="write the figures into the docs")
    options = parser.parse_args()
    if options.graphs is None:
        for n in 10**4, 10**5, 10**6:
            print_cost(n)
        return
    rivals = "Beside as many random labels", "At worst", "Beside more random labels"
    names = "Budget", *rivals, "Failures"
    table = "\n".join([header(*names), *(summary_row(options, share) for share in options.shares)])
    print(f"\n{table}")
    if options.publish:
        publish("docs/campaigns.md", "budgets", table)


if __name__ == "__main__":
    main()
