"""Midpoint thresholds as they are shown: with the fewest digits that split every loaded row alike."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from msgspec.structs import replace

from mlrule_gui.engine import phrases
from mlrule_gui.engine.conditions import Condition, Threshold
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.rules import Rule
from mlrule_gui.engine.table import Column, Table
from mlrule_gui.errors import InputError


def parse_threshold(text: str, date: bool) -> float:
    """The value of a threshold as `phrases` writes it, or as it is typed."""
    text = text.strip()
    try:
        if date:
            moment = np.datetime64(text, "s")
            value = (
                math.nan
                if not re.match(r"\d{4}-\d\d-\d\d", text) or text.startswith("0000")
                else float(moment.astype(np.int64))
            )
        else:
            value = float(text.replace("−", "-"))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        wanted = "a date such as 2024-03-31" if date else "a number such as 1200 or 0.25"
        raise InputError(f"'{text}' is not {wanted}.")
    return value


class Rounding:
    """`prepare` reads the tables, with one sort per column. Looking up is then cheap."""

    def __init__(self, tables: Sequence[Table]) -> None:
        self._tables = tables
        self._rounded: dict[Condition, Condition] = {}

    def prepare(self, conditions: Iterable[Condition | None], control: Control) -> None:
        wanted = defaultdict(set)
        for test in conditions:
            if isinstance(test, Threshold) and test not in self._rounded:
                wanted[test.column].add(test)
        for name, tests in wanted.items():
            parts = [table.values(name) for table in self._tables if name in table.index]
            values = np.sort(np.concatenate([np.empty(0), *parts]))
            for test in tests:
                if control.stopped:
                    return
                place = int(np.searchsorted(values, test.value, side="right"))
                neighbours = Table((Column(name),), values[max(place - 1, 0) : place + 1, None])
                text = phrases.threshold_text(test, neighbours if len(values) else None)
                self._rounded[test] = replace(test, value=parse_threshold(text, test.date))

    def prepare_rules(self, rules: Iterable[Rule], control: Control) -> None:
        self.prepare((test for rule in rules if rule.origin == "searched" for test in rule.body), control)

    def condition(self, condition: Condition) -> Condition:
        return self._rounded.get(condition, condition)

    def rule(self, rule: Rule) -> Rule:
        """Only a searched rule has midpoints. Other thresholds were chosen as they are written."""
        return replace(rule, body=tuple(map(self.condition, rule.body))) if rule.origin == "searched" else rule
