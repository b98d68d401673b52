"""Upper bounds on the value and the TP of any head, for all sets of rows that include `inner` and lie within `outer`.

Values here are without the head bias, and may be off by rounding. `target` is the value to reach.
"""

import numpy as np

from mlrule_gui.engine.jit import kernel_inline, kernel_lean, kernel_with, larger
from mlrule_gui.engine.seco.scoring.counts import literal_tp
from mlrule_gui.engine.seco.scoring.heuristic import Averaging, Heuristic
from mlrule_gui.engine.seco.scoring.values import best_fraction, ratio

HUGE = 1e300  # is subtracted to rule a literal out, without a branch

kernel_reducing = kernel_with(_nrt=False, no_cpython_wrapper=True, fastmath={"reassoc"})
"""Its sums may be taken in any order, which lets them use vector instructions."""


@kernel_inline
def _literal_bounds(
    heuristic: Heuristic, inner: np.ndarray, outer: np.ndarray, totals: np.ndarray, labels: int, q: int
) -> tuple[float, float, int, int]:
    """On the values of `label q = 1` and `label q = 0`, and on their TP."""
    tp_1, tp_0 = literal_tp(outer, labels, q, 1), literal_tp(outer, labels, q, 0) * heuristic.predicts_absent
    as_1 = ratio(*best_fraction(heuristic, inner, outer, totals, labels, q, 1)) - HUGE * (tp_1 == 0)
    as_0 = ratio(*best_fraction(heuristic, inner, outer, totals, labels, q, 0)) - HUGE * (tp_0 == 0)
    return as_1, as_0, tp_1, tp_0


@kernel_lean
def label_bounds(
    heuristic: Heuristic, inner: np.ndarray, outer: np.ndarray, totals: np.ndarray, bounds: np.ndarray
) -> None:
    """Fill in each label's bound on the value of its literals."""
    for q in range(len(bounds)):
        as_1, as_0, _, _ = _literal_bounds(heuristic, inner, outer, totals, len(bounds), q)
        bounds[q] = max(as_1, as_0)


@kernel_reducing
def dependent_bound(
    heuristic: Heuristic, inner: np.ndarray, outer: np.ndarray, totals: np.ndarray, labels: int, target: float
) -> tuple[float, int]:
    """No head beats its best literal. The TP are those of the literals that reach the target."""
    best, tp = -1.0, 0
    for q in range(labels):
        as_1, as_0, tp_1, tp_0 = _literal_bounds(heuristic, inner, outer, totals, labels, q)
        best = larger(best, max(as_1, as_0))
        tp += max(tp_1 * (as_1 >= target), tp_0 * (as_0 >= target))
    return best, tp


@kernel_reducing
def independent_bound(
    heuristic: Heuristic, inner: np.ndarray, outer: np.ndarray, totals: np.ndarray, labels: int, target: float
) -> tuple[float, int]:
    """Each label takes its better value. A micro-averaged result only tells whether the target can be reached."""
    if heuristic.averaging == Averaging.LABEL:  # two copies of the loop, so that the other need not divide
        return _sum_surpluses(heuristic, inner, outer, totals, labels, target, True)
    return _sum_surpluses(heuristic, inner, outer, totals, labels, target, False)


@kernel_with(inline="always")
def _sum_surpluses(
    heuristic: Heuristic,
    inner: np.ndarray,
    outer: np.ndarray,
    totals: np.ndarray,
    labels: int,
    target: float,
    by_label: bool,
) -> tuple[float, int]:
    """A head reaches the target if the sum of its labels' `numerator − target × denominator` is not negative."""
    surplus = denominator = 0.0
    tp, best_gain = 0, -HUGE  # where heads only predict 1, some label must be 1, even at a loss
    for q in range(labels):
        good_1, total_1 = best_fraction(heuristic, inner, outer, totals, labels, q, 1)
        good_0, total_0 = best_fraction(heuristic, inner, outer, totals, labels, q, 0)
        if by_label:
            good_1, total_1, good_0, total_0 = ratio(good_1, total_1), 1.0, ratio(good_0, total_0), 1.0
        as_1, as_0 = good_1 - target * total_1, good_0 - target * total_0
        tp_1, tp_0 = literal_tp(outer, labels, q, 1), literal_tp(outer, labels, q, 0) * heuristic.predicts_absent
        surplus, denominator, tp = surplus + max(as_1, as_0), denominator + total_0, tp + max(tp_1, tp_0)
        best_gain = larger(best_gain, as_1 - as_0 - HUGE * (tp_1 == 0))
    if tp == 0:
        return -1.0, 0
    return target + ratio(surplus + (0.0 if heuristic.predicts_absent else min(best_gain, 0.0)), denominator), tp
