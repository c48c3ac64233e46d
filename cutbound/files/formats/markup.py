"""Formats whose vertices and edges have attributes: GraphML, GEXF, GML and Pajek.

igraph reads the most GML and Pajek files. NetworkX keeps the types of GraphML's attributes, and
alone reads GEXF. Both pass over what they do not understand, so a file is first checked for that.
"""

import io
import re
import tempfile
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from html import unescape
from importlib import import_module
from typing import Any

import numpy as np

from ..._typing import Array
from ...errors import InputError
from ...graph.attributes import Weight, by_attribute, listed_weights
from ...graph.edge_list import EdgeList, reordered
from ...graph.foreign import edge_list
from ...graph.ids import numeric_order
from ...graph.values import as_column
from .number_lines import REAL, check_overflow, count_infinities, vertex_count

Attributes = dict[str, list[Any]]

# The versions differ in nothing that is read here, and NetworkX knows only some of their names.
_GEXF_VERSION = re.compile(rb"""xmlns=["']https?://[\w.]*(gexf\.net|gephi\.org)/[^"']*["']""")
_SECTION = re.compile(
    r"(?im)^\*(?!network|vertices)(?P<kind>\w+)[ \t]*(?P<relation>:\d+)?.*\n(?P<rows>(?:[^*].*\n)*)"
)
_DRAWING = re.compile(
    r"[xyz](fact)?|shape|\w*(color|width|size|pos|dist|angle\d?|degree\d?)|hook\d|velocity\d"
)
_LONG_INTEGER = re.compile(r"\s-?\d{16,}\s")  # which igraph would round


@contextmanager
def _library(package: str, form: str) -> Iterator[Any]:
    """The package, with its many ways to fail on a bad file made into one."""
    try:
        module = import_module(package)
    except ImportError as error:
        raise ImportError(f'{form} needs {package}, from the extra "cutbound[formats]".') from error
    try:
        with warnings.catch_warnings(action="ignore"):  # of ports and types that do not matter here
            yield module
    except MemoryError:
        raise
    except Exception as error:
        if isinstance(error, InputError) and error.option:
            raise
        fault = f"{package} does not know {error}" if isinstance(error, KeyError) else str(error)
        fault = re.sub(r"^Error at \S+ | -- .*", "", fault)  # igraph names its own source
        raise InputError(f"This {form} file cannot be read: {fault[:200].rstrip('.')}.") from None


def graphml_edges(document: bytes, weight: Weight) -> EdgeList:
    with _library("networkx", "GraphML") as networkx:
        census = _census(document)
        try:
            graph = networkx.read_graphml(io.BytesIO(document), force_multigraph=True)
            listed = _networkx_parts(graph)
        except KeyError:  # a truth value or a type that it does not know
            listed = _igraph_parts("GraphML", document)
        _check_whole(listed[0], census)
    # igraph writes these ids for any graph, and the true ones as an attribute.
    is_numbered = all(node == f"n{place}" for place, node in enumerate(listed[1]["id"]))
    return _edges(*listed, ["name", "id"] if is_numbered else ["id"], weight, document)


def gexf_edges(document: bytes, weight: Weight) -> EdgeList:
    document = _GEXF_VERSION.sub(b'xmlns="http://www.gexf.net/1.2draft"', document, count=1)
    with _library("networkx", "GEXF") as networkx:
        census = _census(document)
        if census["timed weight"] and weight in (None, "weight"):
            raise InputError(
                "The weights of this graph change over time. Export it for one moment.",
                option="weight",
                candidates=[(False, "to count every edge as 1")],
            )
        if census["open spell"]:
            raise InputError(
                "NetworkX takes no spell without a start and an end. Export it as static"
            )
        listed = _networkx_parts(networkx.read_gexf(io.BytesIO(document)))
        _check_whole(listed[0], census)
    return _edges(*listed, ["id"], weight, document)


