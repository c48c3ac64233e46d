"""A suite carries on from its own results file, and leaves any other alone."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from oracles import DATA
from suites import OTHER, SPEC, table, timeless

import cutbound as cb
from cutbound.files.writers import write_table


def test_a_file_cut_anywhere_is_completed(tmp_path):
    output = tmp_path / "results.csv"
    settings = {"trials": 2, "learners": "mincut", "output": output, "n_jobs": 1}
    expected = cb.evaluate({"é": SPEC}, **settings)
    whole = output.read_bytes()
    header = whole.index(b"\n")
    for size in 0, 5, header, header + 1, header + 4, len(whole) - 4, len(whole) - 1:
        output.write_bytes(whole[:size])
        assert timeless(cb.evaluate({"é": SPEC}, **settings).rows) == timeless(expected.rows)
        assert [row["trial"] for row in table(output)] == ["0", "1"]


@pytest.mark.parametrize(("start", "end"), [(b"", b"\r\n"), (b"\xef\xbb\xbf", b"")])
def test_a_file_that_was_saved_on_windows_is_extended(tmp_path, start, end):
    settings = {"learners": "mincut", "output": (output := tmp_path / "results.csv"), "n_jobs": 1}
    first = cb.evaluate(SPEC, trials=2, **settings)
    output.write_bytes(start + b"\r\n".join(output.read_bytes().splitlines()) + end)
    assert cb.evaluate(output=output) == first
    assert cb.evaluate(SPEC, trials=3, **settings).rows[:2] == first.rows
    assert len(cb.evaluate(output=output).rows) == 3


def test_more_trials_extend_a_file_and_fewer_leave_it(tmp_path):
    output = tmp_path / "results.csv"
    few = cb.evaluate(SPEC, trials=2, shares=[0.1, 0.2], output=output, n_jobs=1)
    more = cb.evaluate(SPEC, trials=3, shares=[0.2, 0.1], output=output, n_jobs=1)
    assert (few.n_reused, more.n_reused) == (0, 4)
    assert repr(more) == "Evaluation(6 trials of 2 settings, 0 crashed, 4 reused)"
    assert all(row in more.rows for row in few.rows)
    assert cb.evaluate(SPEC, trials=2, shares=[0.1, 0.2], output=output) == few
    assert len(table(output)) == len(more.rows) == 6


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"rng": 1}, "the seed 0, not 1"),
        ({"delta": 0.1}, "the delta 0.05, not 0.1"),
        ({"graphs": {"g": SPEC + ",rng=1"}}, "another graph under the name g"),
        ({"graphs": {"g": SPEC, "h": OTHER}}, "other graphs"),
        ({"shares": [0.1, 0.2]}, "or shares"),
        ({"learners": "harmonic"}, "learners"),
    ],
)
def test_other_settings_are_refused(tmp_path, change, message):
    output = tmp_path / "results.csv"
    settings = {"graphs": {"g": SPEC}, "trials": 1, "learners": "mincut", "output": output}
    cb.evaluate(**settings, n_jobs=1)
    output.write_bytes(before := output.read_bytes() + b"1,torn")
    with pytest.raises(ValueError, match=message):
        cb.evaluate(**settings | change)
    assert output.read_bytes() == before


def test_foreign_damaged_and_later_files_are_left_alone(tmp_path):
    output = tmp_path / "results.csv"
    cb.evaluate(SPEC, trials=1, output=output, n_jobs=1)
    header, row = output.read_bytes().splitlines(keepends=True)
    for content, message in [
        (b"no line end", "not a results file"),
        (b"source,target\n0,1\n", "not a results file"),
        (header + row[:50] + b"\n" + row, "Line 2 is not a row"),
        (header + row + b"\n", "Line 3 is not a row"),
        (header + b"3" + row[1:], "its format is '3', not 2"),
    ]:
        output.write_bytes(content)
        with pytest.raises(ValueError, match=message):
            cb.evaluate(SPEC, trials=1, output=output)
        assert output.read_bytes() == content


@pytest.mark.parametrize(
    ("name", "text", "reason"),
    [
        ("bound", "7", "bound cannot be '7'"),
        ("bound", "nan", "bound cannot be 'nan'"),
        ("bound", "", "bound must not be empty"),
        ("error", "-0.1", "error cannot be"),
        ("seconds", "inf", "seconds cannot be"),
        ("trial", "-1", "trial cannot be '-1'"),
        ("trial", "", "trial must not be empty"),
        ("share", "", "share must not be empty"),
        ("failed", "true", "failed contradicts"),
        ("crash", "Oops", "bound must be empty"),
        ("seed", "1", "seed is not that of line 2"),
        ("bound", "0.999", "repeats the trial of line 2 with another result"),
    ],
)
def test_an_impossible_row_is_refused_by_its_line(tmp_path, name, text, reason):
    output = tmp_path / "results.csv"
    header, row = (DATA / "results_v1.csv").read_text().splitlines()[:2]
    cells = dict(zip(header.split(","), row.split(","), strict=True)) | {name: text}
    output.write_text(content := f"{header}\n{row}\n{','.join(cells.values())}\n")
    for graphs in SPEC, None:
        with pytest.raises(ValueError, match=f"Line 3 is not a row of results: .*{reason}"):
            cb.evaluate(graphs, output=output)
    assert output.read_text() == content


def test_a_file_of_format_2_is_summarised():
    summary = cb.evaluate(output=DATA / "results_v2.csv").summary
    assert [(line["method"], line["goal"], line["focus"], line["held"]) for line in summary] == [
        ("holdout", None, None, None),
        ("max_error", 0.1, None, 2),
        ("min_recall", 0.8, "1", 2),
        ("online", None, None, None),
    ]
    assert (summary[1]["mean_n_labels"], summary[1]["se_n_labels"]) == pytest.approx((101.5, 43.5))


def test_a_file_of_format_1_is_summarised_by_any_release(tmp_path, monkeypatch):
    output = Path(shutil.copy(DATA / "results_v1.csv", tmp_path))
    alone = cb.evaluate(output=output)
    assert repr(alone) == "Evaluation(10 trials of 5 settings, 0 crashed)"
    assert [line["failures"] for line in alone.summary] == [0, 1, 0, 0, 0]
    assert alone.summary[1]["mean_bound"] == pytest.approx((223 + 166) / 540)
    (row,) = cb.evaluate(output=DATA / "results_v1_crashed.csv").rows
    assert row["crash"] == 'RuntimeError: one, "two"'

    monkeypatch.setattr("cutbound.evaluation.plan.__version__", "9.0")
    settings = {
        "graphs": {"=blocks": SPEC},
        "methods": ["holdout", "tree"],
        "learners": ["diffusion", "mincut"],
        "online": ["router", "neighbors"],
        "output": output,
    }
    assert timeless(cb.evaluate(trials=2, **settings).rows) == timeless(alone.rows)
    with pytest.raises(ValueError, match=r"release 0\.1\.0, not 9\.0, and lacks trials"):
        cb.evaluate(trials=3, **settings)
    assert output.read_bytes() == (DATA / "results_v1.csv").read_bytes()


@pytest.mark.parametrize(
    ("arguments", "settings"),
    [
        ({"methods": "holdout"}, ["holdout diffusion", "holdout mincut"]),
        ({"learners": "mincut"}, ["holdout mincut", "tree tree"]),
        ({"methods": ["tree"], "online": ["router"]}, ["online router", "tree tree"]),
        ({"methods": "holdout", "learners": ["diffusion"], "shares": 0.1}, ["holdout diffusion"]),
    ],
)
def test_the_settings_choose_among_the_rows_of_a_file(arguments, settings):
    summary = cb.evaluate(output=DATA / "results_v1.csv", trials=1, **arguments).summary
    assert [f"{line['method']} {line['learner']}" for line in summary] == settings
    assert {line["trials"] for line in summary} == {1}
    with pytest.raises(ValueError, match="None of its trials"):
        cb.evaluate(output=DATA / "results_v1.csv", methods="holdout", shares=0.5)


LEARNER = """
import functools, threading, types
import numpy as np
calls, lock, TABLE, WORDS = [], threading.Lock(), np.array([0, 1]), {"a", "b"}
helpers = types.ModuleType("helpers")
helpers.shift = 0
class Model:
    def __init__(self, code): self.code = code
    @property
    def guess(self): return self.code * 1
