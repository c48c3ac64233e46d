"""Time cutbound beside its peers. With --publish, write the figures into the manual and README.

Each job runs in a fresh process, as what one does to the allocator would change another's times.
Whole runs of a job are kept in build/speed, and --publish writes all that are there.
"""

import os

# Every contender gets one thread, and the libraries read this as they load.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import json
import platform
import re
import statistics
from argparse import Namespace
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict
from functools import partial
from importlib.metadata import version
from multiprocessing import get_context
from pathlib import Path

import all_pairs
import certificates
import forests
import global_cut
import learners
import many_labels
import max_flow
import min_cut
import multiway
import neighbors
import r_max
import reading
import standard_cuts
import threads
import two_labels
from harness import Result, arguments, figures, header, publish, row, show
from matplotlib.figure import Figure

ROOT = Path(__file__).parent.parent
KEPT = ROOT / "build/speed"
PEERS = (
    "numpy scipy PyMaxflow ortools igraph chszlablib gco-wrapper bkgco thinhpf scikit-learn "
    "scikit-network pandas faiss-cpu"
)
LARGE = 100_000  # edges or rows
JOBS = {
    "min_cut": (min_cut.results, "PyMaxflow, OR-Tools, SciPy, igraph"),
    "max_flow": (max_flow.results, "OR-Tools, SciPy"),
    "max_flow_dimacs": (max_flow.of_families, "OR-Tools, SciPy"),
    "standard_networks": (standard_cuts.families, "bkgco, thinhpf"),
    "tiny_grids": (standard_cuts.tiny_grids, "bkgco"),
    "two_labels": (two_labels.results, "PyMaxflow"),
    "many_labels": (many_labels.noisy_pictures, "gco"),
    "stereo": (many_labels.stereo, "bkgco's expansion"),
    "stereo_swaps": (many_labels.stereo_swaps, "bkgco's swap"),
    "resolve": (two_labels.resolves, "PyMaxflow, reusing its trees"),
    "first_resolve": (partial(two_labels.resolves, n_strokes=1), "the same"),
    "resolve_prepared": (partial(two_labels.resolves, prepared=True), "the same"),
    "gomory_hu_tree": (all_pairs.results, "igraph"),
    "multiway_cut": (multiway.results, "gco"),
    "multiway_cut_real": (multiway.on_real_graphs, "gco"),
    "r_max": (r_max.results, "bisection on SciPy"),
    "r_max_scalar": (partial(r_max.results, as_scalars=True), "bisection on SciPy"),
    "contract": (forests.contraction, "SciPy's spanning tree"),
    "certify": (certificates.holdout, "LabelSpreading"),
    "certify_tree": (certificates.tree, "Paris"),
    "spectral": (learners.results, "SciPy's eigsh"),
    "harmonic": (partial(learners.results, learner="harmonic"), "SciPy's cg"),
    "online": (forests.online, "8 of SciPy's spanning trees"),
    "online_steps": (forests.online_steps, "our batch `run`"),
    "read_graph": (reading.results, "pandas, ids as text"),
    "read_graph_typed": (partial(reading.results, as_text=False), "pandas, default types"),
    "knn_graph": (neighbors.results, "Faiss's NN-descent"),
    "threads": (threads.results, "ourselves on one thread"),
    "threads_one_cut": (threads.one_cut, "ourselves on one thread"),
    "global_min_cut": (global_cut.results, "VieCut, igraph"),
}
# The README's rows: the call, and the work that it does.
HEADLINES = {
    "certify": ("`certify`", "Social and nearest-neighbour graphs, and grids"),
    "min_cut": ("`min_cut`", "The same, with 1% or 10% of the vertices as terminals"),
    "multiway_cut_real": ("`multiway_cut`", "Real graphs, with 3% or 10% labelled"),
    "global_min_cut": ("`global_min_cut`", "Their largest components and cores"),
    "standard_networks": (
        "`Network`, `min_cut`, `minimize_energy`, C",
        "Photographs, volumes, surfaces, open pits, stereo and closures",
    ),
    "tiny_grids": ("`Network`, C", "Grids of 16 to 1,600 vertices"),
    "stereo": ("`minimize_energy`", "Stereo with 16 to 64 labels"),
    "many_labels": ("`minimize_energy`", "Noisy pictures with 4 to 32 labels"),
}
# These jobs also have small inputs, which the README leaves to the manual.
_LARGE_ONLY = ("certify", "min_cut", "global_min_cut")
# What the README calls the inputs on which we lose, by their family or else by their job.
KINDS = {
    "photograph": "photographs",
    "strokes": "photographs",
    "volume": "noisy volumes",
    "surface": "surfaces in volumes",
    "open pit": "open pits",
    "stereo": "stereo pairs",
    "projects": "closure problems",
    "tiny_grids": "tiny grids",
    "many_labels": "noisy pictures",
    "first_resolve": "first changes to a solved `Network`",
}


