"""Moves thresholds to the best cut between any two of all rows, and then to a short number."""

import numpy as np
from msgspec.structs import replace

from mlrule_gui.engine.compact import constants
from mlrule_gui.engine.conditions import Condition, FeatureTest, Threshold
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.phrases import DAY
from mlrule_gui.engine.rules import DecisionList, Rule
from mlrule_gui.engine.table import Examples, Table, finite_gap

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
    is_near = (values >= below[-reach:][0]) & (values <= above[:reach][-1])
    near, values = examples.take(rows[is_near]), values[is_near]
    labels = tuple(label for label, _ in sorted(rule.rates, key=lambda rate: -rate.value)[: constants.BODY_LABELS])
    truth = near.truth[:, [model.labels.index(label) for label in labels]]

    def log_likelihoods(changed: Rule) -> np.ndarray:
        variant = _restricted(replace(model, rules=(*model.rules[:index], changed, *model.rules[index + 1 :])), labels)
        rates = variant.scores(near.table)[:, : len(labels)].clip(1e-6, 1 - 1e-6)
        return np.log(np.where(truth, rates, 1 - rates)).sum(axis=1)

    gains = log_likelihoods(replace(rule, body=others)) - log_likelihoods(replace(rule, enabled=False))
    gains *= 1 if near.weights is None else near.weights
    distinct, places = np.unique(values[gains != 0], return_inverse=True)
    if len(distinct) < 2:
        return condition
    sums = np.bincount(places, gains[gains != 0]).cumsum()[:-1] * (1 if condition.is_upper_bound else -1)
    low, high = distinct[sums.argmax() :][:2].tolist()
    return condition if low <= condition.value < high else replace(condition, value=shortest(low, high, condition.date))


def _restricted(model: DecisionList, labels: tuple[str, ...]) -> DecisionList:
    """The list as far as these labels go, which is quicker to score. They come first among its labels."""
    needed = model.labels if any(rule.depends_on_labels for rule in model.rules) else labels
    rules = (
        replace(
            rule,
            head=tuple(pair for pair in rule.head if pair.label in needed),
            rates=tuple(pair for pair in rule.rates if pair.label in needed),
            counts=(),
        )
        for rule in model.rules
    )
    order = (*labels, *(label for label in needed if label not in labels))
    unset_rates = tuple(model.unset_rates[model.labels.index(label)] for label in order)
    return DecisionList(
        model.columns, order, tuple(rule for rule in rules if rule.head or rule.stops), unset_rates=unset_rates
    )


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
                short = replace(condition, value=shortest(float(below.max()), float(above.min()), condition.date))
                body = (*body[:place], short, *body[place + 1 :])
    return body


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
