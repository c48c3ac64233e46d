"""The online predictor: ids and classes outside, one engine inside."""

from typing import Any

import numpy as np

from .._checks import one_of, whole_number
from .._progress import advance, reporting, stage
from .._random import Streams
from .._threads import thread_count
from .._typing import Array, GraphLike, LabelsLike, Seed
from ..errors import InputError
from ..graph.container import Graph, as_finite_graph
from ..graph.values import first_turns, is_missing, plain
from ..labels.forms import rows_of
from ..trees.forests import as_forest
from .baselines import NeighborVote, Projection
from .engine import NO_ANSWER, Engine
from .router import Routed
from .spines import Spines, committee_places, rooted_forest, tempered_distances

METHODS = ("committee", "router", "wta", "perceptron", "pounce", "neighbors")
_MOST_TREES = 1000
_PICKLE_VERSION = 1


class OnlinePredictor:
    """Answers for each vertex as it arrives, then learns its class.

    The bounds hold for every order and every labeling. Use one predictor from one thread at a time.

    Parameters
    ----------
    method
        "committee" votes among `n_trees` routers and the revealed neighbours. "router" follows
        one `TreeRouter`, and "wta" does so with lengths from the weights. "perceptron", "pounce"
        and "neighbors" are baselines for small graphs. Or any router: an object whose
        ``route(v)`` returns a path of ids from v to an earlier request, or None. If it also has
        ``target(v)``, as `TreeRouter` does, `predict` leaves it unchanged.
    tree
        As for `TreeRouter`. The default is "random", or "maximum" for "wta".
    n_trees
        The size of the committee.

    Attributes
    ----------
    mistakes, n_answered
        The wrong answers, and all answers. A component's first vertex gets none.

    Examples
    --------
    >>> predictor = OnlinePredictor(Graph.from_edges([0, 1], [1, 2]), rng=0)
    >>> predictor.reveal(0, "a")
    >>> predictor.predict(1)
    'a'
    >>> predictor.reveal(1, "b")
    >>> predictor.mistakes, predictor.mistake_bound
    (1, 1)
    """

    def __init__(
        self,
        graph: GraphLike,
        *,
        method: Any = "committee",
        tree: str | GraphLike | None = None,
        n_trees: int = 31,
        rng: Seed = None,
        n_jobs: int | None = None,
        progress: bool | None = None,
    ) -> None:
        graph, streams, n_threads = as_finite_graph(graph), Streams(rng), thread_count(n_jobs)
        whole_number("n_trees", n_trees, least=1, most=_MOST_TREES)
        if not graph.n:
            raise InputError("The graph has no vertices.")
        usual_tree = "maximum" if method == "wta" else "random"
        kind = as_forest(graph, usual_tree if tree is None else tree)
        if not hasattr(method, "route"):
            one_of("method", method, METHODS)
        places = distances = None
        with reporting("Growing trees", progress):
            if method == "committee":
                places = committee_places(graph, kind, n_trees, streams, n_threads)
            elif method in ("router", "wta"):
                forest = rooted_forest(graph, kind, streams.of("forest"))
                places = forest.places[:, None] + 1
                distances = tempered_distances(forest) if method == "wta" else None
            self._set_up(graph, method, places, distances)

    def _set_up(
        self, graph: Graph, method: Any, places: Array | None, distances: Array | None
    ) -> None:
        self.graph, self.method, self._places, self._distances = graph, method, places, distances
        self.mistakes = self.n_answered = self._n_revealed = 0
        self._classes: list[Any] = []
        self._code_of: dict[Any, int] = {}
        self._codes, self._history = np.full(graph.n, -1, np.int32), np.empty(graph.n, np.int32)
        # A memoryview reads and writes one item twice as fast as an array does.
        self._code_at, self._revealed = self._codes.data, self._history.data
        self._engine: Engine | Spines
        if places is not None:
            self._engine = Spines(graph, places, distances, method == "committee")
        elif not isinstance(method, str):
            self._engine = Routed(graph, method, self._codes)
        elif method == "neighbors":
            self._engine = NeighborVote(graph)
        else:
            self._engine = Projection(graph, moves_anchor=method == "pounce")

    def predict(self, vertex: Any) -> Any:
        """The class of `vertex`, or None if nothing in its component is known. Changes nothing."""
        position = self.graph.position(vertex)
        code = self._code_at[position]
        if code < 0:
            code = self._engine.predict(position)
        return None if code < 0 else self._classes[code]

    def reveal(self, vertex: Any, label: Any) -> None:
        """Learn the class of `vertex`. A wrong answer counts, whether or not it was asked for."""
        position = self.graph.position(vertex)
        if type(label) not in (int, str):
            label = plain(label)
        code = self._code_of.get(label, len(self._classes))
        if self._code_at[position] >= 0:
            if self._code_at[position] != code:
                raise self._conflict(position, label)
            return
        is_new = code == len(self._classes)
        if is_new and is_missing(np.fromiter([label], object))[0]:
            raise InputError(f"{label!r} is no class. Reveal only the labels that you know.")
        answer = self._engine.reveal(position, code)
        if is_new:
            self._add_class(label.item() if isinstance(label, np.generic) else label)
        self._code_at[position], self._revealed[self._n_revealed] = code, position
        self._n_revealed += 1
        if answer != NO_ANSWER:
            self.n_answered += 1
            self.mistakes += answer != code

    def run(self, order: Any, labels: LabelsLike, *, progress: bool | None = None) -> Array:
        """Predict and reveal each vertex of `order`. Returns the answers, with None for none.

        `labels` is a mapping, or one class per vertex of the graph; here -1 is a class.
        """
        positions = self.graph.positions(order)
        given = rows_of(self.graph, labels, has_marks=False).answered
        places = given.per_vertex(self.graph.n)[positions]
        if (places < 0).any():
            vertex = self.graph.ids.item(positions[places.argmin()])
            raise InputError(f"has no class for vertex {vertex!r}.", argument="labels")

        # Classes are coded in the order in which they are first revealed.
        classes, code_of = given.classes.tolist(), dict(self._code_of)
        code_at_place = np.zeros(len(classes), np.int32)
        for place in places[first_turns(places, len(classes))].tolist():
            code_at_place[place] = code_of.setdefault(classes[place], len(code_of))
        codes, earlier = code_at_place[places], self._codes[positions]
        if (conflicts := (earlier >= 0) & (earlier != codes)).any():
            raise self._conflict(positions[conflicts.argmax()], classes[places[conflicts.argmax()]])

        turns = first_turns(positions, self.graph.n)
        turns = turns[earlier[turns] < 0]
        with reporting("Predicting", progress):
            codes[turns] = self._replay(
                positions[turns].astype(np.int32), codes[turns], list(code_of)
            )
        return np.fromiter([*self._classes, None], object)[codes]

    @property
    def mistake_bound(self) -> int | None:
        """The most mistakes that the method's theorem allows, given the labels revealed so far.

        None for "neighbors", and for a router that does not report its `congestion`.
        """
        bound = self._engine.bound(self._codes)
        return None if bound is None else int(min(bound * (1 + 1e-12), self.n_answered))

    def _replay(self, order: Array, codes: Array, classes: list[Any]) -> Array:
        answers, size = np.empty_like(codes), self._engine.batch
        stage("Predicting", len(order))
        for part in (slice(first, first + size) for first in range(0, len(order), size)):
            self._engine.run(order[part], codes[part], answers[part])
            self._record(order[part], codes[part], answers[part], classes)
            advance(size)
        return answers

    def _record(self, order: Array, codes: Array, answers: Array, classes: list[Any]) -> None:
        for label in classes[len(self._classes) : codes.max(initial=-1) + 1]:
            self._add_class(label)
        self._codes[order] = codes
        self._history[self._n_revealed : self._n_revealed + len(order)] = order
        self._n_revealed += len(order)
        self.n_answered += int(np.count_nonzero(answers != NO_ANSWER))
        self.mistakes += int(np.count_nonzero((answers != NO_ANSWER) & (answers != codes)))

    def _add_class(self, label: Any) -> None:
        self._code_of[label] = len(self._classes)
        self._classes.append(label)

    def _conflict(self, position: Any, label: Any) -> InputError:
        return InputError(
            f"Vertex {self.graph.ids.item(position)!r} was revealed as "
            f"{self._classes[self._codes[position]]!r}, so it cannot be {label!r}."
        )

    def __repr__(self) -> str:
        return f"OnlinePredictor({self.method!r}, {self.mistakes:,} of {self.n_answered:,} wrong)"

    def __getstate__(self) -> dict[str, Any]:
        """The spines and the history. A user's router keeps its own state."""
        history, engine = self._history[: self._n_revealed], self._engine
        state = {"graph": self.graph, "method": self.method, "classes": self._classes}
        state |= {"places": self._places, "distances": self._distances}
        state |= {"version": _PICKLE_VERSION, "order": history, "codes": self._codes[history]}
        if isinstance(engine, Routed):
            state["routed"] = engine.pending, engine.was_passed_on, self.mistakes, self.n_answered
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state["version"] > _PICKLE_VERSION:
            raise InputError("This predictor was pickled by a later release. Upgrade cutbound.")
        self._set_up(state["graph"], state["method"], state["places"], state["distances"])
        order, codes, engine = state["order"], state["codes"], self._engine
        if isinstance(engine, Routed):
            self._record(order, codes, codes, state["classes"])
            engine.pending, engine.was_passed_on, self.mistakes, self.n_answered = state["routed"]
        else:
            self._replay(order, codes, state["classes"])
