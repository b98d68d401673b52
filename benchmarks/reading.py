"""Reading time and peak memory beside pandas (CSV) and liac-arff (ARFF), each in a fresh process on one thread.

python benchmarks/reading.py [--scale 1.0] [--data ../shared/data] [--only csv,sparse,public]
"""

import argparse
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

LABELS = [f"label{number}" for number in range(20)]


def write_csv(path: Path, rows: int) -> None:
    """50 features (floats, whole numbers, categories and a date, some with gaps), an id and 20 labels."""
    import numpy as np
    import pyarrow as pa
    from pyarrow import csv

    rng = np.random.default_rng(0)
    columns = {"id": pa.array(np.arange(rows))}
    for number in range(49):
        if number % 5 < 2:
            values = rng.normal(size=rows).round(4)
        elif number % 5 == 2:
            values = rng.integers(1000, size=rows)
        elif number % 5 == 3:
            values = np.array([f"kind {code}" for code in range(12)])[rng.integers(12, size=rows)]
        else:
            values = rng.lognormal(3, 1, size=rows).round(2)
        columns[f"x{number}"] = pa.array(values, mask=rng.random(rows) < 0.03 if number % 3 == 0 else None)
    columns["day"] = pa.array(np.datetime64("2020-01-01") + rng.integers(1500, size=rows))
    columns |= {name: pa.array((rng.random(rows) < 0.2).astype(np.int8)) for name in LABELS}
    csv.write_csv(pa.table(columns), path, csv.WriteOptions(quoting_style="none"))


def write_sparse_arff(path: Path, rows: int, features: int = 20_000, labels: int = 500) -> None:
    """About 60 features and 4 labels are stored per row."""
    import numpy as np

    rng = np.random.default_rng(0)
    with path.open("w", encoding="utf-8") as file:
        file.write(f"@relation 'sparse: -C -{labels}'\n")
        file.writelines(f"@attribute x{number} numeric\n" for number in range(features))
        file.writelines(f"@attribute y{number} {{0,1}}\n" for number in range(labels))
        file.write("@data\n")
        for _ in range(rows):
            entries = [f"{place} {place % 7 + 1}" for place in np.unique(rng.integers(features, size=60))]
            entries += [f"{features + place} 1" for place in np.unique(rng.integers(labels, size=4))]
            file.write("{" + ",".join(entries) + "}\n")


def reader(name: str, path: Path) -> Callable[[], object]:
    """Imports are done here, outside the timing."""
    import pandas as pd

    if name == "pandas":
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
    start = time.perf_counter()
    read()
    seconds = time.perf_counter() - start
    if sys.platform == "win32":
        return seconds, float("nan")
    import resource

    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def in_fresh_process(function: Callable, *arguments: object) -> tuple[float, float]:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def compare(path: Path, other: str) -> None:
    (ours, our_peak), (theirs, their_peak) = (in_fresh_process(measure, name, path) for name in ("ours", other))
    print(
        f"| {path.name} | {ours:.2f} s, {our_peak:,.0f} MB | {other}: {theirs:.2f} s, {their_peak:,.0f} MB "
        f"| {ours / theirs:.2f} |",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1.0, help="share of the 1,000,000 and 100,000 generated rows")
    parser.add_argument("--data", type=Path, default=Path("../shared/data"), help="folder of Mulan data sets")
    parser.add_argument("--only", default="csv,sparse,public")
    options = parser.parse_args()
    print("| File | mlrule-gui | Reference | Ratio of times |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        if "csv" in options.only:
            in_fresh_process(write_csv, path := Path(folder, "mixed.csv"), int(1_000_000 * options.scale))
            compare(path, "pandas")
        if "sparse" in options.only:
            in_fresh_process(write_sparse_arff, path := Path(folder, "sparse.arff"), int(100_000 * options.scale))
            compare(path, "liac-arff")
    if "public" in options.only:
        for path in sorted(options.data.glob("*/*-train.arff")):
            compare(path, "liac-arff")


if __name__ == "__main__":
    main()
