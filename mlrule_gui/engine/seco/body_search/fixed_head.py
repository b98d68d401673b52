"""Greedy top-down search for each of several fixed heads, in one kernel. It keeps the best rule.

A rule changes few labels, so most heads would grow the same body as before. Each step is remembered while its rows stay
the same, and then has to beat only the label tests that have gained rows since.
"""

from typing import NamedTuple

import numpy as np

from mlrule_gui.engine.jit import kernel_inline, kernel_lean, lowest_bit, stopped
from mlrule_gui.engine.seco.bitsets import ALL, ONE, copy, fill, intersection_size, size, toggle
from mlrule_gui.engine.seco.body_search import fixed_scan
from mlrule_gui.engine.seco.body_search.coverage import CoveredRows, set_rows
from mlrule_gui.engine.seco.body_search.fixed_scan import BinaryRule, value_of
from mlrule_gui.engine.seco.body_search.index import NO_KEY, NO_ZEROS, Index, label_key, split_key
from mlrule_gui.engine.seco.body_search.label_tests import LabelTests
from mlrule_gui.engine.seco.body_search.scan import REFINEMENT, beats
from mlrule_gui.engine.seco.scoring.heuristic import Heuristic
from mlrule_gui.engine.seco.simd import padded

MAX_ROOT_BYTES = 1 << 27
WINNER = np.dtype([("value", "f8"), ("tp", "i8"), ("key", "i8"), ("steps", "i8")])  # its key is its literal
# A step's best condition, the number of rows that it was found on (0: unknown), and `len(history)` at that time.
KNOWN_STEP = np.dtype([*REFINEMENT.descr, ("rows", "i8"), ("history", "i8")])
KNOWN_DEPTH = 32  # later steps share one more entry, which stays unknown
CURRENT, BEST = range(2)  # the rows of `FixedHeadSearch.steps`


