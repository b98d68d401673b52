"""The head searches that take polynomial time: each looks at single literals or rows, and joins what it finds."""

import numpy as np

from mlrule_gui.engine.jit import kernel_inline, kernel_inner
from mlrule_gui.engine.seco.bitsets import fill
from mlrule_gui.engine.seco.head_search.state import (
    JOINED,
    KEPT,
    LEFT_OUT,
    OTHER_VALUE,
    WHOLE,
    Search,
    note,
    offer,
    plain_value,
    try_whole,
)
from mlrule_gui.engine.seco.scoring.counts import per_pattern
from mlrule_gui.engine.seco.scoring.heuristic import ROUNDING, Goal
from mlrule_gui.engine.seco.scoring.values import ABSENT, allowed, compare, hits, literal_terms, ratio


@kernel_inner
def score_literals(goal: Goal, search: Search, counts: np.ndarray) -> float:
    """Put each single literal's value in `reals[value, label]`, -1 where it is not allowed. Returns the highest."""
    head, labels, top = search.head, len(search.head), -1.0
    for q in range(labels):
        for value in range(2):
            if not allowed(goal, counts, labels, q, value):
                score = -1.0
            elif goal.independent:
                head[q] = value
                score = plain_value(goal, search, counts)
                head[q] = ABSENT
            else:  # alone in a row, a literal's cell is the row: by row or by cell makes no difference
                score = ratio(*literal_terms(goal, counts, search.totals, labels, q, value))
            search.reals[value, q] = score
            top = max(top, score)
    return top


@kernel_inner
def note_literals(search: Search, limit: float) -> None:
    """Log the scored literals: those of the best head as joined, and the rest with what they fell short of."""
    fill(search.head, ABSENT)
    for q in range(len(search.head)):
        for value in range(1, -1, -1):
            if search.reals[value, q] >= 0:
                search.head[q] = value
                if search.best[q] == value:
                    note(search, search.reals[value, q], JOINED, limit, q, 0)
                elif search.best[q] == ABSENT:
                    note(search, search.reals[value, q], LEFT_OUT, limit, q, 0)
                else:
                    note(search, search.reals[value, q], OTHER_VALUE, search.reals[1 - value, q], q, 0)
        search.head[q] = ABSENT


@kernel_inner
def decompose(goal: Goal, search: Search, counts: np.ndarray) -> None:
    """Join the single literals that tie for the best value, or come within the tolerance of it."""
    top = score_literals(goal, search, counts)
    if top < 0:
        return
    limit = max(0.0, top - goal.tolerance - ROUNDING) if goal.tolerance else top
    for q in range(len(search.head)):
        value = int(compare(goal, search.reals[1, q], search.reals[0, q]) >= 0)
        if compare(goal, search.reals[value, q], limit) >= 0:
            search.head[q] = value
    try_whole(goal, search, counts)
    if len(search.log):
        note_literals(search, limit)


@kernel_inline
def _same_rows(search: Search, counts: np.ndarray, q: int, value: int, other: int, other_value: int) -> bool:
    covered, everywhere = per_pattern(counts, search.patterns), per_pattern(search.totals, search.patterns)
    for k in range(search.patterns.shape[1]):
        cell, other_cell = search.patterns[q, k], search.patterns[other, k]
        if covered[k] and (cell == value) != (other_cell == other_value):
            return False
        if covered[k] < everywhere[k] and (cell ^ other_cell) & 1:
            return False
    return True


@kernel_inner
def join_same_rows(goal: Goal, search: Search, counts: np.ndarray) -> None:
    """Dependent subset accuracy: a further literal keeps the value only if it is right on the very same rows."""
    top, labels = score_literals(goal, search, counts), len(search.head)
    if top < 0:
        return
    taken = search.whole
    fill(taken[0], 0)
    fill(taken[1], 0)
    for q in range(labels):
        for value in range(1, -1, -1):
            if search.reals[value, q] < top or taken[value, q]:
                continue
            fill(search.head, ABSENT)
            search.head[q] = value
            for other in range(q + 1, labels):
                for other_value in range(2):
                    if search.reals[other_value, other] == top and _same_rows(
                        search, counts, q, value, other, other_value
                    ):
                        search.head[other], taken[other_value, other] = other_value, 1
            note(search, offer(goal, search, counts, top), KEPT, 0.0, WHOLE, 0)
    if len(search.log):
        note_literals(search, top)


