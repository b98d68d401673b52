"""A ceiling on the value and the TP of all heads, for every cover that holds `least` and lies within `most`.

Values here are without the head bias, and may be off by rounding. `price` is the value to reach.
"""

import numpy as np

from mlrule_gui.engine.jit import kernel_inline, kernel_with, larger
from mlrule_gui.engine.seco.scoring.heuristic import Goal
from mlrule_gui.engine.seco.scoring.values import BY_LABEL, best_terms, hits, ratio

NEVER = 1e300

kernel_reducing = kernel_with(_nrt=False, no_cpython_wrapper=True, no_cfunc_wrapper=True, fastmath={"reassoc"})
"""Its sums may be taken in any order, which lets them use vector instructions."""


@kernel_reducing
def dependent_ceiling(
    goal: Goal, least: np.ndarray, most: np.ndarray, totals: np.ndarray, labels: int, price: float
) -> tuple[float, int]:
    """No head beats its best literal. The TP are those of the literals that reach the price."""
    best, tp = -1.0, 0
    for q in range(labels):
        right_1, right_0 = hits(most, labels, q, 1), hits(most, labels, q, 0) * goal.both
        as_1 = ratio(*best_terms(goal, least, most, totals, labels, q, 1)) - NEVER * (right_1 == 0)
        as_0 = ratio(*best_terms(goal, least, most, totals, labels, q, 0)) - NEVER * (right_0 == 0)
        best = larger(best, max(as_1, as_0))
        tp += max(right_1 * (as_1 >= price), right_0 * (as_0 >= price))
    return best, tp


@kernel_inline
def _shares(
    goal: Goal,
    least: np.ndarray,
    most: np.ndarray,
    totals: np.ndarray,
    labels: int,
    q: int,
    value: int,
    price: float,
    by_label: bool,
) -> tuple[float, float]:
    """A literal's surplus over the price, and its part of the denominator."""
    good, total = best_terms(goal, least, most, totals, labels, q, value)
    return (ratio(good, total) - price, 1.0) if by_label else (good - price * total, total)


@kernel_reducing
def independent_ceiling(
    goal: Goal, least: np.ndarray, most: np.ndarray, totals: np.ndarray, labels: int, price: float
) -> tuple[float, int]:
    """Each label takes its better value. For a pooled ratio, the result is only on the right side of the price."""
    if goal.pooling == BY_LABEL:  # two copies of the loop, so that the other need not divide
        return _sum_shares(goal, least, most, totals, labels, price, True)
    return _sum_shares(goal, least, most, totals, labels, price, False)


@kernel_with(inline="always")
def _sum_shares(
    goal: Goal, least: np.ndarray, most: np.ndarray, totals: np.ndarray, labels: int, price: float, by_label: bool
) -> tuple[float, int]:
    surplus = weight = 0.0
    tp, best_gain = 0, -NEVER  # where heads only say 1, some label must, even at a loss
    for q in range(labels):
        as_1, _ = _shares(goal, least, most, totals, labels, q, 1, price, by_label)
        as_0, total = _shares(goal, least, most, totals, labels, q, 0, price, by_label)
        right_1, right_0 = hits(most, labels, q, 1), hits(most, labels, q, 0) * goal.both
        surplus, weight, tp = surplus + max(as_1, as_0), weight + total, tp + max(right_1, right_0)
        best_gain = larger(best_gain, as_1 - as_0 - NEVER * (right_1 == 0))
    if tp == 0:
        return -1.0, 0
    return price + ratio(surplus + (0.0 if goal.both else min(best_gain, 0.0)), weight), tp
