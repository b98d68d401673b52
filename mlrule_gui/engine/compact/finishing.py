"""Turns the working list into rules, and puts those in the form that reads best."""

import numpy as np
from msgspec.structs import replace

from mlrule_gui.engine.compact import constants
from mlrule_gui.engine.compact.features import RankedFeature
from mlrule_gui.engine.compact.working_list import Body, Candidate, WorkingList
from mlrule_gui.engine.conditions import UNSET, Condition, Equals, FeatureTest, Threshold
from mlrule_gui.engine.rules import DecisionList, HeadScores, LabelValue, Rule, ScoredLabel
from mlrule_gui.engine.table import Examples, Table


def rules_of(working: WorkingList, examples: Examples, searched: np.ndarray) -> list[Rule]:
    """`searched` has the indices of the working list's labels. Unless it has several labels, the cut is yet to come."""
    rules, features, names = [], working.sample.features, [examples.labels[q] for q in searched]
    for slot, rates in zip(working.order, working.tiers.rates(working.order), strict=True):
        found = working.rules.get(slot)
        stops = examples.exclusive or bool(found and found.head.stops)
        if examples.exclusive:
            best = searched[0] ^ (rates[0] < 0.5) if len(searched) < len(examples.labels) else rates.argmax()
            head = [LabelValue(examples.labels[best], 1)]
        elif working.task == "labels":
            named = np.sort(found.predicted_labels()) if found else np.flatnonzero(rates >= working.cuts)
            head = [LabelValue(names[q], 1) for q in named]
        else:
            head = [LabelValue(names[0], 1 if rates[0] >= 0.5 else 0)] if found or rates[0] >= 0.5 else []
        if found:
            body = conditions_of(found.body, features)
            record = _record(found, names) if working.task == "labels" else None
            rules.append(
                Rule(body, tuple(head), stops, "selected", synthetic=working.sample.synthetic_rows, head_search=record)
            )
        elif head and working.tiers.tier_weights[slot].any():
            rules.append(Rule((), tuple(head), stops, "selected"))
    return rules


def conditions_of(body: Body, features: list[RankedFeature]) -> tuple[FeatureTest, ...]:
    """Sets of one feature's categories become one set."""
    accepted: dict[tuple[int, int], np.ndarray] = {}
    for place, condition in enumerate(body):
        key = condition.feature, 0 if features[condition.feature].is_unordered else place
        accepted[key] = accepted.get(key, True) & condition.accepted
    return tuple(features[feature].condition(ranks) for (feature, _), ranks in accepted.items())


def without_idle_conditions(model: DecisionList, examples: Examples, start: int) -> DecisionList:
    """Less the conditions, in the rules from `start` on, that keep out no real row. They kept out synthetic ones."""
    walk, rules = model.walk(examples.table, start), list(model.rules[:start])
    for rule in model.rules[start:]:
        undecided = rule.stops or (walk.states[[walk.label_index[label] for label, _ in rule.head]] == UNSET).any(
            axis=0
        )
        decided = np.count_nonzero(walk.reaches(rule.body) & undecided)
        for dropped in rule.body:
            others = tuple(condition for condition in rule.body if condition is not dropped)
            if others and np.count_nonzero(walk.reaches(others) & undecided) == decided:
                rule = replace(rule, body=others)
        walk.apply(rule)
        rules.append(rule)
    return replace(model, rules=tuple(rules))


def without_idle_rules(model: DecisionList, examples: Examples, start: int) -> DecisionList:
    """A multi-label list with rates, less the rules from `start` on that decide no row, or only rule out in vain."""
    rules = [*model.rules[:start], *(rule for rule in model.rules[start:] if rule.rows)]
    prediction = None
    for rule in [rule for rule in rules[start:] if not (rule.stops or any(value for _, value in rule.head))]:
        prediction = model.predict(examples.table) if prediction is None else prediction
        others = [other for other in rules if other is not rule]
        if np.array_equal(replace(model, rules=tuple(others)).predict(examples.table), prediction):
            rules = others
    return replace(model, rules=tuple(rules))


def with_equalities(model: DecisionList, table: Table, start: int) -> DecisionList:
    """In the rules from `start` on, a column of 0s and 1s reads `= 0` and `= 1`.

    Not so in a sparse table, whose columns may be counts: a new row's 2 would meet neither.
    """
    if table.is_sparse:
        return model

    def restated(test: Condition) -> Condition:
        return (isinstance(test, Threshold) and Equals.on_binary(test, test.term.values(table))) or test

    rules = (replace(rule, body=tuple(map(restated, rule.body))) for rule in model.rules[start:])
    return replace(model, rules=(*model.rules[:start], *rules))


def _record(rule: Candidate, names: list[str]) -> HeadScores:
    """The head's labels and the nearest others."""
    head = rule.head
    margins = head.rates - rule.cuts[head.labels]
    chosen = margins >= 0 if head.stops else head.gains > 0
    order = np.lexsort((-margins, ~chosen))[: max(constants.BODY_LABELS, np.count_nonzero(chosen))]
    values = (
        head.labels,
        head.rates.round(4),
        rule.cuts[head.labels].round(4),
        head.gains + rule.literal_penalty,
        margins,
    )
    scored = [
        ScoredLabel(names[label], rate, cut, None if head.stops or margin < 0 else round(gain, 3))
        for label, rate, cut, gain, margin in zip(*(own[order].tolist() for own in values), strict=True)
    ]
    return HeadScores(tuple(scored), round(rule.literal_penalty, 3))
