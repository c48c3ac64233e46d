"""The parser of all commands. It imports nothing heavy, so that help is instant."""

import argparse
from typing import Any, NoReturn

from .. import __version__
from .commands import audit, bound, certify, convert, cut, demo, evaluate, next, online, sample

_COMMANDS = demo, next, sample, certify, audit, convert, cut, bound, online, evaluate


class _Parser(argparse.ArgumentParser):
    def __init__(self, **keywords: Any) -> None:
        super().__init__(**keywords)
        self.register("action", None, _Keep)
        self.set_defaults(positionals=[])

    def add_argument(self, *names: str, **keywords: Any) -> argparse.Action:
        action = super().add_argument(*names, **keywords)
        if not action.option_strings:
            # A message must not call these --edges or --labels.
            self.get_default("positionals").append(action.dest)
        return action

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"cutbound: {message}. See {self.prog} --help.\n")


class _Keep(argparse.Action):
    """A repeated option loses no file: lists add up, and a single file may be named once."""

    def __call__(self, parser: Any, options: Any, values: Any, flag: str | None = None) -> None:
        earlier = getattr(options, self.dest)
        if flag and earlier is not self.default:
            if self.nargs in ("+", "*"):
                values = earlier + values
            elif self.metavar in ("FILE", "OUT", "SHEET") and earlier != values:
                parser.error(f"{flag} takes one file, but was given {earlier} and {values}")
        setattr(options, self.dest, values)


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="cutbound",
        description="Label a table or a graph with few human labels, and certify how many of the "
        "labels can be wrong. To see it work, run: cutbound demo",
        epilog="cutbound COMMAND --help shows an example and the options of one command.",
    )
    parser.add_argument("--version", action="version", version=f"cutbound {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", title="commands")
    for command in _COMMANDS:
        command.add_to(commands).set_defaults(run=command.run)
    return parser
