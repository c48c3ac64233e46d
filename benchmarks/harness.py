"""Timing and tables, shared by all benchmarks."""

import argparse
import gc
import math
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

# A contender that has used this long on one input gets no further turns.
SECONDS_PER_CONTENDER = 1.5
MOST_TURNS = 15


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--graphs", type=Path, help="a folder of labelled .npz graphs to add")
    parser.add_argument("--largest", type=int, default=10**6, help="vertices of generated graphs")
    parser.add_argument("--only", default="", help="run the inputs whose name holds this text")
    parser.add_argument("--seed", type=int, default=0)
    return parser


def race(contenders: dict[str, Callable[[], Any]]) -> tuple[dict[str, float], dict[str, Any]]:
    """Each contender's best time in seconds, taking turns, and its answer."""
    times: dict[str, list[float]] = {name: [] for name in contenders}
    answers = {}
    for _ in range(MOST_TURNS):
        for name, run in contenders.items():
            if sum(times[name]) < SECONDS_PER_CONTENDER:
                gc.disable()
                start = time.perf_counter()
                answers[name] = run()
                times[name].append(time.perf_counter() - start)
                gc.enable()
    return {name: min(turns) for name, turns in times.items()}, answers


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*names: str) -> None:
    print_row(*names)
    print("|---" + "|--:" * (len(names) - 1) + "|")


def milliseconds(seconds: float) -> str:
    return "-" if math.isnan(seconds) else f"{seconds * 1e3:,.{2 if seconds < 0.1 else 0}f}"


def print_summary(ratios: dict[str, float]) -> None:
    low, high = min(ratios, key=ratios.__getitem__), max(ratios, key=ratios.__getitem__)
    print(
        f"\nGeometric mean {statistics.geometric_mean(ratios.values()):.3g} over {len(ratios)} "
        f"inputs; least {ratios[low]:.3g} ({low}), most {ratios[high]:.3g} ({high}).\n"
    )
