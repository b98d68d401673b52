"""Turns the working list into rules."""

import numpy as np

from mlrule_gui.engine.compact import constants
from mlrule_gui.engine.compact.working_list import Candidate, WorkingList
from mlrule_gui.engine.rules import HeadScores, LabelValue, Rule, ScoredLabel
from mlrule_gui.engine.table import Examples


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
            body = tuple(features[condition.feature].condition(condition.accepted) for condition in found.body)
            record = _record(found, names) if working.task == "labels" else None
            rules.append(
                Rule(body, tuple(head), stops, "selected", synthetic=working.sample.synthetic_rows, head_search=record)
            )
        elif head and working.tiers.tier_weights[slot].any():
            rules.append(Rule((), tuple(head), stops, "selected"))
    return rules


def _record(rule: Candidate, names: list[str]) -> HeadScores:
    """The head's labels and the nearest others."""
    head = rule.head
    margins = head.rates - rule.cuts[head.labels]
    chosen = margins >= 0 if head.stops else head.gains > 0
    order = np.lexsort((-margins, ~chosen))[: max(constants.BODY_LABELS, np.count_nonzero(chosen))]
    scored = [
        ScoredLabel(
            names[head.labels[k]],
            round(float(head.rates[k]), 4),
            round(float(rule.cuts[head.labels[k]]), 4),
            None if head.stops or margins[k] < 0 else round(float(head.gains[k] + rule.literal_penalty), 3),
        )
        for k in order
    ]
    return HeadScores(tuple(scored), round(rule.literal_penalty, 3))
