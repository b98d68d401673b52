"""Costs and budgets through the estimators, and a new cost without a new fit."""

import pickle
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV

from mlrule_gui import InputError, NeuralClassifier, RuleListClassifier, SeCoClassifier, load_model
from mlrule_gui.export.model_file import encode_run
from tests.tables import risk_table

TABLE = risk_table()
X, FRAUD = TABLE.drop(columns="fraud"), TABLE["fraud"]
AIMS = [
    {"optimize": optimize, "miss_cost": cost}
    for optimize, cost in [("balanced", None), ("macro-f1", None), ("hamming", None)]
    + [("balanced", cost) for cost in (0.01, 5, 1000)]
]


@pytest.mark.parametrize("y", [FRAUD, FRAUD.to_frame(), 1 - FRAUD.to_frame()], ids=["classes", "label", "common label"])
@pytest.mark.parametrize("case", ["plain", "survey weights", "one rule", "no signal", "few rows"])
def test_a_new_cost_or_aim_gives_the_file_of_a_new_fit(y, case):
    weights = np.random.default_rng(0).random(len(X)) if case == "survey weights" else None
    fixed = {"max_rules": 1} if case == "one rule" else {"forbid": list(X)} if case == "no signal" else {}
    rows = slice(200 if case == "few rows" else None)
    models = [RuleListClassifier(**fixed, **aim).fit(X[rows], y[rows], weights) for aim in AIMS]
    files = [encode_run(model.run_) for model in models]
    assert len({model.export() for model in models}) > 1
    whole = [not model.run_.may_lack_a_tier for model in models]
    assert any(whole)
    for first, second in permutations(range(len(AIMS)), 2):
        assert not whole[first] or encode_run(models[first].set_params(**AIMS[second]).run_) == files[second]


def test_a_cost_flags_the_rest_of_a_full_list():
    model = RuleListClassifier(max_rules=1, miss_cost=1000).fit(X, FRAUD.to_frame())
    assert np.all(model.predict(X)) and model.run_.may_lack_a_tier
    assert [rule.counts for rule in model.model_.rules] == [((FRAUD.sum(), len(X) - FRAUD.sum()),)]


def test_a_loaded_model_follows_its_cost_everywhere(tmp_path):
    path, fresh = tmp_path / "model.json", RuleListClassifier(miss_cost=5).fit(X, FRAUD)
    RuleListClassifier(miss_cost={1: 0.01}).fit(X, FRAUD).save(path)
    model = load_model(path)
    chances = model.predict_proba(X)
    assert not model.predict(X).any()
    model.miss_cost["1"] = 5
    assert (model.predict(X) == fresh.predict(X)).all()
    model.set_params(miss_cost=5).save(path)
    for same in (model, load_model(path), pickle.loads(pickle.dumps(model))):
        assert (same.predict(X) == (chances[:, 1] >= 1 / 6)).all() and same.predict(X).any()
        assert same.rules_ == fresh.rules_ and same.export("sql") == fresh.export("sql")
        assert same.predict_proba(X) == pytest.approx(chances)


def test_a_rows_walk_has_the_rate_of_its_tier_alone():
    model = RuleListClassifier(miss_cost=1000).fit(X, FRAUD.to_frame())
    for row, (chance,) in enumerate(model.predict_proba(X[:30])):
        assert [rate for visit in model.explain(X, row).visits for rate in visit.rates] == [("fraud", chance)]


def test_a_bad_new_cost_is_refused_on_use_and_bars_no_new_fit():
    model = RuleListClassifier().fit(X, FRAUD.to_frame()).set_params(miss_cost={"loss": 5})
    with pytest.raises(InputError, match=r"miss_cost names 'loss', which is no label\. Labels: fraud"):
        model.predict(X)
    assert model.fit(X, FRAUD.to_frame("loss")).predict(X).any()


def test_with_a_budget_or_several_labels_a_new_cost_waits_for_a_fit():
    Y = FRAUD.to_frame().assign(old=(X["age"] > 60).astype(int))
    for model in (RuleListClassifier(max_flagged=0.1).fit(X, FRAUD), RuleListClassifier().fit(X, Y)):
        run = model.run_
        assert model.set_params(miss_cost=0.01).run_ == run


@pytest.mark.parametrize("kind", [int, bool, float])
@pytest.mark.parametrize("cost", [{1: 5}, {np.int64(1): np.float32(5)}, {True: 10, False: 2}, pd.Series([1, 5])])
def test_classes_are_keys(kind, cost):
    model = clone(RuleListClassifier(miss_cost=cost)).fit(X, FRAUD.astype(kind))
    assert (model.predict(X) == RuleListClassifier(miss_cost=np.int8(5)).fit(X, FRAUD).predict(X)).all()


def test_a_grid_search_over_costs_and_budgets():
    grid = [{"miss_cost": [{1: 0.01}, {1: 1000}]}, {"max_flagged": [{1: 0.1}], "min_coverage": np.array([20])}]
    search = GridSearchCV(RuleListClassifier(), grid, scoring="recall", cv=2, error_score="raise").fit(X, FRAUD)
    none, every, some = search.cv_results_["mean_test_score"]
    assert 0 == none < some < every == 1


@pytest.mark.parametrize("value", [{"fraud": 0}, {"fraud": "high"}, -1, float("nan"), [1, 2], True])
def test_a_bad_cost_is_named(value):
    with pytest.raises(InputError, match=r"miss_cost cannot be .* one per label"):
        RuleListClassifier(miss_cost=value).fit(X, FRAUD.to_frame())


def test_other_learners_name_the_one_that_takes_a_cost():
    with pytest.raises(TypeError, match=r"no parameter 'miss_cost'\. It belongs to RuleListClassifier"):
        SeCoClassifier(miss_cost=5)
    with pytest.raises(InputError, match=r"no parameter 'max_flagged'\. It belongs to RuleListClassifier"):
        NeuralClassifier().set_params(max_flagged=0.1)
