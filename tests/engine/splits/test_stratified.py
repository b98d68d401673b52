import numpy as np
import pytest

from mlrule_gui.engine.splits.stratified import fold_numbers, holdout_split, k_folds
from mlrule_gui.errors import InputError


def labels(seed, rows, width=8):
    rng = np.random.default_rng(seed)
    return (rng.random((rows, width)) < np.geomspace(0.02, 0.6, width)).astype(np.uint8)


@pytest.mark.parametrize(
    ("rows", "share", "held"),
    [(0, 0.3, 0), (1, 0.3, 0), (2, 0.01, 1), (2, 0.99, 1), (12, 0.25, 3), (12, 0, 0), (500, 0.2, 100)],
)
def test_a_holdout_has_its_size_and_every_row_once(rows, share, held):
    train, test = holdout_split(labels(0, rows), share, 0)
    assert len(test) == held
    assert sorted([*train, *test]) == list(range(rows))
    assert list(train) == sorted(train) and list(test) == sorted(test)


def test_the_seed_decides_the_split():
    truth = labels(0, 100)
    assert np.array_equal(holdout_split(truth, 0.3, 1)[1], holdout_split(truth, 0.3, 1)[1])
    assert not np.array_equal(holdout_split(truth, 0.3, 1)[1], holdout_split(truth, 0.3, 2)[1])


@pytest.mark.parametrize("seed", range(10))
def test_each_fold_gets_its_share_of_every_label(seed):
    truth = labels(seed, 1003)
    counts = np.array([truth[test].sum(axis=0) for _, test in k_folds(truth, 10, seed)])
    assert np.abs(counts - truth.sum(axis=0) / 10).max() <= 4  # a plain shuffle is off by 10 or more
    assert np.ptp(counts[:, 0]) <= 1


@pytest.mark.parametrize("seed", range(10))
def test_a_dozen_rows_keep_every_class_in_training(seed):
    truth = np.eye(4, dtype=np.uint8)[[0, 1, 1, 1, 1, 2, 2, 2, 3, 3, 3, 3]]
    train, test = holdout_split(truth, 0.25, seed)
    assert truth[train].any(axis=0).all()
    assert list(truth[test].sum(axis=0)) == [0, 1, 1, 1]


def test_each_repeat_tests_every_row_once_and_differs():
    tests = [test for _, test in k_folds(labels(1, 23), 5, 0, repeats=2)]
    assert {len(test) for test in tests} == {4, 5}
    assert sorted(np.concatenate(tests[:5])) == sorted(np.concatenate(tests[5:])) == list(range(23))
    assert not np.array_equal(np.concatenate(tests[:5]), np.concatenate(tests[5:]))


def test_impossible_splits_are_refused():
    with pytest.raises(InputError, match="10 folds need at least 10 rows"):
        fold_numbers(labels(0, 9), 10, 0)
    with pytest.raises(InputError, match="at least 2 folds"):
        fold_numbers(labels(0, 9), 1, 0)
    with pytest.raises(InputError, match="below 1"):
        holdout_split(labels(0, 9), 25, 0)
