"""Which rule decides each cell, and the sums of each tier, kept up to date as rules come and go.

A rule lives in a slot. Slot 0 stands for the rules that the user keeps, and slot 1 is the default rule.
"""

from typing import Any, NamedTuple

import numpy as np

from mlrule_gui.engine.compact.likelihood import log
from mlrule_gui.engine.compact.scan import OFFSET, POSITIVES, REAL_ROWS, WEIGHT
from mlrule_gui.engine.jit import kernel_lean

KEPT, DEFAULT = 0, 1
FULL = 255  # the target of a cell that is certainly 1
PER_STEP = 1 / FULL  # the rate that each step of a target stands for
ALL = slice(None)


class Tiers(NamedTuple):
    targets: np.ndarray  # rows × labels, from 0 to `FULL`
    weights: np.ndarray  # per row
    real_rows: np.ndarray  # per row, the number of the user's rows that it stands for
    base_rates: np.ndarray  # per label
    prior: float  # the weight of the base rate in each tier's rate
    owners: np.ndarray  # rows × labels: the slot of the first rule that covers the row and decides the label
    positions: np.ndarray  # per slot, in the list; -1 for `KEPT`
    covers: np.ndarray  # slots × rows
    decides: np.ndarray  # slots × labels
    tier_weights: np.ndarray  # slots × labels
    tier_positives: np.ndarray

    @classmethod
    def of(
        cls, targets: np.ndarray, unset: np.ndarray, weights: np.ndarray, real_rows: np.ndarray, prior: float
    ) -> "Tiers":
        """With only the default rule, which decides the cells that are `unset`."""
        rows, labels = targets.shape
        slots = np.zeros(2, np.int64), np.zeros((2, rows), bool), np.zeros((2, labels), bool), *np.zeros((2, 2, labels))
        tiers = cls(targets, weights, real_rows, np.zeros(labels), prior, unset.astype(np.uint16, order="C"), *slots)
        tiers.positions[KEPT], tiers.covers[DEFAULT], tiers.decides[DEFAULT] = -1, True, True
        _add_up(tiers.owners, weights, targets, tiers.tier_weights, tiers.tier_positives)
        tiers.base_rates[:] = (tiers.tier_positives.sum(axis=0) + prior / 2) / (weights.sum() + prior)
        return tiers

    def with_more_slots(self) -> "Tiers":
        per_slot = ("positions", "covers", "decides", "tier_weights", "tier_positives")
        doubled: dict[str, Any] = {
            name: np.concatenate([old := getattr(self, name), np.zeros_like(old)]) for name in per_slot
        }
        return self._replace(**doubled)

    def rates(self, slots: list[int] | slice = ALL, labels: np.ndarray | slice = ALL) -> np.ndarray:
        weights = np.maximum(self.tier_weights[slots][:, labels], 0)
        positives = np.minimum(np.maximum(self.tier_positives[slots][:, labels], 0), weights)
        rates = (positives + self.prior * self.base_rates[labels]) / (weights + self.prior)
        return np.minimum(rates, 1 - 1e-16)  # huge weights would round a rate to 1, which has no log loss

    def reassign(self, slot: int, candidates: np.ndarray) -> None:
        """Hand the cells that the slot's rule covers and decides to the first of the candidates that does so too.

        Cells of a rule before the first candidate stay. The last candidate must cover and decide them all.
        """
        rows, labels = self.covers[slot].nonzero()[0], self.decides[slot].nonzero()[0]
        _reassign(self, rows, labels, self.positions[slot], candidates.copy(), candidates.copy())

    def rows_of(self, slot: int, label: int, sums: np.ndarray) -> np.ndarray:
        """The rows of one tier, whose four sums are put into `sums`."""
        rows = np.empty(len(sums) + 1, np.int64)
        return rows[: _list_rows(self, slot, label, rows, sums)]

    def reachable(
        self, rates: np.ndarray, slot: int, position: int, labels: np.ndarray, sums: np.ndarray
    ) -> np.ndarray:
        """Which rows a rule at this position could change, with their four sums, for the rule that was in `slot`.

        The first label's rate is left free, and the others keep theirs. `rates` are theirs per slot, from before.
        """
        reachable = np.empty(len(sums), bool)
        _reach(
            self,
            np.ascontiguousarray(rates),
            slot,
            position,
            labels,
            np.empty((len(labels), len(rates), 3)),
            sums,
            reachable,
        )
        return reachable


