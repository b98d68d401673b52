from typing import get_args

import msgspec
import numpy as np
import pytest

from mlrule_gui.engine.analysis.row import single_row
from mlrule_gui.engine.analysis.why_not import why_not
from mlrule_gui.engine.conditions import Category, ColumnTerm, Condition, Missing, Term, Threshold, terms_of
from mlrule_gui.engine.conditions.base import BaseCondition, SetOperand, TextOperand
from mlrule_gui.engine.conditions.editing import initial_tests, offered_terms, operators_for
from mlrule_gui.engine.conditions.terms import BaseTerm
from mlrule_gui.engine.rules import DecisionList, LabelValue, Rule
from mlrule_gui.engine.table import Column, Table
from tests.lists import awkward_examples, random_list


def kinds_below(base):
    """The package's classes that derive from it and have no subclasses."""
    own = [kind for kind in base.__subclasses__() if kind.__module__.startswith("mlrule_gui")]
    return {leaf for kind in own for leaf in kinds_below(kind) or [kind]}


def test_every_kind_is_in_its_union_and_in_the_random_lists():
    """The exports and the walk are checked on the random lists."""
    drawn = [t for seed in range(20) for t in random_list(seed, awkward_examples(seed, all_kinds=True)).conditions()]
    assert kinds_below(BaseCondition) == set(get_args(Condition)) == set(map(type, drawn))
    assert kinds_below(BaseTerm) == set(get_args(Term) or [Term]) == set(map(type, terms_of(drawn)))


def test_a_plain_column_is_saved_as_its_name():
    test = Missing(ColumnTerm("x"))
    assert test == Missing("x") and test.term == ColumnTerm("x")
    assert msgspec.to_builtins(test) == {"test": "missing", "column": "x"}


@pytest.mark.parametrize("seed", range(10))
def test_whatever_the_editor_offers_is_valid_and_reads_back(seed):
    examples = awkward_examples(seed, hostile=seed % 2, all_kinds=True)
    columns = examples.table.by_name
    initial = [
        test for term in offered_terms(columns.values()) for test in initial_tests(term, columns, examples.table)
    ]
    for condition in [*initial, *random_list(seed, examples).conditions()]:
        variants = operators_for(condition, columns).values()
        assert condition in variants or not variants
        for variant in variants:
            variant.check(columns, examples.labels)
            match variant.operand(columns):
                case TextOperand(text, parse):
                    assert str(parse(text)) == str(variant)
                case SetOperand(values, choices, choose):
                    assert choose(values) == variant and set(values) <= set(choices)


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
