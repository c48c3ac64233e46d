"""Graphs from files."""

from typing import Any

from .._typing import PathLike
from ..errors import blaming
from ..graph.attributes import Weight
from ..graph.container import Graph
from ..graph.edge_list import EdgeList
from .edges.numbering import NumberedEdges
from .formats import edges_in, format_of
from .missing import Missing
from .nodes import as_node_table, with_node_table
from .streams import as_path
from .tables import Columns, Reading


def read_graph(
    path: PathLike,
    *,
    nodes: Any = None,
    sep: str | None = None,
    header: bool | int | None = None,
    columns: Columns = (),
    encoding: str | None = None,
    worksheet: str | None = None,
    missing: Missing = None,
    weight: Weight = None,
    symmetrize: str = "auto",
) -> Graph:
    """Read an undirected graph. Where a file has two readings, the error names the option to set.

    Parameters
    ----------
    path
        A table of source, target and perhaps weight, as text, Parquet or a workbook; a folder of
        such tables; "-" for standard input; a Matrix Market, GraphML, GML, GEXF, Pajek, METIS or
        DIMACS file; a NumPy or SciPy archive (``.npz``); or a saved graph (``.cbg``).
    nodes
        A table that lists every vertex, with an edge or without: a path, a data frame, or what
        `read_node_table` returns. Its other columns become `Graph.columns`.
    sep, header, columns, worksheet
        How to read a table: its separator, where a space stands for any run of spaces and tabs;
        true, false or the header's line number; the columns, by name or by number from 1 (-1 is
        the last), in a list or by role; and which sheet of a workbook.
    encoding
        The encoding of the text, if it is not UTF-8.
    missing
        The words that a table has in place of an id, where there is no vertex.
    weight, symmetrize
        As in `Graph`. In a table, `weight` names a column.

    Returns
    -------
    Graph
        Ids from a text table stay text, as typed. Those of a matrix are its positions, from 0.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = (file := pathlib.Path(folder, "edges.csv")).write_text("source,target\\n10,2\\n")
    ...     read_graph(file, nodes=[2, 7, 10]).ids.tolist()
    ['2', '7', '10']
    """
    if as_path(path).suffix.lower() == ".cbg" and weight is None:
        nodes = None if nodes is None else as_node_table(nodes, encoding, missing)
        with blaming(path):
            graph = Graph.load(path)
            if nodes is None:
                return graph
            # Unless the table adds vertices, the edges can stay in the file.
            if len(nodes.ids) == graph.n and not graph.file_base:
                vertices = EdgeList(graph.ids[:0], graph.ids[:0], None, graph.n, graph.ids)
                return graph.with_columns(with_node_table(vertices, *nodes).columns)
    options = vars(Reading(sep, header, columns, encoding, worksheet))
    edges = read_edge_list(path, nodes=nodes, missing=missing, weight=weight, **options)
    with blaming(path):
        return Graph(edges, symmetrize=symmetrize)


def read_edge_list(
    path: PathLike,
    *,
    nodes: Any = None,
    missing: Missing = None,
    weight: Weight = None,
    **options: Any,
) -> EdgeList:
    """Read the edges as a file lists them, with their direction, for `Graph` or `Network`.

    Parameters
    ----------
    path, nodes, missing, weight, options
        Those of `read_graph`, except for `symmetrize`.

    Returns
    -------
    EdgeList

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = (file := pathlib.Path(folder, "edges.csv")).write_text("from,to\\nb,a\\n")
    ...     edges = read_edge_list(file)
    >>> edges.ids[edges.sources].tolist(), edges.ids[edges.targets].tolist()
    (['b'], ['a'])
    """
    reading = Reading(**options)
    table = None if nodes is None else as_node_table(nodes, reading.encoding, missing)
    with blaming(path):
        if kind := format_of(as_path(path), reading.encoding):
            edges = edges_in(as_path(path), kind, reading.encoding, weight)
        else:
            (edges,) = NumberedEdges(path, reading, weight, missing)
        return edges if table is None else with_node_table(edges, *table)
