"""From a large file to a default model, through the CLI on all cores; then prediction, start-up and a refusal.

python -m benchmarks.scale

It reads each process's peak memory with `os.wait4`, so it needs Linux or macOS.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from msgspec.structs import replace

from benchmarks.common import LABELS, in_fresh_process, peak_megabytes, seconds
from benchmarks.generated import write_csv, write_sparse_arff
from mlrule_gui import load_model


def mlrule(*arguments: object, status: int = 0) -> tuple[float, float]:
    """Seconds and peak MB."""
    start = time.perf_counter()
    command = [sys.executable, "-m", "mlrule_gui.cli", *map(str, arguments)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, ended, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(ended) != status:
        raise RuntimeError(f"{command} did not end with status {status}.")
    return time.perf_counter() - start, peak_megabytes(usage)


def main(folder: Path) -> None:
    model, labels = folder / "model.json", ["--labels", ",".join(LABELS)]
    print(f"`mlrule --help`: {seconds(lambda: mlrule('--help')):.2f} s\n")
    (folder / "long.csv").write_text("x,y\n" + "1,0\n" * 6_000_000)
    took, peak = mlrule("learn", folder / "long.csv", "--labels", "y", "-o", model, status=2)
    print(f"6,000,000 rows are refused in {took:.2f} s and {peak:,.0f} MB\n")
    print("| File | Rows | `mlrule learn` | Peak memory | Rules | Against a tenth |\n|---|--:|--:|--:|--:|--:|")
    for write, name, rows, options in (
        (write_sparse_arff, "sparse.arff", 100_000, []),
        (write_csv, "mixed.csv", 1_000_000, labels),
    ):
        times = []
        for size in (1_000, rows // 10, rows):  # the first fills the kernel cache
            in_fresh_process(write, folder / name, size)
            took, peak = mlrule("learn", folder / name, *options, "-o", model)
            times.append(took)
        rules = len(load_model(model).rules_)
        print(f"| {name} | {rows:,} | {took:.1f} s | {peak:,.0f} MB | {rules} | {took / times[1]:.1f}× |", flush=True)
    fitted = load_model(model)
    table, first = fitted.read(folder / "mixed.csv").table, replace(fitted.model_, rules=fitted.rules_[:30])
    print(f"\n{len(first.rules)} rules predict {len(table):,} rows in {seconds(lambda: first.predict(table)):.2f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
