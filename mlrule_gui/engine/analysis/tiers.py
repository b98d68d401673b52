"""Reads a list for one yes/no target as risk tiers: each rule's rows, and the rows that no rule decides."""

import numpy as np

from mlrule_gui.engine.compact.cuts import choose_cuts, with_default_rule
from mlrule_gui.engine.compact.settings import CompactSettings
from mlrule_gui.engine.rules import DecisionList, LabelValue, Rate, Rule


def cut_for(model: DecisionList, label: str, settings: CompactSettings, training_rows: int) -> float:
    """The rate from which the aim or the cost flags a tier. `label` is the list's `flagged_label`."""
    if model.exclusive and isinstance(costs := settings.miss_cost, dict):
        return 1 - costs.get(label, 1) / sum(costs.get(name, 1) for name in model.labels)
    tiers = [[rule.rows, rule.rate_of(label)] for rule in with_default_rule(model, training_rows).rules]
    weights, rates = np.array(tiers).T[:, :, None]
    return float(choose_cuts(settings, [label], weights, rates, model.exclusive)[0])


def last_tier(model: DecisionList) -> Rule | None:
    """The rows that no rule decides, as a rule. Only for a list with rates and one label, if it can leave any."""
    decides_all = any(rule.enabled and not rule.body for rule in model.rules)
    if len(model.labels) > 1 or decides_all or not any(rule.rates for rule in model.rules):
        return None
    (label,), (rate,) = model.labels, model.unset_rates
    return Rule((), (LabelValue(label, 0),), origin="selected", rates=(Rate(label, rate),))
