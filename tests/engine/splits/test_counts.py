import numpy as np
import pandas as pd
import pytest

from mlrule_gui import load_dataset
from mlrule_gui.engine.evaluation.compare import compare
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.splits.counts import divided_fold
from tests.dependent_rows import counts, saved


@pytest.fixture
def load(tmp_path):
    return lambda frame, **options: load_dataset(saved(frame, tmp_path), labels=["flag"], weight="count", **options)


def test_each_count_is_divided_at_random(load):
    data = load(counts().assign(row=[f"r{n}" for n in range(48)]), ids=["row"])
    sides = [pd.Series(part.weights, part.passed["row"]) for part in data.split(0.25, seed=1)]
    assert sides[1].sum() == 600 and min(side.min() for side in sides) > 0
    assert sides[0].add(sides[1], fill_value=0)[data.passed["row"]].tolist() == data.weights.tolist()
    assert sides[1].nunique() > 4
    assert len(data.split(0)[1]) == 0


def test_each_observation_is_in_one_fold():
    weights, held_out = np.array([1.0, 50, 7, 3]), np.zeros(4)
    for fold in range(7):
        training, test = divided_fold(weights, 7, 0, 0, fold)
        assert test.weights.sum() in (8, 9) and training.weights.sum() + test.weights.sum() == 61
        held_out[test.rows] += test.weights
    assert held_out.tolist() == weights.tolist()


def test_cross_validation_finds_the_true_accuracy(load):
    *_, last = compare({"counts": load(counts()).examples}, {"tree": "tree"}, Control(), folds=60)
    assert last.comparison.standings()[0].means["subset_accuracy"] == pytest.approx(0.9, abs=0.005)
    assert "from the counts" in last.comparison.protocol() and "weighted" in last.comparison.protocol()


def test_other_weighted_rows_are_held_out_whole(load):
    table = counts()
    for frame, options in (
        (table.assign(age=np.random.default_rng(0).random(48)), {}),  # each row is one observation
        (pd.concat([table, table]), {}),  # equal rows were not merged
        (table.assign(count=table["count"] + 0.5), {}),
        (table, {"split": "random"}),
        (table, {"group": "region"}),
    ):
        data = load(frame, **options)
        training, held_out = data.split()
        assert len(training) + len(held_out) == len(data)
        assert training.weights.sum() + held_out.weights.sum() == pytest.approx(data.weights.sum())


def test_counts_that_change_over_time_are_split_by_time(load):
    days = pd.date_range("2024-01-01", periods=30).repeat(2)
    rising = np.column_stack([np.arange(30) + 5, 40 - np.arange(30)]).ravel()
    frame = pd.DataFrame({"day": days, "flag": [1, 0] * 30, "count": rising})
    assert load(frame).split()[1].holdout.method.time == "day"
    assert load(frame.assign(count=20)).split()[1].holdout.method.counts
