"""Moves thresholds to the best cut between any two of all rows, and then to a short number."""

from typing import Any

import numpy as np
from msgspec.structs import replace

from mlrule_gui.engine.compact import constants
from mlrule_gui.engine.conditions import Condition, FeatureTest, Term, Threshold
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.phrases import DAY
from mlrule_gui.engine.rules import DecisionList, Rule
from mlrule_gui.engine.table import Column, Examples, Table, finite_gap

_REACH = 100  # a threshold may move past about this many of the sample's rows


def set_on_all_rows(model: DecisionList, examples: Examples, start: int, step: float, control: Control) -> DecisionList:
    """For a list with rates, whose rules from `start` on were found on every `step`-th row.

    A rule's other thresholds decide which rows count, so all but its last are set twice.
    """
    rules = list(model.rules)
    for index in range(start, len(rules)):
        places = [place for place, condition in enumerate(rules[index].body) if isinstance(condition, Threshold)]
        for place in places + places[:-1]:
            if not control.stopped:
                body = rules[index].body
                moved = _best_threshold(replace(model, rules=tuple(rules)), index, place, examples, int(_REACH * step))
                rules[index] = replace(rules[index], body=(*body[:place], moved, *body[place + 1 :]))
    return replace(model, rules=tuple(rules))


def _best_threshold(model: DecisionList, index: int, place: int, examples: Examples, reach: int) -> Threshold:
    """The cut with the highest log-likelihood among the nearest rows on either side that meet the other conditions."""
    rule, condition = model.rules[index], model.rules[index].body[place]
    assert isinstance(condition, Threshold)
    others = rule.body[:place] + rule.body[place + 1 :]
    rows = np.flatnonzero(_matching(others, examples.table))
    values = condition.term.values(examples.table)[rows]
    below, above = np.sort(values[values <= condition.value]), np.sort(values[values > condition.value])
    if not (len(below) and len(above)):
        return condition
    low, high = below[-reach:][0], above[:reach][-1]  # rows at these values stay on their sides
    is_near = (values > low) & (values < high)
    if not is_near.any():
        return condition
    rows, values = rows[is_near], values[is_near]
    labels = tuple(label for label, _ in sorted(rule.rates, key=lambda rate: -rate.value)[: constants.BODY_LABELS])
    truth = examples.truth[np.ix_(rows, [model.labels.index(label) for label in labels])]
    model, index = _restricted(model, index, labels)
    columns = model.needed_columns()
    texts = {column.name: examples.table.texts[column.name].take(rows) for column in columns if column.holds_text}
    near = Table(columns, np.array([examples.table.values(column.name)[rows] for column in columns]).T, texts)

    def log_likelihoods(**changes: Any) -> np.ndarray:
        rules = (*model.rules[:index], replace(model.rules[index], **changes), *model.rules[index + 1 :])
        rates = replace(model, columns=columns, rules=rules).scores(near)[:, : len(labels)].clip(1e-6, 1 - 1e-6)
        return np.log(np.where(truth, rates, 1 - rates)).sum(axis=1)

    gains = log_likelihoods(body=others) - log_likelihoods(enabled=False)
    gains *= 1 if examples.weights is None else examples.weights[rows]
    distinct, places = np.unique(np.append(values[gains != 0], [low, high]), return_inverse=True)
    sums = np.bincount(places, np.append(gains[gains != 0], [0, 0])).cumsum()[:-1]
    low, high = distinct[sums.argmax() if condition.is_upper_bound else sums.argmin() :][:2].tolist()
    return (
        condition
        if low <= condition.value < high
        else replace(condition, value=shortest(low, high, condition.kind == "date"))
    )


def _restricted(model: DecisionList, index: int, labels: tuple[str, ...]) -> tuple[DecisionList, int]:
    """The list as far as these labels go, which come first among its labels, and the new index of a rule for them."""
    needed = dict.fromkeys([*labels, *(model.labels if any(rule.depends_on_labels for rule in model.rules) else ())])
    kept = [k for k, rule in enumerate(model.rules) if rule.stops or any(label in needed for label, _ in rule.head)]

    def narrowed(rule: Rule) -> Rule:
        head = tuple(literal for literal in rule.head if literal.label in needed)
        return replace(rule, head=head, rates=tuple(rate for rate in rule.rates if rate.label in needed), counts=())

    rules = tuple(narrowed(model.rules[k]) for k in kept)
    unset_rates = tuple(model.unset_rates[model.labels.index(label)] for label in needed)
    return DecisionList(model.columns, tuple(needed), rules, unset_rates=unset_rates), kept.index(index)


def _matching(body: tuple[Condition, ...], table: Table) -> np.ndarray:
    matched = np.ones(len(table), dtype=bool)
    for condition in body:
        if isinstance(condition, FeatureTest):
            matched &= condition.holds(table)
    return matched


def shortened(body: tuple[Condition, ...], table: Table) -> tuple[Condition, ...]:
    """The same rows, selected by the shortest thresholds."""
    for place, condition in enumerate(body):
        if isinstance(condition, Threshold):
            values = condition.term.values(table)[_matching(body[:place] + body[place + 1 :], table)]
            below, above = values[values <= condition.value], values[values > condition.value]
            if len(below) and len(above):
                short = replace(
                    condition, value=shortest(float(below.max()), float(above.min()), condition.kind == "date")
                )
                body = (*body[:place], short, *body[place + 1 :])
    return body


def threshold_between(term: Term, column: Column, low: float, high: float, is_upper_bound: bool) -> Threshold:
    """The plainest test that parts two values of the term."""
    return Threshold.on(term, column, "<=" if is_upper_bound else ">", shortest(low, high, column.kind == "date"))


def shortest(low: float, high: float, date: bool = False) -> float:
    """Of the numbers with `low <= t < high` and the fewest digits, the nearest to the middle. Dates prefer midnight."""
    low, high = finite_gap(low, high)
    middle = low / 2 + high / 2
    if date:
        candidates = (middle // unit * unit + step * unit for unit in (DAY, 3600, 60, 1) for step in (0, 1))
    elif low < 0 < high or (low == 0 and high == 1):
        return 0.0
    else:
        roundings = (f"{middle:.{digits}e}".replace(".", "").split("e") for digits in range(17))
        candidates = (
            float(f"{int(leading) + step}e{int(exponent) - digits}")
            for digits, (leading, exponent) in enumerate(roundings)
            for step in (0, -1, 1)
        )
    return next((value for value in candidates if low <= value < high), low)
