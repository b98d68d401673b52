"""Finds the best condition for some rows: features are compared in bins, and the best few on every distinct value."""

from typing import Any, NamedTuple

import numpy as np

from mlrule_gui.engine.compact import constants
from mlrule_gui.engine.compact.binning import BinnedData
from mlrule_gui.engine.compact.sample import Sample
from mlrule_gui.engine.compact.scan import IMPOSSIBLE, POSITIVES, WEIGHT, Criterion, ScanScratch, Sums, scan, worth
from mlrule_gui.engine.jit import add_four, four_at, kernel_inner, kernel_lean, zeros_by_four


class RankCondition(NamedTuple):
    feature: int
    accepted: np.ndarray  # per rank
    penalty: float  # its feature's own, and that for the choice among the feature's conditions
    cover: np.ndarray  # per row


class _Scratch(NamedTuple):
    bins: np.ndarray  # the four sums per bin of all features and then for all rows; later per rank of one feature
    worths: np.ndarray  # per feature, by its bins
    cuts: np.ndarray  # per feature, the first bin above its best cut
    accepted: np.ndarray  # per rank of the best feature


class ConditionSearch:
    def __init__(self, sample: Sample) -> None:
        self._features, self._data = sample.features, BinnedData.of(sample.features, sample.ranks)
        count, longest = len(sample.features), int(np.diff(self._data.first_rank).max(initial=1))
        bins, accepted = zeros_by_four(max(self._data.first_bin[-1], longest) + 1), np.zeros(longest, bool)
        self._scratch = _Scratch(bins, np.zeros(count), np.zeros(count, np.int64), accepted)
        self._scan_scratch = ScanScratch.of(longest)
        affordable = int(constants.HISTOGRAM_CELLS * len(sample.weights) / max(len(self._data.entries), 1))
        self._histogram_rows = max(constants.HISTOGRAM_ROWS, affordable)

    def best(
        self, rows: np.ndarray, sums: np.ndarray, goal: Criterion, to_beat: float = IMPOSSIBLE / 2
    ) -> tuple[RankCondition, float] | None:
        """With its worth less its penalty, if that is above `to_beat`. `sums` has each row's four sums."""
        data, scratch = self._data, self._scratch
        histogram = scratch.bins[: data.first_bin[-1] + 1]
        step = _fill_histogram(data.row_start, data.entries, rows, sums, self._histogram_rows, histogram)
        shortlist = constants.SHORTLIST if step > 1 else 1
        feature, value, penalty = _best_condition(data, rows, sums, goal, step, shortlist, scratch, self._scan_scratch)
        if value <= to_beat:
            return None
        accepted, cover = scratch.accepted[: len(self._features[feature].values) + 1].copy(), np.empty(len(sums), bool)
        _look_up(accepted, data.ranks[feature], cover)
        return RankCondition(feature, accepted, penalty, cover), value


@kernel_lean
def total_of(rows: np.ndarray, sums: np.ndarray) -> Sums:
    weight = positives = offset = real_rows = 0.0
    for row in rows:
        own = np.uint64(row)
        weight, positives = weight + sums[own, 0], positives + sums[own, 1]
        offset, real_rows = offset + sums[own, 2], real_rows + sums[own, 3]
    return weight, positives, offset, real_rows


@kernel_lean
def worth_of(rows: np.ndarray, sums: np.ndarray, goal: Criterion) -> float:
    return worth(total_of(rows, sums), goal)


@kernel_lean
def _look_up(accepted: np.ndarray, ranks: np.ndarray, cover: np.ndarray) -> None:
    for row in range(len(ranks)):
        cover[row] = accepted[ranks[row]]


@kernel_lean
def _fill_histogram(
    row_start: np.ndarray, entries: np.ndarray, rows: np.ndarray, sums: np.ndarray, size: int, bins: np.ndarray
) -> float:
    """Sum up about `size` of the rows, half of them positive if there are as many. Returns the larger sampling step."""
    _clear(bins)
    positive = 0
    for row in rows[: len(rows) if len(rows) > size else 0]:
        positive += 2 * sums[row, POSITIVES] > sums[row, WEIGHT]
    negative = len(rows) - positive
    positive_step = max(1.0, positive / max(size / 2, size - negative))
    negative_step = max(1.0, negative / max(size / 2, size - positive))
    for row in rows:
        weight, positives, offset, real_rows = four_at(sums, row)
        step = positive_step if 2 * positives > weight else negative_step
        if ((row * 40503) & 0xFFFF) * step < 0x10000:  # steps of the golden ratio spread evenly
            scaled = weight * step, positives * step, offset * step, real_rows * step
            add_four(bins, len(bins) - 1, scaled)
            for k in range(np.uint64(row_start[row]), np.uint64(row_start[row + 1])):
                add_four(bins, entries[k], scaled)
    return max(positive_step, negative_step)


