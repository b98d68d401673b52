"""What each rule does on some rows, counted there or read from the counts that a list carries."""

import math
from typing import NamedTuple

import numpy as np

from mlrule_gui.engine.analysis.coverage import unpacked, until_stopped
from mlrule_gui.engine.conditions import UNSET
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.rules import DecisionList
from mlrule_gui.engine.table import Examples, Table
from mlrule_gui.engine.weights import total_weight, weights_or_ones

MOST_CELLS = 10_000_000  # of a sample that is scored


class Tally(NamedTuple):
    """Weighted cells of one label. Without known labels, none counts as wrong."""

    cells: float
    wrong: float


class Tallies(NamedTuple):
    rows: float
    rules: list[list[Tally]]  # per literal; for a stop with an empty head, its rows; none if they are not known
    unset: list[Tally]  # per label, the cells that no rule sets, where a 1 is wrong; none for classes


def counted_tallies(model: DecisionList, rows: Examples | Table, control: Control | None = None) -> Tallies:
    table, truth, weights = unpacked(rows)
    walk, rules = model.start(table), []
    for rule in until_stopped(model.rules, control):
        firing, own = walk.apply(rule), []
        for (label, value), written in zip(rule.head, firing.written, strict=True):
            wrong = written[:0] if truth is None else written[truth[written, walk.label_index[label]] != value]
            own.append(Tally(total_weight(written, weights), total_weight(wrong, weights)))
        if rule.stops and not rule.head:
            wrong = firing.rows[:0]
            if truth is not None:
                is_lost = (walk.states[:, firing.rows].T == UNSET) & (truth[firing.rows] == 1)
                wrong = firing.rows[is_lost.any(axis=1)]
            own.append(Tally(total_weight(firing.rows, weights), total_weight(wrong, weights)))
        rules.append(own)
    unset = []
    for q, states in enumerate([] if model.exclusive else walk.states):
        is_unset = states == UNSET
        missed = 0 if truth is None else total_weight(is_unset & (truth[:, q] == 1), weights)
        unset.append(Tally(total_weight(is_unset, weights), missed))
    return Tallies(total_weight(np.ones(len(table), bool), weights), rules, unset)


def stored_tallies(model: DecisionList, rows: float, now: Examples | Table) -> Tallies:
    """From the counts of `rows` training rows. Those of unset cells are not stored, and are estimated."""
    rules, left = [], dict.fromkeys(model.labels, rows)
    for rule in model.rules:
        counts = rule.counts if len(rule.counts) == len(rule.head) else ()
        rules.append([Tally(right + wrong, wrong) for right, wrong in counts])
        for (label, _), pair in zip(rule.head, counts, strict=False):
            left[label] = max(left[label] - sum(pair), 0)
    miss_rates = _expected_miss_rates(model, now).tolist()
    unset = [Tally(cells, cells * rate) for cells, rate in zip(left.values(), miss_rates, strict=False)]
    return Tallies(rows, rules, unset)


def _expected_miss_rates(model: DecisionList, rows: Examples | Table) -> np.ndarray:
    """Per label, the share of 1s that the list expects among the cells that it leaves unset in these rows."""
    table, _, weights = unpacked(rows)
    if model.exclusive or not model.unset_rates:
        return np.empty(0)
    picks = np.arange(0, len(table), math.ceil(len(table) * len(model.labels) / MOST_CELLS))
    table, weights = table.take(picks), weights_or_ones(weights, len(table))[picks]
    unset = (model.walk(table).states == UNSET) * weights
    return np.asarray((unset * model.scores(table).T).sum(axis=1) / np.maximum(unset.sum(axis=1), 1e-9))
