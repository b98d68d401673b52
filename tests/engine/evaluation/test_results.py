import msgspec
import numpy as np
import pytest
from msgspec.structs import replace
from scipy import stats

from mlrule_gui.engine.evaluation.catalogue import MEASURES, RANKING
from mlrule_gui.engine.evaluation.results import Comparison
from mlrule_gui.engine.evaluation.statistics import corrected_p_value, ranks
from mlrule_gui.export.comparison import to_csv, to_latex
from tests.comparisons import comparison_of


def test_ties_share_the_lowest_rank():
    values = np.array([0.3, 0.1 + 0.2, 0.5, 0.1])
    assert ranks(values, MEASURES["f1"]).tolist() == [2, 2, 1, 4]
    assert ranks(values, MEASURES["coverage"]).tolist() == [2, 2, 4, 1]


def test_the_corrected_test_is_the_plain_one_with_a_wider_variance():
    differences = np.random.default_rng(0).normal(0.01, 0.02, size=30)
    plain = stats.ttest_1samp(differences, 0)
    expected = 2 * stats.t.sf(abs(plain.statistic) / np.sqrt(1 + 30 / 9), 29)
    assert corrected_p_value(differences, folds=10) == pytest.approx(expected)
    assert expected > plain.pvalue
    assert (corrected_p_value(np.zeros(5), 5), corrected_p_value(np.ones(5), 5)) == (1, 0)


def test_a_size_of_one_has_a_singular_unit():
    summary = comparison_of(a=[0.5, 0.6]).standings()[0]
    texts = [summary._replace(size=size).size_text() for size in (0, 0.8, 1, 1.6)]
    assert texts == ["0 conditions", "1 condition", "1 condition", "2 conditions"]


def test_standings_give_means_spreads_and_verdicts():
    first, better, alike = comparison_of(a=[0.5, 0.6, 0.7], b=[0.7, 0.81, 0.9], c=[0.6, 0.5, 0.72]).standings()
    assert first.text("f1") == "0.600 ± 0.100"
    assert [row.verdict("f1") for row in (first, better, alike)] == [0, 1, 0]
    assert better.verdict("hamming_loss") == 1 and better.differences["hamming_loss"] < 0
    assert [row.rank_sum for row in (first, better, alike)] == [48, 16, 32]


def test_after_a_stop_ranks_rest_on_the_folds_that_all_finished():
    comparison = comparison_of(a=[0.5, 0.9, 0.9], b=[0.6], c=[])
    assert comparison.rank_sums() == {"b": 16, "a": 32}
    assert [row.text("f1") for row in comparison.standings()[1:]] == ["0.600", "–"]
    assert "Only 4 of 9 fits" in comparison.protocol()


def test_a_learner_that_failed_is_not_ranked():
    comparison = comparison_of(a=[None, 0.9, 0.9], b=[0.6, 0.6, 0.6], c=[None] * 3)
    assert comparison.rank_sums() == {"b": 16}
    assert [(row.folds, len(row.errors)) for row in comparison.standings()] == [(2, 1), (3, 0), (0, 3)]
    assert msgspec.json.decode(msgspec.json.encode(comparison), type=Comparison) == comparison


def test_a_measure_rests_on_the_folds_where_it_is_informative():
    full = comparison_of(a=[0.1, 0.2, 0.6], b=[0.3, 0.5, 0.7])

    def thinned(result):
        left_out = RANKING + ("micro_f1",) * (result.fold == 2)
        return replace(result, measures={key: value for key, value in result.measures.items() if key not in left_out})

    comparison = replace(full, results=tuple(map(thinned, full.results)))
    _, b = comparison.standings()
    assert comparison.rank_sums() == {"b": 12, "a": 24}
    assert (b.means["micro_f1"], b.differences["micro_f1"]) == pytest.approx((0.4, 0.25))
    assert (b.text("one_error"), b.verdict("one_error")) == ("–", 0)
    assert "nan" not in to_csv(comparison) + to_latex(comparison, measures=list(MEASURES))
