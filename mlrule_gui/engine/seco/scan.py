"""One step of growing a rule: the best further conditions, each with its own best head.

The cuts of a ranked column are bisected. The counts at the two ends of a stretch bound every cut inside it, so most
stretches are dropped whole, and a head is searched only for a cut that may beat the best so far.
"""

from typing import NamedTuple

import numpy as np

from mlrule_gui.engine.jit import kernel_inline, kernel_inner, kernel_lean, stopped
from mlrule_gui.engine.seco.bitsets import ALL, copy, fill, has, members, shared, size
from mlrule_gui.engine.seco.counts import Cells, add_rows
from mlrule_gui.engine.seco.goal import Goal
from mlrule_gui.engine.seco.heads import BRANCH_AND_BOUND, DECOMPOSE, find_head
from mlrule_gui.engine.seco.index import COLUMN_SHIFT, NO_KEY, Index, key_of
from mlrule_gui.engine.seco.joining import vector_counts
from mlrule_gui.engine.seco.planes import Plane, move
from mlrule_gui.engine.seco.record import Search
from mlrule_gui.engine.seco.scoring import BY_ROW, WHOLE_ROW, bias, ceiling, compare

FOUND = np.dtype([("value", "f8"), ("tp", "i8"), ("key", "i8"), ("link", "i8")])
DEPTH = 34  # of the bisection
SLACK = 1e-12  # a ceiling may be off by this much
AT_MOST, ABOVE = 1, 2  # the sides of a cut, as bits


class Scan(NamedTuple):
    """The body that is being refined, and room to work in."""

    counts: np.ndarray  # of the rows that it covers
    least_rows: int
    found: np.ndarray  # of FOUND: the best conditions, at most one per column. It starts as copies of what to beat.
    floor: float  # the value to beat at the start
    label_rows: np.ndarray  # labels × 2 × words: the rows on which each label was set to each value
    label_tests: np.ndarray  # those to try, as 2 × label + value
    flag: np.ndarray
    lists: np.ndarray  # scratch: rows, their positions, and where each distinct value starts
    vectors: np.ndarray  # scratch: DEPTH + 4 count vectors
    stack: np.ndarray  # scratch: DEPTH × 2
    sums: np.ndarray  # scratch for `add_rows`


@kernel_lean
def scan_conditions(
    goal: Goal, index: Index, cells: Cells, search: Search, scan: Scan, plane: Plane, base: Plane, rows: np.ndarray
) -> None:
    """Fill `scan.found` for the body that covers `rows`. `base` holds all the rows in training."""
    move(index, plane, rows, base)
    listed, covered = scan.lists[0], scan.counts[3 * len(search.head)]
    for slot in range(len(plane.slots)):
        if 0 < plane.slots[slot] < covered and not stopped(scan.flag):
            count = 0
            for row in index.slot_rows.items[index.slot_rows.starts[slot] : index.slot_rows.starts[slot + 1]]:
                listed[np.uint64(count)] = row
                count += has(rows, row)
            _try_split(goal, cells, search, scan, count, index.slot_keys[slot, 0], index.slot_keys[slot, 1], ~slot)
    for span in index.spans:
        if not stopped(scan.flag):
            _try_cuts(goal, index, cells, search, scan, plane, span)
    for test in scan.label_tests:
        selected, key = scan.label_rows[test >> 1, test & 1], key_of(index.features + (test >> 1), test & 1, 0)
        inside = shared(rows, selected)
        if 0 < inside < covered and not stopped(scan.flag):
            flip, count = 2 * inside > covered, 0  # list the smaller side
            for w in range(len(rows)):
                count = members(rows[w] & (selected[w] ^ ALL if flip else selected[w]), w * 64, listed, count)
            _try_split(goal, cells, search, scan, count, NO_KEY if flip else key, key if flip else NO_KEY, -1)


@kernel_inner
def _try_split(
    goal: Goal, cells: Cells, search: Search, scan: Scan, count: int, own: int, rest: int, link: int
) -> None:
    """Try the condition that selects the listed rows, and the one that selects the others."""
    inside, outside = scan.vectors[0], scan.vectors[1]
    fill(inside, 0)
    add_rows(cells, scan.lists[0, :count], np.int64(1), inside, scan.sums)
    _subtract(outside, scan.counts, inside)
    for counts, key in ((inside, own), (outside, rest)):
        if key != NO_KEY and _promising(goal, search, scan, counts, counts):
            _try(goal, search, scan, counts, key, link)