def lost_families(rows: list[Result]) -> dict[str, float]:
    """The least ratio of each family in which we lose. An input's name begins with its family."""
    families: dict[str, float] = {}
    for result in sorted(rows, key=lambda result: result.ratio):
        if result.ratio < 1:
            families.setdefault(result.name.partition(", ")[0], result.ratio)
    return families


def summary(results: dict[str, list[Result]]) -> str:
    lines, losses = [header("Job", "Against the fastest of", "Large", "Small")], []
    for job, rows in results.items():
        large, small = ([r for r in rows if (r.size > LARGE) == is_large] for is_large in (1, 0))
        lines.append(row(f"`{job}`", JOBS[job][1], figures(large), figures(small)))
        lost = [f"{name} ({ratio:.2f})" for name, ratio in lost_families(rows).items()]
        if lost and job != "online_steps":
            count = sum(result.ratio < 1 for result in rows)
            losses.append(f"- `{job}`, on {count} of {len(rows)} inputs: {', '.join(lost[:4])}.")
    lines += ["", header("Job", "Our energy over the peer's, on average", "At worst")]
    for job, rows in results.items():
        if surpluses := [result.surplus for result in rows if result.surplus is not None]:
            lines.append(
                row(f"`{job}`", f"{statistics.mean(surpluses):+.2%}", f"{max(surpluses):+.2%}")
            )
    opening = (
        "cutbound loses on some inputs. These are the worst families, with their least ratios:"
    )
    lines += ["", opening, "", *(losses or ["- None."]), ""]
    versions = ", ".join(f"{name} {version(name)}" for name in PEERS.split())
    return "\n".join([*lines, f"Machine: {machine()}. Versions: {versions}."])


def machine() -> str:
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    processor = model[1] if model else platform.processor()
    system = f"{platform.system()}, Python {platform.python_version()}"
    return f"{processor}, {os.cpu_count()} cores, {system}"


def chart(results: dict[str, list[Result]]) -> Figure:
    figure = Figure(figsize=(8, 7.5), layout="constrained")
    ax = figure.add_subplot(
        xscale="log", xlabel="Times as fast as the fastest peer; a dot is an input"
    )
    for job, rows in reversed(results.items()):
        if not job.startswith(("online_steps", "threads")):
            ax.plot(
                [result.ratio for result in rows], [job] * len(rows), "o", alpha=0.4, color="C0"
            )
    ax.axvline(1, color="black", linewidth=1)
    return figure


def headlines(results: dict[str, list[Result]]) -> str:
    lines = [header("Call", "Work", "Against the fastest of", "Times as fast", "At worst")]
    shown = {
        job: [r for r in results[job] if r.size > LARGE or job not in _LARGE_ONLY]
        for job in [*HEADLINES, "first_resolve"]
        if job in results
    }
    for job in filter(shown.__contains__, HEADLINES):
        ratios = [result.ratio for result in shown[job]]
        mean, least = statistics.geometric_mean(ratios), min(ratios)
        cells = (f"{x:.{1 if x < 10 else 0}f}" for x in (mean, least))
        lines.append(row(*HEADLINES[job], JOBS[job][1], *cells))
    return "\n".join([*lines, "", where_we_lose(shown)])


def where_we_lose(results: dict[str, list[Result]]) -> str:
    kinds = dict.fromkeys(
        KINDS.get(family) or KINDS.get(job, f"graphs in `{job}`")
        for job, rows in results.items()
        for family in lost_families(rows)
    )
    if not kinds:
        return "cutbound is the fastest on every one of these inputs."
    *others, last = kinds
    listed = f"{', '.join(others)} and {last}" if others else last
    return f"A peer is faster on some {listed}."


def run_job(job: str, options: Namespace) -> list[Result]:
    print(f"## {job}\n")
    return show(JOBS[job][0](options))


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--jobs", nargs="*", choices=JOBS, default=list(JOBS))
    parser.add_argument("--publish", action="store_true")
    options = parser.parse_args()
    KEPT.mkdir(parents=True, exist_ok=True)
    results = {}
    for job in options.jobs:
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            results[job] = process.submit(run_job, job, options).result()
        if not options.only:
            (KEPT / f"{job}.json").write_text(json.dumps(list(map(asdict, results[job]))))
    if options.publish:
        files = {job: KEPT / f"{job}.json" for job in JOBS}
        kept = {job: json.loads(file.read_text()) for job, file in files.items() if file.exists()}
        results = {job: [Result(**fields) for fields in rows] for job, rows in kept.items()}
        publish("docs/benchmarks.md", "speed", summary(results))
        publish("README.md", "speed", headlines(results))
        chart(results).savefig(ROOT / "docs/speed.png", dpi=100)
    print(summary({job: rows for job, rows in results.items() if rows}))


if __name__ == "__main__":
    main()
