import numpy as np
import pytest
from msgspec.structs import replace

from mlrule_gui.engine.analysis.gains import gains, with_cost
from mlrule_gui.engine.compact.cuts import with_cut
from mlrule_gui.engine.compact.settings import CompactSettings
from mlrule_gui.engine.learners import fit
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.table import Column, Examples, Table
from tests.lists import awkward_examples, random_list


def share_and_recall(model, label, examples):
    q = model.labels.index(label)
    flagged, truth = model.predict(examples.table)[:, q], examples.truth[:, q]
    weights = np.ones(len(examples)) if examples.weights is None else examples.weights
    return weights @ flagged / weights.sum(), weights @ (flagged & truth) / (weights @ truth or 1)


def classes_of(count, rows=3000):
    rng = np.random.default_rng(0)
    x = rng.random(rows)
    first = rng.random(rows) < np.select([x > 0.9, x > 0.6], [0.8, 0.3], 0.03)
    truth = np.eye(3, dtype="u1")[np.where(first, 0, 1 + (count > 2) * (x < 0.3)), :count]
    return Examples(Table((Column("x"),), x[:, None]), ("a", "b", "c")[:count], truth, count > 1)


@pytest.mark.parametrize("seed", range(15))
def test_each_step_is_what_the_list_with_its_cost_predicts(seed):
    examples = awkward_examples(seed)
    examples = examples.take(np.arange(len(examples)), np.random.default_rng(seed).random(len(examples)) + 0.1)
    model = random_list(seed, examples)
    model = replace(model, rules=tuple(rule for rule in model.rules if not rule.depends_on_labels))
    pins = np.random.default_rng(seed).random(len(model.rules)) < seed % 3 / 2
    model = replace(model, rules=tuple(replace(r, pinned=bool(pin)) for r, pin in zip(model.rules, pins, strict=True)))
    model = model.rated(examples) if seed % 2 else model.counted(examples)
    label = model.labels[0]
    found = gains(model, label, examples, examples)
    assert found.present == pytest.approx(share_and_recall(model, label, examples))
    for step, point in enumerate(zip(found.shares, found.recalls, strict=True)):
        changed = with_cost(model, label, found.cost_at(step), examples)
        assert share_and_recall(changed, label, examples) == pytest.approx(point)
        assert (changed.predict(examples.table)[:, 1:] == model.predict(examples.table)[:, 1:]).all()
        assert found.shares[found.step_within(point[0])] == pytest.approx(point[0])
        assert [rule for rule in changed.rules if rule.pinned] == [rule for rule in model.rules if rule.pinned]
    assert found.shares[found.step_within(0)] == found.shares[0]


@pytest.mark.parametrize("count", [1, 2, 3])
def test_a_step_agrees_with_the_learners_cut_and_leaves_each_row_one_class(count):
    examples = classes_of(count)
    training, test = examples.take(np.arange(2000)), examples.take(np.arange(2000, 3000))
    model = fit(training, CompactSettings(), Control(1))
    found = gains(model, "a", training, test)
    assert len(found.shares) > 3 and (found.shares[-1], found.recalls[-1]) == (1, 1)
    for step, point in enumerate(zip(found.shares, found.recalls, strict=True)):
        changed = with_cost(model, "a", found.cost_at(step), training)
        assert share_and_recall(changed, "a", test) == pytest.approx(point)
        assert count == 1 or (changed.predict(test.table).sum(axis=1) == 1).all()
        if count < 3:
            recut = with_cut(model, CompactSettings(miss_cost=found.cost_at(step)))
            assert (recut.predict(test.table) == changed.predict(test.table)).all()
