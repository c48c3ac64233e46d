import csv
import json
import os
import subprocess
import sys

import numpy as np
import pytest
from oracles import DATA

import cutbound as cb
from cutbound.certificates import certify
from cutbound.cli import common_options, main
from cutbound.cli.commands import cut as cut_command
from cutbound.cuts.energies import multiway
from cutbound.files.writers import write_table
from cutbound.learners import training
from cutbound.online import predictor

FILES = DATA / "files"
EDGES, LABELS = FILES / "edges_comma.csv", FILES / "labels.csv"
COMMANDS = ["demo", "certify", "sample", "next", "audit", "cut", "bound", "online", "evaluate"]


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        assert main([*map(str, arguments)]) == status
        out, err = capsys.readouterr()
        return err if status == 2 else json.loads(out) if "--json" in arguments else out

    return run


@pytest.fixture
def truth(tmp_path):
    graph, truth = cb.datasets.point_clouds(2000, 3, rng=0)
    write_table(
        tmp_path / "e.csv", {"source": graph.tails, "target": graph.heads, "weight": graph.weights}
    )
    return truth


def rows(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def fill_in(path, truth):
    nodes = np.array([int(row["node"]) for row in rows(path)])
    write_table(path, {"node": nodes, "label": truth[nodes]})


def test_sample_certify_and_audit(run, truth):
    run("sample", "e.csv", 300, "-o", "first.csv")
    fill_in("first.csv", truth)
    result = run("certify", "e.csv", "first.csv", "-o", "out.csv", "--json")
    graph = cb.read_graph("e.csv")
    assert result["bound"] == cb.certify(graph, cb.read_labels("first.csv", graph)).bound
    table = rows("out.csv")
    assert list(table[0]) == ["node", "label", "confidence", "given"]
    n_wrong = sum(int(row["label"]) != truth[int(row["node"])] for row in table)
    # One draw in twenty would break the default bound.
    sure = run("certify", "e.csv", "first.csv", "--delta", 1e-4, "--json")
    assert 0 < n_wrong <= sure["max_errors"] < 1700 / 2

    assert "was given" in run("audit", "out.csv", "first.csv", status=2)
    run("sample", "e.csv", 200, "--exclude", "first.csv", "-o", "second.csv")
    fill_in("second.csv", truth)
    assert run("audit", "out.csv", "second.csv", "--json")["n_unlabeled"] == 1500
    again = run("certify", "e.csv", "first.csv", "--predictions", "out.csv", "--json")
    assert (again["bound"], again["disagreements"]) == (result["bound"], 0)
    text = run(
        "certify", "e.csv", "first.csv", "--trusted", 0.3, "--target", 0.01, "--plot", "p.svg"
    )
    assert "most confident" in text
    assert "out of reach" in text


@pytest.mark.parametrize("method", common_options.METHODS)
def test_the_demo(run, method):
    result = run("demo", "--vertices", 3000, "--method", method, "--json")
    assert 0 < result["true_error"] <= result["bound"]


@pytest.mark.parametrize("edges", sorted(FILES.glob("edges*")), ids=lambda path: path.name)
def test_every_command_reads_edges_as_users_save_them(run, edges):
    assert run("cut", edges, LABELS, "--json")["value"] == 0.25
    assert run("certify", edges, LABELS, "--json", status=3)["n_unlabeled"] == 4
    assert run("online", edges, LABELS, "--json")["n_answered"] == 3
    assert set(run("sample", edges, 4, "--exclude", LABELS, "--json")["nodes"]) == {
        "NA", "1234567890123456789", "7", "C#"
    }  # fmt: skip


@pytest.mark.parametrize(
    ("options", "value"),
    [([], 0.25), (["--source", "007", "--sink", "NA", "Zoë"], 3.5), (["-k", 3], 3.5)],
)
def test_cuts(run, options, value):
    assert run("cut", EDGES, *options, "--json")["value"] == value


def test_bounds_and_figure_1(run, tmp_path):
    graph = ["--n=10000", "--n-labeled=500", "--min-k-cut=10", "--n-edges=1000000", "--delta=0.01"]
    assert run("bound", *graph, "--cut", 0, "--json")["implicit_bound"] == 252 / 9500
    assert "(Theorem 1): 0.0266" in run("bound", *graph, "--cut", 0)
    run("bound", "--figure-1", "--plot", "figure.png")
    assert (tmp_path / "figure.png").read_bytes().startswith(b"\x89PNG")


def test_a_replay_lists_its_answers(run):
    result = run(
        "online", EDGES, LABELS, "--order", "random", "-o", "o.csv", "--plot", "o.png", "--json"
    )
    answered = [row for row in rows("o.csv") if row["answer"]]
    assert result["mistakes"] == sum(row["answer"] != row["label"] for row in answered) > 0


def test_another_program_can_drive_the_stream():
    command = [sys.executable, "-m", "cutbound", "online", EDGES]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as server:
        for request, reply in [
            ("predict 007", "none"),
            ('reveal "Roe, J." blue', "mistakes 0"),
            ("predict\t007", "label blue"),
            ("reveal 007 red", "mistakes 1"),
            (
                "reveal 007 blue",
                "error Vertex '007' was revealed as 'red', so it cannot be 'blue'.",
            ),
            ("", "error Expected predict NODE, reveal NODE LABEL or status."),
            ("status", "mistakes 1 n_answered 1 mistake_bound 1"),
        ]:
            print(request, file=server.stdin, flush=True)
            assert server.stdout.readline() == reply + "\n"
    assert server.returncode == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["certify", "missing.csv", LABELS], "missing.csv: No such file"),
        (["certify", EDGES, LABELS, "--delta", 1], "--delta must lie"),
        (["certify", EDGES, LABELS, "-o", LABELS], "also an input"),
        (["certify", EDGES, LABELS, "-o", "no/folder.csv"], "folder that exists"),
        (["certify", EDGES, LABELS, "--plot", "p.doc"], ".png"),
        (
            ["certify", FILES / "ambiguous_header.csv", LABELS],
            "--header yes if it is a header, or --header no",
        ),
        (["certify", EDGES, LABELS, "-o", "-"], "cannot be written"),
        (["certify", EDGES, LABELS, "--seed", -1], "--seed must be"),
        (["certify", "-", "-"], "Only one table"),
        (["cut", EDGES, "--source", "7", "--sink", "7"], "both a source and a sink"),
        (["cut", EDGES, "--source", "\x1b[2J", "--sink", "7"], r"'\x1b[2J' does not exist"),
        (["sample", EDGES, 9], "only 8 vertices"),
        (["bound", "--n", 5, "--n-labeled", 6], "at most all the vertices"),
    ],
)
def test_bad_input_ends_in_one_line(run, arguments, message):
    *notes, last = run(*arguments, status=2).splitlines()
    assert message in last
    assert all(note.startswith("cutbound: Read") for note in notes)


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example(command, capsys):
    with pytest.raises(SystemExit):
        main([command, "--help"])
    assert f"\n  cutbound {command} " in capsys.readouterr().out


