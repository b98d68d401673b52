"""Floors on made-up tables, whose truth is known."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from mlrule_gui import InputError, RuleListClassifier
from mlrule_gui.engine.compact.folding import folded
from mlrule_gui.engine.compact.settings import CompactSettings
from mlrule_gui.engine.conditions import Threshold
from mlrule_gui.engine.learners import fit
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.rules import LabelValue, Rule
from mlrule_gui.engine.table import Examples
from tests.dependent_rows import customers
from tests.texts import text_table


def conditions(model):
    return [condition for rule in model.rules_ for condition in rule.body]


def smooth_risk(seed, rows=2000):
    """Rows, their true risk and their outcomes; the first `rows` are for learning."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows + 10_000, 8)).round(2)
    risk = 1 / (1 + np.exp(1.8 - X[:, :4] @ [1.3, -0.9, 0.6, 0.4]))
    return X, risk, (rng.random(len(X)) < risk).astype(int)


@pytest.mark.parametrize("seed", range(4))
def test_planted_rules_are_found_through_label_noise(seed):
    rng = np.random.default_rng(seed)
    X = rng.uniform(0, 100, (4000, 16)).round(1)
    x = X.T
    first, third = (x[0] > 70) & (x[1] < 50) | (x[7] > 60) & (x[8] > 60), (x[5] < 25) & (x[6] > 40)
    truth = np.column_stack([first, (x[2] > 50) & (x[3] > 40) & (x[4] < 40), third])
    model = RuleListClassifier().fit(X[:1000], (truth ^ (rng.random(truth.shape) < 0.1))[:1000])
    assert sum(int(name[1:]) > 8 for condition in conditions(model) for name in condition.columns) <= 1
    assert len(conditions(model)) <= 11 and (model.predict(X[1000:]) == truth[1000:]).mean() > 0.99


def test_a_short_list_ranks_rows_and_states_true_rates():
    gaps, overstatements = [], []
    for seed in range(4):
        X, risk, y = smooth_risk(seed)
        model = RuleListClassifier().fit(X[:2000], y[:2000])
        scores, flagged = model.predict_proba(X[2000:])[:, 1], model.predict(X[2000:]) == 1
        gaps.append(roc_auc_score(y[2000:], risk[2000:]) - roc_auc_score(y[2000:], scores))
        overstatements.append((scores - risk[2000:])[flagged].mean())
        rates = [rule.rate_of("1") for rule in model.rules_]
        assert len(conditions(model)) <= 30 and np.diff(rates).max() < 0.1
    assert np.mean(gaps) < 0.07 and abs(np.mean(overstatements)) < 0.06


def test_a_segment_with_a_rate_under_a_half_is_flagged():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {"amount": rng.integers(1000, size=6000), "web": rng.integers(8, size=6000) == 0, "x": rng.random(6000)}
    )
    segment = (X.amount > 800) & X.web
    model = RuleListClassifier().fit(X, pd.DataFrame({"fraud": rng.random(6000) < np.where(segment, 0.3, 0.003)}))
    (rule,) = model.rules_
    assert (model.predict(X)[:, 0] == segment).mean() > 0.995 and 0.2 < rule.rate_of("fraud") < 0.4


def test_no_cap_hides_a_class():
    X = np.random.default_rng(0).random((6000, 2))
    y = (X * 7).astype(int) @ [7, 1]
    assert RuleListClassifier().fit(X[:4000], y[:4000]).score(X[4000:], y[4000:]) > 0.97


def test_classes_narrower_than_a_bin_are_found():
    X = np.random.default_rng(0).random((2000, 3))
    y = (X[:, 0] * 80).astype(int)
    assert RuleListClassifier().fit(X, y).score(X, y) > 0.97


