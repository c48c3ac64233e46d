"""Each file of a command has its own reading, and advice names that file's own option."""

import re
import shlex

import pytest

from cutbound.cli import main
from cutbound.cli.inputs import graph_of, telling_how_files_are_read
from cutbound.cli.label_inputs import labeling_of, labels_of, predictions_of
from cutbound.cli.parser import build_parser
from cutbound.cli.terminal import tell


@pytest.fixture
def parsed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "e.csv").write_text("source,target\n0,1\n1,2\n2,é\n", "utf-8")
    (tmp_path / "l.csv").write_text("node,label,true_label\n0,a,b\n1,?,0\n")
    (tmp_path / "k.csv").write_text("class;x;who\nc;1;é\n", "cp1252")
    (tmp_path / "n.csv").write_text("source,target\n0,1\n1,NULL\n")
    return lambda command: build_parser().parse_args(shlex.split(command))


def test_each_file_has_its_own_reading(parsed, capsys):
    options = parsed(
        "certify e.csv l.csv --known k.csv --labels-columns 1,-1 --known-columns who,class "
        "--known-encoding cp1252 --missing 0 --missing ?"
    )
    graph = graph_of(options)
    assert graph.n == 4
    assert labels_of(options, "labels", graph) == {"0": "b"}
    with telling_how_files_are_read():
        assert labels_of(options, "known", graph) == {"é": "c"}
    assert "Read from k.csv: who as node, class as label." in capsys.readouterr().err


@pytest.mark.parametrize(
    ("command", "advice"),
    [
        ("certify e.csv l.csv", "--labels-columns node,true_label"),
        (
            "certify e.csv l.csv --labels-columns 1,3 --known l.csv",
            "--known-columns node,true_label",
        ),
        ("certify e.csv k.csv", "--labels-encoding cp1252"),
        ("certify e.csv l.csv --labels-columns 1,2", r"--missing '\?'.*--missing ''"),
        ("certify e.csv l.csv --nodes k.csv --encoding cp1252", "--nodes-columns"),
        ("certify n.csv l.csv", "--missing-id NULL"),
    ],
)
def test_advice_names_the_files_own_option(parsed, capsys, command, advice):
    assert main(shlex.split(command)) == 2
    assert re.search(advice, capsys.readouterr().err)


def test_our_predictions_read_back_beside_any_node_table(parsed, tmp_path):
    (tmp_path / "p.csv").write_text("node,label,confidence,given,class\n0,unknown,1,false,x\n")
    options = parsed("certify e.csv l.csv --predictions p.csv")
    assert labeling_of(options, graph_of(options)) == {"0": "unknown"}


def test_a_plain_stand_in_serves_the_edges_too(parsed):
    assert graph_of(parsed("cut n.csv --missing null --missing 0")).ids.tolist() == ["0", "1"]


@pytest.mark.parametrize("option", ["--columns", "--predictions-columns"])
def test_the_predictions_of_an_audit(parsed, option):
    table = predictions_of(parsed(f"audit l.csv k.csv {option} node,true_label"))
    assert table["label"].tolist() == ["b", "0"]


def test_no_message_lands_in_standard_output(capsys, monkeypatch):
    monkeypatch.setattr("sys.stderr", None)
    tell("Read 3 vertices.")
    assert capsys.readouterr().out == ""
