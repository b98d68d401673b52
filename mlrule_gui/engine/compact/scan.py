"""Finds the best cut through one feature's bins."""

import math
from typing import NamedTuple

import numpy as np

from mlrule_gui.engine.compact.likelihood import log, log_likelihood, smoothed_rate
from mlrule_gui.engine.jit import four_at, kernel_inline, kernel_inner, larger

WEIGHT, POSITIVES, OFFSET, REAL_ROWS = range(4)
"""The four sums over a set of rows. The offset is the part of their worth that does not depend on their rate."""

IMPOSSIBLE = -1e30
EMPTY = 1e-7  # a smaller weight is left over from rounding
_LANES = 8  # the most numbers in one vector instruction
_UNLIKE_THRESHOLDS = 24.0  # more are hardly more to choose from, since neighbours are much alike

Sums = tuple[float, float, float, float]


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


class ScanScratch(NamedTuple):
    order: np.ndarray  # the bins that hold rows, less the missing one
    running: np.ndarray  # per such bin, the four sums up to it
    worths: np.ndarray  # per cut, the worth of its better side
    is_low: np.ndarray  # per cut, whether that is the low side

    @classmethod
    def of(cls, bins: int) -> "ScanScratch":
        return cls(np.zeros(bins, np.int64), np.zeros(4 * (bins + _LANES)), *np.zeros((2, bins + _LANES)))


@kernel_inline
def _own_worth(sums: Sums, goal: Criterion) -> float:
    weight, positives, offset, real_rows = sums
    value = offset + log_likelihood(weight, positives, smoothed_rate(weight, positives, goal.base_rate, goal.prior))
    return IMPOSSIBLE if (weight < EMPTY) | (real_rows < goal.min_rows) else value


@kernel_inline
def _split_worth(sums: Sums, goal: Criterion) -> float:
    weight, positives, _, real_rows = sums
    rest, rest_positives = goal.tier_weight - weight, goal.tier_positives - positives
    offset = log_likelihood(rest, rest_positives, smoothed_rate(rest, rest_positives, goal.base_rate, goal.prior))
    value = _own_worth((weight, positives, offset, real_rows), goal)
    is_wrong_way = goal.direction * (positives * rest - rest_positives * weight) <= 0
    return IMPOSSIBLE if (rest < EMPTY) | is_wrong_way else value


@kernel_inner
def worth(sums: Sums, goal: Criterion) -> float:
    return _split_worth(sums, goal) if goal.direction else _own_worth(sums, goal)


@kernel_inner
def scan(
    bins: np.ndarray, unordered: bool, goal: Criterion, first: int, last: int, scratch: ScanScratch
) -> tuple[float, float, int, int, int]:
    """The best run in `scratch.order`, as worth less penalty, penalty, start and end; and the length of that order.

    A run starts at the first bin or ends at the last, or is empty and stands for the missing bin. Only cuts between the
    bins `first` and `last` are tried. Unordered bins are sorted by their worth per row, where the best set is a run.
    """
    order, running, worths, is_low = scratch
    size, filled = len(bins) - 1, 0
    for b in range(size):
        order[np.uint64(filled)] = b
        filled += bins[b, WEIGHT] > EMPTY
    if unordered:
        _sort(bins, goal, order[:filled], worths)
    weight = positives = offset = real = 0.0
    for k in range(filled):
        own = np.uint64(order[k])
        weight, positives = weight + bins[own, WEIGHT], positives + bins[own, POSITIVES]
        offset, real = offset + bins[own, OFFSET], real + bins[own, REAL_ROWS]
        running[4 * k], running[4 * k + 1], running[4 * k + 2], running[4 * k + 3] = weight, positives, offset, real
    known, best, best_penalty, start, end = (weight, positives, offset, real), IMPOSSIBLE, 0.0, 0, 0
    if bins[size, WEIGHT] > EMPTY and filled:
        missing = worth(four_at(bins, size), goal)
        best = worth(known, goal)
        best, end = (missing, 0) if missing > best else (best, filled)
    lowest, highest = 0, filled - 1  # the range of cuts to try; cut k follows `order[k]`
    while lowest < highest and order[lowest] + 1 < first:
        lowest += 1
    while lowest < highest and order[highest - 1] >= last:
        highest -= 1
    if lowest >= highest:
        return best, best_penalty, start, end, filled

    count = highest - lowest
    _score_cuts(running[4 * lowest :], count, known, goal, worths, is_low)
    penalty, choice = goal.evidence * log(min(filled - 1.0, _UNLIKE_THRESHOLDS)), 0.0
    top, k = IMPOSSIBLE, 0
    for cut in range(0 if unordered else count):
        top = larger(top, worths[cut])
    while k + 1 < count and not unordered and worths[k] < top - 1e-9:
        k += 1
    for passed in range(1, filled if unordered else 0):
        choice += log((filled - passed + 1) / passed)  # the log of the number of sets of this size
        own_penalty = goal.evidence * choice + goal.set_penalty * math.log2(min(passed, filled - passed))
        if passed == 1 or worths[passed - 1] - own_penalty > worths[k] - penalty + 1e-9:
            k, penalty = passed - 1, own_penalty
    if worths[k] - penalty > best + 1e-9:
        best, best_penalty = worths[k] - penalty, penalty
        start, end = (0, lowest + k + 1) if is_low[k] else (lowest + k + 1, filled)
    return best, best_penalty, start, end, filled


@kernel_inline
def _sides(running: np.ndarray, k: int, known: Sums) -> tuple[Sums, Sums]:
    low = running[4 * k], running[4 * k + 1], running[4 * k + 2], running[4 * k + 3]
    return low, (known[0] - low[0], known[1] - low[1], known[2] - low[2], known[3] - low[3])


@kernel_inner
def _score_cuts(
    running: np.ndarray, count: int, known: Sums, goal: Criterion, worths: np.ndarray, is_low: np.ndarray
) -> None:
    """The loops have no branches and are padded, so that they run as vector instructions throughout."""
    count = (count + _LANES - 1) & -_LANES
    for k in range(count if goal.direction else 0):
        low, high = _sides(running, k, known)
        leads = goal.direction * (low[POSITIVES] * high[WEIGHT] - high[POSITIVES] * low[WEIGHT]) >= 0
        worths[k], is_low[k] = _split_worth(low if leads else high, goal), leads  # the other is worth less than the two
    for k in range(0 if goal.direction else count):
        low, high = _sides(running, k, known)
        of_low, of_high = _own_worth(low, goal), _own_worth(high, goal)
        worths[k], is_low[k] = larger(of_low, of_high), of_low >= of_high


@kernel_inner
def _sort(bins: np.ndarray, goal: Criterion, order: np.ndarray, keys: np.ndarray) -> None:
    """Shell sort."""
    for b in order:
        weight, positives = bins[b, WEIGHT], bins[b, POSITIVES]
        gain = positives if goal.direction else bins[b, OFFSET] + log_likelihood(weight, positives, goal.rate)
        keys[b] = gain / weight
    gap = len(order)
    while gap > 1:
        gap = gap * 2 // 5 if gap > 4 else 1
        for i in range(gap, len(order)):
            moved, j = order[i], i
            while j >= gap and keys[order[j - gap]] > keys[moved]:
                order[j], j = order[j - gap], j - gap
            order[j] = moved
