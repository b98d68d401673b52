"""One step of growing a rule: the best further conditions, each with its own best head.

The cuts of a ranked column are bisected. The counts at the two ends of a stretch bound every cut inside it, so most
stretches are dropped whole, and a head is searched only for a cut that may beat the best so far.
"""

from typing import NamedTuple

import numpy as np

from mlrule_gui.engine.jit import kernel_inline, kernel_inner, kernel_lean, lowest_bit, popcount, stopped
from mlrule_gui.engine.seco.bitsets import ALL, ONE, has, members, shared, size
from mlrule_gui.engine.seco.body_search.coverage import Plane, move
from mlrule_gui.engine.seco.body_search.index import COLUMN_SHIFT, NO_KEY, Index, key_of, level
from mlrule_gui.engine.seco.body_search.upper_bounds import dependent_ceiling, independent_ceiling
from mlrule_gui.engine.seco.head_search.best_head import BRANCH_AND_BOUND, DECOMPOSE, SAME_ROWS, find_head
from mlrule_gui.engine.seco.head_search.decomposition import vector_counts
from mlrule_gui.engine.seco.head_search.state import Search
from mlrule_gui.engine.seco.scoring.counts import Cells, add_rows, subtract
from mlrule_gui.engine.seco.scoring.heuristic import Goal
from mlrule_gui.engine.seco.scoring.values import BY_ROW, WHOLE_ROW, bias, compare, row_value

FOUND = np.dtype([("value", "f8"), ("tp", "i8"), ("key", "i8"), ("link", "i8")])
DEPTH = 34  # of the bisection
SLACK = 1e-12  # a ceiling may be off by this much
BOTH_SIDES = 0b11  # of a cut: bit 0 is `<=`, bit 1 is `>`


class Scan(NamedTuple):
    """The body that is being refined, and room to work in."""

    counts: np.ndarray  # of the rows that it covers
    least_rows: int
    found: np.ndarray  # of FOUND: the best conditions, at most one per column. It starts as copies of what to beat.
    floor: float  # the value to beat at the start
    bar: np.ndarray  # one value, shared by all threads: some thread has filled its `found` with no less
    label_rows: np.ndarray  # labels × 2 × words: the rows on which each label was set to each value
    label_tests: np.ndarray  # those to try, as 2 × label + value
    flag: np.ndarray
    lists: np.ndarray  # scratch: rows, and their positions
    vectors: np.ndarray  # scratch: DEPTH + 3 count vectors
    stack: np.ndarray  # scratch: DEPTH × 2


@kernel_lean
def scan_conditions(
    goal: Goal, index: Index, cells: Cells, search: Search, scan: Scan, plane: Plane, base: Plane, rows: np.ndarray
) -> None:
    """Fill `scan.found` for the body that covers `rows`. `base` holds all the rows in training."""
    move(index, plane, rows, base, scan.flag)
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


@kernel_inline
def _try_split(
    goal: Goal, cells: Cells, search: Search, scan: Scan, count: int, own: int, rest: int, link: int
) -> None:
    """Try the condition that selects the listed rows, and the one that selects the others."""
    inside, outside = scan.vectors[0], scan.vectors[1]
    add_rows(cells, outside, scan.counts, scan.lists[0, :count], True)
    subtract(inside, scan.counts, outside)
    for counts, key in ((inside, own), (outside, rest)):
        if key != NO_KEY and _promising(goal, search, scan, counts, counts, key):
            _try(goal, search, scan, counts, key, link)


