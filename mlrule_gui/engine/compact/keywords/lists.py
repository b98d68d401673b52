"""A list of keyword rules under construction: for one label, or for all classes."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from mlrule_gui.engine.compact.keywords.bodies import NO_BODY, NONE_OF, best_body, cover, divided, penalty_of
from mlrule_gui.engine.compact.keywords.sets import CandidateIndex, KeywordPenalties, RowGains, SetScratch
from mlrule_gui.engine.jit import kernel_inline, kernel_lean
from mlrule_gui.engine.learning import Control

NO_LABEL, DECIDED = -1, -2
"""The truth of a row that has none of the list's labels, and of one that the user's kept rules decide."""


class KeywordRule(NamedTuple):
    label: int
    body: np.ndarray  # see bodies.py
    value: float = 0.0  # its gain less its penalties
    tp: float = 0.0  # among the rows that it decided when it was last placed
    fp: float = 0.0


class KeywordTask(NamedTuple):
    """What all lists of a fit share."""

    candidates: CandidateIndex
    penalties: KeywordPenalties
    max_conditions: int
    min_coverage: int
    control: Control


class KeywordList:
    def __init__(
        self,
        task: KeywordTask,
        scratch: SetScratch,
        labels: list[int],
        truth: np.ndarray,
        cost: float,
        rules: Iterable[KeywordRule] = (),
    ) -> None:
        """`truth` has each row's label, and `cost` is that of a false alarm."""
        self._task, self._scratch, self._labels, self._truth, self._cost = task, scratch, labels, truth, cost
        self._every_row, self._gains = np.arange(len(truth), dtype=np.uint32), np.zeros(len(truth))
        self.rules = list(rules)
        self._covers = [cover(task.candidates, rule.body, scratch.matches) for rule in self.rules]
        self._owners = np.full(len(truth), len(self.rules), np.int32)  # per row, its first rule, or one past the last
        for position in reversed(range(len(self.rules))):
            self._owners[self._covers[position]] = position

    def improve(self) -> list[KeywordRule]:
        """Rules are proposed for the end of the list and then, as exceptions to other classes' rules, for its top."""
        hopeful = labels = self._labels
        while hopeful:
            hopeful = [label for label in hopeful if self._add(label, len(self.rules))]
        for label in labels if len(labels) > 1 else ():
            self._add(label, 0)
        for body in [rule.body for rule in self.rules]:
            if not self._task.control.stopped:
                self._revise(next(position for position, rule in enumerate(self.rules) if rule.body is body))
        self.drop_small_rules()
        return self.rules

    def drop_small_rules(self) -> None:
        """Those to which earlier rules leave fewer rows than `min_coverage`."""
        weights, least = self._task.candidates.weights * (self._truth != DECIDED), self._task.min_coverage
        while least > 1:
            is_small = np.bincount(self._owners, weights, len(self.rules))[: len(self.rules)] < least
            if not is_small.any():
                break
            self._remove(int(is_small.argmax()))

    def append_remainder(self, rule: KeywordRule) -> None:
        """Append a rule from another list, less its keywords that have nothing left to gain, if it still pays half."""
        index, gains = self._task.candidates, self._gains_of(rule.label, len(self.rules)).of_row
        rows, is_tp = cover(index, rule.body, self._scratch.matches), np.zeros(len(gains), bool)
        is_tp[rows] = gains[rows] > 0
        has_tp = [is_tp[index.rows[index.first_row[k] : index.first_row[k + 1]]].any() for k in rule.body[:, 1]]
        body = rule.body[np.array(has_tp, bool) | (rule.body[:, 0] == NONE_OF)]
        if len(body) and 2 * gains[rows].sum() > penalty_of(body, self._task.penalties):
            self._insert(len(self.rules), rule._replace(body=body), cover(index, body, self._scratch.matches))

    def _add(self, label: int, position: int) -> bool:
        index, penalties, most, _, control = self._task
        if control.stopped:
            return False
        if any(rule.label == label for rule in self.rules):
            penalties = penalties._replace(label=0.0)
        body, value = best_body(index, self._gains_of(label, position), penalties, self._scratch, most, NO_BODY, True)
        return value > 0 and self._place(label, body)

    def _revise(self, position: int) -> None:
        (index, penalties, most, *_), rule = self._task, self._remove(position)
        body, _ = best_body(
            index, self._gains_of(rule.label, position), penalties, self._scratch, most, rule.body, False
        )
        self._place(rule.label, body)

    def _gains_of(self, label: int, position: int) -> RowGains:
        weights = self._task.candidates.weights
        _fill_gains(self._gains, self._owners, self._heads(), self._truth, weights, label, position, self._cost)
        return divided(self._gains, self._every_row, weights)

    def _heads(self) -> np.ndarray:
        return np.array([*(rule.label for rule in self.rules), NO_LABEL], np.int32)

    def _place(self, label: int, body: np.ndarray) -> bool:
        """Where it gains most, if it pays. Of equal places, it gets the nearest to where its precision belongs."""
        if not len(body) and len(self._labels) > 1:  # the default class is chosen last
            return False
        index, rows = self._task.candidates, cover(self._task.candidates, body, self._scratch.matches)
        gains, tp, fp = sums = np.zeros((3, len(self.rules) + 1))
        _by_position(rows, self._owners, self._heads(), self._truth, index.weights, label, self._cost, sums)
        precision = tp[0] / (tp[0] + fp[0] + 2)
        by_precision = sum(rule.tp > precision * (rule.tp + rule.fp + 2) for rule in self.rules)
        position = int((gains - 1e-6 * abs(np.arange(len(gains)) - by_precision)).argmax())
        value = gains[position] - penalty_of(body, self._task.penalties)
        if value <= 0 or tp[position] + fp[position] < self._task.min_coverage:
            return False
        self._insert(position, KeywordRule(label, body, value, tp[position], fp[position]), rows)
        return True

    def _insert(self, position: int, rule: KeywordRule, rows: np.ndarray) -> None:
        self.rules.insert(position, rule)
        self._covers.insert(position, rows)
        self._owners += self._owners >= position
        self._owners[rows] = np.minimum(self._owners[rows], position)

    def _remove(self, position: int) -> KeywordRule:
        """Its rows go to the next rule that covers them."""
        del self._covers[position]
        rule, owners = self.rules.pop(position), self._owners
        is_freed = owners == position
        owners -= owners > position
        owners[is_freed] = len(self.rules)
        if later := self._covers[position:]:
            rows = np.concatenate(later)
            taken = np.flatnonzero(is_freed[rows])
            takers = np.searchsorted(np.cumsum(list(map(len, later))), taken, side="right") + position
            np.minimum.at(owners, rows[taken], takers.astype(np.int32))
        return rule


