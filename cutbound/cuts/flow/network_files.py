"""Networks from files."""

from typing import Any

from ..._typing import PathLike
from ...errors import InputError, blaming
from ...files.graphs import read_edge_list
from .network import Network


def read_network(path: PathLike, **options: Any) -> Network:
    """Read a directed network from a DIMACS file, an edge table or any other graph file.

    Each row of a table is an arc from its first vertex to its second. A format that says that it
    is undirected gives each edge its weight both ways.

    Parameters
    ----------
    path
        The file.
    options
        Those of `read_graph`, except for `symmetrize`.

    Returns
    -------
    Network
        Its `source` and `sink` are set if the file names them, as DIMACS does.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "pipes.csv")
    ...     _ = path.write_text("source,target,capacity\\nwell,pump,3\\npump,town,2\\n")
    ...     read_network(path).min_cut("well", "town").value
    2
    """
    edges = read_edge_list(path, **options)
    if edges.lost_direction:
        raise InputError(
            "A saved graph keeps no direction, and this one may have been made from arcs. "
            "Read the file that it was made from.",
            file=path,
        )
    with blaming(path):
        return Network(edges)
