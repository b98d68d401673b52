"""Builds the list in rounds: split tiers to propose rules, insert those that pay, and revise every rule."""

import math
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

from mlrule_gui.engine.compact import constants
from mlrule_gui.engine.compact.condition_search import ConditionSearch, total_of, worth_of
from mlrule_gui.engine.compact.sample import Sample
from mlrule_gui.engine.compact.scan import IMPOSSIBLE, POSITIVES, WEIGHT, Criterion
from mlrule_gui.engine.compact.tiers import DEFAULT
from mlrule_gui.engine.compact.working_list import Body, Candidate, WorkingList
from mlrule_gui.engine.jit import zeros_by_four
from mlrule_gui.engine.learning import Control

ChooseCuts = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""From the tiers' weights and rates, as rules × labels, to each label's cut."""


@dataclass
class Proposal:
    """Conditions that split a tier."""

    slot: int
    label: int
    body: Body
    weight: float  # of the tier when they were grown
    positives: float
    gain: float  # as grown
    evaluated_gain: float | None = None  # as a rule, at the last try


class Limits(NamedTuple):
    rules: float
    conditions: float
    has_default_rule: bool  # whatever its rates, as a list for classes has


class Search:
    def __init__(self, working: WorkingList, limits: Limits, choose_cuts: ChooseCuts, control: Control) -> None:
        self.list, self.limits, self._choose_cuts, self._control = working, limits, choose_cuts, control
        self._sums = zeros_by_four(len(working.sample.weights))
        self._grown: dict[tuple[int, int], list[Proposal]] = {}  # by slot and label
        self.significant: list[Body] = []  # all that were grown and gain their penalty, even if no rule came of them
        self._constant_errors, self._constant_loss = working.squared_errors(), working.losses().sum()
        self._noise = np.ones(len(working.cuts))  # per label, the part of the evidence that is asked for

    @cached_property
    def _conditions(self) -> ConditionSearch:
        return ConditionSearch(self.list.sample)

    def run(self) -> Iterator[float]:
        """Yields the share of the work done after each round."""
        for done, factor in zip((0.15, 0.3), constants.FIRST_FACTORS, strict=True):
            if self._may_go_on():
                self._round(factor)
                yield done
        for proposal in chain.from_iterable(self._grown.values()):
            proposal.evaluated_gain = None  # some were refused only for their form
        yield from self._settle(1.0, 0.7)
        if not (self.list.sample.synthetic_rows or self._control.stopped):
            yield from self._second_pass()
        self._enforce_limits()

    def continued(self, sample: Sample) -> "Search":
        """A copy, for the same rows with other weights or with more features."""
        old, working = self.list, WorkingList(sample, self.list.task, self.list.min_coverage)
        working.tiers = working.tiers._replace(prior=old.tiers.prior)
        working.restore(old.in_order())
        working.set_penalties(1.0, self._noise, old.cuts)
        other = Search(working, self.limits, self._choose_cuts, self._control)
        other._noise = self._noise
        return other

    def revised(self, sample: Sample, label: int, slots: Collection[int], *new: Body) -> "Search":
        """A copy in which the rules in these slots are taken out, and come back after the new ones if they pay."""
        other = self.continued(sample)
        copies = dict(zip(self.list.order, other.list.order, strict=True))
        bodies = [*new, *(other.list.remove(copies[slot])[0].body for slot in slots)]
        rules = (other.list.evaluate(body, label) for body in bodies)
        for slot in [other.list.insert(rule) for rule in rules if rule.value > 0][::-1]:
            other._revise(slot)
        other._enforce_limits()
        return other

    def _settle(self, factor: float, done: float) -> Iterator[float]:
        """Go on at this part of the penalties while that helps, and leave only rules that pay the whole."""
        gain = 1.0
        while self._may_go_on() and gain >= constants.SETTLED:
            gain = self._round(factor)
            yield done
        for _ in range(2 if factor < 1 else not gain):  # a round that adds rules has revised them all
            self._set_penalties(1.0)
            self._revise_all()

    def _second_pass(self) -> Iterator[float]:
        """Try a longer list: with less evidence if there is no noise, and with overgrowth unless there are labels.

        It may fit noise, so of it, the present list and none, the one with the shortest description is kept.
        """
        working = self.list
        noise = min(max(self._typical_noise() / constants.NOISE_FREE, constants.NOISE_FREE_EVIDENCE), 1.0)
        self._noise = np.where(self._are_noisy(), 1.0, noise)
        working.tiers = working.tiers._replace(prior=working.tiers.prior * noise)
        self._set_penalties(1.0)
        no_list = self._constant_loss - constants.SIGNAL * noise
        length, rules = min((no_list, []), (working.description_length(), working.in_order()), key=lambda pair: pair[0])
        if working.task != "labels" or noise < 1:
            yield from self._settle(1.0 if working.task == "labels" else constants.OVERGROWTH_FACTOR, 1.0)
        if length < working.description_length():
            working.restore(rules)

    def _may_go_on(self) -> bool:
        """Under a limit, somewhat more rules are found than may stay."""
        return not self._control.stopped and len(self.list.rules) <= 1.5 * self.limits.rules + 1

    def _typical_noise(self) -> float:
        """The median share of a label's error that is left, if the labels that rules explain hold most of it."""
        before, after = self._constant_errors, self.list.squared_errors()
        shares = after[after < before / 2] / before[after < before / 2]
        return float(np.median(shares)) if 2 * before[after < before / 2].sum() > before.sum() else 1.0

    def _are_noisy(self) -> np.ndarray:
        """Per label of several, whether so much error is left that it is noisy, however clean the others are."""
        most = np.maximum(constants.NOISY * self._constant_errors, constants.NOISY_ERROR)
        return (self.list.squared_errors() > most) & (self.list.task == "labels")

    def _set_penalties(self, factor: float) -> None:
        working, tiers = self.list, self.list.tiers
        cuts = working.cuts
        if working.task == "labels":
            cuts = self._choose_cuts(tiers.tier_weights[working.order], tiers.rates(working.order))
        working.set_penalties(factor, self._noise, cuts)

    def _round(self, factor: float) -> float:
        """Returns the share of the loss that it removed."""
        working, loss = self.list, self.list.losses().sum()
        self._set_penalties(factor)
        parents, added = {slot: rule.body for slot, rule in working.rules.items()}, False
        for proposal in self._proposals():
            if self._control.stopped or len(working.rules) > 3 * self.limits.rules + 1:
                break
            body, label, parent = proposal.body, proposal.label, parents.get(proposal.slot, ())
            rule = working.evaluate(body, label)
            if parent and len(parent + body) <= self.limits.conditions:
                rule = max(rule, working.evaluate(parent + body, label), key=_value)
                if rule.value > (constants.PROMISING - 1) * rule.penalty:
                    rule = self._shortened(rule)
            penalty = working.penalties.of_rule(body, label)
            proposal.evaluated_gain = penalty * (1 + rule.value / rule.penalty)
            if rule.value > 0:
                added, proposal.evaluated_gain = self._revise(working.insert(rule)) or added, 0.0
        if added:
            self._revise_all()
        return float(1 - working.losses().sum() / loss) if loss > 0 else 0.0

    def _proposals(self) -> list[Proposal]:
        """The most promising first. Only some tiers are split anew in one round: those with the highest loss."""
        working, tiers, proposals = self.list, self.list.tiers, []
        with np.errstate(invalid="ignore"):  # 0 / 0 where there is no loss and no column to try
            room = working.losses() / np.add(working.penalties.evidence, working.penalties.reading)
        budget = constants.NEW_PROPOSALS + len(working.cuts)
        worth_trying = np.argwhere(room > 1)
        for position, label in worth_trying[np.argsort(-room[room > 1], kind="stable")].tolist():
            slot = working.order[position]
            weight, positives = tiers.tier_weights[slot, label], tiers.tier_positives[slot, label]
            known = self._grown.get((slot, label), [])
            if not known or _has_changed(known[0], weight, positives):
                if budget <= 0 or self._control.stopped:
                    continue
                known = self._grown[slot, label] = [
                    self._grow(slot, label, way) for way in self._directions(slot, label)
                ]
                budget -= len(known)
            proposals += [proposal for proposal in known if proposal.body]
        gains = (own.gain if own.evaluated_gain is None else own.evaluated_gain for own in proposals)
        promises = [
            gain / working.penalties.of_rule(own.body, own.label) for gain, own in zip(gains, proposals, strict=True)
        ]
        return [proposals[k] for k in np.argsort(promises, kind="stable")[::-1] if promises[k] > constants.PROMISING]

    def _directions(self, slot: int, label: int) -> tuple[float, ...]:
        """With several labels, only a split that could change a prediction is worth growing."""
        working, tiers = self.list, self.list.tiers
        if working.task == "one label":
            return 1.0, -1.0
        is_predicted = tiers.tier_positives[slot, label] >= working.cuts[label] * tiers.tier_weights[slot, label]
        return (-1.0,) if working.task == "labels" and is_predicted and slot != DEFAULT else (1.0,)

    def _grow(self, slot: int, label: int, direction: float) -> Proposal:
        """With several labels, a part whose rate is still below the cut is split again."""
        working, penalties = self.list, self.list.penalties
        rows = working.tiers.rows_of(slot, label, self._sums)
        weight, positives = self._totals(rows)
        proposal = Proposal(slot, label, (), weight, positives, 0.0)
        while True:
            body, gain = self._split(rows, label, direction, self.limits.conditions - len(proposal.body))
            proposal.body, proposal.gain = proposal.body + body, proposal.gain + gain
            if not (body and working.task == "labels" and direction > 0):
                break
            rows = rows[working.cover(body)[rows]]
            weight, positives = self._totals(rows)
            needed = penalties.of_rule(proposal.body, label) / penalties.factor
            if positives >= working.cuts[label] * weight or proposal.gain < needed:
                break
        if proposal.body and proposal.gain > penalties.of_rule(proposal.body, label) / penalties.factor:
            self.significant.append(proposal.body)
        if direction < 0:  # of two equal splits, the one that raises a rate is tried first
            proposal.gain -= constants.NEGATION * penalties.evidence[label] / penalties.factor
        return proposal

    def _split(self, rows: np.ndarray, label: int, direction: float, most: float) -> tuple[Body, float]:
        """Add conditions greedily while they gain. Returns as many as are likely to pay in the end, and their gain."""
        penalties, goal, (weight, positives) = self.list.penalties, self.criterion(label), self._totals(rows)
        start = last = worth_of(rows, self._sums, goal._replace(min_rows=0.0))
        goal = goal._replace(direction=direction, tier_weight=weight, tier_positives=positives)
        least = constants.PROMISING * penalties.of_condition(label) / penalties.factor
        body: Body = ()
        best, best_value = (body, 0.0), -math.inf
        while len(body) < most:
            found = self._conditions.best(rows, self._sums, goal)
            if not found or found[1] + found[0].penalty <= last + least:
                break
            condition, worth = found
            body, last, rows = (*body, condition), worth + condition.penalty, rows[condition.cover[rows]]
            value = last - start - penalties.of_rule(body, label) / penalties.factor
            if value > best_value:
                best, best_value = (body, last - start), value
        return best

    def _totals(self, rows: np.ndarray) -> tuple[float, float]:
        total = total_of(rows, self._sums)
        return total[WEIGHT], total[POSITIVES]

    def _revise_all(self) -> None:
        for slot in self.list.order[-2::-1]:
            if not self._control.stopped:
                self._revise(slot)

    def _revise(self, slot: int) -> bool:
        """Take a rule out, refit it against the others, and put it back where it does best, if it pays."""
        working = self.list
        labels = working.rules[slot].head_labels()[: constants.BODY_LABELS]
        rates = working.tiers.rates(labels=labels)
        old, position = working.remove(slot)
        rule, refitted_at = working.evaluate(old.body, old.label), old.refitted_at
        if _needs_refitting(old, rule):
            reachable = working.tiers.reachable(rates, slot, position, labels, self._sums)
            goal = self.criterion(old.label)._replace(rate=rates[slot, 0])
            if (body := self._refitted(old.body, old.label, reachable, goal)) is not old.body:
                rule = max(rule, working.evaluate(body, old.label), key=_value)
            rule = self._shortened(rule)
            refitted_at = rule.head.gain, rule.penalty
        if rule.value > 0:
            working.insert(rule._replace(refitted_at=refitted_at), slot)
        return rule.value > 0

    def _refitted(self, body: Body, label: int, reachable: np.ndarray, goal: Criterion) -> Body:
        """Replace each condition in turn by the best one given the others, and add more while they pay."""
        penalty, place = self.list.penalties.of_condition(label), 0
        while place <= len(body) and place < self.limits.conditions:
            rows = (self.list.cover(body[:place] + body[place + 1 :]) & reachable).nonzero()[0]
            if place < len(body):
                now = worth_of(rows[body[place].cover[rows]], self._sums, goal) - body[place].penalty
            else:
                now = worth_of(rows, self._sums, goal) + penalty
            if found := self._conditions.best(rows, self._sums, goal, max(now, IMPOSSIBLE / 2) + 1e-6):
                body = (*body[:place], found[0], *body[place + 1 :])
            place += 1
        return body

    def _shortened(self, rule: Candidate) -> Candidate:
        """Without the conditions that do not pay."""
        for dropped in rule.body:
            if len(rule.body) > 1:
                shorter = tuple(condition for condition in rule.body if condition is not dropped)
                other = self.list.evaluate(shorter, rule.label)
                rule = other if other.value >= rule.value or other.surplus > rule.surplus else rule
        return rule

    def _enforce_limits(self) -> None:
        """Drop the least valuable rules until the rest fit, and any that earlier rules have left too few rows."""
        working, (most, _, has_default_rule) = self.list, self.limits

        def ends_in_default() -> bool:
            is_worth_a_place = working.task != "labels" or most > 1  # it must not push out the only other rule
            return has_default_rule or (is_worth_a_place and working.needs_default_rule())

        while working.rules and len(working.rules) + ends_in_default() > most:
            working.remove(min(working.rules, key=lambda slot: working.rules[slot].value))
            if len(working.rules) < 1.2 * most + 3:  # until then, the rules' values need not be exact
                self._revise_all()
        while small := [slot for slot in working.order[:-1] if working.coverage(slot) < working.min_coverage]:
            working.remove(small[0])
        least = working.min_coverage if working.min_coverage > 1 else 0  # a weighted row may count less than 1
        while working.rules and ends_in_default() and 0 < working.default_coverage() < least:
            working.remove(working.order[-2])

    def criterion(self, label: int) -> Criterion:
        """With the penalties of the last rounds, since a condition keeps its own."""
        tiers, penalties = self.list.tiers, self.list.penalties
        choice = penalties.per_choice[label] / penalties.factor
        set_penalty = penalties.reading[label] / penalties.factor * constants.SET_SIZE
        return Criterion(tiers.base_rates[label], tiers.prior, choice, set_penalty, self.list.min_coverage - 1e-6)


def _value(rule: Candidate) -> float:
    return rule.value


def _needs_refitting(old: Candidate, now: Candidate) -> bool:
    """Not if a rule still pays, and its gain and its penalty are much as they were after its last refit."""
    (gain, penalty), margin = old.refitted_at, constants.REFIT
    is_alike = abs(now.head.gain - gain) < margin * gain and abs(now.penalty - penalty) < margin * penalty
    return not (is_alike and now.value > 0 and now.label == old.label)


def _has_changed(known: Proposal, weight: float, positives: float) -> bool:
    """Whether a tier differs enough to be split anew."""
    rarer = min(positives, weight - positives)
    return (
        abs(known.weight - weight) > constants.CHANGED * weight
        or abs(known.positives - positives) > constants.CHANGED * rarer
    )
