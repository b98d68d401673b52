"""The default learner on files whose right result is known."""

import numpy as np
import pytest
from sklearn.metrics import f1_score

from mlrule_gui import RuleListClassifier, load_dataset
from mlrule_gui.engine.compact.settings import CompactSettings
from mlrule_gui.engine.conditions import body_text
from mlrule_gui.engine.learners import fit
from mlrule_gui.engine.learning import Control


@pytest.fixture
def case(shared):
    return lambda name, label, **options: load_dataset(shared / "cases" / "learning" / name, labels=[label], **options)


def bodies(model):
    return [body_text(rule.body) for rule in model.rules_ if rule.body]


@pytest.mark.parametrize(
    ("name", "label", "options", "body"),
    [
        ("rare_30.csv", "fraud", {}, "amount > 800 AND channel = web"),
        ("counts.csv", "left", {"weight": "count"}, "plan = basic"),
        ("timestamp_hour.csv", "late", {}, "hour of opened ≥ 18"),
        ("time_only.csv", "late", {}, "call_time ≥ 18:00"),
        ("duration.xlsx", "breach", {}, "wait > 30 hours"),
        ("multi_codes_feature.csv", "renewed", {}, "channels_used includes 3"),
    ],
)
def test_a_case_gives_its_one_rule(case, name, label, options, body):
    assert bodies(RuleListClassifier().fit(case(name, label, **options))) == [body]


def test_a_label_that_is_random_per_customer_gets_no_rule(case):
    assert bodies(RuleListClassifier().fit(case("repeated_customers.csv", "left"))) == []


def test_the_column_that_gives_a_label_away_is_named(case):
    (leak,) = case("leak.csv", "left").leaks
    assert (leak.column, leak.labels) == ("leave_reason", ("left",))


def test_formulas_find_the_causes_of_machine_failures(shared):
    examples = load_dataset(shared / "data" / "tables" / "ai4i.csv", target="failure").examples
    train, test = (examples.take(rows) for rows in np.split(np.random.default_rng(0).permutation(10_000), [6_666]))
    model, failure = fit(train, CompactSettings(), Control()), examples.labels.index("yes")
    assert f1_score(test.truth[:, failure], model.predict(test.table)[:, failure]) > 0.85
