"""Where in the graph the labels are in doubt. These are estimates, and none is certified."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .._kernels.graph.traversal import breadth_first
from .._kernels.trees.tree_labeling import inherit, leaf_counts
from .._typing import Array
from ..graph.container import Graph
from ..labels.labels import Labels
from ..learners.prediction import Prediction
from ..trees.clusters import cluster_tree
from .evidence import Evidence
from .per_class import codes_among
from .run import plain

_MOST_GROUPS, _HUBS = 20, 3
# A cluster grows from a subtree that holds between these shares of the vertices.
_LEAST_SHARE, _MOST_SHARE = 0.01, 0.1
# The learner's own doubt counts for as much as this many checked labels.
_PRIOR_WEIGHT = 20
_LEAST_DOUBT = 1e-9  # so that predictions without confidences have a doubt to scale


@dataclass(frozen=True)
class Cluster:
    """Vertices that are close in the graph or, where it has no clusters, that share a label."""

    hubs: list[Any]  # the ids with the most neighbours; empty if it is no cluster of the graph
    n_predicted: int
    main_class: Any
    main_share: float  # of its predicted labels
    doubt: float  # an estimate of the share of those that is wrong; with no check, only a rank
    n_checked: int  # answered labels that the learner had not seen
    errors: int  # among those


def doubt_by_cluster(
    graph: Graph, evidence: Evidence, result: Prediction, classes: Array, codes: Array
) -> list[Cluster]:
    """About twenty groups that hold every predicted label once, from the most doubtful.

    `codes` has the result's labels, as places in `classes`.
    """
    if result.given.all():
        return []
    clusters = _clusters(graph)
    n_clusters = int(clusters.max()) + 1
    # A checked vertex belongs with the class that was predicted for it, and not with its true one.
    codes = np.where(result.given, codes_among(classes, evidence.labeling), codes)
    groups = _with_loose_vertices(clusters, codes)

    # Labels that trained the labeling say nothing of its errors.
    checked = Labels.none() if evidence.check is None else evidence.checked.answered
    is_missed = evidence.labeling.mistakes(checked)
    own_doubt = np.clip(1 - result.confidence, _LEAST_DOUBT, 1)
    if len(checked):
        # Confidences rank the labels well, but only the check knows the level of the errors.
        level = (is_missed.sum() + 0.5) / (len(checked) + 1)
        own_doubt *= level / own_doubt[~result.given].mean()

    def described(group: int) -> Cluster:
        members = np.flatnonzero(groups == group)
        predicted = members[~result.given[members]]
        sizes = np.bincount(codes[predicted])
        misses = is_missed[groups[checked.vertices] == group]
        prior = _PRIOR_WEIGHT * min(own_doubt[predicted].mean(), 1)
        return Cluster(
            hubs=_hubs(graph, members) if group < n_clusters else [],
            n_predicted=len(predicted),
            main_class=plain(classes.item(sizes.argmax())),
            main_share=float(sizes.max() / len(predicted)),
            doubt=float((prior + misses.sum()) / (_PRIOR_WEIGHT + len(misses))),
            n_checked=len(misses),
            errors=int(misses.sum()),
        )

    in_use = np.flatnonzero(np.bincount(groups[~result.given]))
    return sorted(map(described, in_use.tolist()), key=lambda cluster: -cluster.doubt)


def _clusters(graph: Graph) -> Array:
    """Each vertex's cluster, or -1 in a component that is too small to have one."""
    # The tree would need a stored graph in memory.
    if not graph.n_edges or graph.is_stored:
        return np.full(graph.n, -1)
    children, attachments = cluster_tree(graph)
    sizes = leaf_counts(children)
    # The tree joins whole components last, with no attachment.
    fits = np.r_[np.ones(graph.n, bool), attachments > 0] & (sizes <= max(_MOST_SHARE * graph.n, 2))
    is_top = fits.copy()
    is_top[children[fits[graph.n :]]] = False
    cores = _largest(np.where(is_top, sizes, 0), max(_LEAST_SHARE * graph.n, 2), _MOST_GROUPS)
    cluster_of = np.full(len(sizes), -1, np.int32)
    cluster_of[cores] = np.arange(len(cores))
    inherit(children, cluster_of)
    # The cores may leave out much, such as the leaves of a star. That joins the nearest one.
    in_cores = np.flatnonzero(cluster_of[: graph.n] >= 0)
    _, nearest = breadth_first(*graph.adjacency[:2], in_cores)
    return np.r_[cluster_of[: graph.n], -1][nearest]


def _with_loose_vertices(clusters: Array, codes: Array) -> Array:
    """Each vertex's group: its cluster, or else its label, with one group for all rare labels."""
    is_loose, first = clusters < 0, int(clusters.max()) + 1
    sizes = np.bincount(codes[is_loose], minlength=codes.max() + 1)
    common = _largest(sizes, _LEAST_SHARE * len(codes), _MOST_GROUPS - first)
    group_of = np.full(len(sizes), first + len(common))
    group_of[common] = first + np.arange(len(common))
    return np.where(is_loose, group_of[codes], clusters)


def _largest(sizes: Array, least: float, most: int) -> Array:
    """The places of the `most` largest sizes that reach `least`. The earlier wins a tie."""
    places = np.flatnonzero(sizes >= least)
    return places[np.argsort(-sizes[places], kind="stable")[:most]]


def _hubs(graph: Graph, members: Array) -> list[Any]:
    return plain(graph.ids_at(members[_largest(graph.blocks.degrees[members], 0, _HUBS)]).tolist())
