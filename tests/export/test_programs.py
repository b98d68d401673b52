"""The exported Python and SQL are run, and must give the model's answer on every row."""

import datetime
import sqlite3
import subprocess
import sys
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from mlrule_gui import RuleListClassifier
from mlrule_gui.data.categories import category_codes
from mlrule_gui.data.frames import dataset_from
from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.engine.conditions import Category, Missing, NothingYet, Threshold
from mlrule_gui.engine.rules import DecisionList, LabelValue, Rule
from mlrule_gui.engine.table import Column, Table
from mlrule_gui.errors import InputError
from mlrule_gui.export.python import to_python
from mlrule_gui.export.sql.dialects import DIALECTS
from mlrule_gui.export.sql.names import answer_names
from mlrule_gui.export.sql.query import to_sql
from tests.export.targets import TARGETS, agree, answers, connect, one_rule_each
from tests.lists import awkward_examples, random_list, with_names, with_unseen
from tests.tables import risk_table


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("seed", range(40))
def test_random_lists(target, seed):
    examples = awkward_examples(seed, rows=25, hostile=seed % 2 == 1)
    model = with_names(random_list(seed, examples, rules=seed % 20))
    keys = {DIALECTS[target].key(name) for name in examples.table.index} if target != "python" else examples.table.index
    if len(keys) == len(examples.table.columns):  # else the database cannot hold the table
        agree(target, model, with_unseen(examples.table) if seed % 3 == 0 else examples.table, 'my "table"; --')


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("settings", [{}, {"miss_cost": 1000}, {"max_flagged": 0.1}])
def test_learned_lists(target, settings):
    X = risk_table(600)
    fraud = X.pop("fraud")
    X.loc[::17, "age"] = np.nan
    for y in (fraud, fraud.to_frame(), pd.DataFrame({"fraud": fraud, "common": X["amount"] > 1}).astype(int)):
        agree(target, RuleListClassifier(**settings).fit(X, y).model_, dataset_from(X, y).table)


@pytest.mark.parametrize("target", TARGETS)
def test_a_column_that_names_no_categories(target):
    model = one_rule_each(Column("c", "nominal"), Missing("c"), Missing("c", negated=True))
    agree(target, model, Table((Column("c", "nominal", ("a", "1")),), np.array([[0], [1], [np.nan]])))


@pytest.mark.parametrize("target", TARGETS)
def test_a_thousand_rules(target):
    examples = awkward_examples(1, rows=100, features=12, labels=30)
    model = random_list(1, examples, rules=1000, stops=0.01, conditions=(3, 4, 5))
    assert model.explain(examples.table).set_by.max() > 900
    agree(target, model, examples.table)


@pytest.mark.parametrize("target", TARGETS)
def test_a_thousand_labels_and_a_fallback(target):
    column = Column("x")
    model = one_rule_each(column, *(Threshold("x", ">", k) for k in range(1100)), NothingYet())
    agree(target, model, Table((column,), np.array([[-1.0], [500.0]])))


@pytest.mark.parametrize("target", TARGETS)
def test_thresholds_keep_their_last_bit(target):
    rng = np.random.default_rng(0)
    cuts = rng.normal(size=150) * 10.0 ** rng.integers(-20, 20, 150)
    cuts = np.array([float(f"{cut:.{rng.integers(1, 18)}g}") for cut in cuts])
    model = one_rule_each(Column("x"), *(Threshold("x", "<=", cut) for cut in cuts.tolist()))
    agree(target, model, Table(model.columns, np.concatenate([cuts, np.nextafter(cuts, np.inf)])[:, None]))


