"""Compares many formulas quickly, by how much a rule with one of them would improve a list for one label.

A formula may matter only within a segment. So each rule's conditions give segments: all of them, and all but those on
one or two numeric columns, whose place a formula of these columns might take.
"""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np

from mlrule_gui.engine.compact import constants
from mlrule_gui.engine.compact.condition_search import best_cuts, total_of
from mlrule_gui.engine.compact.operands import Operands, Pair
from mlrule_gui.engine.compact.scan import OFFSET, POSITIVES, WEIGHT, Criterion
from mlrule_gui.engine.compact.search import Search
from mlrule_gui.engine.compact.tiers import DEFAULT
from mlrule_gui.engine.compact.working_list import Body
from mlrule_gui.engine.conditions import Formula

_ROUGH_CUTS, _FINE_CUTS = 64, 500


class Segment(NamedTuple):
    """The rows that meet some conditions, less those that the label's rules other than its rivals decide."""

    body: Body
    rivals: list[int]  # the slots of the rules that a formula might replace
    rows: np.ndarray
    sums: np.ndarray  # of all the sample's rows; the offset is a row's present loss

    def split(self, goal: Criterion) -> Criterion:
        """The criterion for parting it in two."""
        total = total_of(self.rows, self.sums)
        return goal._replace(direction=1.0, tier_weight=total[WEIGHT], tier_positives=total[POSITIVES])


class Find(NamedTuple):
    gain: float  # an estimate, which leaves out the penalty of the formula's condition
    formula: Formula
    segment: Segment


class Screen:
    def __init__(self, search: Search, operands: Operands, label: int) -> None:
        working, tiers, labels = search.list, search.list.tiers, np.array([label])
        self._list, self._operands, self._label, self._goal = working, operands, label, search.criterion(label)
        self._limit = search.limits.conditions
        self._bodies = {s: working.rules[s].body for s in working.order[:-1] if working.rules[s].label == label}
        rates, self._owners = tiers.rates(labels=labels), tiers.owners[:, label].astype(np.intp)
        self._sums = np.zeros((len(tiers.weights), 4))
        self._is_free = tiers.reachable(rates, DEFAULT, 0, labels, self._sums)
        residuals = self._sums[:, POSITIVES] - self._sums[:, WEIGHT] * rates[:, 0].take(self._owners)
        self._pairs = operands.pairs([test.feature for body in self._bodies.values() for test in body], residuals)

    def best(self, least_gain: float) -> list[Find]:
        """The best first. All are compared on a few rows, and the winners of the best segments on all their rows."""
        known, rough = {feature.source for feature in self._list.sample.features}, []
        for segment, pairs in self._segments():
            formulas = [formula for pair in pairs for formula in self._operands.formulas(pair) if formula not in known]
            if formulas and len(segment.rows):
                rough.append((self._best_of(formulas, segment, *_some_rows(segment), _ROUGH_CUTS), formulas))
        finds = []
        for (gain, formula, segment), formulas in sorted(rough, key=lambda found: -found[0].gain)[: constants.SEGMENTS]:
            if gain > least_gain:
                same_pair = [other for other in formulas if set(other.columns) == set(formula.columns)]
                finds.append(self._best_of(same_pair, segment, segment.rows, self._sums[segment.rows], _FINE_CUTS))
        return sorted((find for find in finds if find.gain > least_gain), key=lambda find: -find.gain)

    def _best_of(
        self, formulas: list[Formula], segment: Segment, rows: np.ndarray, sums: np.ndarray, cuts: int
    ) -> Find:
        """A rule may join its rivals, or else replace them and leave the other rows one rate."""
        working, label, values = self._list, self._label, self._operands.values(formulas, rows)
        goals = self._goal, segment._replace(rows=np.arange(len(rows)), sums=sums).split(self._goal)
        joining, replacing = best_cuts(values, sums, goals, len(rows) // cuts + 1)
        inside = np.bincount(self._owners[rows], sums[:, WEIGHT], len(working.tiers.positions))
        saved = sums[:, OFFSET].sum()
        for slot in segment.rivals:
            share = inside[slot] / max(working.tiers.tier_weights[slot, label], 1e-9)
            saved += share * working.penalties.of_rule(self._bodies[slot], label)
        gains = (np.maximum(joining, replacing + saved) - working.penalties.of_rule(segment.body, label)).round(6)
        return Find(gains.max(), formulas[gains.argmax()], segment)

    def _segments(self) -> Iterator[tuple[Segment, list[Pair]]]:
        """Each with the pairs to try there."""
        bodies, operands, seen = self._bodies, self._operands, set()
        yield self._segment((), list(bodies)), self._pairs
        for slot, body in bodies.items():
            numeric = sorted({test.feature for test in body}.intersection(operands.features))
            for dropped in (subset for size in range(3) for subset in combinations(numeric, size)):
                kept = tuple(test for test in body if test.feature not in dropped)
                pairs = [pair for pair in self._pairs if set(dropped) <= set(pair)]
                pairs = operands.alike if numeric and not dropped else pairs
                key = dropped, frozenset(test.feature for test in kept)
                if pairs and key not in seen and len(kept) < self._limit:
                    seen.add(key)
                    rivals = [s for s in bodies if s == slot or any(test.feature in dropped for test in bodies[s])]
                    yield self._segment(kept, rivals), pairs

    def _segment(self, body: Body, rivals: list[int]) -> Segment:
        is_open = np.ones(len(self._list.tiers.positions), bool)
        is_open[[slot for slot in self._bodies if slot not in rivals]] = False
        rows = np.flatnonzero(self._list.cover(body) & self._is_free)
        return Segment(body, rivals, rows[is_open[self._owners[rows]]], self._sums)


def _some_rows(segment: Segment) -> tuple[np.ndarray, np.ndarray]:
    """Rows, and their sums scaled to stand for all. A third each is drawn by weight, by positives and by loss."""
    rows, sums = segment.rows, segment.sums.take(segment.rows, axis=0)
    if len(rows) <= constants.SCREEN_ROWS:
        return rows, sums
    shares = 1 / 3 / np.maximum(total_of(rows, segment.sums), 1e-9) * [1, 1, 1, 0]
    chances = np.minimum(sums @ shares * constants.SCREEN_ROWS, 1)
    drawn = np.flatnonzero(np.diff(np.floor(chances.cumsum()), prepend=0))
    return rows[drawn], sums[drawn] / chances[drawn, None]
