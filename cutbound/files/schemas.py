"""The roles in each kind of table, and the names that people give their columns."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from ..graph.attributes import WEIGHT_WORDS

_UNIT = re.compile(r"\([^()]*+\)|\[[^\[\]]*+\]")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]++|\d++")
# A column such as label_source speaks of the label, and does not hold it.
_ABOUT = {
    *("at", "by", "comment", "confidence", "date", "note", "notes", "prob", "probability"),
    *("score", "set", "source", "time"),
}


class Role(NamedTuple):
    """A column is named for it by one of the `names`, or by a name that ends in one of the `words`.

    A name that merely holds one of those words, or of the `hints`, makes it a rival.
    """

    names: str
    words: str = ""
    hints: str = ""

    def is_named_by(self, name: str) -> bool:
        last = _words(name)[-1:] if self.words else []
        return plain(name) in self.names.split() or any(w in self.words.split() for w in last)

    def could_be(self, name: str) -> bool:
        words = set(_words(name) if self.words else ())
        is_hinted = words.intersection(f"{self.words} {self.hints}".split()) and not words & _ABOUT
        return bool(is_hinted) or plain(name) in self.names.split()


class Schema(NamedTuple):
    """What a table's columns mean. `columns=` names them in this order."""

    row: str
    roles: dict[str, Role]
    n_required: int = 2
    n_unnamed: int = 2  # the most columns that are taken in order
    own_headers: tuple[tuple[str, ...], ...] = ()

    def knows(self, name: str) -> bool:
        return any(plain(name) in role.names.split() for role in self.roles.values())


NODE = Role("node vertex nodeid vertexid nodes id", "node vertex id")
_LABEL = Role(
    "label class labels category prediction target truth groundtruth ytrue ypred",
    "label labels class category prediction",
    "predicted pred guess truth true gold actual reviewed corrected annotation",
)
EDGES = Schema(
    "an edge",
    {
        "source": Role("source src from sourceid sourcenode fromid fromnode fromnodeid node1 id1"),
        "target": Role(
            "target dst dest destination to targetid targetnode toid tonode tonodeid node2 id2"
        ),
        "weight": Role(" ".join(WEIGHT_WORDS)),
    },
    n_unnamed=3,
)
NODES = Schema("a vertex", {"node": NODE}, n_required=1, n_unnamed=1)
LABELS = Schema("a label", {"node": NODE, "label": _LABEL})
PREDICTED_LABELS = LABELS._replace(row="a prediction")
PREDICTIONS = Schema(
    "a prediction", LABELS.roles | {name: Role(name) for name in ("given", "confidence", "skipped")}
)


def plain(name: str) -> str:
    """A column's name without letter case, punctuation or a unit in brackets."""
    return re.sub(r"[\W_]", "", _UNIT.sub("", name.casefold()))


def is_sheet(names: Iterable[str]) -> bool:
    return {"node", "label", "draw"} <= set(map(plain, names))


def _words(name: str) -> list[str]:
    return [word.casefold() for word in _WORD.findall(_UNIT.sub("", name))]