@pytest.mark.parametrize("target", TARGETS)
def test_numbers_and_gaps_stored_as_text(target):
    model = one_rule_each(Column("x"), Threshold("x", ">", 9.5), Threshold("x", "<=", 9.5), Missing("x"))
    rows = [("10",), ("9",), ("",), ("NA",), ("NaN",), (None,)]
    assert answers(target, model, {"x": "TEXT"}, rows) == [[1, 0, 0], [0, 1, 0], *[[0, 0, 1]] * 4]
    assert answers(target, model, {"x": "DOUBLE PRECISION"}, [(np.nan,)]) == [[0, 0, 1]]
    assert answers(target, model, {"x": "BOOLEAN"}, [(True,)]) == [[0, 1, 0]]
    with pytest.raises(Exception, match="10,5"):
        answers(target, model, {"x": "TEXT"}, [("10,5",)])


@pytest.mark.parametrize("target", TARGETS)
def test_categories_are_spelt_as_leniently_as_in_a_file(target):
    column = Column("c", "nominal", ("EU", "Aa", "AA", "10", "007", "NA", "Größe"))
    model = one_rule_each(
        column, *(Category("c", (v,)) for v in column.values), Category("c", ("EU",), True), Missing("c")
    )
    texts = ["EU", " eu ", "Aa", "AA ", "aa", "10", "10.0", "7", "NA", "", "?", "new", "größe", "#N/A"]
    expected = model.predict(Table((column,), category_codes(texts, column.values)[:, None])).tolist()
    assert answers(target, model, {"c": "TEXT"}, [(text,) for text in texts]) == expected
    assert answers(target, model, {"c": "DOUBLE PRECISION"}, [(10.0,), (7.0,)]) == expected[6:8]
    flags = one_rule_each(Column("c", "nominal", ("False", "True")), Category("c", ("True",)))
    assert answers(target, flags, {"c": "BOOLEAN"}, [(True,), (False,)]) == [[1], [0]]


@pytest.mark.parametrize("target", TARGETS)
def test_spellings_that_a_file_merges_are_merged(target):
    column = Column(
        "c", "nominal", ("München", "New York", "Acme Inc.", "Straße", "Санкт Петербург", "Wait...", "Wait")
    )
    model = one_rule_each(column, *(Category("c", (value,)) for value in column.values), Missing("c"))
    texts = ["MÜNCHEN", "Mu\u0308nchen.", "new   york", "New\xa0York\t", "ACME INC", "acme inc.", "STRASSE"]
    texts += ["санкт петербург", "САНКТ  ПЕТЕРБУРГ", "wait...", "wait.", "\xa0", "NewYork", "Munchen", "Wait.."]
    expected = model.predict(Table((column,), category_codes(texts, column.values)[:, None])).tolist()
    assert list(map(sum, expected)) == [1] * 12 + [0] * 3
    assert answers(target, model, {"c": "TEXT"}, [(text,) for text in texts]) == expected


@pytest.mark.parametrize("target", TARGETS)
def test_a_point_that_may_part_thousands_is_refused(target):
    model, german = one_rule_each(Column("x"), Threshold("x", ">", 0.5)), ReadOptions(decimal=",")
    assert answers(target, model, {"x": "TEXT"}, [("1.600",)]) == [[1]]
    assert answers(target, model, {"x": "DOUBLE PRECISION"}, [(1.625,)], read_options=german) == [[1]]
    assert answers(target, model, {"x": "TEXT"}, [("0.125",), ("1.6",), ("True",)], read_options=german) == [
        [0],
        [1],
        [1],
    ]
    for text in ("1.600", "-12.000", "15%", "1.234,5"):
        with pytest.raises(Exception, match=text):
            answers(target, model, {"x": "TEXT"}, [(text,)], read_options=german)


@pytest.mark.parametrize("target", TARGETS)
def test_dates_are_iso_or_refused(target):
    model = one_rule_each(Column("t", "date"), Threshold("t", "<=", 86_400, "date"))
    rows = [("1970-01-02T01:00:00+01:00",), ("1970-01-02 00:00:01Z",), (" 1970-01-02 ",)]
    assert answers(target, model, {"t": "TEXT"}, rows) == [[1], [0], [1]]
    for text in ("01/02/24", "01/02/2024", "01-02-24", "2024-01-31 2:05 PM", "45322"):
        with pytest.raises(Exception, match=text):
            answers(target, model, {"t": "TEXT"}, [(text,)])


