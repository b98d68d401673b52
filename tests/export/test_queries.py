"""How a query reads, and what can be told of a dialect without its server."""

import sqlite3

import pytest
import sqlglot
from msgspec.structs import replace

from mlrule_gui.engine.conditions import Category, LabelIs, Missing, Threshold
from mlrule_gui.engine.rules import DecisionList, LabelValue, Rule
from mlrule_gui.engine.table import Column
from mlrule_gui.errors import InputError
from mlrule_gui.export.formats import DIALECT_TITLES
from mlrule_gui.export.sql.dialects import DIALECTS, find_dialect
from mlrule_gui.export.sql.names import answer_names
from mlrule_gui.export.sql.query import to_sql
from tests.export.targets import TARGETS, agree, one_rule_each
from tests.lists import HOSTILE, awkward_examples, random_list, with_names

CHURN = LabelValue("churn", 1)
SHORT = DecisionList(
    (Column("plan", "nominal", ("Basic", "Pro")), Column("months")),
    ("churn",),
    (
        Rule((Category("plan", ("Basic",)), Threshold("months", "<=", 3)), (CHURN,), name="New", note="Call\nthem"),
        Rule((Threshold("months", ">", 24),), (LabelValue("churn", 0),)),
        Rule((), (CHURN,)),
    ),
)


def test_every_dialect_is_offered_and_found_by_its_title():
    assert {key: dialect.title for key, dialect in DIALECTS.items()} == DIALECT_TITLES
    assert all(find_dialect(dialect.title) is dialect for dialect in DIALECTS.values())


@pytest.mark.parametrize("dialect", DIALECTS)
def test_the_rules_come_first_with_their_names(dialect):
    lines = [line.strip() for line in to_sql(SHORT, dialect).splitlines()]
    start = lines.index("-- New: Call them")
    assert start <= 5 and "'Basic'" in lines[start + 1]
    assert lines[start + 2].endswith("> 24 THEN 2 -- not churn") and lines[start + 3] == "ELSE 3 -- churn"
    assert len(to_sql(SHORT, dialect, clean=True).splitlines()) <= 24


@pytest.mark.parametrize("target", TARGETS[1:])
@pytest.mark.parametrize("seed", range(12))
def test_named_rules_with_rates_on_clean_columns(target, seed):
    examples = awkward_examples(seed, rows=25, labels=1 + seed % 3)
    model = with_names(random_list(seed, examples, rules=20, stops=1 if seed % 4 == 1 else 0.2).rated(examples))
    agree(target, model, examples.table, ["rules", "decided", "cleaned"][seed % 3], clean=seed % 2 == 0)


def test_a_table_that_was_scored_before_gets_new_answers():
    database = sqlite3.connect(":memory:")
    database.execute("CREATE TABLE data AS SELECT 'Pro' AS plan, 30 AS months, 1 AS deciding_rule, 1 AS value")
    assert database.execute(to_sql(SHORT)).fetchall() == [("Pro", 30, 1, 1, 2, 0.5, 0)]


@pytest.mark.parametrize("name", ["mysql", "sqlserver", "bigquery", "snowflake", "spark"])
@pytest.mark.parametrize("seed", range(8))
def test_a_query_parses_and_users_text_stays_text(name, seed):
    """MySQL's reading of texts is nested too deeply for sqlglot's parser."""
    dialect, examples = DIALECTS[name], awkward_examples(seed, hostile=seed % 2 == 1, all_kinds=name != "mysql")
    model = with_names(random_list(seed, examples, rules=12))
    try:
        query = to_sql(model, name, "my.table; --")
    except InputError as error:
        assert seed % 2 and dialect.title in str(error)
        return
    (tree,) = sqlglot.parse(query, dialect.sqlglot_name)
    assert set(answer_names(model, dialect)) <= set(tree.named_selects)
    assert "table; --" in {table.name for table in tree.find_all(sqlglot.exp.Table)}


@pytest.mark.parametrize("name", ["sqlserver", "bigquery", "snowflake"])
def test_categories_are_parsed_as_they_were_written(name):
    column = Column("c", "nominal", tuple(HOSTILE))
    query = to_sql(one_rule_each(column, Category("c", column.values)), name, clean=True)
    among = sqlglot.parse_one(query, DIALECTS[name].sqlglot_name).find(sqlglot.exp.CTE).find(sqlglot.exp.In)
    assert sorted(literal.this for literal in among.expressions) == sorted(HOSTILE)


@pytest.mark.parametrize(
    ("dialect", "column", "message"),
    [
        ("mysql", Column("c", "nominal", ("a", "a ")), "MySQL ignores the final space of 'a ' in 'c'"),
        ("sqlserver", Column("c", "nominal", ("a ",)), "SQL Server ignores the final space"),
        ("mysql", Column("x" * 65), "MySQL cannot have a column named 'xxx"),
        ("bigquery", Column("price (net)"), r"BigQuery cannot have a column named 'price \(net\)'"),
        ("spark", Column("${x}"), "Spark cannot have a column"),
    ],
)
def test_what_a_database_cannot_do_is_refused_by_name(dialect, column, message):
    with pytest.raises(InputError, match=message):
        to_sql(one_rule_each(column, Missing(column.name)), dialect)


def test_a_threshold_or_a_chain_beyond_a_database_is_refused():
    with pytest.raises(InputError, match="SQL Server has no number as small as 5e-324"):
        to_sql(one_rule_each(Column("x"), Threshold("x", ">", 5e-324)), "sqlserver")
    chain = one_rule_each(Column("x"), Missing("x"), *(LabelIs(f"y{k}", 1) for k in range(60)))
    with pytest.raises(InputError, match="61 deep: too deep for MySQL"):
        to_sql(chain, "mysql")
    assert "`pred_a_b`" in to_sql(replace(SHORT, labels=("a/b",), rules=()), "bigquery")
