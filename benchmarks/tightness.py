"""The bounds on labelled graphs, beside the best bound that a user gets by hand.

By hand: train a peer on half of the labels, and apply Clopper and Pearson's limit to the rest.
The best of three peers is chosen for each graph in hindsight, on the same draws as ours.
"""

import warnings

import numpy as np
import scipy.sparse as sp
from certificates import spread
from harness import arguments, header, publish, row
from scipy.stats import binomtest
from sknetwork.classification import PageRankClassifier

import cutbound as cb
from cutbound.evaluation.cases import Case, load_case

DELTA = 0.05


def by_hand(case: Case, share: float, trial: int, seed: int) -> list[float]:
    matrix, truth = sp.csr_matrix(case.graph.to_scipy().astype(float)), case.truth.codes
    drawn = np.random.default_rng([seed, trial, 3]).permutation(
        list(case.sample(share, trial, seed))
    )
    training, held = np.array_split(drawn, 2)
    labels = np.full(len(truth), -1)
    labels[training] = truth[training]
    guesses = [spread(matrix, labels, alpha) for alpha in (0.2, 0.9)]
    has_two_classes = len(set(truth[training])) > 1
    guesses.append(
        PageRankClassifier().fit_predict(matrix, labels) if has_two_classes else guesses[0]
    )
    tests = (
        binomtest(int((g != truth)[held].sum()), len(held), alternative="less") for g in guesses
    )
    return [test.proportion_ci(1 - DELTA).high for test in tests]


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--trials", type=int, default=20)
    parser.add_argument("--shares", type=float, nargs="+", default=[0.1, 0.01, 0.3])
    parser.add_argument("--publish", action="store_true", help="the README's figure")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    paths = {p.stem: p for p in sorted(options.graphs.glob("*.npz")) if options.only in p.stem}
    for share in options.shares:
        summary = cb.evaluate(
            paths,
            trials=options.trials,
            methods=["holdout", "tree"],
            shares=[share],
            rng=options.seed,
        ).summary
        line_of = {(line["graph"], line["method"]): line for line in summary}
        print(header(f"{share:.0%} labelled", "Holdout", "Its error", "By hand", "Ratio", "Tree"))
        ratios = []
        for name, path in paths.items():
            case, holdout = load_case(path), line_of[name, "holdout"]
            bounds = [by_hand(case, share, trial, options.seed) for trial in range(options.trials)]
            best = np.mean(bounds, axis=0).min()
            ratios.append(holdout["mean_bound"] / best)
            figures = holdout["mean_bound"], holdout["mean_error"], best, ratios[-1]
            print(row(name, *(f"{x:.3f}" for x in (*figures, line_of[name, "tree"]["mean_bound"]))))
        failures = {
            m: sum(line_of[name, m]["failures"] for name in paths) for m in ("holdout", "tree")
        }
        mean = np.exp(np.mean(np.log(ratios)))
        print(f"\nGeometric mean of the ratios: {mean:.3f}.")
        if options.publish and share == 0.1:
            headline = (
                f"- With 10% of the vertices labelled, the bound is [{1 - mean:.0%} lower]"
                "(docs/certificates.md#what-they-give) than the best that\n"
                "  you get from a standard learner, a test split and a confidence interval."
            )
            publish("README.md", "bound", headline)
            failed = f"{failures['holdout']} of those {len(paths) * options.trials} trials"
            publish("docs/certificates.md", "failures", f"Our bound failed in {failed}.")
        print(f"Failures in {len(paths) * options.trials} trials: {failures}\n", flush=True)


if __name__ == "__main__":
    main()
