import numpy as np
import pytest
from msgspec.structs import replace

from mlrule_gui.engine.analysis.no_rule import why_no_rule
from mlrule_gui.engine.compact.cuts import cut_for, with_cut
from mlrule_gui.engine.compact.settings import CompactSettings
from mlrule_gui.engine.conditions import Threshold
from mlrule_gui.engine.rules import DecisionList, LabelValue, Rule
from mlrule_gui.engine.seco.settings import SeCoSettings
from mlrule_gui.engine.table import Column, Examples, Table

X = np.arange(400.0)
DEFAULTS = CompactSettings()


def examples_of(exclusive=False, **labels):
    truth = np.column_stack(list(labels.values())).astype(np.uint8)
    return Examples(Table((Column("x"), Column("same")), np.c_[X, X * 0]), tuple(labels), truth, exclusive)


def listed(examples, *heads):
    rules = [Rule((Threshold("x", ">", 299),), (LabelValue(*head),), origin="selected") for head in heads]
    return DecisionList.of(rules, examples).rated(examples)


def test_labels_are_grouped_by_their_reason():
    examples = examples_of(found=X > 299, never=X < 0, rare=X < 3, rarer=X < 2, noise=X % 7 == 0)
    never, rare, noise = why_no_rule(listed(examples, ("found", 1)), DEFAULTS, examples)
    assert str(never) == "No rule finds 'never'. The training rows hold no example. Add some."
    assert rare.labels == ["rare", "rarer"] and "fewer than 10" in rare.reason
    assert noise.labels == ["noise"] and "beat chance" in noise.reason and "aim for rare labels" in noise.next_step
    (without_rows,) = why_no_rule(listed(examples, ("found", 1)), DEFAULTS)
    assert len(without_rows.labels) == 4


@pytest.mark.parametrize(
    ("settings", "stopped", "words"),
    [
        (DEFAULTS, False, "no condition that beats chance."),
        (CompactSettings(min_coverage=300), False, "on at least 300 rows"),
        (CompactSettings(forbid=("x",)), False, "Every feature is forbidden"),
        (DEFAULTS, True, "stopped early"),
        (SeCoSettings(), False, "met its settings"),
    ],
)
def test_an_empty_list(settings, stopped, words):
    examples = examples_of(y=X % 7 == 0)
    (note,) = why_no_rule(listed(examples), settings, examples, stopped)
    assert words in note.reason


def test_a_limit_and_an_edit_are_named():
    examples = examples_of(a=X > 299, b=X < 100)
    model = listed(examples, ("a", 1))
    assert "limit of 1 rule" in why_no_rule(model, CompactSettings(max_rules=1), examples)[0].reason
    off = replace(model, rules=(replace(model.rules[0], enabled=False),))
    assert "by hand" in why_no_rule(off, DEFAULTS, examples)[0].reason


def test_the_cost_that_it_names_flags_the_best_tier():
    examples = examples_of(y=(X > 299) & (X % 9 == 0))
    model = with_cut(listed(examples, ("y", 1)), DEFAULTS)
    (note,) = why_no_rule(model, DEFAULTS, examples)
    assert "10.9%, is below the cut of" in note.reason and "cost of a miss to 9," in note.next_step
    assert why_no_rule(with_cut(model, CompactSettings(miss_cost=8)), DEFAULTS)
    assert not why_no_rule(with_cut(model, CompactSettings(miss_cost=9)), DEFAULTS)


@pytest.mark.parametrize("settings", [DEFAULTS, CompactSettings("macro-f1"), CompactSettings(miss_cost={"no": 2.0})])
def test_the_cut_that_is_shown_is_the_one_that_decides(settings):
    yes = np.random.default_rng(0).random(400) < X / 500
    examples = examples_of(True, no=~yes, yes=yes)
    bodies = [*((Threshold("x", ">", low),) for low in range(360, 0, -40)), ()]
    rules = [Rule(body, (LabelValue("yes", 1),), True, "selected") for body in bodies]
    model = with_cut(DecisionList.of(rules, examples).rated(examples), settings)
    flagged = [rule.head[0].label == "yes" for rule in model.rules]
    assert flagged == [rule.rate_of("yes") >= cut_for(model, "yes", settings) for rule in model.rules]
    assert any(flagged) and not all(flagged)


def test_a_table_without_features_and_a_script_without_spaces_are_named():
    examples = Examples(Table((), np.empty((400, 0))), ("y",), (X[:, None] % 7 == 0).astype(np.uint8))
    assert "No column is a feature" in why_no_rule(listed(examples), DEFAULTS, examples)[0].reason
    (note,) = why_no_rule(listed(examples), DEFAULTS, examples, unspaced=["message"])
    assert "from 'message', since its script does not separate words" in note.reason
