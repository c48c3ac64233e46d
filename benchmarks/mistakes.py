"""Online mistake rates, in percent: every vertex once, in random order, with fresh trees."""

from harness import arguments, header, row

import cutbound as cb

METHODS = ["committee", "router", "wta"]


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--trials", type=int, default=10)
    options = parser.parse_args()
    paths = {p.stem: p for p in sorted(options.graphs.glob("*.npz")) if options.only in p.stem}
    result = cb.evaluate(paths, trials=options.trials, methods=[], online=METHODS, rng=options.seed)
    print(header("Graph", *(f"`{method}` (bound)" for method in METHODS)))
    for name in paths:
        lines = (line for line in result.summary if line["graph"] == name)
        print(
            row(
                name, *(f"{100 * x['mean_error']:.2f} ({100 * x['mean_bound']:.0f})" for x in lines)
            )
        )


if __name__ == "__main__":
    main()
