"""How much each rule matters: the rise in the Brier score if it is left out.

The Brier score is the mean squared error of `DecisionList.scores`. A rule's cells then go to the next rule that would
decide them, or else stay unset. The other rules keep their rates, and conditions on labels keep their answers, so one
walk does for all rules.
"""

from itertools import chain

import numpy as np

from mlrule_gui.engine.analysis.coverage import until_stopped
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.rules import DecisionList, Rule
from mlrule_gui.engine.table import Examples
from mlrule_gui.engine.weights import weights_or_ones

_OPEN, _SETTLED = -1, -2  # no rule has matched the cell; two have


def importances(model: DecisionList, examples: Examples, control: Control | None = None) -> np.ndarray:
    """Per rule, on these rows. It is negative for a rule that does harm."""
    walk, size, truth = model.start(examples.table), len(model.rules), examples.truth_by_label
    weights = weights_or_ones(examples.weights, len(examples))
    unset_rates = np.array(model.unset_rates or [0.0] * len(model.labels))
    scores = np.zeros((len(model.labels), size + 1))  # labels × rules; filled in only where a rule decides a label
    owners = np.full(truth.shape, _OPEN, np.min_scalar_type(_SETTLED - size))
    stops, rises = np.zeros(len(examples), np.uint8), np.zeros(size + 1)
    for index, rule in enumerate(chain(until_stopped(model.rules, control), [Rule((), (), stops=True)])):
        if not rule.enabled:
            continue
        matches = stops < 2
        for condition in rule.body:
            matches &= walk.holds(condition)
        rows, own = matches.nonzero()[0], unset_rates.copy()
        for label, rate in rule.rates:
            own[walk.label_index[label]] = rate
        named = [walk.label_index[label] for label, _ in rule.head]
        own[named] = [
            chance if value else 1 - chance for (_, value), chance in zip(rule.head, rule.confidences(), strict=True)
        ]
        for q in range(len(model.labels)) if rule.stops and len(rows) else named:
            first, scores[q, index] = owners[q, rows], own[q]
            owners[q, rows] = np.where(first == _OPEN, index, _SETTLED)
            taken, first = rows[first >= 0], first[first >= 0]
            rise = (own[q] - truth[q, taken]) ** 2 - (scores[q, first] - truth[q, taken]) ** 2
            rises += np.bincount(first, weights[taken] * rise, size + 1)
        stops[rows] += rule.stops
        walk.apply(rule)
    return rises[:size] / max(weights.sum() * len(model.labels), 1e-9)


def most_important(model: DecisionList, examples: Examples, control: Control | None = None) -> int | None:
    """The index of the rule that matters most, of those with conditions. None unless there are two and one helps."""
    candidates = [index for index, rule in enumerate(model.rules) if rule.body and rule.enabled]
    if len(candidates) < 2:
        return None
    rises = importances(model, examples, control)[candidates]
    return candidates[rises.argmax()] if rises.max() > 0 else None
