"""Timing and tables, shared by all benchmarks."""

import argparse
import gc
import statistics
import sys
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# A contender that has used this long on one input gets no further turns.
SECONDS_PER_CONTENDER = 0.5
MOST_TURNS = 15


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--graphs", type=Path, help="a folder of labelled .npz graphs to add")
    parser.add_argument("--largest", type=int, default=10**5, help="vertices of generated graphs")
    parser.add_argument("--largest-flow", type=int, default=10**6, help="the same, for s-t cuts")
    parser.add_argument("--only", default="", help="run the inputs whose name holds this text")
    parser.add_argument("--seed", type=int, default=0)
    return parser


def race(
    contenders: dict[str, Callable[[], Any]],
    turns: int = MOST_TURNS,
    seconds: float = SECONDS_PER_CONTENDER,
) -> tuple[dict[str, float], dict[str, Any]]:
    """Each contender's best time in seconds, taking turns, and its answer."""
    times: dict[str, list[float]] = {name: [] for name in contenders}
    answers = {}
    for _ in range(turns):
        for name, run in contenders.items():
            if sum(times[name]) < seconds:
                gc.disable()
                start = time.perf_counter()
                answers[name] = run()
                times[name].append(time.perf_counter() - start)
                gc.enable()
    return {name: min(own) for name, own in times.items()}, answers


@dataclass(frozen=True)
class Result:
    """The seconds of each contender on one input. Ours come first."""

    name: str
    size: int  # edges, or whatever the job counts
    times: dict[str, float]
    note: str = ""
    surplus: float | None = None  # of our energy over the peer's, where the answers may differ

    @property
    def ratio(self) -> float:
        ours, *peers = self.times.values()
        return min(peers) / ours


def row(*cells: object) -> str:
    return "| " + " | ".join(map(str, cells)) + " |"


def header(*names: str) -> str:
    return row(*names) + "\n|---" + "|--:" * (len(names) - 1) + "|"


def figures(rows: list[Result]) -> str:
    """The geometric mean and the least of the ratios, and their number."""
    if not rows:
        return ""
    ratios = [result.ratio for result in rows]
    mean, least = statistics.geometric_mean(ratios), min(ratios)
    return " / ".join(f"{x:,.{2 if x < 10 else 0}f}" for x in (mean, least)) + f" ({len(rows)})"


def show(results: Iterable[Result]) -> list[Result]:
    """Print each result as it comes, and then the geometric mean of the ratios."""
    print(header("Input", "Size", "Milliseconds", "Ratio"))
    done = []
    for result in results:
        times = ", ".join(f"{name} {1e3 * time:,.3f}" for name, time in result.times.items())
        print(row(result.name, f"{result.size:,}", times, f"{result.ratio:,.2f}"), result.note)
        sys.stdout.flush()
        done.append(result)
    if done:
        print(f"\nGeometric mean: {statistics.geometric_mean(r.ratio for r in done):,.2f}\n")
    return done


def publish(page: str, marker: str, text: str) -> None:
    """Put `text` between the two lines <!-- marker --> of a page, such as "README.md"."""
    path, line = Path(__file__).parent.parent / page, f"<!-- {marker} -->"
    before, _, after = path.read_text(encoding="utf-8").split(line)
    path.write_text(f"{before}{line}\n{text}\n{line}{after}", encoding="utf-8")
