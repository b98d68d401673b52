"""Branch and bound, for the F-measure and recall by row, where what a literal is worth depends on the others.

For each size of head it goes down the labels, those with the most hits first, and gives each a value or leaves it out.
"""

import numpy as np

from mlrule_gui.engine.jit import kernel_inline, kernel_inner
from mlrule_gui.engine.seco.bitsets import copy, fill
from mlrule_gui.engine.seco.head_search.state import (
    BOUNDED,
    KEPT,
    PROMISING,
    WHOLE,
    Search,
    note,
    offer,
    plain_value,
    try_whole,
)
from mlrule_gui.engine.seco.scoring.counts import per_pattern
from mlrule_gui.engine.seco.scoring.heuristic import Goal
from mlrule_gui.engine.seco.scoring.values import ABSENT, allowed, bias, compare, hits, row_value

LIKELIER, OTHER, LEAVE_OUT, DONE = range(4)  # the choices for a label, in the order in which they are tried


@kernel_inner
def branch_and_bound(goal: Goal, search: Search, counts: np.ndarray, floor: float) -> None:
    """Finds the best head if its value reaches `floor`."""
    head, status = search.head, search.status[0]
    candidates = _sort_labels(goal, search, counts)
    if not goal.independent and candidates:
        _start_greedily(goal, search, counts, candidates)
    for size in range(candidates, 0, -1):
        _search_size(goal, search, counts, candidates, size, floor)
        if goal.independent or goal.fp == 0:  # all labels are scored, or one more never lowers recall
            break
    if status.size and compare(goal, status.value, floor) >= 0:
        for q in range(len(head)):  # where 0 and 1 tie, 1 wins
            if search.best[q] == 0 and allowed(goal, counts, len(head), q, 1):
                copy(head, search.best)
                head[q] = 1
                plain = plain_value(goal, search, counts)
                if compare(goal, plain * bias(goal, status.size), status.value) >= 0:
                    status.value = -1.0
                    note(search, offer(goal, search, counts, plain), KEPT, 0.0, WHOLE, 0)


@kernel_inline
def _possible(goal: Goal, counts: np.ndarray, labels: int, q: int, value: int) -> bool:
    """Scored independently, a label outside the head says 0."""
    return allowed(goal, counts, labels, q, value) or (goal.independent and value == 0)


@kernel_inline
def _likelier(goal: Goal, counts: np.ndarray, labels: int, q: int) -> int:
    if not (_possible(goal, counts, labels, q, 1) and _possible(goal, counts, labels, q, 0)):
        return int(_possible(goal, counts, labels, q, 1))
    return int(hits(counts, labels, q, 1) >= hits(counts, labels, q, 0))


@kernel_inner
def _sort_labels(goal: Goal, search: Search, counts: np.ndarray) -> int:
    """List the labels that can be scored by falling hits, with the running sum of those. Returns how many."""
    labels, order, sums = len(search.head), search.whole[0], search.whole[1]
    count = sums[0] = 0
    for q in range(labels):
        value = _likelier(goal, counts, labels, q)
        if _possible(goal, counts, labels, q, value):
            place, right = count, hits(counts, labels, q, value)
            while place and sums[place] < right:
                order[place], sums[place + 1] = order[place - 1], sums[place]
                place -= 1
            order[place], sums[place + 1] = q, right
            count += 1
    for place in range(count):
        sums[place + 1] += sums[place]
    return count


@kernel_inner
def _start_greedily(goal: Goal, search: Search, counts: np.ndarray, candidates: int) -> None:
    """Offer the best leading part of the sorted labels, so that there is a value to beat."""
    labels, order, right = len(search.head), search.whole[0], search.tallies[1]
    covered, best, best_size = per_pattern(counts, search.patterns), -1.0, 0
    fill(right, 0)
    for size in range(1, candidates + 1):
        q = order[size - 1]
        _add_hits(right, search.patterns[q], _likelier(goal, counts, labels, q), 1)
        total = 0.0
        for k in range(len(right)):
            total += covered[k] * row_value(goal, right[k], size)
        if total * bias(goal, size) >= best:
            best, best_size = total * bias(goal, size), size
    for q in order[:best_size]:
        search.head[q] = _likelier(goal, counts, labels, q)
    try_whole(goal, search, counts)
    fill(search.head, ABSENT)


@kernel_inline
def _add_hits(right: np.ndarray, cells: np.ndarray, value: int, sign: int) -> None:
    for k in range(len(right)):
        right[k] += sign * (cells[k] == value)


