"""Moves thresholds to the best cut between any two of all rows, and then to a round number."""

from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace

from mlrule_gui.engine.compact import constants
from mlrule_gui.engine.compact.round_numbers import digits, threshold_between
from mlrule_gui.engine.conditions import Condition, FeatureTest, Formula, Threshold
from mlrule_gui.engine.conditions.features import Comparison
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.rules import DecisionList, Rule
from mlrule_gui.engine.table import Examples, Table

_REACH = 100  # a threshold may move past about this many of the sample's rows
_MIRRORED: dict[Comparison, Comparison] = {"<=": ">=", ">": "<", "<": ">", ">=": "<="}


class _Cuts(NamedTuple):
    """Where a threshold could lie: cut k is between values k and k + 1."""

    values: np.ndarray
    likelihoods: np.ndarray  # per cut, the list's log-likelihood, up to a constant
    present: int

    def gap(self, tolerance: float) -> tuple[float, float]:
        """The values between which no cut is more than so much worse than the present one."""
        first, end, steps = self.present, self.present + 1, np.diff(self.likelihoods)
        if tolerance and ((steps[:first] < 0).any() or (steps[first:] > 0).any()):  # a cut without error stays so
            worse = np.flatnonzero(self.likelihoods < self.likelihoods[first] - tolerance)
            first, end = worse[worse < first].max(initial=-1) + 1, worse[worse > first].min(initial=len(steps) + 1)
        return self.values[first], self.values[end]


def set_on_all_rows(model: DecisionList, examples: Examples, start: int, step: float, control: Control) -> DecisionList:
    """For a list with rates, whose rules from `start` on were found on every `step`-th row.

    A rule's other thresholds decide which rows count, so all but its last are set twice.
    """
    for index in range(start, len(model.rules)):
        places = [place for place, test in enumerate(model.rules[index].body) if isinstance(test, Threshold)]
        for place in places + places[:-1]:
            old = model.rules[index].body[place]
            assert isinstance(old, Threshold)
            cuts = None if control.stopped else _cuts(model, index, place, old, examples, int(_REACH * step))
            if cuts and (best := int(cuts.likelihoods.argmax())) != cuts.present:
                moved = _moved(old, cuts.values[best], cuts.values[best + 1], examples.table)
                model = _with_test(model, index, place, moved)
    return model


def rounded(
    model: DecisionList, examples: Examples, start: int, step: float, tolerance: float, control: Control
) -> DecisionList:
    """With the roundest thresholds on times and formulas that lose at most so many nats: 18:00, and not 18:02."""
    wanted = [
        (index, place, test)
        for index in range(start, len(model.rules))
        for place, test in enumerate(model.rules[index].body)
        if isinstance(test, Threshold) and (test.kind in ("time", "duration") or isinstance(test.term, Formula))
    ]
    if not wanted:
        return model
    model = model.rated(examples)
    reach = int(_REACH * step) if step > 1 else len(examples)
    tolerance *= 2 if model.exclusive else 1  # a wrong class counts for two labels
    in_use = {test.term for rule in model.rules[:start] for test in rule.body if isinstance(test, Threshold)}
    for index, place, test in wanted:
        if not control.stopped:
            forms = [test, *_reversed(test, examples.table)]
            forms = [form for form in forms if form.term in in_use] or forms
            cuts = {form: _cuts(model, index, place, form, examples, reach) for form in forms}
            best = min(
                (_moved(form, *own.gap(tolerance), examples.table) if own else form for form, own in cuts.items()),
                key=_awkwardness,
            )
            model = _with_test(model, index, place, best)
            in_use.add(best.term)
    return model


def _reversed(test: Threshold, table: Table) -> list[Threshold]:
    """The same test with the two columns of its difference or ratio swapped, if there is one."""
    term = test.term
    if not isinstance(term, Formula) or test.kind != "numeric" or term.operator == "*":
        return []
    if term.operator == "/" and (test.value <= 0 or any((table.values(name) <= 0).any() for name in term.columns)):
        return []
    value = -test.value if term.operator == "-" else 1 / test.value
    return [Threshold(Formula(term.right, term.operator, term.left), _MIRRORED[test.op], value)]


def _awkwardness(test: Threshold) -> tuple[bool, bool, bool]:
    """People write `a − b > 5` and not `b − a < -5`, and `a / b < 1.5` and not `b / a > 0.67`. Else they prefer `>`."""
    return test.value < 0, digits(test.value) > 1.5, test.is_upper_bound


def _moved(test: Threshold, low: float, high: float, table: Table) -> Threshold:
    column = test.term.as_column(table.by_name)
    return threshold_between(test.term, column, float(low), float(high), test.is_upper_bound)


def _with_test(model: DecisionList, index: int, place: int, test: Threshold) -> DecisionList:
    rule = model.rules[index]
    return model.with_rule(index, replace(rule, body=(*rule.body[:place], test, *rule.body[place + 1 :])))


def _cuts(model: DecisionList, index: int, place: int, test: Threshold, examples: Examples, reach: int) -> _Cuts | None:
    """For the test at this place of a rule, among the nearest rows on either side that meet the other conditions."""
    rule = model.rules[index]
    others = rule.body[:place] + rule.body[place + 1 :]
    rows = np.flatnonzero(_matching(others, examples.table))
    values = test.term.values(examples.table)[rows]
    below, above = np.sort(values[values <= test.cut]), np.sort(values[values > test.cut])
    if not (len(below) and len(above)):
        return None
    low, high = below[-reach:][0], above[:reach][-1]  # rows at these values stay on their sides
    is_near = (values > low) & (values < high)
    if not is_near.any():
        return None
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
    return _Cuts(distinct, sums if test.is_upper_bound else -sums, int(np.count_nonzero(distinct <= test.cut)) - 1)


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
            below, above = values[values <= condition.cut], values[values > condition.cut]
            if len(below) and len(above):
                body = (*body[:place], _moved(condition, below.max(), above.min(), table), *body[place + 1 :])
    return body
