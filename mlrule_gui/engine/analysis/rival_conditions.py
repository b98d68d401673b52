"""A rule's conditions, one at a time, against the best condition of each other column.

The default learner keeps no record of its search for conditions, so this retraces one. As the learner does when it
revises a rule, it takes the rule out and scores bodies against the rest of the list. A body's gain is the squared error
that goes if the other rules' rates are shifted to fit its rows: (sum of residuals)² / rows.
"""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from mlrule_gui.engine.analysis.best_splits import TIE, best_splits, keyword_gains, squared_error_gain
from mlrule_gui.engine.analysis.coverage import walk_to
from mlrule_gui.engine.conditions import UNSET, ColumnTerm, Condition, TextTest, text_test
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.rules import DecisionList, LabelValue
from mlrule_gui.engine.sampling import thinned
from mlrule_gui.engine.table import Column, Examples, Table
from mlrule_gui.engine.vocabulary import Vocabulary
from mlrule_gui.engine.weights import weights_or_ones

MOST_RIVALS, KEYWORDS_PER_COLUMN = 12, 4


class RefinedBody(NamedTuple):
    """A body with one more condition, or the empty body."""

    condition: Condition | None
    value: float
    rows: float  # that it covers
    positives: float  # of those


class Choice(NamedTuple):
    """One step in growing a body. In the last, nothing is taken."""

    taken: RefinedBody | None
    rivals: list[RefinedBody]  # the best first


class GrowingBody:
    """The rows that reach a rule with its label open, as conditions narrow them. `target` names the positives."""

    def __init__(self, model: DecisionList, examples: Examples, index: int, target: LabelValue) -> None:
        self._walk, self._body = walk_to(model, examples.table, index, None), model.rules[index].body
        q = self._walk.label_index[target.label]
        self._covered = self._walk.active & (self._walk.states[q] == UNSET)
        self._weights, truth = weights_or_ones(examples.weights, len(examples)), examples.truth_by_label[q]
        self._positives = self._weights * (truth == target.value)
        others = model.rules[:index] + model.rules[index + bool(self._body) :]  # a default rule has no stand-in
        residuals = self._weights * (truth - replace(model, rules=others).scores(examples.table)[:, q])
        # Signed so that the rule's own rows have a positive sum: a rival must correct the rates in the same direction.
        self._residuals = residuals * (-1 if residuals[self._covered & self._walk.reaches(self._body)].sum() < 0 else 1)

    def refinement(self, condition: Condition | None = None) -> RefinedBody:
        covered = self._covered if condition is None else self._covered & self._walk.holds(condition)
        rows, positives, residual = (each[covered].sum() for each in (self._weights, self._positives, self._residuals))
        rounded = None if condition is None else condition.rounded(self._walk.table)
        return RefinedBody(rounded, float(squared_error_gain(rows, residual)), float(rows), float(positives))

    def add(self, condition: Condition) -> None:
        self._covered = self._covered & self._walk.holds(condition)

    def retrace(self, forbidden: Collection[str], control: Control) -> list[Choice]:
        """Each step takes the best of the rule's remaining conditions, whether or not a rival is better."""
        left, choices = list(self._body), []
        while left:
            best = max(left, key=lambda condition: self.refinement(condition).value)
            taken = self.refinement(best)
            rivals = [rival for rival in self._rivals(forbidden, control) if not _is_variant(rival, taken)]
            choices.append(Choice(taken, rivals))
            left.remove(best)
            self.add(best)
        return [*choices, Choice(None, self._rivals(forbidden, control))]

    def _rivals(self, forbidden: Collection[str], control: Control) -> list[RefinedBody]:
        """In a large table they are proposed on a sample, and scored on all rows."""
        columns = self._walk.table.columns
        rows = thinned(np.flatnonzero(self._covered), len(columns))
        table, weights, residuals = self._walk.table.take(rows), self._weights[rows], self._residuals[rows]
        proposed = [
            found
            for column in columns
            if column.name not in forbidden and not control.stopped
            for found in (_best_keywords if column.holds_text else _best_split)(table, column, weights, residuals)
        ]
        best = sorted(proposed, key=lambda found: -found[0])[:MOST_RIVALS]
        return sorted((self.refinement(condition) for _, condition in best), key=lambda rival: -rival.value)


def _is_variant(rival: RefinedBody, taken: RefinedBody) -> bool:
    """Whether it is the taken condition, or no better with another threshold or set on the same column."""
    one, other = rival.condition, taken.condition
    is_alike = one == other if isinstance(one, TextTest) else bool(one and other and one.columns == other.columns)
    return is_alike and rival.value <= taken.value + TIE


def _best_keywords(
    table: Table, column: Column, weights: np.ndarray, residuals: np.ndarray
) -> Iterator[tuple[float, Condition]]:
    """The single keywords whose presence or absence has the highest gain."""
    vocabulary = Vocabulary.of(table, column.name, weights)
    gains = keyword_gains(vocabulary, weights, residuals, squared_error_gain)
    for number in np.argsort(-gains.max(axis=0), kind="stable")[:KEYWORDS_PER_COLUMN].tolist():
        if (gain := float(gains[:, number].max())) > TIE:
            yield gain, text_test(column, (vocabulary.spelled(number),), negated=bool(gains[:, number].argmax()))


def _best_split(
    table: Table, column: Column, weights: np.ndarray, residuals: np.ndarray
) -> list[tuple[float, Condition]]:
    found = best_splits(ColumnTerm(column.name), table, weights, residuals, squared_error_gain)
    return sorted(found, key=lambda split: -split[0])[:1]
