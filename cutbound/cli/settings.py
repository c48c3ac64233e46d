"""The options that demo and certify share."""

from argparse import Namespace
from typing import Any


def certificate_options(options: Namespace) -> dict[str, Any]:
    extras = (getattr(options, name, None) for name in ("trusted", "target", "plot"))
    if options.method != "holdout" and any(extras):
        raise ValueError("--trusted, --target and --plot are for --method holdout.")
    if options.method != "cut" and options.count != "best":
        raise ValueError("--count is for --method cut.")
    return {
        "delta": options.delta,
        "method": options.method,
        "learner": options.learner,
        "count": options.count,
        "rng": options.seed,
        "n_jobs": options.jobs,
    }
