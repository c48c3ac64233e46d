"""Print a certificate, and write the tables, report and picture that were asked for."""

import hashlib
from argparse import Namespace
from pathlib import Path
from typing import Any

import cutbound as cb

from .._shares import at_most
from .outputs import write_output, write_plot, writing
from .terminal import NO_BOUND, report, tell

_INPUTS = ("edges", "nodes", "labels", "known", "predictions", "features", "machine_labels")


def check_rates(options: Namespace) -> None:
    """Refuse a rate that is out of range, before the work is done."""
    for name in "delta", "target", "trusted", "sets", "max_error":
        rate = getattr(options, name, None)
        if rate is not None and not (0 < rate < 1 or (name == "max_error" and rate == 0)):
            fault = f"must lie between 0 and 1, such as 3% or 0.03, not {rate:g}."
            raise cb.InputError(fault, argument=name)


def method_options(options: Namespace) -> dict[str, Any]:
    """The arguments of `certify` that choose its method. Refuses the options of another one."""
    for name in "trusted", "sets", "target", "plot":
        if options.method != "holdout" and getattr(options, name, None) is not None:
            raise cb.InputError("is for --method holdout.", argument=name)
    if options.method != "cut" and options.as_published:
        raise cb.InputError("is for --method cut.", argument="as_published")
    return {"method": options.method, "as_published": options.as_published}


def deliver(
    options: Namespace,
    result: "cb.Certificate",
    figures: dict[str, Any],
    needed: "cb.LabelsNeeded | None" = None,
) -> int:
    """Print the result and write its outputs. Returns the exit status."""
    if result.goal is None and options.max_error is not None:
        result = result.with_goal(options.max_error)
    lines, columns = [str(result)], {}
    if options.trusted is not None:
        trusted = result.trusted(options.trusted)
        columns["trusted"] = trusted.mask
        figures |= {"trusted_share": trusted.share, "trusted_bound": trusted.bound}
        lines.append(_trusted_line(result, trusted.mask, options.trusted))
    if options.sets is not None:
        sets = result.label_sets(options.sets)
        columns["label_set"] = sets.names(result.classes)
        figures |= {"sets_mean_size": sets.mean_size, "sets_bound": sets.bound}
        lines.append(
            f"Separately, with the same confidence: sets of {sets.mean_size:.2f} classes on "
            f"average miss the true one on at most {at_most(sets.bound)} of those vertices."
        )
    if needed is not None:
        lines.append(str(needed))
        figures |= {"labels_needed": needed.total, "labels_needed_range": [needed.low, needed.high]}
    if options.output:
        table = result.to_columns(**columns)
        write_output(options, table | {"confidence": table["confidence"].round(4)})
    if options.report:
        with writing(options.report) as path:
            result.report(path, inputs=_inputs(options), max_error=options.trusted)
    report(options, "\n".join(lines), result.to_dict() | figures if options.json else {})
    if options.plot:
        _plot(options, result, needed)
    if result.goal is not None and result.is_reviewed:
        return 0 if result.goal.met else NO_BOUND
    return 0 if result.reason is None else NO_BOUND


def _plot(options: Namespace, result: "cb.Certificate", needed: "cb.LabelsNeeded | None") -> None:
    if needed is not None:
        write_plot(options.plot, cb.plot.learning_curve(needed))
    elif result.goal is not None and result.is_reviewed:
        write_plot(options.plot, cb.plot.progress(result.goal))
    elif result.has_trusted_subsets:
        write_plot(options.plot, cb.plot.trusted(result, options.trusted))
    else:
        tell("The predictions have no confidences, so there is nothing to plot.")


def _trusted_line(result: "cb.Certificate", mask: Any, rate: float) -> str:
    line = f"No subset of confident labels is certified at {100 * rate:g}%."
    if mask.any():
        line = (
            f"Separately, with the same confidence: at most {100 * rate:g}% of the "
            f"{mask.sum():,} most confident labels are wrong."
        )
    if result.bound <= rate and mask.sum() < result.n_unlabeled:
        line += " By the bound above, all the labels together meet that rate."
    return line


def _inputs(options: Namespace) -> dict[str, str]:
    """The files' names and digests. Their folders are nobody else's business."""
    inputs = {}
    for name in _INPUTS:
        value = getattr(options, name, None) or []
        words = [value] if isinstance(value, str) else value
        if words:
            title = "table" if name == "edges" and getattr(options, "table", False) else name
            inputs[title.replace("_", " ").capitalize()] = "; ".join(map(_described, words))
    return inputs


def _described(word: str) -> str:
    if not Path(word).is_file():
        return word
    with open(word, "rb") as file:
        return f"{Path(word).name}, SHA-256 {hashlib.file_digest(file, 'sha256').hexdigest()}"
