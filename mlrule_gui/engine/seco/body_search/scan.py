"""One refinement of a rule: the best further conditions, each with its own best head.

A condition is scored in two steps. An upper bound on its value comes first, and only if that may beat the best so far
is its head searched. The thresholds of a sorted column are bisected: the counts at the two ends of an interval bound
every threshold inside it, so most intervals are skipped whole.
"""

from typing import NamedTuple

import numpy as np

from mlrule_gui.engine.jit import kernel_inline, kernel_inner, kernel_lean, lowest_bit, popcount, stopped
from mlrule_gui.engine.seco.bitsets import ALL, ONE, append_members, has, intersection_size, size
from mlrule_gui.engine.seco.body_search.coverage import CoveredRows, set_rows
from mlrule_gui.engine.seco.body_search.index import COLUMN_SHIFT, NO_KEY, Index, key_of, label_key, value_rank
from mlrule_gui.engine.seco.body_search.upper_bounds import dependent_bound, independent_bound
from mlrule_gui.engine.seco.head_search.best_head import find_head_at
from mlrule_gui.engine.seco.head_search.decomposition import exact_matches
from mlrule_gui.engine.seco.head_search.state import HeadSearch
from mlrule_gui.engine.seco.scoring.counts import ROWS, LabelCounter, add_rows, subtract
from mlrule_gui.engine.seco.scoring.heuristic import Averaging, Heuristic, Method, joins_ties
from mlrule_gui.engine.seco.scoring.values import bias, compare, row_value

REFINEMENT = np.dtype([("value", "f8"), ("tp", "i8"), ("key", "i8"), ("location", "i8")])  # see `condition_of`
INTERVAL = np.dtype([("end", "i8"), ("sides", "i8")])  # sides still in the running: bit 0 is `<=`, bit 1 is `>`
MAX_DEPTH = 34  # of the bisection
BELOW_FIRST, ABOVE_FIRST, ABOVE_END = range(MAX_DEPTH, MAX_DEPTH + 3)  # the rows of `Scan.vectors` after the stack
ROW, POSITION = range(2)  # the rows of `Scan.listed`
SLACK = 1e-12  # an upper bound may be off by this much


class Scan(NamedTuple):
    """The rule that is being refined, the result, and scratch memory."""

    counts: np.ndarray  # of the rows that it covers
    head_search: int  # see `search_address`
    min_coverage: int
    best: np.ndarray  # of REFINEMENT, best first and at most one per column; it starts as copies of what to beat
    min_value: float  # the value to beat at the start
    shared_min: np.ndarray  # one value, shared by all threads: some thread has filled its `best` with no less
    label_rows: np.ndarray  # see `TrainingState`
    label_tests: np.ndarray
    flag: np.ndarray
    listed: np.ndarray  # scratch: a list of rows, and their positions in a sorted column
    vectors: np.ndarray  # scratch: a count vector for each depth of the bisection, and three more
    stack: np.ndarray  # scratch: an INTERVAL for each depth


@kernel_lean
def scan_conditions(
    index: Index,
    counter: LabelCounter,
    search: HeadSearch,
    scan: Scan,
    coverage: CoveredRows,
    base: CoveredRows,
    rows: np.ndarray,
) -> None:
    """Fill `scan.best` for the body that covers `rows`. `base` holds all the rows in training."""
    set_rows(index, coverage, rows, base, scan.flag)
    listed, covered, postings = scan.listed[ROW], scan.counts[ROWS * len(search.head)], index.postings
    for p in range(len(coverage.per_posting)):  # categories and two-valued columns
        if 0 < coverage.per_posting[p] < covered and not stopped(scan.flag):
            count, keys = 0, index.posting_keys[p]
            for row in postings.items[postings.starts[p] : postings.starts[p + 1]]:
                listed[np.uint64(count)] = row
                count += has(rows, row)
            _try_split(counter, search, scan, count, keys.inside, keys.outside, ~p)
    for s in range(len(index.spans)):  # other numeric columns
        if not stopped(scan.flag):
            _try_thresholds(index, counter, search, scan, coverage, index.spans[s])
    for test in scan.label_tests:  # labels that earlier rules have set
        selected, key = scan.label_rows[test >> 1, test & 1], label_key(index.features, test)
        inside = intersection_size(rows, selected)
        if 0 < inside < covered and not stopped(scan.flag):
            flip, count = 2 * inside > covered, 0  # list the smaller side
            for w in range(len(rows)):
                count = append_members(rows[w] & (selected[w] ^ ALL if flip else selected[w]), w * 64, listed, count)
            _try_split(counter, search, scan, count, NO_KEY if flip else key, key if flip else NO_KEY, -1)


