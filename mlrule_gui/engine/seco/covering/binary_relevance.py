"""Binary relevance: for each label, rules for its rarer value. One last rule gives the labels whose default is 1."""

from collections.abc import Iterator

import numpy as np

from mlrule_gui.engine.learning import Control, Progress
from mlrule_gui.engine.rules import LabelValue
from mlrule_gui.engine.seco.body_search.beam import searched_rule
from mlrule_gui.engine.seco.body_search.next_rule import FixedHeadFinder
from mlrule_gui.engine.seco.covering import powerset
from mlrule_gui.engine.seco.covering.one_vs_rest import cover_positives
from mlrule_gui.engine.seco.settings import GrowthSettings
from mlrule_gui.engine.seco.training import TrainingState
from mlrule_gui.engine.table import Examples
from mlrule_gui.engine.threads import ThreadPool


def learn(examples: Examples, settings: GrowthSettings, control: Control) -> Iterator[Progress]:
    if examples.exclusive:
        yield from powerset.learn(examples, settings, control)
        return
    training, labels, defaults = TrainingState(examples, settings, control), examples.labels, []
    max_rules = settings.max_rules or np.inf
    needs_default = bool((2 * examples.truth_by_label.sum(axis=1) > len(examples)).any())
    with ThreadPool(control.threads) as pool:
        finder = FixedHeadFinder(training, pool)
        for q, truth in enumerate(examples.truth_by_label.view(bool)):
            rarer = LabelValue(labels[q], 1 if 2 * np.count_nonzero(truth) <= len(truth) else 0)
            quota = np.ceil((max_rules - needs_default - len(training.rules)) / (len(labels) - q))  # an even share
            training.remaining[:] = True
            for _ in cover_positives(finder, truth == rarer.value, [rarer], quota, stops=False):
                yield training.progress(q / len(labels))
            ones_minus_zeros = 2 * np.count_nonzero(truth & training.remaining) - np.count_nonzero(training.remaining)
            if ones_minus_zeros > 0 or (ones_minus_zeros == 0 and not rarer.value):
                defaults.append(LabelValue(labels[q], 1))
    if defaults and len(training.rules) < max_rules:
        training.add(searched_rule((), defaults))
    yield training.finished()