@kernel_lean
def _best_condition(
    data: BinnedData,
    rows: np.ndarray,
    sums: np.ndarray,
    goal: Criterion,
    step: float,
    shortlist: int,
    scratch: _Scratch,
    scan_scratch: ScanScratch,
) -> tuple[int, float, float]:
    """From the histogram of every `step`-th row: the feature, its condition's worth less its penalty, and that penalty.

    The penalty is only the feature's own, and that for the choice within it.
    """
    histogram, worths, cuts, accepted = scratch
    order, total = scan_scratch.order, four_at(histogram, data.first_bin[-1])
    rough = Criterion(goal[0], goal[1] * step, goal[2], goal[3], goal[4], goal[5], goal[6], goal[7], goal[8])
    for f in range(len(worths)):
        bins, worths[f] = histogram[data.first_bin[f] : data.first_bin[f + 1]], IMPOSSIBLE
        weight = positives = offset = real = 0.0
        for b in range(len(bins)):
            weight, positives, offset, real = (
                weight + bins[b, 0],
                positives + bins[b, 1],
                offset + bins[b, 2],
                real + bins[b, 3],
            )
        if weight > 0:  # else all rows lie in the common bin
            common = total[0] - weight, total[1] - positives, total[2] - offset, total[3] - real
            add_four(histogram, data.common_bin[f], common)
            value, _, start, end, filled = scan(bins, data.unordered[f], rough, 0, len(bins), scan_scratch)
            passed = start if start else end
            worths[f] = value - goal.evidence * data.penalties[f]
            cuts[f] = data.first_bin[f] + (order[passed - 1] + 1 if 0 < passed < filled else len(bins) - 1)
        if worths[f] < IMPOSSIBLE / 2 and len(rows):
            own = _only_bin(data.bin_of[data.first_rank[f] : data.first_rank[f + 1]], data.ranks[f], rows)
            if own >= 0:  # its bins say nothing, so its ranks must
                worths[f], cuts[f], shortlist = np.inf, own, shortlist + 1

    best, best_feature, best_penalty = IMPOSSIBLE, -1, 0.0
    for _ in range(shortlist):
        f, highest = -1, IMPOSSIBLE / 2
        for other in range(len(worths)):
            if worths[other] > highest + 1e-9:
                f, highest = other, worths[other]
        if f < 0:
            break
        worths[f], bin_of = IMPOSSIBLE, data.bin_of[data.first_rank[f] : data.first_rank[f + 1]]
        bins, ranks = histogram[: len(bin_of)], data.ranks[f]
        _clear(bins)
        for row in rows:
            add_four(bins, ranks[np.uint64(row)], four_at(sums, row))
        first = last = 0  # the ranks in the two bins on either side of the rough cut
        for rank in range(0 if data.unordered[f] else len(bin_of)):
            first += bin_of[rank] < cuts[f] - 2
            last += bin_of[rank] < cuts[f] + 2
        last = len(bins) if data.unordered[f] else last
        value, penalty, start, end, filled = scan(bins, data.unordered[f], goal, first, last, scan_scratch)
        value, penalty = value - goal.evidence * data.penalties[f], penalty + goal.evidence * data.penalties[f]
        if value > best + 1e-9:
            best, best_feature, best_penalty = value, f, penalty
            _mark(order[:filled], data.unordered[f], start, end, accepted[: len(bins)])
    return best_feature, best, best_penalty


def best_cuts(values: np.ndarray, sums: np.ndarray, goals: tuple[Criterion, Criterion], step: int) -> np.ndarray:
    """For features that have no ranks, as features × rows: per goal, the worth of each one's best cut.

    Cuts are at least `step` rows apart. The worth is less the penalty for the choice among them.
    """
    worths, bins = np.empty((2, len(values))), np.empty((len(sums) // step + 2, 4))
    _best_cuts(values, np.argsort(values), sums, goals, step, bins, ScanScratch.of(len(bins)), worths)
    return worths


@kernel_lean
def _best_cuts(
    values: np.ndarray,
    orders: np.ndarray,
    sums: np.ndarray,
    goals: tuple[Criterion, Criterion],
    step: int,
    bins: np.ndarray,
    scratch: ScanScratch,
    worths: np.ndarray,
) -> None:
    for f in range(len(values)):
        _clear(bins)  # the last in use stays empty, since a missing value fails every threshold
        size, in_bin, last = 0, step, np.nan
        for row in orders[f]:
            value = values[f, row]
            if value != value:
                break
            if in_bin >= step and value != last:
                size, in_bin = size + 1, 0
            add_four(bins, size - 1, four_at(sums, row))
            in_bin, last = in_bin + 1, value
        for k in range(2):
            worths[k, f] = scan(bins[: size + 1], False, goals[k], 0, size, scratch)[0]


@kernel_inner
def _clear(bins: np.ndarray) -> None:
    for b in range(len(bins)):
        bins[b, 0] = bins[b, 1] = bins[b, 2] = bins[b, 3] = 0.0


@kernel_inner
def _only_bin(bin_of: np.ndarray, ranks: np.ndarray, rows: np.ndarray) -> Any:
    """The bin that holds all the rows, if they have several ranks in it; else -1."""
    first, differs = np.int64(ranks[rows[0]]), False
    own = np.int64(bin_of[first])
    if not ((first > 0 and bin_of[first - 1] == own) or (first + 1 < len(bin_of) and bin_of[first + 1] == own)):
        return -1
    for row in rows:
        if bin_of[ranks[row]] != own:
            return -1
        differs |= ranks[row] != first
    return own if differs else -1


@kernel_inner
def _mark(order: np.ndarray, unordered: bool, start: int, end: int, accepted: np.ndarray) -> None:
    """A run from `scan`. Empty categories go with the larger side, and a threshold to the middle of a gap."""
    size, passed = len(accepted) - 1, start if start else end
    is_cut = 0 < passed < len(order)
    if not is_cut:
        low = size if end else 0
    elif unordered:
        low = size if 2 * passed > len(order) else 0
    else:
        low = (order[passed - 1] + 1 + order[passed]) // 2
    for rank in range(size):
        accepted[rank] = (rank < low) == (start == 0)
    for place in range(len(order) if is_cut and unordered else 0):
        accepted[order[place]] = start <= place < end
    accepted[size] = end == 0
