"""Why a row did or did not get a label, and the smallest change to the row that flips the answer.

search.py  which tests must change their answers
values.py  the nearest number, date or category that gives those answers
words.py   the words or items to add and remove for them
"""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from mlrule_gui.engine.analysis.row import (
    RowWalk,
    blocker,
    computed_values,
    fired_words,
    nearest_predictors,
    single_row,
    walk_row,
)
from mlrule_gui.engine.analysis.why_not.search import Change, ChangeSearch, new_cells
from mlrule_gui.engine.analysis.why_not.values import ValueChange
from mlrule_gui.engine.analysis.why_not.words import TextChange
from mlrule_gui.engine.conditions import Condition, FeatureTest, Threshold, columns_of
from mlrule_gui.engine.plurals import name_list
from mlrule_gui.engine.rules import DecisionList
from mlrule_gui.engine.table import Table
from mlrule_gui.errors import InputError, suggestion


class WhyNot(NamedTuple):
    label: str
    predicted: bool
    nearest: int | None  # the rule that predicted it, or else the one of those that could which fails fewest tests
    failed: tuple[Condition, ...]  # of the nearest rule
    blocked_by: int | None  # an earlier rule that ruled the label out or ended the walk
    changes: tuple[Change, ...]  # made together, they flip the label; empty if none were found
    exhausted: bool  # the search gave up, so changes may exist though none were found
    reason: str
    remedy: str


def why_not(
    model: DecisionList, table: Table, row: int, label: str, data: Table | None = None, fixed: Collection[str] = ()
) -> WhyNot:
    """The `fixed` columns cannot change. New values and words are written as in `data`, or else in the table.

    The sentences number rules from 1.
    """
    names = {column.name for column in model.columns}
    if unknown := sorted(set(fixed) - names):
        raise InputError(f"The model has no column '{unknown[0]}'.{suggestion(unknown[0], names)}")
    if label not in model.labels:
        raise InputError(f"The model has no label '{label}'.{suggestion(label, model.labels)}")
    walk = walk_row(model, table, row)
    predicted = label in walk.predicted
    predictors = nearest_predictors(model, walk, label)
    nearest = walk.set_by[label] if predicted else next(iter(predictors), None)
    blocked_by = None if predicted or nearest is None else blocker(walk, label, nearest)
    failed = () if nearest is None else walk.visits[nearest].failed
    search = ChangeSearch(model, table if data is None else data, walk, label, fixed)
    changes, tests, exhausted = search.run([None] if predicted else [*predictors])
    reason = _reason(model, walk, label, nearest, blocked_by, _with_changed_row(table, row, failed, changes))
    remedy = _remedy(label, predicted, changes, exhausted, [name for name in walk.row.index if name in fixed])
    remedy += _consequences(walk.row, changes, tests)
    return WhyNot(label, predicted, nearest, failed, blocked_by, changes, exhausted, reason, remedy)


def _with_changed_row(table: Table, row: int, body: tuple[Condition, ...], changes: tuple[Change, ...]) -> Table:
    """The thresholds' columns, with the changed row appended. A rounded threshold must split all of these rightly."""
    new, names = new_cells(changes), columns_of(test for test in body if isinstance(test, Threshold))
    values = [np.append(old := table.values(name), new.get(name, old[row])) for name in names]
    return Table(tuple(map(table.column, names)), np.array(values).reshape(len(names), len(table) + 1).T)


def _reason(
    model: DecisionList, walk: RowWalk, label: str, nearest: int | None, blocked_by: int | None, table: Table
) -> str:
    if nearest is None:
        return f"No rule predicts {label}."
    if label in walk.predicted:
        words = fired_words(model.rules[nearest], walk.row)
        cause = f", as the row has {words}" if words else ""
        return f"Rule {nearest + 1} predicted {label}{cause}."
    causes = [condition.rounded(table).failure(walk.row) for condition in walk.visits[nearest].failed]
    if blocked_by is not None:
        action = f"ruled {label} out" if walk.set_by.get(label) == blocked_by else "ended the walk"
        causes.append(f"rule {blocked_by + 1} had already {action}")
    return f"Rule {nearest + 1} comes nearest to predicting {label}: {'; '.join(causes)}."


def _remedy(label: str, predicted: bool, changes: tuple[Change, ...], exhausted: bool, fixed: list[str]) -> str:
    effect = f"{'remove' if predicted else 'add'} {label}"
    actions = [str(change) for change in changes if isinstance(change, TextChange)]
    if moves := [str(change) for change in changes if isinstance(change, ValueChange)]:
        actions.append(f"changing {' and '.join(moves)}")
    if action := " and ".join(actions):
        return f"{action[0].upper()}{action[1:]} would {effect}."
    proviso = f" without a change to {name_list(fixed)}" if fixed else ""
    if exhausted:
        return f"A limited search found no change that would {effect}{proviso}."
    return f"No other values in this row would {effect}{proviso}."


def _consequences(row: Table, changes: tuple[Change, ...], tests: list[FeatureTest]) -> str:
    """The new values of formulas and date parts, for the sake of which their columns moved."""
    before, after = computed_values(tests, row), computed_values(tests, single_row(row, 0, new_cells(changes)))
    moved = [f"{term} is {value}" for term, value in after.items() if value != before[term]]
    return f" Then {' and '.join(sorted(moved))}." if moved else ""
