"""What users wait for outside the learners: one row's prediction, workbooks, Ctrl-C, and every command.

python -m benchmarks.commands [row] [workbook] [interrupt] [small] [large]

It uses only public names. To time another version, put its `mlrule_gui`, or a link to that, into an empty FOLDER:
PYTHONPATH=FOLDER:. python benchmarks/commands.py
"""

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
import xlsxwriter
from scipy import sparse

import mlrule_gui
from benchmarks.common import LABELS, seconds, show
from benchmarks.generated import write_csv

RULE_LEARNERS = ("RuleListClassifier", "SeCoClassifier", "BinaryRelevanceClassifier", "LabelPowersetClassifier")
WORKBOOK_ROWS = 200_000
LATER_COMMANDS = ("predict --explain --scores", "check", "update", "import")  # the first release lacks them


def one_row_forms(columns: int, categories: bool) -> tuple[pd.DataFrame, np.ndarray, dict[str, object]]:
    """X, Y, and the first row in each form. The labels follow the first columns, which are alike at any width."""
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(columns, 400)).T.round(2)).add_prefix("x")
    Y = np.column_stack([(X.x0 > 0) & (X.x1 > 0), (X.x2 > 0.5) | (X.x3 > 0.5)]).astype(int)
    if categories:
        X = pd.DataFrame({name: np.where(X[name] > 0, "up", "down") if j % 2 else X[name] for j, name in enumerate(X)})
    row = X.iloc[:1]
    forms = {"frame": row, "array": row.to_numpy(), "list": row.to_numpy().tolist(), "dict": row.to_dict("records")}
    return X, Y, forms if categories else forms | {"sparse": sparse.csr_array(row.to_numpy())}


def microseconds(call: Callable[[], object]) -> float:
    repeats = max(1, min(200, int(0.02 / seconds(call, 2))))
    return 1e6 * seconds(lambda: [call() for _ in range(repeats)], 5) / repeats


def row(_: Path) -> None:
    times: dict[str, list[float]] = {}
    for categories in (False, True):
        for columns in (20, 3000):
            X, Y, forms = one_row_forms(columns, categories)
            for learner in RULE_LEARNERS:
                model = getattr(mlrule_gui, learner)().fit(X, Y)
                for form, cells in forms.items():
                    name = f"{learner.removesuffix('Classifier')}, {form}{' with categories' * categories}"
                    calls = partial(model.predict, cells), partial(model.predict_proba, cells)
                    times.setdefault(name, []).extend(map(microseconds, calls))
    titles = {"20 columns, µs": 0, "3,000 columns, µs": 0, "Ratio": 1, "Ratio for `predict_proba`": 1}
    show("One row", titles, {name: (a, c, c / a, d / b) for name, (a, b, c, d) in times.items()})


def python(*arguments: object, folder: Path) -> subprocess.Popen:
    """With the version of the package that this process has."""
    command = [sys.executable, *map(str, arguments)]
    environment = os.environ | {"PYTHONPATH": str(Path(mlrule_gui.__file__).parents[1])}
    return subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)


start = partial(python, "-m", "mlrule_gui.cli")


def run(*arguments: object, folder: Path, start: Callable[..., subprocess.Popen] = start) -> None:
    process = start(*arguments, folder=folder)
    _, notes = process.communicate()
    if process.returncode:
        raise RuntimeError(notes.decode())


def write_orders(folder: Path) -> None:
    """The same made-up rows as orders.csv and orders.xlsx, and a model of them."""
    if (folder / "orders.json").exists():
        return
    rng, rows = np.random.default_rng(0), WORKBOOK_ROWS
    orders = pd.DataFrame(rng.normal(50, 20, (rows, 6)).round(2)).add_prefix("amount ")
    orders.insert(0, "order id", [f"A-{number:06}" for number in range(rows)])
    orders["plan"], orders["items"] = rng.choice(["free", "plus", "pro"], rows), rng.integers(1, 30, rows)
    orders["day"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(700, size=rows), "D")
    labels = {f"label{q}": ((orders[f"amount {q}"] > 60) & (orders.plan != "pro")).astype(int) for q in range(5)}
    orders = orders.assign(**labels)
    orders.to_csv(folder / "orders.csv", index=False)
    with xlsxwriter.Workbook(folder / "orders.xlsx", {"default_date_format": "yyyy-mm-dd"}) as book:
        sheet = book.add_worksheet()
        for number, cells in enumerate([orders.columns, *orders.itertuples(index=False)]):
            sheet.write_row(number, 0, cells)
    data = mlrule_gui.load_dataset(folder / "orders.csv", list(labels))
    mlrule_gui.SeCoClassifier(max_rules=10).fit(data).save(folder / "orders.json")


