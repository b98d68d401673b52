import numpy as np
import pandas as pd
import pytest

from mlrule_gui import InputError, SeCoClassifier, load_dataset
from mlrule_gui.engine.splits.splitter import SplitMethod
from tests.dependent_rows import copies, customers, noise, saved, spells


@pytest.fixture
def load(tmp_path):
    return lambda frame, **options: load_dataset(saved(frame, tmp_path), ["flag"], **options)


def method(data):
    return data.split()[1].holdout.method


def held_out_accuracy(data):
    """Of a learner that memorises whatever it can."""
    training, test = data.split()
    return SeCoClassifier().fit(training).score(test)


@pytest.mark.parametrize(
    ("make", "expected"),
    [(copies, SplitMethod(copies=True)), (customers, SplitMethod(("customer id",))), (spells, SplitMethod(time="day"))],
)
def test_noise_scores_at_chance_unless_the_split_is_random(load, make, expected):
    honest, flattering = [], []
    for seed in range(5):
        data = load(make(seed))
        assert method(data).groups == expected.groups and method(data).time == expected.time
        honest.append(held_out_accuracy(data))
        flattering.append(held_out_accuracy(load(make(seed), split="random")))
    assert np.mean(honest) < 0.6 < np.mean(flattering)


@pytest.mark.parametrize(
    ("name", "options"),
    [("CustomerNo", {}), ("patient", {}), ("client", {}), ("who", {"ids": ["who"]}), ("who", {"group": "who"})],
)
def test_no_group_is_on_both_sides_of_a_split_or_a_fold(load, name, options):
    data = load(customers(0, name=name), **options)
    assert name not in data.table.index
    training, test = data.split(0.3, seed=4)
    assert not set(training.passed[name]) & set(test.passed[name])
    assert len(training) + len(test) == len(data) and 0.25 < len(test) / len(data) < 0.35
    fold, ids = data.examples.splitter.folds(data.truth, 5, 0), data.passed[name]
    assert all(not set(ids[fold(k)[0]]) & set(ids[fold(k)[1]]) for k in range(5))
    assert sorted(np.concatenate([fold(k)[1] for k in range(5)])) == list(range(len(data)))


def test_groups_and_time_hold_together(load):
    frame = customers(1)
    frame["bought"] = pd.date_range("2021-01-01", periods=len(frame)).date
    data = load(frame, time="bought")
    training, test = data.split()
    assert str(test.holdout) == "25% of the rows, the latest by 'bought', grouped by 'customer id'"
    assert not set(training.passed["customer id"]) & set(test.passed["customer id"])
    assert training.table.values("bought").max() < test.table.values("bought").min()
    training, test = load(frame, time="bought", split="time").split()
    assert len(training) + len(test) == len(frame)


def test_time_folds_learn_only_from_the_past(load):
    data = load(spells(0).sample(frac=1, random_state=0))
    days, fold = data.table.values("day"), data.examples.splitter.folds(data.truth, 4, 0)
    assert all(days[fold(k)[0]].max() < days[fold(k)[1]].min() for k in range(4))


def test_a_running_number_with_gaps_counts_as_time(load):
    frame = spells(2).drop(columns="day")
    assert method(load(frame.assign(n=np.cumsum(np.random.default_rng(0).integers(1, 9, len(frame)))))).time == "n"


def test_a_named_running_number_counts_in_any_order(load):
    frame = spells(2).assign(day=range(1200)).sample(frac=1, random_state=0)
    assert method(load(frame)).time == "day"
    assert method(load(frame.assign(flag=frame.day > 700))).time is None  # such as days since a purchase


@pytest.mark.parametrize("as_number", [lambda day: int(f"{day:%Y%m%d}"), lambda day: day.toordinal() - 693_594])
def test_dates_that_are_read_as_numbers_count_in_any_order(load, as_number):
    booked = pd.date_range("2021-01-01", periods=1200).map(as_number)
    frame = spells(2).drop(columns="day").assign(booked=booked).sample(frac=1, random_state=0)
    assert method(load(frame)).time == "booked"
    assert method(load(frame.assign(flag=frame.booked > frame.booked.median()))).time is None  # such as a salary


def test_a_row_counter_is_no_feature_but_can_order_the_rows(load):
    frame = spells(2).drop(columns="day").assign(n=range(1200))
    assert "n" not in load(frame).table.index
    assert load(frame, time="n").split()[1].passed["n"].tolist() == [str(n) for n in range(900, 1200)]


@pytest.mark.parametrize("seed", range(5))
def test_independent_rows_are_split_at_random(load, seed):
    rng, rows = np.random.default_rng(seed), 800
    age = np.sort(rng.uniform(18, 90, rows).round(2))
    sorted_measurement = noise(rng, rows).assign(
        age=age, flag=rng.random(rows) < np.where(abs(age - 50) < 12, 0.9, 0.1)
    )
    idle_date = noise(rng, rows).assign(day=pd.date_range("2020-01-01", periods=rows), flag=rng.integers(0, 2, rows))
    few_values = pd.DataFrame(rng.integers(0, 3, (rows, 4)), columns=list("abcd")).assign(flag=rng.integers(0, 2, rows))
    branch = noise(rng, rows).assign(branch=rng.integers(100, 130, rows), flag=rng.integers(0, 2, rows))
    for frame in (sorted_measurement, idle_date, few_values, branch):
        data = load(frame)
        assert method(data) == SplitMethod() and len(data.table.columns) == frame.shape[1] - 1


@pytest.mark.parametrize(
    ("options", "message"),
    [({"split": "time"}, "Name the date"), ({"split": "group"}, "No id repeats"), ({"time": "kind"}, "cannot order")],
)
def test_a_split_that_cannot_be_made_is_refused(load, options, message):
    frame = noise(np.random.default_rng(0), 60).assign(kind=["a", "b", "c"] * 20, flag=[0, 1] * 30)
    with pytest.raises(InputError, match=message):
        load(frame, **options).split()