@kernel_inner
def commonest_vector(goal: Goal, search: Search, counts: np.ndarray) -> None:
    """Independent subset accuracy: a head can be wholly right on the rows of only one label vector."""
    head, labels = search.head, len(search.head)
    covered, rows = per_pattern(counts, search.patterns), search.totals[3 * labels]
    most, spared = vector_counts(goal, search, counts, counts)
    for k in range(len(covered)):
        matters = covered[k] == most or goal.bias > 1 or len(search.log) > 0
        if matters and covered[k] and search.kinds[0, k] and (goal.both or not search.kinds[1, k]):
            for q in range(labels):
                head[q] = search.patterns[q, k] if goal.both or search.patterns[q, k] else ABSENT
            note(search, offer(goal, search, counts, (covered[k] + spared) / rows), KEPT, 0.0, WHOLE, 0)
    if most and goal.bias == 1:
        return
    # Any other head is right on no covered row. Take the literal with the most hits or, for the bias, every label.
    fill(head, ABSENT)
    leader, leader_hits = ABSENT, -1
    for q in range(labels):
        value = int(not goal.both or hits(counts, labels, q, 1) >= hits(counts, labels, q, 0))
        if allowed(goal, counts, labels, q, value) and (goal.bias > 1 or hits(counts, labels, q, value) > leader_hits):
            if leader != ABSENT and goal.bias == 1:
                head[leader] = ABSENT
            leader, leader_hits, head[q] = q, hits(counts, labels, q, value), value
    if leader != ABSENT:
        try_whole(goal, search, counts)


@kernel_inline
def vector_counts(goal: Goal, search: Search, least: np.ndarray, most: np.ndarray) -> tuple[int, int]:
    """The most covered rows that one head gets wholly right, and the most uncovered rows that have no label."""
    fewest_covered, most_covered = per_pattern(least, search.patterns), per_pattern(most, search.patterns)
    everywhere = per_pattern(search.totals, search.patterns)
    is_open, is_blank = search.kinds[0], search.kinds[1]
    commonest = spared = 0
    for k in range(len(everywhere)):
        commonest = max(commonest, most_covered[k] * (is_open[k] & (goal.both | (not is_blank[k]))))
        spared += (everywhere[k] - fewest_covered[k]) * is_blank[k]
    return commonest, spared


@kernel_inner
def _pick(goal: Goal, search: Search, counts: np.ndarray, price: float, least: int) -> bool:
    """Take in hand the literals that gain, and the best of the rest up to `least` labels. False if there are too few.

    Scored independently, a literal gains over saying 0. Scored dependently, it gains over `price` per unit of its
    denominator, which makes this one step of Dinkelbach's iteration.
    """
    head, labels = search.head, len(search.head)
    gains, values = search.reals[0], search.whole[0]
    size = 0
    for q in range(labels):
        gains[q], head[q] = -np.inf, ABSENT
        as_zero = literal_terms(goal, counts, search.totals, labels, q, 0)[0] if goal.independent else 0.0
        for value in range(2):
            if allowed(goal, counts, labels, q, value):
                good, total = literal_terms(goal, counts, search.totals, labels, q, value)
                gain = good - (as_zero if goal.independent else price * total)
                gain = 0.0 if abs(gain) <= ROUNDING * good else gain
                if gain >= gains[q]:
                    gains[q], values[q] = gain, value
        if gains[q] >= 0:
            head[q], gains[q] = values[q], -np.inf
            size += 1
    for _ in range(size, least):
        leader = 0
        for q in range(labels):
            leader = q if gains[q] > gains[leader] + ROUNDING else leader
        if gains[leader] == -np.inf:
            return False
        head[leader], gains[leader] = values[leader], -np.inf
    return True


@kernel_inner
def best_by_size(goal: Goal, search: Search, counts: np.ndarray) -> None:
    """For each size up to the head bias's cap, the best head with at least that many labels.

    Scored independently and without a bias, this gives each label its majority.
    """
    for least in range(1, goal.bias_cap + 1):
        price = 0.0
        if not _pick(goal, search, counts, price, least):
            break
        while not goal.independent:
            value = plain_value(goal, search, counts)
            if value <= price + ROUNDING:
                break
            price = value
            _pick(goal, search, counts, price, least)
        try_whole(goal, search, counts)
    if len(search.log) and search.status[0].size:
        fill(search.head, ABSENT)
        score_literals(goal, search, counts)
        note_literals(search, np.nan)
