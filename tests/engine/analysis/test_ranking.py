import numpy as np
import pytest

from mlrule_gui.engine.analysis.ranking import doubts, ranked
from mlrule_gui.engine.table import Examples
from tests.texts import text_table


def test_ties_keep_their_order_and_a_cut_through_them_is_told():
    rows, keys = np.arange(1, 5), np.array([0.9, 0.2, 0.5, 0.2, 0.2])
    assert ranked(rows, keys).rows.tolist() == [2, 1, 3, 4] and not ranked(rows, keys, 1).note
    assert ranked(rows, keys, 3).note == "3 rows tie at 20.0%, and the first 2 in the file are taken."


@pytest.mark.parametrize("seed", range(10))
def test_doubts_agree_with_their_definition(seed):
    random, exclusive, label = np.random.default_rng(seed), seed % 2 == 1, (None, 1)[seed % 3 == 0]
    scores, known, weights = random.random((40, 3)), random.random(40) < 0.9, random.uniform(1, 3, 40)
    truth, prediction = np.eye(3, dtype=np.uint8)[random.integers(3, size=40)], (scores > 0.5).view(np.uint8)
    examples = Examples(text_table(x=range(40)), tuple("abc"), truth, exclusive, weights=weights)

    def plain(row, q):
        own = truth[row, q]
        is_asked = label in (None, q) or (exclusive and truth[row, label])
        if not known[row] or not is_asked or prediction[row, q] == own or (exclusive and own):
            return 0
        doubt = 1 - abs(1 - own - scores[row, q]) / np.average(truth[known, q] == own, weights=weights[known])
        return doubt * (doubt >= 0.5)

    expected = np.array([[plain(row, q) for q in range(3)] for row in range(40)])
    found = doubts(examples, known, prediction, scores, label)
    assert found.doubt == pytest.approx(expected.max(axis=1)) and (found.label == expected.argmax(axis=1)).all()


def test_a_rare_label_that_no_rule_finds_is_not_doubted():
    truth = (np.arange(100) == 0).astype(np.uint8)[:, None]
    examples = Examples(text_table(x=range(100)), ("rare",), truth)
    assert not doubts(examples, np.ones(100, bool), 0 * truth, np.full((100, 1), 0.01)).doubt.any()
