"""Validates a run beyond its types, so that one from a file never fails later."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping

from mlrule_gui.engine.compact.settings import CompactSettings
from mlrule_gui.engine.limits import check_size
from mlrule_gui.engine.neural.net import Net
from mlrule_gui.engine.rules import DecisionList, HeadScores, Rule
from mlrule_gui.engine.table import Column
from mlrule_gui.errors import error_prefix, require
from mlrule_gui.run import Model, Run

MAX_COUNT = 2**53


def check_run(run: Run) -> None:
    """Raise an `InputError` that names the first fault."""
    check_model(run.model)
    require((run.settings.learner == "neural") == isinstance(run.model, Net), "Its settings are another learner's.")
    require(0 <= run.training_rows <= MAX_COUNT, "Its number of training rows is impossible.")
    require(run.read_options.header_row is None or run.read_options.header_row >= 1, "Its header row is impossible.")
    require(len(run.classes) in (0, len(run.model.labels)), "It needs one class per label.")
    if isinstance(run.settings, CompactSettings):
        run.settings.check_labels(run.model.labels)


def check_model(model: Model) -> None:
    check_size(features=len(model.columns), labels=len(model.labels))
    require(bool(model.labels), "It has no labels.")
    _check_distinct(model.labels, "The label")
    _check_distinct((column.name for column in model.columns), "The column")
    for column in model.columns:
        require(
            column.kind in ("nominal", "list") or not column.values, f"Column '{column.name}' cannot have categories."
        )
        _check_distinct(column.values, f"In column '{column.name}', the category")
    if isinstance(model, DecisionList):
        _check_list(model)
    else:
        model.check()


def _check_list(model: DecisionList) -> None:
    require(len(model.unset_rates) in (0, len(model.labels)), "It needs one unset rate per label.")
    require(all(0 <= rate <= 1 for rate in model.unset_rates), "An unset rate is not between 0 and 1.")
    require(all(0 <= count <= MAX_COUNT for count in model.unset_counts), "A count of unset cells is impossible.")
    require(0 <= (model.counted_rows or 0) <= MAX_COUNT, "The number of counted rows is impossible.")
    is_single = len(model.labels) == len(model.unset_rates) == 1
    require(is_single or not any(model.unset_counts), "Counts of unset cells need a single label, and its unset rate.")
    columns, labels = {column.name: column for column in model.columns}, set(model.labels)
    for number, rule in enumerate(model.rules, 1):
        with error_prefix(f"Rule {number}:"):
            _check_rule(rule, columns, labels)


def _check_rule(rule: Rule, columns: Mapping[str, Column], labels: set[str]) -> None:
    rule.check(columns, labels)
    _check_distinct((label for label, _ in rule.head), "the label")
    require(len(rule.counts) in (0, len(rule.head)), "it needs one pair of counts per label of its head.")
    require(all(0 <= count <= MAX_COUNT for pair in rule.counts for count in pair), "a count is impossible.")
    for label, rate in rule.rates:
        require(label in labels and 0 <= rate <= 1, f"its rate of '{label}' is impossible.")
    _check_distinct((label for label, _ in rule.rates), "among its rates, the label")
    if rule.head_search:
        _check_head_search(rule.head_search, labels)
    require(0 <= rule.rows <= MAX_COUNT, "its number of rows is impossible.")
    require(all(math.isfinite(step.value) for step in rule.steps), "a step's value is not a finite number.")


def _check_head_search(search: HeadScores, labels: set[str]) -> None:
    require(math.isfinite(search.penalty), "the penalty of its head search is not a finite number.")
    _check_distinct((scored.label for scored in search.labels), "in its head search, the label")
    for label, rate, cut, gain in search.labels:
        is_possible = label in labels and 0 <= rate <= 1 and 0 <= cut <= 1 and math.isfinite(gain or 0)
        require(is_possible, f"in its head search, the scores of '{label}' are impossible.")


def _check_distinct(names: Iterable[str], what: str) -> None:
    for name, count in Counter(names).items():
        require(count == 1, f"{what} '{name}' is named twice.")
