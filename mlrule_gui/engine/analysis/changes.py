"""The rows on which two lists disagree, as after an edit."""

from typing import NamedTuple

import numpy as np

from mlrule_gui.engine.analysis.coverage import table_and_truth
from mlrule_gui.engine.rules import DecisionList
from mlrule_gui.engine.table import Examples, Table


class Changes(NamedTuple):
    """Each array has one entry per changed row. Without known labels, `fixed` and `broken` are 0."""

    rows: np.ndarray
    before: np.ndarray  # changed rows × labels
    after: np.ndarray
    fixed: np.ndarray  # the number of labels that were wrong and now are right
    broken: np.ndarray

    @property
    def better(self) -> int:
        """The rows that have fewer wrong labels than before."""
        return int(np.count_nonzero(self.fixed > self.broken))

    @property
    def worse(self) -> int:
        return int(np.count_nonzero(self.fixed < self.broken))


def changed_rows(before: DecisionList, after: DecisionList, rows: Examples | Table) -> Changes:
    """Both lists must have the same labels."""
    table, truth = table_and_truth(rows)
    return changed_predictions(before.predict(table), after.predict(table), truth)


def changed_predictions(before: np.ndarray, after: np.ndarray, truth: np.ndarray | None = None) -> Changes:
    """The same for predictions that are at hand."""
    rows = (before != after).any(axis=1).nonzero()[0]
    before, after = before[rows], after[rows]
    if truth is None:
        return Changes(rows, before, after, np.zeros_like(rows), np.zeros_like(rows))
    flipped, right = before != after, after == truth[rows]
    return Changes(rows, before, after, (flipped & right).sum(axis=1), (flipped & ~right).sum(axis=1))
