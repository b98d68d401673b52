"""Reading time and peak memory beside pandas (CSV) and liac-arff (ARFF), the best of three fresh processes each.

python -m benchmarks.reading [--scale 1.0] [--only csv,sparse,public]
"""

import argparse
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.common import DATA, LABELS, in_fresh_process, peak_megabytes
from benchmarks.generated import write_csv, write_sparse_arff


def reader(name: str, path: Path) -> Callable[[], object]:
    import pandas as pd

    if name.startswith("pandas"):
        if name != "pandas" and hasattr(pd.options.mode, "max_threads"):  # from 3.1 on, it reads on all cores
            pd.options.mode.max_threads = 1
        return lambda: pd.read_csv(path)
    if name == "liac-arff":
        import arff

        with path.open(encoding="utf-8") as file:
            kind = arff.COO if any(line.startswith("{") for line in file) else arff.DENSE
        return lambda: arff.loads(path.read_text(encoding="utf-8"), encode_nominal=True, return_type=kind)
    from mlrule_gui import load_dataset

    return lambda: load_dataset(path, labels=LABELS if path.suffix == ".csv" else None)


def measure(name: str, path: Path) -> tuple[float, float]:
    """Seconds, and the process's peak memory in MB, which Windows does not report."""
    read = reader(name, path)
    if path.stat().st_size < 1e7:  # the first call also imports modules
        read()
    start = time.perf_counter()
    read()
    seconds = time.perf_counter() - start
    if sys.platform == "win32":
        return seconds, float("nan")
    import resource

    return seconds, peak_megabytes(resource.getrusage(resource.RUSAGE_SELF))


def compare(path: Path, *others: str) -> None:
    (ours, our_peak), *rest = (
        min(in_fresh_process(measure, name, path) for _ in range(3)) for name in ("ours", *others)
    )
    for other, (theirs, their_peak) in zip(others, rest, strict=True):
        print(
            f"| {path.name} | {ours:.3f} s, {our_peak:,.0f} MB | {other}: {theirs:.3f} s, {their_peak:,.0f} MB "
            f"| {ours / theirs:.2f} |",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1.0, help="share of the 1,000,000 and 100,000 generated rows")
    parser.add_argument("--only", default="csv,sparse,public")
    options = parser.parse_args()
    print("| File | mlrule-gui | Reference | Ratio of times |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        if "csv" in options.only:
            in_fresh_process(write_csv, path := Path(folder, "mixed.csv"), int(1_000_000 * options.scale))
            compare(path, "pandas", "pandas, one thread")
        if "sparse" in options.only:
            in_fresh_process(write_sparse_arff, path := Path(folder, "sparse.arff"), int(100_000 * options.scale))
            compare(path, "liac-arff")
    if "public" in options.only:
        for path in sorted(DATA.glob("*/*-train.arff")):
            compare(path, "liac-arff")


if __name__ == "__main__":
    main()
