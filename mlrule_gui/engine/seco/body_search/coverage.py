"""A set of covered rows, mapped into the index. Changing it to another set costs only the rows that differ."""

from typing import NamedTuple

import numpy as np

from mlrule_gui.engine.jit import kernel_inline, lowest_bit, popcount, stopped
from mlrule_gui.engine.seco.bitsets import ONE, copy, fill, has, toggle
from mlrule_gui.engine.seco.body_search.index import Index
from mlrule_gui.engine.seco.simd import padded


class CoveredRows(NamedTuple):
    rows: np.ndarray  # bitset
    per_posting: np.ndarray  # per posting list, how many of its rows are covered; padded to whole blocks
    positions: np.ndarray  # bitset: the positions in the sorted columns whose row is covered

    @classmethod
    def empty(cls, index: Index, *leading: int) -> "CoveredRows":
        """One set or, with `leading`, an array of them."""
        rows = len(index.row_postings.starts) - 1
        return cls(
            np.zeros((*leading, -(-rows // 64)), dtype=np.uint64),
            np.zeros((*leading, padded(len(index.posting_keys))), dtype=np.int32),
            np.zeros((*leading, len(index.sorted_rows) // 64), dtype=np.uint64),
        )


@kernel_inline
def set_rows(index: Index, coverage: CoveredRows, rows: np.ndarray, base: CoveredRows, flag: np.ndarray) -> None:
    """Make `coverage` hold `rows`, starting from itself, from `base` or from no rows, whichever differs least.

    After a stop it is left inconsistent.
    """
    from_self = from_base = from_nothing = 0
    for w in range(len(rows)):
        from_self += popcount(rows[w] ^ coverage.rows[w])
        from_base += popcount(rows[w] ^ base.rows[w])
        from_nothing += popcount(rows[w])
    if from_self == 0:
        return
    if from_nothing < min(from_self, from_base):
        fill(coverage.rows, 0)
        fill(coverage.per_posting, 0)
        fill(coverage.positions, 0)
    elif from_base < from_self:
        copy(coverage.rows, base.rows)
        copy(coverage.per_posting, base.per_posting)
        copy(coverage.positions, base.positions)
    posting_starts, postings = index.row_postings
    position_starts, positions = index.row_positions
    for w in range(len(rows)):  # invariant: `per_posting` and `positions` agree with `coverage.rows`
        changed = rows[w] ^ coverage.rows[w]
        coverage.rows[w] = rows[w]
        while changed and not stopped(flag):
            row = w * 64 + lowest_bit(changed)
            changed &= changed - ONE
            sign = 2 * has(rows, row) - 1
            for entry in range(np.uint64(posting_starts[row]), np.uint64(posting_starts[row + 1])):
                coverage.per_posting[postings[entry]] += sign
            for entry in range(np.uint64(position_starts[row]), np.uint64(position_starts[row + 1])):
                toggle(coverage.positions, positions[entry])
