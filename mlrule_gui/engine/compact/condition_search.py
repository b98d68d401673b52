"""Finds the best condition for some rows: features are compared in bins, and the best few on every distinct value."""

import math
from typing import NamedTuple

import numpy as np

from mlrule_gui.engine.compact.binning import BinnedData
from mlrule_gui.engine.compact.likelihood import log_likelihood, smoothed_rate
from mlrule_gui.engine.jit import add_four, kernel, kernel_inline, kernel_inner

WEIGHT, POSITIVES, OFFSET, REAL_ROWS = range(4)
"""The four sums over a set of rows. The offset is the part of their worth that does not depend on their rate."""

IMPOSSIBLE = -1e30
_EMPTY = 1e-7  # a smaller weight is left over from rounding


class Criterion(NamedTuple):
    """What a set of rows is worth for one label: its offset, and its log-likelihood under its own rate.

    With a `direction`, the set is split off a tier, and the rest of the tier counts too.
    """

    base_rate: float
    prior: float
    evidence: float  # the penalty per nat of choice among a feature's conditions
    set_penalty: float  # per doubling of a set of categories
    min_rows: float
    direction: float = 0.0  # 1 for a higher rate than the tier's, -1 for a lower
    tier_weight: float = 0.0
    tier_positives: float = 0.0
    rate: float = 0.5  # without a direction: the rule's rate so far, by which categories are put in order


class Effort(NamedTuple):
    sample_rows: int
    shortlist: int


@kernel_inline
def worth(weight: float, positives: float, offset: float, real_rows: float, goal: Criterion) -> float:
    if weight < _EMPTY or real_rows < goal.min_rows:
        return IMPOSSIBLE
    if goal.direction:
        rest, rest_positives = goal.tier_weight - weight, goal.tier_positives - positives
        if rest < _EMPTY or goal.direction * (positives * rest - rest_positives * weight) <= 0:
            return IMPOSSIBLE
        offset = log_likelihood(rest, rest_positives, smoothed_rate(rest, rest_positives, goal.base_rate, goal.prior))
    return offset + log_likelihood(weight, positives, smoothed_rate(weight, positives, goal.base_rate, goal.prior))


@kernel
def total_of(rows: np.ndarray, sums: np.ndarray) -> np.ndarray:
    total = np.zeros((1, 4))
    for row in rows:
        add_four(total, 0, sums, row)
    return total[0]


@kernel
def worth_of(rows: np.ndarray, sums: np.ndarray, goal: Criterion) -> float:
    total = total_of(rows, sums)
    return worth(total[WEIGHT], total[POSITIVES], total[OFFSET], total[REAL_ROWS], goal)


@kernel
def best_condition(
    data: BinnedData, rows: np.ndarray, sums: np.ndarray, goal: Criterion, effort: Effort
) -> tuple[int, np.ndarray, float, float]:
    """The feature or -1, the ranks that the condition accepts, its worth less its penalty, and that penalty.

    `sums` has each row's four sums. The penalty is only the feature's own, and that for the choice within it.
    """
    histogram, total = np.zeros((data.first_bin[-1], 4)), np.zeros((2, 4))
    spacing = _fill_histogram(data, rows, sums, effort.sample_rows, histogram, total)
    rough = Criterion(goal[0], goal[1] * spacing, goal[2], goal[3], goal[4], goal[5], goal[6], goal[7], goal[8])
    values, cuts = np.full(len(data.ranks), IMPOSSIBLE), np.zeros(len(data.ranks), np.int64)
    longest, shortlist = 0, effort.shortlist if spacing > 1 else 1
    for f in range(len(data.ranks)):
        longest = max(longest, data.first_bin[f + 1] - data.first_bin[f])
    order, keys = np.empty(longest, np.int64), np.empty(longest)
    for f in range(len(data.ranks)):
        bins = histogram[data.first_bin[f] : data.first_bin[f + 1]]
        total[1, 0] = total[1, 1] = total[1, 2] = total[1, 3] = 0.0
        for b in range(len(bins)):
            add_four(total, 1, bins, b)
        if total[1, WEIGHT] > 0:  # else all rows lie in the common bin
            for lane in range(4):
                histogram[data.common_bin[f], lane] = total[0, lane] - total[1, lane]
            values[f], _, start, end = _scan(bins, data.unordered[f], rough, 0, len(bins), order, keys)
            values[f] -= goal.evidence * data.penalties[f]
            cuts[f] = data.first_bin[f] + (start if start else end)
        own = _only_bin(data, f, rows) if values[f] < IMPOSSIBLE / 2 and len(rows) else -1
        if own >= 0:
            values[f], cuts[f], shortlist = np.inf, own, shortlist + 1  # its bins say nothing, so its ranks must

    best, best_feature, best_penalty, accepted = IMPOSSIBLE / 2, -1, 0.0, np.zeros(0, np.bool_)
    for _ in range(shortlist):
        f = 0
        for other in range(len(values)):
            f = other if values[other] > values[f] + 1e-9 else f
        if not len(values) or values[f] < IMPOSSIBLE / 2:
            break
        values[f], bin_of = IMPOSSIBLE, data.bin_of[data.first_rank[f] : data.first_rank[f + 1]]
        bins, ranks = np.zeros((len(bin_of), 4)), data.ranks[f]
        for row in rows:
            add_four(bins, ranks[row], sums, row)
        first = last = 0  # the ranks in the two bins on either side of the rough cut
        for rank in range(len(bin_of)):
            first += bin_of[rank] < cuts[f] - 2
            last += bin_of[rank] < cuts[f] + 2
        value, penalty, start, end = _scan(bins, data.unordered[f], goal, first, last, order, keys)
        value, penalty = value - goal.evidence * data.penalties[f], penalty + goal.evidence * data.penalties[f]
        if value > best + 1e-9:
            best, best_feature, best_penalty, accepted = value, f, penalty, np.zeros(len(bins), np.bool_)
            _mark(bins, data.unordered[f], order, start, end, accepted)
    return best_feature, accepted, best, best_penalty


