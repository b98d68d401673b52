from typing import get_args

import msgspec
import numpy as np
import pytest

from mlrule_gui.engine.analysis.row import single_row
from mlrule_gui.engine.analysis.why_not import why_not
from mlrule_gui.engine.conditions import (
    Category,
    ColumnTerm,
    Condition,
    Includes,
    Mentions,
    Missing,
    Term,
    Threshold,
    body_text,
    terms_of,
)
from mlrule_gui.engine.conditions.base import BaseCondition, SetOperand, TextOperand
from mlrule_gui.engine.conditions.editing import (
    initial_test,
    initial_tests,
    offered_terms,
    operators_for,
)
from mlrule_gui.engine.conditions.terms import BaseTerm
from mlrule_gui.engine.rules import DecisionList, LabelValue, Rule
from mlrule_gui.engine.table import Column, Table
from mlrule_gui.errors import InputError
from tests.lists import awkward_examples, random_list


def kinds_below(base):
    """The package's classes that derive from it and have no subclasses."""
    own = [kind for kind in base.__subclasses__() if kind.__module__.startswith("mlrule_gui")]
    return {leaf for kind in own for leaf in kinds_below(kind) or [kind]}


def test_every_kind_is_in_its_union_and_in_the_random_lists():
    """The exports and the walk are checked on the random lists."""
    drawn = [t for seed in range(20) for t in random_list(seed, awkward_examples(seed)).conditions()]
    assert kinds_below(BaseCondition) == set(get_args(Condition)) == set(map(type, drawn))
    assert kinds_below(BaseTerm) == set(get_args(Term) or [Term]) == set(map(type, terms_of(drawn)))


def test_a_plain_column_is_saved_as_its_name():
    test = Missing(ColumnTerm("x"))
    assert test == Missing("x") and test.term == ColumnTerm("x")
    assert msgspec.to_builtins(test) == {"test": "missing", "column": "x"}


@pytest.mark.parametrize("seed", range(10))
def test_whatever_the_editor_offers_is_valid_and_reads_back(seed):
    examples = awkward_examples(seed, hostile=seed % 2)
    columns = examples.table.by_name
    initial = [
        test for term in offered_terms(columns.values()) for test in initial_tests(term, columns, examples.table)
    ]
    for condition in [*initial, *random_list(seed, examples).conditions()]:
        variants = operators_for(condition, columns, examples.table).values()
        assert (condition,) in variants or not variants
        for line in (test for variant in variants for test in variant):
            line.check(columns, examples.labels)
            match line.operand(columns):
                case TextOperand(text, parse):
                    assert parse(text).phrase() == line.phrase()
                case SetOperand(values, choices, choose):
                    assert choose(values) == line and set(values) <= set(choices)


@pytest.mark.parametrize(
    ("kind", "op", "value", "equal", "between"),
    [
        ("numeric", ">", 4, "x = 4", "4 ≤ x ≤ 60"),
        ("numeric", "<", 4, "x = 4", "0 ≤ x ≤ 4"),
        ("numeric", ">", 60, "x = 60", "60 ≤ x ≤ 61"),
        ("time", ">", 86_399, "x = 23:59:59", "00:00 ≤ x ≤ 23:59:59"),
        ("time", "<=", 0, "x = 00:00", "00:00 ≤ x ≤ 23:59:59"),
        ("date", ">", 86_400.5, "x = 1970-01-02", "1970-01-02 ≤ x ≤ 1970-01-03"),
    ],
)
def test_equal_is_one_condition_and_between_two(kind, op, value, equal, between):
    table = Table((Column("x", kind),), np.array([[0.0], [4], [60], [np.nan]]))
    found = operators_for(Threshold("x", op, value, kind), table.by_name, table)
    assert (body_text(found["="]), body_text(found["between"])) == (equal, between)
    assert (len(found["="]), len(found["between"])) == (1, 2)


def test_a_column_of_zeros_and_ones_starts_as_equal_to_one():
    table = Table((Column("senior"),), np.array([[0.0], [0], [1], [np.nan]]))
    assert str(initial_test(ColumnTerm("senior"), table.by_name, table).phrase()) == "senior = 1"
    for op, value, equal in ((">", 0, 1), ("<=", 0.5, 0), ("<", 1, 0), (">=", 0, 0)):
        found = operators_for(Threshold("senior", op, value), table.by_name, table)
        assert body_text(found["="]) == f"senior = {equal}"


def test_keywords_are_added_once_and_enough_of_them_stay():
    test = Mentions("text", ("refund*", "card"), at_least=2)
    assert test.adding(["CARD", "Money back", "money-back"]).values == ("refund*", "card", "Money back")
    for change, message in (
        (lambda: test.adding(["Card!"]), "has that already"),
        (lambda: test.adding(["?"]), "no letter or digit"),
        (lambda: test.adding(["*fund"]), "can only end a keyword"),
        (lambda: Includes("country", ("Peru",)).adding(["Japan; India"]), "several items"),
        (lambda: test.removing("card"), "counts to 2"),
        (lambda: test.operand({}).parse("3"), "from 1 to 2"),
        (lambda: test.operand({}).parse("1").removing("card").removing("refund*"), "the last one"),
    ):
        with pytest.raises(InputError, match=message):
            change()


def test_editing_starts_from_the_median_or_the_commonest_category():
    columns = Column("x"), Column("c", "nominal", ("a", "b"))
    table = Table(columns, np.array([[1, 0], [9, 1], [4, 1], [np.nan, np.nan]]))
    first = [initial_tests(term, table.by_name, table)[0] for term in offered_terms(columns)]
    assert first == [Threshold("x", ">", 4), Category("c", ("b",))]


class Gap(BaseTerm, frozen=True):
    """As much of a term of two columns as "Why not?" needs."""

    columns = ("a", "b")

    def __str__(self):
        return "a − b"

    def as_column(self, columns):
        return Column(str(self))

    def values(self, table):
        return table.values("a") - table.values("b")

    def solve(self, value, column, row):
        return [row.values("b")[0] + value if column == "a" else row.values("a")[0] - value]


@pytest.mark.parametrize(
    ("others", "changes"),
    [
        ([], {"a": 16}),  # a has the wider range, so it is the smaller move
        ([Threshold("a", "<=", 12)], {"b": -1}),
        ([Threshold("b", ">", 7)], {"a": 19, "b": 8}),
    ],
)
def test_why_not_moves_either_column_of_a_term(others, changes):
    table = Table((Column("a"), Column("b")), np.array([[10.0, 5], [100, 0]]))
    model = DecisionList(table.columns, ("y",), (Rule((Threshold(Gap(), ">", 10), *others), (LabelValue("y", 1),)),))
    answer = why_not(model, table, 0, "y")
    assert "it needs a − b > 10, but a − b is 5" in answer.reason
    assert {change.column.name: change.new for change in answer.changes} == changes
    assert model.predict(single_row(table, 0, changes))[0, 0]
