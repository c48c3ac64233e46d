"""Lemma 1 under a prior that prefers labelings which follow the graph's cluster tree.

The root takes a uniform class, and each other node switches away from its parent's with odds
that fall with its rank. The prior depends on the graph alone, so the bound holds for every
labeling at once, and searching for the one with the least bound is free. With k classes, and the
odds t(x) at the node x, a labeling h has the prior q(h), and gets the share q(h) of delta:

    -ln q(h) = ln k + sum over all x of ln(1 + t(x)) + sum over the switches of ln((k - 1) / t(x)).

The q sum to 1, and so does the uniform mixture of `priors`. Without `n_classes`, and with j classes
seen, k is j and delta is divided by C(n, j) j (j + 1), which pays for naming them.
"""

import math
from itertools import product
from typing import NamedTuple

import numpy as np

from .._kernels.orders import roughly_falling
from .._kernels.trees import tree_labeling as kernel
from .._progress import stage
from .._threads import each_result
from .._typing import Array
from ..bounds.tails import most_hidden_errors
from ..learners.prediction import Labeling, reached_by
from ..learners.training import check_class_count
from ..trees.clusters import ClusterTree, cluster_tree
from .evidence import Evidence, Inputs
from .tail import count, log_risk

# The mistakes that one nat of description is worth, in the search.
_EXCHANGE_RATES = (0.1, 0.2, 0.3, 0.45, 0.65, 1.0, 2.0)


class Prior(NamedTuple):
    """A prior of the mixture. A node switches with odds that fall once its rank passes `scale`."""

    ranks: Array
    scale: float

    def odds(self) -> Array:
        ratio = np.minimum(self.scale / self.ranks, 1)
        return 0.6 * ratio * ratio * np.sqrt(ratio)


class _Candidate(NamedTuple):
    most_errors: int
    errors: int
    nats: float
    nodes: Array  # that switch
    codes: Array  # of those, and then of the root


def priors(tree: ClusterTree) -> list[Prior]:
    """The mixture's priors, in which a merge ranks high if both parts are large and loosely joined.

    Under half of the priors both parts of a merge may switch, under the others only the smaller.
    """
    n = len(tree.children) + 1
    sizes = kernel.leaf_counts(tree.children)[tree.children]
    smaller, larger = np.minimum(*sizes.T), np.maximum(*sizes.T)
    order = roughly_falling(smaller * np.sqrt(np.sqrt(larger)) / (tree.attachments + 0.02))
    is_swapped = (sizes[:, 0] > sizes[:, 1])[order].astype(np.intp)
    one_part = np.full(2 * n - 1, np.inf)
    one_part[tree.children[order, is_swapped]] = np.arange(1, n)
    both_parts = one_part.copy()
    both_parts[tree.children[order, 1 - is_swapped]] = np.arange(2, n + 1)
    scales = 4.0 ** np.arange(max(1, n.bit_length() // 2 - 1))
    return [Prior(ranks, scale) for ranks in (one_part, both_parts) for scale in scales]


def tree_evidence(inputs: Inputs) -> Evidence:
    graph, sample, given = inputs.trainer.graph, inputs.sample, inputs.sample.given
    k, naming_nats = sample.class_budget(inputs.n_classes)
    check_class_count(graph, len(given.classes))
    tree = cluster_tree(graph)
    mixture = priors(tree)
    n_skipped = len(sample.drawn.skipped)
    is_drawn = sample.drawn.mask(graph.n)[given.vertices]
    # Known labels may guide the search or mislead it. Their mistakes never count.
    mistake_costs = [np.ones(len(given), np.float32)]
    if len(sample.known.answered):
        mistake_costs.append(np.where(is_drawn, 1, 1e-3).astype(np.float32))

    def best_under(prior: Prior) -> _Candidate:
        odds = prior.odds()
        fixed_nats = math.log(len(mixture) * k) + float(np.log1p(odds).sum()) if k > 1 else 0
        branches, originals = kernel.restricted(tree.children, given.vertices, prior.ranks)
        with np.errstate(divide="ignore"):
            switch_nats = np.log(max(k - 1, 1) / odds[originals])
        trials, errors, nats = [], [], []
        for rate, mistake_cost in product(_EXCHANGE_RATES, mistake_costs):
            codes, switches = kernel.cheapest_codes(
                branches, given.codes, mistake_cost, switch_nats, rate, len(given.classes)
            )
            trials.append((codes, switches))
            errors.append(count((codes[: len(given)] != given.codes) & is_drawn) + n_skipped)
            nats.append(naming_nats + fixed_nats + float(switch_nats[switches].sum()))
        risks = log_risk(inputs.delta, np.array(nats))
        most = most_hidden_errors(np.array(errors), len(sample.drawn), sample.n_unseen, risks)
        best = np.lexsort((errors, most))[0]
        codes, switches = trials[best]
        codes = np.r_[codes[switches], codes[-1]]
        return _Candidate(int(most[best]), errors[best], nats[best], originals[switches], codes)

    stage("Searching the tree", len(mixture))
    candidates = each_result(best_under, mixture, inputs.trainer.n_threads, 10 * graph.n)
    best = min(candidates, key=lambda candidate: (candidate.most_errors, candidate.errors))
    codes = np.full(2 * graph.n - 1, -1, np.int32)
    codes[np.r_[best.nodes, -1]] = best.codes
    kernel.inherit(tree.children, codes)
    labeling = Labeling.of_codes(graph, codes[: graph.n], given.classes, reached_by(graph, given))
    details = {"n_classes": k, "switches": len(best.nodes), "log_prior": -best.nats}
    most = best.most_errors + len(sample.skipped)
    return Evidence(labeling, sample.drawn, best.errors, most, details)