@kernel_inline
def _try_split(
    counter: LabelCounter, search: HeadSearch, scan: Scan, count: int, inside_key: int, outside_key: int, location: int
) -> None:
    """Try the condition that selects the first `count` listed rows, and the one that selects the others."""
    inside, outside = scan.vectors[0], scan.vectors[1]
    add_rows(counter, outside, scan.counts, scan.listed[ROW, :count], True)
    subtract(inside, scan.counts, outside)
    for counts, key in ((inside, inside_key), (outside, outside_key)):
        if key != NO_KEY and _may_improve(search, scan, counts, counts, key):
            _try_condition(search, scan, counts, key, location)


@kernel_inline
def _try_thresholds(
    index: Index, counter: LabelCounter, search: HeadSearch, scan: Scan, coverage: CoveredRows, span: np.record
) -> None:
    """Bisect one sorted column's covered rows, depth first and from the left."""
    rows, positions, stack = scan.listed[ROW], scan.listed[POSITION], scan.stack
    zeros, n_known, n_listed = _list_rows(index, scan, coverage, span, scan.counts[ROWS * len(search.head)])
    if n_known < 2 or value_rank(index, positions[0]) == value_rank(index, positions[n_known - 1]):
        return
    known, below_first = scan.vectors[0], scan.vectors[BELOW_FIRST]
    above_first, above_end = scan.vectors[ABOVE_FIRST], scan.vectors[ABOVE_END]
    add_rows(counter, known, scan.counts, rows[n_known:n_listed], True)
    subtract(below_first, known, known)
    first = depth = 0
    stack[0].end, stack[0].sides = n_known, 0b11
    # Invariant: the thresholds within `rows[:first]` are done, and the interval has those after each of
    # `rows[first:end]`. `below_first` counts `rows[:first]`, and `scan.vectors[d]` counts `rows[:stack[d].end]`.
    while not stopped(scan.flag):
        below_end, end, sides = scan.vectors[depth], stack[depth].end, stack[depth].sides
        lowest = value_rank(index, positions[first])
        if lowest < value_rank(index, positions[min(end, n_known - 1)]):  # else all values are equal: no threshold
            is_single = lowest == value_rank(index, positions[end - 1])  # the only threshold is at the end
            subtract(above_end, known, below_end)
            subtract(above_first, known, below_end if is_single else below_first)
            for above in range(2):
                inner = above_end if above else below_end if is_single else below_first
                outer = above_first if above else below_end
                key = key_of(span.column, positions[end - 1 if is_single else first], above)
                if sides >> above & 1 and not _may_improve(search, scan, inner, outer, key):
                    sides ^= 1 << above
                if sides >> above & 1 and is_single:
                    _try_condition(search, scan, outer, key, np.int64(positions[end]))
            if sides and not is_single:  # go on with the left half
                middle = (first + end) // 2
                from_end = first <= zeros < middle  # one entry stands for all zeros, so count the half without it
                half = rows[middle:end] if from_end else rows[first:middle]
                add_rows(counter, scan.vectors[depth + 1], below_end if from_end else below_first, half, from_end)
                stack[depth].sides = stack[depth + 1].sides = sides
                depth += 1
                stack[depth].end = middle
                continue
        if depth == 0:
            return
        add_rows(counter, below_first, below_end, rows[:0], False)  # a vectorised copy
        first, depth = end, depth - 1


