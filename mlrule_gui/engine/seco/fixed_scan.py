"""One step of growing a rule whose head is fixed: the best further condition.

With one literal, "this cover reaches the best value so far" is "gain × right rows − cost × wrong rows reaches a
constant". That screens slots in bulk, and a ranked column 64 rows at a time. The screen rounds in the cover's favour,
and what passes it is scored exactly.
"""

from typing import NamedTuple

import numpy as np

from mlrule_gui.engine.jit import kernel_inline, kernel_inner, lowest_bit, popcount
from mlrule_gui.engine.seco.bitsets import ALL, ONE, fill, size
from mlrule_gui.engine.seco.blocks import BLOCK, padded
from mlrule_gui.engine.seco.goal import Goal
from mlrule_gui.engine.seco.index import NO_GAP, NO_KEY, Index, key_of, level
from mlrule_gui.engine.seco.planes import Plane
from mlrule_gui.engine.seco.scan import beats
from mlrule_gui.engine.seco.scoring import ratio, terms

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


@kernel_inner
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
        words[:, : len(tests)] = label_rows[tests >> 1, tests & 1].T
        return cls(tests, words, np.empty((2, words.shape[1]), dtype=np.int64))


@kernel_inner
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


@kernel_inline
def _extremes(rows: np.uint64, right: np.uint64, gain: int, cost: int) -> tuple[int, int]:
    """The highest and the lowest score of the leading parts of a word."""
    high, low, step, drop = np.int32(0), np.int32(0), np.int32(gain + cost), np.int32(cost)
    for bit in range(64):
        shift = np.uint64(bit)
        score = np.int32(step * popcount(right << shift) - drop * popcount(rows << shift))
        high, low = max(high, score), min(low, score)
    return high, low


@kernel_inner
def scan_ranks(task: Task, index: Index, covered: Plane, ones: Plane, found: np.record) -> None:
    flip = ALL if task.says_zero else np.uint64(0)
    gain, cost, need = _screen(task, found.value, SCALE)
    spans, all_bits, one_bits = index.spans, covered.ranks, ones.ranks
    for s in range(len(spans)):
        first, gap, end, last = spans[s, 1], spans[s, 2], spans[s, 3], spans[s, 4]
        known, known_right = task.covered, task.right
        for w in range(end, last):
            known -= popcount(all_bits[w])
            known_right -= popcount(one_bits[w] ^ all_bits[w] & flip)
        zeros = zeros_right = 0
        if gap != NO_GAP:
            stored, with_one = size(all_bits[first:end]), size(one_bits[first:end])
            zeros, zeros_right = known - stored, known_right - (stored - with_one if task.says_zero else with_one)
        whole = gain * known_right - cost * (known - known_right)
        count = right = 0
        for w in range(np.uint64(first), np.uint64(end)):
            rows = all_bits[w]
            right_rows = one_bits[w] ^ rows & flip
            more, more_right = (zeros, zeros_right) if w == gap else (popcount(rows), popcount(right_rows))
            score = gain * right - cost * (count - right)
            if score + gain * more_right >= need or whole - score + cost * (more - more_right) >= need:
                high, low = _extremes(rows, right_rows, gain, cost)
                if more and (w == gap or score + high >= need or whole - score - low >= need):
                    cut = Cut(count, right, known, known_right, zeros, zeros_right)
                    _try_word(task, index, all_bits, spans[s], np.int64(w), right_rows, cut, found)
                    gain, cost, need = _screen(task, found.value, SCALE)
                    whole = gain * known_right - cost * (known - known_right)
            count, right = count + more, right + more_right


class Cut(NamedTuple):
    """A column's covered rows, and the right ones among them: before a word, with a value at all, and at zero."""

    before: int
    before_right: int
    known: int
    known_right: int
    zeros: int
    zeros_right: int


@kernel_inner
def _try_word(
    task: Task,
    index: Index,
    bits: np.ndarray,
    span: np.ndarray,
    w: int,
    right_rows: np.uint64,
    cut: Cut,
    found: np.record,
) -> None:
    """Try the cuts after each covered row of a word."""
    gain, cost, need = _screen(task, found.value, SCALE)
    whole = gain * cut.known_right - cost * (cut.known - cut.known_right)
    count, right, rows = cut.before, cut.before_right, bits[w]
    if w == span[2]:
        count, right, rows, right_rows = count + cut.zeros - 1, right + cut.zeros_right, ONE, np.uint64(0)
    while rows:
        bit = lowest_bit(rows)
        rows &= rows - ONE
        count, right = count + 1, right + np.int64(right_rows >> np.uint64(bit) & ONE)
        score = gain * right - cost * (count - right)
        if (score >= need or whole - score >= need) and count < cut.known:
            following, word = w, rows
            while not word:
                following += 1
                word = np.uint64(cut.zeros > 0) if following == span[2] else bits[following]
            position, link = w * 64 + bit, following * 64 + lowest_bit(word)
            if level(index, position) < level(index, link):
                if score >= need:
                    _try(task, found, right, count, key_of(span[0], position, 0), link)
                if whole - score >= need:
                    _try(task, found, cut.known_right - right, cut.known - count, key_of(span[0], position, 1), link)
