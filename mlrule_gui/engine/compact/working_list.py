"""The list under construction: it prices a rule, finds its head and place, and takes rules in and out."""

import math
from typing import NamedTuple

import numpy as np

from mlrule_gui.engine.compact import constants
from mlrule_gui.engine.compact.head_search import HeadPenalties, HeadResult, Objective, labels_to_score, search_head
from mlrule_gui.engine.compact.sample import Sample
from mlrule_gui.engine.compact.tiers import DEFAULT, FULL, Tiers, reassign


class RankCondition(NamedTuple):
    feature: int
    accepted: np.ndarray  # per rank
    penalty: float  # for the choice among its feature's conditions
    cover: np.ndarray  # per row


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

    def head_labels(self) -> np.ndarray:
        """Those that it decides, the one that gains most first."""
        gains = self.head.gains
        order = np.argsort(-gains, kind="stable")
        return self.head.labels[order if self.head.stops else order[: np.count_nonzero(gains > 0)]]

    def predicted_labels(self) -> np.ndarray:
        head = self.head
        return head.labels[head.rates >= self.cuts[head.labels] if head.stops else head.gains > 0]


class Penalties(NamedTuple):
    """Per label, in nats."""

    choice: list[float]  # per nat of choice
    evidence: list[float]  # that a condition needs, for the choice of its feature
    reading: list[float]  # that a condition costs
    rule_evidence: list[float]  # that a rule needs, for the choice of its label

    def of(self, body: Body, label: int) -> tuple[float, float]:
        """A rule's whole penalty, and the part that is evidence."""
        evidence = len(body) * self.evidence[label] + sum([condition.penalty for condition in body])
        evidence += self.rule_evidence[label]
        return evidence + (len(body) + constants.RULE) * self.reading[label], evidence


