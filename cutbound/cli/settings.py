"""The options that demo, certify and next share, as the library's arguments."""

from argparse import Namespace
from typing import Any

from ..errors import InputError


def certificate_options(options: Namespace) -> dict[str, Any]:
    for name in "trusted", "sets", "target", "plot":
        if options.method != "holdout" and getattr(options, name, None) is not None:
            raise InputError("is for --method holdout.", argument=name)
    if options.method != "cut" and options.as_published:
        raise InputError("is for --method cut.", argument="as_published")
    return {
        "delta": options.delta,
        "method": options.method,
        "learner": options.learner,
        "as_published": options.as_published,
        "rng": options.seed,
        "n_jobs": options.jobs,
    }


def seed_of(options: Namespace) -> int:
    """The seed that was given, or a fresh one that the command can print."""
    from .._random import recordable_seed

    return recordable_seed(options.seed)


def class_weight_of(options: Namespace) -> str | dict[str, float] | None:
    items = [item for word in options.class_weight or [] for item in word.split(",")]
    if not items or set(items) == {"balanced"}:
        return items[0] if items else None
    try:
        return {name: float(weight) for name, weight in (item.rsplit("=", 1) for item in items)}
    except ValueError:
        raise InputError("--class-weight takes balanced, or a list such as spam=5,ham=1.") from None