@pytest.mark.parametrize("deciding", [100, 500])
def test_many_categories_make_one_rule(deciding):
    codes = np.random.default_rng(0).integers(1000, size=15_000)
    X, y = pd.DataFrame({"shop": pd.Categorical(codes.astype(str))}), (codes % (1000 // deciding) == 0)[:, None]
    model = RuleListClassifier().fit(X, y)
    assert len(model.rules_) == 1 and model.score(X, y) == 1


def test_evidence_counts_groups_and_not_their_rows():
    lengths = []
    for seed in range(4):
        frame = customers(seed)
        lengths.append(len(conditions(RuleListClassifier().fit(frame.drop(columns="flag"), frame[["flag"]]))))
    assert sum(lengths) <= 2


def test_a_weight_counts_as_that_many_rows():
    X, _, y = smooth_risk(0)
    weights = np.random.default_rng(0).integers(1, 4, size=400)
    weighted = RuleListClassifier().fit(X[:400], y[:400], sample_weight=weights)
    repeated = RuleListClassifier().fit(X[:400].repeat(weights, axis=0), y[:400].repeat(weights))
    assert conditions(weighted) and weighted.predict_proba(X) == pytest.approx(repeated.predict_proba(X), abs=1e-5)


@pytest.mark.parametrize("as_label", [False, True])
def test_a_cost_moves_only_the_cut(as_label):
    X, _, y = smooth_risk(1)
    X, y = X[:2000], y[:2000, None] if as_label else y[:2000]
    rates = RuleListClassifier().fit(X, y).predict_proba(X)[:, -1]
    for cost in (0.5, 4, 1000):
        model = RuleListClassifier(miss_cost=cost).fit(X, y)
        assert model.predict_proba(X)[:, -1] == pytest.approx(rates, abs=1e-5)
        assert (model.predict(X).ravel() == (rates >= 1 / (1 + cost))).all()


@pytest.mark.parametrize("share", [0.005, 0.03, 0.1, 0.3, 0.7])
@pytest.mark.parametrize("form", ["class", "label", "any label", "by label"])
def test_a_budget_is_nearly_filled_and_not_exceeded(share, form):
    X, _, y = smooth_risk(2)
    X, y = X[:2000], y[:2000]
    target = {"class": y, "label": y[:, None]}.get(form, np.column_stack([y, X[:, 7] > 1.5]))
    model = RuleListClassifier(max_flagged={"y0": share} if form == "by label" else share).fit(X, target)
    prediction = model.predict(X).reshape(2000, -1)
    flagged = prediction[:, 0] == 1 if form == "by label" else prediction.any(axis=1)
    assert 0.9 * share <= flagged.mean() <= share
    assert target.reshape(2000, -1)[flagged].any(axis=1).mean() > 1.2 * y.mean()


def test_a_cost_by_label_and_by_class():
    X, _, y = smooth_risk(3)
    Y = pd.DataFrame({"a": y, "b": smooth_risk(3)[2][::-1] | (X[:, 7] > 1)})[:2000]
    plain, costly = (
        RuleListClassifier(miss_cost=cost).fit(X[:2000], Y).predict(X).mean(axis=0) for cost in (None, {"a": 8})
    )
    assert costly[0] > 1.5 * plain[0]
    classes = np.where(y, "rare", np.where(X[:, 7] > 0, "one", "other"))[:2000]
    plain, costly = (
        (RuleListClassifier(miss_cost=cost).fit(X[:2000], classes).predict(X) == "rare").mean()
        for cost in (None, {"rare": 5})
    )
    assert costly > 1.5 * plain
    with pytest.raises(InputError, match="names 'rar', which is no label"):
        RuleListClassifier(miss_cost={"rar": 5}).fit(X[:2000], classes)
    with pytest.raises(InputError, match="max_flagged needs labels"):
        RuleListClassifier(max_flagged=0.1).fit(X[:2000], classes)


@pytest.mark.parametrize("seed", range(4))
def test_a_random_label_gets_no_rule_beside_noise_free_ones(seed):
    rng = np.random.default_rng(seed)
    values = rng.integers(100, size=(6, 1_500))
    truth = np.column_stack([*(values[:4] > 60), rng.random(1_500) < 0.35]).astype(np.uint8)
    table = text_table(**dict(zip("abcdef", values, strict=True)))
    model = fit(Examples(table, tuple("ABCDX"), truth), CompactSettings(), Control())
    assert sorted(test.columns for rule in model.rules for test in rule.body) == [("a",), ("b",), ("c",), ("d",)]


def test_a_special_case_goes_with_its_idle_stop():
    examples = Examples(text_table(a=[0, 1, 1], b=[0, 0, 1]), ("A",), np.array([[0], [1], [1]], np.uint8))
    general = Rule((Threshold("a", ">", 0),), (LabelValue("A", 1),))
    special = Rule((*general.body, Threshold("b", ">", 0)), general.head, stops=True)
    assert folded((), [special, general], examples, Control()) == [general]
