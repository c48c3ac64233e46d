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
from .plan import Plan, Setting
from .results_file import read_rows
from .summary import Evaluation


def evaluate(
    graphs: Any = None,
    *,
    trials: int = 10,
    learners: Learner | Iterable[Learner] | Mapping[str, Learner] | None = None,
    features: Any = None,
    methods: Iterable[str] = ("holdout",),
    shares: float | Iterable[float] = (0.1,),
    online: Iterable[str] = (),
    delta: float = 0.05,
    output: PathLike | None = None,
    rng: Seed = 0,
    n_jobs: int | None = None,
    scheduler: Any = None,
    progress: bool | None = None,
) -> Evaluation:
    """Hide most labels of fully labelled graphs, certify, and compare each bound with the truth.

    Every graph, method, learner and share is run `trials` times. Within a trial, all methods and
    learners get the same labelled sample. A trial that raises is recorded, and the rest go on.

    Parameters
    ----------
    graphs
        A ``.npz`` file with labels, a tuple of an edge table and a label table, a generator such
        as ``"power_law:n=10000,n_classes=4"`` or a tuple of a graph and its true classes. Or a
        list of these, or a dict of them by name. With None, nothing is run, and the file
        `output` is summarised as it is, whichever release wrote it.
    trials, delta
        The runs of each setting, and the chance that a bound may fail.
    learners
        As for `predict`, in a list or in a dict by name. The default is each method's own. The
        "tree" method always uses its own.
    features
        As for `predict`, or the path of a ``.npy`` or ``.npz`` file; for several graphs, a dict
        of these by name. True reads them from each graph's own archive. They go to the learners
        that can use them.
    methods, shares
        The methods of `certify`, or "campaign" to let a `Campaign` choose the vertices; and the
        shares of the vertices to label.
    online
        Methods of `OnlinePredictor`. In a trial, each meets every vertex, in random order.
    output
        A CSV file that gets each row as it finishes. Trials that it already has are not run
        again. Of its settings, only `trials` may change.
    n_jobs
        The worker processes on this machine, each with one thread. With 1, the trials run in
        this process.
    scheduler
        The address of a Dask scheduler, or a ``distributed.Client``, to run on instead.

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
    if graphs is None:
        return _summarised(output)
    n_workers = thread_count(n_jobs)
    with reporting("Reading", progress):
        plan = Plan.of(graphs, trials, learners, features, methods, shares, online, delta, rng)
        with open_journal(plan, output) as journal:
            missing = journal.missing()
            stage("Evaluating", len(plan))
            advance(len(plan) - len(missing))
            if scheduler is None or not missing:
                rows = rows_from_this_machine(plan, missing, n_workers)
            else:
                from .cluster import rows_from_cluster

                rows = rows_from_cluster(plan, missing, scheduler)
            with closing(rows), keeping_fingerprint(plan.own_parts, plan.own_digest):
                for row in rows:
                    journal.add(row)
                    advance()
    return Evaluation._of([journal.rows[index] for index in range(len(plan))])


def _summarised(output: PathLike | None) -> Evaluation:
    if output is None:
        raise InputError("Give graphs to run a suite, or pass output= to summarise its results.")
    with open(output, "rb") as file:
        rows, _ = read_rows(file)
    if not rows:
        raise InputError(f"{output} has no trials yet. Give graphs to run some.")
    return Evaluation._of(sorted(rows.values(), key=lambda row: (*Setting.of(row), row["trial"])))