@pytest.mark.parametrize("target", TARGETS)
def test_dates_count_whole_seconds(target):
    model = one_rule_each(Column("t", "date"), Threshold("t", "<=", 86_400.5, "date"), Missing("t"))
    rows = [("1970-01-02",), ("1970-01-02T00:00:00.75",), ("1970-01-02 00:00:01",), ("",)]
    assert answers(target, model, {"t": "TEXT"}, rows) == [[1, 0], [1, 0], [0, 0], [0, 1]]
    with pytest.raises(Exception, match=r"31\.01\.1970"):
        answers(target, model, {"t": "TEXT"}, [("31.01.1970",)])


def test_python_takes_the_values_of_pandas_and_refuses_a_lacking_column():
    model = one_rule_each(Column("t", "date"), Threshold("t", "<=", 86_400, "date"), Missing("t"))
    rows = [(datetime.date(1970, 1, 2),), (pd.Timestamp("1970-01-02 01:00+01:00"),), (pd.NaT,), (pd.NA,)]
    assert answers("python", model, {"t": ""}, rows) == [[1, 0], [1, 0], [0, 1], [0, 1]]
    with pytest.raises(KeyError, match="t"):
        answers("python", model, {"other": ""}, rows)


def test_no_export_lists_the_marker_of_an_uncalculated_formula():
    columns = (Column("size"), Column("kind", "nominal", ("a", "b")))
    rule = Rule((Missing("size"), Missing("kind")), (LabelValue("y", 1),))
    model = DecisionList(columns=columns, labels=("y",), rules=(rule,))
    for text in (to_python(model), to_sql(model)):
        assert "#DIV/0!" in text and "uncalculated" not in text.lower()


def test_python_needs_no_package(tmp_path):
    examples = awkward_examples(3, features=20, hostile=True)
    (tmp_path / "rules.py").write_text(to_python(random_list(3, examples, 20)), encoding="utf-8")
    subprocess.run([sys.executable, "-S", "-I", "-W", "error", tmp_path / "rules.py"], check=True)


def test_sqlite_reads_a_view_and_refuses_a_lacking_column():
    model = one_rule_each(Column("x"), Threshold("x", ">", 1))
    database = connect("sqlite")
    database.execute("CREATE VIEW data AS SELECT 2 AS x UNION ALL SELECT 2 UNION ALL SELECT 0")
    database.execute("CREATE TABLE other (z)")
    assert database.execute(to_sql(model)).fetchall() == [(2, 1, 0.5, 1), (2, 1, 0.5, 1), (0, None, 0, 0)]
    with pytest.raises(sqlite3.OperationalError, match="no such column"):
        database.execute(to_sql(model, table="other"))


@pytest.mark.parametrize(("dialect", "twins"), [("sqlite", ("Case", "case")), ("postgresql", ("é" * 40, "é" * 41))])
def test_names_that_a_database_cannot_tell_apart(dialect, twins):
    model = DecisionList(tuple(map(Column, twins)), twins, (Rule((Missing(twins[1]),), ()),))
    first, second = answer_names(model, DIALECTS[dialect])
    assert second.endswith("_2") and max(len(first.encode()), len(second.encode())) <= 63
    with pytest.raises(InputError, match="cannot tell the columns"):
        to_sql(model, dialect)


