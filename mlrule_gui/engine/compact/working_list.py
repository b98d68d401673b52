"""The list under construction: it finds the head, place and value of a body, and takes rules in and out."""

import math
from functools import partial
from itertools import count
from typing import NamedTuple

import numpy as np

from mlrule_gui.engine.compact import constants
from mlrule_gui.engine.compact.condition_search import RankCondition
from mlrule_gui.engine.compact.head_search import HeadPenalties, HeadResult, Objective, label_counts, search_head
from mlrule_gui.engine.compact.penalties import Penalties, Task
from mlrule_gui.engine.compact.sample import Sample
from mlrule_gui.engine.compact.tiers import ALL, DEFAULT, FULL, Tiers

Body = tuple[RankCondition, ...]


class Candidate(NamedTuple):
    """A body with its best head and place in the list as it stands."""

    value: float  # its gain less its penalty
    penalty: float
    surplus: float  # its gain in log-likelihood less the evidence that it needs
    body: Body
    head: HeadResult
    label: int  # the one that gains most
    cuts: np.ndarray  # per label, at the time
    literal_penalty: float
    refitted_at: tuple[float, float] = (0.0, 0.0)  # its gain and its penalty when its body was last refitted

    def head_labels(self) -> np.ndarray:
        """Those that it decides, the one that gains most first."""
        gains = self.head.gains
        order = np.argsort(-gains, kind="stable")
        return self.head.labels[order if self.head.stops else order[: np.count_nonzero(gains > 0)]]

    def predicted_labels(self) -> np.ndarray:
        head = self.head
        return head.labels[head.rates >= self.cuts[head.labels] if head.stops else head.gains > 0]


