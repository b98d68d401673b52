"""The rows that the search works on: all of a small table, or a weighted sample of a large one."""

from typing import NamedTuple

import numpy as np

from mlrule_gui.engine.compact.objective import Blend, Sheet, pack
from mlrule_gui.engine.conditions import UNSET
from mlrule_gui.engine.rules import DecisionList, Rule
from mlrule_gui.engine.table import Examples

MAX_SAMPLE = 32_000
RARE_ROWS = 8_000  # of the sample, at most this many are there for a rare label


class Block(NamedTuple):
    """Rows of one weight."""

    truth: np.ndarray  # labels × rows
    states: np.ndarray  # labels × rows, after the kept rules
    active: np.ndarray
    weight: int
    real: bool = True

    @classmethod
    def of(cls, examples: Examples, keep: tuple[Rule, ...], weight: int) -> "Block":
        walk = DecisionList.of(keep, examples).walk(examples.table)
        return cls(np.ascontiguousarray(examples.truth.T != 0), walk.states, walk.active, weight)


def sample(truth: np.ndarray, rng: np.random.Generator) -> list[tuple[np.ndarray, int]]:
    """Row indices with their weights. The rows of the rarest labels are all taken."""
    if len(truth) <= MAX_SAMPLE:
        return [(np.arange(len(truth)), 1)]
    ones = truth.sum(axis=0, dtype=np.int64)
    rarest = np.argsort(ones, kind="stable")
    rare = truth[:, rarest[ones[rarest].cumsum() <= RARE_ROWS]].any(axis=1)
    common = (~rare).nonzero()[0]
    weight = -(-len(common) // (MAX_SAMPLE - RARE_ROWS))
    drawn = np.sort(rng.choice(common, len(common) // weight, replace=False))
    return [(rows, weight) for rows, weight in ((rare.nonzero()[0], 1), (drawn, weight)) if len(rows)]


def positions(blocks: list[Block]) -> np.ndarray:
    """Where the blocks' rows lie in a sheet, in which each block starts a new word."""
    sizes = np.array([len(block.active) for block in blocks])
    padding = -sizes % 64
    return np.arange(sizes.sum()) + np.repeat(padding.cumsum() - padding, sizes)


def sheet_of(blocks: list[Block], blend: Blend) -> Sheet:
    parts = []
    counts = np.zeros((3, len(blocks[0].truth)), dtype=np.int64)
    for truth, states, active, weight, real in blocks:
        ones, said, unset = pack(truth), pack(states == 1), pack(states == UNSET)
        every = pack(np.ones(len(active), dtype=bool))
        counts += weight * np.bitwise_count([ones, said & ones, said & ~ones]).sum(axis=2, dtype=np.int64)
        blank = ~np.bitwise_or.reduce(said)
        spoilt = np.bitwise_or.reduce((said ^ ones) & ~unset) | ~every
        weights = np.full(len(every), weight, dtype=np.int64)
        parts.append((weights, every * np.uint64(real), pack(active), blank, spoilt, unset, unset & ones))
    weights, real_rows, active, blank, spoilt, unset, wanted = (np.hstack(part) for part in zip(*parts, strict=True))
    rows = float(sum(block.weight * len(block.active) for block in blocks))
    return Sheet(weights, real_rows, active, blank, spoilt, unset, wanted, counts, rows, blend)
