"""Runs exports in Python and in the databases."""

import os
import sqlite3

import duckdb
import pytest

from mlrule_gui.engine.rules import DecisionList, LabelValue, Rule
from mlrule_gui.engine.table import Column
from mlrule_gui.export.check.conversions import plain_values
from mlrule_gui.export.python import to_python
from mlrule_gui.export.sql.dialects import DIALECTS, quoted
from mlrule_gui.export.sql.query import answer_names, to_sql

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
    query = to_sql(model, target, table, read_options)
    database = connect(target)
    database.execute(f"CREATE TEMP TABLE {quoted(table)} ({', '.join(f'{quoted(n)} {t}' for n, t in types.items())})")
    marks = ", ".join(f"${k + 1}" if target == "postgresql" else "?" for k in range(len(types)))
    database.executemany(f"INSERT INTO {quoted(table)} VALUES ({marks})", rows)
    result = database.execute(query).fetchall()
    names = [column[0] for column in database.description]
    assert names == [*map(DIALECTS[target].clipped, types), *answer_names(model, DIALECTS[target])]
    return [list(row[len(types) :]) for row in result]


def agree(target, model, table, name="data"):
    types = {column.name: TYPES[column.kind] for column in table.columns}
    rows = list(zip(*(plain_values(column, table) for column in table.columns), strict=True))
    assert answers(target, model, types, rows, name) == model.predict(table).tolist()


def one_rule_each(columns, *tests):
    """On a column, or on several."""
    columns = (columns,) if isinstance(columns, Column) else columns
    rules = tuple(Rule((test,), (LabelValue(f"y{k}", 1),)) for k, test in enumerate(tests))
    return DecisionList(columns, tuple(f"y{k}" for k in range(len(tests))), rules)
