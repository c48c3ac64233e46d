"""Check a campaign's arguments, and bring its record up to date with them."""

import warnings
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from .._checks import whole_number
from .._random import recordable_seed
from .._typing import LabelsLike, Seed
from ..errors import InputError, InputWarning, WrongType
from ..graph.container import Graph
from ..labels.classes import CANT_TELL, class_finder, nearest_class
from ..labels.forms import as_sheet, is_mapping, partial_labels, rows_of
from ..labels.labels import Labels
from ..labels.sheet import Sheet
from .ledger import Ledger
from .plan import Plan
from .record import KNOWN, Batch


def with_training(ledger: Ledger, known: LabelsLike | None, class_weight: Any, rng: Seed) -> Ledger:
    """A campaign before its freeze, with those of these arguments that are not None."""
    graph, record, classes = ledger.graph, ledger.record, ledger.record.plan.classes
    plan = replace(record.plan, has_edges=graph.n_edges > 0, has_columns=bool(graph.columns))
    if rng is not None:
        plan = replace(plan, seed=recordable_seed(rng))
    if class_weight is not None:
        plan = replace(plan, class_weight=_weights(class_weight, classes))
    if known is not None:
        record = replace(record, known=_known_batch(graph, known, classes))
    ledger = Ledger(graph, replace(record, plan=plan))
    _check_budget(ledger)
    return ledger


def answers_in(graph: Graph, labels: Any, classes: list[Any] | None) -> dict[int, Any]:
    """The class, or "can't tell", at each position for which `labels` has an answer."""
    if not is_mapping(labels := as_sheet(graph, labels)):
        fault = f"must map vertices to classes, not {type(labels).__name__}."
        raise WrongType(fault, argument="labels")
    named = labels.nodes[~labels.is_blank] if isinstance(labels, Sheet) else list(labels.keys())
    skips = dict.fromkeys(graph.positions(named).tolist(), CANT_TELL)
    return skips | _answers(partial_labels(graph, labels), classes, "labels")


def _answers(labels: Labels, classes: list[Any] | None, argument: str) -> dict[int, Any]:
    names = [listed_class(name, classes, argument) for name in labels.classes.tolist()]
    return dict(zip(labels.vertices.tolist(), map(names.__getitem__, labels.codes), strict=True))


def listed_class(name: Any, classes: list[Any] | None, argument: str) -> Any:
    """The class as the list spells it, if there is a list."""
    if classes is None:
        return name.item() if isinstance(name, np.generic) else name
    if (found := class_finder(classes)(name)) is None:
        nearest = nearest_class(name, classes)
        fault = f"names {name!r}, which is none of the classes. The nearest is {nearest!r}."
        raise InputError(fault, argument=argument)
    return found


def _weights(class_weight: Any, classes: list[Any] | None) -> Any:
    if not isinstance(class_weight, Mapping):
        return class_weight
    return {
        listed_class(name, classes, "class_weight"): each for name, each in class_weight.items()
    }


def _known_batch(graph: Graph, known: LabelsLike, classes: list[Any] | None) -> Batch:
    rows = rows_of(graph, known, "known")
    answer_at = dict.fromkeys(rows.skipped.tolist(), CANT_TELL)
    answer_at |= _answers(rows.answered, classes, "known")
    nodes = graph.ids_at(np.fromiter(answer_at, np.intp))
    return Batch(KNOWN, nodes.tolist(), list(answer_at.values()))


def with_hidden(plan: Plan, columns: Iterable[str]) -> Plan:
    """The plan with further columns of the node table that reviewers must never see."""
    return replace(plan, hidden=list(dict.fromkeys([*plan.hidden, *columns])))


def with_inputs(
    plan: Plan, features: Any, machine_labels: Any, learner: Any
) -> tuple[Plan, dict[str, Any]]:
    """The plan with the names of these inputs, and the inputs to learn from.

    An input that is not given now is taken from the plan, if it was once given by name.
    """
    given = {"features": features, "machine_labels": machine_labels, "learner": learner}
    given = {name: value for name, value in given.items() if value is not None}
    names = {name: value if _is_by_name(value) else None for name, value in given.items()}
    if machine_labels is not None:
        names["machine_labels"] = list(machine_labels.columns) or None
    for name, earlier in plan.inputs.items():
        if name not in given and earlier is None:
            fault = "was given before, and no record can keep it. This run learns without it."
            warnings.warn(InputWarning(fault, argument=name), stacklevel=4)
    remembered = {name: value for name, value in plan.inputs.items() if value is not None}
    return replace(plan, inputs=plan.inputs | names), remembered | given


def _is_by_name(value: Any) -> bool:
    is_list = isinstance(value, list | tuple) and all(isinstance(each, str) for each in value)
    return is_list or isinstance(value, str)


def _check_budget(ledger: Ledger) -> None:
    plan = ledger.record.plan
    if plan.target is None:
        # The check needs a row, and a bound needs a vertex that has no label.
        most = ledger.n_spent + int(np.count_nonzero(ledger.is_open)) - 1
        whole_number("budget", plan.budget, least=ledger.n_spent + 1, most=most)
    elif plan.budget is not None:
        whole_number("budget", plan.budget, least=ledger.n_spent)
