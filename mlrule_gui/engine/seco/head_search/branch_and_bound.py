"""Branch and bound, for the example-based F-measure and recall, where what a literal is worth depends on the others.

For each size of head it goes through the labels, those with the most TP first, and gives each a value or leaves it out.
"""

import numpy as np

from mlrule_gui.engine.jit import kernel_inline, kernel_inner, kernel_lean
from mlrule_gui.engine.seco.bitsets import copy, fill
from mlrule_gui.engine.seco.head_search.state import (
    NO_LABEL,
    HeadSearch,
    NodeStatus,
    allowed,
    log_node,
    reset,
    submit_head,
    unbiased_value,
    update_best,
)
from mlrule_gui.engine.seco.scoring.counts import ROWS, literal_tp, per_pattern
from mlrule_gui.engine.seco.scoring.values import NOT_IN_HEAD, bias, compare, row_value

MAJORITY, MINORITY, LEAVE_OUT, DONE = range(4)  # the branches for a label, in the order in which they are tried
ORDER, TP_SUMS, BRANCHES, ROWS_BY_TP = range(4)  # the rows of `search.ints`
ROW_VALUES, SAVED_HEAD = range(2)  # of `search.floats`
TP_SO_FAR, TP_POSSIBLE = range(2)  # of `search.pattern_ints`: by the current head, and by the undecided labels


@kernel_lean
def branch_and_bound(search: HeadSearch, counts: np.ndarray, min_value: float) -> None:
    """Finds the best head if its value reaches `min_value`."""
    reset(search)
    heuristic, head, result = search.heuristic, search.head, search.result[0]
    candidates = _sort_labels(search, counts)
    if not heuristic.independent and candidates:
        _start_greedily(search, counts, candidates)
    for size in range(candidates, 0, -1):
        _search_size(search, counts, candidates, size, min_value)
        if heuristic.independent or heuristic.w_fp == 0:  # all labels are scored, or one more never lowers recall
            break
    if result.size and compare(heuristic, result.value, min_value) >= 0:
        for q in range(len(head)):  # where 0 and 1 tie, 1 wins
            if search.best[q] == 0 and allowed(search, counts, q, 1):
                copy(head, search.best)
                head[q] = 1
                unbiased = unbiased_value(search, counts)
                if compare(heuristic, unbiased * bias(heuristic, result.size), result.value) >= 0:
                    result.value = -1.0
                    submit_head(search, counts, unbiased)


@kernel_inline
def _possible(search: HeadSearch, counts: np.ndarray, q: int, value: int) -> bool:
    """Under rule-independent evaluation 0 is always possible, by leaving the label out of the head."""
    return allowed(search, counts, q, value) or (search.heuristic.independent and value == 0)


@kernel_inline
def _majority(search: HeadSearch, counts: np.ndarray, q: int) -> int:
    """The label's possible value with the most TP."""
    if not (_possible(search, counts, q, 1) and _possible(search, counts, q, 0)):
        return int(_possible(search, counts, q, 1))
    return int(literal_tp(counts, len(search.head), q, 1) >= literal_tp(counts, len(search.head), q, 0))


@kernel_inner
def _sort_labels(search: HeadSearch, counts: np.ndarray) -> int:
    """Sort the labels that have a possible value by falling TP, and sum those up. Returns how many there are."""
    labels, order, tp_sums = len(search.head), search.ints[ORDER], search.ints[TP_SUMS]
    count = tp_sums[0] = 0
    for q in range(labels):  # insertion sort; the TP of `order[i]` is in `tp_sums[i + 1]`
        value = _majority(search, counts, q)
        if _possible(search, counts, q, value):
            place, tp = count, literal_tp(counts, labels, q, value)
            while place and tp_sums[place] < tp:
                order[place], tp_sums[place + 1] = order[place - 1], tp_sums[place]
                place -= 1
            order[place], tp_sums[place + 1] = q, tp
            count += 1
    for place in range(count):
        tp_sums[place + 1] += tp_sums[place]
    return count


@kernel_inner
def _start_greedily(search: HeadSearch, counts: np.ndarray, candidates: int) -> None:
    """Submit the best prefix of the sorted labels, so that there is a value to beat."""
    heuristic, order, tps = search.heuristic, search.ints[ORDER], search.pattern_ints[TP_SO_FAR]
    covered, best, best_size = per_pattern(counts, search.patterns), -1.0, 0
    fill(tps, 0)
    for size in range(1, candidates + 1):
        q = order[size - 1]
        _add_tp(tps, search.patterns[q], _majority(search, counts, q), 1)
        total = 0.0
        for k in range(len(tps)):
            total += covered[k] * row_value(heuristic, tps[k], size)
        if total * bias(heuristic, size) >= best:
            best, best_size = total * bias(heuristic, size), size
    for q in order[:best_size]:
        search.head[q] = _majority(search, counts, q)
    submit_head(search, counts, unbiased_value(search, counts))
    fill(search.head, NOT_IN_HEAD)


@kernel_inline
def _add_tp(tps: np.ndarray, cells: np.ndarray, value: int, sign: int) -> None:
    for k in range(len(tps)):
        tps[k] += sign * (cells[k] == value)


