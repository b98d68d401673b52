"""Features as ranks of their values, and in coarse bins, on which they are compared quickly."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mlrule_gui.engine.compact import constants
from mlrule_gui.engine.compact.thresholds import shortest
from mlrule_gui.engine.conditions import Category, FeatureTest, Missing, Threshold
from mlrule_gui.engine.jit import kernel, kernel_lean
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.table import Column, Table

_BLOCK_CELLS = 1_000_000


class RankedFeature(NamedTuple):
    """A column whose cells are replaced by their rank in `values`. The rank after the last means missing."""

    column: Column
    values: np.ndarray  # distinct, and in order

    @property
    def is_unordered(self) -> bool:
        return self.column.kind == "nominal" and len(self.values) > 2

    def condition(self, accepted: np.ndarray) -> FeatureTest:
        """The condition that holds on the accepted ranks."""
        column, known = self.column, accepted[:-1]
        if accepted[-1] or known.all():
            return Missing(column.name, negated=not accepted[-1])
        if column.kind == "nominal":
            negated = 2 * np.count_nonzero(known) > len(known)
            names = tuple(column.values[int(code)] for code in self.values[known != negated])
            return Category(column.name, names, bool(negated))
        cut, is_date = int((known != known[0]).argmax()), column.kind == "date"
        value = shortest(float(self.values[cut - 1]), float(self.values[cut]), is_date)
        return Threshold.on(column.name, column, "<=" if known[0] else ">", value)


def rank_columns(
    table: Table, columns: Sequence[Column], weights: np.ndarray, control: Control
) -> tuple[list[RankedFeature], np.ndarray]:
    """The features that can divide the rows, and their ranks as features × rows."""
    features, blocks = [], [np.zeros((0, len(table)), np.uint16)]
    step = max(1, _BLOCK_CELLS // len(table))
    for start in range(0, len(columns), step):
        if control.stopped:
            break
        part = columns[start : start + step]
        places = [table.index[column.name] for column in part]
        cells = table.by_column[:, places].T.toarray() if table.is_sparse else table.matrix.T[places]
        cells = np.ascontiguousarray(cells)
        distinct, ranks = np.sort(cells), np.empty(cells.shape, np.uint16)
        sizes = _rank(cells, distinct, ranks)
        useful = ranks.min(axis=1) < ranks.max(axis=1)
        for f in np.flatnonzero(useful).tolist():
            if part[f].kind == "nominal" and sizes[f] > 2 and _is_mostly_unique(ranks[f], weights, sizes[f]):
                useful[f] = False
            else:
                features.append(RankedFeature(part[f], distinct[f, : sizes[f]].copy()))
        blocks.append(ranks[useful])
    return features, np.concatenate(blocks)


def _is_mostly_unique(ranks: np.ndarray, weights: np.ndarray, size: int) -> bool:
    counts = np.bincount(ranks, weights)[:size]
    return bool(2 * np.count_nonzero(counts < 2) > counts.sum())


@kernel
def _rank(cells: np.ndarray, ordered: np.ndarray, ranks: np.ndarray) -> np.ndarray:
    """Moves each feature's distinct values to the front of `ordered`, and returns their numbers."""
    sizes = np.zeros(len(cells), np.int64)
    for f in range(len(cells)):
        values, size = ordered[f], 0
        for value in values:
            if value == value and (size == 0 or value > values[size - 1]):
                values[size] = value
                size += 1
        sizes[f] = size
        for row in range(cells.shape[1]):
            value, low, span = cells[f, row], 0, size
            while span > 1:  # the value lies in values[low : low + span]
                half = span >> 1
                low += half * (values[low + half] <= value)
                span -= half
            ranks[f, row] = low if value == value else size
    return sizes


class BinnedData(NamedTuple):
    """All features' ranks are numbered in one sequence, and so are their bins. The last of each is for missing."""

    ranks: np.ndarray  # features × rows
    unordered: np.ndarray  # per feature; such a feature has a bin per rank
    first_rank: np.ndarray  # per feature, and one past the end
    first_bin: np.ndarray  # likewise
    bin_of: np.ndarray  # per rank
    common_bin: np.ndarray  # per feature; `entries` leaves it out, so that sparse rows stay short
    row_start: np.ndarray
    entries: np.ndarray  # row by row, its bins

    @classmethod
    def of(cls, features: Sequence[RankedFeature], ranks: np.ndarray) -> "BinnedData":
        unordered = np.array([feature.is_unordered for feature in features], bool)
        first_rank = np.cumsum([0] + [len(feature.values) + 1 for feature in features], dtype=np.int64)
        first_bin, common_bin = np.zeros_like(first_rank), np.zeros(len(features), np.uint32)
        bin_of, row_start = np.zeros(first_rank[-1], np.uint32), np.zeros(ranks.shape[1] + 1, np.int64)
        data = cls(ranks, unordered, first_rank, first_bin, bin_of, common_bin, row_start, np.zeros(0, np.uint32))
        _assign_bins(data, constants.BINS)
        np.cumsum(row_start, out=row_start)
        data = data._replace(entries=np.empty(row_start[-1], np.uint32))
        _list_entries(data, row_start.copy())
        return data


@kernel
def _assign_bins(data: BinnedData, bins: int) -> None:
    """Fills in all but `entries`, and leaves each row's number of entries in `row_start`.

    Bins are narrower towards both ends, where rare labels tend to lie. Distinct values count as much as rows do, or
    one common value would take all bins.
    """
    for f in range(len(data.ranks)):
        ranks, bin_of = data.ranks[f], data.bin_of[data.first_rank[f] : data.first_rank[f + 1]]
        size, counts = len(bin_of) - 1, np.zeros(len(bin_of), np.int64)
        for rank in ranks:
            counts[rank] += 1
        current, below, in_bin, most, next_edge = data.first_bin[f] - 1, 0, 0, -1, 0.0
        for rank in range(size + 1):
            quantile = (below / max(len(ranks) - counts[size], 1) + rank / max(size, 1)) / 2
            if rank == size or size <= bins or data.unordered[f] or quantile >= next_edge:
                step = int(np.arccos(max(1 - 2 * quantile, -1.0)) / np.pi * bins + 1e-9) + 1
                current, in_bin, next_edge = current + 1, 0, (1 - np.cos(step * np.pi / bins)) / 2
            bin_of[rank] = current
            below += counts[rank]
            in_bin += counts[rank]
            if in_bin > most:
                most, data.common_bin[f] = in_bin, current
        data.first_bin[f + 1] = current + 1
        for row in range(len(ranks)):
            data.row_start[row + 1] += bin_of[ranks[row]] != data.common_bin[f]


@kernel_lean
def _list_entries(data: BinnedData, ends: np.ndarray) -> None:
    for block in range(0, data.ranks.shape[1], 256):  # whose rows' entries stay in the cache
        for f in range(len(data.ranks)):
            first, common = data.first_rank[f], data.common_bin[f]
            for row in range(block, min(block + 256, data.ranks.shape[1])):
                own = data.bin_of[first + data.ranks[f, row]]
                if own != common:
                    data.entries[ends[row]] = own
                    ends[row] += 1
