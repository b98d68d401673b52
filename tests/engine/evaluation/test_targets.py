import numpy as np
import pytest
from sklearn import metrics

from mlrule_gui.engine.evaluation.catalogue import YES_NO
from mlrule_gui.engine.evaluation.measures import evaluate_baseline, evaluate_prediction
from mlrule_gui.engine.evaluation.targets import Target
from mlrule_gui.engine.table import Column, Examples, Table


def examples_of(truth, exclusive=False, weights=None):
    truth = np.array(truth, np.uint8)
    table = Table((Column("x"),), np.zeros((len(truth), 1)))
    return Examples(table, tuple("abc"[: truth.shape[1]]), truth, exclusive, weights=weights)


def test_the_kind_of_target_follows_the_labels():
    assert Target.of(examples_of([[1], [1], [0]])) == Target("yes_no", "a")
    assert Target.of(examples_of([[1, 0], [0, 1], [0, 1]], True)) == Target("yes_no", "a")
    assert Target.of(examples_of([[1, 0], [0, 1], [0, 1]], True, np.array([5.0, 1, 1]))) == Target("yes_no", "b")
    assert Target.of(examples_of(np.eye(2))) == Target("labels")
    assert Target.of(examples_of(np.eye(3), True)) == Target("classes")


def test_a_name_means_what_the_target_calls_by_it():
    names = ["precision", "Accuracy", "hamming-loss"]
    assert [own.key for own in Target("yes_no", "a").chosen(names)] == [YES_NO[0], "subset_accuracy", "hamming_loss"]
    assert [own.key for own in Target().chosen(names)] == ["precision", "accuracy", "hamming_loss"]


@pytest.mark.parametrize("seed", range(6))
def test_the_measures_of_two_classes_agree_with_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    true, weights = rng.random(80) < 0.3, rng.uniform(0.1, 3, 80) if seed % 2 else None
    score = (0.3 * true + 0.7 * rng.random(80)).round(1)
    flagged, examples = score > 0.5, examples_of(np.c_[~true, true], True, weights)
    target, base_rate = Target("yes_no", "b"), np.average(true, weights=weights)
    values = evaluate_prediction(examples, np.c_[~flagged, flagged], np.c_[1 - score, score], target)
    *expected, _ = metrics.precision_recall_fscore_support(true, flagged, average="binary", sample_weight=weights)
    expected += [expected[0] / base_rate, metrics.roc_auc_score(true, score, sample_weight=weights)]
    assert [values[key] for key in YES_NO] == pytest.approx(expected)
    baseline = evaluate_baseline(examples, examples, target)
    assert [baseline[key] for key in YES_NO] == pytest.approx([base_rate, 1, 2 * base_rate / (1 + base_rate), 1, 0.5])


def test_rows_of_one_value_leave_out_what_they_cannot_tell():
    for value, expected in ((0, ()), (1, YES_NO[:-1])):
        examples = examples_of([[value]] * 3)
        values = evaluate_prediction(examples, examples.truth, np.ones((3, 1)), Target.of(examples))
        assert tuple(key for key in values if key in YES_NO) == expected