def gml_edges(text: str, weight: Weight) -> EdgeList:
    """Read GML with igraph, or else with NetworkX, which writes numbers like 1.E-05 itself."""
    listed = None
    with suppress(InputError):
        listed = None if _LONG_INTEGER.search(text) else _igraph_parts("GML", text.encode())
    if listed is None:
        with _library("networkx", "GML") as networkx:
            listed = _networkx_parts(networkx.parse_gml(text, label=None))
            if listed[2].keys() & {"e", "E"}:
                raise InputError("a number like 1e-05 needs a point, as in 1.0e-05")
    return _edges(*listed, ["label", "name", "id"], weight, text.encode())


def pajek_edges(text: str, weight: Weight) -> EdgeList:
    # igraph would take DOM\nick for two lines, but leaves a doubled backslash as it is.
    network = _pajek_network(text).replace("\\", "\\\\")
    edges, vertices, attributes = _igraph_parts("Pajek", network.encode())
    attributes = {name: own for name, own in attributes.items() if not _DRAWING.fullmatch(name)}
    vertices = {
        name: [cell.replace("\\\\", "\\") if isinstance(cell, str) else cell for cell in cells]
        for name, cells in vertices.items()
        if not _DRAWING.fullmatch(name)
    }
    numbers = np.arange(1, edges.n + 1)
    if not vertices:
        return edges._replace(weights=listed_weights(attributes, weight), ids=numbers)
    vertices |= {"label": vertices.pop("name", []), "id": numbers.tolist()}
    return _edges(edges, vertices, attributes, ["label", "id"], weight, text.encode())


def _pajek_network(text: str) -> str:
    """The sections of the one network, as igraph stops at an empty line or any other section."""
    lines = "".join(f"{line}\n" for line in map(str.strip, text.split("\n")) if line[:1] not in "%")
    parts = re.split(r"(?im)^(?=\*(?:network|partition|vector|perm|cluster|hier))", lines)
    networks = [part for part in parts if part.lower().startswith(("*network", "*vertices"))]
    counts = re.search(r"(?im)^\*vertices\s+(\d+)[ \t]*(\d*).*\n(?:[^*].*\n)*", "".join(networks))
    if len(networks) != 1 or not counts:
        raise InputError("A Pajek file must hold one network. Save it alone.")
    n, n_first = vertex_count(counts[1]), vertex_count(counts[2] or "0")
    sections = [found for found in _SECTION.finditer(networks[0]) if found["rows"]]
    if len({section["relation"] for section in sections}) > 1:
        raise InputError("This network has several relations. Save one alone.")
    kinds = [section["kind"].lower() for section in sections]
    if strange := set(kinds) - {"arcs", "arcslist", "edges", "edgeslist", "matrix"}:
        raise InputError(f"This network has a section *{min(strange)}. Save it without.")
    if len({kind.startswith("edges") for kind in kinds}) > 1:
        raise InputError("This network has both arcs and edges. Make all one or the other.")
    for kind, section in zip(kinds, sections, strict=True):
        if kind == "matrix" and len(section["rows"].split()) != (n_first * (n - n_first) or n * n):
            raise InputError("The matrix must have a row and a column for each vertex.")
    return counts[0] + "".join(f"*{section['kind']}\n{section['rows']}" for section in sections)


def _networkx_parts(graph: Any) -> tuple[EdgeList, Attributes, Attributes]:
    """The edges, without weights; and the attributes of the vertices, and of the edges."""
    nodes = [graph.graph.get("node_default", {}) | own for _, own in graph.nodes(data=True)]
    edges = [graph.graph.get("edge_default", {}) | own for *_, own in graph.edges(data=True)]
    listed = edge_list(graph, weight=False)
    vertices = by_attribute(nodes)
    own_ids = {"id (attribute)": vertices["id"]} if "id" in vertices else {}
    return listed, vertices | own_ids | {"id": list(graph)}, by_attribute(edges)


