"""Flags the tiers with the highest rates until a budget is used up, and splits the one that does not fit."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from mlrule_gui.engine.compact.cuts import predicting, with_default_rule, without_idle_default
from mlrule_gui.engine.compact.features import RankedFeature, cells_of
from mlrule_gui.engine.compact.settings import CompactSettings
from mlrule_gui.engine.conditions import UNSET, Category, FeatureTest, Missing, TextTest, Threshold
from mlrule_gui.engine.rules import DecisionList, LabelValue, Rule
from mlrule_gui.engine.table import Examples
from mlrule_gui.engine.weights import weights_or_ones

_FILLED = 0.97  # of the budget; the rest is not worth a further rule
_MAX_SPLITS = 3
_SHORTFALL = 10  # a part loses so many positives for each that it lacks to reach its tier's rate
_COMPARED_ROWS = 20_000  # features are compared on about this many of a tier's rows


class _Tier(NamedTuple):
    rate: float
    position: int  # of its rule
    label: str
    rows: np.ndarray


class _Part(NamedTuple):
    """Of a tier. One that fits the room beats any that does not."""

    fits: bool
    merit: float  # about its positives if it fits, and else its rate
    condition: FeatureTest


class Budget:
    def __init__(
        self, examples: Examples, features: Sequence[RankedFeature], settings: CompactSettings, start: int
    ) -> None:
        """Rules before `start` stay as they are."""
        self._examples, self._settings, self._start = examples, settings, start
        self._features = [own for own in features if own.column.kind != "date"]  # new rows would all be on one side
        self._weights = weights_or_ones(examples.weights, len(examples))

    def apply(self, model: DecisionList, labels: Sequence[str], share: float) -> DecisionList:
        """At most this share of the rows gets any of the labels. With a cost too, only tiers that repay it do."""
        model, weights = with_default_rule(model), self._weights
        rules, costs = list(model.rules), self._settings.costs(labels)
        kept = replace(model, rules=model.rules[: self._start]).predict(self._examples.table)
        flagged = kept[:, [model.labels.index(label) for label in labels]].sum(axis=1) > 0
        budget, splits = share * weights.sum() + 1e-9, list[tuple[int, Rule]]()
        for rate, index, label, rows in sorted(self._tiers(model, labels), key=lambda tier: -tier.rate):
            room, rows = budget - weights[flagged].sum(), rows[~flagged[rows]]
            is_wanted = room > (1 - _FILLED) * budget and rate >= 1 / (1 + costs.get(label, math.inf))
            is_flagged = is_wanted and weights[rows].sum() <= room
            rules[index] = predicting(model, rules[index], label, is_flagged)
            flagged[rows] = is_flagged
            most = min(_MAX_SPLITS, (self._settings.max_rules or math.inf) - len(rules) + (not rules[-1].head))
            while is_wanted and not is_flagged and room > (1 - _FILLED) * budget and len(splits) < most:
                stays = rules[index].body or model.exclusive  # so the tier's own rule must keep enough rows
                spare = weights[rows].sum() - self._settings.min_coverage if stays else room
                body, part = self._split(rules[index].body, rows, label, min(room, spare))
                if not len(part):
                    break
                splits.append((index, Rule(body, (LabelValue(label, 1),), model.exclusive, "selected")))
                flagged[part], room, rows = True, room - weights[part].sum(), np.setdiff1d(rows, part)
        for index, rule in sorted(splits, key=lambda split: split[0])[::-1]:
            rules.insert(index, rule)
        return without_idle_default(replace(model, rules=tuple(rules)))

    def _tiers(self, model: DecisionList, labels: Sequence[str]) -> Iterator[_Tier]:
        walk = model.start(self._examples.table)
        for index, rule in enumerate(model.rules):
            rows, rates = np.flatnonzero(walk.reaches(rule.body)), dict(rule.rates)
            decided = labels if rule.stops or not rule.body else [label for label, _ in rule.head if label in labels]
            for label in decided if index >= self._start else ():
                q = walk.label_index[label]
                yield _Tier(rates.get(label, model.unset_rates[q]), index, label, rows[walk.states[q, rows] == UNSET])
            walk.apply(rule)

    def _split(self, body: tuple, rows: np.ndarray, label: str, room: float) -> tuple[tuple, np.ndarray]:
        """The body with further conditions, and those of the rows that they leave; none if no part fits."""
        table, truth = self._examples.table, self._examples.truth_by_label[self._examples.labels.index(label)]

        def best_part(feature: RankedFeature, among: np.ndarray) -> _Part | None:
            values, share = cells_of(feature.source, table), self._weights[among].sum() / self._weights[rows].sum()
            return _best_part(feature, values[among], truth[among], self._weights[among], room * share)

        if room < self._settings.min_coverage:
            return body, rows[:0]
        while self._weights[rows].sum() > room:
            some = rows[:: len(rows) // _COMPARED_ROWS + 1]
            parts = [(part[:2], feature) for feature in self._features if (part := best_part(feature, some))]
            part = best_part(max(parts, key=lambda found: found[0])[1], rows) if parts else None
            if part is None:
                return body, rows[:0]
            body, rows = _narrowed(body, part.condition), rows[part.condition.holds(table)[rows]]
            if len(body) > (self._settings.max_conditions or math.inf):
                return body, rows[:0]
        return body, rows if self._weights[rows].sum() >= self._settings.min_coverage else rows[:0]


def _narrowed(body: tuple, condition: FeatureTest) -> tuple:
    """With a condition that splits the body's rows, and without what it implies or rules out."""

    def is_implied(old: object) -> bool:
        if isinstance(old, Threshold) and isinstance(condition, Threshold):
            return (old.term, old.is_upper_bound) == (condition.term, condition.is_upper_bound)
        if isinstance(old, TextTest) and isinstance(condition, TextTest) and old.term == condition.term:
            return not (old.negated or condition.negated) and set(condition.values) <= set(old.values)
        return isinstance(old, Category) and isinstance(condition, Category) and old.term == condition.term

    def remainder(old: object) -> object:
        if isinstance(old, TextTest) and isinstance(condition, TextTest) and old.term == condition.term:
            values = tuple(value for value in old.values if value not in condition.values)
            return replace(old, values=values) if condition.negated and not old.negated else old
        return old

    return (*(remainder(old) for old in body if not is_implied(old)), condition)


