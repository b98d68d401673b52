"""Rules in words. Thresholds are exact or, given a table, have the fewest digits that split its rows alike."""

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from mlrule_gui.engine.conditions import Category, Condition, LabelIs, Missing, Threshold
from mlrule_gui.engine.table import Table

if TYPE_CHECKING:
    from mlrule_gui.engine.rules import LabelValue, Rule

DAY = 86_400


def number_text(value: float) -> str:
    """The shortest text that reads back as the same float."""
    return repr(float(value)).removesuffix(".0")


def date_text(seconds: float) -> str:
    """An ISO date, with its time unless that is midnight. Dates are whole seconds, so rounding down changes no test."""
    return str(np.datetime64(math.floor(seconds), "s")).replace("T", " ").removesuffix(" 00:00:00")


def shortest_between(low: float, high: float, near: float) -> float:
    """A short decimal `t` close to `near` with `low <= t < high`, so that it splits rows as `near` does."""
    for digits in range(1, 17):
        rounded = float(f"{near:.{digits}g}")
        if low <= rounded < high:
            return rounded
    return near


def threshold_text(test: Threshold, table: Table | None = None) -> str:
    value = test.value
    if table is not None and test.column in table.index:
        values = table.values(test.column)
        low = values.max(where=values <= value, initial=-np.inf)
        high = values.min(where=values > value, initial=np.inf)
        if test.date:
            value = midnight if (midnight := value // DAY * DAY) >= low else value
        elif np.isfinite(low) and np.isfinite(high):
            value = shortest_between(low, high, value)
    return date_text(value) if test.date else number_text(value)


def literal_text(literal: "LabelValue | LabelIs") -> str:
    return literal.label if literal.value else f"not {literal.label}"


def condition_text(condition: Condition, table: Table | None = None) -> str:
    match condition:
        case Threshold(column, op):
            return f"{column} {'≤' if op == '<=' else '>'} {threshold_text(condition, table)}"
        case Category(column, (value,), negated):
            return f"{column} {'≠' if negated else '='} {value}"
        case Category(column, values, negated):
            return f"{column} is {'none' if negated else 'one'} of {{{', '.join(values)}}}"
        case Missing(column, negated):
            return f"{column} is {'known' if negated else 'missing'}"
        case LabelIs(label, value):
            return f"{label} was {'predicted' if value else 'ruled out'}"
    return "no label predicted yet"


def body_parts(body: Iterable[Condition], table: Table | None = None) -> list[str]:
    """One phrase per condition, but the two bounds of a column make one range."""
    parts: list[str] = []
    lone_bounds: dict[str, tuple[int, Threshold]] = {}
    for condition in body:
        if isinstance(condition, Threshold):
            place, other = lone_bounds.pop(condition.column, (len(parts), condition))
            if other.op != condition.op:
                lower, upper = (other, condition) if other.op == ">" else (condition, other)
                parts[place] = f"{threshold_text(lower, table)} < {condition_text(upper, table)}"
                continue
            lone_bounds[condition.column] = (len(parts), condition)
        parts.append(condition_text(condition, table))
    return parts


def body_text(body: Iterable[Condition], table: Table | None = None) -> str:
    return " AND ".join(body_parts(body, table)) or "always"


def head_text(head: "Iterable[LabelValue]") -> str:
    return ", ".join(map(literal_text, head)) or "no label"


def rule_text(rule: "Rule", table: Table | None = None) -> str:
    return f"IF {body_text(rule.body, table)} THEN {head_text(rule.head)}{' STOP' if rule.stops else ''}"