@kernel_inner
def _try_cuts(
    goal: Goal, index: Index, cells: Cells, search: Search, scan: Scan, plane: Plane, span: np.ndarray
) -> None:
    rows, positions, starts = scan.lists[0], scan.lists[1], scan.lists[2]
    groups, zeros, present, listed = _list_values(index, scan, plane, span, scan.counts[3 * len(search.head)])
    if groups < 2:
        return
    known, low, rest_low, rest_high = scan.vectors[DEPTH], scan.vectors[DEPTH + 1], scan.vectors[-2], scan.vectors[-1]
    copy(known, scan.counts)
    add_rows(cells, rows[present:listed], np.int64(-1), known, scan.sums)
    fill(low, 0)
    copy(scan.vectors[0], known)
    # The stretch in hand runs from group `first` to the end on top of the stack; `low` and `high` count up to there.
    first, depth, stack = 0, 0, scan.stack
    stack[0, 0], stack[0, 1] = groups, AT_MOST | ABOVE
    while not stopped(scan.flag):
        high, end, sides = scan.vectors[depth], stack[depth, 0], stack[depth, 1]
        _subtract(rest_high, known, high)
        if end - first > 1:
            _subtract(rest_low, known, low)
            if sides & AT_MOST and not _promising(goal, search, scan, low, high):
                sides ^= AT_MOST
            if sides & ABOVE and not _promising(goal, search, scan, rest_high, rest_low):
                sides ^= ABOVE
            if sides:
                middle, counts = (first + end) // 2, scan.vectors[depth + 1]
                if first <= zeros < middle:  # the zeros are not listed, so count from the other end
                    copy(counts, high)
                    add_rows(cells, rows[starts[middle] : starts[end]], np.int64(-1), counts, scan.sums)
                else:
                    copy(counts, low)
                    add_rows(cells, rows[starts[first] : starts[middle]], np.int64(1), counts, scan.sums)
                stack[depth, 1] = stack[depth + 1, 1] = sides
                depth += 1
                stack[depth, 0] = middle
                continue
        elif end < groups:  # a single cut; a dropped stretch takes the cut at its end with it
            for above in range(2):
                counts = rest_high if above else high
                if sides >> above & 1 and _promising(goal, search, scan, counts, counts):
                    key = key_of(span[0], positions[starts[end] - 1], above)
                    _try(goal, search, scan, counts, key, np.int64(positions[starts[end]]))
        if depth == 0:
            return
        copy(low, high)
        first, depth = end, depth - 1


@kernel_inline
def _list_values(index: Index, scan: Scan, plane: Plane, span: np.ndarray, covered: int) -> tuple[int, int, int, int]:
    """List a column's covered rows by value, with one entry for all zeros, and the missing ones last.

    Returns the number of distinct values, which of them is the zero, and where the known and all entries end.
    """
    rows, positions, starts = scan.lists[0], scan.lists[1], scan.lists[2]
    count = present = 0
    zero_entry = -1
    for w in range(span[1], span[4]):
        if w == span[2]:
            stored = size(plane.ranks[span[1] : span[4]])
            if stored < covered:
                zero_entry, positions[count] = count, w * 64
                count += 1
        count = members(plane.ranks[w], w * 64, positions, count)
        present = count if w < span[3] else present
    for i in range(count):
        rows[i] = index.rank_rows[positions[i]]
    groups, zeros, previous = 0, -1, np.nan
    for i in range(present):
        value = index.rank_values[positions[i]]
        starts[np.uint64(groups)] = i
        zeros = groups if i == zero_entry else zeros
        groups += value != previous
        previous = value
    starts[groups] = present
    return groups, zeros, present, count


@kernel_inline
def _subtract(result: np.ndarray, whole: np.ndarray, part: np.ndarray) -> None:
    for lane in range(len(result)):
        result[lane] = whole[lane] - part[lane]


@kernel_inline
def _promising(goal: Goal, search: Search, scan: Scan, least: np.ndarray, most: np.ndarray) -> bool:
    """Whether a cover that holds `least` and lies within `most` may get into `scan.found`."""
    labels, weakest = len(search.head), scan.found[-1]
    if most[3 * labels] < scan.least_rows:
        return False
    joins_ties_only = goal.method == DECOMPOSE and goal.tolerance == 0 and goal.bias == 1 and goal.pooling < BY_ROW
    value, tp = ceiling(goal, least, most, search.totals, labels, weakest.value - SLACK if joins_ties_only else 0.0)
    if goal.pooling == WHOLE_ROW and goal.independent and value >= 0:
        commonest, spared = vector_counts(goal, search, least, most)
        value = (commonest + spared) / search.totals[3 * labels]
    value *= bias(goal, labels)
    if value < max(weakest.value - SLACK, 0.0) or (compare(goal, value, weakest.value) <= 0 and tp < weakest.tp):
        return False
    if goal.method == BRANCH_AND_BOUND and least[3 * labels] < most[3 * labels]:  # by row, more rows never score less
        find_head(goal, search, most, scan.floor)
        return compare(goal, search.status[0].value, scan.floor) >= 0
    return True


@kernel_inner
def _try(goal: Goal, search: Search, scan: Scan, counts: np.ndarray, key: int, link: int) -> None:
    """Search the best head for a condition, and enter it in `scan.found` if it earns a place."""
    find_head(goal, search, counts, scan.floor)
    found, value, tp = scan.found, search.status[0].value, search.status[0].tp
    place = len(found) - 1
    for i in range(len(found)):
        place = i if found[i].key >> COLUMN_SHIFT == key >> COLUMN_SHIFT else place
    if tp == 0 or not beats(goal, value, tp, key, found[place]):
        return
    while place and beats(goal, value, tp, key, found[place - 1]):
        found[place] = found[place - 1]
        place -= 1
    entry = found[place]
    entry.value, entry.tp, entry.key, entry.link = value, tp, key, link


@kernel_inline
def beats(goal: Goal, value: float, tp: int, key: int, other: np.record) -> bool:
    """A higher value wins, then more TP, then the lower key."""
    order = compare(goal, value, other.value)
    return order > 0 or (order == 0 and (tp > other.tp or (tp == other.tp and key < other.key)))
