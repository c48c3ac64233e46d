"""cutbound online"""

import csv
import json
import math
import random
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from typing import Any

import cutbound as cb

from ..._progress import finish
from ...errors import InputError
from ..common_options import ONLINE_METHODS, add_jobs, add_output, add_plot, add_seed, new_command
from ..inputs import graph_of
from ..label_inputs import labels_of
from ..outputs import write_output, write_plot
from ..table_options import add_edges, add_table_options
from ..terminal import report, show

_POINTS_IN_PLOT = 50


def add_to(commands: Any) -> ArgumentParser:
    summary = "predict vertices one at a time, with a bound on the mistakes"
    examples = "edges.csv labels.csv --order random", "edges.csv < requests.txt"
    command = new_command(commands, "online", summary, *examples)
    add_edges(command)
    command.add_argument(
        "labels",
        nargs="?",
        help="a table to replay; without it, answer the lines predict NODE, reveal NODE LABEL "
        "and status on standard input",
    )
    command.add_argument(
        "--method",
        choices=ONLINE_METHODS,
        default="committee",
        help="the predictor (default: committee)",
    )
    command.add_argument(
        "--tree",
        choices=["random", "maximum", "bfs", "wilson"],
        help="the kind of spanning tree (default: random, or maximum for wta)",
    )
    command.add_argument(
        "--order",
        choices=["file", "random"],
        default="file",
        help="the order in which to replay the labels (default: file)",
    )
    add_output(command, "node, label and answer")
    add_plot(command, "the mistakes against their bound")
    add_seed(command)
    add_jobs(command)
    add_table_options(command, "labels")
    return command


def run(options: Namespace) -> None:
    if options.labels is None and (options.edges == "-" or options.output or options.plot):
        raise InputError(
            "Without LABELS, this serves standard input: name the edges, and no output."
        )
    graph = graph_of(options)
    labels = labels_of(options, "labels", graph)
    predictor = cb.OnlinePredictor(
        graph, method=options.method, tree=options.tree, rng=options.seed, n_jobs=options.jobs
    )
    if labels is not None:
        _replay(predictor, labels, options)
    elif sys.stdin is None:
        raise InputError("There is no standard input to serve. Name a table of labels.")
    else:
        _serve(predictor, sys.stdin.buffer, options.encoding or "utf-8-sig", options.json)


def _figures(predictor: "cb.OnlinePredictor") -> dict[str, Any]:
    return {name: getattr(predictor, name) for name in ("mistakes", "n_answered", "mistake_bound")}


def _replay(predictor: "cb.OnlinePredictor", labels: dict[Any, Any], options: Namespace) -> None:
    if not labels:
        raise InputError("It holds no label.", file=options.labels)
    order = list(labels)
    if options.order == "random":
        random.Random(options.seed).shuffle(order)
    answers, history = [], []
    step = math.ceil(len(order) / _POINTS_IN_PLOT) if options.plot else len(order)
    for first in range(0, len(order), step):
        part = order[first : first + step]
        known = {node: labels[node] for node in part} if options.plot else labels
        answers += predictor.run(part, known).tolist()
        history.append(_figures(predictor))
    truth = [labels[node] for node in order]
    write_output(options, {"node": order, "label": truth, "answer": answers})
    mistakes, rounds, bounds = zip(*(figures.values() for figures in history), strict=True)
    bound = "This method has no bound." if bounds[-1] is None else f"The bound is {bounds[-1]:,}."
    report(options, f"Mistakes: {mistakes[-1]:,} of {rounds[-1]:,} answers. {bound}", history[-1])
    if options.plot:
        figure = cb.plot.online(rounds, mistakes, None if None in bounds else bounds)
        write_plot(options.plot, figure)


def _serve(
    predictor: "cb.OnlinePredictor", requests: Iterable[bytes], encoding: str, as_json: bool
) -> None:
    """One reply to each line, at once. A bad line gets an error, and changes nothing."""
    id_of = {str(node): node for node in predictor.graph.ids.tolist()}
    finish()
    for request in requests:
        try:
            line = request.decode(encoding)
            separator = "\t" if "\t" in line.strip() else " "
            verb, *words = next(
                csv.reader([line.strip() or "?"], delimiter=separator, skipinitialspace=True)
            )
            nodes = [id_of.get(word, word) for word in words[:1]]
            reply = _reply(predictor, verb.lower(), nodes + words[1:])
        except (InputError, UnicodeError, csv.Error) as error:
            reply = {"error": str(error)}
        text = " ".join(f"{name} {value}" for name, value in reply.items() if value is not None)
        show(json.dumps(reply) if as_json else text or "none")


def _reply(predictor: "cb.OnlinePredictor", verb: str, words: list[Any]) -> dict[str, Any]:
    match verb, words:
        case "predict", [node]:
            return {"label": predictor.predict(node)}
        case "reveal", [node, label]:
            predictor.reveal(node, label)
            return {"mistakes": predictor.mistakes}
        case "status", []:
            return _figures(predictor)
    raise InputError("Expected predict NODE, reveal NODE LABEL or status.")
