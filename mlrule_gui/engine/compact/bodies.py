"""Finds the body whose rows have the highest sum of gains, less a price per condition."""

from typing import NamedTuple

import numpy as np

from mlrule_gui.engine.compact.binning import Grid
from mlrule_gui.engine.jit import kernel_inner, kernel_lean, popcount, stopped

VALUE_COST = 0.5  # of each further value in a "one of", in conditions
PASSES = 2


class Effort(NamedTuple):
    price: float  # of a condition
    max_tests: int
    sample: int  # a condition is looked for on about this many gaining and as many losing rows, then checked on all
    leniency: float  # 0 to 1: how far a new body's first conditions overlook losses, which later ones may cut away
    seed: int


class Workspace(NamedTuple):
    failed: np.ndarray  # per row, a bit for each condition that it fails
    rows: np.ndarray
    sums: np.ndarray  # per bin

    @classmethod
    def of(cls, grid: Grid) -> "Workspace":
        rows = grid.codes.shape[1]
        return cls(np.empty(rows, np.uint16), np.empty(rows, np.uint32), np.empty(grid.first_bin[-1], np.float64))


@kernel_inner
def _test_cost(grid: Grid, feature: int, mask: int) -> float:
    if not grid.nominal[feature]:
        return 1.0
    others = grid.first_bin[feature + 1] - grid.first_bin[feature] - 2
    accepted = popcount(np.uint64(mask))
    named = others + 1 - accepted if mask >> others & 1 else accepted
    return 1 + VALUE_COST * max(named - 1, 0)


@kernel_inner
def _best_test(grid: Grid, sums: np.ndarray, total: float, price: float) -> tuple[int, int]:
    """The feature and mask with the highest sum. Among equals the earliest wins, whatever the rounding."""
    best, best_feature, best_mask = -np.inf, 0, 0
    margin, extra = price * 1e-6, price * VALUE_COST
    for f in range(len(grid.usual)):
        first = np.uint64(grid.first_bin[f])
        size = grid.first_bin[f + 1] - grid.first_bin[f] - 1
        rest = total
        for b in range(size + 1):
            rest -= sums[first + np.uint64(b)]
        sums[first + grid.usual[f]] = rest
        missing = sums[first + np.uint64(size)]
        known, every = total - missing, (1 << size) - 1
        if grid.nominal[f]:
            for negated in range(2):  # name the values to accept, or those to refuse
                sign = 1 - 2 * negated
                named, value, top, top_value = 0, extra, 0, -np.inf
                for b in range(size - 1):
                    own = sign * sums[first + np.uint64(b)]
                    if own > extra:
                        named |= 1 << b
                        value += own - extra
                    if own > top_value:
                        top, top_value = 1 << b, own
                if not named:
                    named, value = top, top_value
                if value + negated * known > best:
                    best, best_feature = value + negated * known + margin, f
                    best_mask = every ^ named if negated else named
        else:
            below = 0.0
            for b in range(size - 1):
                below += sums[first + np.uint64(b)]
                if max(below, known - below) > best:
                    best, best_feature, best_mask = max(below, known - below) + margin, f, (2 << b) - 1
                    if below < known - below:
                        best_mask ^= every
        if abs(missing) > margin and max(missing, known) > best:
            best, best_feature = max(missing, known) + margin, f
            best_mask = every + 1 if missing > known else every
    return best_feature, best_mask


