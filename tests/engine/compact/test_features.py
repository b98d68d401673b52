"""Features other than plain numbers and categories."""

import math

import numpy as np
import pytest
from msgspec.structs import replace

from mlrule_gui.engine.compact.finishing import rules_of
from mlrule_gui.engine.compact.sample import draw_sample
from mlrule_gui.engine.compact.search import Limits, Search
from mlrule_gui.engine.compact.settings import CompactSettings
from mlrule_gui.engine.compact.working_list import WorkingList
from mlrule_gui.engine.conditions import Mentions, Missing, Threshold
from mlrule_gui.engine.learners import fit
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.table import Examples
from tests.texts import text_table

REFUND, MONEY = Mentions("note", ("refund",)), Mentions("note", ("money",))


def labelled(table, truth):
    return Examples(table, ("y",), np.array(truth, np.uint8)[:, None])


def bodies(examples, text_tests):
    sample, _ = draw_sample(examples, np.arange(1), examples.table.columns, (), Control(), text_tests)
    search = Search(WorkingList(sample, "one label", 1), Limits(math.inf, math.inf, False), None, Control())
    list(search.run())
    return [rule.body for rule in rules_of(search.list, examples, np.arange(1)) if rule.body]


@pytest.mark.parametrize("negated", [False, True])
def test_a_text_test_is_a_feature_and_the_cheaper_of_two_equal_ones_wins(negated):
    says = np.arange(200) % 4 == 0
    table = text_table(note=[f"refund my money {i}" if yes else f"hello {i}" for i, yes in enumerate(says)])
    examples = labelled(table, says != negated)
    assert bodies(examples, {REFUND: 3.0, MONEY: 2.0}) == [(replace(MONEY, negated=negated),)]
    assert bodies(examples, {REFUND: 2.0, MONEY: 3.0}) == [(replace(REFUND, negated=negated),)]
    assert bodies(examples, {REFUND: 5000.0}) == []


def test_of_a_text_column_itself_only_a_missing_cell_is_tested():
    table = text_table(note=["" if i % 5 == 0 else f"w{i}" for i in range(300)])
    checksums = table.values("note")
    assert bodies(labelled(table, np.isnan(checksums)), {}) == [(Missing("note"),)]
    by_checksum = labelled(table, checksums > np.nanmedian(checksums))
    for settings in (CompactSettings(), CompactSettings(max_flagged=0.1)):
        tests = [test for rule in fit(by_checksum, settings, Control()).rules for test in rule.body]
        assert not any(isinstance(test, Threshold) for test in tests)
