import csv
from itertools import permutations, product
from typing import get_args

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn import metrics

from mlrule_gui.engine.evaluation import measures
from mlrule_gui.engine.evaluation.catalogue import MEASURES, RANKING, MeasureKey, measure_named
from mlrule_gui.engine.evaluation.constant_predictors import best_sets
from mlrule_gui.engine.evaluation.measures import baseline, evaluate, informative, label_counts
from mlrule_gui.errors import InputError


def scikit_learns(truth, prediction, scores):
    empty = np.mean(~(truth | prediction).any(axis=1))
    present, ranked = np.flatnonzero(truth.any(axis=0)), truth.any(axis=1)
    values = {
        "hamming_loss": metrics.hamming_loss(truth, prediction),
        "subset_accuracy": metrics.accuracy_score(truth, prediction),
        "accuracy": metrics.jaccard_score(truth, prediction, average="samples", zero_division=1),
    }
    for prefix, average, labels, bonus in (
        ("", "samples", None, empty),
        ("micro_", "micro", None, 0),
        ("macro_", "macro", present, 0),
    ):
        found = metrics.precision_recall_fscore_support(
            truth, prediction, average=average, labels=labels, zero_division=0
        )
        values |= {prefix + name: found[i] + bonus for i, name in enumerate(("precision", "recall", "f1"))}
    truth, scores = truth[ranked], scores[ranked]
    return values | {
        "ranking_loss": metrics.label_ranking_loss(truth, scores),
        "coverage": metrics.coverage_error(truth, scores) - 1,
        "average_precision": metrics.label_ranking_average_precision_score(truth, scores),
        "one_error": np.mean([not true[row == row.max()].all() for true, row in zip(truth, scores, strict=True)]),
    }


@pytest.mark.parametrize("seed", range(25))
def test_all_measures_agree_with_scikit_learn(seed, monkeypatch):
    monkeypatch.setattr(measures, "BLOCK_CELLS", 50)
    rng = np.random.default_rng(seed)
    shape = rng.integers(8, 40), rng.integers(2, 9)
    truth, prediction = ((rng.random(shape) < rng.random(shape[1]) ** 2).astype(np.uint8) for _ in range(2))
    truth[0], truth[1], prediction[1] = seed % 2, 0, 0
    truth[2, 0] = 1
    scores = np.asfortranarray(rng.random(shape).round(seed % 3))
    assert evaluate(truth, prediction, scores) == pytest.approx(scikit_learns(truth, prediction, scores))
    matrices = metrics.multilabel_confusion_matrix(truth, prediction).reshape(-1, 4)
    assert np.array_equal(label_counts(truth, prediction), matrices.T[[3, 1, 2, 0]])


def test_ranking_measures_need_scores():
    truth = np.eye(3, dtype=np.uint8)
    assert list(evaluate(truth, truth)) == list(MEASURES)[:12]  # the last four need scores


def test_a_perfect_model_has_the_best_value_in_each_direction():
    truth = np.eye(3, dtype=np.uint8)
    assert evaluate(truth, truth, truth * 1.0) == {key: float(m.higher_is_better) for key, m in MEASURES.items()}


def test_nothing_true_gives_numbers_and_no_rows_an_error():
    nothing = np.zeros((2, 1), dtype=np.uint8)
    values = evaluate(nothing, nothing, np.zeros((2, 1)))
    assert (values["f1"], values["micro_f1"], values["macro_f1"], values["coverage"]) == (1, 0, 0, 0)
    with pytest.raises(InputError, match="no row"):
        evaluate(nothing[:0], nothing[:0])


def test_only_the_papers_macro_rule_rewards_an_absent_label():
    truth, prediction = np.array([[1, 0]]), np.array([[0, 0]])
    assert evaluate(truth, prediction)["macro_f1"] == 0
    assert evaluate(truth, prediction, paper_macro=True)["macro_f1"] == 0.5


def test_measures_that_are_the_same_for_every_model_are_left_out():
    def left_out(truth):
        truth = np.array(truth, dtype=np.uint8)
        kept = informative(evaluate(truth, truth, truth * 1.0), truth)
        assert kept.keys() == baseline(truth, truth).keys()
        return MEASURES.keys() - kept.keys()

    assert left_out([[1], [0]]) == left_out([[1, 1], [0, 0]]) == set(RANKING)
    assert left_out([[1, 0], [0, 0]]) == set()
    assert left_out([[0, 0]]) == set(list(MEASURES)[6:])


def test_the_baseline_learns_from_the_training_rows_only():
    training, truth = np.eye(3, dtype=np.uint8)[[0, 1, 1, 2]], np.eye(3, dtype=np.uint8)[[1, 0, 0, 0]]
    assert baseline(training, truth)["micro_precision"] == 0.25
    assert baseline(training, truth, exclusive=True)["subset_accuracy"] == 0.25
    assert baseline(training, truth)["one_error"] == 0.75


def best_of_all_guesses(truth, sets):
    labels = range(truth.shape[1])
    constants = [(constant, labels) for constant in sets] + [(sets[0], order) for order in permutations(labels)]
    found = [evaluate(truth, *(np.broadcast_to(part, truth.shape) for part in constant)) for constant in constants]
    best = {key: m.sign * max(m.sign * values[key] for values in found) for key, m in MEASURES.items()}
    return informative(best, truth)


def random_truth(rng, labels):
    """Rows drawn from a few label sets, so that the labels depend on one another."""
    sets = rng.random((rng.integers(1, 9), labels)) < rng.random()
    return sets[rng.integers(len(sets), size=rng.integers(1, 30))].astype(np.uint8)


@pytest.mark.parametrize("seed", range(60))
def test_the_baseline_is_the_best_of_all_constant_guesses(seed, monkeypatch):
    monkeypatch.setattr(measures, "BLOCK_CELLS", 50)
    rng, labels = np.random.default_rng(seed), 1 + seed % 5
    truth, sets = random_truth(rng, labels), list(product((0, 1), repeat=labels))
    assert baseline(truth, truth) == pytest.approx(best_of_all_guesses(truth, sets))
    classes = np.eye(labels, dtype=np.uint8)
    truth = classes[rng.integers(labels, size=9)]
    assert baseline(truth, truth, exclusive=True) == pytest.approx(best_of_all_guesses(truth, classes))


@pytest.mark.parametrize("seed", range(20))
def test_of_many_labels_no_single_change_betters_the_jaccard_guess(seed):
    truth = random_truth(np.random.default_rng(seed), 14)
    constant = best_sets(csr_array(truth), np.ones(len(truth)), exclusive=False)["accuracy"]
    neighbours = [
        evaluate(truth, np.tile(other, (len(truth), 1)))["accuracy"] for other in constant ^ np.eye(14, dtype=bool)
    ]
    assert baseline(truth, truth)["accuracy"] >= max(neighbours) - 1e-12


def test_measures_are_found_as_people_type_them():
    assert list(MEASURES) == list(get_args(MeasureKey))
    assert measure_named("Micro-F1").key == "micro_f1"
    with pytest.raises(InputError, match="Did you mean 'hamming_loss'"):
        measure_named("hamming")


def test_the_keys_are_the_papers(shared):
    with (shared / "expected" / "neural-paper.csv").open(encoding="utf-8") as file:
        assert {row["measure"] for row in csv.DictReader(file)} == set(MEASURES)
