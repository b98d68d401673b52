"""The head searches that take polynomial time. Each scores single literals or label vectors, and joins the best."""

import numpy as np

from mlrule_gui.engine.jit import kernel_inline, kernel_inner, kernel_lean
from mlrule_gui.engine.seco.bitsets import fill
from mlrule_gui.engine.seco.head_search.state import (
    ALL_OPEN,
    ALL_ZERO,
    HeadSearch,
    NodeStatus,
    allowed,
    log_node,
    reset,
    submit_head,
    unbiased_value,
)
from mlrule_gui.engine.seco.scoring.counts import ROWS, literal_tp, per_pattern
from mlrule_gui.engine.seco.scoring.heuristic import ROUNDING
from mlrule_gui.engine.seco.scoring.values import NOT_IN_HEAD, compare, literal_fraction, ratio


@kernel_lean
def decompose(search: HeadSearch, counts: np.ndarray, _min_value: float) -> None:
    """Join the single literals that tie for the best value, or come within the tolerance of it (Alg. 14)."""
    reset(search)
    heuristic, scores, top = search.heuristic, search.floats, _score_literals(search, counts)
    if top < 0:
        return
    limit = max(0.0, top - heuristic.tolerance - ROUNDING) if heuristic.tolerance else top
    for q in range(len(search.head)):
        value = int(compare(heuristic, scores[1, q], scores[0, q]) >= 0)
        if compare(heuristic, scores[value, q], limit) >= 0:
            search.head[q] = value
    submit_head(search, counts, unbiased_value(search, counts))
    if len(search.log):
        _log_literals(search, limit)


@kernel_inner
def _score_literals(search: HeadSearch, counts: np.ndarray) -> float:
    """Put each single literal's value in `search.floats[value, q]`, -1 where it is not allowed. Returns the highest."""
    head, labels, top = search.head, len(search.head), -1.0
    for q in range(labels):
        for value in range(2):
            if not allowed(search, counts, q, value):
                score = -1.0
            elif search.heuristic.independent:
                head[q] = value
                score = unbiased_value(search, counts)
                head[q] = NOT_IN_HEAD
            else:  # with one scored label, a row is one cell, so example-based and macro averaging agree
                score = ratio(*literal_fraction(search.heuristic, counts, search.totals, labels, q, value))
            search.floats[value, q] = score
            top = max(top, score)
    return top


@kernel_inner
def _log_literals(search: HeadSearch, limit: float) -> None:
    """Log the scored literals: those of the best head as joined, and the rest with what they fell short of."""
    scores = search.floats
    fill(search.head, NOT_IN_HEAD)
    for q in range(len(search.head)):
        for value in range(1, -1, -1):
            if scores[value, q] >= 0:
                search.head[q] = value
                if search.best[q] == 1 - value:
                    log_node(search, scores[value, q], NodeStatus.OTHER_VALUE, scores[1 - value, q], q, 0)
                else:
                    status = NodeStatus.JOINED if search.best[q] == value else NodeStatus.LEFT_OUT
                    log_node(search, scores[value, q], status, limit, q, 0)
        search.head[q] = NOT_IN_HEAD


@kernel_lean
def join_same_rows(search: HeadSearch, counts: np.ndarray, _min_value: float) -> None:
    """Rule-dependent subset accuracy: a further literal keeps the value only if it is right on the very same rows."""
    reset(search)
    top, labels = _score_literals(search, counts), len(search.head)
    if top < 0:
        return
    scores, joined = search.floats, search.ints  # both by value and label
    for value in range(2):
        fill(joined[value], 0)
    for q in range(labels):
        for value in range(1, -1, -1):
            if scores[value, q] < top or joined[value, q]:
                continue
            fill(search.head, NOT_IN_HEAD)
            search.head[q] = value
            for q2 in range(q + 1, labels):
                for value2 in range(2):
                    if scores[value2, q2] == top and _right_on_same_rows(search, counts, q, value, q2, value2):
                        search.head[q2], joined[value2, q2] = value2, 1
            submit_head(search, counts, top)
    if len(search.log):
        _log_literals(search, top)


@kernel_inline
def _right_on_same_rows(search: HeadSearch, counts: np.ndarray, q: int, value: int, q2: int, value2: int) -> bool:
    covered, in_training = per_pattern(counts, search.patterns), per_pattern(search.totals, search.patterns)
    for k in range(search.patterns.shape[1]):
        cell, cell2 = search.patterns[q, k], search.patterns[q2, k]
        if covered[k] and (cell == value) != (cell2 == value2):
            return False
        if covered[k] < in_training[k] and (cell ^ cell2) & 1:
            return False
    return True


