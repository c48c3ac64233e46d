"""An analyst's jobs from the command line: nothing false comes out, and nothing is lost."""

import csv
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from suites import with_address_limits, with_links, with_posix_shell

import cutbound as cb
from cutbound.cli import main

GRAPH, CODES = cb.datasets.power_law(2000, 8, mixing=0.1, rng=0)
IDS = np.array([f"{v:05}" for v in range(2000)], object)
TRUTH = dict(zip(IDS, np.where(CODES == 0, "spam", "ham").tolist(), strict=True))


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cb.write_table("e.csv", {"source": IDS[GRAPH.tails], "target": IDS[GRAPH.heads]})
    posts = np.random.default_rng(0).poisson(np.where(CODES == 0, 12, 4))
    cb.write_table("n.csv", {"id": IDS, "name": "=" + IDS, "posts": posts})

    def run(command, status=0):
        assert main(command.split()) == status, capsys.readouterr().err
        out, err = capsys.readouterr()
        return err if status == 2 else json.loads(out) if "--json" in command else out

    return run


def rows(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def save(path, table):
    cb.write_table(path, {name: [row[name] for row in table] for name in table[0]})


def review(path):
    """Fill in the labels, but for the hard ones."""
    table = [
        row | {"label": "" if row["node"][-1] == "7" else TRUTH[row["node"]]} for row in rows(path)
    ]
    save(path, table)
    return table


def shell(line):
    line = line.replace("cutbound", f"{sys.executable} -m cutbound")
    return subprocess.run(line, shell=True, capture_output=True, text=True)


def test_sorting_splitting_or_extending_a_sheet_changes_nothing(run):
    run("sample e.csv 300 -o a.csv --seed 0")
    run("sample e.csv 200 --exclude a.csv -o b.csv --seed 0")
    table = review("a.csv") + review("b.csv")
    assert len({row["node"] for row in table}) == 500
    first = run("certify e.csv a.csv b.csv --json")
    assert first["n_skipped"] == sum(not row["label"] for row in table) > 30
    table.sort(key=lambda row: row["label"], reverse=True)
    save("all.csv", table), save("x.xlsx", table[::2]), save("y.tsv", table[1::2])
    assert run("certify e.csv all.csv --json") == run("certify e.csv y.tsv x.xlsx --json") == first
    run("sample e.csv 50 --add-to all.csv")
    assert rows("all.csv")[:500] == table
    assert run("certify e.csv all.csv --json") == first
    assert "is missing" in run("certify e.csv y.tsv", status=2)


def test_cant_tell_is_a_skip_even_in_a_table_of_all_vertices(run):
    labels = [
        TRUTH[v] if i % 9 == 0 else "Cant tell" if i % 90 == 1 else "" for i, v in enumerate(IDS)
    ]
    cb.write_table("l.csv", {"node": IDS, "label": labels})
    graph = cb.read_graph("e.csv", nodes="n.csv")
    labels = cb.read_labels("l.csv", graph, missing="cant tell")
    assert cb.certify(graph, labels, assume_random=True).n_skipped == 23


def test_each_draw_is_fresh_and_can_be_repeated(run):
    one, two = (run("sample e.csv 50 --json") for _ in range(2))
    assert one["nodes"] != two["nodes"]
    assert run(f"sample e.csv 50 --json --seed {one['seed']}") == one


def test_repeated_options_add_up(run):
    for name in "abc":
        run(
            f"sample e.csv 600 -o {name}.csv"
            + " --exclude a.csv" * (name > "a")
            + " --exclude b.csv" * (name > "b")
        )
    assert len({row["node"] for name in "abc" for row in rows(f"{name}.csv")}) == 1800
    answered = [sum(bool(row["label"]) for row in review(f"{name}.csv")) for name in "abc"]
    result = run("certify e.csv c.csv --known a.csv --known b.csv --json")
    assert (result["n_known"], result["n_skipped"]) == (sum(answered[:2]), 1800 - sum(answered))
    suite = run("evaluate power_law:n=300 --trials 1 --jobs 1 --shares 0.1 --shares 0.2 --json")
    assert len(suite["rows"]) == 2
    with pytest.raises(SystemExit):
        run("certify e.csv c.csv -o x.csv -o y.csv")


@pytest.mark.parametrize(
    "content",
    [
        "node,label\n1,café\n".encode("cp1252"),
        b"node,species,notes\n1,cat,\n",
        b"My thesis\n",
        b"node,label,draw,batch,note\n00001,,1,1,ask\n",
    ],
)
def test_a_new_sheet_replaces_only_a_blank_one(run, content):
    Path("old.csv").write_bytes(content)
    assert "old.csv" in run("sample e.csv 5 -o old.csv", status=2)
    assert Path("old.csv").read_bytes() == content
    for _ in range(2):
        run("sample e.csv 5 --nodes n.csv -o new.csv")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("certify e.csv s.csv -o hard.csv", "also an input"),
        ("certify e.csv s.csv --nodes n.csv -o ./n.csv", "also an input"),
        *(
            pytest.param(*case, marks=with_links)
            for case in [
                ("certify e.csv s.csv -o link.csv", "also an input"),
                ("evaluate e.csv,s.csv --plot picture.png", "also an input"),
                ("certify e.csv s.csv -o dangling.csv --plot x.png", "another output"),
                ("certify e.csv s.csv -o loop.csv", "symbolic links"),
            ]
        ),
        ("certify e.csv s.csv -o report.html", "report.html"),
        ("certify e.csv s.csv --report x.csv", ".html"),
        ("cut e.csv -o s.csv", "not an untouched output"),
    ],
)
def test_no_command_writes_over_what_is_needed(run, command, message):
    run("sample e.csv 50 -o s.csv")
    review("s.csv")
    for link, target in {
        "link.csv": "e.csv",
        "picture.png": "s.csv",
        "dangling.csv": "x.png",
        "loop.csv": "loop.csv",
    }.items():
        if sys.platform != "win32":
            os.symlink(target, link)
    os.link("e.csv", "hard.csv")
    before = {path: path.read_bytes() for path in Path().iterdir() if path.is_file()}
    assert message in run(command, status=2)
    assert {path: path.read_bytes() for path in Path().iterdir() if path.is_file()} == before


