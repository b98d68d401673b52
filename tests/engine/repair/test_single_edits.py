import numpy as np
import pytest
from msgspec.structs import replace

from mlrule_gui.engine.analysis.changes import changed_rows
from mlrule_gui.engine.conditions import Category, Mentions, Threshold
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.repair.edits import EditSearch
from mlrule_gui.engine.repair.losses import Losses
from mlrule_gui.engine.rules import DecisionList, LabelValue, Rule
from mlrule_gui.engine.table import Column, Examples, Table
from tests.lists import awkward_examples, random_list
from tests.texts import text_table

COLUMNS = Column("x"), Column("z"), Column("plan", "nominal", tuple("abcde"))
YES, NO = (LabelValue("y", 1),), (LabelValue("y", 0),)
HIGH, LOW = Threshold("x", ">", 50), Threshold("z", "<=", 30)


def labelled_by(*rules, table=None):
    rng = np.random.default_rng(0)
    table = table or Table(COLUMNS, rng.integers(0, [100, 100, 5], (3000, 3)).astype(float))
    return Examples(table, ("y",), DecisionList(table.columns, ("y",), rules).predict(table))


def search(rules, examples, **options):
    return EditSearch(DecisionList.of(rules, examples), examples, miss_costs=np.ones(len(examples.labels)), **options)


@pytest.mark.parametrize(
    ("have", "want", "words"),
    [
        ((Threshold("x", ">", 30), LOW), (HIGH, LOW), "change x > 30 to x > 50"),
        ((HIGH,), (HIGH, LOW), "add z ≤ 30"),
        ((HIGH, LOW), (HIGH,), "drop z ≤ 30"),
        ((Category("plan", ("a", "b")),), (Category("plan", ("a", "d")),), "add 'd'; remove 'b' in the set for plan"),
    ],
)
def test_the_best_edit_restores_the_true_body(have, want, words):
    best = search([Rule(have, YES, name="mine")], labelled_by(Rule(want, YES))).of_rule(0)[0]
    assert (best.after, best.words, best.worse) == (Rule(want, YES, name="mine"), words, 0)


def test_a_head_is_flipped_and_a_useless_rule_dropped():
    examples = labelled_by(Rule((HIGH,), YES))
    assert search([Rule((HIGH,), NO)], examples).of_rule(0)[0].after.head == YES
    assert search([Rule((LOW,), NO), Rule((HIGH,), YES)], examples).of_rule(0)[0].after is None


def test_keywords_go_in_and_out():
    texts = [f"{one} {other}" for one in ("refund", "repay", "hello", "card") for other in ("now", "please")] * 20
    examples = labelled_by(Rule((Mentions("m", ("refund", "repay")),), YES), table=text_table(m=texts))
    best = search([Rule((Mentions("m", ("refund", "card")),), YES)], examples).of_rule(0)[0]
    assert best.after.body == (Mentions("m", ("refund", "repay")),)


def test_a_new_rule_mends_the_given_errors_and_avoids_forbidden_columns():
    plan = Rule((Category("plan", ("c",)),), YES)
    examples = labelled_by(Rule((HIGH, LOW), YES), plan)
    rules = (Rule((), NO, stops=True),)
    best = search(rules, examples).new_rules(np.flatnonzero(HIGH.holds(examples.table) & LOW.holds(examples.table)))[0]
    assert (best.place, set(best.after.body), best.worse) == (0, {HIGH, LOW}, 0)
    allowed = search(rules, examples, forbidden=["x"]).new_rules()
    assert allowed[0].after == plan
    assert not any("x" in test.columns for edit in allowed for test in edit.after.body)


def test_a_perfect_list_gets_no_edit():
    found = search([Rule((HIGH,), YES)], labelled_by(Rule((HIGH,), YES)))
    assert found.of_rule(0) == found.new_rules() == []


@pytest.mark.parametrize("seed", range(12))
def test_each_effect_is_what_the_edited_list_does(seed):
    examples = awkward_examples(seed, rows=80, is_sparse=seed % 3 == 0)
    model = random_list(seed, examples, rules=5)
    found = search(model.rules, examples)
    edits = [*found.new_rules(), *(edit for index in range(5) for edit in found.of_rule(index))]
    assert edits
    for edit in edits:
        edited = DecisionList.of(edit.applied(model.rules), examples)
        changes = changed_rows(model, edited, examples)
        assert (edit.better, edit.worse) == (changes.better, changes.worse)
        for test in edited.conditions():
            test.check(examples.table.by_name, examples.labels)


@pytest.mark.parametrize("seed", range(12))
def test_a_rules_gains_are_those_of_two_whole_walks(seed):
    examples = awkward_examples(seed)
    rules = [rule for rule in random_list(seed, examples).rules if seed % 2 or not rule.depends_on_labels]
    losses = Losses(examples, 1.0 + np.arange(len(examples.labels)), Control())
    for index, rule in enumerate(rules):
        above, below = rules[:index], rules[index + 1 :]
        plain = losses.of(above + below) - losses.of([*above, replace(rule, body=()), *below])
        assert np.allclose(losses.gains(above, rule, below), plain)
