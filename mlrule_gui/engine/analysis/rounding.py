"""Midpoint thresholds as they are shown: with the fewest digits that split every loaded row alike.

On a column of 0s and 1s, that is `= 0` or `= 1`.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from msgspec.structs import replace

from mlrule_gui.engine.conditions import Condition, Equals, Threshold
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.rules import Rule
from mlrule_gui.engine.table import Table


class Rounding:
    """A cache of rounded thresholds. `prepare` fills it, with one sort per term. Looking up is then cheap."""

    def __init__(self, tables: Sequence[Table]) -> None:
        self._tables = tables
        self._rounded: dict[Condition, Condition] = {}

    def prepare(self, conditions: Iterable[Condition | None], control: Control) -> None:
        wanted = defaultdict(set)
        for test in conditions:
            if isinstance(test, Threshold) and test not in self._rounded:
                wanted[test.term].add(test)
        for term, tests in wanted.items():
            parts = [term.values(table) for table in self._tables if term.can_read(table)]
            values = np.unique(np.concatenate([np.empty(0), *parts]))
            for test in tests:
                if control.stopped:
                    return
                place = int(np.searchsorted(values, test.cut, side="right"))
                neighbours = values[max(place - 1, 0) : place + 1]
                equality = Equals.on_binary(test, values)
                self._rounded[test] = equality or (test.rounded_among(neighbours) if len(values) else test)

    def prepare_rules(self, rules: Iterable[Rule], control: Control) -> None:
        self.prepare((test for rule in rules if rule.origin == "searched" for test in rule.body), control)

    def condition(self, condition: Condition) -> Condition:
        return self._rounded.get(condition, condition)

    def rule(self, rule: Rule) -> Rule:
        """Only a searched rule has midpoints. Other thresholds were chosen as they are written."""
        return replace(rule, body=tuple(map(self.condition, rule.body))) if rule.origin == "searched" else rule
