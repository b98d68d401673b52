"""The conditions on labels that earlier rules have set. Test `2q + value` is `label q = value`."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mlrule_gui.engine.jit import kernel_lean, lowest_bit
from mlrule_gui.engine.seco.bitsets import ONE, fill, intersection_size, list_members, size
from mlrule_gui.engine.seco.simd import BATCH, BLOCK, add_block, padded
from mlrule_gui.engine.seco.training import TrainingState


class LabelTests(NamedTuple):
    label_rows: np.ndarray  # see `TrainingState`
    tests: np.ndarray  # those that may hold on some row
    by_row: np.ndarray  # per row, a bitset of 32-bit words: bit `i` is set if `tests[i]` holds
    history: np.ndarray  # the test of each literal in the list so far, which is when that test gained rows

    @classmethod
    def none(cls, rows: int) -> "LabelTests":
        """For one label that no rule sets."""
        nothing_set, empty = np.zeros((1, 2, -(-rows // 64)), dtype=np.uint64), np.empty(0, dtype=np.int64)
        return cls(nothing_set, empty, np.empty((rows, 0), dtype=np.uint32), empty)


def current_tests(training: TrainingState) -> Iterator[LabelTests]:
    """Each time, the tests as the rules so far leave them."""
    tests, places, done = np.empty(2 * len(training.label_rows), dtype=np.int64), dict[int, int](), 0
    by_row = np.zeros((len(training.examples), padded(len(tests)) // BLOCK), dtype=np.uint32)
    while True:
        for test in training.literal_history[done:]:
            place = places.setdefault(test, len(places))
            tests[place] = test
            _mark_rows(by_row, training.label_rows[test >> 1, test & 1], place)
        done = len(training.literal_history)
        yield LabelTests(training.label_rows, tests[: len(places)], by_row, np.array(training.literal_history))


@kernel_lean
def _mark_rows(by_row: np.ndarray, rows: np.ndarray, place: int) -> None:
    for w in range(len(rows)):
        word = rows[w]
        while word:
            by_row[w * 64 + lowest_bit(word), place // BLOCK] |= 1 << place % BLOCK
            word &= word - ONE


def sizes_of(labels: LabelTests, rows: np.ndarray) -> np.ndarray:
    """The result of `count_tests`."""
    sizes = np.zeros(padded(len(labels.tests)), dtype=np.int32)
    count_tests(labels, rows, sizes, np.empty(len(labels.by_row), dtype=np.uint32))
    return sizes


@kernel_lean
def count_tests(labels: LabelTests, rows: np.ndarray, counts: np.ndarray, listed: np.ndarray) -> None:
    """Count for each test the `rows` on which it holds. `counts` has whole blocks, and `listed` is scratch memory."""
    if size(rows) > 8 * len(rows):  # many rows: count 64 of them at once
        for i, test in enumerate(labels.tests):
            counts[i] = intersection_size(rows, labels.label_rows[test >> 1, test & 1])
        return
    count, blocks = list_members(rows, listed), (len(labels.tests) + BLOCK - 1) // BLOCK
    fill(counts[: blocks * BLOCK], 0)
    for first in range(0, count, BATCH):  # few rows: count a block of tests at once
        for block in range(blocks):
            add_block(counts, counts, labels.by_row, listed[first : min(first + BATCH, count)], block, False)
