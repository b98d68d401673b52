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


def labels_to_score(tiers: Tiers, rows: np.ndarray, by_frequency: np.ndarray, fewest: int) -> np.ndarray:
    """Those that occur in the rows, and the commonest others. A label that is absent there has little to gain."""
    occurs = np.zeros(len(by_frequency), np.uint8)
    _find_labels(tiers.targets, rows, occurs)
    occurs[by_frequency[occurs[by_frequency] == 0][: max(fewest - np.count_nonzero(occurs), 0)]] = 1
    return occurs.nonzero()[0]


@kernel_lean
def _find_labels(targets: np.ndarray, rows: np.ndarray, occurs: np.ndarray) -> None:
    for row in rows:
        own = targets[row]
        for q in range(len(occurs)):
            occurs[q] |= own[q]


def search_head(
    tiers: Tiers,
    rows: np.ndarray,
    order: np.ndarray,
    labels: np.ndarray,
    objective: Objective,
    penalties: HeadPenalties,
) -> HeadResult:
    """`rows` are those that the body covers, and `order` has the list's slots."""
    taken, per_label = np.zeros((len(tiers.positions), len(labels), 2)), np.zeros((10, len(labels)))
    found = _search_head(tiers, rows, order, labels, objective, penalties, taken, per_label)
    return HeadResult(*found, per_label[0], per_label[1], labels)


@kernel_lean
def _search_head(
    tiers: Tiers,
    rows: np.ndarray,
    order: np.ndarray,
    labels: np.ndarray,
    objective: Objective,
    penalties: HeadPenalties,
    taken: np.ndarray,
    per_label: np.ndarray,
) -> tuple[float, float, int, bool]:
    """`taken` gets the weight and positives under the body, per slot and label. `per_label` gets the results."""
    count, last, prior, cuts = len(labels), len(order) - 1, tiers.prior, objective.cuts
    for listed in rows:
        row = np.uint64(listed)
        weight, step = tiers.weights[row], tiers.weights[row] * PER_STEP
        for k in range(count):
            q = np.uint64(labels[k])
            owner = tiers.owners[row, q]
            taken[owner, k, 0] += weight
            taken[owner, k, 1] += step * tiers.targets[row, q]

    best_gains, best_rates, likelihoods, gains, nets, rates = (
        per_label[0],
        per_label[1],
        per_label[2],
        per_label[3],
        per_label[4],
        per_label[5],
    )
    own, others = per_label[6:8], per_label[8:]
    parts = objective.likelihood_weight, objective.decision_weight, objective.decision_width
    best_gain, best_evidence, best_position, best_stops = _NO_HEAD, 0.0, last, False
    for position in range(last, -1, -1):
        # `own` sums the cells that a rule at this position takes, and `others` is what the later rules gain by that.
        slot, changed = order[position], False
        for k in range(count):
            moved, moved_positives = taken[slot, k, 0], taken[slot, k, 1]
            if moved > 0:
                q, changed = labels[k], True
                weight, positives, fixed = (
                    tiers.tier_weights[slot, q],
                    tiers.tier_positives[slot, q],
                    (tiers.base_rates[q], prior, cuts[q]),
                )
                before = _values(weight, positives, fixed, parts)
                after = _values(weight - moved, positives - moved_positives, fixed, parts)
                own[0, k], own[1, k] = own[0, k] + moved, own[1, k] + moved_positives
                others[0, k], others[1, k] = others[0, k] + after[0] - before[0], others[1, k] + after[1] - before[1]
                likelihood, value, rates[k] = _values(own[0, k], own[1, k], fixed, parts)
                likelihoods[k], gains[k] = likelihood + others[0, k], value + others[1, k]
        if not (changed or count == 1):
            continue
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
                best_gains[k], best_rates[k] = gains[k] if best_stops else nets[k], rates[k]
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
