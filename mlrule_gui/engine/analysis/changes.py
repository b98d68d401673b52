"""The rows on which two lists disagree, as after an edit."""

from typing import NamedTuple

import numpy as np

from mlrule_gui.engine.analysis.coverage import unpacked
from mlrule_gui.engine.rules import DecisionList
from mlrule_gui.engine.table import Examples, Table
from mlrule_gui.engine.weights import count_rows, weights_of


class Changes(NamedTuple):
    """Each array has one entry per changed row. Without known labels, `fixed` and `broken` are 0."""

    rows: np.ndarray
    before: np.ndarray  # changed rows × labels
    after: np.ndarray
    fixed: np.ndarray  # the number of labels that were wrong and now are right
    broken: np.ndarray
    weights: np.ndarray | None

    @property
    def changed(self) -> int:
        return count_rows(np.arange(len(self.rows)), self.weights)

    @property
    def better(self) -> int:
        """The rows that have fewer wrong labels than before."""
        return count_rows(self.fixed > self.broken, self.weights)

    @property
    def worse(self) -> int:
        return count_rows(self.fixed < self.broken, self.weights)


def changed_rows(before: DecisionList, after: DecisionList, rows: Examples | Table) -> Changes:
    """Both lists must have the same labels."""
    table, truth, weights = unpacked(rows)
    return changed_predictions(before.predict(table), after.predict(table), truth, weights)


def changed_predictions(
    before: np.ndarray, after: np.ndarray, truth: np.ndarray | None = None, weights: np.ndarray | None = None
) -> Changes:
    """The same for predictions that are at hand."""
    rows = (before != after).any(axis=1).nonzero()[0]
    before, after, weights = before[rows], after[rows], weights_of(rows, weights)
    if truth is None:
        return Changes(rows, before, after, np.zeros_like(rows), np.zeros_like(rows), weights)
    flipped, right = before != after, after == truth[rows]
    return Changes(rows, before, after, (flipped & right).sum(axis=1), (flipped & ~right).sum(axis=1), weights)
