"""One refinement of a rule whose head is fixed: the best further condition.

The (FP, TP) of equal heuristic value lie on a straight line, an *isometric*. So a condition reaches the best value so
far exactly if its score, `gain × TP − cost × FP`, is at least some `need`. That test runs on 32 posting lists, or on 64
rows of a sorted column, at once. It rounds in the condition's favour, and what passes it is scored exactly.
"""

from typing import NamedTuple

import numpy as np

from mlrule_gui.engine.jit import kernel_inline, lowest_bit, popcount
from mlrule_gui.engine.seco.bitsets import ALL, ONE
from mlrule_gui.engine.seco.body_search.coverage import CoveredRows
from mlrule_gui.engine.seco.body_search.index import NO_KEY, NO_ZEROS, Index, key_of, label_key, value_rank
from mlrule_gui.engine.seco.body_search.label_tests import LabelTests, count_tests
from mlrule_gui.engine.seco.body_search.scan import beats
from mlrule_gui.engine.seco.scoring.heuristic import Heuristic
from mlrule_gui.engine.seco.scoring.values import fraction, ratio
from mlrule_gui.engine.seco.simd import BLOCK, prefix_score_range

SCALE = 1 << 24  # of the scores in sorted columns: those of 64 rows then fit in 32 bits


class BinaryRule(NamedTuple):
    """A rule with one literal as its head. The positives are the rows on which that literal is right."""

    heuristic: Heuristic
    min_coverage: int
    predicts_zero: bool
    positives: int
    rows: int  # in training
    tp: int
    covered: int


@kernel_inline
def value_of(rule: BinaryRule, tp: int, covered: int) -> float:
    fp = covered - tp
    return ratio(*fraction(rule.heuristic, tp, fp, rule.positives - tp, rule.rows - rule.positives - fp, rule.rows))


@kernel_inline
def _isometric(rule: BinaryRule, value: float, scale: int) -> tuple[int, int, int]:
    """The gain of a TP, the cost of an FP and the score needed to reach `value`. Gain and cost sum to about `scale`."""
    h = rule.heuristic
    gain, cost = (1 - value) * h.w_tp + value * h.w_fn, (1 - value) * h.w_tn + value * h.w_fp
    need = value * h.w_fn * rule.positives - (1 - value) * h.w_tn * (rule.rows - rule.positives)
    unit = scale / (gain + cost)
    return int(gain * unit) + 1, int(cost * unit), int(need * unit) - 2


@kernel_inline
def try_condition(rule: BinaryRule, best: np.record, tp: int, covered: int, key: int, location: int) -> None:
    if key != NO_KEY and tp > 0 and rule.min_coverage <= covered:
        value = value_of(rule, tp, covered)
        if beats(rule.heuristic, value, tp, key, best):
            best.value, best.tp, best.key, best.location = value, tp, key, location


@kernel_inline
def scan_postings(rule: BinaryRule, index: Index, covered: CoveredRows, ones: CoveredRows, best: np.record) -> None:
    """Posting lists are in key order, so one with the same counts as the best so far cannot win, and is skipped."""
    scale, flip = (1 << 30) // rule.rows, np.int32(rule.predicts_zero)  # every score fits in 32 bits
    gain, cost, need = _isometric(rule, best.value, scale)
    best_size = best_tp = np.int32(0)
    for first in range(0, len(covered.per_posting), BLOCK):  # invariant: the isometric is that of `best.value`
        sizes, with_one = covered.per_posting[first:], ones.per_posting[first:]
        per_tp, per_row, min_inside = np.int32(gain + cost), np.int32(cost), np.int32(need)
        max_inside = np.int32(gain * rule.tp - cost * (rule.covered - rule.tp) - need)  # for the rows outside to pass
        passed = np.uint32(0)
        for i in range(BLOCK):
            tp = np.int32(sizes[i] - with_one[i]) if flip else with_one[i]
            score = np.int32(per_tp * tp - per_row * sizes[i])
            passes = ((score >= min_inside) & (tp > 0)) | ((score <= max_inside) & (sizes[i] > tp))
            is_new = (sizes[i] != best_size) | (tp != best_tp)
            passed = np.uint32(passed | np.uint32(passes & is_new) << np.uint32(i))
        if passed:
            pending = np.uint64(passed)
            while pending:
                i = lowest_bit(pending)
                pending &= pending - ONE
                tp, p = np.int32(sizes[i] - with_one[i]) if flip else with_one[i], first + i
                keys = index.posting_keys[p]
                try_condition(rule, best, tp, sizes[i], keys.inside, ~p)
                try_condition(rule, best, rule.tp - tp, rule.covered - sizes[i], keys.outside, ~p)
                if best.location == ~p and keys.inside != NO_KEY and keys.outside != NO_KEY:
                    best_size, best_tp = sizes[i], tp
            gain, cost, need = _isometric(rule, best.value, scale)


