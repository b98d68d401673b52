import pytest
from msgspec.structs import replace

from mlrule_gui.engine.compact.explain import explain_head
from mlrule_gui.engine.compact.objective import Tally
from mlrule_gui.engine.compact.settings import CompactSettings
from mlrule_gui.engine.learners import fit
from mlrule_gui.engine.learning import Control
from tests.tables import random_examples


@pytest.mark.parametrize(("rows", "synthetic"), [(50, False), (300, True)])
def test_each_figure_is_that_of_the_changed_list(rows, synthetic):
    examples, settings = random_examples(1, rows=rows, features=12, labels=5), CompactSettings()
    model = fit(examples, settings, Control())
    assert model.rules
    for index, rule in enumerate(model.rules):
        found = explain_head(model, index, examples, settings)

        def value(changed, index=index, blend=found.blend):
            variant = replace(model, rules=(*model.rules[:index], changed, *model.rules[index + 1 :]))
            return Tally.of(examples.truth, variant.predict(examples.table)).value(blend)

        assert ("synthetic" in found.method) == synthetic
        assert found.value == pytest.approx(value(rule))
        assert found.stop_gain == pytest.approx(value(replace(rule, stops=True)) - value(replace(rule, stops=False)))
        assert len(found.choices) == 5
        counts = {choice.literal: (choice.right, choice.wrong) for choice in found.choices if choice.in_head}
        assert counts == dict(zip(rule.head, rule.counts, strict=True))
        for choice in found.choices:
            assert choice.value == pytest.approx(value(replace(rule, head=choice.head)))
            assert choice.gain > 0 or not choice.in_head
