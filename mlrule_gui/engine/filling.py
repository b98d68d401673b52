"""Learns a list around given rules, which stay as they are and in their order.

the learner continues after the given rules
    but a catch-all, or a rule that tests a label which no given rule has set, waits below the learned ones
above each given rule, add the exceptions that clearly pay
"""

import math
from collections.abc import Iterator, Sequence
from typing import cast

import numpy as np
from msgspec.structs import replace

from mlrule_gui.engine.compact.cuts import choose_cuts, flagged_label
from mlrule_gui.engine.compact.settings import CompactSettings
from mlrule_gui.engine.conditions import Condition, LabelIs, merge
from mlrule_gui.engine.learners import LEARNERS, learn
from mlrule_gui.engine.learning import Control, Progress
from mlrule_gui.engine.plurals import several
from mlrule_gui.engine.repair.edits import EditSearch
from mlrule_gui.engine.repair.losses import Losses, evidence
from mlrule_gui.engine.rules import DecisionList, Rule
from mlrule_gui.engine.seco.settings import SeCoSettings
from mlrule_gui.engine.settings import Settings
from mlrule_gui.engine.table import Examples
from mlrule_gui.engine.weights import count_rows, weights_or_ones
from mlrule_gui.errors import InputError, error_prefix

CLEARLY = 2.0  # nats of evidence beyond what chance offers
_LEARNING = 0.9  # its part of the progress

Rules = tuple[Rule, ...]


def rules_to_keep(rules: Sequence[Rule]) -> Rules:
    """The pinned ones or, if none is pinned, all."""
    return tuple(rule for rule in rules if rule.pinned) or tuple(rules)


def fill_in(
    examples: Examples, settings: Settings, control: Control, around: Rules, first: Rules = ()
) -> Iterator[Progress]:
    """As `learners.learn`. The list starts with the rules in `first`, and has those in `around` further down."""
    if not (around or first):
        return learn(examples, settings, control)
    if not (learner := LEARNERS[settings.learner]).continues:
        able = " or ".join(other.title for other in LEARNERS.values() if other.continues)
        raise InputError(f"{learner.title} cannot keep rules and learn around them. Use {able}.")
    for rule in first + around:
        with error_prefix(f"The rule '{rule.name or rule}' does not suit these rows:"):
            rule.check(examples.table.by_name, examples.labels)
    return _filled(examples, cast("CompactSettings | SeCoSettings", settings), control, around, first)


def _filled(
    examples: Examples, settings: CompactSettings | SeCoSettings, control: Control, around: Rules, first: Rules
) -> Iterator[Progress]:
    given = tuple(replace(rule, counts=(), rates=(), rows=0) for rule in first + around)
    split = _first_to_wait(given, len(first))
    above, below, limit = given[:split], given[split:], settings.max_rules
    room = None if limit is None else max(limit - len(given), 0)
    shorter = replace(settings, max_rules=limit and max(limit - len(below), 1))
    for progress in learn(examples, shorter, control, above):
        model = cast(DecisionList, progress.model)
        shown = replace(model, rules=model.rules + below)
        yield progress._replace(model=shown, fraction=_LEARNING * progress.fraction)
    exceptions = _Exceptions(model, examples, settings, control)
    learned = list(_giving_way(model.rules[split:], below, model.exclusive))[:room]
    rules = [*model.rules[:split], *learned, *below]
    added = 0
    for place in [*range(len(first), split), *range(split + len(learned), len(rules))]:
        found = exceptions.to(rules, place + added)
        rules[place + added : place + added] = found
        added += len(found)
    if tuple(rules) != model.rules:
        model = replace(model, rules=tuple(rules)).counted(examples)
    yield progress._replace(model=model, fraction=1.0, message=several(len(rules), "rule"))


def _is_catch_all(rule: Rule) -> bool:
    return rule.enabled and not rule.body and bool(rule.head or rule.stops)


def _first_to_wait(rules: Rules, start: int) -> int:
    """The place, from `start` on, at which the learned rules go in."""

    def waits(place: int) -> bool:
        known = {label for rule in rules[:place] if rule.enabled for label, _ in rule.head}
        tested = {test.label for test in rules[place].body if isinstance(test, LabelIs)}
        return _is_catch_all(rules[place]) or (rules[place].enabled and not tested <= known)

    place = next(filter(waits, range(start, len(rules))), len(rules))
    while place > start and not rules[place - 1].body:  # a learner would take it for its default rule
        place -= 1
    return place


def _giving_way(learned: Rules, below: Rules, exclusive: bool) -> Iterator[Rule]:
    """Without a default that would hide a catch-all below them."""
    catch_alls = list(filter(_is_catch_all, below))
    named = {label for rule in catch_alls for label, _ in rule.head}
    for rule in learned:
        if rule.body or not catch_alls:
            yield rule
        elif not exclusive and (head := tuple(literal for literal in rule.head if literal.label not in named)):
            yield replace(rule, head=head, stops=False, counts=(), rates=())


