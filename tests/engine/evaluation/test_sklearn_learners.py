from dataclasses import replace

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler

from mlrule_gui.engine.evaluation import sklearn_learners
from mlrule_gui.engine.evaluation.learner_specs import SKLEARN_LEARNERS
from mlrule_gui.engine.evaluation.sklearn_learners import fit_predict
from mlrule_gui.engine.table import Column, Examples, Table
from mlrule_gui.errors import InputError
from tests.tables import random_examples

LEARNING = [learner for learner in SKLEARN_LEARNERS if learner != "trivial"]


@pytest.mark.parametrize("is_sparse", [False, True])
@pytest.mark.parametrize("learner", LEARNING)
def test_they_beat_the_baseline_on_mixed_and_missing_values(learner, is_sparse):
    examples = random_examples(2, rows=300, features=6, labels=4, is_sparse=is_sparse)
    examples.truth[:, 0] = 1
    training, test = examples.take(np.arange(200)), examples.take(np.arange(200, 300))
    own = fit_predict(learner, training, test.table, 0)
    assert own.prediction[:, 0].all() and own.size > 0
    assert np.mean(own.prediction == test.truth) > np.mean(training.truth.mean(axis=0).round() == test.truth) + 0.05


@pytest.mark.parametrize("learner", LEARNING)
@pytest.mark.parametrize("classes", [1, 2, 3])
def test_classes_get_one_answer_per_row_even_from_three_rows(learner, classes):
    table = Table((Column("x"),), np.arange(3.0)[:, None])
    training = Examples(table, tuple("abc"), np.eye(3, dtype=np.uint8)[np.arange(3) % classes], exclusive=True)
    assert fit_predict(learner, training, table, 0).prediction.sum(axis=1).tolist() == [1, 1, 1]


@pytest.mark.parametrize("learner", LEARNING)
def test_one_label_works_and_test_rows_do_not_sway_each_other(learner):
    examples = random_examples(5, rows=60, labels=1)
    training, table = examples.take(np.arange(40)), examples.table.take(np.arange(40, 60))
    alone = fit_predict(learner, training, table.take(np.arange(1)), 0)
    np.testing.assert_allclose(alone.scores, fit_predict(learner, training, table, 0).scores[:1], atol=1e-6)


@pytest.mark.parametrize("learner", ["tree", "forest"])
def test_the_same_trees_grow_on_dense_and_on_sparse_inputs(learner, monkeypatch):
    rng = np.random.default_rng(0)
    table = Table(tuple(map(Column, "abcdefgh")), rng.normal(size=(150, 8)) * (rng.random((150, 8)) < 0.15))
    training = Examples(table, ("x", "y"), (rng.random((150, 2)) < 0.3).astype(np.uint8))
    dense = fit_predict(learner, training, table, 0)
    monkeypatch.setattr(sklearn_learners, "MAX_DENSE_CELLS", 0)
    np.testing.assert_equal(fit_predict(learner, training, table, 0), dense)


def test_nearest_neighbours_are_scikit_learns_on_standardised_columns():
    rng = np.random.default_rng(0)
    matrix, truth = rng.normal(size=(80, 3)) * [1, 10, 1000], (rng.random((50, 3)) < 0.5).astype(np.uint8)
    columns, scaled = tuple(map(Column, "xyz")), StandardScaler().fit(matrix[:50]).transform(matrix)
    own = fit_predict("knn", Examples(Table(columns, matrix[:50]), tuple("abc"), truth), Table(columns, matrix[50:]), 0)
    assert np.array_equal(own.prediction, KNeighborsClassifier().fit(scaled[:50], truth).predict(scaled[50:]))


@pytest.mark.parametrize("learner", LEARNING)
def test_they_follow_the_weights_or_say_that_they_cannot(learner):
    table = Table((Column("x"),), (np.arange(60.0) % 2)[:, None])
    truth = (np.arange(60) % 3 == 0).astype(np.uint8)[:, None]
    plain = Examples(table, ("a",), truth)
    weighted = replace(plain, weights=1 + 9.0 * truth[:, 0])
    assert not fit_predict(learner, plain, table, 0).prediction.any()
    if learner == "svm":  # it balances the classes, so only weights within a class count
        x = table.values("x")
        weighted = replace(plain, weights=1 + 9.0 * truth[:, 0] * x)
        assert np.array_equal(fit_predict(learner, weighted, table, 0).prediction[:, 0], x)
    elif learner == "knn":
        with pytest.raises(InputError, match="cannot learn from weighted rows"):
            fit_predict(learner, weighted, table, 0)
    else:
        assert fit_predict(learner, weighted, table, 0).prediction.all()