def _best_part(
    feature: RankedFeature, values: np.ndarray, truth: np.ndarray, weights: np.ndarray, room: float
) -> _Part | None:
    distinct, places = np.unique(values, return_inverse=True)
    sizes, positives = np.bincount(places, weights), np.bincount(places, weights * truth)
    known, parts, rate = np.flatnonzero(~np.isnan(distinct)), [], positives.sum() / sizes.sum()

    def merits(sizes: np.ndarray, positives: np.ndarray) -> np.ndarray:
        counted = np.maximum(positives - _SHORTFALL * np.maximum(rate * sizes - positives, 0), 0)
        return np.where(sizes <= room, 1 + counted + 1e-6 * sizes, positives / (sizes + 1))

    if len(distinct) < 2:
        return None
    if len(known) < len(distinct):
        parts.append(_Part(sizes[-1] <= room, merits(sizes[-1:], positives[-1:])[0], Missing(feature.term)))
    column, is_nominal = feature.column, feature.column.kind == "nominal"
    for order in (
        [known[np.argsort(-(positives / (sizes + 1))[known], kind="stable")]] if is_nominal else [known, known[::-1]]
    ):
        if len(order) > 1:
            totals = sizes[order].cumsum()[:-1]
            found = merits(totals, positives[order].cumsum()[:-1])
            last = int(found.argmax())
            if is_nominal:
                names = tuple(column.values[int(code)] for code in np.sort(distinct[order[: last + 1]]))
                condition: FeatureTest = Category(feature.term, names)
            else:
                gap = feature._replace(values=np.sort(distinct[order[last : last + 2]]))
                condition = gap.condition(np.array([order is known, order is not known, False]))
            parts.append(_Part(totals[last] <= room, found[last], condition))
    return max(parts, key=lambda part: part[:2], default=None)
