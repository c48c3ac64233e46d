"""cutbound online"""

import csv
import json
import sys
from argparse import Namespace
from collections.abc import Iterable
from typing import Any

import numpy as np

from ... import Graph, OnlinePredictor, Sheet
from ..._progress import finish
from ..._random import Streams
from ...errors import InputError
from ...files.writers import write_table
from ...graph.values import factorize, first_turns, is_missing
from ...labels.tables import id_finder
from ..common_options import ONLINE_METHODS, add_jobs, add_output, add_plot, add_seed, new_command
from ..inputs import graph_of
from ..label_inputs import sheet_of
from ..outputs import draw
from ..table_options import add_edges, add_table_options
from ..terminal import report, show

_POINTS_IN_PLOT = 50


def add_to(commands: Any) -> None:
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
    command.add_argument("--method", choices=ONLINE_METHODS, default="committee")
    command.add_argument("--tree", choices=["random", "maximum", "bfs", "wilson"])
    command.add_argument(
        "--order", choices=["file", "random"], default="file", help="default: file"
    )
    add_output(command, "node, label and answer")
    add_plot(command, "the mistakes against their bound")
    add_seed(command)
    add_jobs(command)
    add_table_options(command, "labels")


def run(options: Namespace) -> None:
    if options.labels is None and (options.edges == "-" or options.output or options.plot):
        raise InputError(
            "Without LABELS, this serves standard input: name the edges, and no output."
        )
    graph = graph_of(options)
    sheet = sheet_of(options, "labels", graph)
    if sheet is None:
        predictor = _predictor(graph, options)
        if sys.stdin is None:
            raise InputError("There is no standard input to serve. Name a table of labels.")
        _serve(predictor, sys.stdin.buffer, options.encoding or "utf-8-sig", options.json)
    else:
        _replay(graph, sheet.rows(sheet.is_answered), options)


def _predictor(graph: Graph, options: Namespace) -> OnlinePredictor:
    return OnlinePredictor(
        graph, method=options.method, tree=options.tree, rng=options.seed, n_jobs=options.jobs
    )


def _figures(predictor: OnlinePredictor) -> dict[str, Any]:
    return {name: getattr(predictor, name) for name in ("mistakes", "n_answered", "mistake_bound")}


def _replay(graph: Graph, sheet: Sheet, options: Namespace) -> None:
    """The predictor is given numbers for ids and classes, which it need not look up one by one."""
    if not len(sheet):
        raise InputError(f"{options.labels} holds no label.")
    positions, (classes, codes) = graph.positions(sheet.nodes), factorize(sheet.labels, "labels")
    code_of = np.zeros(graph.n, np.int32)
    code_of[positions] = codes
    order = positions[first_turns(positions, graph.n)]
    if options.order == "random":
        order = Streams(options.seed).of("order").permutation(order)
    numbered = Graph.from_edges(graph.tails, graph.heads, graph.weights, n=graph.n)
    predictor, parts, history = _predictor(numbered, options), [], []
    for part in np.array_split(order, _POINTS_IN_PLOT if options.plot else 1):
        parts.append(predictor.run(part, code_of))
        history.append(_figures(predictor))
    if options.output:
        answers = np.concatenate(parts)
        is_given = ~is_missing(answers)
        answers[is_given] = classes[answers[is_given].astype(np.intp)]
        columns = {"node": graph.ids_at(order), "label": classes[code_of[order]], "answer": answers}
        write_table(options.output, columns)
    mistakes, rounds, bounds = zip(*(figures.values() for figures in history), strict=True)
    bound = "This method has no bound." if bounds[-1] is None else f"The bound is {bounds[-1]:,}."
    report(options, f"Mistakes: {mistakes[-1]:,} of {rounds[-1]:,} answers. {bound}", history[-1])
    draw(options, "online", rounds, mistakes, None if None in bounds else bounds)


def _serve(
    predictor: OnlinePredictor, requests: Iterable[bytes], encoding: str, as_json: bool
) -> None:
    """One reply to each line, at once. A bad line gets an error, and changes nothing."""
    id_of = id_finder(predictor.graph)
    finish()
    for request in requests:
        try:
            line = request.decode(encoding)
            separator = "\t" if "\t" in line.strip() else " "
            verb, *words = next(
                csv.reader([line.strip() or "?"], delimiter=separator, skipinitialspace=True)
            )
            reply = _reply(predictor, verb.lower(), [*map(id_of, words[:1]), *words[1:]])
        except (ValueError, csv.Error) as error:
            reply = {"error": str(error)}
        text = " ".join(f"{name} {value}" for name, value in reply.items() if value is not None)
        show(json.dumps(reply) if as_json else text or "none")


def _reply(predictor: OnlinePredictor, verb: str, words: list[Any]) -> dict[str, Any]:
    match verb, words:
        case "predict", [node]:
            return {"label": predictor.predict(node)}
        case "reveal", [node, label]:
            predictor.reveal(node, label)
            return {"mistakes": predictor.mistakes}
        case "status", []:
            return _figures(predictor)
    raise InputError("Expected predict NODE, reveal NODE LABEL or status.")