@kernel_inline
def _list_rows(index: Index, scan: Scan, coverage: CoveredRows, span: np.record, covered: int) -> tuple[int, int, int]:
    """List a column's covered rows by value, with one entry for all zeros, and the missing ones last.

    Returns the entry of the zeros (or -1), the number of entries with a known value, and the number of all.
    """
    rows, positions = scan.listed[ROW], scan.listed[POSITION]
    zeros, count, n_known = -1, np.uint64(0), np.uint64(0)
    for w in range(span.first, span.end):
        word, first = coverage.positions[w], w * 64
        if w == span.zeros and size(coverage.positions[span.first : span.end]) < covered:
            zeros, word = np.int64(count), ONE
        if popcount(word) > 32:  # a loop of fixed length is quicker for a well-filled word
            for bit in range(np.uint64(0), np.uint64(64)):
                position = np.uint64(first) + bit
                rows[count], positions[count] = index.sorted_rows[position], position
                count += word >> bit & ONE
            word = np.uint64(0)
        while word:
            position = np.uint64(first + lowest_bit(word))
            rows[count], positions[count] = index.sorted_rows[position], position
            count, word = count + ONE, word & word - ONE
        n_known = count if w < span.missing else n_known
    return zeros, np.int64(n_known), np.int64(count)


@kernel_inline
def _may_improve(search: HeadSearch, scan: Scan, inner: np.ndarray, outer: np.ndarray, key: int) -> bool:
    """Whether a condition with at least this key, and rows between `inner` and `outer`, may enter `scan.best`."""
    heuristic, labels, worst = search.heuristic, len(search.head), scan.best[-1]
    covered, rows, max_bias = outer[ROWS * labels], search.totals[ROWS * labels], bias(heuristic, labels)
    if covered < scan.min_coverage:
        return False
    to_beat = max(worst.value, scan.shared_min[0])
    if heuristic.independent:
        value, tp = independent_bound(heuristic, inner, outer, search.totals, labels, to_beat / max_bias)
    else:
        target = to_beat - SLACK if joins_ties(heuristic) and heuristic.averaging != Averaging.EXAMPLE else 0.0
        value, tp = dependent_bound(heuristic, inner, outer, search.totals, labels, target)
    if heuristic.averaging == Averaging.EXAMPLE and value > 0:  # concave in a row's TP: best if spread evenly
        value = covered * row_value(heuristic, value * rows / covered, 1.0) / rows
    elif heuristic.averaging == Averaging.SUBSET and heuristic.independent and tp:
        covered_matches, uncovered_matches = exact_matches(search, inner, outer)
        value = (covered_matches + uncovered_matches) / rows
    value *= max_bias
    loses_ties = tp < worst.tp + (key > worst.key)
    if value < to_beat - SLACK or (loses_ties and compare(heuristic, value, worst.value) <= 0):
        return False
    if heuristic.method == Method.BRANCH_AND_BOUND and inner[ROWS * labels] < covered:
        find_head_at(scan.head_search, (search, outer, scan.min_value))  # by example, more rows never score lower
        return compare(heuristic, search.result[0].value, scan.min_value) >= 0
    return True


@kernel_inner
def _try_condition(search: HeadSearch, scan: Scan, counts: np.ndarray, key: int, location: int) -> None:
    """Search the best head for a condition, and insert it into `scan.best` if it belongs there."""
    find_head_at(scan.head_search, (search, counts, scan.min_value))
    best, value, tp = scan.best, search.result[0].value, search.result[0].tp
    place = len(best) - 1  # the entry to replace: that of the same column, or else the worst
    for i in range(len(best)):
        place = i if best[i].key >> COLUMN_SHIFT == key >> COLUMN_SHIFT else place
    if tp == 0 or not beats(search.heuristic, value, tp, key, best[place]):
        return
    while place and beats(search.heuristic, value, tp, key, best[place - 1]):
        best[place] = best[place - 1]
        place -= 1
    entry = best[place]
    entry.value, entry.tp, entry.key, entry.location = value, tp, key, location
    scan.shared_min[0] = max(scan.shared_min[0], best[-1].value)


@kernel_inline
def beats(heuristic: Heuristic, value: float, tp: int, key: int, other: np.record) -> bool:
    """A higher value wins, then more TP, then the lower key."""
    order = compare(heuristic, value, other.value)
    return order > 0 or (order == 0 and (tp > other.tp or (tp == other.tp and key < other.key)))
