"""What is known before a table is opened: the roles that it has, and what its user has said."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..._checks import whole_number
from ...errors import InputError

# The columns in the order of their roles, or some roles with their columns. None is no column.
Columns = Sequence[str | int] | Mapping[str, str | int | None]

# A unit in brackets, or a type as Neo4j writes it.
_REMARK = re.compile(r"\([^()]*+\)|\[[^\[\]]*+\]|:(?:int|long|float|double)$")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]++|\d++")
# A column such as label_source speaks of the label, and does not hold it.
_ABOUT = {
    *("at", "by", "comment", "confidence", "date", "note", "notes", "prob", "probability"),
    *("score", "set", "source", "time"),
}


@dataclass(frozen=True)
class Reading:
    """What the caller has said about a file. `read_graph` explains each option."""

    sep: str | None = None
    header: bool | int | None = None
    columns: Columns = ()
    encoding: str | None = None
    worksheet: str | None = None

    def __post_init__(self) -> None:
        sep = self.sep
        if sep is not None and (not isinstance(sep, str) or len(sep) != 1 or sep in '"\r\n\0'):
            raise InputError(
                f"must be one character, such as a comma or a tab, not {sep!r}.", argument="sep"
            )
        if self.header is not None and not isinstance(self.header, bool):
            whole_number("header", self.header, least=1)

    def chosen(self, schema: "Schema", index: str | None = None) -> dict[str, str | int | None]:
        """The column that the caller has named for each role. An `index` may be left out."""
        if isinstance(self.columns, Mapping):
            chosen, is_whole = dict(self.columns), self.columns.keys() <= schema.roles.keys()
        else:
            listed = [self.columns] if isinstance(self.columns, str | int) else list(self.columns)
            if index and len(listed) == 1 and schema.required[:2] == ["node", "label"]:
                listed = [index, *listed]
            chosen = dict(zip(schema.roles, listed, strict=False))
            is_whole = not listed or schema.n_required <= len(listed) <= len(schema.roles)
        if not is_whole:
            raise InputError(
                f"names the columns for {', '.join(schema.roles)}: in that order, or by role.",
                argument="columns",
            )
        return chosen


class Role(NamedTuple):
    """What a column may hold, such as the labels, and the names by which it is known.

    A column has the role if it is called one of the `names`, or ends in one of the `words`.
    A name that merely holds one of those words, or of the `hints`, makes its column a rival.
    """

    names: str
    words: str = ""
    hints: str = ""

    def is_called(self, name: str) -> bool:
        return plain(name) in self.names.split()

    def is_named_by(self, name: str) -> bool:
        last = _words(name)[-1:] if self.words else []
        return self.is_called(name) or any(word in self.words.split() for word in last)

    def could_be(self, name: str) -> bool:
        words = set(_words(name) if self.words else ())
        is_hinted = words.intersection(f"{self.words} {self.hints}".split()) and not words & _ABOUT
        return bool(is_hinted) or self.is_named_by(name)


class Schema(NamedTuple):
    """A kind of table. One that requires no role always has a header."""

    row: str  # what a row is, for messages
    roles: dict[str, Role]
    n_required: int = 2  # of the first roles
    n_unnamed: int = 2  # the most columns that take their roles in order
    may_be_list: bool = False  # whether one column will do: of nodes, or with a label on each line
    # A table with all the names of one of these is one that cutbound wrote.
    own_headers: tuple[tuple[str, ...], ...] = ()
    check: Callable[[Any, Any], None] | None = None  # of a `Table`, before its roles are found

    @property
    def required(self) -> list[str]:
        return list(self.roles)[: self.n_required]

    def knows(self, name: str) -> bool:
        return any(role.is_called(name) for role in self.roles.values())

    def is_own(self, names: Iterable[str]) -> bool:
        return any(map(set(map(plain, names)).issuperset, self.own_headers))


NODE = Role("node vertex nodeid vertexid nodes id", "node vertex id")


def plain(name: str) -> str:
    """A column's name without letter case, punctuation or a unit in brackets."""
    return re.sub(r"[\W_]", "", _REMARK.sub("", name.casefold()))


def _words(name: str) -> list[str]:
    return [word.casefold() for word in _WORD.findall(_REMARK.sub("", name))]
