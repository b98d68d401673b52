"""A body's coverage, condition by condition."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from mlrule_gui.engine.analysis.coverage import walk_to
from mlrule_gui.engine.conditions import Condition, Term, ValueTest
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.rules import DecisionList
from mlrule_gui.engine.table import Examples
from mlrule_gui.engine.weights import total_weight


class StepCoverage(NamedTuple):
    rows: float  # that reach the rule, and meet the conditions so far
    agreeing: float  # of those, the rows in which the whole head is true


def narrowing(
    model: DecisionList, examples: Examples, index: int, conditions: Iterable[Condition], control: Control | None = None
) -> list[StepCoverage]:
    """Before the first condition, and after each. An empty head is true of rows without labels."""
    walk, head = walk_to(model, examples.table, index, control), model.rules[index].head
    agrees = np.ones(len(examples), dtype=bool) if head else ~examples.truth.any(axis=1)
    for label, value in head:
        agrees &= examples.truth[:, walk.label_index[label]] == value
    left, counts = walk.active, []
    for condition in (None, *conditions):
        left = left if condition is None else left & walk.holds(condition)
        counts.append(StepCoverage(total_weight(left, examples.weights), total_weight(left & agrees, examples.weights)))
    return counts


def rows_left_to(
    model: DecisionList, examples: Examples, index: int, term: Term, control: Control | None = None
) -> Examples:
    """The rows that reach a rule and meet all its conditions but those on the term's value, with the term's columns."""
    others = [test for test in model.rules[index].body if not (isinstance(test, ValueTest) and test.term == term)]
    rows = np.flatnonzero(walk_to(model, examples.table, index, control).reaches(others))
    table = examples.table.select(term.columns)
    return Examples(table, examples.labels, examples.truth, weights=examples.weights).take(rows)
