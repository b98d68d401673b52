"""The value of a head."""

import numpy as np

from mlrule_gui.engine.jit import kernel_inline, kernel_inner
from mlrule_gui.engine.seco.bitsets import fill
from mlrule_gui.engine.seco.scoring.counts import per_pattern
from mlrule_gui.engine.seco.scoring.heuristic import Goal, Pooling

ABSENT = -1
"""A head is a vector with 0, 1 or this for each label."""

POOLED, BY_LABEL, BY_CELL, BY_ROW, WHOLE_ROW = map(int, Pooling)
HAS_ONE = 1 << 16  # added to a pattern's hits for each scored label whose truth is 1


@kernel_inline
def compare(goal: Goal, value: float, other: float) -> int:
    """The sign of `value - other`, with equal fractions equal."""
    slack = goal.margin * max(1.0, other)
    return int(value > other + slack) - int(value < other - slack)


@kernel_inline
def ratio(good: float, total: float) -> float:
    return good / max(total, 1.0)  # a total is whole, and 0/0 is 0


@kernel_inline
def terms(goal: Goal, tp: int, fp: int, fn: int, tn: int, rows: int) -> tuple[float, float]:
    """The numerator and the denominator that one label adds to a value."""
    by_cell = goal.pooling >= BY_CELL  # no branches here, so that loops over labels use vector instructions
    good = (goal.tp - (goal.tp - 1) * by_cell) * tp + goal.tn * tn
    return good, (good + goal.fp * fp + goal.fn * fn) * (1 - by_cell) + rows * by_cell


@kernel_inline
def hits(counts: np.ndarray, labels: int, q: int, value: int) -> int:
    """The open covered cells that a literal is right on."""
    return counts[np.uint64(q + (1 - value) * labels)]


@kernel_inline
def allowed(goal: Goal, counts: np.ndarray, labels: int, q: int, value: int) -> bool:
    return (value == 1 or goal.both) and hits(counts, labels, q, value) >= goal.least_hits


@kernel_inline
def best_terms(
    goal: Goal, least: np.ndarray, most: np.ndarray, totals: np.ndarray, labels: int, q: int, value: int
) -> tuple[float, float]:
    """What a literal adds to the numerator and the denominator of a head's value, at best.

    The cover holds `least` and lies within `most`; each kind of cell in between is covered if that helps.
    """
    one, zero, set_one, rows = np.uint64(q), np.uint64(labels + q), np.uint64(2 * labels + q), np.uint64(3 * labels)
    open_ones = least[one] + (most[one] - least[one]) * ((value == 1) | (goal.fn > goal.fp))
    open_zeros = least[zero] if value else most[zero]
    set_zeros = least[rows] - least[one] - least[zero] - least[set_one]
    positives = totals[one] + totals[set_one]
    fn, tn = positives - open_ones - most[set_one], totals[rows] - positives - open_zeros - set_zeros
    return terms(goal, open_ones if value else open_zeros, open_zeros if value else open_ones, fn, tn, totals[rows])


@kernel_inline
def literal_terms(
    goal: Goal, counts: np.ndarray, totals: np.ndarray, labels: int, q: int, value: int
) -> tuple[float, float]:
    """What a literal adds to the numerator and the denominator of a head's value."""
    good, total = best_terms(goal, counts, counts, totals, labels, q, value)
    return (ratio(good, total), 1.0) if goal.pooling == BY_LABEL else (good, total)


@kernel_inline
def row_value(goal: Goal, right: float, scored: float) -> float:
    """Of a covered row, when averaging by row."""
    return goal.tp * right / (goal.tp * right + goal.fp * (scored - right)) if right > 0 else 0.0


@kernel_inline
def bias(goal: Goal, size: int) -> float:
    factor = 1.0
    for _ in range(min(size, goal.bias_cap) - 1):
        factor *= goal.bias
    return factor


@kernel_inner
def head_value(
    goal: Goal, head: np.ndarray, counts: np.ndarray, totals: np.ndarray, patterns: np.ndarray, tally: np.ndarray
) -> float:
    """Without the head bias. `tally` is room for one number per pattern."""
    labels = len(head)
    good = total = 0.0
    scored = 0
    fill(tally, 0)
    for q in range(labels):
        if head[q] == ABSENT and not goal.independent:
            continue
        value = max(head[q], 0)
        scored += 1
        if goal.pooling < BY_ROW:
            more_good, more_total = literal_terms(goal, counts, totals, labels, q, value)
            good, total = good + more_good, total + more_total
        for k in range(len(tally)):
            tally[k] += (patterns[q, k] == value) + (patterns[q, k] & 1) * HAS_ONE
    if goal.pooling < BY_ROW:
        return ratio(good, total)
    covered, everywhere = per_pattern(counts, patterns), per_pattern(totals, patterns)
    for k in range(len(tally)):
        right = tally[k] & HAS_ONE - 1
        if goal.pooling == BY_ROW:
            good += covered[k] * row_value(goal, right, scored)
        else:
            good += covered[k] * (right == scored) + (everywhere[k] - covered[k]) * (tally[k] < HAS_ONE)
    return ratio(good, totals[3 * labels])
