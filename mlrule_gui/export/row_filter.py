"""Picks rows by conditions that are written as in a rule, such as `Contract = Month-to-month AND tenure < 12`."""

import numpy as np

from mlrule_gui.data.all_columns import AllColumns
from mlrule_gui.engine.conditions import FeatureTest, columns_of
from mlrule_gui.engine.conditions.parsing import folded_name
from mlrule_gui.engine.rules import DecisionList
from mlrule_gui.engine.table import Column
from mlrule_gui.errors import InputError
from mlrule_gui.export.rule_text.completion import Completion, completions
from mlrule_gui.export.rule_text.conditions import ConditionParser
from mlrule_gui.export.rule_text.scanner import Scanner
from mlrule_gui.export.rule_text.schema import Schema

_OPENING = "IF "
_ONLY_IN_RULES = ("THEN", "no label predicted yet", "always")


def rows_where(text: str, columns: AllColumns) -> np.ndarray:
    """Per row, whether it meets the conditions."""
    scanner = Scanner(text)
    bodies = ConditionParser(scanner, _schema(text, columns)).bodies()
    if scanner.next < len(text):
        raise scanner.lacks("AND or OR")
    table = columns.table(columns_of(test for body in bodies for test in body))
    matches = np.zeros(len(table), dtype=bool)
    for body in bodies:
        holds = np.ones(len(table), dtype=bool)
        for test in body:
            if not isinstance(test, FeatureTest):
                raise InputError("A filter tests columns, not predictions.")
            holds &= test.holds(table)
        matches |= holds
    return matches


def filter_completions(before: str, columns: AllColumns) -> list[Completion]:
    """What may follow the text before the cursor."""
    found = completions(_OPENING + before, _schema(before, columns))
    shifted = (Completion(start - len(_OPENING), text) for start, text in found if text not in _ONLY_IN_RULES)
    return [completion for completion in shifted if completion.start >= 0]


def _schema(text: str, columns: AllColumns) -> Schema:
    """Only the columns that the text may name get their kinds, which can take a pass over the rows."""
    folded = folded_name(text.replace('"', ""))
    typed = (columns[name] if folded_name(name.replace('"', "")) in folded else Column(name) for name in columns)
    return Schema(DecisionList(tuple(typed), ()))
