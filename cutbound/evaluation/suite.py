"""Run a suite."""

from collections.abc import Iterable, Mapping
from contextlib import closing
from typing import Any

from .._progress import advance, reporting, stage
from .._threads import thread_count
from .._typing import PathLike, Seed
from ..errors import InputError
from ..learners.training import Learner
from .fingerprint import keeping_fingerprint
from .journal import open_journal
from .local import rows_from_this_machine
from .plan import Choice, Plan
from .results_file import read_rows
from .settings import Setting
from .summary import Evaluation, summarised


def evaluate(
    graphs: Any = None,
    *,
    trials: int | None = None,
    learners: Learner | Iterable[Learner] | Mapping[str, Learner] | None = None,
    features: Any = None,
    machine_labels: Any = None,
    truth: str | None = None,
    methods: Iterable[str] | None = None,
    shares: float | Iterable[float] | None = None,
    max_error: float | Iterable[float] | None = None,
    focus: Any = None,
    min_recall: float | Iterable[float] | None = None,
    online: Iterable[str] = (),
    delta: float = 0.05,
    output: PathLike | None = None,
    rng: Seed = 0,
    n_jobs: int | None = None,
    client: Any = None,
    progress: bool | None = None,
) -> Evaluation:
    """Hide most labels of fully labelled graphs, certify, and compare each bound with the truth.

    Every graph, method, learner and share or goal is run `trials` times. Within a trial, all
    methods and learners get the same labelled sample. A trial that raises is recorded, and the rest
    go on.

    Parameters
    ----------
    graphs
        A ``.npz`` file with labels, a tuple of an edge table and a label table, a generator such
        as ``"power_law:n=10000,n_classes=4"`` or a tuple of a graph and its true classes. Or a
        list of these, or a dict of them by name. With None, nothing is run, and the file
        `output` is summarised, whichever release wrote it. Any trials, learners, methods, shares
        or goals that you give then choose among its rows.
    trials, delta
        The runs of each setting, 10 by default, and the chance that a bound may fail.
    learners
        As for `predict`, in a list or in a dict by name. The default is each method's own. The
        "tree" method always uses its own.
    features, machine_labels
        As for `predict`; for several graphs, they may be a dict of these by name. `features` may
        also be the path of a ``.npy`` or ``.npz`` file, or True for those in each graph's own
        archive. Both go to the learners that can use them.
    truth
        The column of the true classes, for graphs that are tables of items, as files or frames.
    methods, shares
        The methods of `certify`, or "campaign" to let a `Campaign` choose the vertices; and the
        shares of the vertices to label. The defaults are "holdout" and 0.1, unless there are goals.
    max_error, focus, min_recall
        Goals, as for `Campaign`: one rate or several. Each trial labels until its goal is proved.
        For several graphs, `focus` may be a dict by name.
    online
        Methods of `OnlinePredictor`. In a trial, each meets every vertex, in random order.
    output
        A CSV file that gets each row as it finishes. Trials that it already has are not run
        again. Of its settings, only `trials` may change.
    n_jobs
        The worker processes on this machine, each with one thread. With 1, the trials run in
        this process.
    client
        A Dask ``Client``, or a scheduler's address, to run on instead.

    Returns
    -------
    Evaluation
        A row for each trial in `rows`, and a line for each setting in `summary`.

    Examples
    --------
    >>> result = evaluate("planted_partition:n=2000", trials=3, methods=["holdout", "tree"])
    >>> result
    Evaluation(6 trials of 2 settings, 0 crashed)
    >>> [line["failures"] for line in result.summary]
    [0, 0]
    """
    choice = Choice(trials, learners, methods, shares, online, max_error, min_recall)
    if graphs is None:
        return _from_file(output, choice)
    n_workers = thread_count(n_jobs)
    with reporting("Reading", progress):
        plan = Plan.of(
            graphs,
            choice,
            truth=truth,
            features=features,
            machine_labels=machine_labels,
            focus=focus,
            delta=delta,
            rng=rng,
        )
        with open_journal(plan, output) as journal:
            missing = journal.missing()
            stage("Evaluating", len(plan))
            n_reused = len(plan) - len(missing)
            advance(n_reused)
            if client is None or not missing:
                rows = rows_from_this_machine(plan, missing, n_workers)
            else:
                from .cluster import rows_from_cluster

                rows = rows_from_cluster(plan, missing, client)
            with closing(rows), keeping_fingerprint(plan.own_parts, plan.own_digest):
                for row in rows:
                    journal.add(row)
                    advance()
    return summarised([journal.rows[index] for index in range(len(plan))], n_reused)


def _from_file(output: PathLike | None, choice: Choice) -> Evaluation:
    if output is None:
        raise InputError("Give graphs to run a suite, or the output of one to summarise it.")
    with open(output, "rb") as file:
        rows, _ = read_rows(file)
    if not rows:
        raise InputError("It has no trials yet. Give graphs to run some.", file=output)
    chosen = choice.filtered(rows.values())
    if not chosen:
        raise InputError("None of its trials has the settings that you gave.", file=output)
    return summarised(sorted(chosen, key=lambda row: (*Setting.of(row), row["trial"])))