@with_posix_shell
def test_streams_are_written_to_and_never_replaced(run):
    edges = Path("e.csv").read_bytes()
    assert "also an input" in shell("cutbound cut - -o e.csv <e.csv").stderr
    assert Path("e.csv").read_bytes() == edges
    Path("log").write_text("before\n")
    assert "standard output" in shell("cutbound cut e.csv -o log >>log").stderr
    assert shell("cutbound sample e.csv 2 -o /dev/stdout >>log 2>&-").returncode == 0
    first, header, *drawn = Path("log").read_text().splitlines()
    assert (first, header, len(drawn)) == ("before", "node,label,draw,batch,pool,draw_proof", 2)


@with_address_limits
def test_a_tight_address_space_gives_an_answer_or_one_line(run):
    run("sample e.csv 200 -o s.csv")
    review("s.csv")
    roomy, tight = (
        shell(f"ulimit -v {kb}; cutbound certify e.csv s.csv") for kb in (900_000, 300_000)
    )
    assert (roomy.returncode, tight.returncode, tight.stderr.count("\n")) == (0, 2, 1)


def test_no_bound_has_a_status_of_its_own(run):
    cb.write_table("l.csv", {"node": IDS[:400], "label": [TRUTH[v] for v in IDS[:400]]})
    cb.write_table("p.csv", {"source": IDS[:-1], "target": IDS[1:]})
    assert "--assume-random" in run("certify p.csv l.csv", status=3)
    assert "With 95%" in run("certify p.csv l.csv --assume-random")


def test_a_sample_speaks_only_for_the_vertices_that_it_could_have_drawn(run):
    save("k.csv", [{"node": node, "label": TRUTH[node]} for node in IDS[:600]])
    guesses = ["wrong"] * 600 + [TRUTH[node] for node in IDS[600:]]
    cb.write_table("p.csv", {"node": IDS, "label": guesses})
    run("sample e.csv 200 --nodes n.csv --exclude k.csv -o a.csv")
    run("sample e.csv 100 --nodes n.csv --exclude a.csv --exclude k.csv -o b.csv")
    run("sample e.csv 100 --nodes n.csv --exclude a.csv -o c.csv")
    for name in "abc":
        review(f"{name}.csv")
        for command in "audit p.csv", "certify --nodes n.csv e.csv":
            message = run(f"{command} {name}.csv", status=2)
            assert f"only {'1,800' if name == 'c' else '1,400'} of the 2,000" in message
            assert "--known" in message
    assert run("audit p.csv a.csv b.csv --known k.csv --predates-draw --json")["n_unlabeled"] < 1400
    with pytest.raises(ValueError, match="read_sheet"):
        cb.read_labels("a.csv", cb.read_graph("e.csv", nodes="n.csv"))


