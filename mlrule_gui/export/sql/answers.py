"""A label's prediction and score in SQL. Both follow from the number of the rule that decided it."""

from mlrule_gui.engine.rules import DecisionList, LabelValue
from mlrule_gui.export.sql.dialects import Dialect, wrapped


def predicting(model: DecisionList, literal: LabelValue, before: int | None = None) -> list[int]:
    """The numbers of the rules that have the literal, and come before the rule with that number."""
    rules = model.rules[: before - 1] if before else model.rules
    return [number for number, rule in enumerate(rules, 1) if rule.enabled and literal in rule.head]


def among(rule: str, numbers: list[int], operator: str = "IN") -> str:
    return f"{rule} {operator} ({', '.join(map(str, numbers))})"


def prediction(model: DecisionList, label: str, rule: str) -> str:
    numbers = predicting(model, LabelValue(label, 1))
    return f"CASE WHEN {among(rule, numbers)} THEN 1 ELSE 0 END" if numbers else "0"


def score(model: DecisionList, label: str, rule: str, dialect: Dialect) -> str:
    unset = model.unset_rates[model.labels.index(label)] if model.unset_rates else 0.0
    scores = {number: one.scores().get(label, unset) for number, one in enumerate(model.rules, 1) if one.enabled}
    whens = [f"WHEN {number} THEN {dialect.number(float(value))}" for number, value in scores.items() if value != unset]
    otherwise = dialect.number(float(unset))
    chosen = wrapped([f"CASE {rule}", *whens, f"ELSE {otherwise} END"], "    ") if whens else otherwise
    return dialect.spelt("CAST({} AS DOUBLE)", chosen)
