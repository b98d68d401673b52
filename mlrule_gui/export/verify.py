"""Runs an exported program on the user's rows, and compares its answers with the model's."""

import math
import sqlite3
from contextlib import closing
from typing import Any, NamedTuple

import numpy as np

from mlrule_gui.engine import phrases
from mlrule_gui.engine.rules import DecisionList
from mlrule_gui.engine.table import UNSEEN, Column, Table
from mlrule_gui.errors import InputError
from mlrule_gui.export.formats import Options, find_format, rule_list
from mlrule_gui.export.sql.dialects import DIALECTS, quoted
from mlrule_gui.export.sql.query import find_dialect
from mlrule_gui.run import Run

BUDGET = 5_000_000  # rows × (rules + tested columns + labels); more rows are sampled evenly
FEWEST_ROWS = 1_000


class Check(NamedTuple):
    passed: bool | None  # None if nothing could be run
    rows: int  # that were checked
    differing: np.ndarray  # the indices of the rows with another answer
    message: str


def verify(run: Run, format: str, table: Table, options: Options | None = None) -> Check:
    """Export the run anew and execute that text. No file is ever executed."""
    model, chosen, options = rule_list(run), find_format(format), options or Options()
    if not chosen.runs or not len(table):
        return _unchecked("there are no rows to run it on" if chosen.runs else "this format is not a program")
    needed = model.needed_columns()
    most = max(FEWEST_ROWS, BUDGET // (len(model.rules) + len(needed) + len(model.labels)))
    rows = np.linspace(0, len(table) - 1, min(len(table), most)).round().astype(np.intp)
    sample = table.take(rows).conform(needed)
    if format.lower() == "python":
        what, aside = "The Python function was run", ""
        answers = run_python(chosen.render(run), model, sample)
    else:
        dialect = find_dialect(options.dialect)
        what = "The query was run in SQLite"
        aside = "" if dialect is DIALECTS["sqlite"] else f" That was its SQLite form; {dialect.title} was not run."
        try:
            answers = run_sqlite(chosen.render(run, Options()), model, sample)
        except (InputError, sqlite3.Error) as error:
            if aside:
                return _unchecked(f"SQLite cannot stand in for {dialect.title} here ({error})")
            return Check(False, 0, rows[:0], f"SQLite could not run the query: {error}.")
    differing = rows[(answers != model.predict(sample)).any(axis=1)]
    scope = f"all {len(rows):,} rows" if len(rows) == len(table) else f"{len(rows):,} of the {len(table):,} rows"
    verdict = f"DIFFERS from the model on {len(differing):,}" if len(differing) else "agrees with the model on each"
    return Check(not len(differing), len(rows), differing, f"{what} on {scope}, and {verdict}.{aside}")


def plain_rows(table: Table) -> list[tuple[Any, ...]]:
    """The cells as a program or a database would hold them: floats, texts, ISO times and None."""
    columns = [_plain(column, table.values(column.name).tolist()) for column in table.columns]
    return list(zip(*columns, strict=True)) if columns else [()] * len(table)


def run_python(source: str, model: DecisionList, table: Table) -> np.ndarray:
    module: dict[str, Any] = {}
    exec(compile(source, "exported.py", "exec"), module)
    answers = (module["predict"](dict(zip(table.index, row, strict=True))) for row in plain_rows(table))
    return np.array([[label in answer for label in model.labels] for answer in answers], dtype=np.uint8)


def run_sqlite(query: str, model: DecisionList, table: Table) -> np.ndarray:
    """The query must read the table `data`."""
    names = [quoted(name) for name in table.index] or ["unused"]
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(f"CREATE TABLE data ({', '.join(names)})")
        rows = (row or (0,) for row in plain_rows(table))
        database.executemany(f"INSERT INTO data VALUES ({', '.join('?' * len(names))})", rows)
        return np.array([row[-len(model.labels) :] for row in database.execute(query)], dtype=np.uint8)


def _plain(column: Column, values: list[float]) -> list[Any]:
    unseen = f"unseen {'x' * max(map(len, column.values), default=0)}"

    def cell(value: float) -> Any:
        if column.kind == "nominal":
            return unseen if value == UNSEEN else column.values[int(value)]
        return phrases.date_text(value) if column.kind == "date" else value

    return [None if math.isnan(value) else cell(value) for value in values]


def _unchecked(reason: str) -> Check:
    return Check(None, 0, np.empty(0, dtype=np.intp), f"Not checked: {reason}.")
