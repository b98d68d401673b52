"""A set of rows, reduced to the counts that decide the value of every head.

For Q labels a count vector holds Q open 1s, Q open 0s, Q set 1s, the number of rows and then, where a head's value
depends on which cells share a row, the number of rows of each distinct pattern of cells.
"""

from typing import NamedTuple

import numpy as np

from mlrule_gui.engine.conditions import UNSET
from mlrule_gui.engine.jit import kernel_inner, kernel_lean, lowest_bit
from mlrule_gui.engine.seco.bitsets import ONE, fill

SET = 2
"""A pattern's cell is its truth, plus this if it is set."""


class Cells(NamedTuple):
    """The training cells, ready to be counted."""

    lanes: np.ndarray  # per row, its own counts, one byte each, in 64-bit words
    pattern_of: np.ndarray  # per row; empty if patterns are not needed
    patterns: np.ndarray  # labels × distinct patterns

    @classmethod
    def of(cls, truth: np.ndarray, states: np.ndarray) -> "Cells":
        """`truth` and `states` are labels × rows."""
        labels, rows = truth.shape
        lanes = np.zeros((rows, (3 * labels + 8) // 8 * 8), dtype=np.uint8)
        is_open, is_one = states == UNSET, truth == 1
        for block, cells in enumerate((is_open & is_one, is_open & ~is_one, ~is_open & is_one)):
            lanes[:, block * labels : (block + 1) * labels] = cells.T
        lanes[:, 3 * labels] = 1
        return cls(lanes.view(np.uint64), np.empty(0, dtype=np.uint32), np.empty((labels, 0), dtype=np.int8))

    def settle(self, label: int, rows: np.ndarray) -> None:
        """Mark open cells as set."""
        lanes, labels = self.lanes.view(np.uint8), len(self.patterns)
        lanes[rows, 2 * labels + label] = lanes[rows, label]
        lanes[rows, label] = lanes[rows, labels + label] = 0

    def with_patterns(self, remaining: np.ndarray) -> "Cells":
        """The same cells with the remaining rows grouped. Patterns with earlier 1s come first."""
        labels = len(self.patterns)
        lanes = self.lanes[remaining].view(np.int8)
        open_ones, open_zeros, set_ones = (lanes[:, block * labels : (block + 1) * labels] for block in range(3))
        falling = np.ascontiguousarray(3 - (open_ones + set_ones + SET * (1 - open_ones - open_zeros)))
        distinct, inverse = np.unique(falling.view(f"V{labels}")[:, 0], return_inverse=True)
        pattern_of = np.zeros(len(remaining), dtype=np.uint32)
        pattern_of[remaining] = inverse
        return Cells(self.lanes, pattern_of, np.ascontiguousarray(3 - distinct.view(np.int8).reshape(-1, labels).T))

    def vector(self, *leading: int) -> np.ndarray:
        """An empty count vector, or an array of them."""
        labels, patterns = self.patterns.shape
        return np.zeros((*leading, 3 * labels + 1 + patterns), dtype=np.int32)

    def count(self, rows: np.ndarray) -> np.ndarray:
        """The count vector of a bitset of rows."""
        counts = self.vector()
        count_bits(self, rows, counts, np.empty(256, dtype=np.uint32), np.empty(self.lanes.shape[1], dtype=np.uint64))
        return counts


@kernel_inner
def add_rows(cells: Cells, rows: np.ndarray, sign: int, counts: np.ndarray, sums: np.ndarray) -> None:
    """Add listed rows to the counts, or take them off. Eight byte counters share one addition, for 255 rows at most."""
    lanes, width, start = cells.lanes, len(sums), 3 * len(cells.patterns) + 1
    counters = sums.view(np.uint8)
    for first in range(0, len(rows), 255):
        batch = rows[first : first + 255]
        if width < 8:
            for w in range(width):
                total = np.uint64(0)
                for i in range(len(batch)):
                    total += lanes[batch[i], w]
                sums[w] = total
        else:
            fill(sums, 0)
            for i in range(len(batch)):
                row = lanes[batch[i]]
                for w in range(width):
                    sums[w] += row[w]
        for lane in range(start):
            counts[lane] += sign * counters[lane]
    if len(cells.pattern_of):
        for i in range(len(rows)):
            counts[start + cells.pattern_of[rows[i]]] += sign


@kernel_lean
def count_bits(cells: Cells, rows: np.ndarray, counts: np.ndarray, listed: np.ndarray, sums: np.ndarray) -> None:
    count = 0
    for w in range(len(rows)):
        word = rows[w]
        while word:
            listed[count] = w * 64 + lowest_bit(word)
            count += 1
            word &= word - ONE
        if count > 190 or w == len(rows) - 1:
            add_rows(cells, listed[:count], np.int64(1), counts, sums)
            count = 0