class _Exceptions:
    """An exception has the conditions of its rule and further ones, so it changes only that rule's rows."""

    def __init__(
        self, model: DecisionList, examples: Examples, settings: CompactSettings | SeCoSettings, control: Control
    ) -> None:
        self._model, self._examples, self._settings, self._control = model, examples, settings, control
        self._costs = miss_costs(model, examples, settings)

    def to(self, rules: list[Rule], place: int) -> list[Rule]:
        """None under a budget, which they would break, nor to a rule that is wrong on the rows that they leave it.

        Such a rule is a policy against the data, and exceptions would only undo it.
        """
        if getattr(self._settings, "max_flagged", None) is not None or self._control.stopped:
            return []
        above, rule, below = rules[:place], rules[place], rules[place + 1 :]
        firing = replace(self._model, rules=tuple(above)).walk(self._examples.table).apply(rule)
        rows = firing.decided(rule)
        if not len(rows):
            return []
        if not rule.body:  # rules above may have taken all rows that suit it, which tell an exception where to end
            truth, labels = self._examples.truth_by_label, self._model.labels
            suits = [truth[labels.index(label)] == value for label, value in rule.head]
            rows, above = np.union1d(rows, np.flatnonzero(np.all(suits, axis=0) & bool(suits))), []
        examples, found = self._examples.take(rows), list[Rule]()
        while len(rules) + len(found) < (self._settings.max_rules or math.inf) and (
            exception := self._best((*above, *found, rule, *below), len(above + found), examples)
        ):
            found.append(exception)
        if found and rule.body:
            losses = Losses(examples, self._costs, self._control)
            undone = losses.of([*above, *found, replace(found[0], body=()), rule, *below])
            return found if evidence(undone - losses.of([*above, *found, rule, *below])) > CLEARLY else []
        return found

    def _best(self, rules: Rules, place: int, examples: Examples) -> Rule | None:
        settings, rule, model = self._settings, rules[place], replace(self._model, rules=rules)
        walk = model.walk(examples.table, place)
        decides_all = model.exclusive or (rule.stops and rule.body)
        search = EditSearch(model, examples, getattr(settings, "forbid", ()), self._control, self._costs)
        rows = np.flatnonzero(walk.active)
        heads = search.commonest_errors(rows, () if decides_all else dict(rule.head))
        for edit in search.new_rules(rows, heads=heads) if heads else ():
            if edit.after and edit.place == place and edit.support > CLEARLY and not self._control.stopped:
                body = merge(rule.body + self._needed(edit.after, rules, place, examples))
                is_wide = count_rows(walk.reaches(body), examples.weights) >= settings.min_coverage
                if is_wide and len(body) <= (settings.max_conditions or math.inf):
                    return replace(edit.after, body=body, origin="selected")
        return None

    def _needed(self, exception: Rule, rules: Rules, place: int, examples: Examples) -> tuple[Condition, ...]:
        """Its conditions, less those that add next to nothing to the evidence for it."""
        losses, body = Losses(examples, self._costs, self._control), exception.body
        before = losses.of(rules)

        def support(tests: tuple[Condition, ...]) -> float:
            return evidence(before - losses.of([*rules[:place], replace(exception, body=tests), *rules[place:]]))

        for test in exception.body:
            others = tuple(other for other in body if other != test)
            body = others if others and support(others) > max(support(body) - CLEARLY, CLEARLY) else body
        return body


def miss_costs(model: DecisionList, examples: Examples, settings: Settings) -> np.ndarray:
    """Per label, against 1 for a false alarm: what the default learner's cuts amount to, or else 1."""
    costs = dict.fromkeys(model.labels, 1.0)
    if isinstance(settings, CompactSettings):
        flagged = flagged_label(model)
        if model.exclusive and not flagged:  # one cost for all is that of every class but the commonest
            commonest = model.labels[np.average(examples.truth, axis=0, weights=examples.weights).argmax()]
            costs |= settings.costs([label for label in model.labels if label != commonest])
        else:
            labels = [flagged] if flagged else list(model.labels)
            rates = model.scores(examples.table)[:, [model.labels.index(label) for label in labels]]
            weights = weights_or_ones(examples.weights, len(examples))[:, None]
            cuts = choose_cuts(settings, labels, weights, rates, model.exclusive)
            costs |= zip(labels, (1 - cuts) / cuts, strict=True)
            costs |= settings.miss_cost if isinstance(settings.miss_cost, dict) else {}
    return np.array(list(costs.values()))
