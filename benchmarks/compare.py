"""The net on 2,000 labels, `mlrule compare` on 10,000 rows, and Ctrl-C in both, all through the command line.

python -m benchmarks.compare [net] [compare] [interrupt] [--tables NAME ...] [--folds K] [--against FOLDER]

`--against` names a checkout of another version, which then runs on the same files.
"""

import argparse
import csv
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.common import LABELS, show
from benchmarks.generated import numeric_table, write_csv, write_messages, write_numeric_csv

ROWS, NET_ROWS, NET_TEST_ROWS = 10_000, 15_000, 3_000
NET_MEASURES = {"micro_f1": "Micro-F1", "macro_f1": "Macro-F1", "average_precision": "Average precision"}
PEERS = ("compact", "neural", "forest")


def numbers(features: int, labels: int, path: Path, rows: int = ROWS) -> str:
    return "--labels " + ",".join(write_numeric_csv(path, rows, features, labels))


def classes(count: int, path: Path) -> str:
    """Ten numbers and ten columns of categories."""
    X, Y = numeric_table(ROWS, 20, count - 1)
    frame = pd.DataFrame(X).add_prefix("x")
    for name in frame.columns[::2]:
        frame[name] = "kind " + (frame[name] * 2).round().clip(-4, 4).astype(int).astype(str)
    frame["class"] = np.char.add("class ", (Y.argmax(axis=1) + Y.any(axis=1)).astype(str))
    frame.to_csv(path, index=False)
    return "--target class"


def mixed(path: Path) -> str:
    write_csv(path, ROWS)
    return f"--ignore id --labels {','.join(LABELS)}"


def messages(path: Path) -> str:
    write_messages(path, ROWS)
    return "--tags tags"


TABLES: dict[str, Callable[[Path], str]] = {  # each writes a file, and returns the options to read it with
    "yes-no": partial(classes, 2),
    "classes": partial(classes, 8),
    "6-labels": partial(numbers, 30, 6),
    "20-labels-mixed": mixed,
    "50-labels": partial(numbers, 50, 50),
    "text": messages,
}


def start(version: Path, line: str) -> subprocess.Popen:
    command, environment = [sys.executable, "-m", "mlrule_gui.cli", *line.split()], {"PYTHONPATH": str(version)}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, env=os.environ | environment, text=True, start_new_session=True, **pipes)


def run(version: Path, line: str) -> tuple[float, str]:
    """The seconds, and what was printed."""
    begin, process = time.perf_counter(), start(version, line)
    printed, notes = process.communicate()
    if process.returncode:
        raise RuntimeError(notes)
    return time.perf_counter() - begin, printed


def write_net_tables(rare: bool) -> str:
    """train.csv and test.csv, with some 80 of 2,000 labels per row or, if `rare`, with 5, by Zipf's law."""
    X, Y = numeric_table(NET_ROWS + NET_TEST_ROWS, 60, 2000)
    if rare:
        rng = np.random.default_rng(1)
        odds = np.tanh(X @ rng.normal(0, 1 / 6, (60, 24))) @ rng.normal(0, 0.8, (24, 2000)) + rng.logistic(size=Y.shape)
        odds -= 1.1 * np.log(np.arange(2000) + 3)
        Y = (odds > np.quantile(odds, 1 - 5 / 2000)).astype(np.uint8)
    labels = pd.DataFrame(Y).add_prefix("label")
    frame = pd.DataFrame(X).add_prefix("x").join(labels)
    frame[:NET_ROWS].to_csv("train.csv", index=False)
    frame[NET_ROWS:].to_csv("test.csv", index=False)
    return f"learn train.csv --learner neural --labels {','.join(labels)} --test test.csv -o net.json"


def net(versions: dict[str, Path], _: argparse.Namespace) -> None:
    rows = {}
    for table, rare in (("80 labels per row", False), ("5 labels per row", True)):
        line, results = write_net_tables(rare), {}
        for name, version in versions.items():
            seconds = run(version, line)[0]
            scores = json.loads(run(version, "evaluate net.json test.csv --json")[1])
            results[name] = seconds, *(scores[key] for key in NET_MEASURES)
        rows |= {f"{table}, {name}": (own[0] / results["this"][0], *own) for name, own in results.items()}
    show("2,000 labels", {"Ratio": 1, "Seconds": 1} | dict.fromkeys(NET_MEASURES.values(), 3), rows)


def compare(versions: dict[str, Path], options: argparse.Namespace) -> None:
    rows = {}
    for table in options.tables:
        line, results = f"compare rows.csv {TABLES[table](Path('rows.csv'))} --csv summary.csv", {}
        for name, version in versions.items():
            seconds = run(version, line + f" --folds {options.folds}" * bool(options.folds))[0]
            summary = {own["learner"]: own for own in csv.DictReader(Path("summary.csv").read_text().splitlines())}
            results[name] = (
                seconds,
                int(summary["forest"]["folds"]),
                *(float(summary[own]["macro_f1"]) for own in PEERS),
            )
        rows |= {f"{table}, {name}": (own[0] / results["this"][0], *own) for name, own in results.items()}
    show(f"{ROWS:,} rows", {"Ratio": 1, "Seconds": 1, "Folds": 0} | {f"Macro-F1, {own}": 3 for own in PEERS}, rows)


def interrupt(versions: dict[str, Path], _: argparse.Namespace) -> None:
    """The wait ends when the pipes close, which is when every process of the command has ended."""
    comparing = f"compare rows.csv {TABLES['50-labels'](Path('rows.csv'))}"
    lines = {"learn": write_net_tables(False), "compare": comparing, "compare --jobs 1": f"{comparing} --jobs 1"}
    rows = {}
    for name, version in versions.items():
        for command, line in lines.items():
            waits, faults = [], 0
            for delay in (0.2, 0.6, 1, 1.5, 2.2, 3.5, 6):
                process = start(version, line)
                time.sleep(delay)
                os.killpg(process.pid, signal.SIGINT)  # as a terminal does
                begin, notes = time.perf_counter(), process.communicate()[1]
                waits.append(time.perf_counter() - begin)
                faults += process.returncode != 130 or "Traceback" in notes or "Warning" in notes
            rows[f"`{command}`, {name}"] = max(waits), faults
    show("Ctrl-C at seven moments", {"Longest wait, s": 2, "Wrong status, traceback or warning": 0}, rows)


PARTS = {"net": net, "compare": compare, "interrupt": interrupt}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*")
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=TABLES)
    parser.add_argument("--folds", type=int)
    parser.add_argument("--against", type=Path)
    given = parser.parse_args()
    checkouts = {"this": Path(__file__).resolve().parents[1]}
    checkouts |= {given.against.name: given.against.resolve()} if given.against else {}
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for checkout in checkouts.values():  # fills the kernel cache
            run(checkout, f"compare rows.csv {numbers(30, 6, Path('rows.csv'), 1000)} --folds 2 --jobs 1")
        for part in given.parts or PARTS:
            PARTS[part](checkouts, given)
        os.chdir(checkouts["this"])
