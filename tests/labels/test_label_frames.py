"""Labels in a data frame, or in the cells that a reader gave, mean what they do in a file."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import cutbound as cb

GRAPH, TRUTH = cb.datasets.planted_partition(2000, 3, mixing=0.3, rng=0)
READERS = pytest.mark.parametrize("read", [pd.read_csv, pl.read_csv], ids=["pandas", "polars"])


def fill(file, cant_tell=""):
    """As a reviewer who skips some rows, and sorts the sheet."""
    rows = pd.read_csv(file, dtype=str)
    rows["label"] = [TRUTH[v] if v % 17 else cant_tell for v in rows["node"].astype(int)]
    rows.sort_values("node").to_csv(file, index=False)
    return file


@pytest.fixture
def file(tmp_path):
    cb.write_sheet(file := tmp_path / "sheet.csv", cb.draw_sheet(GRAPH, 400, rng=0), GRAPH)
    return file


@READERS
@pytest.mark.parametrize("cant_tell", ["", "Can\u2019t tell"])
def test_a_frame_gives_the_results_of_its_answers(file, read, cant_tell):
    frame, kind = read(fill(file, cant_tell)), str if cant_tell else int
    labels = {v: kind(TRUTH[v]) if v % 17 else None for v in frame["node"].to_list()}
    guesses = [kind(v % 3 if v % 5 == 0 else TRUTH[v]) for v in range(GRAPH.n)]
    for job, first in (cb.certify, GRAPH), (cb.audit, guesses), (cb.predict, GRAPH):
        found, wanted = job(first, frame), job(first, labels)
        assert list(map(repr, found.labels.tolist())) == list(map(repr, wanted.labels.tolist()))
        assert getattr(found, "bound", 0) == getattr(wanted, "bound", 0)
    assert cb.certify(GRAPH, frame).n_skipped == list(labels.values()).count(None) > 0
    more = cb.draw_sheet(GRAPH, 1600, exclude=frame)
    assert {*more.nodes.tolist(), *labels} == set(range(GRAPH.n))


def test_a_frame_keeps_the_guards_of_its_sheet(file):
    frame = pd.read_csv(fill(file))
    for changed, message in [
        (frame.dropna(), "is missing"),
        (frame.assign(pool=1500).drop(columns="draw_proof"), "drawn from only 1,500"),
        (frame[["node", "label"]].assign(true_label=1), "label or true_label"),
        (frame.assign(label="?"), "may stand for no label"),
        (pl.DataFrame({"label": TRUTH}), "no column node"),
    ]:
        with pytest.raises(ValueError, match=message):
            cb.certify(GRAPH, changed)


@pytest.mark.parametrize("word", ["", "Can't tell", "cannot tell.", np.str_("can't tell")])
def test_a_reviewers_blank_is_no_class(word):
    drawn = cb.sample_vertices(GRAPH, 400, rng=0).tolist()
    labels = {v: str(TRUTH[v]) if v % 17 else word for v in drawn}
    sheet = cb.Sheet.of({"node": drawn, "draw": range(1, 401)}, GRAPH.n)
    sheet.labels[:] = list(labels.values())
    for result in cb.certify(GRAPH, labels), cb.certify(GRAPH, sheet):
        assert result.classes.tolist() == ["0", "1", "2"]
        assert result.n_skipped == sum(v % 17 == 0 for v in drawn)
    assert cb.predict(GRAPH, [labels.get(v, "") for v in range(GRAPH.n)]).classes.size == 3


@pytest.mark.parametrize("pool", ["1 400", "1\u00a0400", "1\u202f400", "1'400", "1,400.00"])
def test_counts_as_a_spreadsheet_groups_them(pool):
    assert cb.Sheet.of({"node": [1], "draw": [1], "pool": [pool]}, 2000).pool(2000) == 1400