@kernel_inline
def _gain(truth: int, label: int, head: int, cost: float) -> float:
    """Of giving a row the label, in place of the head of the rule that has it now."""
    new, old = 1.0 if truth == label else -cost, 1.0 if truth == head else -cost
    return (new - old * (head != NO_LABEL)) * (truth != DECIDED)


@kernel_lean
def _fill_gains(
    gains: np.ndarray,
    owners: np.ndarray,
    heads: np.ndarray,
    truth: np.ndarray,
    weights: np.ndarray,
    label: int,
    position: int,
    cost: float,
) -> None:
    for row in range(len(gains)):
        gains[row] = weights[row] * (owners[row] >= position) * _gain(truth[row], label, heads[owners[row]], cost)


@kernel_lean
def _by_position(
    rows: np.ndarray,
    owners: np.ndarray,
    heads: np.ndarray,
    truth: np.ndarray,
    weights: np.ndarray,
    label: int,
    cost: float,
    sums: np.ndarray,
) -> None:
    """Sums up the gain, the true and the false positives of a rule on these rows, each per position in the list."""
    for row in rows:
        sums[0, owners[row]] += weights[row] * _gain(truth[row], label, heads[owners[row]], cost)
        sums[1 + (truth[row] != label), owners[row]] += weights[row] * (truth[row] != DECIDED)
    for position in range(len(heads) - 2, -1, -1):
        for lane in range(3):
            sums[lane, position] += sums[lane, position + 1]
