"""GraphML, GEXF and GML, through NetworkX.

It passes over what it does not understand, so its graph is checked against the file.
"""

import io
import re
import warnings
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from .._typing import Array
from ..errors import InputError
from ..graph.attributes import Weight, by_attribute
from ..graph.edge_list import EdgeList
from ..graph.foreign import edge_list
from ..graph.values import as_column
from .number_lines import check_overflow, count_infinities
from .vertex_lists import in_numeric_order

# The versions differ in nothing that is read here, and NetworkX knows only some of their names.
_GEXF_VERSION = re.compile(rb"""xmlns=["']https?://(www\.)?gexf\.net/1\.[23](draft)?["']""")
# NetworkX reads the GML number 1e-05 as 1, followed by the attribute e.
_BARE_EXPONENT = re.compile(r'("[^"]*"|#.*)|(?<![\w.])(\d++)(?=[eE][-+]?\d)')
_GML_GRAPH = re.compile(r'"[^"]*"|#.*|(\bgraph\s*\[)')


@contextmanager
def networkx_for(name: str) -> Iterator[Any]:
    """The package, with its many ways to fail on a bad file made into one."""
    try:
        import networkx
    except ImportError as error:
        raise ImportError(f'{name} needs NetworkX, from the extra "cutbound[formats]".') from error
    try:
        with warnings.catch_warnings(action="ignore"):  # of ports and types that do not matter here
            yield networkx
    except MemoryError:
        raise
    except Exception as error:
        fault = f"it has no place for {error}" if isinstance(error, KeyError) else str(error)
        raise InputError(f"This {name} file cannot be read: {fault[:200].rstrip('.')}.") from None


def graphml_edges(document: bytes, weight: Weight) -> EdgeList:
    with networkx_for("GraphML") as networkx:
        census = _census(document)
        graph = networkx.read_graphml(io.BytesIO(document), force_multigraph=True)
        _check_whole(graph, census)
    # igraph writes these ids for any graph, and the true ones as an attribute.
    is_numbered = all(node == f"n{place}" for place, node in enumerate(graph))
    return _edges(graph, weight, ["name"] * is_numbered, document.decode("latin-1"))


def gexf_edges(document: bytes, weight: Weight) -> EdgeList:
    document = _GEXF_VERSION.sub(b'xmlns="http://www.gexf.net/1.2draft"', document, count=1)
    with networkx_for("GEXF") as networkx:
        census = _census(document)
        graph = networkx.read_gexf(io.BytesIO(document))
        _check_whole(graph, census)
    return _edges(graph, weight, [], document.decode("latin-1"))


def gml_edges(text: str, weight: Weight) -> EdgeList:
    text = _BARE_EXPONENT.sub(lambda match: match[1] or f"{match[2]}.0", text)
    # NetworkX refuses repeated edges without this word, which other programs do not write.
    text = _GML_GRAPH.sub(lambda match: match[0] + " multigraph 1 " * bool(match[1]), text)
    with networkx_for("GML") as networkx:
        graph = networkx.parse_gml(text, label=None)
    return _edges(graph, weight, ["label", "name"], text)


def _census(document: bytes) -> Counter[str]:
    """How often each element occurs. Entities are refused: they can expand, or name other files."""
    from xml.parsers import expat

    census: Counter[str] = Counter()
    key_is_for_all = False

    def count(tag: str, attributes: dict[str, str]) -> None:
        nonlocal key_is_for_all
        name = tag.rpartition(" ")[2]
        census[name] += 1
        census["mutual"] += name == "edge" and attributes.get("type") == "mutual"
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


def _check_whole(graph: Any, census: Counter[str]) -> None:
    n_edges = census["edge"] + census["mutual"] * graph.is_directed()
    if (len(graph), graph.number_of_edges()) != (census["node"], n_edges):
        raise InputError(
            f"it lists {census['node']:,} nodes and {n_edges:,} edges, but its graph has "
            f"{len(graph):,} and {graph.number_of_edges():,}. It must hold one flat graph, in "
            "which ids are distinct and edges join listed nodes"
        )


def _edges(graph: Any, weight: Weight, id_attributes: list[str], text: str) -> EdgeList:
    for *_, record in graph.edges(data=True):
        record |= graph.graph.get("edge_default", {}) | record
    edges = edge_list(graph, weight=weight)
    check_overflow(edges.weights, count_infinities(text))
    defaults = graph.graph.get("node_default", {})
    records = [defaults | record for _, record in graph.nodes(data=True)]
    ids, columns = named_vertices(list(graph), records, id_attributes)
    return in_numeric_order(edges._replace(ids=ids, columns=columns))


def named_vertices(
    numbers: list[Any], records: Sequence[Mapping[str, Any]], id_attributes: list[str]
) -> tuple[Array, dict[str, Array]]:
    """The ids as text, from the first attribute that tells all vertices apart; and the columns."""
    attributes = {
        name: values
        for name, values in by_attribute(records).items()
        if all(value is None or np.isscalar(value) for value in values)
    }
    for values in [*(attributes.get(name, [None]) for name in id_attributes), numbers]:
        ids = [str(value) for value in values if value not in (None, "")]
        if len(set(ids)) == len(numbers):
            break
    else:
        raise InputError("Each node needs an id of its own.")
    return np.array(ids, object), {
        name: as_column(values, name)
        for name, values in attributes.items()
        if values != ids and any(value is not None for value in values)
    }
