"""A set of rows, reduced to the counts that decide the value of every head.

For Q labels a count vector holds Q open 1s, Q open 0s, Q set 1s, the number of rows and then, where a head's value
depends on which cells share a row, the number of rows of each distinct pattern of cells. Zeros pad it to
whole blocks.
"""

from typing import NamedTuple

import numpy as np

from mlrule_gui.engine.conditions import UNSET
from mlrule_gui.engine.jit import kernel_inline, kernel_lean, kernel_with
from mlrule_gui.engine.seco.bitsets import members
from mlrule_gui.engine.seco.simd import BATCH, BLOCK, add_block, padded, subtract_block

SET = 2
"""A pattern's cell is its truth, plus this if it is set."""


class Cells(NamedTuple):
    """The training cells, ready to be counted."""

    lanes: np.ndarray  # per row, its own counts, one byte each
    pattern_of: np.ndarray  # per row; empty if patterns are not needed
    patterns: np.ndarray  # labels × distinct patterns

    @classmethod
    def of(cls, truth: np.ndarray, states: np.ndarray) -> "Cells":
        """`truth` and `states` are labels × rows."""
        labels, rows = truth.shape
        lanes = np.zeros((rows, padded(3 * labels + 1)), dtype=np.uint8)
        is_open, is_one = states == UNSET, truth == 1
        for block, cells in enumerate((is_open & is_one, is_open & ~is_one, ~is_open & is_one)):
            lanes[:, block * labels : (block + 1) * labels] = cells.T
        lanes[:, 3 * labels] = 1
        return cls(lanes, np.empty(0, dtype=np.uint32), np.empty((labels, 0), dtype=np.int8))

    def settle(self, label: int, rows: np.ndarray) -> None:
        """Mark open cells as set."""
        lanes, labels = self.lanes, len(self.patterns)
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
        return np.zeros((*leading, padded(3 * labels + 1 + patterns)), dtype=np.int32)

    def counts_of(self, rows: np.ndarray) -> np.ndarray:
        """The count vector of a bitset of rows."""
        counts = self.vector()
        _count_bits(self, rows, counts, np.empty(len(self.lanes), dtype=np.uint32))
        return counts


@kernel_inline
def add_rows(cells: Cells, result: np.ndarray, base: np.ndarray, rows: np.ndarray, take_off: bool) -> None:
    """`result` becomes `base` with the listed rows added, or taken off."""
    for block in range(len(result) // BLOCK):
        listed = len(rows) if block * BLOCK < cells.lanes.shape[1] else 0
        add_block(result, base, cells.lanes, rows[: min(listed, BATCH)], block, take_off)
        for first in range(BATCH, listed, BATCH):
            add_block(result, result, cells.lanes, rows[first : first + BATCH], block, take_off)
    if len(cells.pattern_of):
        counts = per_pattern(result, cells.patterns)
        for i in range(len(rows)):
            counts[cells.pattern_of[rows[i]]] += 1 - 2 * take_off


@kernel_inline
def subtract(result: np.ndarray, whole: np.ndarray, part: np.ndarray) -> None:
    for block in range(len(result) // BLOCK):
        subtract_block(result, whole, part, block)


@kernel_with(inline="always")  # a lean kernel may not return a slice
def per_pattern(counts: np.ndarray, patterns: np.ndarray) -> np.ndarray:
    start = 3 * len(patterns) + 1
    return counts[start : start + patterns.shape[1]]


@kernel_lean
def _count_bits(cells: Cells, rows: np.ndarray, counts: np.ndarray, listed: np.ndarray) -> None:
    count = 0
    for w in range(len(rows)):
        count = members(rows[w], w * 64, listed, count)
    add_rows(cells, counts, counts, listed[:count], False)