@kernel
def best_cuts(
    values: np.ndarray, orders: np.ndarray, sums: np.ndarray, goals: tuple[Criterion, Criterion], step: int
) -> np.ndarray:
    """For features that have no ranks, as features × rows with their `argsort`: per goal, each one's best cut's worth.

    Cuts are at least `step` rows apart. The worth is less the penalty for the choice among them.
    """
    worths, bins = np.empty((2, len(values))), np.empty((len(sums) + 1, 4))
    for f in range(len(values)):
        size, in_bin, last = 0, step, np.nan
        for row in orders[f]:
            value = values[f, row]
            if value != value:
                break
            if in_bin >= step and value != last:
                bins[size], size, in_bin = 0.0, size + 1, 0
            add_four(bins, size - 1, sums, row)
            in_bin, last = in_bin + 1, value
        bins[size] = 0.0  # a missing value fails every threshold
        for k in range(2):  # the last two arguments are scratch memory, which only unordered features use
            worths[k, f] = _scan(bins[: size + 1], False, goals[k], 0, size, orders[f], worths[k])[0]
    return worths


@kernel_inner
def _only_bin(data: BinnedData, feature: int, rows: np.ndarray) -> int:
    """The bin that holds all the rows, if they have several ranks in it; else -1."""
    bin_of, ranks = data.bin_of[data.first_rank[feature] : data.first_rank[feature + 1]], data.ranks[feature]
    first, differs = np.int64(ranks[rows[0]]), False
    own = bin_of[first]
    if not ((first > 0 and bin_of[first - 1] == own) or (first + 1 < len(bin_of) and bin_of[first + 1] == own)):
        return -1
    for row in rows:
        if bin_of[ranks[row]] != own:
            return -1
        differs |= ranks[row] != first
    return int(own) if differs else -1


@kernel
def _fill_histogram(
    data: BinnedData, rows: np.ndarray, sums: np.ndarray, size: int, histogram: np.ndarray, total: np.ndarray
) -> float:
    """Sum up about `size` of the rows, half of them positive if there are as many. Returns the larger sampling step."""
    positive = 0
    for row in rows:
        positive += 2 * sums[row, POSITIVES] > sums[row, WEIGHT]
    negative = len(rows) - positive
    positive_step = max(1.0, positive / max(size / 2, size - negative))
    negative_step = max(1.0, negative / max(size / 2, size - positive))
    entries, scaled = data.entries, np.empty((1, 4))
    for row in rows:
        step = positive_step if 2 * sums[row, POSITIVES] > sums[row, WEIGHT] else negative_step
        if ((row * 40503) & 0xFFFF) * step < 0x10000:  # steps of the golden ratio spread evenly
            for lane in range(4):
                scaled[0, lane] = sums[row, lane] * step
            add_four(total, 0, scaled, 0)
            for k in range(np.uint64(data.row_start[row]), np.uint64(data.row_start[row + 1])):
                add_four(histogram, entries[k], scaled, 0)
    return max(positive_step, negative_step)