class FixedHeadSearch(NamedTuple):
    """One thread's scratch memory, and its result."""

    base: CoveredRows  # the rows in training
    covered: CoveredRows
    ones: CoveredRows  # the covered rows whose label is 1
    root_ones: CoveredRows  # per label, `ones` of the empty body, kept between rules; shared if memory is short
    rows: np.ndarray  # the next rows of `covered`
    rows_with_one: np.ndarray  # the next rows of `ones`
    listed: np.ndarray  # for `count_tests`
    counts: np.ndarray  # for `scan_labels`, two per label test
    steps: np.ndarray  # of REFINEMENT, from the empty body on: for the current rule, and for the best
    winner: np.ndarray  # one WINNER

    @classmethod
    def of(cls, index: Index, labels: int, max_conditions: int) -> "FixedHeadSearch":
        base, covered, ones = (CoveredRows.empty(index) for _ in range(3))
        root_ones = CoveredRows.empty(index, min(labels, 1 + MAX_ROOT_BYTES // sum(part.nbytes for part in base)))
        steps, winner = np.empty((2, max_conditions + 1), dtype=REFINEMENT), np.empty(1, dtype=WINNER)
        listed = np.empty(64 * len(base.rows), dtype=np.uint32)
        counts = np.empty((2, padded(2 * labels)), dtype=np.int32)
        return cls(base, covered, ones, root_ones, base.rows.copy(), base.rows.copy(), listed, counts, steps, winner)


@kernel_lean
def grow_rules(
    heuristic: Heuristic,
    min_coverage: int,
    index: Index,
    remaining: np.ndarray,
    truth: np.ndarray,
    labels: LabelTests,
    literals: np.ndarray,
    search: FixedHeadSearch,
    known_steps: np.ndarray,
    values: np.ndarray,
    flag: np.ndarray,
) -> None:
    """Grow a rule for each literal, and put its value in `values`. One is given up if it cannot win even with no FP."""
    set_rows(index, search.base, remaining, search.base, flag)
    winner, steps, rows, roots = search.winner[0], search.steps[CURRENT], search.rows, search.root_ones
    winner.value, winner.tp, winner.key, winner.steps = -1.0, 0, NO_KEY, 0
    label_rows, rows_with_one, last_known = labels.label_rows, search.rows_with_one, known_steps.shape[1] - 1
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
        depth, step, is_known = 0, steps[0], False
        step.value, step.tp, step.key = value_of(rule, positives, n_rows), positives, NO_KEY
        # Invariant: `step` is `steps[depth]`, and `rows` are those that the body covered before that step.
        while depth + 1 < len(steps) and not stopped(flag):
            optimistic = value_of(rule, step.tp, step.tp)
            if optimistic <= step.value or not beats(heuristic, optimistic, step.tp, literal, winner):
                break
            if depth:
                superset = search.base if is_known else search.covered
                _apply_condition(index, superset, label_rows, step, rows, rows_with_one)
            for w in range(len(rows)):
                rows_with_one[w] = rows[w] & truth[q, w]
            rule = BinaryRule(heuristic, min_coverage, predicts_zero, positives, n_rows, step.tp, size(rows))
            best, known = steps[depth + 1], known_steps[literal, min(depth, last_known)]
            is_known = _recall(rule, index, labels, rows, rows_with_one, known, best)
            if not is_known:
                set_rows(index, search.covered, rows, search.base, flag)
                ones = search.ones if depth else root
                set_rows(index, ones, rows_with_one, root, flag)
                if stopped(flag):
                    return
                best.value, best.tp, best.key = step.value, step.tp, NO_KEY
                fixed_scan.scan_postings(rule, index, search.covered, ones, best)
                fixed_scan.scan_thresholds(rule, index, search.covered, ones, best)
                if len(labels.tests):
                    fixed_scan.scan_labels(rule, index, labels, rows, rows_with_one, search.counts, search.listed, best)
            is_same = is_known and best.key == known.key
            known.value, known.tp, known.key, known.location = best.value, best.tp, best.key, best.location
            known.rows, known.history = rule.covered, len(labels.history)
            if not is_same:
                known_steps[literal, min(depth + 1, last_known)].rows = 0
            if best.key == NO_KEY:
                break
            depth, step = depth + 1, best
        values[literal] = step.value
        if beats(heuristic, step.value, step.tp, literal, winner):
            winner.value, winner.tp, winner.key, winner.steps = step.value, step.tp, literal, depth + 1
            copy(search.steps[BEST, : depth + 1], steps)


@kernel_inline
def _recall(
    rule: BinaryRule,
    index: Index,
    labels: LabelTests,
    rows: np.ndarray,
    rows_with_one: np.ndarray,
    known: np.record,
    best: np.record,
) -> bool:
    """Fill `best` from a known step, if that still holds. Rows only ever leave, so as many rows are the same rows."""
    if known.rows != rule.covered or known.history == len(labels.history):  # without a new rule, it is another target
        return False
    best.value, best.tp, best.key, best.location = known.value, known.tp, known.key, known.location
    for test in labels.history[known.history :]:
        key, selected = label_key(index.features, test), labels.label_rows[test >> 1, test & 1]
        if key == known.key:
            return False
        covered, with_one = intersection_size(rows, selected), intersection_size(rows_with_one, selected)
        fixed_scan.try_condition(rule, best, covered - with_one if rule.predicts_zero else with_one, covered, key, -1)
    return True


@kernel_inline
def _apply_condition(
    index: Index, superset: CoveredRows, label_rows: np.ndarray, step: np.record, rows: np.ndarray, marked: np.ndarray
) -> None:
    """Leave in `rows` those that satisfy the step's condition. It marks either the rows to keep, or the others."""
    column, place, above = split_key(step.key)
    fill(marked, 0)
    if column >= index.features:
        copy(marked, label_rows[column - index.features, place])
        keeps_marked = True
    elif step.location < 0:
        p = ~step.location
        keeps_marked = index.posting_keys[p].inside == step.key
        for row in index.postings.items[index.postings.starts[p] : index.postings.starts[p + 1]]:
            toggle(marked, row)
    else:
        s = 0
        while index.spans[s].column != column:
            s += 1
        span = index.spans[s]
        low, high = (step.location, span.missing * 64) if above else (span.first * 64, step.location)
        keeps_marked = 2 * (high - low) < 64 * (span.end - span.first)  # mark the smaller side,
        if span.zeros != NO_ZEROS:  # but never the zeros, which have no positions
            keeps_marked = not low <= span.zeros * 64 < high
        for w in range(span.first, span.end):
            kept = _below(high - w * 64) & ~_below(low - w * 64)
            word = superset.positions[w] & (kept if keeps_marked else ~kept)
            while word:
                toggle(marked, index.sorted_rows[w * 64 + lowest_bit(word)])
                word &= word - ONE
    for w in range(len(rows)):
        rows[w] &= marked[w] if keeps_marked else ~marked[w]


@kernel_inline
def _below(position: int) -> np.uint64:
    """The bits of a word that lie below a position, which may be outside it."""
    return ALL if position >= 64 else (ONE << np.uint64(max(position, 0))) - ONE
