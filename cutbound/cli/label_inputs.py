"""Read the labels and the predictions that a command's options name."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path
from typing import Any

import cutbound as cb

from .inputs import features_of, reading

_LABEL_TABLES = ("labels", "known", "predictions", "exclude")
_TYPED_ENDINGS = {".parquet", ".pq", ".npz"}


def sheet_of(options: Namespace, name: str, graph: "cb.Graph") -> "cb.Sheet | None":
    """The rows of all the files in the argument of that name."""
    if not (paths := _paths(options, name)):
        return None
    missing, classes = options.missing or None, getattr(options, "classes", None)
    if name == "predictions":
        missing = ()  # a model may well predict the class "unknown"
    elif name == "exclude":
        missing = options.missing  # what the labels mean does not matter, so never ask
    with reading(options, name) as keywords:
        base = getattr(options, f"{name}_base")
        sheet = cb.read_sheet(paths, graph, classes=classes, missing=missing, base=base, **keywords)
    endings = {Path(p).suffix.lower() for own in _LABEL_TABLES for p in _paths(options, own)}
    if options.command != "audit" and endings <= _TYPED_ENDINGS:
        return sheet
    # One file may hold as numbers the classes that another holds as text.
    labels = sheet.labels.copy()
    labels[:] = [label if label is None else str(label) for label in labels.tolist()]
    return replace(sheet, labels=labels)


def labels_of(options: Namespace, name: str, graph: "cb.Graph") -> dict[Any, Any] | None:
    """The class of each vertex that has one, for tables that need be no random sample."""
    sheet = sheet_of(options, name, graph)
    return None if sheet is None else sheet.rows(sheet.is_answered).answers()


def labeling_of(options: Namespace, graph: "cb.Graph") -> dict[Any, Any] | None:
    """The labels to certify. In an output of cutbound, other columns may sound like labels too."""
    try:
        return labels_of(options, "predictions", graph)
    except cb.InputError as error:
        if error.option != "predictions_columns" or len(options.predictions) > 1:
            raise
    table = predictions_of(options)
    return dict(zip(table["node"].tolist(), table["label"].tolist(), strict=True))


def predictions_of(options: Namespace) -> "cb.PredictionTable":
    with reading(options, "predictions") as keywords:
        (path,) = _paths(options, "predictions")
        return cb.read_predictions(path, classes=options.classes, **keywords)


def learning_of(options: Namespace, graph: "cb.Graph", has_features: bool = True) -> dict[str, Any]:
    """The arguments that say what to learn from and how, for `certify` and `Campaign`."""
    return {
        "known": sheet_of(options, "known", graph),
        "features": features_of(options, graph) if has_features else None,
        "machine_labels": machine_labels_of(options, graph),
        "class_weight": _class_weight(options),
        "learner": options.learner,
        "delta": options.delta,
        "rng": options.seed,
        "n_jobs": options.jobs,
        "client": options.scheduler,
    }


def machine_labels_of(options: Namespace, graph: "cb.Graph") -> Any:
    """What --machine-labels names: some columns of the graph, or the table in a file."""
    source = options.machine_labels
    if source is None or source in graph.columns or not Path(source).exists():
        return source
    with reading(options, "machine_labels") as keywords:
        return cb.read_predictions(source, **keywords)


def _class_weight(options: Namespace) -> str | dict[str, float] | None:
    items = [item for word in options.class_weight or [] for item in word.split(",")]
    if not items:
        return None
    if set(items) == {"balanced"}:
        return "balanced"
    try:
        return {name: float(weight) for name, weight in (item.rsplit("=", 1) for item in items)}
    except ValueError:
        fault = "takes balanced, or a list such as spam=5,ham=1."
        raise cb.InputError(fault, argument="class_weight") from None


def _paths(options: Namespace, name: str) -> list[str]:
    paths = getattr(options, name, None)
    return [paths] if isinstance(paths, str) else paths or []
