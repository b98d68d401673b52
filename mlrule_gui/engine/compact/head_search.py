"""Finds the best head for a body, and its best place in the list. Both are exact.

The objective is a sum over labels, so the head search is a decomposition: a label joins the head if its own gain
exceeds its penalty. A stopping rule decides every label, so its gain is the sum of all.
"""

from typing import NamedTuple

import numpy as np

from mlrule_gui.engine.compact.likelihood import decision_value, log_likelihood, smoothed_rate
from mlrule_gui.engine.compact.tiers import PER_STEP, Tiers
from mlrule_gui.engine.jit import kernel_inline, kernel_lean

_NO_HEAD = -1e30
_BEST_GAIN, _BEST_RATE, _GAIN, _RATE, _NET, _LIKELIHOOD, _OWN, _OTHERS = (
    0,
    1,
    2,
    3,
    4,
    5,
    6,
    8,
)  # the last two are pairs


class Objective(NamedTuple):
    likelihood_weight: float
    decision_weight: float
    decision_width: float
    cuts: np.ndarray  # per label, if there are several


class HeadPenalties(NamedTuple):
    literal: float
    negation: float  # on top of that, for a label below its cut or, if it is the only one, out of order
    stop: float  # infinite where no rule stops
    no_stop: float  # infinite where every rule stops
    empty_head: float  # for stopping without a label
    rate: float  # what fitting a rate gains on pure noise


class HeadResult(NamedTuple):
    gain: float  # less the head's penalties
    evidence: float  # the gain in log-likelihood alone
    position: int
    stops: bool
    gains: np.ndarray  # per label, less its penalty unless the rule stops
    rates: np.ndarray
    labels: np.ndarray  # those that were scored


def label_counts(tiers: Tiers, rows: np.ndarray) -> np.ndarray:
    """Per label, the sum of its targets in these rows."""
    _add_targets(tiers.targets, rows, counts := np.zeros(len(tiers.base_rates), np.uint32))
    return counts


@kernel_lean
def _add_targets(targets: np.ndarray, rows: np.ndarray, counts: np.ndarray) -> None:
    for row in rows:
        own = targets[row]
        for q in range(len(counts)):
            counts[q] += own[q]


def search_head(
    tiers: Tiers,
    rows: np.ndarray,
    order: np.ndarray,
    objective: Objective,
    labels: np.ndarray,
    penalties: HeadPenalties,
) -> HeadResult:
    """`rows` are those that the body covers, and `order` has the list's slots."""
    taken, per_label = np.zeros((len(tiers.positions), len(labels), 2)), np.zeros((10, len(labels)))
    found = _search_head(tiers, rows, order, labels, objective, penalties, taken, np.zeros(len(taken), bool), per_label)
    return HeadResult(*found, per_label[_BEST_GAIN], per_label[_BEST_RATE], labels)