TYPED_CATEGORIES = [  # the categories, and the types in which a database can hold them
    (("no", "yes"), ["BOOLEAN"]),
    (("N", "Y"), ["BOOLEAN"]),
    (("f", "t"), ["BOOLEAN"]),
    (("FALSE", "TRUE"), ["BOOLEAN"]),
    (("0", "1"), ["BOOLEAN", "SMALLINT", "REAL"]),
    (("08:00", "8:30", "14:00:05", "00:00", "23:59:59.5"), ["TIME", "INTERVAL", "TIMETZ"]),
    (("0:45", "30:00", "2 weeks", "1 day", "12 hours"), ["INTERVAL"]),
    (("10", "007", "-3", "+5", "0", "123456789012"), ["BIGINT", "DECIMAL(20, 2)", "DOUBLE PRECISION"]),
    (("0.10", ".5", "2.50", "1e3", "0.00001"), ["REAL", "DOUBLE PRECISION", "DECIMAL(12, 6)"]),
    (("12345678901234567890", "12345678901234567891"), ["DECIMAL(20, 0)"]),
    (("2024-01-31", "2024-02-01"), ["DATE", "TIMESTAMP"]),
    (("2024-01-31T08:00", "2024-01-31 09:00:00"), ["TIMESTAMP"]),
    (("2024-01-31T08:00:00Z", "2024-01-31 08:00:00+05:30"), ["TIMESTAMPTZ"]),
    (("A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11", "b0eebc999c0b4ef8bb6d6bb9bd380a11"), ["UUID"]),
    (("a", "yes", "8:00", "10"), ["CHAR(8)", "VARCHAR(8)", "timestamp_kind"]),
]


def typed_table(target, texts, kind):
    """A database whose table `data` has the texts, cast to the type, in the column c. Its zone is not UTC."""
    database, literals = connect(target), [DIALECTS[target].text(text) for text in texts]
    database.execute("SET TimeZone = 'Asia/Kolkata'")
    if kind == "timestamp_kind":  # an enum, whose name must not be taken for a timestamp's
        temporary = "TEMP TYPE " if target == "duckdb" else "TYPE pg_temp."
        database.execute(f"CREATE {temporary}{kind} AS ENUM ({', '.join(literals)})")
    database.execute(f"CREATE TEMP TABLE data (c {kind})")
    database.execute(f"INSERT INTO data VALUES {', '.join(f'(CAST({text} AS {kind}))' for text in literals)}, (NULL)")
    return database


@pytest.mark.parametrize("target", TARGETS[2:])
@pytest.mark.parametrize("match_case", [False, True])
@pytest.mark.parametrize(("values", "kind"), [(values, kind) for values, kinds in TYPED_CATEGORIES for kind in kinds])
def test_a_category_is_found_whatever_type_its_column_has(target, match_case, values, kind):
    """The query gets the typed column, and the Python function the rows that the database hands over."""
    column, read_options = Column("c", "nominal", values), ReadOptions(match_case=match_case)
    tests = [*(Category("c", (value,)) for value in values), Category("c", values[:1], negated=True), Missing("c")]
    model = one_rule_each(column, *tests)
    expected = model.predict(Table((column,), np.array([*range(len(values)), np.nan])[:, None])).tolist()
    database = typed_table(target, values, kind)
    query = to_sql(model, target, read_options=read_options).removesuffix(";\n")
    found = database.execute(f"SELECT {', '.join(answer_names(model, DIALECTS[target]))} FROM ({query}) AS q")
    assert list(map(list, found.fetchall())) == expected
    database.execute("SELECT c FROM data")
    frame = database.df() if target == "duckdb" and kind not in ("DECIMAL(20, 0)", "TIMETZ") else None  # unfit for it
    rows = database.fetchall() if frame is None else [(value,) for value in frame["c"].array]
    assert answers("python", model, {"c": ""}, rows, read_options=read_options) == expected


@pytest.mark.parametrize("target", TARGETS)
def test_text_is_never_taken_for_a_typed_value(target):
    column = Column("c", "nominal", ("yes", "08:00", "1e3", "0.5", "007", "7", "2024-01-31"))
    model = one_rule_each(column, *(Category("c", (value,)) for value in column.values), Missing("c"))
    texts = ["true", "1", "08:00:00", "1000", "1E3", ".5", "0.50", " 007", "7.0", "07", "7e0", "+7", "nan", "7-", "-"]
    expected = model.predict(Table((column,), category_codes(texts, column.values)[:, None])).tolist()
    assert answers(target, model, {"c": "TEXT"}, [(text,) for text in texts]) == expected


