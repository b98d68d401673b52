"""Runs exports in Python and in the databases."""

import os
import sqlite3

import duckdb
import numpy as np
import pytest

from mlrule_gui.engine.rules import DecisionList, LabelValue, Rule
from mlrule_gui.engine.table import Column
from mlrule_gui.export.check.conversions import plain_values
from mlrule_gui.export.python import to_python
from mlrule_gui.export.sql.dialects import DIALECTS
from mlrule_gui.export.sql.names import answer_names
from mlrule_gui.export.sql.query import to_sql

TYPES = {"numeric": "DOUBLE PRECISION", "nominal": "TEXT", "date": "TIMESTAMP", "time": "TIME"}
TYPES |= {"duration": "DOUBLE PRECISION", "words": "TEXT", "list": "TEXT"}
POSTGRES = os.environ.get("MLRULE_TEST_POSTGRES")  # a connection string, as .ci/with-postgres sets it
TARGETS = [
    "python",
    "sqlite",
    "duckdb",
    pytest.param("postgresql", marks=pytest.mark.skipif(not POSTGRES, reason="no server")),
]
DUCKDB = duckdb.connect(config={"threads": 1})


def connect(target):
    if target == "postgresql":
        import psycopg

        return psycopg.connect(POSTGRES, cursor_factory=psycopg.RawCursor).cursor()
    return sqlite3.connect(":memory:").cursor() if target == "sqlite" else DUCKDB.cursor()


def answers(target, model, types, rows, table="data", read_options=None):
    """What the export predicts for rows of plain values, in columns of the given SQL types."""
    if target == "python":
        module = {}
        exec(to_python(model, read_options), module)
        found = [module["predict"](dict(zip(types, row, strict=True))) for row in rows]
        return [[int(label in labels) for label in model.labels] for labels in found]
    return predictions(target, model, result(target, model, types, rows, table, read_options))


def result(target, model, types, rows, table="data", read_options=None, clean=False):
    """The columns that the query adds, by name."""
    query, quoted = to_sql(model, target, table, read_options, clean), DIALECTS[target].name
    database = connect(target)
    database.execute(f"CREATE TEMP TABLE {quoted(table)} ({', '.join(f'{quoted(n)} {t}' for n, t in types.items())})")
    marks = ", ".join(f"${k + 1}" if target == "postgresql" else "?" for k in range(len(types)))
    database.executemany(f"INSERT INTO {quoted(table)} VALUES ({marks})", rows)
    found = database.execute(query).fetchall()
    names = [column[0] for column in database.description]
    assert names[: len(types)] == list(map(DIALECTS[target].clipped, types))
    return dict(list(zip(names, zip(*found, strict=True), strict=True))[len(types) :])


def predictions(target, model, added):
    return np.array([added[name] for name in answer_names(model, DIALECTS[target])]).T.tolist()


def plain_rows(table):
    return list(zip(*(plain_values(column, table) for column in table.columns), strict=True))


def agree(target, model, table, name="data", clean=False):
    types = {column.name: TYPES[column.kind] for column in table.columns}
    if target == "python":
        assert answers(target, model, types, plain_rows(table)) == model.predict(table).tolist()
    else:
        check_result(target, model, table, result(target, model, types, plain_rows(table), name, clean=clean))


def check_result(target, model, table, added):
    """The predictions, scores and deciding rules are the model's. The last two lack only beside very many labels."""
    assert predictions(target, model, added) == model.predict(table).tolist()
    if len(added) == len(model.labels) > 200:
        return
    columns, count = list(added.items()), len(model.labels)
    assert [list(cells) for _, cells in columns[-2 * count : -count]] == model.scores(table).T.tolist()
    _, set_by, stopped_by = model.explain(table)
    deciding = np.where(set_by < 0, stopped_by[:, None], set_by).astype(int) + 1
    rules = (
        [added["deciding_rule"]] * count
        if "deciding_rule" in added
        else dict(columns[-3 * count : -2 * count]).values()
    )
    assert [list(cells) for cells in rules] == [[number or None for number in one] for one in deciding.T.tolist()]


def one_rule_each(columns, *tests):
    """On a column, or on several."""
    columns = (columns,) if isinstance(columns, Column) else columns
    rules = tuple(Rule((test,), (LabelValue(f"y{k}", 1),)) for k, test in enumerate(tests))
    return DecisionList(columns, tuple(f"y{k}" for k in range(len(tests))), rules)
