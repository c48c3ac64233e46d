"""NumPy archives: a sparse matrix from SciPy's `save_npz`, or an edge list.

An edge list has the arrays `n`, `edges` (m by 2) and, if wanted, `weights` and `labels`.
"""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from ..._checks import whole_number
from ..._typing import Array
from ...errors import InputError
from ...graph.attributes import Weight, weight_name
from ...graph.edge_list import EdgeList
from ...graph.edges import MAX_VERTICES
from ...graph.foreign import edge_list, reweighted
from ...graph.values import as_column


def archived_edges(path: Path, weight: Weight) -> EdgeList:
    with opened_archive(path) as archive:
        if "format" in archive and "edges" not in archive:
            return reweighted(edge_list(sparse_matrix(path)), weight)
        count, edges = archived_array(archive, "n"), archived_array(archive, "edges")
        if count.size != 1 or edges.ndim != 2 or edges.shape[1] != 2:
            raise InputError(
                f"n must be one number and edges have two columns, not the shapes {count.shape} "
                f"and {edges.shape}."
            )
        name = "weights"
        if name not in archive or weight is not None:
            name = weight_name(_per_edge_arrays(archive, len(edges)), weight)
        weights = None if name is None else archived_array(archive, name)
    n = whole_number("n", count.item(), 0, MAX_VERTICES)
    if edges.size and not (edges.dtype.kind in "iu" and 0 <= edges.min() <= edges.max() < n):
        raise InputError(f"edges must hold integer positions, none outside 0..{n - 1}.")
    edges = as_column(edges.ravel(), "edges") if edges.size else np.zeros(0, np.int64)
    return EdgeList(edges[::2], edges[1::2], weights, n)


def _per_edge_arrays(archive: Any, n_edges: int) -> dict[str, bool]:
    """Whether each further array that has a value for every edge is numeric."""
    is_numeric = {}
    for name in archive.files:
        with suppress(ValueError):  # a pickle, or no array at all
            if name != "labels" and (array := archived_array(archive, name)).shape == (n_edges,):
                is_numeric[name] = array.dtype.kind in "iuf"
    is_numeric.pop("n", None)
    return is_numeric


def sparse_matrix(path: Path) -> Any:
    from scipy.sparse import load_npz

    try:
        return load_npz(path)
    except (
        ValueError,
        TypeError,
        LookupError,
        AttributeError,
        ArithmeticError,
        NotImplementedError,
    ) as error:
        raise InputError(f"This is not a whole sparse matrix ({error}).") from None


def archived_array(archive: Any, name: str) -> Array:
    if name not in archive:
        raise InputError(f"The archive has no array named {name}, only {archive.files}.")
    try:
        array = archive[name]
    except ValueError as error:
        raise InputError(f"The archive's member {name} cannot be read ({error}).") from None
    # A member that NumPy did not write comes back as bytes.
    if not isinstance(array, np.ndarray):
        raise InputError(f"The archive's member {name} is no NumPy array.")
    return array


@contextmanager
def opened_archive(path: Path) -> Iterator[Any]:
    with path.open("rb") as file:
        try:
            with np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
                yield archive
        # A damaged directory can name an offset before the file, or an unknown compression.
        except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError) as error:
            raise InputError(f"This is not a whole .npz archive ({error}).") from None
