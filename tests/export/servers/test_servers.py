"""The queries for MySQL and Spark on real servers, which `run` beside this file switches on.

Without them, what these dialects share with the other portable ones is run in DuckDB.
"""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

from mlrule_gui import RuleListClassifier, SeCoClassifier
from mlrule_gui.cli.predict import open_rows
from mlrule_gui.data.categories import category_codes
from mlrule_gui.data.load import read
from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.data.samples import SAMPLES
from mlrule_gui.engine.conditions import Category, DatePart, Formula, Includes, Mentions, Missing, Threshold
from mlrule_gui.engine.conditions.terms import MONTHS, WEEKDAYS
from mlrule_gui.engine.phrases import parse_date
from mlrule_gui.engine.table import Column, Table
from mlrule_gui.engine.tokens import TOKENIZERS
from mlrule_gui.export.sql.dialects import DIALECTS
from mlrule_gui.export.sql.dialects.portable import PortableDialect
from mlrule_gui.export.sql.query import to_sql
from tests.export import targets
from tests.export.targets import check_result, one_rule_each, plain_rows, predictions
from tests.export.test_texts import random_texts
from tests.lists import HOSTILE, awkward_examples, random_list, with_names, with_unseen
from tests.texts import text_table

DRIVERS = os.environ.get("MLRULE_TEST_DRIVERS")
OWN_FILES = os.environ.get("MLRULE_TEST_MODELS", "").split()  # each as MODEL:DATA
needs_drivers = pytest.mark.skipif(not DRIVERS, reason="see tests/export/servers/run")
TYPES = {"numeric": "DOUBLE", "duration": "DOUBLE", "date": "TIMESTAMP", "time": "TIME"}
OWN_TYPES = {
    "mysql": {"TIMESTAMP": "DATETIME"},
    "spark": {"TEXT": "STRING", "TIME": "STRING", "TIMESTAMP": "TIMESTAMP_NTZ"},
}


class PortableDuckDB(PortableDialect):
    title, sqlglot_name, max_name = "DuckDB", "duckdb", 255
    row, carried, keeps_columns = ("*",), ("*",), True

    def is_text(self, cell):
        return f"typeof({cell}) = 'VARCHAR'"

    def replaced(self, text, pattern, new):
        return super().replaced(text, pattern, new).removesuffix(")") + ", 'g')"


class Failed(Exception):
    pass


class Server:
    def __init__(self, name, bridge=None):
        self.name, self._bridge = name, bridge

    def result(self, model, types, rows, table="data", **options):
        """The columns that the query adds, by name."""
        dialect, query = DIALECTS[self.name], to_sql(model, self.name, table, **options)
        columns = [(dialect.name(name), OWN_TYPES.get(self.name, {}).get(kind, kind)) for name, kind in types.items()]
        names, found = self._run(table=dialect.table(table), columns=columns, rows=rows, query=query)
        assert names[: len(types)] == list(types)
        return dict(list(zip(names, zip(*found, strict=True), strict=True))[len(types) :])

    def _run(self, **request):
        if not self._bridge:
            return self._run_in_duckdb(**request)
        print(json.dumps(request), file=self._bridge.stdin, flush=True)
        answer = json.loads(self._bridge.stdout.readline())
        if "error" in answer:
            raise Failed(answer["error"])
        return answer["names"], answer["rows"]

    def _run_in_duckdb(self, table, columns, rows, query):
        database = targets.connect("duckdb")
        database.execute(f"CREATE TEMP TABLE {table} ({', '.join(map(' '.join, columns))})")
        database.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(columns))})", rows)
        try:
            found = database.execute(query).fetchall()
        except targets.duckdb.Error as error:
            raise Failed(str(error)) from None
        return [column[0] for column in database.description], found

    def answers(self, model, kind, cells, **options):
        added = self.result(model, {model.columns[0].name: kind}, [(cell,) for cell in cells], **options)
        return predictions(self.name, model, added)

    def agree(self, model, table, name="data", **options):
        types = {column.name: TYPES.get(column.kind, "TEXT") for column in table.columns}
        check_result(self.name, model, table, self.result(model, types, plain_rows(table), name, **options))


@pytest.fixture(
    scope="module", params=["portable", *(pytest.param(name, marks=needs_drivers) for name in ("mysql", "spark"))]
)
def server(request):
    if request.param == "portable":
        with pytest.MonkeyPatch.context() as patch:
            patch.setitem(DIALECTS, "portable", PortableDuckDB())
            yield Server("portable")
        return
    command = [DRIVERS, "-I", Path(__file__).with_name("bridge.py"), request.param]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as bridge:
        yield Server(request.param, bridge)


