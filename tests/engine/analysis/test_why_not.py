from itertools import permutations, product

import numpy as np
import pytest

from mlrule_gui.engine.analysis.row import single_row
from mlrule_gui.engine.analysis.why_not import why_not
from mlrule_gui.engine.conditions import Category, DatePart, Formula, Includes, Mentions, Missing, Threshold
from mlrule_gui.engine.phrases import parse_date
from mlrule_gui.engine.rules import DecisionList, LabelValue, Rule
from mlrule_gui.engine.table import Column, Table
from mlrule_gui.errors import InputError
from tests.lists import awkward_examples, plain_walk, random_list
from tests.texts import text_table


def fewest_changes(model, table, row, q, fixed=()):
    """By brute force over every value that the tests can tell apart; a value may stay missing, but not become so."""
    old = single_row(table, row).matrix[0]
    options = []
    for column, value in zip(table.columns, old, strict=True):
        tests = [c for rule in model.rules for c in rule.body if isinstance(c, Threshold) and c.column == column.name]
        cuts = [test.value + shift for test in tests for shift in (0, 1e-3)]
        cuts = np.floor([*cuts, *(test.value + 1 for test in tests)]) if column.kind == "date" else cuts
        options.append([value] if column.name in fixed else [value, *(range(len(column.values)) or {0.0, *cuts})])
    rows = np.array(list(product(*options)))
    answers = model.predict(Table(table.columns, rows))[:, q]
    changed = ((rows != old) & ~np.isnan(rows)).sum(axis=1)
    return changed[answers != answers[0]].min(initial=99)


@pytest.mark.parametrize("seed", range(40))
def test_the_change_flips_the_label_and_no_smaller_one_does(seed):
    examples = awkward_examples(seed, rows=12, features=4, labels=3, is_sparse=seed % 5 == 0, all_kinds=False)
    model, table = random_list(seed, examples, rules=10, conditions=(1, 1, 2, 2, 3)), examples.table
    for row, (q, label) in product(range(3), enumerate(model.labels)):
        fixed = list(table.index)[:row]
        answer = why_not(model, table, row, label, fixed=fixed)
        assert not any(change.column.name in fixed for change in answer.changes)
        assert answer.predicted == model.predict(table)[row, q]
        assert not answer.exhausted
        assert (len(answer.changes) or 99) <= fewest_changes(model, table, row, q, fixed)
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


def changed_row(table, row, answer):
    return single_row(table, row, {change.column.name: change.new for change in answer.changes})


@pytest.mark.parametrize("seed", range(60))
def test_with_every_kind_of_condition_the_change_flips_the_label(seed):
    """And where it says that nothing would, no other row gets the other answer."""
    examples = awkward_examples(seed, rows=20, labels=3, hostile=seed % 3 == 0, is_sparse=seed % 5 == 0, all_kinds=True)
    model, table = random_list(seed, examples, rules=10, conditions=(1, 1, 2, 2, 3)), examples.table
    is_whole = ~np.isnan([table.values(name) for name in table.index]).any(axis=0)
    for row, (q, label) in product(range(3), enumerate(model.labels)):
        answer = why_not(model, table, row, label)
        assert answer.predicted == model.predict(table)[row, q]
        if answer.changes:
            steps = plain_walk(model, changed_row(table, row, answer), 0)
            assert any((label, 1) in written for *_, written in steps) != answer.predicted
        elif not answer.exhausted:
            assert (model.predict(table)[is_whole, q] == answer.predicted).all()
        for change in answer.changes:
            assert change.column.kind not in ("date", "time") or not change.new % 1 > 0
            assert change.column.kind != "time" or not (change.new < 0 or change.new >= 86_400)


