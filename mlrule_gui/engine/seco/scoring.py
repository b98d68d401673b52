"""The value of a head, and a ceiling on the value of all heads."""

import numpy as np

from mlrule_gui.engine.jit import kernel_inline, kernel_inner, kernel_with
from mlrule_gui.engine.seco.bitsets import fill
from mlrule_gui.engine.seco.goal import Goal, Pooling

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
    if goal.pooling >= BY_CELL:
        return tp + goal.tn * tn, float(rows)
    good = goal.tp * tp + goal.tn * tn
    return good, good + goal.fp * fp + goal.fn * fn


@kernel_inline
def hits(counts: np.ndarray, labels: int, q: int, value: int) -> int:
    """The open covered cells that a literal is right on."""
    return counts[np.uint64(q + (1 - value) * labels)]


@kernel_inline
def allowed(goal: Goal, counts: np.ndarray, labels: int, q: int, value: int) -> bool:
    return (value == 1 or goal.both) and hits(counts, labels, q, value) >= goal.least_hits


@kernel_inline
def ones(counts: np.ndarray, labels: int, q: int) -> int:
    return counts[np.uint64(q)] + counts[np.uint64(2 * labels + q)]


@kernel_inline
def uncovered(least: np.ndarray, most: np.ndarray, totals: np.ndarray, labels: int, q: int) -> tuple[int, int]:
    """A label's fewest FN and most TN, for a cover that holds `least` and lies within `most`."""
    rows, positives = np.uint64(3 * labels), ones(totals, labels, q)
    return positives - ones(most, labels, q), totals[rows] - positives - (least[rows] - ones(least, labels, q))


@kernel_inline
def literal_terms(
    goal: Goal, counts: np.ndarray, totals: np.ndarray, labels: int, q: int, value: int
) -> tuple[float, float]:
    """What a literal adds to the numerator and the denominator of a head's value."""
    fn, tn = uncovered(counts, counts, totals, labels, q)
    right, wrong = hits(counts, labels, q, value), hits(counts, labels, q, 1 - value)
    good, total = terms(goal, right, wrong, fn, tn, totals[3 * labels])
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
    covered, everywhere = counts[3 * labels + 1 :], totals[3 * labels + 1 :]
    for k in range(len(tally)):
        right = tally[k] & HAS_ONE - 1
        if goal.pooling == BY_ROW:
            good += covered[k] * row_value(goal, right, scored)
        else:
            good += covered[k] * (right == scored) + (everywhere[k] - covered[k]) * (tally[k] < HAS_ONE)
    return ratio(good, totals[3 * labels])


@kernel_with(_nrt=False, no_cpython_wrapper=True, no_cfunc_wrapper=True, fastmath={"nnan", "nsz", "reassoc"})
def ceiling(
    goal: Goal, least: np.ndarray, most: np.ndarray, totals: np.ndarray, labels: int, joins_from: float
) -> tuple[float, int]:
    """No head has a higher value or more TP, for any cover that holds `least` and lies within `most`.

    Each count takes its best case, which is sound since every heuristic is monotone in each. Literals below
    `joins_from` add no TP. The value is without the head bias, and may be off by rounding.
    """
    rows, covered = totals[3 * labels], most[3 * labels]
    if not goal.independent:
        best, tp = -1.0, 0
        for q in range(labels):
            fn, tn = uncovered(least, most, totals, labels, q)
            right_1, right_0 = hits(most, labels, q, 1), hits(most, labels, q, 0) * goal.both
            as_1 = ratio(*terms(goal, right_1, hits(least, labels, q, 0), fn, tn, rows)) if right_1 else -1.0
            as_0 = ratio(*terms(goal, right_0, hits(least, labels, q, 1), fn, tn, rows)) if right_0 else -1.0
            best = max(best, max(as_1, as_0))
            tp += max(right_1 * (as_1 >= joins_from), right_0 * (as_0 >= joins_from))
    else:
        tp = fp = fn_sum = tn_sum = 0
        by_label, least_loss = 0.0, 2.0  # where heads only say 1, some label must: count the least that this loses
        least_lost_tp = least_added_fp = rows + 1
        for q in range(labels):
            fn, tn = uncovered(least, most, totals, labels, q)
            right_1, wrong_1 = hits(most, labels, q, 1), hits(least, labels, q, 0)
            right, wrong = max(right_1, hits(most, labels, q, 0)), min(wrong_1, hits(least, labels, q, 1))
            tp, fp, fn_sum, tn_sum = tp + right, fp + wrong, fn_sum + fn, tn_sum + tn
            least_lost_tp = min(least_lost_tp, right - right_1 if right_1 else rows + 1)
            least_added_fp = min(least_added_fp, wrong_1 - wrong if right_1 else rows + 1)
            if goal.pooling == BY_LABEL:
                value = ratio(*terms(goal, right, wrong, fn, tn, rows))
                loss = value - ratio(*terms(goal, right_1, wrong_1, fn, tn, rows)) if right_1 else 2.0
                by_label, least_loss = by_label + value, min(least_loss, loss)
        if goal.both:
            least_lost_tp, least_added_fp, least_loss = 0, 0, 0.0
        if least_lost_tp > rows or tp == 0:
            return -1.0, 0
        best = ratio(*terms(goal, tp - least_lost_tp, fp + least_added_fp, fn_sum, tn_sum, rows * labels))
        if goal.pooling == BY_LABEL:
            best = (by_label - least_loss) / labels
    if goal.pooling == BY_ROW and best > 0:  # concave in a row's hits, so they are worth most when spread evenly
        best = covered * row_value(goal, best * rows / covered, 1.0) / rows
    return best, tp
