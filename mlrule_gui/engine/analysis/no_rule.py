"""Why a list has no rule for a label, and what to try next, as far as the list, its settings and its rows tell."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mlrule_gui.engine.compact.cuts import cut_for, flagged_label
from mlrule_gui.engine.compact.settings import CompactSettings
from mlrule_gui.engine.plurals import name_list, several
from mlrule_gui.engine.rules import DecisionList
from mlrule_gui.engine.settings import Settings
from mlrule_gui.engine.table import Examples, Table
from mlrule_gui.engine.weights import weighted_sum

FEW_ROWS = 10
UNSPACED_REASON = "since its script does not separate words, as in Chinese, Japanese or Thai"
UNSPACED_FIX = "Put spaces between the words with a word segmenter."


class NoRule(NamedTuple):
    """Labels that have no rule for the same reason."""

    labels: list[str]
    reason: str
    next_step: str

    def __str__(self) -> str:
        names = name_list([f"'{label}'" for label in self.labels], 3)
        return f"No rule finds {names}. {self.reason} {self.next_step}"


def why_no_rule(
    model: DecisionList,
    settings: Settings,
    training: Examples | None = None,
    stopped_early: bool = False,
    unspaced: Sequence[str] = (),
) -> list[NoRule]:
    """For the labels that no rule predicts, or for all if no rule has a condition. Of two classes, the rarer counts.

    `training` has the rows that the list was learned from, if they are at hand. `unspaced` names their texts in
    a script that does not separate its words.
    """
    rules = [rule for rule in model.rules if rule.enabled]
    found = {literal for rule in rules for literal in rule.head} if any(rule.body for rule in rules) else set()
    flagged = flagged_label(model) if model.rules else None
    missing = [label for label in ([flagged] if flagged else model.labels) if (label, 1) not in found]
    if not missing:
        return []
    counts = dict(zip(model.labels, weighted_sum(training.truth, training.weights), strict=True)) if training else {}
    for_all = _cause_in_the_run(model, settings, training, stopped_early)
    otherwise = _cause_in_the_search(model, settings)
    if unspaced and not found and not stopped_early:
        names = name_list([f"'{name}'" for name in unspaced], 3)
        for_all = f"No words are learned from {names}, {UNSPACED_REASON}.", UNSPACED_FIX
    groups = defaultdict(list)
    for label in missing:
        groups[for_all or _cause_in_the_count(counts.get(label, math.inf)) or otherwise].append(label)
    return [NoRule(labels, *cause) for cause, labels in groups.items()]


def _cause_in_the_run(
    model: DecisionList, settings: Settings, training: Examples | None, stopped_early: bool
) -> tuple[str, str] | None:
    if any(rule.origin == "edited" or not rule.enabled for rule in model.rules):
        return "The list was changed by hand or by an update.", "Write a rule, or learn again."
    if stopped_early:
        return "Learning was stopped early.", "Learn again, and let it finish."
    if training and not training.table.columns:
        return "No column is a feature. Ids, names and codes are only shown.", "Add columns, or give one a type."
    if training and not _has_usable_feature(training.table, getattr(settings, "forbid", ())):
        return "Every feature is forbidden, or has the same value in all rows.", "Add or allow other columns."
    if len(model.rules) >= (limit := getattr(settings, "max_rules", None) or math.inf):
        return f"The list has reached its limit of {several(int(limit), 'rule')}.", "Allow more rules."
    return None


def _has_usable_feature(table: Table, forbidden: tuple[str, ...]) -> bool:
    return any(len(np.unique(table.values(name))) > 1 for name in table.index if name not in forbidden)


def _cause_in_the_count(rows: float) -> tuple[str, str] | None:
    if rows >= FEW_ROWS:
        return None
    if not rows:
        return "The training rows hold no example.", "Add some."
    reason = f"With fewer than {FEW_ROWS} training rows for a label, a pattern is hard to tell from chance."
    return reason, "Add rows, or merge rare labels."


def _cause_in_the_search(model: DecisionList, settings: Settings) -> tuple[str, str]:
    if not isinstance(settings, CompactSettings) or not all(rule.rates for rule in model.rules):
        return "The learner found none that met its settings.", "Try other settings, or add columns that tell more."
    label, tested = flagged_label(model), any(rule.body for rule in model.rules)
    if settings.max_flagged is not None and tested:
        return "The budget or the cut leaves such rows unflagged.", "Raise the budget or the cost of a miss."
    aim = ", or aim for rare labels" * (settings.miss_cost is None and settings.optimize != "macro-f1")
    if label and tested:
        rate = max(*(rule.rate_of(label) for rule in model.rules), model.unset_rates[model.labels.index(label)])
        cut = cut_for(model, label, settings)
        cost = math.floor((1 - rate) / max(rate, 1e-6)) + 1
        reason = f"The highest rate, {rate:.1%}, is below the cut of {cut:.1%}."
        return reason, f"Raise the cost of a miss to {cost:,}{aim}."
    rows = f" on at least {settings.min_coverage:,} rows" * (settings.min_coverage > 1)
    if label or (model.exclusive and not tested):
        lower = ", or lower the minimum coverage" * bool(rows)
        return f"The learner found no condition that beats chance{rows}.", f"Add rows or columns that tell more{lower}."
    goal = "make it the likeliest class" if model.exclusive else "lift its rate to the cut"
    reason = f"The learner found no conditions that beat chance{rows} and {goal}, with enough gain to pay for a rule."
    return reason, f"Raise the cost of a miss{aim}."