@pytest.mark.parametrize("seed", range(40))
def test_words_are_found_whenever_some_text_would_do(seed):
    rng, words = np.random.default_rng(seed), ["a", "b", "c", "d"]
    texts = [" ".join(text) for size in range(5) for text in permutations(words, size)]
    keywords, table = [*words, "a b", "c a", "d*"], text_table(text=texts)

    def test():
        values = tuple(rng.choice(keywords, rng.integers(1, 4), replace=False).tolist())
        return Mentions("text", values, bool(rng.random() < 0.4), int(rng.integers(1, len(values) + 1)))

    rules = [
        Rule((test(), test()), (LabelValue(str(rng.choice(["y", "z"])), 1),), rng.random() < 0.5) for _ in range(5)
    ]
    model = DecisionList(table.columns, ("y", "z"), tuple(rules))
    answers = model.predict(table)[:, 0]
    for row in rng.integers(len(texts), size=5):
        answer = why_not(model, table, row, "y")
        assert answer.changes or answer.exhausted or (answers == answers[row]).all()
        assert not answer.changes or model.predict(changed_row(table, row, answer))[0, 0] != answers[row]


def ask(table, *body, row=0):
    return why_not(DecisionList(table.columns, ("y",), (Rule(body, (LabelValue("y", 1),)),)), table, row, "y")


def test_sentences_name_the_missing_and_the_blocking_words_briefly():
    table = text_table(text=["It has NOT come, not yet", "Arrived and arrival", "it arrived"])
    wanted = Mentions("text", ("arriv*", *(f"word{n}" for n in range(99))))
    answer = ask(table, wanted, Mentions("text", ("never", "not"), negated=True))
    assert answer.reason == (
        "Rule 1 comes nearest to predicting y: it needs text to mention any of {arriv*, word0, word1, word2, "
        "… 96 more}, but it does not; it is blocked, as text mentions 'NOT'."
    )
    assert answer.remedy == "Removing 'NOT' from text and adding 'arrived' would add y."
    assert answer.changes[0].new == "It has come, yet arrived"
    answer = ask(table, wanted, row=1)
    assert answer.reason == "Rule 1 predicted y, as the row has 'Arrived' and 'arrival'."
    assert answer.remedy == "Removing 'Arrived' and 'arrival' from text would remove y."
    assert ask(table, Mentions("text", ("a", "yet", "b"), at_least=2)).remedy == "Adding 'a' to text would add y."
    assert ask(table, Missing("text")).remedy == "Emptying text would add y."


def test_items_come_and_go_with_their_separator():
    table = text_table(Column("to", "list"), to=["Japan; Mexico; Peru"])
    answer = ask(table, Includes("to", ("mexico", "peru"), negated=True), Includes("to", ("New Zealand",)))
    assert answer.changes[0].new == "Japan; New Zealand"


def test_a_date_moves_to_another_hour_weekday_and_month_at_once():
    table = text_table(Column("at", "date"), at=[parse_date("2024-05-15 10:30")])
    late, weekend = Threshold(DatePart("hour", "at"), ">", 17), Category(DatePart("weekday", "at"), ("Sat", "Sun"))
    assert ask(table, weekend).remedy == (
        "Changing at from 2024-05-15 10:30:00 to 2024-05-12 10:30:00 would add y. Then weekday of at is Sun."
    )
    (change,) = ask(table, late, weekend, Category(DatePart("month", "at"), ("Jul",))).changes
    assert change.new == parse_date("2024-07-06 18:30")


def test_times_durations_and_formulas_move_in_their_columns_steps():
    table = text_table(Column("t", "time"), Column("d", "duration"), t=[540], d=[7200], a=[10], b=[20])
    assert "t from 00:09 to 00:04 " in ask(table, Threshold("t", "<", 300, "time")).remedy
    assert "d from 2 hours to 5 hours " in ask(table, Threshold("d", ">=", 18_000, "duration")).remedy
    assert ask(table, Threshold("t", "<", 0, "time")).remedy == "No other values in this row would add y."
    answer = ask(table, Threshold(Formula("a", "/", "b"), ">=", 2))
    assert answer.remedy == "Changing b from 20 to 5 would add y. Then a / b is 2."


@pytest.mark.parametrize(("a", "shown"), [(1, "0.3333"), (4.49999, "1.499997"), (-370_370.5, "-123457")])
def test_a_formulas_value_is_rounded_but_never_onto_its_threshold(a, shown):
    answer = ask(text_table(a=[a], b=[3]), Threshold(Formula("a", "/", "b"), ">=", 1.5))
    assert answer.reason.endswith(f"but a / b is {shown}.")
