"""The graphs of PyTorch Geometric, which is not imported here."""

from typing import Any

import numpy as np

from .._typing import Array
from ..errors import InputError, WrongType
from .attributes import Weight, weight_name
from .edge_list import EdgeList
from .sparse import matrix_entries
from .values import as_column, from_tensor

_STRUCTURES = ("edge_index", "adj_t", "adj")
# Tensors that may have a row for each edge, and yet are no weights.
_NO_WEIGHTS = {"x", "y", "pos", "batch", "ptr", "n_id", "edge_type", "edge_label_index"}


def is_pyg(data: Any) -> bool:
    return type(data).__module__.startswith("torch_geometric.data") or any(
        hasattr(data, name) for name in ("edge_index", "edge_stores")
    )


def pyg_edges(data: Any, weight: Weight) -> EdgeList:
    """Where there are several types of vertex, the ids are pairs of a type and a number."""
    if hasattr(data, "edge_types"):
        sizes = {kind: data[kind].num_nodes for kind in data.node_types}
        return _typed_edges(dict(data.edge_items()), sizes, weight)
    # PyG has no public name for the types at the ends of one relation, such as data["rates"].
    if isinstance(relation := getattr(data, "_key", None), tuple):
        sizes = dict(zip(relation[::2], data.size(), strict=True))
        return _typed_edges({relation: data}, sizes, weight)
    if hasattr(data, "x_s") and hasattr(data, "x_t"):
        sizes = {"s": len(data.x_s), "t": len(data.x_t)}
        return _typed_edges({("s", "to", "t"): data}, sizes, weight)
    return _typed_edges({("", "to", ""): data}, {"": getattr(data, "num_nodes", None)}, weight)


def _typed_edges(
    stores: dict[tuple[str, str, str], Any], sizes: dict[str, int | None], weight: Weight
) -> EdgeList:
    """`stores` holds each relation's edges, and `sizes` the number of each type's vertices."""
    if not stores:
        raise InputError("This PyG object has no edges. Give it an edge_index.")
    arcs = {relation: _arcs(store, weight) for relation, store in stores.items()}
    counts = {kind: size or 0 for kind, size in sizes.items()}
    for relation, (*ends, _) in arcs.items():
        for kind, positions in zip(relation[::2], ends, strict=True):
            needed = int(positions.max(initial=-1)) + 1
            if sizes.get(kind) is None:
                counts[kind] = max(counts.get(kind, 0), needed)
            elif kind and (needed > counts[kind] or positions.min(initial=0) < 0):
                raise InputError(f"An edge of {relation} ends outside the {kind!r} vertices.")
    if len(counts) == len(arcs) == 1:
        return EdgeList(*arcs.popitem()[1], n=sum(counts.values()), is_directed=True)

    first = dict(zip(counts, np.cumsum([0, *counts.values()]), strict=False))
    sources = np.concatenate([first[key[0]] + tails for key, (tails, _, _) in arcs.items()])
    targets = np.concatenate([first[key[2]] + heads for key, (_, heads, _) in arcs.items()])
    weights = [np.ones(len(ends), int) if w is None else w for ends, _, w in arcs.values()]
    pairs = ((kind, number) for kind, count in counts.items() for number in range(count))
    ids = np.fromiter(pairs, object) if len(counts) > 1 else None
    return EdgeList(sources, targets, np.concatenate(weights), sum(counts.values()), ids, True)


def _arcs(store: Any, weight: Weight) -> tuple[Array, Array, Array | None]:
    structure = next((name for name in _STRUCTURES if getattr(store, name, None) is not None), None)
    if structure is None:
        raise InputError("This PyG object has no edges. Give it an edge_index or an adj_t.")
    attributes = {}
    if structure == "edge_index":
        index = np.asarray(from_tensor(store.edge_index))
        if index.ndim != 2 or len(index) != 2:
            raise InputError(f"edge_index must have two rows, but its shape is {index.shape}.")
        if index.size and index.dtype.kind not in "iu":
            raise WrongType(f"edge_index must hold integer positions, not {index.dtype}.")
        sources, targets = index.astype(np.int64, copy=False)
    else:
        _, rows, columns, values = matrix_entries(getattr(store, structure), square=False)
        sources, targets = (columns, rows) if structure == "adj_t" else (rows, columns)
        if (values != 1).any():
            attributes["edge_weight"] = values
    attributes |= _edge_attributes(store, len(sources))
    name = weight_name({name: _is_numeric(value) for name, value in attributes.items()}, weight)
    return sources, targets, None if name is None else as_column(attributes[name], name)


def _edge_attributes(store: Any, n_edges: int) -> dict[str, Any]:
    """The tensors with a row for each edge, which PyG too tells by their length and name."""
    fields = store.to_dict() if hasattr(store, "to_dict") else vars(store)
    return {
        name: value
        for name, value in fields.items()
        if name not in (*_NO_WEIGHTS, *_STRUCTURES)
        and not name.startswith(("node", "x_"))
        and hasattr(value, "shape")
        and (tuple(value.shape[:1]) == (n_edges,) or name == "edge_weight")
    }


def _is_numeric(values: Any) -> bool:
    return any(word in str(values.dtype) for word in ("int", "float"))
