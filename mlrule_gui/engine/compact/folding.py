"""Shortens a multi-label list by saying once what several rules repeat. No prediction on the training rows changes."""

from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace

from mlrule_gui.engine.conditions import FeatureTest, LabelIs
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.rules import DecisionList, Rule, Walk
from mlrule_gui.engine.table import Examples


def folded(keep: tuple[Rule, ...], rules: list[Rule], examples: Examples, control: Control) -> list[Rule]:
    """A stopping rule stands for a condition that others repeat, and a label stands for the reasons for it."""

    def walk(tried: list[Rule]) -> Walk:
        return DecisionList.of([*keep, *tried], examples).walk(examples.table)

    if control.stopped:
        return rules
    done = walk(rules)
    predicted = done.states == 1
    stopping = [rule.body for rule in rules if rule.stops]
    rules = _without_idle_stops(
        rules, DecisionList.of([*keep, *rules], examples).walk(examples.table, len(keep)), predicted
    )
    for rule in [rule for rule in rules if rule.body in stopping and not rule.stops]:  # it may have had no other use
        others = [other for other in rules if other is not rule]
        is_special_case = any(set(other.body) < set(rule.body) and other.head == rule.head for other in others)
        if is_special_case and np.array_equal(walk(others).states == 1, predicted):
            rules = others
    for rule in [rule for rule in rules if len(rule.body) == 1]:
        tried = _stopping_first(rule, rules, done) if rule in rules and not control.stopped else None
        if tried and np.array_equal(walk(tried).states == 1, predicted):
            rules = tried
    done = walk(rules)
    for head in dict.fromkeys(rule.head for rule in rules):
        group = [rule for rule in rules if rule.head == head and not (rule.stops or rule.depends_on_labels)]
        if len(group) > 1 and not control.stopped:
            folds = (tried for tried in _folds(rules, group, predicted, done) if not control.stopped)
            rules = next((tried for tried in folds if np.array_equal(walk(tried).states == 1, predicted)), rules)
    return rules


def _without_idle_stops(rules: list[Rule], walk: Walk, predicted: np.ndarray) -> list[Rule]:
    """A STOP is idle if no later rule would add a label to its rows. `walk` has reached the first of the rules."""
    if not any(rule.stops for rule in rules):
        return rules
    would_add = [
        walk.reaches(rule.body) & ~predicted[[walk.label_index[label] for label, _ in rule.head]].all(axis=0)
        for rule in rules
    ]
    later = np.logical_or.accumulate([np.zeros(len(walk.table), bool), *would_add[:0:-1]])[::-1]
    return [
        replace(rule, stops=False) if not at_stake[walk.apply(rule).rows].any() and rule.head else rule
        for rule, at_stake in zip(rules, later, strict=True)
    ]


def _stopping_first(first: Rule, rules: list[Rule], done: Walk) -> list[Rule] | None:
    """With that rule on top and stopping, if at least two other rules then need no condition to avoid its rows."""
    (test,) = first.body
    on_its_term = {
        other
        for rule in rules
        for other in rule.body
        if len(rule.body) > 1 and isinstance(other, FeatureTest) and other.columns == test.columns
    }
    opposites = {other for other in on_its_term if (done.holds(other) != done.holds(test)).all()}
    if sum(not opposites.isdisjoint(rule.body) for rule in rules) < 2:
        return None
    others = [
        replace(rule, body=tuple(c for c in rule.body if c not in opposites) or rule.body)
        for rule in rules
        if rule != first
    ]
    return [replace(first, stops=True, head_search=None), *others]


def _folds(rules: list[Rule], group: list[Rule], predicted: np.ndarray, done: Walk) -> Iterator[list[Rule]]:
    """Lists in which the group's shared conditions and one label stand for the whole group."""
    shared = tuple(test for test in group[0].body if all(test in rule.body for rule in group))
    rows = done.reaches(shared)
    own = predicted[done.label_index[group[0].head[0].label]] & rows
    rest = [rule for rule in rules if rule not in group]
    last_writer = {label: index for index, rule in enumerate(rest) for label, _ in rule.head}
    for label, index in last_writer.items():
        if (
            (label, 1) not in group[0].head
            and own.any()
            and np.array_equal(predicted[done.label_index[label]] & rows, own)
        ):
            yield [
                *rest[: index + 1],
                replace(group[0], body=(LabelIs(label, 1), *shared), head_search=None),
                *rest[index + 1 :],
            ]
