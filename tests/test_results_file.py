"""A suite carries on from its own results file, and leaves any other alone."""

import numpy as np
import pytest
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


def test_more_trials_extend_a_file_and_fewer_leave_it(tmp_path):
    output = tmp_path / "results.csv"
    few = cb.evaluate(SPEC, trials=2, shares=[0.1, 0.2], output=output)
    more = cb.evaluate(SPEC, trials=3, shares=[0.2, 0.1], output=output)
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
    cb.evaluate(**settings)
    output.write_bytes(before := output.read_bytes() + b"1,torn")
    with pytest.raises(ValueError, match=message):
        cb.evaluate(**settings | change)
    assert output.read_bytes() == before


def test_foreign_damaged_and_later_files_are_left_alone(tmp_path):
    output = tmp_path / "results.csv"
    cb.evaluate(SPEC, trials=1, output=output)
    header, row = output.read_bytes().splitlines(keepends=True)
    for content, message in [
        (b"no line end", "not a results file"),
        (b"source,target\n0,1\n", "not a results file"),
        (header + row[:50] + b"\n" + row, "Line 2 is not a row"),
        (header + row + b"\n", "Line 3 is not a row"),
        (header + b"2" + row[1:], "not a row of format 1"),
    ]:
        output.write_bytes(content)
        with pytest.raises(ValueError, match=message):
            cb.evaluate(SPEC, trials=1, output=output)
        assert output.read_bytes() == content


def test_no_cell_is_a_formula(tmp_path):
    names = ["=1+1", "'=1+1", "@a", "-a", "+a", "-1.5", "'-1", "'a", 'a,"b"']
    settings = {"trials": 1, "learners": "mincut", "output": tmp_path / "results.csv", "n_jobs": 1}
    result = cb.evaluate(dict.fromkeys(names, OTHER), **settings)
    write_table(tmp_path / "names.csv", {"graph": np.array(names)})
    cells = [row["graph"] for row in table(settings["output"])]
    assert cells == [row["graph"] for row in table(tmp_path / "names.csv")]
    assert cells[0] == "'=1+1"
    assert cb.evaluate(dict.fromkeys(names, OTHER), **settings) == result
