"""The separate-and-conquer loop (Alg. 3)."""

from collections.abc import Iterator

from mlrule_gui.engine.learning import Control, Progress
from mlrule_gui.engine.rules import Rule
from mlrule_gui.engine.seco.body_search.next_rule import multi_label_rules, single_label_rules
from mlrule_gui.engine.seco.covering import powerset
from mlrule_gui.engine.seco.covering.removal import Covering
from mlrule_gui.engine.seco.settings import SeCoSettings
from mlrule_gui.engine.table import Examples
from mlrule_gui.engine.threads import ThreadPool


def learn(
    examples: Examples, settings: SeCoSettings, control: Control, keep: tuple[Rule, ...] = ()
) -> Iterator[Progress]:
    if examples.exclusive:
        yield from powerset.learn(examples, settings, control, keep)
        return
    covering = Covering(examples, settings, control)
    for kept in keep:
        covering.cover(kept)
    with ThreadPool(control.threads) as pool:
        rules = (multi_label_rules if settings.heads == "multi" else single_label_rules)(covering, settings, pool)
        # Every rule sets at least one open cell, so the loop ends.
        while not covering.is_done() and (rule := next(rules, None)) and not control.stopped:
            covering.cover(rule, may_stop=True)
            yield covering.progress(covering.fraction_done())
    yield covering.finished()