@kernel_inline
def _try_cuts(
    goal: Goal, index: Index, cells: Cells, search: Search, scan: Scan, plane: Plane, span: np.ndarray
) -> None:
    rows, positions = scan.lists[0], scan.lists[1]
    zeros, present, listed = _list_rows(index, scan, plane, span, scan.counts[3 * len(search.head)])
    if present < 2 or level(index, positions[0]) == level(index, positions[present - 1]):
        return
    known, low, rest_low, rest_high = scan.vectors[0], scan.vectors[-3], scan.vectors[-2], scan.vectors[-1]
    add_rows(cells, known, scan.counts, rows[present:listed], True)
    subtract(low, known, known)
    # In hand are the cuts after each entry from `first` to the `end` on top of the stack.
    # `low` and `high` count the entries before those two.
    first, depth, stack = 0, 0, scan.stack
    stack[0, 0], stack[0, 1] = present, BOTH_SIDES
    while not stopped(scan.flag):
        high, end, sides = scan.vectors[depth], stack[depth, 0], stack[depth, 1]
        lowest = level(index, positions[first])
        if lowest < level(index, positions[min(end, present - 1)]):
            is_one_cut = lowest == level(index, positions[end - 1])
            subtract(rest_high, known, high)
            subtract(rest_low, known, high if is_one_cut else low)
            for above in range(2):
                least, most = (rest_high, rest_low) if above else (high if is_one_cut else low, high)
                key = key_of(span[0], positions[end - 1 if is_one_cut else first], above)
                if sides >> above & 1 and not _promising(goal, search, scan, least, most, key):
                    sides ^= 1 << above
                if sides >> above & 1 and is_one_cut:
                    _try(goal, search, scan, most, key, np.int64(positions[end]))
            if sides and not is_one_cut:
                middle, counts = (first + end) // 2, scan.vectors[depth + 1]
                from_high = first <= zeros < middle  # one entry stands for all zeros, so count around it
                listed_half = rows[middle:end] if from_high else rows[first:middle]
                add_rows(cells, counts, high if from_high else low, listed_half, from_high)
                stack[depth, 1] = stack[depth + 1, 1] = sides
                depth += 1
                stack[depth, 0] = middle
                continue
        if depth == 0:
            return
        add_rows(cells, low, high, rows[:0], False)  # a copy
        first, depth = end, depth - 1


@kernel_inline
def _list_rows(index: Index, scan: Scan, plane: Plane, span: np.ndarray, covered: int) -> tuple[int, int, int]:
    """List a column's covered rows by value, with one entry for all zeros, and the missing ones last.

    Returns the entry of the zeros, and where the known values and all entries end.
    """
    rows, positions = scan.lists[0], scan.lists[1]
    zeros, count, present = -1, np.uint64(0), np.uint64(0)
    for w in range(span[1], span[4]):
        word, first = plane.ranks[w], w * 64
        if w == span[2] and size(plane.ranks[span[1] : span[4]]) < covered:
            zeros, word = np.int64(count), ONE
        if popcount(word) > 32:  # a loop of fixed length is quicker for a well-filled word
            for bit in range(np.uint64(0), np.uint64(64)):
                position = np.uint64(first) + bit
                rows[count], positions[count] = index.rank_rows[position], position
                count += word >> bit & ONE
            word = np.uint64(0)
        while word:
            position = np.uint64(first + lowest_bit(word))
            rows[count], positions[count] = index.rank_rows[position], position
            count, word = count + ONE, word & word - ONE
        present = count if w < span[3] else present
    return zeros, np.int64(present), np.int64(count)


@kernel_inline
def _promising(goal: Goal, search: Search, scan: Scan, least: np.ndarray, most: np.ndarray, key: int) -> bool:
    """Whether a cover between `least` and `most`, with this key or a higher one, may get into `scan.found`."""
    labels, weakest = len(search.head), scan.found[-1]
    covered, rows, most_bias = most[3 * labels], search.totals[3 * labels], bias(goal, labels)
    if covered < scan.least_rows:
        return False
    bar = max(weakest.value, scan.bar[0])
    if goal.independent:
        value, tp = independent_ceiling(goal, least, most, search.totals, labels, bar / most_bias)
    else:
        joins_ties = goal.method in (DECOMPOSE, SAME_ROWS) and goal.tolerance == 0 and goal.bias == 1
        price = bar - SLACK if joins_ties and goal.pooling != BY_ROW else 0.0
        value, tp = dependent_ceiling(goal, least, most, search.totals, labels, price)
    if goal.pooling == BY_ROW and value > 0:  # concave in a row's hits, so they are worth most when spread evenly
        value = covered * row_value(goal, value * rows / covered, 1.0) / rows
    elif goal.pooling == WHOLE_ROW and goal.independent and tp:
        commonest, spared = vector_counts(goal, search, least, most)
        value = (commonest + spared) / rows
    value *= most_bias
    loses_ties = tp < weakest.tp + (key > weakest.key)
    if value < bar - SLACK or (loses_ties and compare(goal, value, weakest.value) <= 0):
        return False
    if goal.method == BRANCH_AND_BOUND and least[3 * labels] < covered:  # by row, more rows never score less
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
    scan.bar[0] = max(scan.bar[0], found[-1].value)


@kernel_inline
def beats(goal: Goal, value: float, tp: int, key: int, other: np.record) -> bool:
    """A higher value wins, then more TP, then the lower key."""
    order = compare(goal, value, other.value)
    return order > 0 or (order == 0 and (tp > other.tp or (tp == other.tp and key < other.key)))
