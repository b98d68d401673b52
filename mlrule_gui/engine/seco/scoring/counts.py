"""Count vectors: a set of rows, reduced to the numbers that decide the value of every head. They add and subtract.

    [open 1s per label] [open 0s per label] [set 1s per label] [rows] [rows per pattern] [zeros, up to a whole block]

A row's *pattern* is its label vector together with which of its cells are set. Patterns are counted only where a head's
value depends on which cells share a row.
"""

from typing import NamedTuple

import numpy as np

from mlrule_gui.engine.conditions import UNSET
from mlrule_gui.engine.jit import kernel_inline, kernel_lean, kernel_with
from mlrule_gui.engine.seco.bitsets import list_members
from mlrule_gui.engine.seco.simd import BATCH, BLOCK, add_block, padded, subtract_block

OPEN_ONES, OPEN_ZEROS, SET_ONES, ROWS = range(4)  # each part starts at this number times the number of labels
SET = 2  # a pattern's cell is its true value, plus this if it is set


class LabelCounter(NamedTuple):
    """Makes the count vector of any set of training rows."""

    row_counts: np.ndarray  # per row, its own count vector, in bytes and without the patterns
    pattern_of: np.ndarray  # per row; empty if patterns are not counted
    patterns: np.ndarray  # labels × distinct patterns

    @classmethod
    def of(cls, truth: np.ndarray, states: np.ndarray) -> "LabelCounter":
        """`truth` and `states` are labels × rows."""
        labels, rows = truth.shape
        row_counts = np.zeros((rows, padded(ROWS * labels + 1)), dtype=np.uint8)
        is_open, is_one = states == UNSET, truth == 1
        for part, cells in enumerate((is_open & is_one, is_open & ~is_one, ~is_open & is_one)):
            row_counts[:, part * labels : (part + 1) * labels] = cells.T
        row_counts[:, ROWS * labels] = 1
        return cls(row_counts, np.empty(0, dtype=np.uint32), np.empty((labels, 0), dtype=np.int8))

    def mark_set(self, q: int, rows: np.ndarray) -> None:
        """A rule has set label `q` in these rows, where it was open."""
        counts, labels = self.row_counts, len(self.patterns)
        counts[rows, SET_ONES * labels + q] = counts[rows, OPEN_ONES * labels + q]
        counts[rows, OPEN_ONES * labels + q] = counts[rows, OPEN_ZEROS * labels + q] = 0

    def with_patterns(self, remaining: np.ndarray) -> "LabelCounter":
        """A counter that also counts the remaining rows' patterns. Those are sorted in descending order."""
        labels, counts = len(self.patterns), self.row_counts[remaining].view(np.int8)
        open_ones, open_zeros, set_ones = (counts[:, part * labels : (part + 1) * labels] for part in range(ROWS))
        inverted = np.ascontiguousarray(3 - (open_ones + set_ones + SET * (1 - open_ones - open_zeros)))
        distinct, inverse = np.unique(inverted.view(f"V{labels}")[:, 0], return_inverse=True)
        pattern_of = np.zeros(len(remaining), dtype=np.uint32)
        pattern_of[remaining] = inverse
        patterns = np.ascontiguousarray(3 - distinct.view(np.int8).reshape(-1, labels).T)
        return LabelCounter(self.row_counts, pattern_of, patterns)

    def zeros(self, *leading: int) -> np.ndarray:
        """An empty count vector, or an array of them."""
        labels, patterns = self.patterns.shape
        return np.zeros((*leading, padded(ROWS * labels + 1 + patterns)), dtype=np.int32)

    def counts_of(self, rows: np.ndarray) -> np.ndarray:
        """The count vector of a bitset of rows."""
        counts = self.zeros()
        _count_bitset(self, rows, counts, np.empty(len(self.row_counts), dtype=np.uint32))
        return counts


@kernel_inline
def literal_tp(counts: np.ndarray, labels: int, q: int, value: int) -> int:
    """The open cells of label `q` whose truth is `value`."""
    return counts[np.uint64((OPEN_ZEROS - value) * labels + q)]


@kernel_with(inline="always")  # a lean kernel may not return a slice
def per_pattern(counts: np.ndarray, patterns: np.ndarray) -> np.ndarray:
    start = ROWS * len(patterns) + 1
    return counts[start : start + patterns.shape[1]]


@kernel_inline
def add_rows(counter: LabelCounter, result: np.ndarray, base: np.ndarray, rows: np.ndarray, negate: bool) -> None:
    """`result` becomes `base` plus the counts of the listed rows or, with `negate`, minus them."""
    counted = counter.row_counts.shape[1] // BLOCK  # the further blocks have only patterns
    for block in range(len(result) // BLOCK):
        add_block(result, base, counter.row_counts, rows[: BATCH * (block < counted)], block, negate)
    for first in range(BATCH, len(rows), BATCH):  # batch by batch, so that long rows stay in the processor's cache
        for block in range(counted):
            add_block(result, result, counter.row_counts, rows[first : first + BATCH], block, negate)
    if len(counter.pattern_of):
        counts = per_pattern(result, counter.patterns)
        for i in range(len(rows)):
            counts[counter.pattern_of[rows[i]]] += 1 - 2 * negate


@kernel_inline
def subtract(result: np.ndarray, whole: np.ndarray, part: np.ndarray) -> None:
    for block in range(len(result) // BLOCK):
        subtract_block(result, whole, part, block)


@kernel_lean
def _count_bitset(counter: LabelCounter, rows: np.ndarray, counts: np.ndarray, listed: np.ndarray) -> None:
    add_rows(counter, counts, counts, listed[: list_members(rows, listed)], False)