@kernel_inner
def _scan(
    bins: np.ndarray, unordered: bool, goal: Criterion, first: int, last: int, order: np.ndarray, keys: np.ndarray
) -> tuple[float, float, int, int]:
    """The best run of bins, as worth less penalty, penalty, start and end. Only cuts from `first` to `last` are tried.

    A run starts at the first bin or ends at the last known one, or is the missing bin. Unordered bins are first put in
    `order`, by their worth per row, where the best set is such a run.
    """
    size, filled = len(bins) - 1, 0
    weight = positives = offset = real = 0.0
    for b in range(size):
        weight, positives = weight + bins[b, WEIGHT], positives + bins[b, POSITIVES]
        offset, real = offset + bins[b, OFFSET], real + bins[b, REAL_ROWS]
        filled += bins[b, WEIGHT] > _EMPTY
    best, best_penalty, start, end = IMPOSSIBLE, 0.0, 0, 0
    if bins[size, WEIGHT] > _EMPTY and filled:
        missing = worth(bins[size, WEIGHT], bins[size, POSITIVES], bins[size, OFFSET], bins[size, REAL_ROWS], goal)
        known = worth(weight, positives, offset, real, goal)
        best, start, end = (missing, size, size + 1) if missing > known else (known, 0, size)
    if filled < 2:
        return best, best_penalty, start, end
    if unordered:
        _put_in_order(bins, goal, order, keys)
        first, last = 0, size
    penalty, choice = goal.evidence * math.log(min(filled - 1, 24)), 0.0  # neighbouring thresholds are much alike
    low_weight = low_positives = low_offset = low_real = 0.0
    passed = 0
    for place in range(min(last, size)):  # the low sums are those of the `passed` filled bins up to this place
        b = order[place] if unordered else place
        low_weight, low_positives = low_weight + bins[b, WEIGHT], low_positives + bins[b, POSITIVES]
        low_offset, low_real = low_offset + bins[b, OFFSET], low_real + bins[b, REAL_ROWS]
        passed += bins[b, WEIGHT] > _EMPTY
        if bins[b, WEIGHT] <= _EMPTY or passed == filled or place + 1 < first:
            continue
        if unordered:
            choice += math.log((filled - passed + 1) / passed)  # the log of the number of sets of this size
            penalty = goal.evidence * choice + goal.set_penalty * math.log2(min(passed, filled - passed))
        low = worth(low_weight, low_positives, low_offset, low_real, goal) - penalty
        high = (
            worth(weight - low_weight, positives - low_positives, offset - low_offset, real - low_real, goal) - penalty
        )
        if max(low, high) > best + 1e-9:
            best, best_penalty = max(low, high), penalty
            start, end = (0, place + 1) if low >= high else (place + 1, size)
    return best, best_penalty, start, end


@kernel_inner
def _put_in_order(bins: np.ndarray, goal: Criterion, order: np.ndarray, keys: np.ndarray) -> None:
    """Shell sort, with the empty bins last."""
    size = len(bins) - 1
    for b in range(size):
        weight, positives = bins[b, WEIGHT], bins[b, POSITIVES]
        gain = positives if goal.direction else bins[b, OFFSET] + log_likelihood(weight, positives, goal.rate)
        order[b], keys[b] = b, gain / weight if weight > _EMPTY else np.inf
    gap = size
    while gap > 1:
        gap = max(1, gap * 2 // 5)
        for i in range(gap, size):
            moved, j = order[i], i
            while j >= gap and keys[order[j - gap]] > keys[moved]:
                order[j], j = order[j - gap], j - gap
            order[j] = moved


@kernel_inner
def _mark(bins: np.ndarray, unordered: bool, order: np.ndarray, start: int, end: int, accepted: np.ndarray) -> None:
    """Empty categories go with the larger side, and a threshold goes to the middle of its empty ranks."""
    size = len(bins) - 1
    cut = start if start else end
    is_cut = cut < size
    if is_cut and unordered:
        filled = 0
        for b in range(size):
            filled += bins[b, WEIGHT] > _EMPTY
        for place in range(size):
            is_low = place < cut if place < filled else 2 * cut > filled
            accepted[order[place]] = is_low == (start == 0)
        return
    if is_cut:
        next_filled = cut
        while bins[next_filled, WEIGHT] <= _EMPTY:
            next_filled += 1
        start, end = ((cut + next_filled) // 2, end) if start else (0, (cut + next_filled) // 2)
    for b in range(start, end):
        accepted[b] = True
