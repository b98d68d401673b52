"""What the benchmarks share: the Mulan sets, and a way to time."""

import os
import time
from collections.abc import Callable
from pathlib import Path

from mlrule_gui.data.dataset import Dataset
from mlrule_gui.data.load import load_dataset

DATA = Path(os.environ.get("MLRULE_DATA", Path(__file__).resolve().parents[2] / "shared" / "data"))
"""Holds NAME/NAME-train.arff, NAME/NAME-test.arff and NAME/NAME.xml for each set."""

THESIS_SETS = ("emotions", "birds", "genbase", "medical", "scene")


def load(name: str, part: str, folder: Path = DATA, **reading: object) -> Dataset:
    return load_dataset(folder / name / f"{name}-{part}.arff", **reading)


def seconds(job: Callable[[], object], repeats: int = 3) -> float:
    """The shortest of some runs."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)
