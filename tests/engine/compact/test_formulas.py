"""Formulas are found where they are the truth, and nowhere else."""

import numpy as np
import pandas as pd
import pytest

from mlrule_gui import RuleListClassifier
from mlrule_gui.engine.conditions import Formula


def loans(rng, rows=1500, others=3):
    income, cost = rng.lognormal(10.5, 0.5, rows).round(), rng.integers(100, 5000, rows)
    own = {
        "income": income,
        "debt": rng.lognormal(10.5, 0.7, rows).round(),
        "cost": cost,
        "revenue": cost + rng.normal(0, 60, rows).round(),
        "price": rng.uniform(1, 100, rows).round(2),
        "count": rng.integers(1, 20, rows),
        "plan": rng.choice(["basic", "plus", "pro"], rows),
    }
    return pd.DataFrame({f"x{j}": rng.lognormal(3, 0.5, rows).round(1) for j in range(others)} | own)


def flipped(truth, rng, share):
    return pd.DataFrame({"y": truth}) ^ (rng.random((len(truth), 1)) < share)


def conditions(model):
    return [condition for rule in model.rules_ for condition in rule.body]


def texts(X, y, **settings):
    return sorted(map(str, conditions(RuleListClassifier(**settings).fit(X, y))))


def formulas(model):
    return {test.term for test in conditions(model) if isinstance(getattr(test, "term", None), Formula)}


TRUTHS = {
    "debt / income > 1.5": lambda X: X.debt / X.income > 1.5,
    "debt / income ≤ 1.5": lambda X: X.debt / X.income <= 1.5,
    "debt / income > 2": lambda X: X.debt / X.income > 2,
    "revenue − cost > 50": lambda X: X.revenue - X.cost > 50,
    "revenue − cost ≤ 30": lambda X: X.revenue - X.cost <= 30,
    "price × count > 800": lambda X: X.price * X["count"] > 800,
}


@pytest.mark.parametrize(("others", "noise"), [(0, 0), (30, 0.05)])
@pytest.mark.parametrize("text", TRUTHS)
def test_a_formula_is_one_condition_as_people_write_it(text, others, noise):
    X = loans(rng := np.random.default_rng(0), others=others)
    found = texts(X, flipped(TRUTHS[text](X), rng, noise))
    assert found[0] == text and len(found) <= 1 + (noise > 0)  # wrong labels may add a chance condition


def test_a_formula_is_found_within_a_segment_and_for_each_label():
    X = loans(np.random.default_rng(0), rows=3000)
    truth = {"a": TRUTHS["revenue − cost > 50"](X) & (X.plan == "pro"), "b": TRUTHS["debt / income > 2"](X)}
    assert texts(X, pd.DataFrame(truth)) == ["debt / income > 2", "plan = pro", "revenue − cost > 50"]


def test_classes_share_one_formula():
    X = loans(np.random.default_rng(0))
    model = RuleListClassifier().fit(X, y := np.digitize(X.debt / X.income, [0.8, 1.5]))
    assert len(formulas(model)) == 1 and len(conditions(model)) == 2 and model.score(X, y) == 1


def test_the_column_with_zeros_and_gaps_is_not_the_divisor():
    X = loans(np.random.default_rng(0))
    X.loc[::4, "debt"], X.loc[::7, "income"] = 0, np.nan
    assert texts(X, X[["debt"]].div(X.income, axis=0).set_axis(["y"], axis=1) > 1.5) == ["debt / income > 1.5"]


def test_a_long_table_gets_the_round_threshold():
    X = loans(rng := np.random.default_rng(0), rows=50_000, others=0)
    assert texts(X, flipped(TRUTHS["debt / income > 1.5"](X), rng, 0.02)) == ["debt / income > 1.5"]


def test_a_formula_keeps_the_limits():
    X = loans(rng := np.random.default_rng(0))
    y = flipped(TRUTHS["debt / income > 1.5"](X), rng, 0)
    assert texts(X, y, min_coverage=50, max_rules=1, max_conditions=1) == ["debt / income > 1.5"]


def test_the_user_can_rule_formulas_out():
    X = loans(rng := np.random.default_rng(0))
    y = flipped(TRUTHS["debt / income > 1.5"](X), rng, 0)
    plain, forbidding = RuleListClassifier(formulas=False).fit(X, y), RuleListClassifier(forbid=["debt"]).fit(X, y)
    assert len(conditions(plain)) > 4 and not formulas(plain)
    assert not any("debt" in condition.columns for condition in conditions(forbidding))


@pytest.mark.parametrize("noise", [0, 0.1, 0.5])
def test_none_is_invented_for_plain_rules_or_noise(noise):
    for seed in range(15):
        X = loans(rng := np.random.default_rng(seed), rows=500)
        truth = (X.debt > 40_000) & (X.income < 40_000) | (X.price > 60) & (X["count"] > 12)
        assert not formulas(RuleListClassifier().fit(X, flipped(truth, rng, noise)))


def test_yes_no_columns_are_no_operands():
    X = np.random.default_rng(0).integers(2, size=(800, 4))
    model = RuleListClassifier().fit(X, y := X[:, 0] * X[:, 1] | (X[:, 2] - X[:, 3] > 0))
    assert not formulas(model) and model.score(X, y) == 1


def test_order_threads_and_weights_change_nothing():
    X = loans(rng := np.random.default_rng(0), rows=600)
    y, weights = flipped(TRUTHS["debt / income > 1.5"](X), rng, 0.1), rng.integers(1, 4, size=600)
    rows = rng.permutation(np.arange(600).repeat(weights))
    weighted = RuleListClassifier(n_jobs=1).fit(X, y, sample_weight=weights)
    repeated = RuleListClassifier(n_jobs=2).fit(X.iloc[rows], y.iloc[rows])
    assert formulas(weighted) and conditions(weighted) == conditions(repeated)


def test_huge_and_infinite_values_are_harmless():
    X = loans(rng := np.random.default_rng(0))
    y = flipped(TRUTHS["price × count > 800"](X), rng, 0)
    X.loc[:5, ["debt", "income", "x0"]], X.loc[6:9, ["cost", "revenue"]] = np.inf, 0
    X["x1"] *= 1e300
    assert texts(X, y) == ["price × count > 800"]
