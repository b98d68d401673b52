import numpy as np
import pytest

from mlrule_gui.engine.analysis.rounding import Rounding
from mlrule_gui.engine.conditions import Threshold
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.phrases import parse_date, parse_number
from mlrule_gui.engine.rules import Rule
from mlrule_gui.engine.table import Column, Table
from mlrule_gui.errors import InputError
from tests.lists import awkward_examples, random_list


@pytest.mark.parametrize("seed", range(20))
def test_it_agrees_with_phrases_on_the_whole_table(seed):
    examples = awkward_examples(seed, hostile=seed % 2, is_sparse=seed % 3 == 0)
    table, tests = examples.table, [test for rule in random_list(seed, examples, 20).rules for test in rule.body]
    rounding = Rounding([table.take(np.arange(25)), table.take(np.arange(25, 40))])
    rounding.prepare(tests, Control())
    for test in tests:
        assert str(rounding.condition(test)) == str(test.rounded(table))
        if isinstance(test, Threshold):
            assert np.array_equal(rounding.condition(test).holds(table), test.holds(table))


def test_only_a_searched_rule_is_rounded():
    test = Threshold("x", ">", 2.125)
    searched, typed = Rule((test,), (), origin="searched"), Rule((test,), (), origin="edited")
    rounding = Rounding([Table((Column("x"),), np.array([[1.0], [3.25]]))])
    rounding.prepare_rules([searched, typed], Control())
    assert [rounding.rule(rule).body[0].value for rule in (searched, typed)] == [2, 2.125]


def test_a_searched_test_of_zeros_and_ones_is_shown_as_an_equality():
    rule = Rule((Threshold("x", "<=", 0.5),), (), origin="searched")
    for values, shown in (([0, 1, np.nan], "x = 0"), ([0, 1, 2], "x ≤ 0.5")):
        rounding = Rounding([Table((Column("x"),), np.array(values, float)[:, None])])
        rounding.prepare_rules([rule], Control())
        assert str(rounding.rule(rule).body[0]) == shown


def test_typed_thresholds():
    assert parse_number(" −1.5e3 ") == -1500
    assert parse_date("1970-01-02 00:01") == 86_460


@pytest.mark.parametrize(
    ("text", "date"),
    [
        ("", False),
        ("nan", False),
        ("1e999", False),
        ("1,200", False),
        ("17", True),
        ("NaT", True),
        ("2024-02-30", True),
    ],
)
def test_what_is_no_threshold_is_refused(text, date):
    with pytest.raises(InputError, match="is not a"):
        (parse_date if date else parse_number)(text)
