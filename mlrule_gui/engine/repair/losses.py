"""What a list's errors cost, and the evidence that an edit lowers that."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
from msgspec.structs import replace

from mlrule_gui.engine.analysis.coverage import until_stopped
from mlrule_gui.engine.conditions import Condition, FeatureTest
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.rules import DecisionList, Rule, Walk
from mlrule_gui.engine.table import Examples, Table
from mlrule_gui.engine.weights import weights_or_ones


def implied_miss_costs(model: DecisionList, table: Table) -> np.ndarray:
    """Per label, the cost of a miss against 1 for a false alarm, under which the list's predictions are the best.

    A list that flags a rate of 30% but not one of 10% cuts at about 20%, and so takes a miss for four false alarms.
    """
    if model.exclusive and len(model.labels) != 2:
        return np.ones(len(model.labels))
    scores, is_predicted = model.scores(table), model.predict(table) == 1
    low, high = scores.max(axis=0, where=~is_predicted, initial=0), scores.min(axis=0, where=is_predicted, initial=1)
    cuts = np.where((low < high) & ((high < 0.5) | (low > 0.5)), (low + high) / 2, 0.5)
    return np.asarray((1 - cuts) / cuts)


def evidence(gains: np.ndarray) -> float:
    """For rows that each gain or lose something: the log-likelihood ratio of a sign test, or 0 for a net loss.

    Unequal gains count as fewer rows (Kish's effective sample size).
    """
    won, lost = gains.clip(min=0).sum(), -gains.clip(max=0).sum()
    if won <= lost:
        return 0.0
    total = won + lost
    return float(sum(part * math.log(2 * part / total) for part in (won, lost) if part) * total / (gains @ gains))


def bearing_on(rule: Rule, others: Sequence[Rule]) -> list[Rule]:
    """Those of the others that can change what the rule does, where no rule tests a label."""
    own = {label for label, _ in rule.head}
    return [other for other in others if rule.stops or other.stops or any(label in own for label, _ in other.head)]


class CachingWalk(Walk):
    """Walks that share `tested` evaluate each test of a feature once."""

    def __init__(self, table: Table, labels: tuple[str, ...], tested: dict[Condition, np.ndarray]) -> None:
        super().__init__(table, labels)
        self._tested = tested

    def holds(self, condition: Condition) -> np.ndarray:
        if not isinstance(condition, FeatureTest):
            return super().holds(condition)
        if condition not in self._tested:
            self._tested[condition] = super().holds(condition)
        return self._tested[condition]


class Losses:
    """Walks variants of a list down the same rows."""

    def __init__(self, examples: Examples, miss_costs: np.ndarray, control: Control) -> None:
        self._examples, self._miss_costs, self._control = examples, miss_costs, control
        self._weights, self._tested = weights_or_ones(examples.weights, len(examples)), dict[Condition, np.ndarray]()

    def walk(self, rules: Iterable[Rule]) -> Walk:
        walk = CachingWalk(self._examples.table, self._examples.labels, self._tested)
        for rule in until_stopped(rules, self._control):
            walk.apply(rule)
        return walk

    def wrong_cells(self, rules: Iterable[Rule]) -> np.ndarray:
        """Labels × rows. Among classes, only the true class's cell can be wrong."""
        truth = self._examples.truth_by_label == 1
        wrong = (self.walk(rules).states == 1) != truth
        return np.asarray(wrong & truth if self._examples.exclusive else wrong)

    def of(self, rules: Iterable[Rule]) -> np.ndarray:
        """Per row, the weighted cost of its errors."""
        return self.of_cells(self.wrong_cells(rules))

    def gains(self, above: Sequence[Rule], rule: Rule, below: Sequence[Rule]) -> np.ndarray:
        """Per row, by how much its loss falls if the rule fires on it in this place."""
        if not any(other.depends_on_labels for other in (*above, *below)):
            above, below = bearing_on(rule, above), bearing_on(rule, below)
        before, after = self.wrong_cells([*above, *below]), self.wrong_cells([*above, replace(rule, body=()), *below])
        return np.asarray(self.of_cells(before > after) - self.of_cells(after > before))

    def of_cells(self, wrong: np.ndarray) -> np.ndarray:
        """The same, from the result of `wrong_cells`."""
        labels, rows = np.divmod(np.flatnonzero(wrong), len(self._examples))
        costs = np.where(self._examples.truth_by_label[labels, rows], self._miss_costs[labels], 1)
        return np.asarray(np.bincount(rows, costs, len(self._examples)) * self._weights)
