"""Greedy top-down search for each of several fixed heads, in one kernel. It keeps the best rule."""

from typing import NamedTuple

import numpy as np

from mlrule_gui.engine.jit import kernel_inline, kernel_lean, lowest_bit, stopped
from mlrule_gui.engine.seco.bitsets import ONE, copy, fill, has, intersection_size, size, toggle
from mlrule_gui.engine.seco.body_search import fixed_scan
from mlrule_gui.engine.seco.body_search.coverage import CoveredRows, set_rows
from mlrule_gui.engine.seco.body_search.fixed_scan import BinaryRule, LabelTests, value_of
from mlrule_gui.engine.seco.body_search.index import NO_KEY, Index, split_key
from mlrule_gui.engine.seco.body_search.scan import REFINEMENT, beats
from mlrule_gui.engine.seco.scoring.heuristic import Heuristic

MAX_ROOT_BYTES = 1 << 27
WINNER = np.dtype([("value", "f8"), ("tp", "i8"), ("key", "i8"), ("steps", "i8")])  # its key is its literal
CURRENT, BEST = range(2)  # the rows of `FixedHeadSearch.steps`


class FixedHeadSearch(NamedTuple):
    """One thread's scratch memory, and its result."""

    base: CoveredRows  # the rows in training
    covered: CoveredRows
    ones: CoveredRows  # the covered rows whose label is 1
    root_ones: CoveredRows  # per label, `ones` of the empty body, kept between rules; shared if memory is short
    rows: np.ndarray  # the next rows of `covered`
    rows_with_one: np.ndarray  # the next rows of `ones`
    steps: np.ndarray  # of REFINEMENT, from the empty body on: for the current rule, and for the best
    winner: np.ndarray  # one WINNER

    @classmethod
    def of(cls, index: Index, labels: int, max_conditions: int) -> "FixedHeadSearch":
        base, covered, ones = (CoveredRows.empty(index) for _ in range(3))
        root_ones = CoveredRows.empty(index, min(labels, 1 + MAX_ROOT_BYTES // sum(part.nbytes for part in base)))
        steps, winner = np.empty((2, max_conditions + 1), dtype=REFINEMENT), np.empty(1, dtype=WINNER)
        return cls(base, covered, ones, root_ones, base.rows.copy(), base.rows.copy(), steps, winner)


@kernel_lean
def grow_rules(
    heuristic: Heuristic,
    min_coverage: int,
    index: Index,
    remaining: np.ndarray,
    truth: np.ndarray,
    label_rows: np.ndarray,
    label_tests: LabelTests,
    literals: np.ndarray,
    search: FixedHeadSearch,
    values: np.ndarray,
    flag: np.ndarray,
) -> None:
    """Grow a rule for each literal, and put its value in `values`. One is given up if it cannot win even with no FP."""
    set_rows(index, search.base, remaining, search.base, flag)
    winner, steps, rows, roots = search.winner[0], search.steps[CURRENT], search.rows, search.root_ones
    winner.value, winner.tp, winner.key, winner.steps = -1.0, 0, NO_KEY, 0
    for literal in literals:
        q, predicts_zero = literal >> 1, literal & 1 == 1
        for w in range(len(rows)):
            rows[w] = remaining[w] & ~(label_rows[q, 0, w] | label_rows[q, 1, w])
        n_rows, n_ones = size(rows), intersection_size(rows, truth[q])
        positives = n_rows - n_ones if predicts_zero else n_ones
        if positives == 0 or n_rows < min_coverage:
            continue
        rule = BinaryRule(heuristic, min_coverage, predicts_zero, positives, n_rows, positives, n_rows)
        own = q % len(roots.rows)
        root = CoveredRows(roots.rows[own], roots.per_posting[own], roots.positions[own])
        depth, step = 0, steps[0]
        step.value, step.tp, step.key = value_of(rule, positives, n_rows), positives, NO_KEY
        # Invariant: `step` is `steps[depth]`, and `rows` are those that the body covered before that step.
        while depth + 1 < len(steps) and not stopped(flag):
            optimistic = value_of(rule, step.tp, step.tp)
            if optimistic <= step.value or not beats(heuristic, optimistic, step.tp, literal, winner):
                break
            if depth:
                _apply_condition(index, search.covered, label_rows, step, rows)
            for w in range(len(rows)):
                search.rows_with_one[w] = rows[w] & truth[q, w]
            set_rows(index, search.covered, rows, search.base, flag)
            ones = search.ones if depth else root
            set_rows(index, ones, search.rows_with_one, root, flag)
            if stopped(flag):
                return
            rule = BinaryRule(heuristic, min_coverage, predicts_zero, positives, n_rows, step.tp, size(rows))
            best = steps[depth + 1]
            best.value, best.tp, best.key = step.value, step.tp, NO_KEY
            fixed_scan.scan_postings(rule, index, search.covered, ones, best)
            fixed_scan.scan_thresholds(rule, index, search.covered, ones, best)
            fixed_scan.scan_labels(rule, index, label_tests, search.covered, ones, best)
            if best.key == NO_KEY:
                break
            depth, step = depth + 1, best
        values[literal] = step.value
        if beats(heuristic, step.value, step.tp, literal, winner):
            winner.value, winner.tp, winner.key, winner.steps = step.value, step.tp, literal, depth + 1
            copy(search.steps[BEST, : depth + 1], steps)


@kernel_inline
def _apply_condition(
    index: Index, covered: CoveredRows, label_rows: np.ndarray, step: np.record, rows: np.ndarray
) -> None:
    """Leave in `rows`, which equal `covered.rows`, those that satisfy the step's condition."""
    column, place, above = split_key(step.key)
    if column >= index.features:
        for w in range(len(rows)):
            rows[w] &= label_rows[column - index.features, place, w]
    elif step.location < 0:
        p = ~step.location
        if index.posting_keys[p].inside == step.key:
            fill(rows, 0)
        for row in index.postings.items[index.postings.starts[p] : index.postings.starts[p + 1]]:
            if has(covered.rows, row):
                toggle(rows, row)
    else:
        s = 0
        while index.spans[s].column != column:
            s += 1
        span = index.spans[s]
        low, high = (step.location, span.missing * 64) if above else (span.first * 64, step.location)
        keeps_zeros = low <= span.zeros * 64 < high  # zeros have no positions, so then take the other rows away
        if not keeps_zeros:
            fill(rows, 0)
        for w in range(span.first, span.end):
            word = covered.positions[w]
            while word:
                position = w * 64 + lowest_bit(word)
                word &= word - ONE
                if (low <= position < high) != keeps_zeros:
                    toggle(rows, index.sorted_rows[position])
