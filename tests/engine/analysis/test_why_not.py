from itertools import product

import numpy as np
import pytest

from mlrule_gui.engine.analysis.row import single_row
from mlrule_gui.engine.analysis.why_not import why_not
from mlrule_gui.engine.conditions import Category, Threshold
from mlrule_gui.engine.rules import DecisionList, LabelValue, Rule
from mlrule_gui.engine.table import Column, Table
from mlrule_gui.errors import InputError
from tests.lists import awkward_examples, random_list


def fewest_changes(model, table, row, q):
    """By brute force over every value that the tests can tell apart; a value may stay missing, but not become so."""
    old = single_row(table, row).matrix[0]
    options = []
    for column, value in zip(table.columns, old, strict=True):
        tests = [c for rule in model.rules for c in rule.body if isinstance(c, Threshold) and c.column == column.name]
        cuts = [test.value + shift for test in tests for shift in (0, 1e-3)]
        options.append([value, *(range(len(column.values)) or {0.0, *cuts})])
    rows = np.array(list(product(*options)))
    answers = model.predict(Table(table.columns, rows))[:, q]
    changed = ((rows != old) & ~np.isnan(rows)).sum(axis=1)
    return changed[answers != answers[0]].min(initial=99)


@pytest.mark.parametrize("seed", range(40))
def test_the_change_flips_the_label_and_no_smaller_one_does(seed):
    examples = awkward_examples(seed, rows=12, features=4, labels=3, is_sparse=seed % 5 == 0)
    model, table = random_list(seed, examples, rules=10, conditions=(1, 1, 2, 2, 3)), examples.table
    for row, (q, label) in product(range(3), enumerate(model.labels)):
        answer = why_not(model, table, row, label)
        assert answer.predicted == model.predict(table)[row, q]
        assert not answer.exhausted
        assert (len(answer.changes) or 99) <= fewest_changes(model, table, row, q)
        if answer.changes:
            changed = single_row(table, row, {change.column.name: change.new for change in answer.changes})
            assert model.predict(changed)[0, q] != answer.predicted


def test_sentences_name_the_cause_and_keep_the_columns_decimals():
    columns = (Column("amount"), Column("plan", "nominal", ("free", "pro")))
    rules = (
        Rule((Category("plan", ("free",)),), (), stops=True),
        Rule((Threshold("amount", ">", 99.75),), (LabelValue("billing", 1),)),
    )
    model = DecisionList(columns, ("billing", "urgent"), rules)
    table = Table(columns, np.array([[20.5, 0], [300.0, 1]]))
    answer = why_not(model, table, 0, "billing")
    assert (answer.nearest, answer.blocked_by) == (1, 0)
    assert "it needs amount > 99.75, but amount is 20.5; rule 1 had already ended the walk" in answer.reason
    assert answer.remedy == "Changing amount from 20.5 to 99.8 and plan from free to pro would add billing."
    assert why_not(model, table, 1, "billing").remedy == "Changing amount from 300 to 99.7 would remove billing."
    assert why_not(model, table, 0, "urgent").reason == "No rule predicts urgent."
    with pytest.raises(InputError, match="Did you mean 'urgent'"):
        why_not(model, table, 0, "urgnt")


@pytest.mark.parametrize(("row", "new"), [(0, 8), (1, 4)])
def test_an_infinite_value_moves_to_the_nearest_that_will_do(row, new):
    columns = (Column("ratio"),)
    rule = Rule((Threshold("ratio", ">", 3), Threshold("ratio", "<=", 8)), (LabelValue("risky", 1),))
    table = Table(columns, np.array([[np.inf], [-np.inf], [1], [9]]))
    (change,) = why_not(DecisionList(columns, ("risky",), (rule,)), table, row, "risky").changes
    assert change.new == new
