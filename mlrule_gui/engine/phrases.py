"""Rules in words. Thresholds are exact or, given a table, have the fewest digits that split its rows alike."""

import math
import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from mlrule_gui.engine.conditions import Category, Condition, FeatureTest, LabelIs, Missing, NothingYet, Threshold
from mlrule_gui.engine.table import Table

if TYPE_CHECKING:
    from mlrule_gui.engine.rules import LabelValue, Rule

DAY = 86_400
_AMBIGUOUS = re.compile(r'[,{}]|\b(AND|THEN|STOP)\b|^["\s]|\s$|^$')


class Range(NamedTuple):
    """The two bounds of a column, which read as one phrase."""

    lower: Threshold
    upper: Threshold


def quoted(name: str) -> str:
    """A category or a label, quoted as in CSV if it could be taken for a part of the rule around it."""
    return '"' + name.replace('"', '""') + '"' if _AMBIGUOUS.search(name) else name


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


def predicate_pieces(test: FeatureTest, table: Table | None = None) -> list[str]:
    """What follows the column's name. Each category of a set after the first starts a new piece."""
    match test:
        case Threshold(_, op):
            return [f"{'≤' if op == '<=' else '>'} {threshold_text(test, table)}"]
        case Category(_, (value,), negated):
            return [f"{'≠' if negated else '='} {quoted(value)}"]
        case Category(_, values, negated):
            first, *middle, last = map(quoted, values)
            return [f"is {'none' if negated else 'one'} of {{{first},", *(f"{value}," for value in middle), f"{last}}}"]
        case Missing(_, negated):
            return [f"is {'known' if negated else 'missing'}"]


def condition_text(condition: Condition | Range, table: Table | None = None) -> str:
    match condition:
        case Range(lower, upper):
            return f"{threshold_text(lower, table)} < {condition_text(upper, table)}"
        case Threshold() | Category() | Missing():
            return " ".join([condition.column, *predicate_pieces(condition, table)])
        case LabelIs(label, value):
            return f"{label} was {'predicted' if value else 'ruled out'}"
        case NothingYet():
            return "no label predicted yet"


def joined(body: Iterable[Condition]) -> list[Condition | Range]:
    """The body as it is read: a column's two bounds make one range, and its tests of categories one test."""
    parts: list[Condition | Range] = []
    latest: dict[str, int] = {}  # by column, the place of its latest bound or test of categories
    for condition in body:
        if isinstance(condition, Threshold | Category):
            place = latest.get(condition.column)
            if place is not None and (both := _both(parts[place], condition)):
                parts[place] = both
                continue
            latest[condition.column] = len(parts)
        parts.append(condition)
    return parts


def _both(one: Condition | Range, other: Condition) -> Category | Range | None:
    """One phrase for two tests of a column, if there is one."""
    if isinstance(one, Threshold) and isinstance(other, Threshold) and one.op != other.op:
        return Range(one, other) if one.op == ">" else Range(other, one)
    if isinstance(one, Category) and isinstance(other, Category):
        if one.negated and other.negated:
            return Category(one.column, tuple(dict.fromkeys(one.values + other.values)), negated=True)
        values = one.accepted(other.values) if one.negated else other.accepted(one.values)
        return Category(one.column, tuple(values)) if values else None
    return None


def body_parts(body: Iterable[Condition], table: Table | None = None) -> list[str]:
    return [condition_text(part, table) for part in joined(body)]


def body_text(body: Iterable[Condition], table: Table | None = None) -> str:
    return " AND ".join(body_parts(body, table)) or "always"


def head_text(head: "Iterable[LabelValue]") -> str:
    return ", ".join(map(literal_text, head)) or "no label"


def rule_text(rule: "Rule", table: Table | None = None) -> str:
    head = head_text(literal._replace(label=quoted(literal.label)) for literal in rule.head)
    return f"IF {body_text(rule.body, table)} THEN {head}{' STOP' if rule.stops else ''}"
