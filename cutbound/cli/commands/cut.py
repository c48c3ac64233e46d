"""cutbound cut"""

from argparse import ArgumentParser, Namespace
from typing import Any

import cutbound as cb

from ...errors import InputError, blaming
from ..common_options import add_jobs, add_output, add_seed, new_command
from ..inputs import announced, reading_edges
from ..label_inputs import labels_of
from ..outputs import write_output
from ..table_options import add_edges, add_table_options
from ..terminal import report, tell

MULTIWAY_METHODS = ["auto", "isolating", "expansion", "lp", "exact"]


def add_to(commands: Any) -> ArgumentParser:
    summary = "find the lightest cut: global, between terminals, between classes, or into k parts"
    examples = (
        "edges.csv                      # the lightest cut of all",
        "edges.csv --source a --sink b  # the lightest between a and b",
        "edges.csv labels.csv           # one that keeps the classes apart",
        "edges.csv -k 3                 # the lightest into three parts",
    )
    command = new_command(commands, "cut", summary, *examples)
    add_edges(command, takes_tables=False)
    command.add_argument("labels", nargs="?", help="a table of node and label, to keep apart")
    for name, side in ("--source", 0), ("--sink", 1):
        help = f"the vertices that must get label {side}"
        command.add_argument(
            name, nargs="+", action="extend", default=[], metavar="NODE", help=help
        )
    command.add_argument("--directed", action="store_true", help="read each row as a one-way arc")
    command.add_argument(
        "--undirected", action="store_true", help="read each row as an edge that works both ways"
    )
    command.add_argument(
        "--all-pairs", action="store_true", help="a tree that holds every pair's lightest cut"
    )
    command.add_argument("-k", type=int, help="the number of parts")
    command.add_argument(
        "--method",
        choices=MULTIWAY_METHODS,
        default="auto",
        help="how to keep the classes of the label table apart (default: auto)",
    )
    command.add_argument(
        "--time-limit",
        type=float,
        default=60,
        metavar="S",
        help="the seconds after which -k, lp and exact give the best cut so far (default: 60)",
    )
    add_output(command, "node and label")
    add_seed(command)
    add_jobs(command)
    add_table_options(command, "labels")
    return command


def run(options: Namespace) -> None:
    has_terminals = bool(options.source or options.sink)
    tasks = has_terminals, options.labels is not None, options.k is not None, options.all_pairs
    is_undirected = options.undirected or options.symmetrize != "auto"
    if sum(tasks) > 1:
        raise InputError("Pass one of --source with --sink, a table of labels, -k, or --all-pairs.")
    if options.method != "auto" and options.labels is None:
        raise InputError("--method is for a cut between the classes of LABELS.")
    if options.directed and is_undirected:
        raise InputError("--directed goes with neither --undirected nor --symmetrize.")
    with reading_edges(options) as keywords:
        edges = cb.read_edge_list(options.edges, **keywords)
    if edges.file_base:
        tell("The file counts its rows from 1, but nodes count from 0: node 0 is its row 1.")
    if has_terminals or (not any(tasks) and edges.source is not None):
        _report_cut(options, _between_terminals(options, edges, is_undirected))
        return
    if options.directed:
        raise InputError("--directed is for a cut between --source and --sink.")
    graph = _graph(options, edges)
    if edges.is_directed and graph.was_directed and not is_undirected:
        raise InputError(
            "Its arcs are one-way, and only a cut between --source and --sink takes direction "
            "into account. To read them as edges, pass --undirected.",
            file=options.edges,
        )
    if options.all_pairs:
        _report_tree(options, cb.gomory_hu_tree(graph, n_jobs=options.jobs))
    else:
        _report_cut(options, _without_terminals(options, graph))


def _graph(options: Namespace, edges: "cb.EdgeList") -> "cb.Graph":
    with blaming(options.edges):
        graph = cb.Graph(edges, symmetrize=options.symmetrize)
    return announced(options, graph)


def _between_terminals(options: Namespace, edges: "cb.EdgeList", is_undirected: bool) -> "cb.Cut":
    """A DIMACS file may name the terminals itself."""
    sources = options.source or ([] if edges.source is None else [edges.source])
    sinks = options.sink or ([] if edges.sink is None else [edges.sink])
    if (options.directed and edges.lost_direction) or (edges.was_directed and not is_undirected):
        raise InputError(
            "A saved graph keeps no direction. For a directed cut, pass the file that it was made "
            "from, and for an undirected one pass --undirected.",
            file=options.edges,
        )
    if options.directed or (edges.is_directed and not is_undirected):
        with blaming(options.edges):
            network = cb.Network(edges)
        tell(f"Read {network.n:,} vertices and {network.n_edges:,} arcs.")
        return network.min_cut(sources, sinks, n_jobs=options.jobs)
    graph = _graph(options, edges)
    cut = cb.min_cut(graph, sources, sinks, directed=False, n_jobs=options.jobs)
    if edges.is_directed is None and graph.was_directed is None and not is_undirected:
        other = cb.Network(edges).min_cut(sources, sinks, n_jobs=options.jobs)
        if other.value != cut.value or (other.labels != cut.labels).any():
            raise InputError(
                "The cut depends on whether the rows are one-way. Pass --directed if each row is "
                "an arc from its first vertex to its second, or --undirected if it works "
                "both ways.",
                file=options.edges,
            )
    return cut


def _without_terminals(options: Namespace, graph: "cb.Graph") -> "cb.Cut":
    limit = options.time_limit
    if options.labels is not None:
        return cb.multiway_cut(
            graph,
            labels_of(options, "labels", graph),
            method=options.method,
            time_limit=limit,
            rng=options.seed,
            n_jobs=options.jobs,
        )
    if options.k is not None:
        return cb.min_k_cut(graph, options.k, time_limit=limit)
    return cb.global_min_cut(graph)


def _report_cut(options: Namespace, cut: "cb.Cut") -> None:
    write_output(options, {"node": cut.ids, "label": cut.labels})
    status = "It is optimal."
    if cut.lower_bound != cut.value:
        status = f"No cut weighs less than {cut.lower_bound:,}."
    figures = {"value": cut.value, "lower_bound": cut.lower_bound, "n_edges": len(cut.edges)}
    report(options, f"Cut weight: {cut.value:,}. Edges cut: {len(cut.edges):,}. {status}", figures)


def _report_tree(options: Namespace, tree: "cb.Graph") -> None:
    ends = {"source": tree.ids_at(tree.tails), "target": tree.ids_at(tree.heads)}
    write_output(options, ends | {"weight": tree.weights})
    weights = tree.weights.tolist()
    if tree.n_components != 1 or not weights:
        weights.append(0)  # between components
    figures = {"n_edges": tree.n_edges, "lightest": min(weights), "heaviest": max(weights)}
    text = (
        f"The cuts between pairs weigh from {min(weights):,} to {max(weights):,}. A pair's cut is "
        f"the lightest edge on its path in a tree of {tree.n_edges:,} edges"
    )
    report(options, text + ("." if options.output else ", which -o FILE writes."), figures)