class WorkingList:
    def __init__(self, sample: Sample, task: Task, min_coverage: int) -> None:
        self.sample, self.task, self.min_coverage = sample, task, min_coverage
        self.tiers = Tiers.of(sample.targets, sample.unset, sample.weights, sample.real_rows, sample.step)
        self.rules: dict[int, Candidate] = {}  # by slot
        self.order = [DEFAULT]  # the slots
        self.cuts = self.tiers.base_rates  # they count only with several labels
        self._every_label, self._order = np.arange(len(self.cuts)), np.array(self.order)
        self.set_penalties(1.0, np.ones(len(self.cuts)), self.cuts)

    def set_penalties(self, factor: float, noise: np.ndarray, cuts: np.ndarray) -> None:
        """For the next round."""
        self.penalties, self.cuts = Penalties(self.sample, self.task, self.losses().sum(axis=0), factor, noise), cuts
        weights = (constants.LIKELIHOOD_WEIGHT, constants.DECISION_WEIGHT) if self.task == "labels" else (1.0, 0.0)
        self._objective = Objective(*weights, constants.DECISION_WIDTH, cuts)

    def losses(self, labels: np.ndarray | slice = ALL) -> np.ndarray:
        """Rules × labels: the log loss of each tier."""
        tiers, slots = self.tiers, self._order
        weights, positives = tiers.tier_weights[:, labels][slots], tiers.tier_positives[:, labels][slots]
        rates = tiers.rates(ALL, labels)[slots]
        return -(positives * np.log(rates) + (weights - positives) * np.log1p(-rates))

    def squared_errors(self) -> np.ndarray:
        weights, positives = self.tiers.tier_weights[self.order], self.tiers.tier_positives[self.order]
        return (positives - positives**2 / weights.clip(1e-9)).sum(axis=0)

    def row_errors(self) -> np.ndarray:
        """Per row, the squared error of its rates."""
        rates = self.tiers.rates()[self.tiers.owners, self._every_label]
        return ((rates - self.tiers.targets / FULL) ** 2).sum(axis=1)

    def description_length(self) -> float:
        """The log loss, the evidence that the bodies need, and a nat for each rate that is more than nearly 0."""
        tiers, slots = self.tiers, self.order[:-1]
        evidence = sum(self.penalties.evidence_for(rule.body, rule.label) for rule in self.rules.values())
        rates = np.minimum(tiers.tier_weights[slots] * tiers.base_rates + tiers.tier_positives[slots], 1).sum(axis=0)
        return float(self.losses().sum() + evidence + rates @ self.penalties.per_choice)

    def in_order(self) -> list[Candidate]:
        return [self.rules[slot] for slot in self.order[:-1]]

    def tested_features(self) -> list[int]:
        """In the order of first use."""
        return list(dict.fromkeys(test.feature for rule in self.in_order() for test in rule.body))

    def restore(self, rules: list[Candidate]) -> None:
        for slot in self.order[-2::-1]:
            self.remove(slot)
        for position, rule in enumerate(rules):
            self.insert(rule._replace(head=rule.head._replace(position=position)))

    def needs_default_rule(self) -> bool:
        return bool((self.tiers.rates([DEFAULT])[0] >= (self.cuts if self.task == "labels" else 0.5)).any())

    def coverage(self, slot: int) -> float:
        """The number of real rows on which a rule decides its main label."""
        return float(self.tiers.real_rows[self.tiers.owners[:, self.rules[slot].label] == slot].sum())

    def default_coverage(self) -> float:
        """The number of real rows on which the default rule decides a class, or predicts a label."""
        named = self.tiers.rates([DEFAULT])[0] >= (self.cuts if self.task == "labels" else 0)
        return float(self.tiers.real_rows[(self.tiers.owners[:, named] == DEFAULT).any(axis=1)].sum())

    def cover(self, body: Body) -> np.ndarray:
        cover = body[0].cover if body else self.tiers.covers[DEFAULT]
        for condition in body[1:]:
            cover = cover & condition.cover
        return cover

    def evaluate(self, body: Body, label: int) -> Candidate:
        """`label` is the one that the body was found for."""
        rows, head_penalties = self.cover(body).nonzero()[0], self.penalties.of_head(label)
        head = self._best_head(rows, label, head_penalties)
        label = int(head.labels[head.gains.argmax()])
        penalty = self.penalties.of_rule(body, label)
        value, surplus = head.gain - penalty, head.evidence - self.penalties.evidence_for(body, label)
        value = value if surplus >= 0 else min(value, surplus)
        if self.min_coverage > 1:
            reached = rows[self.tiers.positions[self.tiers.owners[rows, label]] >= head.position]
            value = value if self.tiers.real_rows[reached].sum() >= self.min_coverage else -math.inf
        return Candidate(value, penalty, surplus, body, head, label, self.cuts, head_penalties.literal)

    def _best_head(self, rows: np.ndarray, label: int, penalties: HeadPenalties) -> HeadResult:
        """Where very many labels occur, only the commonest are scored, unless the head names most of those."""
        search, most = partial(search_head, self.tiers, rows, self._order, self._objective), constants.HEAD_LABELS
        if len(self._every_label) <= most:
            return search(self._every_label, penalties)
        counts = label_counts(self.tiers, rows)
        keys = counts + self.tiers.base_rates
        keys[label] = np.inf
        is_common = keys >= np.partition(keys, -most)[-most]
        occurs = is_common | (counts > 0)  # a label that is absent has little to gain
        if self.task == "labels" and np.count_nonzero(occurs) > constants.STOP_LABELS:
            head = search(is_common.nonzero()[0], penalties._replace(stop=math.inf))
            if 2 * np.count_nonzero(head.gains > 0) < most:
                return head
        return search(occurs.nonzero()[0], penalties)

    def insert(self, rule: Candidate, slot: int | None = None) -> int:
        """Into that slot, or else a free one, which is returned."""
        slot = slot or next(free for free in count(DEFAULT + 1) if free not in self.rules)
        if slot == len(self.tiers.positions):
            self.tiers = self.tiers.with_more_slots()
        self.rules[slot] = rule
        self.tiers.covers[slot], self.tiers.decides[slot] = self.cover(rule.body), rule.head.stops
        self.tiers.decides[slot, rule.head.labels[rule.head.gains > 0]] = True
        self.order.insert(rule.head.position, slot)
        self._renumber()
        self.tiers.reassign(slot, self._order[rule.head.position : rule.head.position + 1])
        return slot

    def remove(self, slot: int) -> tuple[Candidate, int]:
        """The rule, and where it stood."""
        position = self.order.index(slot)
        self.tiers.reassign(slot, self._order[position + 1 :])
        self.tiers.tier_weights[slot] = self.tiers.tier_positives[slot] = 0
        del self.order[position]
        self._renumber()
        return self.rules.pop(slot), position

    def _renumber(self) -> None:
        self._order = np.array(self.order)
        self.tiers.positions[self._order] = np.arange(len(self.order))
