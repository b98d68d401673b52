"""An imported CASE predicts what SQLite computes from it."""

import sqlite3
from contextlib import closing

import numpy as np
import pytest
from msgspec.structs import replace

from mlrule_gui.engine.rules import DecisionList
from mlrule_gui.engine.table import Column, Table
from mlrule_gui.export.rule_text.importing import parse_rules
from mlrule_gui.export.rule_text.scanner import RuleTextError
from mlrule_gui.export.rule_text.schema import Schema
from tests.lists import pick

PLANS = ("basic", "it's plus", "pro")
COLUMNS = (Column("age"), Column("net pay"), Column("plan", "nominal", PLANS))
LABELS = DecisionList(COLUMNS, ("late", "lost"))
TESTS = [
    "age <= 1", "2 < t.AGE", "age <> 1", '"net pay" = 2', "[net pay] BETWEEN 1 AND 2", "age NOT BETWEEN -1 AND 1",
    "age IN (0, 3)", "age NOT IN (0, 3)", "age IS NULL", "plan IS NOT NULL", "plan = 'it''s plus'", "'pro' != plan",
    "plan IN ('basic', 'pro')", "plan NOT IN ('pro')", "plan LIKE '%s_c'", "plan NOT LIKE 'p%'", "age > `net pay`",
    'age / "net pay" >= 1', '(age - "net pay") IS NULL', "TRUE", "FALSE",
]  # fmt: skip


def random_test(rng, depth=2):
    if not depth or rng.random() < 0.4:
        return pick(rng, TESTS)
    form = pick(rng, ["({} AND {})", "({} OR {})", "NOT ({})", "{} AND {}", "{} OR {}"])
    return form.format(random_test(rng, depth - 1), random_test(rng, depth - 1))


def random_case(rng, results, depth=1):
    def result():
        return random_case(rng, results, 0) if depth and rng.random() < 0.2 else pick(rng, [*results, "NULL"])

    if rng.random() < 0.15:
        return f"CASE plan WHEN 'pro' THEN {result()} WHEN 'basic' THEN {result()} END"
    branches = "".join(f" WHEN {random_test(rng)} THEN {result()}\n" for _ in range(rng.integers(1, 4)))
    return f"CASE{branches}{f' ELSE {result()}' * (rng.random() < 0.7)} END"


@pytest.mark.parametrize("kind", ["labels", "classes", "label names"])
def test_random_cases_against_sqlite(kind):
    rng, numbers = np.random.default_rng(0), [None, 0, 1, 2, 3]
    rows = [(age, pay, plan) for age in numbers for pay in numbers for plan in numbers[:4]]
    table, model = Table(COLUMNS, np.array(rows, dtype=float)), replace(LABELS, exclusive=kind == "classes")
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute('CREATE TABLE t (age REAL, "net pay" REAL, plan TEXT)')
        database.executemany(
            "INSERT INTO t VALUES (?, ?, ?)", [(a, b, dict(enumerate(PLANS)).get(c)) for a, b, c in rows]
        )
        for _ in range(150):
            if kind == "labels":
                late, lost = (random_case(rng, ["1", "0", "TRUE"]) for _ in range(2))
                query = f"SELECT {late} AS late, {lost} AS Lost FROM t;"
                expected = [[value == 1 for value in row] for row in database.execute(query)]
            else:
                query = f"-- ours\nSELECT {random_case(rng, [repr('late'), repr('lost')] * 9)} FROM t"
                expected = [[value == label for label in model.labels] for (value,) in database.execute(query)]
            imported = replace(model, rules=tuple(parse_rules(query, Schema(model))))
            assert imported.predict(table).tolist() == expected, query


def test_a_bare_case_on_dates():
    model = DecisionList((Column("due", "date"), Column("paid", "date")), ("late",))
    text = """case when paid - due > interval '3 days' then 'Yes' when due < DATE '2024-01-31' then 'No'
        when extract(hour from paid) >= 18 and paid < '2025-01-01'::date then 'late' else 'No' end"""
    assert list(map(str, parse_rules(text, Schema(model)))) == [
        "IF paid − due > 3 days THEN late",
        "IF due < 2024-01-31 THEN not late",
        "IF hour of paid ≥ 18 AND paid < 2025-01-01 THEN late",
    ]


@pytest.mark.parametrize(
    ("text", "place", "cause"),
    [
        ("CASE WHEN agee > 1 THEN 1 END AS late", "agee > 1", "Did you mean 'age'?"),
        ("CASE WHEN age > 1 AND plan = 'basik' THEN 1 END AS late", "plan = 'basik'", "Did you mean 'basic'?"),
        ("CASE WHEN COALESCE(age, 0) > 1 THEN 1 END AS late", "COALESCE", "COALESCE cannot be imported"),
        ("CASE WHEN age NOT IN (1, NULL) THEN 1 END AS late", "age NOT IN", "Use IS NULL"),
        ("CASE WHEN age IS NOT TRUE THEN 1 END AS late", "age", "cannot be imported"),
        ("CASE WHEN plan LIKE 'PRO' THEN 1 END AS late", "plan LIKE", "letter case"),
        ("CASE WHEN age > 1 THEN 0.7 END AS late", "0.7", "must give 1 or 0"),
        ("CASE WHEN age > 1 THEN age + 1 END AS late", "age + 1", "must give a constant"),
        ("CASE WHEN age > 1 THEN 1 END AS latte", "latte", "Did you mean 'late'?"),
        ("CASE WHEN age > 1 THEN 1 END AS late FROM t WHERE plan = 'pro'", "plan = 'pro'", "remove this"),
        ("1 - CASE WHEN age > 1 THEN 1 END AS late", "1 - CASE", "stand alone"),
        ("CASE WHEN age > 1 THEN 1 ELSE 0 FROM t", "0 FROM", "Expected END"),
    ],
)
def test_what_cannot_be_kept_is_refused_at_its_place(text, place, cause):
    with pytest.raises(RuleTextError) as caught:
        parse_rules(f"SELECT id,\n{text}", Schema(LABELS))
    assert cause in caught.value.cause and caught.value.place == f"Line 2, column {text.index(place) + 1}"