@functools.cache
def helper(): return 0
def make(offset):
    def learner(graph, labels, default=0):
        with lock:
            calls.append(len(WORDS))
        return [helper() + offset + default + model.guess + TABLE[0] + helpers.shift] * graph.n
    return learner
model = Model(0)
learner = make(0)
"""


def learner_from(source):
    exec(source, names := {"__name__": "__main__"})
    return names["learner"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("+ offset", "- offset"),
        ("return 0", "return 1"),
        ("make(0)", "make(1)"),
        ("default=0", "default=1"),
        ("Model(0)", "Model(1)"),
        ("code * 1", "code * 2"),
        ("[0, 1]", "[1, 1]"),
        ("shift = 0", "shift = 1"),
        ('"b"', '"c"'),
    ],
)
def test_a_changed_function_of_the_same_name_is_refused(tmp_path, old, new):
    settings = {"graphs": OTHER, "trials": 1, "output": tmp_path / "results.csv", "n_jobs": 1}
    first = cb.evaluate(learners=(learner := learner_from(LEARNER)), **settings)
    assert first.rows[0]["crash"] is None
    for same in learner, learner_from(f"# Moved down a line.\n{LEARNER}"):
        assert cb.evaluate(learners=same, **settings) == first
    with pytest.raises(ValueError, match="code or data has changed"):
        cb.evaluate(learners=learner_from(LEARNER.replace(old, new)), **settings)


def test_a_name_may_not_pass_to_another_learner(tmp_path):
    settings = {"graphs": OTHER, "trials": 1, "output": tmp_path / "results.csv", "n_jobs": 1}
    cb.evaluate(learners={"mine": "mincut"}, **settings)
    with pytest.raises(ValueError, match=r"other graphs.*learners"):
        cb.evaluate(learners={"mine": "harmonic"}, **settings)


def test_no_cell_is_a_formula(tmp_path):
    names = ["=1+1", "'=1+1", "@a", "-a", "+a", "-1.5", "'-1", "'a", 'a,"b"']
    settings = {"trials": 1, "learners": "mincut", "output": tmp_path / "results.csv", "n_jobs": 1}
    result = cb.evaluate(dict.fromkeys(names, OTHER), **settings)
    write_table(tmp_path / "names.csv", {"graph": np.array(names)})
    cells = [row["graph"] for row in table(settings["output"])]
    assert cells == [row["graph"] for row in table(tmp_path / "names.csv")]
    assert cells[0] == "'=1+1"
    assert cb.evaluate(dict.fromkeys(names, OTHER), **settings) == result
