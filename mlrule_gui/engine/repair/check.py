"""Each rule then against now, with a test of whether the difference is beyond chance.

With labels, a rule's share of wrong cells is compared, and so is each label's rate among the cells that no rule sets.
Without them, it is the share of rows in which a rule sets a label. Each comparison is a likelihood-ratio test of a
2 × 2 table, and Bonferroni's correction keeps the chance of any false mark below `LEVEL`. Among very many rows
the slightest difference is beyond chance, so it must also be large enough to matter.

Training rows flatter the rules that were chosen on them. Against those, a test must also exceed what the choice of the
conditions could have gained by luck, as in an Occam bound. A rule is flattered by its own conditions, and by those of
the rules above it, which took awkward rows away.
"""

import math
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from mlrule_gui.engine.analysis.figures import effective_rows
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.repair.tallies import Tallies, Tally, counted_tallies, stored_tallies
from mlrule_gui.engine.rules import DecisionList, LabelValue, Rule
from mlrule_gui.engine.table import Examples, Table
from mlrule_gui.engine.weights import weights_or_ones

LEVEL = 0.01
MIN_CHANGE, MIN_RELATIVE_CHANGE = 0.01, 0.1  # a share must move by a point or, if it is near 0 or 1, by a tenth of that
PER_CONDITION, PER_KEYWORD = 1.5, 0.5  # the log-likelihood that choosing one may gain by luck


class Reference(NamedTuple):
    """What some rules did then. A list that is edited later is still held to that."""

    rules: tuple[Rule, ...]
    tallies: Tallies
    is_training: bool
    examples: Examples | None = None

    @classmethod
    def of_rows(cls, model: DecisionList, examples: Examples, is_training: bool) -> "Reference":
        return cls(model.rules, counted_tallies(model, examples), is_training, examples)

    @classmethod
    def of_counts(cls, model: DecisionList, training_rows: int, now: Examples | Table) -> "Reference":
        """The counts that a model file holds."""
        return cls(model.rules, stored_tallies(model, model.counted_rows or training_rows, now), True)

    def renaming(self, before: Rule, after: Rule) -> "Reference":
        """The edited rule should do as well as it once did."""
        return self._replace(rules=tuple(after if _logic(rule) == _logic(before) else rule for rule in self.rules))

    def tallies_for(self, rules: tuple[Rule, ...]) -> Tallies:
        """A rule that was not there then has none."""
        known = defaultdict[object, list[list[Tally]]](list)
        for rule, own in zip(self.rules, self.tallies.rules, strict=True):
            known[_logic(rule)].append(own)
        return self.tallies._replace(rules=[(known[_logic(rule)] or [[]]).pop(0) for rule in rules])


def _logic(rule: Rule) -> object:
    return rule.body, rule.head, rule.stops, rule.enabled


class Drift(NamedTuple):
    """A share then and now. It is NaN where there was no row to count."""

    then: float
    now: float
    changed: bool = False  # beyond chance
    fell: bool = False  # beyond chance, and downwards


class RuleCheck(NamedTuple):
    precision: Drift | None  # of the labels that it sets; None without known labels
    fires: Drift  # the share of rows in which it sets a label
    is_blamed: bool = False  # it should now take or leave other rows, so an update would edit it unless pinned

    @property
    def stopped_firing(self) -> bool:
        """Whether it fires in no row now, and that is beyond chance."""
        return self.fires.fell and not self.fires.now

    @property
    def changed(self) -> bool:
        """With known labels, a rule that fires more or less often but is right as often still holds."""
        if self.precision is None:
            return self.fires.changed
        return self.precision.changed or self.is_blamed or self.stopped_firing


class ListCheck(NamedTuple):
    rules: list[RuleCheck]
    unset: dict[str, RuleCheck]  # per label, the cells that no rule sets, as a last rule that says "not label"

    @property
    def changed(self) -> bool:
        return any(found.changed for found in (*self.rules, *self.unset.values()))