@kernel_lean
def commonest_vector(search: HeadSearch, counts: np.ndarray, _min_value: float) -> None:
    """Rule-independent subset accuracy: a head matches only one label vector exactly, so take the commonest."""
    reset(search)
    head, labels, flags = search.head, len(search.head), search.pattern_flags
    predicts_absent, is_biased = search.heuristic.predicts_absent, search.heuristic.bias > 1
    covered, rows = per_pattern(counts, search.patterns), search.totals[ROWS * labels]
    commonest, uncovered_matches = exact_matches(search, counts, counts)
    for k in range(len(covered)):
        matters = covered[k] == commonest or is_biased or len(search.log) > 0
        if matters and covered[k] and flags[ALL_OPEN, k] and (predicts_absent or not flags[ALL_ZERO, k]):
            for q in range(labels):
                head[q] = search.patterns[q, k] if predicts_absent or search.patterns[q, k] else NOT_IN_HEAD
            submit_head(search, counts, (covered[k] + uncovered_matches) / rows)
    if commonest and not is_biased:
        return
    # Any other head matches no covered row. Take the literal with the most TP or, for the bias, every label.
    fill(head, NOT_IN_HEAD)
    best_q, best_tp = NOT_IN_HEAD, -1
    for q in range(labels):
        value = int(not predicts_absent or literal_tp(counts, labels, q, 1) >= literal_tp(counts, labels, q, 0))
        if allowed(search, counts, q, value) and (is_biased or literal_tp(counts, labels, q, value) > best_tp):
            if best_q != NOT_IN_HEAD and not is_biased:
                head[best_q] = NOT_IN_HEAD
            best_q, best_tp, head[q] = q, literal_tp(counts, labels, q, value), value
    if best_q != NOT_IN_HEAD:
        submit_head(search, counts, unbiased_value(search, counts))


@kernel_inline
def exact_matches(search: HeadSearch, inner: np.ndarray, outer: np.ndarray) -> tuple[int, int]:
    """The most rows of `outer` that one head matches exactly, and the rows outside `inner` that have no label."""
    in_inner, in_outer = per_pattern(inner, search.patterns), per_pattern(outer, search.patterns)
    in_training = per_pattern(search.totals, search.patterns)
    all_open, all_zero = search.pattern_flags[ALL_OPEN], search.pattern_flags[ALL_ZERO]
    covered = uncovered = 0
    for k in range(len(in_training)):
        covered = max(covered, in_outer[k] * (all_open[k] & (search.heuristic.predicts_absent | (not all_zero[k]))))
        uncovered += (in_training[k] - in_inner[k]) * all_zero[k]
    return covered, uncovered


@kernel_lean
def best_by_size(search: HeadSearch, counts: np.ndarray, _min_value: float) -> None:
    """For each size up to the head bias's cap, the best head with at least that many labels.

    Rule-independent labels add up, so one pass is exact; without a bias it gives each label its majority.
    A rule-dependent value is a ratio of sums, which Dinkelbach's iteration maximises.
    """
    reset(search)
    for min_size in range(1, search.heuristic.bias_cap + 1):
        reached = 0.0
        if not _select_literals(search, counts, reached, min_size):
            break
        # Invariant: the current head maximises `numerator − reached × denominator`. If it is no better, none is.
        while not search.heuristic.independent:
            value = unbiased_value(search, counts)
            if value <= reached + ROUNDING:
                break
            reached = value
            _select_literals(search, counts, reached, min_size)
        submit_head(search, counts, unbiased_value(search, counts))
    if len(search.log) and search.result[0].size:
        fill(search.head, NOT_IN_HEAD)
        _score_literals(search, counts)
        _log_literals(search, np.nan)


@kernel_inner
def _select_literals(search: HeadSearch, counts: np.ndarray, reached: float, min_size: int) -> bool:
    """Make a head of the literals that gain, filled up to `min_size` with the next best. False if there are too few.

    A literal's gain is its numerator less that of predicting 0 (rule-independent), or less `reached` × its denominator.
    """
    heuristic, head, labels = search.heuristic, search.head, len(search.head)
    gains, values = search.floats[0], search.ints[0]  # per label that is not in the head, of its better literal
    size = 0
    for q in range(labels):
        gains[q], head[q] = -np.inf, NOT_IN_HEAD
        as_zero = literal_fraction(heuristic, counts, search.totals, labels, q, 0)[0] if heuristic.independent else 0.0
        for value in range(2):
            if allowed(search, counts, q, value):
                good, total = literal_fraction(heuristic, counts, search.totals, labels, q, value)
                gain = good - (as_zero if heuristic.independent else reached * total)
                gain = 0.0 if abs(gain) <= ROUNDING * good else gain
                if gain >= gains[q]:
                    gains[q], values[q] = gain, value
        if gains[q] >= 0:
            head[q], gains[q] = values[q], -np.inf
            size += 1
    for _ in range(size, min_size):
        best_q = 0
        for q in range(labels):
            best_q = q if gains[q] > gains[best_q] + ROUNDING else best_q
        if gains[best_q] == -np.inf:
            return False
        head[best_q], gains[best_q] = values[best_q], -np.inf
    return True
