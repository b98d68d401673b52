import numpy as np

from mlrule_gui.engine.analysis.why_not import why_not
from mlrule_gui.engine.compact.settings import CompactSettings
from mlrule_gui.engine.conditions import Equals, Threshold
from mlrule_gui.engine.learners import fit
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.table import Column, Examples, Table


def test_only_a_column_of_zeros_and_ones_reads_as_an_equality():
    rng = np.random.default_rng(0)
    senior, calls = rng.integers(2, size=400), rng.integers(4, size=400)
    table = Table((Column("senior"), Column("calls")), np.asfortranarray(np.c_[senior, calls], dtype=float))
    truth = np.c_[(senior == 0) & (calls == 0), senior == 1].astype(np.uint8)
    model = fit(Examples(table, ("quiet", "old"), truth), CompactSettings(), Control(1))
    assert (model.predict(table) == truth).all()
    assert {(test.column, type(test)) for test in model.conditions()} == {("senior", Equals), ("calls", Threshold)}
    assert "senior = 1" in " ".join(map(str, model.rules))
    for row, label, new in ((truth[:, 0].argmax(), "quiet", 1), (senior.argmax(), "old", 0)):
        changes = why_not(model, table, int(row), label).changes
        assert [change.new for change in changes] == [new]
