"""One step of growing a rule whose head is fixed: the best further condition.

With one literal, a cover matches the leader exactly if `gain × right rows − cost × wrong rows` is high
enough. That screens slots in bulk, and a ranked column 64 rows at a time. The screen rounds in the cover's favour,
and what passes it is scored exactly.
"""

from typing import NamedTuple

import numpy as np

from mlrule_gui.engine.jit import kernel_inline, lowest_bit, popcount
from mlrule_gui.engine.seco.bitsets import ALL, ONE, fill
from mlrule_gui.engine.seco.body_search.coverage import Plane
from mlrule_gui.engine.seco.body_search.index import NO_GAP, NO_KEY, Index, key_of, level
from mlrule_gui.engine.seco.body_search.scan import beats
from mlrule_gui.engine.seco.scoring.heuristic import Goal
from mlrule_gui.engine.seco.scoring.values import ratio, terms
from mlrule_gui.engine.seco.simd import BLOCK, extremes, padded

SCALE = 1 << 24  # for ranked columns: 64 rows then fit in 32 bits


class Task(NamedTuple):
    """A literal, and the body grown for it so far."""

    goal: Goal
    least_rows: int
    says_zero: bool
    positives: int  # all the rows that the literal is right on
    rows: int
    right: int  # those that the body covers
    covered: int


@kernel_inline
def value_of(task: Task, right: int, covered: int) -> float:
    wrong = covered - right
    fn, tn = task.positives - right, task.rows - task.positives - wrong
    return ratio(*terms(task.goal, right, wrong, fn, tn, task.rows))


@kernel_inline
def _screen(task: Task, value: float, scale: int) -> tuple[int, int, int]:
    """The gain of a right row, the cost of a wrong one, and the score that a cover needs to reach `value`.

    Gain and cost add up to about `scale`.
    """
    goal = task.goal
    gain, cost = (1 - value) * goal.tp + value * goal.fn, (1 - value) * goal.tn + value * goal.fp
    need = value * goal.fn * task.positives - (1 - value) * goal.tn * (task.rows - task.positives)
    unit = scale / (gain + cost)
    return int(gain * unit) + 1, int(cost * unit), int(need * unit) - 2


@kernel_inline
def _try(task: Task, found: np.record, right: int, covered: int, key: int, link: int) -> None:
    if key != NO_KEY and right > 0 and task.least_rows <= covered:
        value = value_of(task, right, covered)
        if beats(task.goal, value, right, key, found):
            found.value, found.tp, found.key, found.link = value, right, key, link


@kernel_inline
def scan_slots(task: Task, index: Index, covered: Plane, ones: Plane, found: np.record) -> None:
    """Slots are in key order, so one that has the counts of the best so far cannot win. That drops most ties."""
    scale, flip = (1 << 30) // task.rows, np.int32(task.says_zero)  # every score fits in 32 bits
    gain, cost, need = _screen(task, found.value, scale)
    leader_size = leader_right = np.int32(0)
    for first in range(0, len(covered.slots), BLOCK):
        sizes, with_one = covered.slots[first:], ones.slots[first:]
        step, drop, least = np.int32(gain + cost), np.int32(cost), np.int32(need)
        most = np.int32(gain * task.right - cost * (task.covered - task.right) - need)  # for the other rows to pass
        passed = np.uint32(0)
        for i in range(BLOCK):
            right = np.int32(sizes[i] - with_one[i]) if flip else with_one[i]
            score = np.int32(step * right - drop * sizes[i])
            passes = ((score >= least) & (right > 0)) | ((score <= most) & (sizes[i] > right))
            is_new = (sizes[i] != leader_size) | (right != leader_right)
            passed = np.uint32(passed | np.uint32(passes & is_new) << np.uint32(i))
        if passed:
            waiting = np.uint64(passed)
            while waiting:
                i = lowest_bit(waiting)
                waiting &= waiting - ONE
                right, slot = np.int32(sizes[i] - with_one[i]) if flip else with_one[i], first + i
                own, rest = index.slot_keys[slot, 0], index.slot_keys[slot, 1]
                _try(task, found, right, sizes[i], own, ~slot)
                _try(task, found, task.right - right, task.covered - sizes[i], rest, ~slot)
                if found.link == ~slot and own != NO_KEY and rest != NO_KEY:
                    leader_size, leader_right = sizes[i], right
            gain, cost, need = _screen(task, found.value, scale)


class LabelTests(NamedTuple):
    """The label conditions to try, laid out so that one word of rows is counted for all of them at once."""

    tests: np.ndarray  # 2 × label + value
    words: np.ndarray  # words × tests
    counts: np.ndarray  # scratch, 2 × tests

    @classmethod
    def of(cls, label_rows: np.ndarray, tests: np.ndarray) -> "LabelTests":
        words = np.zeros((label_rows.shape[2], padded(len(tests))), dtype=np.uint64)
        words[:, : len(tests)] = label_rows.reshape(-1, len(words)).take(tests, axis=0).T
        return cls(tests, words, np.empty((2, words.shape[1]), dtype=np.int64))


