"""A plane is a set of rows as an index sees it. Moving it to another set costs only the rows that change."""

from typing import NamedTuple

import numpy as np

from mlrule_gui.engine.jit import kernel_inline, lowest_bit, popcount, stopped
from mlrule_gui.engine.seco.bitsets import ONE, copy, fill, has, toggle
from mlrule_gui.engine.seco.body_search.index import Index
from mlrule_gui.engine.seco.simd import padded


class Plane(NamedTuple):
    rows: np.ndarray  # bitset
    slots: np.ndarray  # per slot, how many of its rows are in the set; padded to whole blocks
    ranks: np.ndarray  # bitset of the positions whose row is in the set

    @classmethod
    def empty(cls, index: Index, *leading: int) -> "Plane":
        """One plane or, with `leading`, a stack of them."""
        rows = len(index.row_slots.starts) - 1
        return cls(
            np.zeros((*leading, -(-rows // 64)), dtype=np.uint64),
            np.zeros((*leading, padded(len(index.slot_keys))), dtype=np.int32),
            np.zeros((*leading, len(index.rank_rows) // 64), dtype=np.uint64),
        )


@kernel_inline
def move(index: Index, plane: Plane, target: np.ndarray, base: Plane, flag: np.ndarray) -> None:
    """Make the plane hold `target`, starting from itself, from `base` or from nothing, whichever is nearest.

    After a stop the plane is of no use.
    """
    from_self = from_base = from_nothing = 0
    for w in range(len(target)):
        from_self += popcount(target[w] ^ plane.rows[w])
        from_base += popcount(target[w] ^ base.rows[w])
        from_nothing += popcount(target[w])
    if from_self == 0:
        return
    if from_nothing < min(from_self, from_base):
        fill(plane.rows, 0)
        fill(plane.slots, 0)
        fill(plane.ranks, 0)
    elif from_base < from_self:
        copy(plane.rows, base.rows)
        copy(plane.slots, base.slots)
        copy(plane.ranks, base.ranks)
    slot_starts, slots = index.row_slots
    rank_starts, ranks = index.row_ranks
    for w in range(len(target)):
        changed = target[w] ^ plane.rows[w]
        plane.rows[w] = target[w]
        while changed and not stopped(flag):
            row = w * 64 + lowest_bit(changed)
            changed &= changed - ONE
            sign = 2 * has(target, row) - 1
            for entry in range(np.uint64(slot_starts[row]), np.uint64(slot_starts[row + 1])):
                plane.slots[slots[entry]] += sign
            for entry in range(np.uint64(rank_starts[row]), np.uint64(rank_starts[row + 1])):
                toggle(plane.ranks, ranks[entry])
