"""The features' ranks in coarse bins, on which they are compared quickly."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mlrule_gui.engine.compact import constants
from mlrule_gui.engine.compact.features import RankedFeature
from mlrule_gui.engine.jit import kernel_lean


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
        penalties = np.array([feature.penalty for feature in features], float)
        edges = (1 - np.cos(np.linspace(0, np.pi, constants.BINS + 1))) / 2  # closer towards both ends
        count = _assign_bins(ranks, unordered, first_rank, edges, first_bin, bin_of, common_bin)
        entries = np.empty(count + 1, np.uint32)
        _list_entries(ranks, first_rank.astype(np.uint32), bin_of, common_bin, row_start, entries)
        return cls(ranks, unordered, penalties, first_rank, first_bin, bin_of, common_bin, row_start, entries[:count])


@kernel_lean
def _assign_bins(
    ranks: np.ndarray,
    unordered: np.ndarray,
    first_rank: np.ndarray,
    edges: np.ndarray,
    first_bin: np.ndarray,
    bin_of: np.ndarray,
    common_bin: np.ndarray,
) -> int:
    """Fills in the last three, with bins that start at the quantiles in `edges`. Returns the number of entries.

    Bins are narrower towards both ends, where rare labels tend to lie. Distinct values count as much as rows do, or
    one common value would take all bins.
    """
    entries, rows = 0, ranks.shape[1]
    for f in range(len(ranks)):
        own = bin_of[first_rank[f] : first_rank[f + 1]]  # each rank's count, until its bin replaces that
        for row in range(rows):
            own[ranks[f, row]] += 1
        size, current, below, in_bin, most, edge = len(own) - 1, first_bin[f] - 1, 0, 0, -1, 0
        per_row, per_rank = 0.5 / (rows - own[size] + 1e-9), 0.5 / (size + 1e-9)
        for rank in range(size + 1):
            quantile = below * per_row + rank * per_rank + 1e-9
            if rank == size or size < len(edges) or unordered[f] or quantile >= edges[edge]:
                current, in_bin = current + 1, 0
                while edge + 1 < len(edges) and edges[edge] <= quantile:
                    edge += 1
            below, in_bin, own[rank] = below + own[rank], in_bin + own[rank], current
            if in_bin > most:
                most, common_bin[f] = in_bin, current
        first_bin[f + 1], entries = current + 1, entries + rows - most
    return entries


@kernel_lean
def _list_entries(
    ranks: np.ndarray,
    first_rank: np.ndarray,
    bin_of: np.ndarray,
    common_bin: np.ndarray,
    row_start: np.ndarray,
    entries: np.ndarray,
) -> None:
    count = 0
    for row in range(ranks.shape[1]):
        for f in range(len(ranks)):
            own = entries[np.uint64(count)] = bin_of[first_rank[f] + ranks[f, row]]  # the next overwrites a common bin
            count += own != common_bin[f]
        row_start[row + 1] = count
