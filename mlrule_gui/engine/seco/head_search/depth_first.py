"""The head searches that add one literal at a time, in label order: exhaustive, or with pruning (Alg. 13)."""

import numpy as np

from mlrule_gui.engine.jit import kernel_inline, kernel_inner, kernel_lean
from mlrule_gui.engine.seco.head_search.state import (
    HeadSearch,
    NodeStatus,
    allowed,
    log_node,
    reset,
    unbiased_value,
    update_best,
)
from mlrule_gui.engine.seco.scoring.heuristic import Method
from mlrule_gui.engine.seco.scoring.values import NOT_IN_HEAD, bias, compare

PRUNED = -1.0  # in place of a value


@kernel_lean
def exhaustive(search: HeadSearch, counts: np.ndarray, _min_value: float) -> None:
    """Score every head. The smaller ones come first, in case the node budget runs out."""
    reset(search)
    result = search.result[0]
    for size in range(1, len(search.head) + 1):
        before = result.nodes
        _descend(search, counts, size)
        if result.nodes == before or not result.proven:
            break


@kernel_lean
def pruned(search: HeadSearch, counts: np.ndarray, _min_value: float) -> None:
    """Skip the heads below one that falls short of its parent or, under a bound, of the best so far."""
    reset(search)
    _descend(search, counts, len(search.head))


@kernel_inner
def _descend(search: HeadSearch, counts: np.ndarray, size: int) -> None:
    """The exhaustive search scores only the heads of the given size. The others score each node, and may prune it.

    Literal `2q` is `label q = 1`, and `2q + 1` is `label q = 0`. Single literals are scored whatever the budget.
    """
    head, labels, result = search.head, len(search.head), search.result[0]
    path, values = search.ints[0], search.floats[0]
    is_exhaustive = search.heuristic.method == Method.EXHAUSTIVE
    once_per_label = search.heuristic.method == Method.PRUNE  # there `_visit` tries both values
    depth = literal = 0
    # Invariant: the head holds the literals `path[:depth]` and has the value `values[depth]`; `literal` is tried next.
    while True:
        last_label = labels - (size - depth - 1) if is_exhaustive else labels
        if literal >= 2 * last_label:  # backtrack
            if depth == 0:
                return
            depth -= 1
            head[path[depth] >> 1] = NOT_IN_HEAD
            literal = (path[depth] | once_per_label) + 1
            continue
        q, value = literal >> 1, 1 - (literal & 1)
        if not allowed(search, counts, q, value):
            literal += 1
            continue
        if depth and result.nodes >= search.heuristic.node_budget:
            result.proven, literal = 0, 2 * labels
            continue
        head[q] = value
        if is_exhaustive and depth + 1 < size:
            expand = True
        else:
            values[depth + 1] = _visit(search, counts, q, values[depth] if depth else -1.0)
            expand = values[depth + 1] != PRUNED and not is_exhaustive
        if expand:
            path[depth], depth, literal = literal, depth + 1, 2 * q + 2
        else:
            head[q], literal = NOT_IN_HEAD, (literal | once_per_label) + 1


@kernel_inline
def _visit(search: HeadSearch, counts: np.ndarray, q: int, parent_value: float) -> float:
    """Score and log the current head, which has just gained label `q`. Returns its value, or `PRUNED`."""
    heuristic, head, result = search.heuristic, search.head, search.result[0]
    unbiased = unbiased_value(search, counts)
    value = update_best(search, counts, unbiased)
    if heuristic.method == Method.PRUNE:
        if head[q] == 1 and allowed(search, counts, q, 0):
            head[q] = 0
            as_zero = update_best(search, counts, unbiased_value(search, counts))
            head[q] = loser = int(compare(heuristic, as_zero, value) > 0)
            log_node(search, min(value, as_zero), NodeStatus.OTHER_VALUE, max(value, as_zero), q, 0)
            head[q], value = 1 - loser, max(value, as_zero)
        if compare(heuristic, value, parent_value) < 0:
            log_node(search, value, NodeStatus.BELOW_PARENT, parent_value, q, 0)
            return PRUNED
    is_bounded = heuristic.method == Method.BOUNDED_DESCENT  # subset accuracy never rises as a head grows
    if is_bounded and compare(heuristic, unbiased * bias(heuristic, len(head)), result.value) < 0:
        log_node(search, value, NodeStatus.BOUNDED, result.value, q, 0)
        return PRUNED
    spent = result.nodes >= heuristic.node_budget and heuristic.method != Method.EXHAUSTIVE
    log_node(search, value, NodeStatus.NO_BUDGET if spent else NodeStatus.KEPT, 0.0, q, 0)
    return value
