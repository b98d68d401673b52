"""Finds the formulas of two columns that clearly improve a list.

for each label, while that pays:
    screen the formulas on what the list gets wrong
    put in a rule with one of the best, and keep only those of its rivals that still pay
"""

import math

import numpy as np

from mlrule_gui.engine.compact import constants
from mlrule_gui.engine.compact.condition_search import ConditionSearch
from mlrule_gui.engine.compact.formula_screen import Find, Screen
from mlrule_gui.engine.compact.operands import Operands
from mlrule_gui.engine.compact.penalties import Penalties
from mlrule_gui.engine.compact.sample import Sample
from mlrule_gui.engine.compact.search import Search
from mlrule_gui.engine.compact.working_list import WorkingList
from mlrule_gui.engine.learning import Control


def with_formulas(sample: Sample, search: Search, control: Control) -> Sample:
    """The same sample, or one with formulas as further features. The search may have seen only some of its rows."""
    operands = Operands(sample, search.list.tested_features())
    if len(operands.features) < 2:
        return sample
    search = search.continued(sample)
    for label in range(len(search.list.cuts)):
        while not control.stopped and (better := _improved(search, operands, label, control)):
            search = better
    return search.list.sample


def _improved(search: Search, operands: Operands, label: int, control: Control) -> Search | None:
    """With one more formula, if that pays."""
    working, penalties = search.list, search.list.penalties
    loss = working.losses(slice(label, label + 1)).sum()
    evidence = operands.penalty * working.sample.label_steps[label]  # in full, even where there is no noise
    margin = constants.FORMULA * loss + evidence - operands.penalty * penalties.per_choice[label]
    needed = constants.FORMULA * loss + evidence + penalties.of_condition(label)
    if loss + sum(penalties.of_rule(rule.body, label) for rule in working.in_order() if rule.label == label) < needed:
        return None
    for find in Screen(search, operands, label).best(constants.PROMISING_FORMULA * needed):
        other = _with_formula(search, operands, find, label, control)
        if other and (cost := _cost(other.list, penalties) + margin) < _cost(working, penalties):
            plain = search.revised(working.sample, label, find.segment.rivals)  # they may gain without the formula
            if cost < _cost(plain.list, penalties):
                return other
    return None


def _with_formula(search: Search, operands: Operands, find: Find, label: int, control: Control) -> Search | None:
    """None unless the revised list still tests the formula."""
    sample, segment = search.list.sample, find.segment
    features, ranks = operands.ranked(find.formula, control)
    alone = ConditionSearch(sample._replace(features=features, ranks=ranks))
    if not (found := alone.best(segment.rows, segment.sums, segment.split(search.criterion(label)))):
        return None
    test = found[0]._replace(feature=len(sample.features))
    larger = sample._replace(features=sample.features + features, ranks=np.vstack([sample.ranks, ranks]))
    other = search.revised(larger, label, segment.rivals, (*segment.body, test))
    return other if test.feature in other.list.tested_features() else None


def _cost(working: WorkingList, penalties: Penalties) -> float:
    return math.fsum(
        [working.losses().sum(), *(penalties.of_rule(rule.body, rule.label) for rule in working.in_order())]
    )
