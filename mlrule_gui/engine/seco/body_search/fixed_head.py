"""Grows a body for each of several fixed heads, and keeps the best rule."""

from typing import NamedTuple

import numpy as np

from mlrule_gui.engine.jit import kernel_inline, kernel_lean, lowest_bit, stopped
from mlrule_gui.engine.seco.bitsets import ONE, copy, fill, has, shared, size, toggle
from mlrule_gui.engine.seco.body_search.coverage import Plane, move
from mlrule_gui.engine.seco.body_search.fixed_scan import (
    LabelTests,
    Task,
    scan_labels,
    scan_ranks,
    scan_slots,
    value_of,
)
from mlrule_gui.engine.seco.body_search.index import COLUMN_SHIFT, NO_KEY, Index
from mlrule_gui.engine.seco.body_search.scan import FOUND, beats
from mlrule_gui.engine.seco.scoring.heuristic import Goal

ROOTS_BYTES = 1 << 27


class Growth(NamedTuple):
    """Room to grow in, and the result."""

    base: Plane  # the rows in training
    covered: Plane
    ones: Plane  # the covered rows whose label is 1
    roots: Plane  # a stack: `ones` for each label's empty body, as it was last time. Labels share them if need be.
    rows: np.ndarray  # scratch: 2 bitsets
    steps: np.ndarray  # of FOUND: the rule in hand, from its empty body on, and then the best rule
    winner: np.ndarray  # one FOUND, with the literal as its key and the number of steps as its link

    @classmethod
    def of(cls, index: Index, labels: int, most_conditions: int) -> "Growth":
        base, covered, ones = (Plane.empty(index) for _ in range(3))
        roots = Plane.empty(index, min(labels, 1 + ROOTS_BYTES // sum(part.nbytes for part in base)))
        rows = np.empty((2, len(base.rows)), dtype=np.uint64)
        return cls(
            base, covered, ones, roots, rows, np.empty((2, most_conditions + 1), dtype=FOUND), np.empty(1, dtype=FOUND)
        )


@kernel_lean
def grow_literals(
    goal: Goal,
    least_rows: int,
    index: Index,
    growth: Growth,
    remaining: np.ndarray,
    truth: np.ndarray,
    label_rows: np.ndarray,
    label_tests: LabelTests,
    literals: np.ndarray,
    reached: np.ndarray,
    flag: np.ndarray,
) -> None:
    """Literal `2 × label` says 1, and the next says 0. `reached` gets each one's value: try the high ones first.

    A rule is given up once it could not win even with no wrong row left.
    """
    move(index, growth.base, remaining, growth.base, flag)
    winner, steps, rows, with_one = growth.winner[0], growth.steps[0], growth.rows[0], growth.rows[1]
    winner.value, winner.tp, winner.key, winner.link = -1.0, 0, NO_KEY, 0
    for literal in literals:
        q, says_zero = literal >> 1, literal & 1 == 1
        for w in range(len(rows)):
            rows[w] = remaining[w] & ~(label_rows[q, 0, w] | label_rows[q, 1, w])
        everywhere = size(rows)
        positives = everywhere - shared(rows, truth[q]) if says_zero else shared(rows, truth[q])
        if positives == 0 or everywhere < least_rows:
            continue
        task = Task(goal, least_rows, says_zero, positives, everywhere, positives, everywhere)
        own = q % len(growth.roots.rows)
        root = Plane(growth.roots.rows[own], growth.roots.slots[own], growth.roots.ranks[own])
        depth, step = 0, steps[0]
        step.value, step.tp, step.key = value_of(task, positives, everywhere), positives, NO_KEY
        while depth + 1 < len(steps) and not stopped(flag):
            perfect = value_of(task, step.tp, step.tp)
            if perfect <= step.value or not beats(goal, perfect, step.tp, literal, winner):
                break
            if depth:
                _narrow(index, growth.covered, label_rows, step, rows)
            for w in range(len(rows)):
                with_one[w] = rows[w] & truth[q, w]
            move(index, growth.covered, rows, growth.base, flag)
            ones = growth.ones if depth else root
            move(index, ones, with_one, root, flag)
            if stopped(flag):
                return
            task = Task(goal, least_rows, says_zero, positives, everywhere, step.tp, size(rows))
            found = steps[depth + 1]
            found.value, found.tp, found.key = step.value, step.tp, NO_KEY
            scan_slots(task, index, growth.covered, ones, found)
            scan_ranks(task, index, growth.covered, ones, found)
            scan_labels(task, index.features, label_tests, growth.covered, ones, found)
            if found.key == NO_KEY:
                break
            depth, step = depth + 1, found
        reached[literal] = step.value
        if beats(goal, step.value, step.tp, literal, winner):
            winner.value, winner.tp, winner.key, winner.link = step.value, step.tp, literal, depth + 1
            copy(growth.steps[1, : depth + 1], steps)


@kernel_inline
def _narrow(index: Index, covered: Plane, label_rows: np.ndarray, step: np.record, rows: np.ndarray) -> None:
    """Leave in `rows`, which equal the plane's, those that the step's condition selects."""
    column, place, above = step.key >> COLUMN_SHIFT, (step.key & (1 << COLUMN_SHIFT) - 1) >> 1, step.key & 1
    if column >= index.features:
        for w in range(len(rows)):
            rows[w] &= label_rows[column - index.features, place, w]
    elif step.link < 0:
        slot = ~step.link
        if index.slot_keys[slot, 0] == step.key:
            fill(rows, 0)
        for row in index.slot_rows.items[index.slot_rows.starts[slot] : index.slot_rows.starts[slot + 1]]:
            if has(covered.rows, row):
                toggle(rows, row)
    else:
        s = 0
        while index.spans[s, 0] != column:
            s += 1
        _, first, gap, end, last = index.spans[s]
        low, high = (step.link, end * 64) if above else (first * 64, step.link)
        keeps_zeros = low <= gap * 64 < high  # zeros have no positions, so then take the other rows away
        if not keeps_zeros:
            fill(rows, 0)
        for w in range(first, last):
            word = covered.ranks[w]
            while word:
                position = w * 64 + lowest_bit(word)
                word &= word - ONE
                if (low <= position < high) != keeps_zeros:
                    toggle(rows, index.rank_rows[position])
