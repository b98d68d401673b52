import numpy as np
import pytest

from mlrule_gui.engine.conditions import Category, Threshold
from mlrule_gui.engine.conditions.bodies import combined
from mlrule_gui.engine.rules import LabelValue, Rule
from mlrule_gui.engine.table import UNSEEN, Column, Table


@pytest.mark.parametrize(
    ("values", "text"),
    [
        (("basic", "plus, yearly"), 'plan is one of {basic, "plus, yearly"}'),
        (("plus, yearly",), 'plan = "plus, yearly"'),
        (("a}", '"b"', '12"', "R AND D"), 'plan is one of {"a}", """b""", 12", "R AND D"}'),
    ],
)
def test_a_category_is_quoted_where_it_could_be_misread(values, text):
    assert str(Category("plan", values)) == text


def test_a_columns_tests_read_as_one():
    body = (
        Category("country", ("A", "B"), negated=True),
        Threshold("age", "<=", 9),
        Category("country", ("C",), negated=True),
        Threshold("age", ">", 2),
    )
    rule = Rule(body, (LabelValue("late, lost", 1), LabelValue("paid", 0)))
    assert str(rule) == 'IF country is none of {A, B, C} AND 2 < age ≤ 9 THEN "late, lost", not paid'


@pytest.mark.parametrize("seed", range(40))
def test_joined_tests_of_categories_hold_on_the_same_rows(seed):
    rng, values = np.random.default_rng(seed), tuple("abcde")
    table = Table((Column("x", "nominal", values),), np.array([[0, 1, 2, 3, 4, UNSEEN, np.nan]]).T)
    body = [Category("x", tuple(rng.permutation(values)[: rng.integers(1, 4)]), rng.random() < 0.6) for _ in range(3)]
    before, after = (np.all([test.holds(table) for test in tests], axis=0) for tests in (body, combined(body)))
    assert (before == after).all() and (len(combined(body)) == 1 or not before.any())
