"""The heuristic value of a head (Alg. 15-21), from two count vectors: of the covered rows, and of all rows (`totals`).

An open covered cell is a TP or an FP. An uncovered cell is an FN if its truth is 1, and else a TN.
"""

import numpy as np

from mlrule_gui.engine.jit import kernel_inline, kernel_inner
from mlrule_gui.engine.seco.bitsets import fill
from mlrule_gui.engine.seco.scoring.counts import OPEN_ONES, OPEN_ZEROS, ROWS, SET_ONES, per_pattern
from mlrule_gui.engine.seco.scoring.heuristic import Averaging, Heuristic

NOT_IN_HEAD = -1  # a head is a vector with 0, 1 or this for each label
HAS_ONE = 1 << 16  # added to a pattern's TP for each scored label whose truth is 1


@kernel_inline
def compare(heuristic: Heuristic, value: float, other: float) -> int:
    """The sign of `value - other`, with equal fractions equal."""
    slack = heuristic.rounding * max(1.0, other)
    return int(value > other + slack) - int(value < other - slack)


@kernel_inline
def ratio(numerator: float, denominator: float) -> float:
    return numerator / max(denominator, 1.0)  # a denominator is whole, and 0/0 is 0


@kernel_inline
def fraction(heuristic: Heuristic, tp: int, fp: int, fn: int, tn: int, rows: int) -> tuple[float, float]:
    """The numerator and the denominator that one label's confusion matrix adds to a value."""
    by_cell = heuristic.averaging >= Averaging.MACRO  # no branches here, so that loops over labels are vectorised
    good = (heuristic.w_tp - (heuristic.w_tp - 1) * by_cell) * tp + heuristic.w_tn * tn
    return good, (good + heuristic.w_fp * fp + heuristic.w_fn * fn) * (1 - by_cell) + rows * by_cell


@kernel_inline
def best_fraction(
    heuristic: Heuristic, inner: np.ndarray, outer: np.ndarray, totals: np.ndarray, labels: int, q: int, value: int
) -> tuple[float, float]:
    """A literal's `fraction` at best, if the covered rows include `inner` and lie within `outer`.

    Each kind of cell in between is taken as covered if that raises the value.
    """
    one, zero = np.uint64(OPEN_ONES * labels + q), np.uint64(OPEN_ZEROS * labels + q)
    set_one, rows = np.uint64(SET_ONES * labels + q), np.uint64(ROWS * labels)
    open_ones = inner[one] + (outer[one] - inner[one]) * ((value == 1) | (heuristic.w_fn > heuristic.w_fp))
    open_zeros = inner[zero] if value else outer[zero]
    set_zeros = inner[rows] - inner[one] - inner[zero] - inner[set_one]
    positives = totals[one] + totals[set_one]
    tp, fp = open_ones if value else open_zeros, open_zeros if value else open_ones
    fn, tn = positives - open_ones - outer[set_one], totals[rows] - positives - open_zeros - set_zeros
    return fraction(heuristic, tp, fp, fn, tn, totals[rows])


@kernel_inline
def literal_fraction(
    heuristic: Heuristic, counts: np.ndarray, totals: np.ndarray, labels: int, q: int, value: int
) -> tuple[float, float]:
    """What a literal adds to the numerator and the denominator of a head's value."""
    good, total = best_fraction(heuristic, counts, counts, totals, labels, q, value)
    return (ratio(good, total), 1.0) if heuristic.averaging == Averaging.LABEL else (good, total)


@kernel_inline
def row_value(heuristic: Heuristic, tp: float, scored: float) -> float:
    """For example-based averaging: the value of a covered row with `tp` right cells among the `scored`."""
    return heuristic.w_tp * tp / (heuristic.w_tp * tp + heuristic.w_fp * (scored - tp)) if tp > 0 else 0.0


@kernel_inline
def bias(heuristic: Heuristic, size: int) -> float:
    """The factor by which the head bias raises the value of a head of this size."""
    factor = 1.0
    for _ in range(min(size, heuristic.bias_cap) - 1):
        factor *= heuristic.bias
    return factor


@kernel_inner
def head_value(
    heuristic: Heuristic,
    head: np.ndarray,
    counts: np.ndarray,
    totals: np.ndarray,
    patterns: np.ndarray,
    tps: np.ndarray,
) -> float:
    """The value without the head bias. `tps` is scratch memory, one number per pattern."""
    labels, scored = len(head), 0
    good = total = 0.0
    fill(tps, 0)
    for q in range(labels):
        if head[q] == NOT_IN_HEAD and not heuristic.independent:
            continue
        value = max(head[q], 0)
        scored += 1
        if heuristic.averaging < Averaging.EXAMPLE:
            more_good, more_total = literal_fraction(heuristic, counts, totals, labels, q, value)
            good, total = good + more_good, total + more_total
        for k in range(len(tps)):
            tps[k] += (patterns[q, k] == value) + (patterns[q, k] & 1) * HAS_ONE
    if heuristic.averaging < Averaging.EXAMPLE:
        return ratio(good, total)
    covered, in_training = per_pattern(counts, patterns), per_pattern(totals, patterns)
    for k in range(len(tps)):
        tp = tps[k] & HAS_ONE - 1
        if heuristic.averaging == Averaging.EXAMPLE:
            good += covered[k] * row_value(heuristic, tp, scored)
        else:  # an uncovered row is an exact match if none of its scored labels is 1
            good += covered[k] * (tp == scored) + (in_training[k] - covered[k]) * (tps[k] < HAS_ONE)
    return ratio(good, totals[ROWS * labels])