def test_a_sample_does_not_cover_vertices_that_came_later(run):
    run("sample e.csv 200 -o a.csv")
    review("a.csv")
    cb.write_table("more.csv", {"id": [*IDS, "new", "newer"]})
    assert "were added since" in run("certify e.csv a.csv --nodes more.csv", status=2)


def test_careless_spelling_stops_the_run_until_the_classes_are_named(run):
    run("sample e.csv 300 -o a.csv")
    table = review("a.csv")
    clean = run("certify e.csv a.csv --json")
    save(
        "b.csv", [row | {"label": row["label"].upper() + "."} for row in table[::2] if row["label"]]
    )
    save("c.csv", [row for at, row in enumerate(table) if at % 2 or not row["label"]])
    assert "--classes " in run("certify e.csv b.csv c.csv", status=2)
    assert run("certify e.csv b.csv c.csv --classes spam,ham --json") == clean


def test_with_classes_an_audit_matches_the_spelling_of_the_predictions_too(run):
    cb.write_table("p.csv", {"node": IDS, "label": ["Ham."] * 2000})
    run("sample e.csv 300 --nodes n.csv -o a.csv")
    n_misses = sum(row["label"] != "ham" for row in review("a.csv"))
    assert run("audit p.csv a.csv --classes spam,ham --json")["errors"] == n_misses


def test_a_workbook_is_never_added_to(run):
    run("sample e.csv 20 -o a.xlsx --classes spam,ham")
    before = Path("a.xlsx").read_bytes()
    assert "--exclude a.xlsx" in run("sample e.csv 5 --add-to a.xlsx", status=2)
    assert Path("a.xlsx").read_bytes() == before
    (rule,) = openpyxl.load_workbook("a.xlsx").active.data_validations.dataValidation
    assert (rule.formula1, str(rule.sqref)) == ('"spam,ham,can\'t tell"', "B2:B21")


def test_an_audit_keeps_confidences_of_any_name_and_makes_up_none(run):
    guesses = ["eggs" if at % 10 == 0 else TRUTH[node] for at, node in enumerate(IDS)]
    cb.write_table("p.csv", {"id": IDS, "guess": guesses, "sureness": np.arange(2000) % 10 / 10})
    run("sample e.csv 600 --nodes n.csv -o a.csv")
    review("a.csv")
    command = "audit p.csv a.csv --max-error 5% -o out.csv"
    assert "--machine-labels LABEL,CONFIDENCE" in run(command, status=2)
    run(f"{command} --machine-labels guess,sureness")
    assert {"0.0", "0.9"} <= {row["confidence"] for row in rows("out.csv")}
    run(f"{command} --predictions-columns id,guess")
    assert {row["confidence"] for row in rows("out.csv")} == {""}


@pytest.mark.parametrize("command", ["certify e.csv a.csv --nodes n.csv", "audit p.csv a.csv"])
def test_a_goal_adds_the_column_review_and_keeps_the_tables_own(run, command):
    guesses = ["ham" if at % 10 == 0 else TRUTH[node] for at, node in enumerate(IDS)]
    scores = 0.9 - 0.3 * (np.arange(2000) % 5 == 0)
    cb.write_table("p.csv", {"id": IDS, "label": guesses, "confidence": scores, "name": IDS})
    run("sample e.csv 600 --nodes n.csv -o a.csv")
    review("a.csv")
    goal = run(f"{command} --max-error 1% -o out.csv --json")["goal"]
    table = rows("out.csv")
    assert goal["n_to_review"] == sum(row["review"] == "true" for row in table) > 0
    assert (
        sum(row["label"] != TRUTH[row["node"]] for row in table if row["review"] == "false") <= 20
    )
    assert "name" in table[0]
