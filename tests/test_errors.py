"""One error, which Python and the command line each put into words from its fields."""

import pickle
from argparse import Namespace

import pytest

import cutbound as cb
from cutbound.cli import main
from cutbound.cli.common_options import rate
from cutbound.cli.terminal import in_option_terms

NAMES = ["assume_random", "header", "columns", "missing", "weight", "seed", "edges"]
OPTIONS = Namespace(**dict.fromkeys(NAMES), positionals=["edges"])


@pytest.mark.parametrize(
    ("option", "values", "python", "shell"),
    [
        ("assume_random", [True], "Pass assume_random=True.", "Pass --assume-random."),
        (
            "header",
            [True, 7],
            "Pass header=True, or header=7.",
            "Pass --header yes, or --header 7.",
        ),
        ("columns", [["a b", -1]], 'Pass columns=["a b", -1].', "Pass --columns 'a b,-1'."),
        ("columns", [], "Pass columns=.", "Pass --columns."),
        (
            "missing",
            [["$(x)", "-1"]],
            'Pass missing=["$(x)", "-1"].',
            "Pass --missing '$(x)' --missing=-1.",
        ),
        ("weight", [False], "Pass weight=False.", "Pass --weight none."),
        ("rng", [None, 0], "Leave out rng=, or pass rng=0.", "Leave out --seed, or pass --seed 0."),
    ],
)
def test_advice_is_typed_as_each_caller_would(option, values, python, shell):
    error = cb.InputError("No.", option=option, candidates=[(value, "") for value in values])
    assert str(error) == f"No. {python}"
    assert in_option_terms(error, OPTIONS) == f"No. {shell}"


def test_a_command_gives_no_advice_that_it_could_not_follow():
    assert in_option_terms(cb.InputError("No.", option="other"), OPTIONS) == "No."


@pytest.mark.parametrize(("argument", "name"), [("rng", "--seed"), ("edges", "edges"), ("x", "x")])
def test_an_argument_has_the_commands_name(argument, name):
    error = cb.InputError("is wrong.", argument=argument)
    assert in_option_terms(error, OPTIONS) == f"{name} is wrong."


def test_text_from_a_file_is_never_reworded():
    error = cb.InputError("The id seed=5 is unknown.", file="in/header=1.csv")
    assert in_option_terms(error, OPTIONS) == "in/header=1.csv: The id seed=5 is unknown."


def test_the_fields_come_back_from_a_worker():
    error = cb.InputError("No.", file="a.csv", option="sep", candidates=[(";", "if so")])
    assert vars(pickle.loads(pickle.dumps(error))) == vars(error)


@pytest.mark.parametrize("kind", [ValueError, TypeError])
def test_a_bug_keeps_its_traceback(kind, monkeypatch):
    def broken(*_, **__):
        raise kind("a bug")

    monkeypatch.setattr(cb.bounds, "r_max", broken)
    with pytest.raises(kind, match="a bug"):
        main(["bound", "--n=9", "--n-labeled=3"])


def test_no_command_is_no_error(capsys):
    assert main([]) == 0
    assert "certify" in capsys.readouterr().out


def test_a_rate_is_the_same_as_a_percentage():
    for tenths in range(1000):
        assert rate(f"{tenths / 10}%") == rate(f" {tenths / 10} % ") == float(f"0.{tenths:03}")
