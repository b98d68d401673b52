import numpy as np
import pytest

from mlrule_gui.engine.learners import fit
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.neural.imitation import explain_with_rules
from mlrule_gui.engine.neural.settings import NeuralSettings
from mlrule_gui.errors import InputError
from tests.tables import random_examples

EXAMPLES = random_examples(2, rows=400, features=3)


@pytest.fixture(scope="module")
def net():
    return fit(EXAMPLES, NeuralSettings(scaling=4.0), Control())


def test_rules_learn_the_nets_answers_and_are_checked_on_other_rows(net):
    table, held_out = EXAMPLES.table.take(np.arange(300)), EXAMPLES.table.take(np.arange(300, 400))
    *_, last = explain_with_rules(net, table, Control(), held_out=held_out)
    same = last.progress.model.predict(held_out) == net.predict(held_out)
    assert np.array_equal(last.taught.truth, net.predict(table))
    assert (last.agreement.cells, last.agreement.whole_rows) == pytest.approx((same.mean(), same.all(axis=1).mean()))
    assert last.agreement.cells > max(0.85, last.agreement.trivial_cells)
    assert "100 held-out rows" in str(last.agreement)


def test_without_held_out_rows_a_quarter_is_kept_back(net):
    *_, last = explain_with_rules(net, EXAMPLES.table, Control())
    assert (len(last.taught), last.agreement.rows) == (300, 100)
    with pytest.raises(InputError, match="two rows"):
        next(explain_with_rules(net, EXAMPLES.table.take(np.arange(1)), Control()))
