"""Reads a list for one yes/no target as risk tiers: each rule's rows, and the rows that no rule decides."""

from msgspec.structs import replace

from mlrule_gui.engine.rules import DecisionList, LabelValue, Rate, Rule


def last_tier(model: DecisionList) -> Rule | None:
    """The rows that no rule decides, as a rule. Only for a list with rates and one label, if it can leave any."""
    decides_all = any(rule.enabled and not rule.body for rule in model.rules)
    if len(model.labels) > 1 or decides_all or not model.has_rates:
        return None
    (label,), (rate,) = model.labels, model.unset_rates
    head, counts = (LabelValue(label, 0),), model.unset_counts
    return Rule((), head, origin="selected", counts=(counts,), rates=(Rate(label, rate),), rows=sum(counts))


def with_last_tier(model: DecisionList) -> DecisionList:
    rest = last_tier(model)
    return replace(model, rules=(*model.rules, rest)) if rest else model
