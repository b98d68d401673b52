"""From rates to predictions: a label is predicted where its rate reaches the cut."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from mlrule_gui.engine.compact import constants
from mlrule_gui.engine.compact.settings import CompactSettings
from mlrule_gui.engine.rules import DecisionList, LabelValue, Rate, Rule

_TWO_CLASS_WEIGHT = 0.6  # the other class's F1 weighs on the cut about as this much Hamming accuracy does


def choose_cuts(
    settings: CompactSettings, labels: Sequence[str], weights: np.ndarray, rates: np.ndarray, two_classes: bool = False
) -> np.ndarray:
    """Per label, from the weights and rates of tiers or of rows, as anything × labels.

    A cost c gives 1 / (1 + c). Else the cut is that at which F1 plus some Hamming accuracy stops rising. It lies
    between half the F1 within reach, which is best for F1 alone, and one half.
    """
    hamming = constants.HAMMING_WEIGHT[settings.optimize]
    if two_classes and settings.optimize != "balanced":  # then micro-F1 is accuracy
        hamming = _TWO_CLASS_WEIGHT if settings.optimize == "macro-f1" else constants.HAMMING_WEIGHT["hamming"]
    axis, weights = 0 if settings.optimize == "macro-f1" else None, np.broadcast_to(weights, rates.shape)
    expected = weights * rates
    positives, cuts = expected.sum(axis), np.full(len(labels), constants.LOWEST_F1 / 2)
    density = positives / np.maximum(weights.sum(axis), 1e-9)
    f1 = np.full(np.shape(positives), constants.LOWEST_F1)
    for _ in range(4):  # the F1 and the cut depend on each other
        flagged = rates >= cuts
        f1 = np.maximum(
            f1, 2 * (expected * flagged).sum(axis) / np.maximum(positives + (weights * flagged).sum(axis), 1e-9)
        )
        cuts[:] = (f1 + 2 * hamming * density) / (2 + 4 * hamming * density)
    costs = settings.costs(labels)
    return np.array([1 / (1 + costs[name]) if name in costs else cut for name, cut in zip(labels, cuts, strict=True)])


def flagged_label(model: DecisionList) -> str | None:
    """For a list with rates: its only label, or the rarer of its two classes. None for any other list."""
    if len(model.labels) != 1 + model.exclusive or not all(rule.rates for rule in model.rules):
        return None
    if not model.exclusive:
        return model.labels[0]
    return min(reversed(model.labels), key=lambda label: sum(rule.rows * rule.rate_of(label) for rule in model.rules))


def cut_for(model: DecisionList, label: str, settings: CompactSettings) -> float:
    """The rate from which the aim or the cost flags a tier. `label` is the list's `flagged_label`."""
    if model.exclusive and isinstance(costs := settings.miss_cost, dict):  # it may name the other class
        return 1 - costs.get(label, 1) / sum(costs.get(name, 1) for name in model.labels)
    tiers = [[rule.rows, rule.rate_of(label)] for rule in with_default_rule(model).rules]
    weights, rates = np.array(tiers).T[:, :, None]
    return float(choose_cuts(settings, [label], weights, rates, model.exclusive)[0])


def with_cut(model: DecisionList, settings: CompactSettings, start: int = 0) -> DecisionList:
    """A list that has a `flagged_label`, with the predictions of its rules from `start` on set by the aim or the cost.

    It needs no rows, since the rules carry their rates and counts. The result does not depend on any earlier cut,
    unless that flagged the rest of a list with `max_rules` rules, whose last rule then became the default rule.
    """
    label = flagged_label(model)
    assert label is not None
    rules, cut = list(with_default_rule(model).rules), cut_for(model, label, settings)
    if len(rules) > len(model.rules) and not model.exclusive:
        rules[-1] = replace(rules[-1], head=(LabelValue(label, 0),), counts=(model.unset_counts,))
    rules[start:] = [predicting(model, rule, label, rule.rate_of(label) >= cut) for rule in rules[start:]]
    if model.exclusive:
        return replace(model, rules=tuple(rules))
    if len(rules) > max(settings.max_rules or len(rules), start):  # there is no room for a default rule
        if len(rules) - 2 >= start and rules[-1].rows and rules[-2].head == rules[-1].head == (LabelValue(label, 1),):
            rules[-2:] = [_joined(rules[-2], rules[-1], label)]
        else:
            rules[-1] = predicting(model, rules[-1], label, False)
    rest = (rules[-1].rate_of(label),)
    return without_idle_default(replace(model, rules=tuple(rules), unset_rates=rest, unset_counts=(0, 0)))


def _joined(last: Rule, default: Rule, label: str) -> Rule:
    """One default rule for the rows of two rules with the same head."""
    rows = last.rows + default.rows
    rate = (last.rows * last.rate_of(label) + default.rows * default.rate_of(label)) / max(rows, 1)
    right, wrong = np.add(last.counts[0], default.counts[0]).tolist()
    return replace(default, rows=rows, rates=(Rate(label, round(rate, 6)),), counts=((right, wrong),))


def with_likeliest_classes(
    model: DecisionList, settings: CompactSettings, shares: np.ndarray, start: int
) -> DecisionList:
    """Each rule from `start` on names the class whose rate, times the cost of missing it, is highest."""
    costs = settings.costs([label for label, share in zip(model.labels, shares, strict=True) if share < shares.max()])
    factors = np.array([costs.get(label, 1.0) for label in model.labels])
    if not costs and settings.optimize == "macro-f1":
        factors = np.maximum(shares, 1e-9) ** -0.5  # halfway to the balanced accuracy's

    def decided(rule: Rule) -> Rule:
        rates = dict(rule.rates)
        best = (factors * [rates.get(label, 0.0) for label in model.labels]).argmax()
        return replace(rule, head=(LabelValue(model.labels[best], 1),))

    return replace(model, rules=(*model.rules[:start], *map(decided, model.rules[start:])))


def predicting(model: DecisionList, rule: Rule, label: str, present: bool) -> Rule:
    """The rule, with that answer for a label that it decides."""
    if model.exclusive:
        head: tuple[LabelValue, ...] = (
            LabelValue(next(name for name in model.labels if (name == label) == present), 1),
        )
    else:
        answers = dict(rule.head) | {label: int(present)}
        head = tuple(LabelValue(name, 1 if value else 0) for name, value in answers.items() if value or not rule.stops)
    if head == rule.head:
        return rule
    is_flipped = len(head) == len(rule.head) == len(model.labels) - model.exclusive == 1
    return replace(rule, head=head, counts=tuple((wrong, right) for right, wrong in rule.counts) if is_flipped else ())


def with_default_rule(model: DecisionList) -> DecisionList:
    """With a last rule for the rows that no other decides."""
    if model.rules and not model.rules[-1].body:
        return model
    rates = tuple(map(Rate, model.labels, model.unset_rates))
    rows = sum(model.unset_counts)
    return replace(model, rules=(*model.rules, Rule((), (), origin="selected", rates=rates, rows=rows)))


def without_idle_default(model: DecisionList) -> DecisionList:
    last = model.rules[-1]
    if model.exclusive or last.body or last.origin != "selected" or any(value for _, value in last.head):
        return model
    unset_rates = tuple(
        dict(last.rates).get(label, rate) for label, rate in zip(model.labels, model.unset_rates, strict=True)
    )
    unset_counts = last.counts[0] if last.counts and len(model.labels) == 1 else model.unset_counts
    return replace(model, rules=model.rules[:-1], unset_rates=unset_rates, unset_counts=unset_counts)
