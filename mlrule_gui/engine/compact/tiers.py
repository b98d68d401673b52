"""Which rule decides each cell, and the sums of each tier, kept up to date as rules come and go.

A rule lives in a slot. Slot 0 stands for the rules that the user keeps, and slot 1 is the default rule.
"""

from typing import Any, NamedTuple

import numpy as np

from mlrule_gui.engine.compact.condition_search import OFFSET, POSITIVES, REAL_ROWS, WEIGHT
from mlrule_gui.engine.jit import kernel, kernel_lean

KEPT, DEFAULT = 0, 1
FULL = 255  # the target of a cell that is certainly 1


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
        tiers = cls(targets, weights, real_rows, np.zeros(labels), prior, unset.astype(np.int16, order="C"), *slots)
        tiers.positions[KEPT], tiers.covers[DEFAULT], tiers.decides[DEFAULT] = -1, True, True
        _add_up(tiers)
        tiers.base_rates[:] = (tiers.tier_positives.sum(axis=0) + prior / 2) / (weights.sum() + prior)
        return tiers

    def with_more_slots(self) -> "Tiers":
        per_slot = ("positions", "covers", "decides", "tier_weights", "tier_positives")
        doubled: dict[str, Any] = {
            name: np.concatenate([old := getattr(self, name), np.zeros_like(old)]) for name in per_slot
        }
        return self._replace(**doubled)

    def rates(self, slots: list[int] | slice, labels: np.ndarray | slice = slice(None)) -> np.ndarray:
        weights = self.tier_weights[slots][:, labels].clip(0)
        positives = self.tier_positives[slots][:, labels].clip(0, weights)
        rates = (positives + self.prior * self.base_rates[labels]) / (weights + self.prior)
        return np.minimum(rates, 1 - 1e-16)  # huge weights would round a rate to 1, which has no log loss


@kernel_lean
def _add_up(tiers: Tiers) -> None:
    for row in range(len(tiers.weights)):
        for q in range(tiers.targets.shape[1]):
            tiers.tier_weights[tiers.owners[row, q], q] += tiers.weights[row]
            tiers.tier_positives[tiers.owners[row, q], q] += tiers.weights[row] * tiers.targets[row, q] / FULL


@kernel
def reassign(tiers: Tiers, slot: int, candidates: np.ndarray) -> None:
    """Hand the cells that the slot's rule covers and decides to the first of the candidates that does so too.

    Cells of a rule before the first candidate stay. The last candidate must cover and decide them all.
    """
    labels, covering = np.flatnonzero(tiers.decides[slot]), np.empty(len(candidates), np.int64)
    from_position = tiers.positions[slot]
    for row in np.flatnonzero(tiers.covers[slot]):
        count = 0
        for candidate in candidates:
            covering[count] = candidate
            count += tiers.covers[candidate, row]
        weight = tiers.weights[row]
        for q in labels:
            old = tiers.owners[row, q]
            if tiers.positions[old] >= from_position:
                k = 0
                while not tiers.decides[covering[k], q]:
                    k += 1
                new, positives = covering[k], weight * tiers.targets[row, q] / FULL
                tiers.owners[row, q] = new
                tiers.tier_weights[old, q] -= weight
                tiers.tier_positives[old, q] -= positives
                tiers.tier_weights[new, q] += weight
                tiers.tier_positives[new, q] += positives


@kernel
def tier_rows(tiers: Tiers, slot: int, label: int, sums: np.ndarray) -> np.ndarray:
    """The rows of one tier, whose four sums are put into `sums`."""
    rows, count, cover = np.empty(len(sums), np.int64), 0, tiers.covers[slot]
    for row in range(len(sums)):
        if cover[row] and tiers.owners[row, label] == slot:
            rows[count], count, weight = row, count + 1, tiers.weights[row]
            sums[row, WEIGHT], sums[row, POSITIVES] = weight, weight * tiers.targets[row, label] / FULL
            sums[row, OFFSET], sums[row, REAL_ROWS] = 0.0, tiers.real_rows[row]
    return rows[:count]


@kernel
def reachable_rows(
    tiers: Tiers, slot: int, position: int, labels: np.ndarray, log_rates: np.ndarray, sums: np.ndarray
) -> np.ndarray:
    """Which rows a rule at this position could change, with their four sums, for the rule that was in `slot`.

    The first label's rate is left free, and the others keep theirs. `log_rates` is slots × labels × (of 0, of 1).
    """
    reachable = np.zeros(len(sums), np.bool_)
    for row in range(len(sums)):
        weight, offset, is_free, target = tiers.weights[row], 0.0, False, 0.0
        for k in range(len(labels) - 1, -1, -1):
            owner, target = tiers.owners[row, labels[k]], tiers.targets[row, labels[k]] / FULL
            is_free = tiers.positions[owner] >= position
            if is_free:
                reachable[row] = True
                offset -= target * log_rates[owner, k, 1] + (1 - target) * log_rates[owner, k, 0]
                if k:
                    offset += target * log_rates[slot, k, 1] + (1 - target) * log_rates[slot, k, 0]
        sums[row, WEIGHT], sums[row, POSITIVES] = weight * is_free, weight * target * is_free
        sums[row, OFFSET], sums[row, REAL_ROWS] = weight * offset, tiers.real_rows[row] * is_free
    return reachable