@kernel_inline
def _add_possible_tp(search: HeadSearch, counts: np.ndarray, q: int, sign: int) -> None:
    for value in range(2):
        if _possible(search, counts, q, value):
            _add_tp(search.pattern_ints[TP_POSSIBLE], search.patterns[q], value, sign)


@kernel_inner
def _upper_bound(search: HeadSearch, covered: np.ndarray, size: int, further: int, more_tp: int) -> float:
    """The most that the current head can score with `further` literals that have `more_tp` between them.

    A row's value is concave in its TP, so each TP is given to a row with the fewest that can still take one.
    """
    tps, possible = search.pattern_ints[TP_SO_FAR], search.pattern_ints[TP_POSSIBLE]
    row_values, changes = search.floats[ROW_VALUES], search.ints[ROWS_BY_TP]
    fill(changes[: size + 1], 0)
    total, takers = 0.0, 0
    for k in range(len(covered)):
        if covered[k]:
            total += covered[k] * row_values[tps[k]]
            changes[tps[k]] += covered[k]
            changes[tps[k] + min(further, possible[k])] -= covered[k]
    for tp in range(size):
        takers += changes[tp]  # the rows that can go from `tp` to `tp + 1`
        given = min(takers, more_tp)
        total += given * (row_values[tp + 1] - row_values[tp])
        more_tp -= given
    return total


@kernel_inner
def _search_size(search: HeadSearch, counts: np.ndarray, candidates: int, size: int, min_value: float) -> None:
    head, result, tps = search.head, search.result[0], search.pattern_ints[TP_SO_FAR]
    order, tp_sums, branches = search.ints[ORDER], search.ints[TP_SUMS], search.ints[BRANCHES]
    covered, rows = per_pattern(counts, search.patterns), search.totals[ROWS * len(head)]
    for tp in range(size + 1):
        search.floats[ROW_VALUES, tp] = row_value(search.heuristic, tp, size) / rows
    fill(tps, 0)
    fill(search.pattern_ints[TP_POSSIBLE], 0)
    for q in order[:candidates]:
        _add_possible_tp(search, counts, q, 1)
    if not _expands(search, _upper_bound(search, covered, size, size, tp_sums[size]), size, min_value, NO_LABEL):
        return
    depth = chosen = 0
    branches[0] = MAJORITY - 1
    _add_possible_tp(search, counts, order[0], -1)
    # Invariant: the labels `order[:depth + 1]` are decided as `branches` says, and `chosen` of them are in the head.
    # TP_SO_FAR counts those, and TP_POSSIBLE the labels after them.
    while depth >= 0:
        q = order[depth]
        if head[q] != NOT_IN_HEAD:
            _add_tp(tps, search.patterns[q], head[q], -1)
            head[q], chosen = NOT_IN_HEAD, chosen - 1
        branches[depth] += 1
        if branches[depth] == DONE or not result.proven:
            _add_possible_tp(search, counts, q, 1)
            depth -= 1
            continue
        if branches[depth] == LEAVE_OUT:
            if candidates - depth - 1 < size - chosen:
                continue
        else:
            value = _majority(search, counts, q) ^ int(branches[depth] == MINORITY)
            if not _possible(search, counts, q, value):
                continue
            head[q], chosen = value, chosen + 1
            _add_tp(tps, search.patterns[q], value, 1)
        further = size - chosen
        bound = _upper_bound(search, covered, size, further, tp_sums[depth + 1 + further] - tp_sums[depth + 1])
        if further == 0:  # the bound is the value
            _submit_leaf(search, counts, bound, q, size)
        elif _expands(search, bound, size, min_value, q):
            depth += 1
            branches[depth] = MAJORITY - 1
            _add_possible_tp(search, counts, order[depth], -1)


@kernel_inner
def _expands(search: HeadSearch, bound: float, size: int, min_value: float, added: int) -> bool:
    """Whether a head below the current one may be better than the best so far. Logs the answer."""
    heuristic, result = search.heuristic, search.result[0]
    bound *= bias(heuristic, size)
    order = compare(heuristic, bound, result.value)
    wins_ties = (not heuristic.predicts_absent and heuristic.w_fp > 0) if heuristic.independent else size > result.size
    promising = compare(heuristic, bound, min_value) >= 0 and (order > 0 or (order == 0 and wins_ties))
    if promising and result.nodes >= heuristic.node_budget and result.size:
        result.proven = 0
        return False
    log_node(search, bound, NodeStatus.PROMISING if promising else NodeStatus.BOUNDED, result.value, added, size)
    return promising


@kernel_inner
def _submit_leaf(search: HeadSearch, counts: np.ndarray, unbiased: float, added: int, size: int) -> None:
    """Submit the current head without the 0s that it may not hold, which rule-independent evaluation implies."""
    head, saved = search.head, search.floats[SAVED_HEAD]
    for q in range(len(head)):
        saved[q] = head[q]
        if head[q] == 0 and not allowed(search, counts, q, 0):
            head[q] = NOT_IN_HEAD
    value = update_best(search, counts, unbiased)
    copy(head, saved)
    log_node(search, value, NodeStatus.KEPT, 0.0, added, size)