def workbook(folder: Path) -> None:
    write_orders(folder)
    model, times = mlrule_gui.load_model(folder / "orders.json"), {}
    data = model.read(folder / "orders.csv")
    for suffix in ("xlsx", "csv"):
        jobs = {
            "`read`": partial(model.read, folder / f"orders.{suffix}"),
            "`save_predictions`": partial(model.save_predictions, data, folder / f"out.{suffix}", explain=True),
            "`mlrule predict` from": partial(run, "predict", "orders.json", f"orders.{suffix}", folder=folder),
            "`mlrule predict` to": partial(run, "predict", "orders.json", "orders.csv", f"-oo.{suffix}", folder=folder),
        }
        for name, job in jobs.items():
            times.setdefault(name, []).append(seconds(job, 2))
    show(f"{WORKBOOK_ROWS:,} rows", {".xlsx, s": 2, ".csv, s": 2}, times)


def interrupt(folder: Path) -> None:
    write_orders(folder)
    rows = {}
    for line in (
        "predict orders.json orders.xlsx -o out.csv",
        "predict orders.json orders.csv --explain -o out.xlsx",
        "learn orders.csv --labels label0,label1,label2,label3,label4 -o out.json",
    ):
        whole, waits, faults = seconds(partial(run, *line.split(), folder=folder), 2), [], 0
        for share in (0.05, 0.15, 0.3, 0.45, 0.6, 0.75):
            process = start(*line.split(), folder=folder)
            time.sleep(max(share * whole, 0.1))  # Python itself must have started
            if process.poll() is not None:
                continue
            process.send_signal(signal.SIGINT)
            waits.append(seconds(process.wait, 1))
            notes = process.communicate()[1]
            faults += process.returncode != 130 or b"Traceback" in notes or any(folder.glob(".*"))
        rows[f"`{line}`"] = max(waits), faults
    show("Ctrl-C at six moments", {"Longest wait, s": 2, "Wrong status, traceback or stray file": 0}, rows)


def commands(rows: int, repeats: int, folder: Path) -> None:
    write_csv(folder / "rows.csv", rows)
    labels = ["--labels", ",".join(LABELS)]
    read = f"import mlrule_gui; mlrule_gui.load_dataset('rows.csv', {LABELS})"
    reading = seconds(partial(run, "-c", read, folder=folder, start=python), 2)
    run("learn", "rows.csv", *labels, "-o", "model.json", folder=folder)  # compiles the learner, if need be
    run("export", "model.json", "-o", "rules.txt", folder=folder)
    lines = {
        "info": ["info", "rows.csv", *labels],
        "learn": ["learn", "rows.csv", *labels, "-o", "model.json"],
        "predict": ["predict", "model.json", "rows.csv", "-o", "out.csv"],
        "predict --explain --scores": ["predict", "model.json", "rows.csv", "--explain", "--scores", "-o", "out.csv"],
        "evaluate": ["evaluate", "model.json", "rows.csv"],
        "explain": ["explain", "model.json", "rows.csv", "--row", 1],
        "check": ["check", "model.json", "rows.csv"],
        "update": ["update", "model.json", "rows.csv", "-o", "new.json"],
        "import": ["import", "rules.txt", "--data", "rows.csv", *labels, "-o", "new.json"],
        "export --format text": ["export", "model.json"],
        "export --format html --data": ["export", "model.json", "--format", "html", "--data", "rows.csv"],
        "export --format sql --data": ["export", "model.json", "--format", "sql", "--data", "rows.csv"],
        "export --format python --data": ["export", "model.json", "--format", "python", "--data", "rows.csv"],
    }
    times = {"A program that only calls `load_dataset`": reading}
    for name, line in lines.items():
        if name not in LATER_COMMANDS or hasattr(mlrule_gui, "import_rules"):
            times[f"`{name}`"] = seconds(partial(run, *line, folder=folder), repeats)
    table = {name: (own, own / reading) for name, own in times.items()}
    show(f"{rows:,} rows, 50 features, 20 labels", {"Seconds": 2, "Times the reading": 1}, table)


PARTS = {
    "row": row,
    "workbook": workbook,
    "interrupt": interrupt,
    "small": partial(commands, 1000, 3),
    "large": partial(commands, 1_000_000, 1),
}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for part in sys.argv[1:] or PARTS:
            PARTS[part](Path(scratch))