@kernel_inline
def scan_labels(task: Task, features: int, labels: LabelTests, covered: Plane, ones: Plane, found: np.record) -> None:
    sizes, with_one = labels.counts[0], labels.counts[1]
    _count_tests(labels.words, ones.rows, with_one)
    most = 0
    for i in range(len(with_one)):
        most = max(most, with_one[i])
    if task.says_zero or value_of(task, most, most) >= found.value:
        _count_tests(labels.words, covered.rows, sizes)
        gain, cost, need = _screen(task, found.value, SCALE)
        for i in range(len(labels.tests)):
            right, test = sizes[i] - with_one[i] if task.says_zero else with_one[i], labels.tests[i]
            if gain * right - cost * (sizes[i] - right) >= need:
                _try(task, found, right, sizes[i], key_of(features + (test >> 1), test & 1, 0), -1)


@kernel_inline
def _count_tests(words: np.ndarray, rows: np.ndarray, counts: np.ndarray) -> None:
    fill(counts, 0)
    for w in range(len(rows)):
        word, selected = rows[w], words[w]
        if word:
            for i in range(len(counts)):
                counts[i] += popcount(selected[i] & word)


class Counted(NamedTuple):
    """Some covered rows, and the right ones among them."""

    rows: int
    right: int


@kernel_inline
def _counted(task: Task, covered: Plane, ones: Plane, first: int, end: int) -> Counted:
    """In some words."""
    rows = with_one = 0
    w = np.uint64(first)
    while w < np.uint64(end):
        rows, with_one, w = rows + popcount(covered.ranks[w]), with_one + popcount(ones.ranks[w]), w + ONE
    return Counted(rows, rows - with_one if task.says_zero else with_one)


@kernel_inline
def _score(counted: Counted, gain: int, cost: int) -> int:
    return gain * counted.right - cost * (counted.rows - counted.right)


@kernel_inline
def scan_ranks(task: Task, index: Index, covered: Plane, ones: Plane, found: np.record) -> None:
    flip = ALL if task.says_zero else np.uint64(0)
    gain, cost, need = _screen(task, found.value, SCALE)
    for s in range(len(index.spans)):
        first, gap, end, last = index.spans[s, 1], index.spans[s, 2], index.spans[s, 3], index.spans[s, 4]
        missing, zeros = _counted(task, covered, ones, end, last), Counted(0, 0)
        known = Counted(task.covered - missing.rows, task.right - missing.right)
        if gap != NO_GAP:
            stored = _counted(task, covered, ones, first, end)
            zeros = Counted(known.rows - stored.rows, known.right - stored.right)
        # A leading part passes from a score of `need` up, and the rest passes if that score is at most `spare`.
        score, spare, count, right = 0, _score(known, gain, cost) - need, 0, 0
        for w in range(np.uint64(first), np.uint64(end)):
            rows, is_gap = covered.ranks[w], np.int64(w) == gap
            right_rows = ones.ranks[w] ^ rows & flip
            more, more_right = zeros if is_gap else Counted(popcount(rows), popcount(right_rows))
            up, down = gain * more_right, cost * (more - more_right)
            if ((score + up >= need) | (score - down <= spare)) & (more > 0):
                high, low = (
                    (up - down, up - down) if is_gap else extremes(rows, right_rows, gain, cost, known.rows - count)
                )
                if score + high >= need or score + low <= spare:
                    before = Counted(count, right)
                    _try_word(task, index, covered.ranks, s, np.int64(w), right_rows, before, known, zeros, found)
                    gain, cost, need = _screen(task, found.value, SCALE)
                    score, spare = _score(before, gain, cost), _score(known, gain, cost) - need
                    up, down = gain * more_right, cost * (more - more_right)
            score, count, right = score + up - down, count + more, right + more_right


@kernel_inline
def _try_word(
    task: Task,
    index: Index,
    bits: np.ndarray,
    s: int,
    w: int,
    right_rows: np.uint64,
    before: Counted,
    known: Counted,
    zeros: Counted,
    found: np.record,
) -> None:
    """Try the cuts after each covered row of word `w`, in span `s`."""
    gain, cost, need = _screen(task, found.value, SCALE)
    column, gap, spare = index.spans[s, 0], index.spans[s, 2], _score(known, gain, cost) - need
    (count, right), rows = before, bits[w]
    if w == gap:
        count, right, rows, right_rows = count + zeros.rows - 1, right + zeros.right, ONE, np.uint64(0)
    while rows:
        bit = lowest_bit(rows)
        rows &= rows - ONE
        count, right = count + 1, right + np.int64(right_rows >> np.uint64(bit) & ONE)
        score = _score(Counted(count, right), gain, cost)
        if (score >= need or score <= spare) and count < known.rows:
            following, word = w, rows
            while not word:
                following += 1
                word = np.uint64(zeros.rows > 0) if following == gap else bits[following]
            position, link = w * 64 + bit, following * 64 + lowest_bit(word)
            if level(index, position) < level(index, link):
                if score >= need:
                    _try(task, found, right, count, key_of(column, position, 0), link)
                if score <= spare:
                    _try(task, found, known.right - right, known.rows - count, key_of(column, position, 1), link)
