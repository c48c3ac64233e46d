"""A sheet proves its draw, so that ordinary habits give the right bound or a refusal."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from breakage import check, is_violated
from hypothesis import given
from hypothesis import strategies as st
from oracles import path

import cutbound as cb
from cutbound.labels.proofs import Scope

N = 3000
TRUTH = (np.random.default_rng(0).random(N) < 0.2).astype(int)
GRAPH = cb.Graph.from_edges([], [], n=N)
KNOWN = {v: TRUTH[v] for v in range(200)}


def filled(sheet):
    return replace(sheet, labels=TRUTH[sheet.nodes].astype(object))


def plain(labels):
    return cb.Sheet.of({"node": list(labels), "label": list(labels.values())}, N)


def as_version_1(sheet):
    return replace(sheet, proofs=np.full(len(sheet), None))


def finds(sheet):
    return {node: label for node, label in sheet.answers().items() if label == 1}


def audited(sheet, known=None, n=N):
    result = cb.audit([0] * n, sheet, known=known)
    return result.bound, result.n_labeled, result.n_known


SHEET = filled(cb.draw_sheet(GRAPH, 300, rng=0))
AFTER_KNOWN = filled(cb.draw_sheet(GRAPH, 300, exclude=KNOWN, rng=0))


@pytest.mark.parametrize("version", [lambda sheet: sheet, as_version_1], ids=["2", "1"])
def test_a_drawn_row_stays_in_the_sample_though_known_lists_it(version):
    assert audited(version(SHEET), finds(SHEET)) == audited(SHEET)
    grown = dict(sorted((KNOWN | finds(AFTER_KNOWN)).items(), key=str))
    assert audited(version(AFTER_KNOWN), grown) == audited(AFTER_KNOWN, KNOWN)


@pytest.mark.parametrize("form", [lambda sheet: sheet, cb.Sheet.answers], ids=["sheet", "mapping"])
def test_known_vertices_that_were_open_to_the_draw_may_overlap_only_by_chance(form):
    assert sum(audited(form(SHEET), KNOWN)[1:]) == len({*SHEET.nodes, *KNOWN})
    with pytest.raises(cb.InputError, match=r"known lists \d+ vertices of the random sample"):
        audited(form(SHEET), KNOWN | finds(SHEET))


@pytest.mark.parametrize("has_finds", [False, True], ids=["as it was", "with the finds"])
def test_a_known_list_that_was_not_left_out_over_every_sample(has_finds, is_broken):
    """The known vertices are easy, so that they would flatter the check if they counted there."""
    truth, failures = np.isin(range(12), [8, 9, 10, 11]) * 1, []
    for nodes in map(list, itertools.combinations(range(12), 4)):
        sheet = cb.Sheet.of({"node": nodes, "label": truth[nodes], "draw": [1, 2, 3, 4]}, 12)
        known = dict.fromkeys(range(5), 0) | (finds(sheet) if has_finds else {})
        failures.append(is_violated(cb.audit([0] * 12, sheet, known=known, delta=0.1), truth))
    check(failures, 0.1, is_broken)


def test_a_known_list_from_which_the_drawn_rows_were_struck_is_refused():
    """The easy rows would stay in the sample, and be gone from the vertices that it stands for."""
    easy = {v: 0 for v in range(1500) if not TRUTH[v]}
    assert audited(SHEET, easy)[0] > TRUTH.sum() / (N - len(easy))
    with pytest.raises(cb.InputError, match="open to the draw, but only 0 of the sample"):
        audited(SHEET, dict.fromkeys(np.setdiff1d(list(easy), SHEET.nodes), 0))


@pytest.mark.parametrize("method", ["holdout", "tree", "cut"])
def test_a_few_finds_among_the_known_labels_never_lower_the_bound(method):
    graph, known = path(N), {v: TRUTH[v] for v in np.setdiff1d(range(1000), SHEET.nodes)}
    before, after = (
        cb.certify(graph, SHEET.answers(), known=own, method=method, n_classes=2)
        for own in (known, known | dict(list(finds(SHEET).items())[:20]))
    )
    assert (after.n_labeled, after.n_known) == (300, len(known))
    assert after.bound >= before.bound
    if method == "holdout":
        assert after.to_review(0.1).sum() >= before.to_review(0.1).sum()
        assert after.per_class()[1].count_high >= before.per_class()[1].count_high
        assert after.label_sets(0.3).mean_size >= before.label_sets(0.3).mean_size


@pytest.mark.parametrize("method", ["holdout", "tree", "cut"])
def test_a_sample_in_which_every_row_is_contested(method):
    sheet = cb.Sheet.of({"node": [0], "label": ["a"], "draw": [1]}, 6)
    assert cb.certify(path(6), sheet, known={0: "a", 5: "b"}, method=method).bound == 1


def test_a_later_batch_does_not_turn_the_finds_of_an_earlier_one_into_known_labels():
    known = KNOWN | finds(AFTER_KNOWN)
    more = cb.draw_sheet(GRAPH, 100, exclude=cb.Sheet.joined([AFTER_KNOWN, plain(known)]), rng=0)
    both = cb.Sheet.joined([AFTER_KNOWN, filled(more)])
    assert audited(both, known) == audited(both, KNOWN)
    assert audited(both, known)[1:] == (400, 200)


def test_other_vertices_or_other_exclusions_are_refused():
    spare = np.setdiff1d(range(200, N), AFTER_KNOWN.nodes).tolist()
    one_swapped = {v: TRUTH[v] for v in [*range(199), spare[0]]}
    for sheet, known, n in [
        (SHEET, None, N + 1),
        (SHEET, {v: TRUTH[v] for v in np.setdiff1d(range(200), SHEET.nodes)}, N + 50),
        (AFTER_KNOWN, None, N),
        (AFTER_KNOWN, one_swapped, N),
    ]:
        with pytest.raises(cb.InputError, match="drawn from only"):
            audited(sheet, known, n)
    renamed = dict.fromkeys(
        [*np.delete(range(N), spare[0] if spare[0] not in SHEET.nodes else 0), -5], 0
    )
    with pytest.raises(cb.InputError, match="not the same ones"):
        cb.audit(renamed, SHEET)


def test_known_may_grow_and_new_vertices_may_be_known():
    spare = {v: TRUTH[v] for v in np.setdiff1d(range(200, N), AFTER_KNOWN.nodes)[:30]}
    assert audited(AFTER_KNOWN, KNOWN | spare)[1:] == audited(AFTER_KNOWN, spare | KNOWN)[1:]
    assert audited(SHEET, {N: 0, N + 1: 1}, N + 2)[:2] == audited(SHEET)[:2]


def test_the_order_and_the_type_of_the_ids_do_not_matter():
    predictions = dict.fromkeys(map(str, range(N - 1, -1, -1)), 0)
    assert cb.audit(predictions, SHEET).bound == audited(SHEET)[0]


@given(st.lists(st.integers(-(2**63), 2**63 - 1), unique=True, min_size=1), st.randoms())
def test_the_digest_is_that_of_the_set(numbers, random):
    texts = np.array([str(n) for n in random.sample(numbers, len(numbers))], object)
    whole = Scope.of(np.array(numbers))
    assert Scope.of(texts) == whole
    assert whole.without(texts[:1]) == Scope.of(texts[1:])


def test_a_batch_needs_the_exclusions_of_the_batches_that_it_left_out():
    more = filled(cb.draw_sheet(GRAPH, 300, exclude=AFTER_KNOWN, rng=0))
    with pytest.raises(cb.InputError, match="drawn from only"):
        audited(more)
    n_shared = np.isin(more.nodes, list(KNOWN)).sum()
    assert audited(cb.Sheet.joined([more, AFTER_KNOWN]), KNOWN)[1:] == (600, 200 - n_shared)
    assert audited(filled(cb.draw_sheet(GRAPH, 50, exclude=SHEET, rng=0)))[1] == 50


def test_a_certificate_can_be_audited_on_a_draw_that_left_out_its_labels():
    result = cb.certify(GRAPH, AFTER_KNOWN, known=KNOWN)
    fresh = cb.draw_sheet(GRAPH, 100, exclude=cb.Sheet.joined([AFTER_KNOWN, plain(KNOWN)]), rng=0)
    assert cb.audit(result, filled(fresh)).n_known == 500


def test_rows_that_were_typed_over_swapped_or_deleted_are_named():
    nodes, other = SHEET.nodes.copy(), np.setdiff1d(range(N), SHEET.nodes)[:2]
    nodes[[4, 9]] = other
    with pytest.raises(cb.InputError, match=f"{other[0]} at draw 5; {other[1]} at draw 10\\."):
        audited(replace(SHEET, nodes=nodes))
    with pytest.raises(cb.InputError, match="not as they were drawn"):
        audited(replace(SHEET, nodes=np.sort(SHEET.nodes)))
    with pytest.raises(cb.InputError, match="not as they were drawn"):
        audited(replace(SHEET.rows(SHEET.draws != 7), draws=np.arange(1, 300)))
    with pytest.raises(cb.InputError, match="draw 300 of batch 1 is missing"):
        audited(SHEET.rows(SHEET.draws < 300))
    with pytest.raises(cb.InputError, match="version 3"):
        audited(replace(SHEET, proofs=np.full(300, "v3-abc-def", object)))


def test_a_row_that_was_added_to_a_sheet_is_refused():
    added = {"node": [np.setdiff1d(range(N), SHEET.nodes)[0]], "label": [0], "batch": [1]}
    for rank in 1, 301:
        with pytest.raises(cb.InputError, match="not as they were drawn"):
            audited(cb.Sheet.joined([SHEET, cb.Sheet.of(added | {"draw": [rank]}, N)]))