def _igraph_parts(form: str, document: bytes) -> tuple[EdgeList, Attributes, Attributes]:
    """Read a document with igraph, into the same three parts as `_networkx_parts` gives."""
    with _library("igraph", form) as igraph, tempfile.TemporaryFile() as file:
        file.write(document)
        file.seek(0)
        graph = getattr(igraph.Graph, f"Read_{form}")(file)
    ends = np.array(graph.get_edgelist(), int).reshape(-1, 2)
    listed = EdgeList(ends[:, 0], ends[:, 1], None, graph.vcount(), is_directed=graph.is_directed())
    vertices, edges = (
        {name: _as_written(own[name], form) for name in own.attributes()}
        for own in (graph.vs, graph.es)
    )
    return listed, vertices, edges


def _as_written(values: list[Any], form: str) -> list[Any]:
    """An attribute as the file has it, with integers, None for a gap, and ë for GML's &#235;."""
    values = [None if value == "" or value != value else value for value in values]
    if all(
        isinstance(v, float) and v.is_integer() and abs(v) < 2**53 for v in values if v is not None
    ):
        return [None if value is None else int(value) for value in values]
    return [
        unescape(v) if form == "GML" and isinstance(v, str) and "&#" in v else v for v in values
    ]


def _census(document: bytes) -> Counter[str]:
    """How often each element occurs. Entities are refused: they can expand, or name other files."""
    from xml.parsers import expat

    census: Counter[str] = Counter()
    key_is_for_all = False

    def count(tag: str, attributes: dict[str, str]) -> None:
        nonlocal key_is_for_all
        name, times = tag.rpartition(" ")[2], attributes.keys() & {"start", "end", "timestamp"}
        census[name] += 1
        census["mutual"] += name == "edge" and attributes.get("type") == "mutual"
        census["timed weight"] += attributes.get("for") == "weight" and bool(times)
        census["open spell"] += name == "spell" and len(times) < 2
        if name == "key":
            key_is_for_all = attributes.get("for", "all") == "all"
        elif name == "default" and key_is_for_all:
            raise InputError('a key with a default must be for="node" or for="edge"')

    def refuse(name: str, *_: Any) -> None:
        raise InputError(f"it declares the XML entity {name}. Save it without entities")

    parser = expat.ParserCreate(namespace_separator=" ")
    parser.StartElementHandler, parser.EntityDeclHandler = count, refuse
    parser.Parse(document, True)
    return census


def _check_whole(edges: EdgeList, census: Counter[str]) -> None:
    n_edges = census["edge"] + census["mutual"] * bool(edges.is_directed)
    if (edges.n, len(edges.sources)) != (census["node"], n_edges):
        raise InputError(
            f"it lists {census['node']:,} nodes and {n_edges:,} edges, but its graph has "
            f"{edges.n:,} and {len(edges.sources):,}. It must hold one flat graph, in which ids "
            "are distinct and edges join listed nodes"
        )


def _edges(
    edges: EdgeList,
    vertices: Attributes,
    attributes: Attributes,
    id_names: list[str],
    weight: Weight,
    document: bytes,
) -> EdgeList:
    """The edges with weights, columns and text ids, from the first of `id_names` that is a key."""
    texts = {"label", "name"} - {weight}
    numeric = {name: own if name in texts else _as_numbers(own) for name, own in attributes.items()}
    weights = listed_weights(numeric, weight) if len(edges.sources) else None
    check_overflow(weights, count_infinities(document.decode("latin-1")))
    for name in id_names:
        ids = [str(value) for value in vertices.get(name, ()) if value not in (None, "")]
        if len(set(ids)) == edges.n:
            break
    else:
        raise InputError("Each node needs an id of its own.")
    columns: dict[str, Array] = {
        name: as_column(values, name)
        for name, values in vertices.items()
        if name != "id" and values != ids and any(value is not None for value in values)
        if all(value is None or np.isscalar(value) for value in values)
    }
    edges = edges._replace(weights=weights, ids=np.array(ids, object), columns=columns)
    order = numeric_order(np.array(ids, object))
    return edges if order is None else reordered(edges, order)


def _as_numbers(values: list[Any]) -> list[Any]:
    """Numbers from texts that all spell one, as OSMnx declares every attribute as text."""
    with suppress(TypeError):
        if all(value is None or re.fullmatch(REAL, value) for value in values):
            return [v and (int(v) if v.isdecimal() and len(v) < 19 else float(v)) for v in values]
    return values
