"""A whole-number weight equals that many rows, in every measure and analysis."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn import metrics

from mlrule_gui.engine.analysis.changes import changed_rows
from mlrule_gui.engine.analysis.coverage import coverage, flow
from mlrule_gui.engine.analysis.length import quality_by_length
from mlrule_gui.engine.analysis.narrowing import narrowing
from mlrule_gui.engine.analysis.stops import stop_effect
from mlrule_gui.engine.analysis.summary import distribution, summarise
from mlrule_gui.engine.evaluation import measures
from tests.lists import awkward_examples, random_list


@pytest.fixture(params=range(16))
def case(request, monkeypatch):
    """A list, weighted rows, and the same rows repeated."""
    monkeypatch.setattr(measures, "BLOCK_CELLS", 40)
    seed = request.param
    plain = awkward_examples(seed, rows=30, labels=(1, 3, 5, 13)[seed % 4], is_sparse=seed % 3 == 0)
    counts = np.random.default_rng(seed).geometric(0.2, len(plain))
    repeated = plain.take(np.repeat(np.arange(len(plain)), counts))
    return random_list(seed, plain), replace(plain, weights=counts.astype(float)), repeated


def test_measures(case):
    model, weighted, repeated = case
    assert measures.evaluate_model(model, weighted) == pytest.approx(measures.evaluate_model(model, repeated))
    counts = (measures.label_counts(rows.truth, model.predict(rows.table), rows.weights) for rows in case[1:])
    np.testing.assert_array_equal(*counts)


@pytest.mark.parametrize("exclusive", [False, True])
def test_baselines(case, exclusive):
    both = [replace(rows, exclusive=exclusive) for rows in case[1:]]
    weighted, repeated = (measures.evaluate_baseline(rows, rows) for rows in both)
    assert weighted == pytest.approx(repeated)
    np.testing.assert_array_equal(*(measures.commonest_labels(rows.truth, exclusive, rows.weights) for rows in both))


def test_analyses_of_a_list(case):
    model, weighted, repeated = case
    other = random_list(99, weighted)

    def analyses(rows):
        counts, changes = coverage(model, rows), changed_rows(model, other, rows)
        return (
            counts,
            flow(counts, rows.weighted_count),
            quality_by_length(model, rows),
            (changes.changed, changes.better, changes.worse),
            [stop_effect(model, rows, index).prevented for index in range(len(model.rules))],
            [narrowing(model, rows, index, rule.body) for index, rule in enumerate(model.rules)],
        )

    np.testing.assert_equal(analyses(weighted), analyses(repeated))


def test_summaries(case):
    model, weighted, repeated = case

    def summaries(rows):
        summary = summarise(rows)
        histograms = [distribution(rows, column.name, model.rules[0].head)[2:] for column in rows.table.columns]
        return summary._replace(cooccurrence=summary.cooccurrence.toarray()), histograms

    np.testing.assert_equal(summaries(weighted), summaries(repeated))


def test_scores_do_not_depend_on_the_scale_of_the_weights(case):
    model, weighted, _ = case
    small = replace(weighted, weights=weighted.weights / 997)
    assert measures.evaluate_model(model, small) == pytest.approx(measures.evaluate_model(model, weighted))
    assert measures.evaluate_baseline(weighted, small) == pytest.approx(measures.evaluate_baseline(weighted, weighted))
    for key, curve in quality_by_length(model, small).scores.items():
        np.testing.assert_allclose(curve, quality_by_length(model, weighted).scores[key], atol=1e-12)
    np.testing.assert_allclose(summarise(small).shares, summarise(weighted).shares)


def test_rounded_counts_add_up(case):
    model, weighted, _ = case
    survey = replace(weighted, weights=weighted.weights / 7)
    counts = coverage(model, survey)
    assert all(0 <= count.right == count.decides - count.wrong for count in counts)
    found = flow(counts, survey.weighted_count)
    assert min(found.passes.min(), found.ends.min(), found.reach_the_end) >= 0


def test_fractional_weights_agree_with_scikit_learn():
    rng = np.random.default_rng(0)
    truth, prediction = rng.integers(2, size=(2, 60, 4), dtype=np.uint8)
    truth[:, 0] |= ~truth.any(axis=1)
    scores, weights = rng.random((60, 4)), rng.random(60)
    expected = {
        "hamming_loss": metrics.hamming_loss(truth, prediction, sample_weight=weights),
        "macro_f1": metrics.f1_score(truth, prediction, average="macro", sample_weight=weights),
        "f1": metrics.f1_score(truth, prediction, average="samples", sample_weight=weights),
        "ranking_loss": metrics.label_ranking_loss(truth, scores, sample_weight=weights),
    }
    values = measures.evaluate(truth, prediction, scores, weights)
    assert {key: values[key] for key in expected} == pytest.approx(expected)
