import numpy as np
import pytest
from msgspec.structs import replace

from mlrule_gui.engine.analysis.importance import importances, most_important
from mlrule_gui.engine.conditions import LabelTest, Threshold
from mlrule_gui.engine.rules import DecisionList, LabelValue, Rule
from mlrule_gui.engine.table import Column, Examples, Table
from tests.lists import awkward_examples, random_list


def brier(model, examples):
    return np.average(((model.scores(examples.table) - examples.truth) ** 2).mean(axis=1), weights=examples.weights)


@pytest.mark.parametrize("seed", range(24))
def test_it_is_the_rise_in_the_brier_score_without_the_rule(seed):
    examples = awkward_examples(seed, rows=40)
    if seed % 3 == 0:
        examples = examples.take(np.arange(40), np.random.default_rng(seed).uniform(0.5, 3, 40))
    model = random_list(seed, examples)
    rules = [replace(r, body=tuple(c for c in r.body if not isinstance(c, LabelTest))) for r in model.rules]
    model = DecisionList.of(rules, examples)
    model = model.rated(examples) if seed % 2 else model.counted(examples)
    without = [replace(model, rules=model.rules[:k] + model.rules[k + 1 :]) for k in range(len(rules))]
    expected = [brier(shorter, examples) - brier(model, examples) for shorter in without]
    assert importances(model, examples) == pytest.approx(expected, abs=1e-9)


def test_the_broad_rule_matters_most_and_a_lone_rule_is_not_singled_out():
    x = np.arange(100.0)[:, None]
    examples = Examples(Table((Column("x"),), x), ("y",), ((x < 3) | (x > 60)).astype(np.uint8))
    rules = [Rule((test,), (LabelValue("y", 1),)) for test in (Threshold("x", "<=", 2), Threshold("x", ">", 60))]
    assert most_important(DecisionList.of(rules, examples).rated(examples), examples) == 1
    assert most_important(DecisionList.of(rules[1:], examples).rated(examples), examples) is None
