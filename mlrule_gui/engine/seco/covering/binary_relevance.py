"""Binary relevance: for each label, rules for its rarer value. One last rule gives the labels whose default is 1."""

from collections.abc import Iterator

import numpy as np

from mlrule_gui.engine.learning import Control, Progress
from mlrule_gui.engine.rules import LabelValue
from mlrule_gui.engine.seco.body_search.beam import searched_rule
from mlrule_gui.engine.seco.body_search.next_rule import FixedHeads
from mlrule_gui.engine.seco.covering import powerset
from mlrule_gui.engine.seco.covering.one_vs_rest import cover_target
from mlrule_gui.engine.seco.settings import GrowthSettings
from mlrule_gui.engine.seco.training import Training
from mlrule_gui.engine.table import Examples
from mlrule_gui.engine.threads import ThreadPool


def learn(examples: Examples, settings: GrowthSettings, control: Control) -> Iterator[Progress]:
    if examples.exclusive:
        yield from powerset.learn(examples, settings, control)
        return
    training, labels, defaults = Training(examples), examples.labels, []
    most_rules = settings.max_rules or np.inf
    needs_default = bool((2 * examples.truth_by_label.sum(axis=1) > len(examples)).any())
    with ThreadPool(control.threads) as pool:
        finder = FixedHeads(training, settings, control, pool)
        for q, truth in enumerate(examples.truth_by_label.view(bool)):
            rarer = LabelValue(labels[q], 1 if 2 * np.count_nonzero(truth) <= len(truth) else 0)
            room = most_rules - needs_default - len(training.rules)  # the labels share it
            training.remaining[:] = True
            for _ in cover_target(
                finder, truth == rarer.value, [rarer], np.ceil(room / (len(labels) - q)), stops=False
            ):
                yield training.progress(q / len(labels))
            lead = 2 * np.count_nonzero(truth & training.remaining) - np.count_nonzero(training.remaining)
            if lead > 0 or (lead == 0 and not rarer.value):
                defaults.append(LabelValue(labels[q], 1))
    if defaults and len(training.rules) < most_rules:
        training.add(searched_rule((), defaults))
    yield training.finished()
