"""The features' ranks in coarse bins, on which they are compared quickly."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mlrule_gui.engine.compact import constants
from mlrule_gui.engine.compact.features import RankedFeature
from mlrule_gui.engine.jit import kernel, kernel_lean


class BinnedData(NamedTuple):
    """All features' ranks are numbered in one sequence, and so are their bins. The last of each is for missing."""

    ranks: np.ndarray  # features × rows
    unordered: np.ndarray  # per feature; such a feature has a bin per rank
    penalties: np.ndarray  # per feature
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
        penalties, entries = np.array([feature.penalty for feature in features], float), np.zeros(0, np.uint32)
        data = cls(ranks, unordered, penalties, first_rank, first_bin, bin_of, common_bin, row_start, entries)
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