@pytest.mark.parametrize("target", TARGETS)
def test_booleans_and_nan_among_categories(target):
    column = Column("c", "nominal", ("no", "y", "yes"))
    model = one_rule_each(column, Category("c", ("no",), negated=True), Missing("c"))
    assert answers(target, model, {"c": "BOOLEAN"}, [(True,), (False,), (None,)]) == [[1, 0], [0, 0], [0, 1]]
    assert answers(target, model, {"c": "DOUBLE PRECISION"}, [(np.nan,)]) == [[0, 1]]
    with pytest.raises(Exception, match="everal categories"):
        answers(target, one_rule_each(column, Category("c", ("y",))), {"c": "BOOLEAN"}, [(True,)])


def test_python_takes_categories_as_numpy_and_pandas_hold_them():
    column = Column("c", "nominal", ("yes", "8:00 PM", "2024-01-31", "0.20", "3"))
    model = one_rule_each(column, *(Category("c", (value,)) for value in column.values), Missing("c"))
    spellings = [
        [True, np.True_],
        [datetime.time(20), pd.Timedelta(hours=20), np.timedelta64(20 * 3600 * 10**9, "ns")],
        [datetime.date(2024, 1, 31), np.datetime64("2024-01-31", "ns"), pd.Timestamp("2024-01-31 01:00+01:00")],
        [0.2, np.float32(0.2), Decimal("0.200")],
        [3, np.int8(3), 3.0, Decimal("3.00")],
        [None, pd.NA, pd.NaT, np.nan, np.float32("nan"), np.datetime64("NaT", "s"), Decimal("NaN")],
    ]
    for values, expected in zip(spellings, np.eye(6, dtype=int).tolist(), strict=True):
        assert answers("python", model, {"c": ""}, [(value,) for value in values]) == [expected] * len(values)
    assert answers("python", model, {"c": ""}, [(1,), (1.0,)]) == [[0] * 6] * 2


@pytest.mark.parametrize("target", [target for target in TARGETS if target != "sqlite"])  # it has no 32-bit floats
def test_a_float32_counts_as_its_shortest_decimal(target):
    cuts = [0.1, 0.2, 0.7, 1234.56, 3e-7]
    model = one_rule_each(Column("x"), *(Threshold("x", ">", cut) for cut in cuts))
    rows = [(np.float32(cut) if target == "python" else cut,) for cut in cuts]
    assert answers(target, model, {"x": "REAL"}, rows) == [[int(x > cut) for cut in cuts] for x in cuts]


@pytest.mark.parametrize("target", TARGETS)
def test_infinity_is_a_number_and_a_spreadsheet_error_is_missing(target):
    model = one_rule_each(Column("x"), Threshold("x", ">", 1e300), Threshold("x", "<=", -1e300), Missing("x"))
    rows = [("inf",), ("+Infinity",), ("-Inf",), ("#DIV/0!",)]
    assert answers(target, model, {"x": "TEXT"}, rows) == [[1, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]]
    assert answers(target, model, {"x": "DOUBLE PRECISION"}, [(np.inf,), (-np.inf,)]) == [[1, 0, 0], [0, 1, 0]]
    assert answers(target, one_rule_each(Column("t", "date"), Missing("t")), {"t": "TEXT"}, rows[3:]) == [[1]]


@pytest.mark.parametrize("target", TARGETS)
def test_a_zone_in_any_iso_form(target):
    model = one_rule_each(Column("t", "date"), *(Threshold("t", op, 86_400, "date") for op in ("<=", ">")))
    texts = ["1970-01-02 01:00:00+01", "1970-01-02T01:00:01+0100", "1970-01-01T19:00-05:00", "1970-01-02 00:01Z"]
    for kind in ("TEXT", "TIMESTAMPTZ"):
        assert answers(target, model, {"t": kind}, [(text,) for text in texts]) == [[1, 0], [0, 1]] * 2
