"""The options that demo, certify and next share, as the library's arguments."""

from argparse import Namespace
from typing import Any

from ..errors import InputError


def certificate_options(options: Namespace) -> dict[str, Any]:
    extras = (getattr(options, name, None) for name in ("trusted", "sets", "target", "plot"))
    if options.method != "holdout" and any(extras):
        raise InputError("--trusted, --sets, --target and --plot are for --method holdout.")
    if options.method != "cut" and options.count != "best":
        raise InputError("--count is for --method cut.")
    return {
        "delta": options.delta,
        "method": options.method,
        "learner": options.learner,
        "count": options.count,
        "rng": options.seed,
        "n_jobs": options.jobs,
    }


def class_weight_of(options: Namespace) -> str | dict[str, float] | None:
    items = [item for word in options.class_weight or [] for item in word.split(",")]
    if not items or set(items) == {"balanced"}:
        return items[0] if items else None
    try:
        return {name: float(weight) for name, weight in (item.rsplit("=", 1) for item in items)}
    except ValueError:
        raise InputError("--class-weight takes balanced, or a list such as spam=5,ham=1.") from None