def test_the_choices_are_the_librarys():
    assert set(common_options.LEARNERS) == set(training.LEARNERS)
    assert set(common_options.METHODS) == set(certify.METHODS)
    assert set(cut_command.MULTIWAY_METHODS) == set(multiway.METHODS)
    assert set(common_options.ONLINE_METHODS) == set(predictor.METHODS)


@pytest.mark.parametrize(
    ("arguments", "unused"),
    [
        (["--help"], {"numpy", "scipy"}),
        (["bound", "--n=9", "--n-labeled=3"], {"cutbound.graph", "cutbound.files", "scipy"}),
        (["demo", "--vertices=500", "--method=tree"], {"cutbound.files.tables", "scipy"}),
        (["cut", EDGES], {"cutbound.learners", "scipy"}),
    ],
)
def test_a_command_loads_only_what_it_uses(arguments, unused):
    code = (
        "import atexit, sys, cutbound.cli;"
        "atexit.register(lambda: print(*sys.modules)); cutbound.cli.main()"
    )
    loaded = set(
        subprocess.check_output([sys.executable, "-c", code, *arguments], text=True).split()
    )
    assert "argparse" in loaded
    assert not loaded & {"pandas", "matplotlib", *unused}


def test_the_streams_are_utf_8_in_any_locale():
    replies = subprocess.check_output(
        [sys.executable, "-m", "cutbound", "online", EDGES],
        input="\ufeffreveal Zoë grün\r\n".encode() + b"reveal 7 caf\xe9\npredict 007\r\n",
        env=os.environ | {"PYTHONIOENCODING": "ascii"},
    )
    first, refusal, last = replies.decode().splitlines()
    assert (first, refusal.split()[0], last) == ("mistakes 0", "error", "label grün")


@pytest.mark.parametrize("kind", [int, float])
def test_an_audit_reports_classes_that_are_spelt_apart(tmp_path, capsys, kind):
    files = [str(tmp_path / name) for name in ("p.csv", "l.csv")]
    write_table(files[0], {"node": np.arange(9), "label": np.ones(9, kind)})
    write_table(files[1], {"node": np.arange(3), "label": np.ones(3, int)})
    assert main(["audit", *files]) == (3 if kind is float else 0)
    assert ("'1' is never predicted" in capsys.readouterr().err) == (kind is float)