@kernel_inner
def _sum_bins(grid: Grid, gains: np.ndarray, count: int, loss_weight: float, effort: Effort, space: Workspace) -> float:
    """Fill `space.sums` from a sample of the first `count` of `space.rows`, and return the sample's total."""
    sums, rows, entries, row_start = space.sums, space.rows, grid.entries, grid.row_start
    for b in range(len(sums)):
        sums[b] = 0
    gaining = 0
    for i in range(count):
        gaining += gains[rows[i]] > 0
    gain_share, loss_share = (
        min(1.0, effort.sample / max(gaining, 1)),
        min(1.0, effort.sample / max(count - gaining, 1)),
    )
    total = 0.0
    for i in range(count):
        row = rows[i]
        share = gain_share if gains[row] > 0 else loss_share
        if (row * 40503 + effort.seed) & 0xFFFF < share * 0x10000:  # steps of the golden ratio spread evenly
            amount = gains[row] / share * (1.0 if gains[row] > 0 else loss_weight)
            total += amount
            for k in range(np.uint64(row_start[row]), np.uint64(row_start[row + 1])):
                sums[entries[k]] += amount
    return total


@kernel_inner
def _mark(grid: Grid, draft: np.void, k: int, failed: np.ndarray) -> None:
    """Note the rows that fail condition `k`. An unused place has the mask -1, which accepts all."""
    codes, refused, others = grid.codes[draft["features"][k]], ~draft["masks"][k], ~(1 << k)
    for row in range(len(failed)):
        failed[row] = (failed[row] & others) | ((refused >> codes[row] & 1) << k)


@kernel_lean
def fit_body(
    grid: Grid, gains: np.ndarray, drafts: np.ndarray, slot: int, effort: Effort, space: Workspace, flag: np.ndarray
) -> None:
    """Improve the draft's body one condition at a time. `space.failed` ends as 0 on the rows that match."""
    draft, failed, rows = drafts[slot], space.failed, space.rows
    for row in range(len(failed)):
        failed[row] = 0
    for k in range(draft.tests):
        _mark(grid, draft, k, failed)
    growing = effort.leniency > 0
    k = settled = 0
    for _ in range((PASSES + 1) * (effort.max_tests + 1)):
        places = min(draft.tests + 1, effort.max_tests)
        if settled >= places or stopped(flag):
            break
        k = draft.tests if growing else (k + 1) % places
        count, gain, loss, value = 0, 0.0, 0.0, 0.0
        others = ~(1 << k)
        for row in range(len(failed)):
            rows[count] = row
            count += (failed[row] & others == 0) & (gains[row] != 0)
        for i in range(count):
            amount = gains[rows[i]]
            gain += max(amount, 0.0)
            loss += max(-amount, 0.0)
            value += amount * (failed[rows[i]] == 0)
        feature, mask, changed = draft.features[k], -1, False
        if k < draft.tests:
            mask = draft.masks[k]
            value -= effort.price * _test_cost(grid, feature, mask)
            if gain - loss >= value:
                mask, value, changed = -1, gain - loss, True
        if loss > effort.price and gain - effort.price > value:
            loss_weight = min(1.0, gain / loss) ** effort.leniency if growing else 1.0
            total = _sum_bins(grid, gains, count, loss_weight, effort, space)
            new_feature, new_mask = _best_test(grid, space.sums, total, effort.price)
            codes, new_value = grid.codes[new_feature], -effort.price * _test_cost(grid, new_feature, new_mask)
            for i in range(count):
                new_value += gains[rows[i]] * (new_mask >> codes[rows[i]] & 1)
            if new_mask and new_value > value + effort.price * 1e-6:
                feature, mask, changed = new_feature, new_mask, True
        settled = 1 if changed else settled + 1
        if changed:
            draft.tests += k == draft.tests
            draft.features[k], draft.masks[k] = feature, mask
            if mask == -1:  # the last condition takes the place of a dropped one
                last = draft.tests = draft.tests - 1
                draft.features[k], draft.masks[k] = draft.features[last], draft.masks[last]
                draft.masks[last] = -1
                _mark(grid, draft, last, failed)
                settled = 0
            _mark(grid, draft, k, failed)
        growing = growing and changed and draft.tests < effort.max_tests
    draft.cost = 0.0
    for k in range(draft.tests):
        draft.cost += _test_cost(grid, draft.features[k], draft.masks[k])
