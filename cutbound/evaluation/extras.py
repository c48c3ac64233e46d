"""What a suite may know of each graph beside its classes: features, machine labels and a focus."""

import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from ..errors import InputError
from ..features.reading import read_features
from ..features.table import Features
from ..labels.classes import class_finder
from ..labels.predictions import MachineLabels, as_machine_labels
from .cases import Case

Extra = TypeVar("Extra")


def by_graph(
    cases: dict[str, Case], argument: str, given: Any, load: Callable[[Case, Any], Extra]
) -> dict[str, Extra]:
    """An argument that holds one value for all graphs, or a dict of values by their names."""
    if given is False:
        return {}
    if not (isinstance(given, Mapping) and given.keys() <= cases.keys()):
        if isinstance(given, Mapping) and len(cases) > 1:
            raise InputError(f"must be a dict with keys among {list(cases)}.", argument=argument)
        given = dict.fromkeys(cases, given)
    loaded = {}
    for name in sorted(name for name in given if given[name] is not None):
        try:
            loaded[name] = load(cases[name], given[name])
        except InputError as error:
            error.file = error.file or name
            raise
    return loaded


def load_features(case: Case, source: Any) -> Features:
    if source is True:
        if case.archive is None:
            raise InputError(
                "must be named, as this graph is no .npz archive.", argument="features"
            )
        source = case.archive
    if isinstance(source, str | os.PathLike) and Path(source).suffix.lower() in (".npy", ".npz"):
        source = read_features(source, case.graph)
    elif isinstance(source, str) and source not in case.graph.columns:
        source = source.split(",")
    features = Features.of(case.graph, source)
    _refuse_the_truth(case, "features", features.names)
    return features


def load_machine_labels(case: Case, source: Any) -> MachineLabels:
    machine_labels = as_machine_labels(case.graph, source)
    _refuse_the_truth(case, "machine_labels", machine_labels.columns)
    return machine_labels


def load_focus(case: Case, focus: Any) -> Any:
    """The graph's own class of that name. The command line can give a number only as text."""
    classes = case.truth.classes.tolist()
    found = class_finder(classes)(focus)
    if found is None:
        listed = ", ".join(map(repr, classes[:12])) + (", ..." if len(classes) > 12 else "")
        raise InputError(f"must be one of the classes {listed}, not {focus!r}.", argument="focus")
    return found


def _refuse_the_truth(case: Case, argument: str, columns: Iterable[Any]) -> None:
    if case.truth_column is not None and case.truth_column in columns:
        fault = f"must not include {case.truth_column!r}, which holds the true classes."
        raise InputError(fault, argument=argument)