class WorkingList:
    def __init__(self, sample: Sample, exclusive: bool, min_coverage: int) -> None:
        self.sample, self.exclusive, self.min_coverage = sample, exclusive, min_coverage
        self.tiers = Tiers.of(sample.targets, sample.unset, sample.weights, sample.real_rows, sample.step)
        self.rules: dict[int, Candidate] = {}  # by slot
        self.order = [DEFAULT]  # the slots
        self.is_taught = sample.synthetic_rows > 0
        self.label_count = sample.targets.shape[1]
        self.is_multi_label = self.label_count > 1 and not exclusive
        self.cuts = self.tiers.base_rates  # a rule with a lower rate reads as ruling the label out
        self.penalties, self.plain_rules_only = Penalties([], [], [], []), False
        self._by_frequency = np.argsort(-self.tiers.base_rates, kind="stable")
        self._every_label, self._order = np.arange(self.label_count), np.array(self.order)

    def losses(self) -> np.ndarray:
        """Rules × labels: the log loss of each tier."""
        weights, positives = self.tiers.tier_weights[self.order], self.tiers.tier_positives[self.order]
        rates = self.tiers.rates(self.order)
        return -(positives * np.log(rates) + (weights - positives) * np.log1p(-rates))

    def squared_errors(self) -> np.ndarray:
        weights, positives = self.tiers.tier_weights[self.order], self.tiers.tier_positives[self.order]
        return (positives - positives**2 / weights.clip(1e-9)).sum(axis=0)

    def row_errors(self) -> np.ndarray:
        """Per row, the squared error of its rates."""
        rates = self.tiers.rates(slice(None))[self.tiers.owners, self._every_label]
        return ((rates - self.tiers.targets / FULL) ** 2).sum(axis=1)

    def description_length(self) -> float:
        """The log loss, and the evidence that the rules need."""
        return float(
            self.losses().sum() + sum(self.penalties.of(rule.body, rule.label)[1] for rule in self.rules.values())
        )

    def in_order(self) -> list[Candidate]:
        return [self.rules[slot] for slot in self.order[:-1]]

    def restore(self, rules: list[Candidate]) -> None:
        for slot in self.order[-2::-1]:
            self.remove(slot)
        for position, rule in enumerate(rules):
            self.insert(rule._replace(head=rule.head._replace(position=position)))

    def needs_default_rule(self) -> bool:
        return bool((self.tiers.rates([DEFAULT])[0] >= (self.cuts if self.is_multi_label else 0.5)).any())

    def coverage(self, slot: int) -> float:
        """The number of real rows on which a rule decides its main label."""
        return float(self.tiers.real_rows[self.tiers.owners[:, self.rules[slot].label] == slot].sum())

    def set_penalties(self, evidence: float, reading: float) -> None:
        """From the present loss, times these factors."""
        losses, sample = self.losses().sum(axis=0), self.sample
        loss = np.minimum(losses.sum(), np.inf if self.exclusive else constants.RARE_LABEL * losses)
        choice = evidence * sample.label_steps
        reading_costs = np.broadcast_to(reading * constants.READING * loss, choice.shape)
        of_feature, of_label = math.log(sample.columns_tried + 1), math.log(2 * self.label_count)
        self.penalties = Penalties(*np.array([choice, choice * of_feature, reading_costs, choice * of_label]).tolist())

    def cover(self, body: Body) -> np.ndarray:
        cover = body[0].cover if body else self.tiers.covers[DEFAULT]
        for condition in body[1:]:
            cover = cover & condition.cover
        return cover

    def evaluate(self, body: Body, label: int) -> Candidate:
        """`label` is the one that the body was found for."""
        rows, labels = self.cover(body).nonzero()[0], self._every_label
        if len(labels) > constants.HEAD_LABELS:
            labels = labels_to_score(self.tiers, rows, self._by_frequency, constants.HEAD_LABELS)
        head_penalties = self._head_penalties(label)
        found = search_head(self.tiers, rows, self._order, labels, self._objective(), head_penalties)
        head = HeadResult(*found, labels)
        label = int(labels[head.gains.argmax()])
        penalty, evidence = self.penalties.of(body, label)
        value, surplus = head.gain - penalty, head.evidence - evidence
        value = value if surplus >= 0 else min(value, surplus)
        if self.min_coverage > 1:
            reached = rows[self.tiers.positions[self.tiers.owners[rows, label]] >= head.position]
            value = value if self.tiers.real_rows[reached].sum() >= self.min_coverage else -math.inf
        return Candidate(value, penalty, surplus, body, head, label, self.cuts, head_penalties.literal)

    def insert(self, rule: Candidate) -> int:
        """Returns its slot."""
        slot = next(free for free in range(DEFAULT + 1, len(self.rules) + DEFAULT + 2) if free not in self.rules)
        if slot == len(self.tiers.positions):
            self.tiers = self.tiers.with_more_slots()
        self.rules[slot], self.tiers.covers[slot], self.tiers.decides[slot] = (
            rule,
            self.cover(rule.body),
            rule.head.stops,
        )
        self.tiers.decides[slot, rule.head.labels[rule.head.gains > 0]] = True
        self.order.insert(rule.head.position, slot)
        self._renumber()
        reassign(self.tiers, slot, self._order[rule.head.position : rule.head.position + 1])
        return slot

    def remove(self, slot: int) -> tuple[Candidate, int]:
        """The rule, and where it stood."""
        position = self.order.index(slot)
        reassign(self.tiers, slot, self._order[position + 1 :])
        self.tiers.tier_weights[slot] = self.tiers.tier_positives[slot] = 0
        del self.order[position]
        self._renumber()
        return self.rules.pop(slot), position

    def _head_penalties(self, label: int) -> HeadPenalties:
        """An infinite one rules a form out. Only a list that imitates a forest may stop with no label."""
        condition, rate = (
            self.penalties.reading[label] + self.penalties.evidence[label],
            self.penalties.choice[label] / 2,
        )
        literal = negation = stop = no_stop = empty_head = 0.0
        if self.exclusive:
            no_stop = math.inf
        elif not self.is_multi_label:
            negation, stop = math.inf if self.plain_rules_only else constants.NEGATION * condition, math.inf
        else:
            literal, negation = constants.LITERAL * condition, math.inf
            stop = math.inf if self.plain_rules_only else constants.STOP * condition
            empty_head = constants.EMPTY_HEAD * condition if self.is_taught else math.inf
        return HeadPenalties(literal, negation, stop, no_stop, empty_head, rate)

    def _objective(self) -> Objective:
        if not self.is_multi_label:
            return Objective(1.0, 0.0, 1.0, self.cuts)
        return Objective(constants.LIKELIHOOD_WEIGHT, constants.DECISION_WEIGHT, constants.DECISION_WIDTH, self.cuts)

    def _renumber(self) -> None:
        self._order = np.array(self.order)
        self.tiers.positions[self._order] = np.arange(len(self.order))
