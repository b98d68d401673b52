"""The separate-and-conquer learner."""

from collections.abc import Iterator

from mlrule_gui.engine.learning import Control, Progress
from mlrule_gui.engine.rules import Rule
from mlrule_gui.engine.seco.body_search.next_rule import MultiLabelHeads, SingleLabelHeads
from mlrule_gui.engine.seco.covering import powerset
from mlrule_gui.engine.seco.settings import SeCoSettings
from mlrule_gui.engine.seco.training import Covering
from mlrule_gui.engine.table import Examples
from mlrule_gui.engine.threads import ThreadPool


def learn(
    examples: Examples, settings: SeCoSettings, control: Control, keep: tuple[Rule, ...] = ()
) -> Iterator[Progress]:
    if examples.exclusive:
        yield from powerset.learn(examples, settings, control, keep)
        return
    covering = Covering(examples, settings)
    for kept in keep:
        covering.cover(kept)
    with ThreadPool(control.threads) as pool:
        finder = (MultiLabelHeads if settings.heads == "multi" else SingleLabelHeads)(covering, settings, control, pool)
        while covering.goes_on() and (rule := finder.next_rule()) and not control.stopped:
            covering.cover(rule, may_stop=True)
            yield covering.progress(covering.fraction_done())
    yield covering.finished()
