"""Replaces rules that repeat the reasons for another label with one rule that asks for that label."""

from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace

from mlrule_gui.engine.conditions import LabelIs
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.rules import DecisionList, Rule, Walk
from mlrule_gui.engine.table import Examples


def folded(keep: tuple[Rule, ...], rules: list[Rule], examples: Examples, control: Control) -> list[Rule]:
    """The rules, with each fold that changes no prediction on the examples."""

    def walk(tried: list[Rule]) -> Walk:
        return DecisionList.of([*keep, *tried], examples).walk(examples.table)

    if control.stopped:
        return rules
    done = walk(rules)
    predicted = done.states == 1
    for head in dict.fromkeys(rule.head for rule in rules):
        group = [rule for rule in rules if rule.head == head and not (rule.stops or rule.depends_on_labels)]
        if len(group) > 1 and not control.stopped:
            folds = (tried for tried in _folds(rules, group, predicted, done) if not control.stopped)
            rules = next((tried for tried in folds if np.array_equal(walk(tried).states == 1, predicted)), rules)
    return rules


def _folds(rules: list[Rule], group: list[Rule], predicted: np.ndarray, done: Walk) -> Iterator[list[Rule]]:
    """Lists in which the group's shared conditions and one label stand for the whole group."""
    shared = tuple(test for test in group[0].body if all(test in rule.body for rule in group))
    rows = done.reaches(shared)
    own = predicted[done.label_index[group[0].head[0].label], rows]
    rest = [rule for rule in rules if rule not in group]
    last_writer = {label: index for index, rule in enumerate(rest) for label, _ in rule.head}
    for label, index in last_writer.items():
        if (
            (label, 1) not in group[0].head
            and own.any()
            and np.array_equal(predicted[done.label_index[label], rows], own)
        ):
            yield [
                *rest[: index + 1],
                replace(group[0], body=(LabelIs(label, 1), *shared), head_search=None),
                *rest[index + 1 :],
            ]
