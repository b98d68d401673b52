"""The cells as bitsets per label, from which the count vectors of all labels, or of a few, are made."""

from typing import NamedTuple

import numpy as np

from mlrule_gui.engine.jit import kernel_inline, kernel_lean, lowest_bit, popcount
from mlrule_gui.engine.seco.bitsets import ONE, copy, size
from mlrule_gui.engine.seco.scoring.counts import OPEN_ONES, OPEN_ZEROS, ROWS, SET_ONES, LabelCounter
from mlrule_gui.engine.seco.simd import padded

SET_ZEROS = 3  # the kind of cell that a count vector leaves out


class LabelCells(NamedTuple):
    """Counts as a `LabelCounter` without patterns does, but has no table of rows × labels."""

    truth: np.ndarray  # per label, a bitset of its 1s
    label_rows: np.ndarray  # see `TrainingState`

    @property
    def patterns(self) -> np.ndarray:
        return np.empty((len(self.truth), 0), dtype=np.int8)

    def counts_of(self, rows: np.ndarray) -> np.ndarray:
        """The count vector of a bitset of rows."""
        counts = _zeros(len(self.truth))
        _count_cells(self, rows, counts)
        return counts

    def part(self, counts: np.ndarray, group: np.ndarray) -> np.ndarray:
        """A count vector, cut down to a group of labels."""
        part, end, own_end = _zeros(len(group)), ROWS * len(self.truth), ROWS * len(group)
        part[:own_end], part[own_end] = counts[:end].reshape(ROWS, -1)[:, group].ravel(), counts[end]
        return part

    def counter(self, group: np.ndarray, rows: np.ndarray, counts: np.ndarray, n_rows: int) -> LabelCounter:
        """A counter for a group of labels, which holds only within the bitset `rows`. `counts` is their `part`."""
        row_counts = np.empty((n_rows, len(counts)), dtype=np.uint8)
        _count_each_row(self, group, rows, (2 * counts > counts[ROWS * len(group)]).view(np.uint8), row_counts)
        return LabelCounter(row_counts, np.empty(0, dtype=np.uint32), self.patterns[: len(group)])


def _zeros(labels: int) -> np.ndarray:
    return np.zeros(padded(ROWS * labels + 1), dtype=np.int32)


@kernel_inline
def cells_in(cells: LabelCells, q: int, w: int) -> tuple[np.uint64, np.uint64, np.uint64, np.uint64]:
    """Label `q`'s open 1s, open 0s, set 1s and set 0s in word `w` of the rows."""
    label, word = np.uint64(q), np.uint64(w)
    is_one, is_set = cells.truth[label, word], cells.label_rows[label, 0, word] | cells.label_rows[label, 1, word]
    return is_one & ~is_set, ~is_one & ~is_set, is_one & is_set, ~is_one & is_set


@kernel_lean
def _count_cells(cells: LabelCells, rows: np.ndarray, counts: np.ndarray) -> None:
    labels = len(cells.truth)
    for q in range(labels):
        open_ones = open_zeros = set_ones = 0
        for w in range(len(rows)):
            kinds = cells_in(cells, q, w)
            open_ones += popcount(rows[w] & kinds[OPEN_ONES])
            open_zeros += popcount(rows[w] & kinds[OPEN_ZEROS])
            set_ones += popcount(rows[w] & kinds[SET_ONES])
        counts[OPEN_ONES * labels + q], counts[OPEN_ZEROS * labels + q] = open_ones, open_zeros
        counts[SET_ONES * labels + q] = set_ones
    counts[ROWS * labels] = size(rows)


@kernel_lean
def _count_each_row(
    cells: LabelCells, group: np.ndarray, rows: np.ndarray, usual: np.ndarray, row_counts: np.ndarray
) -> None:
    """Each row starts with the `usual` counts, so that only the exceptions are written one by one."""
    for w in range(len(rows)):
        block, word = row_counts[w * 64 :], rows[w]
        while word:
            copy(block[lowest_bit(word)], usual)
            word &= word - ONE
        for j in range(len(group) if rows[w] else 0):
            kinds = cells_in(cells, group[j], w)
            for kind in range(ROWS):
                column = np.uint64(kind * len(group) + j)
                word = rows[w] & (~kinds[kind] if usual[column] else kinds[kind])
                while word:
                    block[np.uint64(lowest_bit(word)), column] ^= 1
                    word &= word - ONE
