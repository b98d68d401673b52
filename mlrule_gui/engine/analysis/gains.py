"""The cumulative gains of one label, and the list that flags its tiers down to a cost.

A tier is the rows in which one rule sets the label or stops, and last the rows that no rule decides. Tiers are ranked
by their rates on the training rows, so the curve on other rows is a fair one. Any learner's list has tiers.
A pinned rule keeps its head, so its tier is flagged at every step or at none.
"""

from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from mlrule_gui.engine.analysis.coverage import until_stopped
from mlrule_gui.engine.compact.cuts import predicting
from mlrule_gui.engine.compact.round_numbers import shortest
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.rates import Prior, RateEstimator
from mlrule_gui.engine.rules import DecisionList, LabelValue, Rule
from mlrule_gui.engine.table import Examples, Table
from mlrule_gui.engine.weights import weights_or_ones

_RATE_RANGE = 1e-5, 0.998  # so that a cost within the setting's bounds can flag all tiers, or none


class GainsCurve(NamedTuple):
    """Step k flags the tiers with the k highest rates. Shares are of the weighted rows."""

    label: str
    rates: np.ndarray  # distinct and falling
    shares: np.ndarray  # per step from 0, the rows that are flagged
    recalls: np.ndarray  # per step, those of the label's rows that are
    training_shares: np.ndarray  # as `shares`, on the rows that rank the tiers
    rows: float
    positives: float
    present: tuple[float, float]  # the share and the recall of the list as it is

    def cost_at(self, step: int) -> float:
        """Of the costs of a miss that lead to this step, a round one near 1."""
        break_even = [0.001, *(1 / self.rates - 1), np.inf]
        low, high = break_even[step] * (1 + 1e-6), break_even[step + 1] * (1 - 1e-6)
        return 1.0 if low <= 1 < high else shortest(max(low, min(high, 1) / 2), min(high, 2 * max(low, 1)))

    def step_within(self, budget: float) -> int:
        """The last step that flags at most this share of the training rows, or else the first."""
        return int(np.searchsorted(self.training_shares[1:], budget + 1e-9, side="right"))

    def recall_at(self, share: float) -> float:
        """Between two steps, as if a part of the tier were drawn at random."""
        return float(np.interp(share, self.shares, self.recalls))


def gains(
    model: DecisionList, label: str, training: Examples, rows: Examples, control: Control | None = None
) -> GainsCurve:
    """On `rows`, for a counted list."""
    training_tiers, _ = _tiers(model, label, training.table, control)
    rates = _rates(model, label, training, training_tiers)
    pinned = [index for index, rule in enumerate(model.rules) if rule.pinned]
    rates[pinned] = np.nan
    levels = np.unique(rates[~np.isnan(rates)])[::-1]
    steps = np.searchsorted(-levels, -np.nan_to_num(rates, nan=levels.min(initial=1))) + 1
    never = len(levels) + 1
    steps[pinned] = [0 if LabelValue(label, 1) in model.rules[index].head else never for index in pinned]

    def cumulative(tiers: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return np.bincount(steps[tiers], weights, never)[:never].cumsum() / (weights.sum() or 1)

    tiers, flagged = _tiers(model, label, rows.table, control)
    weights = weights_or_ones(rows.weights, len(rows))
    positives = weights * rows.truth_by_label[model.labels.index(label)]
    return GainsCurve(
        label,
        levels,
        cumulative(tiers, weights),
        cumulative(tiers, positives),
        cumulative(training_tiers, weights_or_ones(training.weights, len(training))),
        float(weights.sum()),
        float(positives.sum()),
        (float(weights @ flagged / weights.sum()), float(positives @ flagged / (positives.sum() or 1))),
    )


def with_cost(model: DecisionList, label: str, cost: float, training: Examples) -> DecisionList:
    """The list that predicts the label in just the tiers whose rate repays this cost of a miss. It is not counted.

    Only heads change, and a default rule may come or go. A tier that is not flagged rules the label out, so it stays a
    tier. Among classes it gets its commonest other class.
    """
    tiers, _ = _tiers(model, label, training.table)
    rules = [*model.rules, Rule((), (), model.exclusive)]
    for index, rate in enumerate(_rates(model, label, training, tiers)):
        rule, wanted = rules[index], bool(rate >= 1 / (1 + cost))
        if rule.pinned or np.isnan(rate) or wanted == (LabelValue(label, 1) in rule.head):
            continue
        if model.exclusive:
            name = label if wanted else _commonest_other(label, training, np.flatnonzero(tiers == index))
            rules[index] = replace(rule, head=(LabelValue(name, 1),), stops=True)
        else:
            rules[index] = predicting(model, rule, label, wanted)
    while rules and _is_idle_default(rules[-1], label) and rules[-1] not in model.rules:
        rules.pop()
    return replace(model, rules=tuple(rules))


def _is_idle_default(rule: Rule, label: str) -> bool:
    return not (rule.body or rule.name or rule.note) and set(rule.head) <= {LabelValue(label, 0)}


def _commonest_other(label: str, training: Examples, rows: np.ndarray) -> str:
    weights = weights_or_ones(training.weights, len(training))
    counts = weights[rows] @ training.truth[rows] + weights @ training.truth / weights.sum()  # all rows break a tie
    counts[training.labels.index(label)] = -1
    return training.labels[counts.argmax()]


def _tiers(
    model: DecisionList, label: str, table: Table, control: Control | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Per row, the index of its tier's rule or else the number of rules, and whether it gets the label."""
    walk, rest = model.start(table), len(model.rules)
    tiers = np.full(len(table), rest)
    for index, rule in enumerate(until_stopped(model.rules, control)):
        rows = walk.apply(rule).rows
        if rule.stops or label in dict(rule.head):
            tiers[rows[tiers[rows] == rest]] = index
    return tiers, walk.states[walk.label_index[label]] == 1


def _rates(model: DecisionList, label: str, training: Examples, tiers: np.ndarray) -> np.ndarray:
    """Per rule and for the rest: the list's own rate, or else that of the training rows. NaN if it is no tier."""
    q, estimate = model.labels.index(label), RateEstimator(training, Prior())
    sizes, rates = np.bincount(tiers, minlength=len(model.rules) + 1), np.full(len(model.rules) + 1, np.nan)
    for index, rule in enumerate(model.rules):
        if sizes[index] or (rule.enabled and label in dict(rule.head)):
            rates[index] = rule.rate_of(label) if rule.rates else estimate.of_label(q, np.flatnonzero(tiers == index))
    if sizes[-1]:
        has_own = not model.exclusive and model.unset_rates and model.has_rates
        rates[-1] = model.unset_rates[q] if has_own else estimate.of_label(q, np.flatnonzero(tiers == len(model.rules)))
    return rates.clip(*_RATE_RANGE)