@kernel_inline
def scan_labels(
    rule: BinaryRule,
    index: Index,
    labels: LabelTests,
    rows: np.ndarray,
    rows_with_one: np.ndarray,
    counts: np.ndarray,
    listed: np.ndarray,
    best: np.record,
) -> None:
    """`counts` and `listed` are scratch memory."""
    sizes, with_one, max_tp = counts[0], counts[1], 0
    count_tests(labels, rows_with_one, with_one, listed)
    for i in range(len(labels.tests)):
        max_tp = max(max_tp, with_one[i])
    if rule.predicts_zero or value_of(rule, max_tp, max_tp) >= best.value:
        count_tests(labels, rows, sizes, listed)
        gain, cost, need = _isometric(rule, best.value, SCALE)
        for i in range(len(labels.tests)):
            tp = sizes[i] - with_one[i] if rule.predicts_zero else with_one[i]
            if gain * tp - cost * (sizes[i] - tp) >= need:
                try_condition(rule, best, tp, sizes[i], label_key(index.features, labels.tests[i]), -1)


class _Count(NamedTuple):
    """Some covered rows, and the TP among them."""

    rows: int
    tp: int


@kernel_inline
def _count_words(rule: BinaryRule, covered: CoveredRows, ones: CoveredRows, first: int, end: int) -> _Count:
    rows = with_one = 0
    w = np.uint64(first)
    while w < np.uint64(end):
        rows, with_one, w = rows + popcount(covered.positions[w]), with_one + popcount(ones.positions[w]), w + ONE
    return _Count(rows, rows - with_one if rule.predicts_zero else with_one)


@kernel_inline
def _score(count: _Count, gain: int, cost: int) -> int:
    return gain * count.tp - cost * (count.rows - count.tp)


@kernel_inline
def scan_thresholds(rule: BinaryRule, index: Index, covered: CoveredRows, ones: CoveredRows, best: np.record) -> None:
    """`<=` passes if the rows up to a threshold score at least `need`, and `>` if they score at most `spare`."""
    flip = ALL if rule.predicts_zero else np.uint64(0)
    gain, cost, need = _isometric(rule, best.value, SCALE)
    for s in range(len(index.spans)):
        span = index.spans[s]
        first, zero_word, end = span.first, span.zeros, span.missing
        missing, zeros = _count_words(rule, covered, ones, end, span.end), _Count(0, 0)
        known = _Count(rule.covered - missing.rows, rule.tp - missing.tp)
        if zero_word != NO_ZEROS:
            stored = _count_words(rule, covered, ones, first, end)
            zeros = _Count(known.rows - stored.rows, known.tp - stored.tp)
        score, spare, n_left, tp_left = 0, _score(known, gain, cost) - need, 0, 0
        # Invariant: `n_left`, `tp_left` and `score` are of the rows before word `w`, under `best.value`'s isometric.
        for w in range(np.uint64(first), np.uint64(end)):
            rows, is_zeros = covered.positions[w], np.int64(w) == zero_word
            tp_rows = ones.positions[w] ^ rows & flip
            n, tp = zeros if is_zeros else _Count(popcount(rows), popcount(tp_rows))
            up, down = gain * tp, cost * (n - tp)
            if ((score + up >= need) | (score - down <= spare)) & (n > 0):  # if the word's TP or FP all came first
                high = low = up - down
                if not is_zeros:
                    high, low = prefix_score_range(rows, tp_rows, gain, cost, known.rows - n_left)
                if score + high >= need or score + low <= spare:
                    left = _Count(n_left, tp_left)
                    _try_word(rule, index, covered.positions, span, np.int64(w), tp_rows, left, known, zeros, best)
                    gain, cost, need = _isometric(rule, best.value, SCALE)
                    score, spare = _score(left, gain, cost), _score(known, gain, cost) - need
                    up, down = gain * tp, cost * (n - tp)
            score, n_left, tp_left = score + up - down, n_left + n, tp_left + tp


@kernel_inline
def _try_word(
    rule: BinaryRule,
    index: Index,
    positions: np.ndarray,
    span: np.record,
    w: int,
    tp_rows: np.uint64,
    left: _Count,
    known: _Count,
    zeros: _Count,
    best: np.record,
) -> None:
    """Try the thresholds after each covered row of word `w`."""
    gain, cost, need = _isometric(rule, best.value, SCALE)
    column, zero_word, spare = span.column, span.zeros, _score(known, gain, cost) - need
    (n_left, tp_left), rows = left, positions[w]
    if w == zero_word:  # one bit stands for all zeros
        n_left, tp_left, rows, tp_rows = n_left + zeros.rows - 1, tp_left + zeros.tp, ONE, np.uint64(0)
    while rows:
        bit = lowest_bit(rows)
        rows &= rows - ONE
        n_left, tp_left = n_left + 1, tp_left + np.int64(tp_rows >> np.uint64(bit) & ONE)
        score = _score(_Count(n_left, tp_left), gain, cost)
        if (score >= need or score <= spare) and n_left < known.rows:
            next_w, word = w, rows
            while not word:
                next_w += 1
                word = np.uint64(zeros.rows > 0) if next_w == zero_word else positions[next_w]
            position, following = w * 64 + bit, next_w * 64 + lowest_bit(word)
            if value_rank(index, position) < value_rank(index, following):
                if score >= need:
                    try_condition(rule, best, tp_left, n_left, key_of(column, position, 0), following)
                if score <= spare:
                    key = key_of(column, position, 1)
                    try_condition(rule, best, known.tp - tp_left, known.rows - n_left, key, following)
