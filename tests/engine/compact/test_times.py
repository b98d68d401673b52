"""Rules on dates, times and durations, and the thresholds that they get."""

import numpy as np
import pandas as pd
import pytest

from mlrule_gui import RuleListClassifier
from mlrule_gui.engine.compact.round_numbers import threshold_between
from mlrule_gui.engine.conditions import ColumnTerm, DatePart, Formula
from mlrule_gui.engine.phrases import DAY, HOUR
from mlrule_gui.engine.table import Column


def orders(rng, rows=1500):
    ordered = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(700 * DAY, size=rows), "s")
    shipped = ordered + pd.to_timedelta(rng.integers(5 * DAY, size=rows), "s")
    delivered = ordered + pd.to_timedelta(rng.integers(30 * DAY, size=rows), "s")
    wait = pd.to_timedelta(rng.integers(50 * HOUR, size=rows), "s")
    dates = {"ordered": ordered, "shipped": shipped, "delivered": delivered}
    return pd.DataFrame({**dates, "wait": wait, "size": rng.integers(100, size=rows)})


def conditions(frame, truth, **settings):
    model = RuleListClassifier(**settings).fit(frame, pd.DataFrame({"late": truth}))
    return [condition for rule in model.rules_ for condition in rule.body]


TRUTHS = {
    "hour of ordered ≥ 18": lambda frame: frame.ordered.dt.hour >= 18,
    "hour of ordered < 6": lambda frame: frame.ordered.dt.hour < 6,
    "weekday of shipped is one of {Sat, Sun}": lambda frame: frame.shipped.dt.day_of_week >= 5,
    "month of ordered is one of {Jan, Dec}": lambda frame: frame.ordered.dt.month.isin([12, 1]),
    "delivered − ordered > 20 days": lambda frame: frame.delivered - frame.ordered > pd.Timedelta(days=20),
    "wait > 30 hours": lambda frame: frame.wait > pd.Timedelta(hours=30),
}


@pytest.mark.parametrize("noise", [0, 0.05])
@pytest.mark.parametrize("text", TRUTHS)
def test_a_rule_on_time_is_found_as_people_write_it(text, noise):
    frame = orders(rng := np.random.default_rng(0))
    truth = TRUTHS[text](frame) ^ (rng.random(len(frame)) < noise)
    assert list(map(str, conditions(frame, truth))) == [text]


def test_the_later_date_comes_first_even_without_formulas():
    frame = orders(np.random.default_rng(0)).iloc[:, ::-1]
    truth = TRUTHS[text := "delivered − ordered > 20 days"](frame)
    assert list(map(str, conditions(frame, truth, formulas=False))) == [text]


def test_a_forbidden_date_is_in_no_term():
    frame = orders(np.random.default_rng(0))
    truth = TRUTHS["delivered − ordered > 20 days"](frame) | TRUTHS["hour of ordered ≥ 18"](frame)
    found = conditions(frame, truth, forbid=["ordered"], max_flagged=0.1)
    assert found and not any("ordered" in condition.columns for condition in found)


@pytest.mark.parametrize("slope", [0, 0.006])
def test_no_term_of_time_is_invented(slope):
    for seed in range(10):
        frame = orders(rng := np.random.default_rng(seed), rows=600)
        found = conditions(frame, rng.random(600) < 0.2 + slope * frame["size"])
        assert all(isinstance(condition.term, ColumnTerm) for condition in found)


@pytest.mark.parametrize(
    ("term", "kind", "low", "high", "text"),
    [
        (ColumnTerm("t"), "time", 17.9 * HOUR, 18 * HOUR, "t ≥ 18:00"),
        (ColumnTerm("t"), "time", 18 * HOUR, 18.1 * HOUR, "t > 18:00"),
        (ColumnTerm("t"), "time", 8.3 * HOUR, 8.6 * HOUR, "t ≥ 08:30"),
        (ColumnTerm("t"), "duration", 20 * DAY, 21 * DAY, "t > 20 days"),
        (ColumnTerm("t"), "duration", 47 * HOUR, 48 * HOUR, "t ≥ 2 days"),
        (ColumnTerm("t"), "duration", 0.21, 0.33, "t > 0.3 seconds"),
        (Formula("a", "/", "b"), "numeric", 1.46, 1.68, "a / b > 1.5"),
        (Formula("a", "/", "b"), "numeric", 1.98, 2, "a / b ≥ 2"),
    ],
)
def test_the_roundest_threshold(term, kind, low, high, text):
    assert str(threshold_between(term, Column("t", kind), low, high, is_upper_bound=False)) == text


@pytest.mark.parametrize("kind", ["numeric", "date", "time", "duration"])
def test_a_threshold_parts_the_two_values(kind):
    rng, column = np.random.default_rng(0), Column("t", kind)
    terms = [ColumnTerm("t"), Formula("a", "-", "b"), *[DatePart("hour", "t")] * (kind == "numeric")]
    for _ in range(300):
        values = np.cumsum(rng.integers(1, 30, size=2) * rng.choice([1, 60, 1000], size=2)).astype(float)
        for term, is_upper_bound in zip(terms, rng.random(len(terms)) < 0.5, strict=True):
            test = threshold_between(term, column, *values.tolist(), is_upper_bound)
            assert test.accepts(values, column).tolist() == [is_upper_bound, not is_upper_bound]