def compare(
    model: DecisionList, reference: Reference, rows: Examples | Table, control: Control | None = None
) -> ListCheck:
    """`rows` have known labels if they are `Examples`."""
    then, now = reference.tallies_for(model.rules), counted_tallies(model, rows, control)
    if control and control.stopped:
        return ListCheck([], {})
    unset = [Rule((), (LabelValue(label, 0),)) for label in model.labels[: len(then.unset)]]
    old, new = (found.rules + [[tally] for tally in found.unset[: len(unset)]] for found in (then, now))
    bound = math.log(max(sum(map(len, old)), 1) / LEVEL)
    allowances = _allowances([*model.rules, *unset], old, len(unset)) if reference.is_training else np.zeros(len(old))
    checks, bounds = [], (bound + allowances) * design_effect(model, rows)
    for before, after, own in zip(old, new, bounds, strict=True):
        precision = _drift(_right(before), _right(after), own) if isinstance(rows, Examples) else None
        checks.append(RuleCheck(precision, _drift(_fired(before, then), _fired(after, now), own)))
    count = len(model.rules)
    return ListCheck(checks[:count], dict(zip(model.labels, checks[count:], strict=False)))


def design_effect(model: DecisionList, rows: Examples | Table) -> float:
    """How many rows tell as much as one independent row. It exceeds 1 where a group's rows are wrong together."""
    if not isinstance(rows, Examples) or not rows.splitter.method.groups:
        return 1.0
    is_wrong, weights = (model.predict(rows.table) != rows.truth).any(axis=1), weights_or_ones(rows.weights, len(rows))
    return max(float(weights.sum()) / effective_rows(is_wrong.astype(float), weights, rows.splitter.groups), 1.0)


Share = tuple[float, float]  # a part and its whole


def _right(tallies: list[Tally]) -> list[Share]:
    return [(cells - wrong, cells) for cells, wrong in tallies]


def _fired(tallies: list[Tally], whole: Tallies) -> list[Share]:
    return [(max(tally.cells for tally in tallies), whole.rows)] if tallies else []


def _drift(then: list[Share], now: list[Share], bound: float) -> Drift:
    """The shares are tested in pairs, and shown pooled."""
    beyond = [pair for pair in zip(then, now, strict=False) if log_likelihood_ratio(*pair) > bound and _matters(*pair)]
    fell = any(_pooled([new]) < _pooled([old]) for old, new in beyond)
    return Drift(_pooled(then), _pooled(now), bool(beyond), fell)


def _matters(then: Share, now: Share) -> bool:
    old, new = _pooled([then]), _pooled([now])
    return abs(new - old) >= min(MIN_CHANGE, MIN_RELATIVE_CHANGE * min(old, 1 - old))


def worsening(then: Tallies, now: Tallies) -> float:
    """The log-likelihood ratio that a list does worse now, summed over the rules and unset cells that seem to."""
    tiers = zip([*then.rules, then.unset], [*now.rules, now.unset], strict=True)
    pairs = (pair for old, new in tiers for pair in zip(_right(old), _right(new), strict=False))
    return sum(log_likelihood_ratio(old, new) for old, new in pairs if _pooled([new]) < _pooled([old]))


def _pooled(shares: list[Share]) -> float:
    whole = sum(whole for _, whole in shares)
    return min(sum(part for part, _ in shares) / whole, 1.0) if whole else math.nan


def log_likelihood_ratio(one: Share, other: Share) -> float:
    """That two shares differ: half the G statistic."""

    def best(part: float, whole: float) -> float:
        return sum(count * math.log(count / whole) for count in (part, whole - part) if 0 < count < whole)

    return best(*one) + best(*other) - best(one[0] + other[0], one[1] + other[1])


def _allowances(rules: list[Rule], tallies: list[list[Tally]], unset: int) -> np.ndarray:
    """Each rule's own luck, and a part of that of each rule above it that competes for its cells.

    The rules below share that in proportion to their cells. The last `unset` ones are side by side, and count once.
    """
    cells = np.array([max((tally.cells for tally in own), default=0) for own in tallies], dtype=float)
    own = np.array([luck(rule) * rule.enabled for rule in rules], dtype=float)
    labels, allowances = [{label for label, _ in rule.head} for rule in rules], own.copy()
    for index in np.flatnonzero(own).tolist():
        competes = [rules[index].stops or not labels[index].isdisjoint(other) for other in labels[index + 1 :]]
        below = cells[index + 1 :] * np.array(competes, dtype=bool)
        in_rules, in_unset = np.split(below, [len(below) - unset])
        allowances[index + 1 :] += own[index] * below / max(in_rules.sum() + in_unset.max(initial=0), 1e-9)
    return allowances


def luck(rule: Rule) -> float:
    """The log-likelihood that the choice of its conditions may have gained by chance."""
    return PER_CONDITION * len(rule.body) + PER_KEYWORD * rule.keyword_count
