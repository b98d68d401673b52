"""What each rule does to some rows, and how the rows flow down the list.

Here and in the modules beside it, a `control` that is stopped ends the work early, and the result means nothing.
"""

from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from mlrule_gui.engine.conditions import UNSET
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.rules import DecisionList, Firing, Rule, Walk
from mlrule_gui.engine.table import Examples, Table
from mlrule_gui.engine.weights import count_rows


class RuleRows(NamedTuple):
    """The rows behind a rule's counts, as sorted indices. Without known labels, `right` and `wrong` are empty."""

    matches: np.ndarray  # its body holds, even if an earlier rule ended the row or the rule is switched off
    fires: np.ndarray  # of those, the rows that reach it
    decides: np.ndarray  # of those, the rows in which it sets a label; all of them for a stop with an empty head
    right: np.ndarray  # of those, the rows in which all that it sets is true
    wrong: np.ndarray
    literals: tuple[tuple[int, int], ...]  # per literal, the numbers of cells that it set right and wrong


class Coverage(NamedTuple):
    """A rule's weighted counts of rows, as `RuleRows` defines them, and its place in the flow."""

    matches: int
    fires: int
    decides: int
    right: int
    wrong: int
    literals: tuple[tuple[int, int], ...]
    arrives: int  # the rows that no earlier rule has ended
    ends: int  # the rows that it stops


class Flow(NamedTuple):
    """The rows on their way down a list. Each array has one entry per rule; the last three add up to `arrives`."""

    rows: int
    arrives: np.ndarray
    ends: np.ndarray
    goes_on: np.ndarray  # the rule sets a label, and the walk continues
    passes: np.ndarray  # the rule does nothing
    reach_the_end: int


def coverage(model: DecisionList, rows: Examples | Table, control: Control | None = None) -> list[Coverage]:
    """Per rule, its counts on these rows."""
    table, truth, weights = unpacked(rows)
    walk = model.start(table)
    counts, arrives = [], count_rows(walk.active, weights)
    for rule in until_stopped(model.rules, control):
        found = _apply(walk, rule, truth, weights)
        groups = found.matches, found.fires, found.decides, found.wrong
        matches, fires, decides, wrong = (count_rows(group, weights) for group in groups)
        right = 0 if truth is None else decides - wrong  # by difference, so that rounded counts add up
        ends = arrives - count_rows(walk.active, weights) if rule.stops else 0
        counts.append(Coverage(matches, fires, decides, right, wrong, found.literals, arrives, ends))
        arrives -= ends
    return counts


def rule_rows(model: DecisionList, rows: Examples | Table, index: int, control: Control | None = None) -> RuleRows:
    table, truth, weights = unpacked(rows)
    return _apply(walk_to(model, table, index, control), model.rules[index], truth, weights)


def flow(counts: list[Coverage], rows: int) -> Flow:
    """The flow that the result of `coverage` implies. `rows` is their `weighted_count`."""
    arrives = np.array([count.arrives for count in counts], dtype=np.int64)
    ends = np.array([count.ends for count in counts], dtype=np.int64)
    goes_on = np.array([0 if count.ends else count.decides for count in counts], dtype=np.int64)
    return Flow(rows, arrives, ends, goes_on, arrives - ends - goes_on, rows - int(ends.sum()))


def unpacked(rows: Examples | Table) -> tuple[Table, np.ndarray | None, np.ndarray | None]:
    """The table, the truth and the weights. Examples must have the model's labels, in the model's order."""
    return (rows.table, rows.truth, rows.weights) if isinstance(rows, Examples) else (rows, None, None)


def until_stopped(rules: Iterable[Rule], control: Control | None) -> Iterator[Rule]:
    return takewhile(lambda _: control is None or not control.stopped, rules)


def walk_to(model: DecisionList, table: Table, index: int, control: Control | None) -> Walk:
    """What the rule at `index` sees."""
    walk = model.start(table)
    for rule in until_stopped(model.rules[:index], control):
        walk.apply(rule)
    return walk


def _apply(walk: Walk, rule: Rule, truth: np.ndarray | None, weights: np.ndarray | None) -> RuleRows:
    matches = np.ones(len(walk.table), dtype=bool)
    for condition in rule.body:
        matches &= walk.holds(condition)
    firing = walk.apply(rule)
    decides = firing.rows if rule.stops and not rule.head else _union(firing.written, len(matches))
    if truth is None:
        return RuleRows(matches.nonzero()[0], firing.rows, decides, decides[:0], decides[:0], ())
    errors = _errors(walk, rule, firing, truth)
    cells = ([count_rows(part, weights) for part in pair] for pair in zip(firing.written, errors, strict=False))
    literals = tuple((written - bad, bad) for written, bad in cells)
    wrong = _union(errors, len(matches))
    right = np.setdiff1d(decides, wrong, assume_unique=True)
    return RuleRows(matches.nonzero()[0], firing.rows, decides, right, wrong, literals)


def _errors(walk: Walk, rule: Rule, firing: Firing, truth: np.ndarray) -> list[np.ndarray]:
    """Per literal, the rows that it got wrong. A stop with an empty head says that no unset label applies."""
    if rule.stops and not rule.head:
        lost = (walk.states[:, firing.rows].T == UNSET) & (truth[firing.rows] == 1)
        return [firing.rows[lost.any(axis=1)]]
    return [
        rows[truth[rows, walk.label_index[label]] != value]
        for (label, value), rows in zip(rule.head, firing.written, strict=True)
    ]


def _union(parts: list[np.ndarray], size: int) -> np.ndarray:
    if len(parts) == 1:
        return parts[0]
    is_member = np.zeros(size, dtype=bool)
    for rows in parts:
        is_member[rows] = True
    return is_member.nonzero()[0]