@kernel_lean
def _search_head(
    tiers: Tiers,
    rows: np.ndarray,
    order: np.ndarray,
    labels: np.ndarray,
    objective: Objective,
    penalties: HeadPenalties,
    taken: np.ndarray,
    is_touched: np.ndarray,
    per_label: np.ndarray,
) -> tuple[float, float, int, bool]:
    """`taken` gets the weight and positives under the body, per slot and label, and `is_touched` their slots."""
    count, last, prior, cuts = len(labels), len(order) - 1, tiers.prior, objective.cuts
    for listed in rows:
        row = np.uint64(listed)
        weight, step = tiers.weights[row], tiers.weights[row] * PER_STEP
        for k in range(count):
            q = np.uint64(labels[k])
            owner = tiers.owners[row, q]
            is_touched[owner] = True
            taken[owner, k, 0] += weight
            taken[owner, k, 1] += step * tiers.targets[row, q]

    gains, rates, nets, likelihoods = per_label[_GAIN], per_label[_RATE], per_label[_NET], per_label[_LIKELIHOOD]
    own, others = per_label[_OWN:], per_label[_OTHERS:]
    parts = objective.likelihood_weight, objective.decision_weight, objective.decision_width
    best_gain, best_evidence, best_position, best_stops = _NO_HEAD, 0.0, last, False
    for position in range(last, -1, -1):
        # `own` sums the cells that a rule at this position takes, and `others` is what the later rules gain by that.
        slot = order[position]
        if not (is_touched[slot] or count == 1):
            continue
        for k in range(count):
            moved, moved_positives = taken[slot, k, 0], taken[slot, k, 1]
            if moved > 0:
                q = labels[k]
                weight, positives = tiers.tier_weights[slot, q], tiers.tier_positives[slot, q]
                fixed = tiers.base_rates[q], prior, cuts[q]
                before = _values(weight, positives, fixed, parts)
                after = _values(weight - moved, positives - moved_positives, fixed, parts)
                own[0, k], own[1, k] = own[0, k] + moved, own[1, k] + moved_positives
                others[0, k], others[1, k] = others[0, k] + after[0] - before[0], others[1, k] + after[1] - before[1]
                likelihood, value, rates[k] = _values(own[0, k], own[1, k], fixed, parts)
                likelihoods[k], gains[k] = likelihood + others[0, k], value + others[1, k]
        named, named_evidence, stopping, stopping_evidence, predicted = 0.0, 0.0, 0.0, 0.0, 0
        for k in range(count):
            is_predicted = rates[k] >= cuts[labels[k]]
            reads_well = is_predicted if count > 1 else _falls(tiers, order, position, rates[k], taken[slot, 0])
            nets[k] = gains[k] - penalties.literal - (0.0 if reads_well else penalties.negation)
            if nets[k] > 0 and likelihoods[k] <= penalties.rate:  # its rate differs only by chance
                nets[k] = 0.0
            if nets[k] > 0:
                named, named_evidence = named + nets[k], named_evidence + likelihoods[k] - penalties.rate
            chance = penalties.rate * min(1.0, own[0, k] * tiers.base_rates[labels[k]] + own[1, k])
            stopping += gains[k] - chance * objective.likelihood_weight
            stopping_evidence, predicted = stopping_evidence + likelihoods[k] - chance, predicted + is_predicted
        named = named + penalties.literal - penalties.no_stop if named > 0 else _NO_HEAD  # the first label is free
        stopping -= penalties.stop + (penalties.literal * (predicted - 1) if predicted else penalties.empty_head)
        if max(named, stopping) > best_gain + 1e-6:
            best_gain, best_position, best_stops = max(named, stopping), position, stopping > named
            best_evidence = (stopping_evidence if best_stops else named_evidence) + penalties.rate
            for k in range(count):
                per_label[_BEST_GAIN, k], per_label[_BEST_RATE, k] = gains[k] if best_stops else nets[k], rates[k]
    return best_gain, best_evidence, best_position, best_stops


@kernel_inline
def _falls(tiers: Tiers, order: np.ndarray, position: int, rate: float, taken: np.ndarray) -> bool:
    """For a single label: whether the rate lies between those of the rules around the position."""
    before, after, base_rate = order[max(position - 1, 0)], order[position], tiers.base_rates[0]
    weight, positives = tiers.tier_weights[after, 0] - taken[0], tiers.tier_positives[after, 0] - taken[1]
    higher = smoothed_rate(tiers.tier_weights[before, 0], tiers.tier_positives[before, 0], base_rate, tiers.prior)
    return smoothed_rate(weight, positives, base_rate, tiers.prior) <= rate and (rate <= higher or position == 0)


@kernel_inline
def _values(
    weight: float, positives: float, label: tuple[float, float, float], parts: tuple[float, float, float]
) -> tuple[float, float, float]:
    """A tier's log-likelihood, its part of the objective, and its rate."""
    (base_rate, prior, cut), (likelihood_weight, decision_weight, width) = label, parts
    rate = smoothed_rate(weight, positives, base_rate, prior)
    likelihood = log_likelihood(weight, positives, rate)
    decision = decision_value(weight, positives, rate, cut, width) if decision_weight else 0.0
    return likelihood, likelihood_weight * likelihood + decision_weight * decision, rate