@pytest.mark.parametrize("seed", range(40))
def test_random_lists(server, seed):
    examples = awkward_examples(seed, rows=25, hostile=seed % 2 == 1)
    if len({name.lower() for name in examples.table.index}) < len(examples.table.columns):
        pytest.skip("the database cannot hold the table")
    model = with_names(random_list(seed, examples, rules=seed % 20, stops=1 if seed % 7 == 3 else 0.25))
    table = with_unseen(examples.table) if seed % 3 == 0 else examples.table
    name = 'my "table"; --' if server.name != "spark" else "my table"
    server.agree(model.rated(examples) if seed % 4 > 1 else model, table, name, clean=seed % 5 == 4)


@pytest.mark.parametrize("learner", [RuleListClassifier, SeCoClassifier])
@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.path.stem)
def test_learned_lists(server, learner, sample):
    data = read(sample.path, sample.read_options)
    server.agree(learner().fit(data).model_, data.table)


@pytest.mark.parametrize("files", OWN_FILES)
def test_your_own_models(server, files):
    run, rows = open_rows(*map(Path, files.split(":")), ReadOptions())
    server.agree(run.model, rows.table.matching(run.model.needed_columns()))


def test_categories_differ_in_case_and_accents_whatever_the_collation(server):
    values = ("Aa", "AA", "resume", "résumé", "Größe", "New York", "10", "007", "🙂", "🙃", "${x}", "a\\", "\\n", "%")
    values += tuple(f"<{chr(code)}>" for code in (*range(1, 9), 11, 12, 26, 27, 127))
    column = Column("c", "nominal", (*values, *(text for text in HOSTILE if text not in (" lead", "?"))))
    model = one_rule_each(column, *(Category("c", (value,)) for value in column.values), Missing("c"))
    texts = [*column.values, "aa", "AA ", " RESUME.", "resumé", "new \t york\xa0", "10.0", "7", "", " ", "?", "Grosse"]
    expected = model.predict(Table((column,), category_codes(texts, column.values)[:, None])).tolist()
    assert server.answers(model, "TEXT", texts) == expected
    if server.name == "spark":
        assert server.answers(model, "STRING COLLATE UNICODE_CI_AI", texts) == expected
    assert server.answers(model, "TEXT", column.values, clean=True) == expected[: len(column.values)]


@pytest.mark.parametrize(
    ("values", "kind", "cells"),
    [
        (("no", "yes"), "BOOLEAN", [False, True]),
        (("0", "1"), "BOOLEAN", [False, True]),
        (("007", "+5"), "BIGINT", [7, 5]),
        (("0.10", "1e3"), "DOUBLE", [0.1, 1000.0]),
        (("0.1", "2"), "DECIMAL(8, 3)", [0.1, 2]),
    ],
)
def test_a_category_in_a_typed_column(server, values, kind, cells):
    model = one_rule_each(Column("c", "nominal", values), *(Category("c", (value,)) for value in values), Missing("c"))
    assert server.answers(model, kind, [*cells, None]) == np.eye(3).tolist()


def test_numbers_and_gaps(server):
    model = one_rule_each(Column("x"), Threshold("x", ">", 0.2), Threshold("x", "<=", 0.2), Missing("x"))
    texts = [" 10 ", "1e-3", "True", "", "NA", "NaN", "#DIV/0!", None]
    assert server.answers(model, "TEXT", texts) == [[1, 0, 0], [0, 1, 0], [1, 0, 0], *[[0, 0, 1]] * 5]
    assert server.answers(model, "FLOAT", [0.2]) == [[0, 1, 0]]
    assert server.answers(model, "BOOLEAN", [True, False]) == [[1, 0, 0], [0, 1, 0]]


def test_thresholds_keep_their_last_bit(server):
    rng = np.random.default_rng(0)
    cuts = np.array([float(f"{rng.normal() * 10.0 ** rng.integers(-20, 20):.{k % 17 + 1}g}") for k in range(60)])
    model = one_rule_each(Column("x"), *(Threshold("x", "<=", cut) for cut in cuts.tolist()))
    server.agree(model, Table(model.columns, np.concatenate([cuts, np.nextafter(cuts, np.inf)])[:, None]))


def test_integers_are_computed_with_as_floats(server):
    tests = Threshold(Formula("a", "/", "b"), ">", 1.33333), Threshold(Formula("a", "*", "b"), ">", 1e19)
    model = one_rule_each((Column("a"), Column("b")), *tests, Missing(Formula("a", "/", "b")))
    for clean in (False, True):
        added = server.result(model, {"a": "BIGINT", "b": "BIGINT"}, [(4, 3), (2**62, 2**62), (1, 0)], clean=clean)
        assert predictions(server.name, model, added) == np.eye(3).tolist()