@kernel_inline
def _add_chances(goal: Goal, search: Search, counts: np.ndarray, q: int, sign: int) -> None:
    for value in range(2):
        if _possible(goal, counts, len(search.head), q, value):
            _add_hits(search.tallies[2], search.patterns[q], value, sign)


@kernel_inner
def _bound(search: Search, covered: np.ndarray, size: int, further: int, more_hits: int) -> float:
    """The most that the rows can score with `further` literals that have `more_hits` between them.

    A hit is worth less the more a row has, so they go to the poorest rows that can still take one.
    """
    right, chances, worth, takers = search.tallies[1], search.tallies[2], search.reals[0], search.whole[3]
    fill(takers[: size + 1], 0)
    total, waiting = 0.0, 0
    for k in range(len(covered)):
        if covered[k]:
            total += covered[k] * worth[right[k]]
            takers[right[k]] += covered[k]
            takers[right[k] + min(further, chances[k])] -= covered[k]
    for level in range(size):
        waiting += takers[level]
        given = min(waiting, more_hits)
        total += given * (worth[level + 1] - worth[level])
        more_hits -= given
    return total


@kernel_inner
def _search_size(goal: Goal, search: Search, counts: np.ndarray, candidates: int, size: int, floor: float) -> None:
    head, labels, status = search.head, len(search.head), search.status[0]
    order, sums, choices, right = search.whole[0], search.whole[1], search.whole[2], search.tallies[1]
    covered, rows = per_pattern(counts, search.patterns), search.totals[3 * labels]
    for level in range(size + 1):
        search.reals[0, level] = row_value(goal, level, size) / rows
    fill(right, 0)
    fill(search.tallies[2], 0)
    for q in order[:candidates]:
        _add_chances(goal, search, counts, q, 1)
    bound = _bound(search, covered, size, size, sums[size])
    if not _worth_entering(goal, search, bound, size, floor, WHOLE):
        return
    place = chosen = 0
    choices[0] = LIKELIER - 1
    _add_chances(goal, search, counts, order[0], -1)
    while place >= 0:
        q = order[place]
        if head[q] != ABSENT:
            _add_hits(right, search.patterns[q], head[q], -1)
            head[q], chosen = ABSENT, chosen - 1
        choices[place] += 1
        if choices[place] == DONE or not status.proven:
            _add_chances(goal, search, counts, q, 1)
            place -= 1
            continue
        if choices[place] == LEAVE_OUT:
            if candidates - place - 1 < size - chosen:
                continue
        else:
            value = _likelier(goal, counts, labels, q) ^ choices[place]
            if not _possible(goal, counts, labels, q, value):
                continue
            head[q], chosen = value, chosen + 1
            _add_hits(right, search.patterns[q], value, 1)
        bound = _bound(search, covered, size, size - chosen, sums[place + 1 + size - chosen] - sums[place + 1])
        if chosen == size:
            _finish(goal, search, counts, bound, q, size)
        elif _worth_entering(goal, search, bound, size, floor, q):
            place += 1
            choices[place] = LIKELIER - 1
            _add_chances(goal, search, counts, order[place], -1)


@kernel_inner
def _worth_entering(goal: Goal, search: Search, bound: float, size: int, floor: float, added: int) -> bool:
    """Whether a head below the one in hand may be better than the best so far. Notes the answer."""
    status = search.status[0]
    bound *= bias(goal, size)
    order = compare(goal, bound, status.value)
    may_be_larger = (not goal.both and goal.fp > 0) if goal.independent else size > status.size
    hopeful = compare(goal, bound, floor) >= 0 and (order > 0 or (order == 0 and may_be_larger))
    if hopeful and status.nodes >= goal.budget and status.size:
        status.proven = 0
        return False
    note(search, bound, PROMISING if hopeful else BOUNDED, status.value, added, size)
    return hopeful


@kernel_inner
def _finish(goal: Goal, search: Search, counts: np.ndarray, value: float, added: int, size: int) -> None:
    """Offer a full choice. Scored independently, the 0s that a head may not say are only implied."""
    head, choice = search.head, search.reals[1]
    for q in range(len(head)):
        choice[q] = head[q]
        if head[q] == 0 and not allowed(goal, counts, len(head), q, 0):
            head[q] = ABSENT
    value = offer(goal, search, counts, value)
    for q in range(len(head)):
        head[q] = choice[q]
    note(search, value, KEPT, 0.0, added, size)