@kernel_lean
def _add_up(
    owners: np.ndarray, weights: np.ndarray, targets: np.ndarray, totals: np.ndarray, positives: np.ndarray
) -> None:
    for row in range(len(weights)):
        for q in range(targets.shape[1]):
            totals[owners[row, q], q] += weights[row]
            positives[owners[row, q], q] += weights[row] * (targets[row, q] * PER_STEP)


@kernel_lean
def _reassign(
    tiers: Tiers, rows: np.ndarray, labels: np.ndarray, position: int, candidates: np.ndarray, covering: np.ndarray
) -> None:
    relevant = 0  # the candidates that decide any of the labels move to the front
    for candidate in candidates:
        for label in labels:
            if tiers.decides[candidate, label]:
                candidates[relevant], relevant = candidate, relevant + 1
                break
    for listed in rows:
        count, row = 0, np.uint64(listed)
        for candidate in candidates[:relevant]:
            covering[np.uint64(count)] = candidate
            count += tiers.covers[np.uint64(candidate), row]
        weight = tiers.weights[row]
        for label in labels:
            q = np.uint64(label)
            old = tiers.owners[row, q]
            if tiers.positions[old] >= position:
                k = 0
                while not tiers.decides[np.uint64(covering[k]), q]:
                    k += 1
                new, positives = np.uint64(covering[k]), weight * (tiers.targets[row, q] * PER_STEP)
                tiers.owners[row, q] = new
                tiers.tier_weights[old, q] -= weight
                tiers.tier_positives[old, q] -= positives
                tiers.tier_weights[new, q] += weight
                tiers.tier_positives[new, q] += positives


@kernel_lean
def _list_rows(tiers: Tiers, slot: int, label: int, rows: np.ndarray, sums: np.ndarray) -> int:
    count, owners, targets = 0, tiers.owners[:, label], tiers.targets[:, label]
    for row in range(len(sums)):
        rows[np.uint64(count)] = row
        count += owners[row] == slot
    for listed in rows[:count]:
        own = np.uint64(listed)
        sums[own, WEIGHT], sums[own, POSITIVES] = tiers.weights[own], tiers.weights[own] * (targets[own] * PER_STEP)
        sums[own, OFFSET], sums[own, REAL_ROWS] = 0.0, tiers.real_rows[own]
    return count


@kernel_lean
def _reach(
    tiers: Tiers,
    rates: np.ndarray,
    slot: int,
    position: int,
    labels: np.ndarray,
    by_owner: np.ndarray,
    sums: np.ndarray,
    reachable: np.ndarray,
) -> None:
    """`by_owner` gets, per label and slot: 1 if the rule can take its cells, and their offset as a + b × target."""
    for k in range(len(labels)):
        own_zero, own_one = (log(1 - rates[slot, k]), log(rates[slot, k])) if k else (0.0, 0.0)
        for owner in range(len(rates)):
            is_free, rate = 1.0 * (tiers.positions[owner] >= position), rates[owner, k]
            zero, one = is_free * (own_zero - log(1 - rate)), is_free * (own_one - log(rate))
            by_owner[k, owner, 0], by_owner[k, owner, 1], by_owner[k, owner, 2] = is_free, zero, (one - zero) * PER_STEP
    first, owners, targets = by_owner[0], tiers.owners[:, labels[0]], tiers.targets[:, labels[0]]
    for row in range(len(sums)):
        weight, owner, target = tiers.weights[row], owners[row], targets[row]
        is_free, offset = first[owner, 0], first[owner, 1] + first[owner, 2] * target
        sums[row, WEIGHT], sums[row, POSITIVES] = weight * is_free, weight * is_free * (target * PER_STEP)
        sums[row, OFFSET], sums[row, REAL_ROWS], reachable[row] = (
            weight * offset,
            tiers.real_rows[row] * is_free,
            is_free > 0,
        )
    for k in range(1, len(labels)):
        other, owners, targets = by_owner[k], tiers.owners[:, labels[k]], tiers.targets[:, labels[k]]
        for row in range(len(sums)):
            sums[row, OFFSET] += tiers.weights[row] * (other[owners[row], 1] + other[owners[row], 2] * targets[row])
            reachable[row] |= other[owners[row], 0] > 0