def test_date_parts_and_the_time_between_dates(server):
    dates = [parse_date(text) for text in ("1000-01-01", "1969-12-31 23:59:59", "2024-02-29 18:00", "9999-12-31 23:00")]
    dates += [*np.random.default_rng(0).integers(-(2**32), 2**32, 40), np.nan]
    table = text_table(Column("a", "date"), Column("b", "date"), a=dates, b=np.roll(dates, 1))
    tests = [Threshold(DatePart("hour", "a"), ">=", hour) for hour in range(24)]
    tests += [Category(DatePart("weekday", "a"), (name,)) for name in WEEKDAYS]
    tests += [Category(DatePart("month", "a"), (name,)) for name in MONTHS]
    between = (dates[k] - float(dates[k - 1]) for k in range(1, 9))
    tests += [Threshold(Formula("a", "-", "b"), op, gap, "duration") for gap in between for op in ("<", "<=")]
    server.agree(one_rule_each(table.columns, *tests), table)


def test_dates_and_times_as_text(server):
    model = one_rule_each(Column("t", "date"), Threshold("t", "<=", 86_400, "date"), Missing("t"))
    texts = ["1970-01-02", "1970-01-02T00:00:00.75Z", "1970-01-02 00:00+00:00", "1970-01-02 00:00:01+00", "n/a"]
    assert server.answers(model, "TEXT", texts) == [[1, 0]] * 3 + [[0, 0], [0, 1]]
    model = one_rule_each(Column("t", "time"), Threshold("t", "<=", 66_600, "time"), Missing("t"))
    assert server.answers(model, "TEXT", ["18:30", "18:30:00.9", "18:30:01", ""]) == [[1, 0], [1, 0], [0, 0], [0, 1]]


@pytest.mark.parametrize(
    ("kind", "texts"),
    [
        ("numeric", ["10,5", "15%", "12 kg", "1d", "-inf"]),
        ("date", ["01/02/24", "2024-01-31 10:00:00+01:00", "2024-01-31 02:05 PM", "2024-02-30", "2024-01-31 29:00"]),
        ("time", ["06:05 PM", "24:00", "1830"]),
        ("duration", ["01:30:00", "2 h"]),
    ],
)
def test_what_cannot_be_read_exactly_is_an_error(server, kind, texts):
    model = one_rule_each(Column("x", kind), Threshold("x", ">", 1, kind))
    for text in texts:
        with pytest.raises(Failed, match="more than 1 row" if server.name == "mysql" else text[-4:].replace("+", ".")):
            server.answers(model, "TEXT", [text])


def test_a_point_that_may_part_thousands_is_an_error(server):
    model, german = one_rule_each(Column("x"), Threshold("x", ">", 0.5)), ReadOptions(decimal=",")
    assert server.answers(model, "DOUBLE", [1.625], read_options=german) == [[1]]
    with pytest.raises(Failed, match=r"more than 1 row|thousands"):
        server.answers(model, "TEXT", ["1.600"], read_options=german)


def test_a_category_in_a_column_of_dates_is_an_error(server):
    model = one_rule_each(Column("c", "nominal", ("2024-01-31T08:00",)), Category("c", ("2024-01-31T08:00",)))
    with pytest.raises(Failed, match=r"more than 1 row|as text"):
        server.answers(model, "TIMESTAMP", ["2024-01-31 08:00:00"])


@pytest.mark.parametrize("seed", range(12))
def test_random_unicode(server, seed):
    rng, (kind, test) = np.random.default_rng(seed), ("list", Includes) if seed % 3 == 0 else ("words", Mentions)
    keywords = [text + "*" * (rng.random() < 0.4) for text in random_texts(rng, 30, 5)]
    keywords = [keyword for keyword in keywords if TOKENIZERS[kind].split(keyword)]
    tests = [*(test("t", (word,)) for word in keywords), test("t", tuple(keywords), True, 2), Missing("t")]
    table = text_table(Column("t", kind), t=[*random_texts(rng, 100, 14), *map(str.upper, keywords)])
    server.agree(one_rule_each(table.columns, *tests), table)


def test_a_long_text_is_read_to_its_end(server):
    table = text_table(t=["É, " * 3000 + "refund", "word " * 3000])
    server.agree(one_rule_each(table.columns, Mentions("t", ("refund",))), table)
