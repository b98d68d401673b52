"""What the benchmarks share: the Mulan sets, and ways to measure."""

import os
import sys
import time
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import TYPE_CHECKING, Any

import mlrule_gui

if TYPE_CHECKING:
    from mlrule_gui.data.dataset import Dataset

DATA = Path(os.environ.get("MLRULE_DATA", Path(__file__).resolve().parents[2] / "shared" / "data"))
"""Holds NAME/NAME-train.arff, NAME/NAME-test.arff and NAME/NAME.xml for each set, and the folder tables."""

EIGHT = ("flags", "emotions", "birds", "genbase", "medical", "scene", "yeast", "enron")
THESIS_SETS = ("emotions", "birds", "genbase", "medical", "scene")
ONE_THREAD = {"parallel_rule_refinement": "false", "parallel_statistic_update": "false"}  # for mlrl-seco
LABELS = tuple(f"label{number}" for number in range(20))  # of the generated CSV


def load(name: str, part: str, folder: Path = DATA, **options: object) -> "Dataset":
    return mlrule_gui.load_dataset(folder / name / f"{name}-{part}.arff", **options)


def seconds(job: Callable[[], object], repeats: int = 3) -> float:
    """The shortest of some runs."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def show(first: str, digits: Mapping[str, int], rows: Mapping[str, Iterable[float]]) -> None:
    """Print a Markdown table. `digits` has the title and the decimals of each column after the first."""
    print(f"\n| {first} | {' | '.join(digits)} |\n|---|{'--:|' * len(digits)}")
    for name, values in rows.items():
        cells = (f"{value:.{count}f}" for value, count in zip(values, digits.values(), strict=True))
        print(f"| {name} | {' | '.join(cell.replace('nan', '') for cell in cells)} |", flush=True)


def in_fresh_process(function: Callable, *arguments: object) -> Any:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def peak_megabytes(usage: Any) -> float:
    """From a process's resource usage."""
    return usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
