"""Finds the best head for a body, and its best place in the list. Both are exact.

The objective is a sum over labels, so the head search is a decomposition: a label joins the head if its own gain
exceeds its penalty. A stopping rule decides every label, so its gain is the sum of all.
"""

from typing import NamedTuple

import numpy as np

from mlrule_gui.engine.compact.likelihood import decision_value, log_likelihood, smoothed_rate
from mlrule_gui.engine.compact.tiers import FULL, Tiers
from mlrule_gui.engine.jit import kernel

_NO_HEAD = -1e30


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


@kernel
def labels_to_score(tiers: Tiers, rows: np.ndarray, by_frequency: np.ndarray, fewest: int) -> np.ndarray:
    """Those that occur in the rows, and the commonest others. A label that is absent there has little to gain."""
    occurs = np.zeros(len(by_frequency), np.uint8)
    for row in rows:
        targets = tiers.targets[row]
        for q in range(len(occurs)):
            occurs[q] |= targets[q]
    room = fewest - np.count_nonzero(occurs)
    for q in by_frequency:
        if room > 0 and not occurs[q]:
            occurs[q], room = 1, room - 1
    return np.flatnonzero(occurs)


@kernel
def search_head(
    tiers: Tiers,
    rows: np.ndarray,
    order: np.ndarray,
    labels: np.ndarray,
    objective: Objective,
    penalties: HeadPenalties,
) -> tuple[float, float, int, bool, np.ndarray, np.ndarray]:
    """The fields of a `HeadResult`. `rows` are those that the body covers, and `order` has the list's slots."""
    count, last = len(labels), len(order) - 1
    taken = np.zeros((len(order) + 1, count, 2))  # per position and label, the weight and positives under the body
    for row in rows:
        weight, owners, targets = tiers.weights[row], tiers.owners[row], tiers.targets[row]
        for k in range(count):
            position = tiers.positions[owners[labels[k]]]  # kept rules get the spare last entry
            taken[position, k, 0] += weight
            taken[position, k, 1] += weight * targets[labels[k]] / FULL

    own, others = np.zeros((count, 2)), np.zeros((count, 2))
    likelihoods, gains, nets, rates = np.zeros(count), np.zeros(count), np.zeros(count), np.zeros(count)
    best_gain, best_evidence, best_position, best_stops = _NO_HEAD, 0.0, last, False
    best_gains, best_rates = np.zeros(count), np.zeros(count)
    for position in range(last, -1, -1):
        # `own` sums the cells that a rule at this position takes, and `others` is what the later rules gain by that.
        slot, changed = order[position], False
        for k in range(count):
            if taken[position, k, 0] > 0:
                q, changed = labels[k], True
                weight, positives = tiers.tier_weights[slot, q], tiers.tier_positives[slot, q]
                before = _values(tiers, q, weight, positives, objective)
                after = _values(tiers, q, weight - taken[position, k, 0], positives - taken[position, k, 1], objective)
                for j in range(2):
                    own[k, j] += taken[position, k, j]
                    others[k, j] += after[j] - before[j]
                likelihood, value, rates[k] = _values(tiers, q, own[k, 0], own[k, 1], objective)
                likelihoods[k], gains[k] = likelihood + others[k, 0], value + others[k, 1]
        if not (changed or count == 1):
            continue
        named, named_evidence, stopping, stopping_evidence, predicted = 0.0, 0.0, 0.0, 0.0, 0
        for k in range(count):
            is_predicted = rates[k] >= objective.cuts[labels[k]]
            reads_well = is_predicted if count > 1 else _falls(tiers, order, position, rates[k], taken[position, 0])
            nets[k] = gains[k] - penalties.literal - (0.0 if reads_well else penalties.negation)
            if likelihoods[k] <= penalties.rate:  # its rate differs only by chance
                nets[k] = min(nets[k], 0.0)
            if nets[k] > 0:
                named, named_evidence = named + nets[k], named_evidence + likelihoods[k] - penalties.rate
            chance = penalties.rate * min(1.0, own[k, 0] * tiers.base_rates[labels[k]] + own[k, 1])
            stopping += gains[k] - chance * objective.likelihood_weight
            stopping_evidence, predicted = stopping_evidence + likelihoods[k] - chance, predicted + is_predicted
        named = named + penalties.literal - penalties.no_stop if named > 0 else _NO_HEAD  # the first label is free
        stopping -= penalties.stop + (penalties.literal * (predicted - 1) if predicted else penalties.empty_head)
        if max(named, stopping) > best_gain + 1e-6:
            best_gain, best_position, best_stops = max(named, stopping), position, stopping > named
            best_evidence = (stopping_evidence if best_stops else named_evidence) + penalties.rate
            for k in range(count):
                best_gains[k], best_rates[k] = gains[k] if best_stops else nets[k], rates[k]
    return best_gain, best_evidence, best_position, best_stops, best_gains, best_rates


@kernel
def _falls(tiers: Tiers, order: np.ndarray, position: int, rate: float, taken: np.ndarray) -> bool:
    """For a single label: whether the rate lies between those of the rules around the position."""
    before, after, base_rate = order[max(position - 1, 0)], order[position], tiers.base_rates[0]
    weight, positives = tiers.tier_weights[after, 0] - taken[0], tiers.tier_positives[after, 0] - taken[1]
    higher = smoothed_rate(tiers.tier_weights[before, 0], tiers.tier_positives[before, 0], base_rate, tiers.prior)
    return smoothed_rate(weight, positives, base_rate, tiers.prior) <= rate and (rate <= higher or position == 0)


@kernel
def _values(
    tiers: Tiers, label: int, weight: float, positives: float, objective: Objective
) -> tuple[float, float, float]:
    """A tier's log-likelihood, its part of the objective, and its rate."""
    rate = smoothed_rate(weight, positives, tiers.base_rates[label], tiers.prior)
    likelihood = log_likelihood(weight, positives, rate)
    decision = decision_value(weight, positives, rate, objective.cuts[label], objective.decision_width)
    return likelihood, objective.likelihood_weight * likelihood + objective.decision_weight * decision, rate
