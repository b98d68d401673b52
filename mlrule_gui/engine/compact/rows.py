"""What the search works on: a whole small table, or the weighted rows and the promising columns of a large one."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from mlrule_gui.engine.bits import pack
from mlrule_gui.engine.compact.objective import Blend, Sheet
from mlrule_gui.engine.conditions import UNSET
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.rules import DecisionList, Rule
from mlrule_gui.engine.table import Column, Examples

MAX_SAMPLE = 32_000
RARE_ROWS = 8_000  # of the sample, at most this many are there for a rare label
MAX_COLUMNS = 4_000
MAX_DENSE_CELLS = 40_000_000
BLOCK_CELLS = 1_000_000


class Block(NamedTuple):
    """Rows of one weight."""

    truth: np.ndarray  # labels × rows
    states: np.ndarray  # labels × rows, after the kept rules
    active: np.ndarray
    weight: int = 1
    real: bool = True

    @classmethod
    def of(cls, examples: Examples, keep: tuple[Rule, ...] = ()) -> "Block":
        walk = DecisionList.of(keep, examples).walk(examples.table)
        return cls(examples.truth_by_label, walk.states, walk.active)

    @classmethod
    def synthetic(cls, truth: np.ndarray) -> "Block":
        states = np.full(truth.T.shape, UNSET, dtype=np.int8)
        return cls(np.ascontiguousarray(truth.T), states, np.ones(len(truth), dtype=bool), real=False)

    def part(self, rows: slice | np.ndarray, weight: int = 1) -> "Block":
        return Block(self.truth[:, rows], self.states[:, rows], self.active[rows], weight, self.real)


def sample(examples: Examples, keep: tuple[Rule, ...], rng: np.random.Generator) -> tuple[Examples, list[Block]]:
    """The rows to search on, and the same in blocks. The rows of the rarest labels are all taken."""
    if len(examples) <= MAX_SAMPLE:
        return examples, [Block.of(examples, keep)]
    ones = np.einsum("ij->j", examples.truth, dtype=np.int32)
    rarest = np.argsort(ones, kind="stable")
    is_rare = examples.truth.take(rarest[ones[rarest].cumsum() <= RARE_ROWS], axis=1).any(axis=1)
    rare, common = np.flatnonzero(is_rare), np.flatnonzero(~is_rare)
    weight = -(-len(common) // (MAX_SAMPLE - len(rare)))
    drawn = np.sort(rng.choice(common, len(common) // weight, replace=False))
    taken = examples.take(np.concatenate([rare, drawn]))
    block = Block.of(taken, keep)
    return taken, [block.part(slice(len(rare))), block.part(slice(len(rare), None), weight)]


def promising(examples: Examples, columns: Sequence[Column], control: Control) -> Sequence[Column]:
    """The columns or, if they are too many, those that correlate best with some label."""
    table = examples.table
    room = MAX_COLUMNS if table.is_sparse else min(MAX_COLUMNS, MAX_DENSE_CELLS // len(table))
    if len(columns) <= room or control.stopped:
        return columns
    truth = sparse.csr_array(examples.truth_by_label, dtype=np.float64)
    rates = truth.sum(axis=1)[:, None] / len(table)
    matrix = table.by_column if table.is_sparse else table.matrix
    scores = np.zeros(len(table.columns))
    step = max(1, BLOCK_CELLS // (len(rates) if table.is_sparse else max(len(rates), len(table))))
    for start in range(0, len(scores), step):
        if control.stopped:
            break
        block = sparse.csc_array(matrix[:, start : start + step])
        block.data = np.nan_to_num(block.data, posinf=0, neginf=0)
        sums, squares = block.sum(axis=0), (block * block).sum(axis=0)
        covariance = (truth @ block).toarray() - rates * sums
        # As if each column had five more entries, or those with one or two would win by chance.
        spread = (squares - sums**2 / len(table)) * (1 + 5 / np.maximum(np.diff(block.indptr), 1))
        scores[start : start + step] = (covariance**2 / np.maximum(rates * (1 - rates) * spread, 1e-300)).max(axis=0)
    scores[[len(column.values) > 2 for column in table.columns]] = np.inf  # correlation says nothing of category codes
    best = np.argsort(-scores[[table.index[column.name] for column in columns]], kind="stable")[:room]
    return [columns[j] for j in np.sort(best)]


def aligned(values: np.ndarray, blocks: Sequence[Block]) -> np.ndarray:
    """Spread the last axis out as a sheet does its rows: each block starts a new word, and padding is 0."""
    sizes = [len(block.active) for block in blocks]
    spread = np.zeros((*values.shape[:-1], sum(size + -size % 64 for size in sizes)), dtype=values.dtype)
    source = target = 0
    for size in sizes:
        spread[..., target : target + size] = values[..., source : source + size]
        source, target = source + size, target + size + -size % 64
    return spread


def sheet_of(blocks: Sequence[Block], blend: Blend) -> Sheet:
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
