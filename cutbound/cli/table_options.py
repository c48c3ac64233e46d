"""The options that say how to read a file. Each table of a command has a set of its own.

Few files need them, and a message then names the one to use. So only --help-files lists them.
"""

import argparse
from typing import Any

_HELP = """\
Most files need none of these options. Where one is needed, a message names it.

the command's first file:
  --sep C              the separator: a character, tab or space
  --header H           yes, no or the header's line number
  --columns A,B        the columns in the order of their roles, by name or by number from 1;
                       or some of them by role, as in confidence=llm_confidence
  --worksheet NAME     in a workbook of several
  --weight NAME        the column or attribute with the edges' weights, or none
  --missing-id WORD    an id that stands for no vertex; it may be repeated, and '' keeps every
                       other word as it is
  --symmetrize HOW     how the two directions of an edge combine: auto, sum or max

every file:
  --encoding NAME      such as cp1252 (default: UTF-8)
  --missing WORD       a word that stands for a blank label; it may be repeated, and '' keeps
                       every other word as it is

any other table, by its name, as in --labels-sep, --known-header or --nodes-columns:
  --NAME-sep, --NAME-header, --NAME-columns, --NAME-worksheet, --NAME-encoding
  --NAME-base 0|1      the number that labels give to the first row of a matrix"""


class _HelpOnFiles(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: Any) -> None:
        print(_HELP)
        parser.exit()


def add_edges(command: argparse.ArgumentParser, *, takes_tables: bool = True) -> None:
    command.add_argument(
        "edges",
        help="a table of source, target and perhaps weight, or a folder of such; - for standard "
        "input; or a .mtx, .npz, .cbg, GraphML, GML, GEXF, Pajek, METIS or DIMACS file",
    )
    if takes_tables:
        command.add_argument(
            "--table",
            action="store_true",
            help="the first file has a row for each item, and no edges",
        )
    command.add_argument(
        "--nodes", metavar="FILE", help="a table of all vertices, whose columns are carried over"
    )
    add_edge_options(command)
    add_table_options(command, "nodes")


def add_edge_options(command: argparse.ArgumentParser) -> None:
    _add_shared(command)
    _add_layout(command, [""])
    _add(command, "--weight", type=_weight)
    _add(command, "--missing-id", action="append")
    _add(command, "--symmetrize", choices=["auto", "sum", "max"], default="auto")


def add_table_options(command: argparse.ArgumentParser, name: str) -> None:
    """--NAME-columns and its like, for the files in the argument of that name."""
    _add_shared(command)
    # With no edges to read, the short names serve the predictions.
    is_first = name == "predictions" and command.get_default("columns") is None
    _add_layout(command, [f"{name}-", ""] if is_first else [f"{name}-"])
    _add(command, f"--{name}-encoding")
    if name != "nodes":
        _add(command, f"--{name}-base", type=int, choices=[0, 1])


def _add_shared(command: argparse.ArgumentParser) -> None:
    if command.get_default("missing") is None:
        help = "show the options for reading files, and exit"
        command.add_argument("--help-files", action=_HelpOnFiles, nargs=0, help=help)
        _add(command, "--encoding")
        _add(command, "--missing", action="append", default=[])


def _add_layout(command: argparse.ArgumentParser, prefixes: list[str]) -> None:
    parsers = {"sep": _separator, "header": _header, "columns": _columns, "worksheet": str}
    for option, parse in parsers.items():
        flags = (f"--{prefix}{option}" for prefix in prefixes)
        _add(command, *flags, type=parse, default=() if option == "columns" else None)


def _add(command: argparse.ArgumentParser, *flags: str, **keywords: Any) -> None:
    command.add_argument(*flags, help=argparse.SUPPRESS, **keywords)


def _columns(text: str) -> list[str] | dict[str, str | None]:
    pairs = [word.partition("=") for word in text.split(",")]
    if all(sign for _, sign, _ in pairs):
        return {role.strip(): column or None for role, _, column in pairs}
    return text.split(",")


def _weight(text: str) -> str | bool:
    return False if text.lower() == "none" else text


def _separator(text: str) -> str:
    return {"tab": "\t", "\\t": "\t", "space": " "}.get(text.lower(), text)


def _header(text: str) -> bool | int:
    answers = {"yes": True, "true": True, "no": False, "false": False}
    if text.lower() not in answers and not text.isdecimal():
        raise argparse.ArgumentTypeError(f"expected yes, no or a line number, not {text!r}")
    return answers[text.lower()] if text.lower() in answers else int(text)
