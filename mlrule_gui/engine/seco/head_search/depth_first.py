"""The head searches that go down the tree of heads in label order, adding one literal at a time."""

import numpy as np

from mlrule_gui.engine.jit import kernel_inline, kernel_inner
from mlrule_gui.engine.seco.head_search.state import (
    BELOW_PARENT,
    BOUNDED,
    KEPT,
    NO_BUDGET,
    OTHER_VALUE,
    Search,
    note,
    offer,
    plain_value,
)
from mlrule_gui.engine.seco.scoring.heuristic import Goal, Method
from mlrule_gui.engine.seco.scoring.values import ABSENT, allowed, bias, compare

PRUNE, EXHAUSTIVE = int(Method.PRUNE), int(Method.EXHAUSTIVE)


@kernel_inner
def exhaustive(goal: Goal, search: Search, counts: np.ndarray) -> None:
    """Score every head, the smaller ones first, so that a spent budget has gone on the likelier ones."""
    for size in range(1, len(search.head) + 1):
        before = search.status[0].nodes
        descend(goal, search, counts, size)
        if search.status[0].nodes == before or not search.status[0].proven:
            break


@kernel_inner
def descend(goal: Goal, search: Search, counts: np.ndarray, size: int) -> None:
    """Depth first. `exhaustive` scores the heads of the given size; the other methods score each and may cut it off.

    A literal is numbered `2 × label` for 1 and `2 × label + 1` for 0. Single literals are scored whatever the budget.
    """
    head, labels, status = search.head, len(search.head), search.status[0]
    path, values = search.whole[0], search.reals[0]
    by_label = goal.method == PRUNE  # each label takes its better value, so it is visited once
    depth = literal = 0
    while True:
        last_label = labels - (size - depth - 1) if goal.method == EXHAUSTIVE else labels
        if literal >= 2 * last_label:
            if depth == 0:
                return
            depth -= 1
            head[path[depth] >> 1] = ABSENT
            literal = (path[depth] | by_label) + 1
            continue
        q, value = literal >> 1, 1 - (literal & 1)
        if not allowed(goal, counts, labels, q, value):
            literal += 1
            continue
        if depth and status.nodes >= goal.budget:
            status.proven, literal = 0, 2 * labels
            continue
        head[q] = value
        if goal.method == EXHAUSTIVE and depth + 1 < size:
            expand = True
        else:
            values[depth + 1] = _visit(goal, search, counts, q, values[depth] if depth else -1.0)
            expand = values[depth + 1] >= 0 and goal.method != EXHAUSTIVE
        if expand:
            path[depth], depth, literal = literal, depth + 1, 2 * q + 2
        else:
            head[q], literal = ABSENT, (literal | by_label) + 1


@kernel_inline
def _visit(goal: Goal, search: Search, counts: np.ndarray, q: int, parent: float) -> float:
    """Score and note the head in hand, which has just gained label `q`. Returns its value, or -1 to cut it off."""
    head, status = search.head, search.status[0]
    plain = plain_value(goal, search, counts)
    value = offer(goal, search, counts, plain)
    if goal.method == PRUNE and head[q] == 1 and allowed(goal, counts, len(head), q, 0):
        head[q] = 0
        as_zero = offer(goal, search, counts, plain_value(goal, search, counts))
        head[q] = loser = int(compare(goal, as_zero, value) > 0)
        note(search, min(value, as_zero), OTHER_VALUE, max(value, as_zero), q, 0)
        head[q], value = 1 - loser, max(value, as_zero)
    if goal.method == PRUNE and compare(goal, value, parent) < 0:
        note(search, value, BELOW_PARENT, parent, q, 0)
        return -1.0
    if goal.method > EXHAUSTIVE and compare(goal, plain * bias(goal, len(head)), status.value) < 0:
        note(search, value, BOUNDED, status.value, q, 0)  # subset accuracy only falls as a head grows
        return -1.0
    spent = status.nodes >= goal.budget and goal.method != EXHAUSTIVE
    note(search, value, NO_BUDGET if spent else KEPT, 0.0, q, 0)
    return value
