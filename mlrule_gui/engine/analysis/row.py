"""One row's walk down a list, rule by rule."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

import numpy as np

from mlrule_gui.engine.analysis.highlights import Highlighter
from mlrule_gui.engine.conditions import ColumnTerm, Condition, Term, TextTest, ValueTest
from mlrule_gui.engine.conditions.features import Range
from mlrule_gui.engine.phrases import Phrase, word_list
from mlrule_gui.engine.rules import DecisionList, LabelValue, Rate, Rule
from mlrule_gui.engine.table import Table
from mlrule_gui.engine.texts import Texts

LONG_LIST = 30
"""Of more rules, only the relevant ones are shown at first."""

Cell = float | str
"""A value as a table's matrix holds it, or the text of words or of a list."""


class Visit(NamedTuple):
    """What one rule did to the row."""

    status: Literal["fired", "failed", "off", "not reached"]
    failed: tuple[Condition, ...]  # the conditions that do not hold, in the body's order; also past the stop
    written: tuple[LabelValue, ...]  # the literals that it set
    too_late: tuple[LabelValue, ...]  # it fired, but an earlier rule had set these labels
    rates: tuple[Rate, ...] = ()  # those of its rates that hold for the row


class RowWalk(NamedTuple):
    visits: list[Visit]  # one per rule
    predicted: tuple[str, ...]
    set_by: dict[str, int]  # the rule that set each label, to 0 or 1; unset labels are absent
    stopped_by: int | None
    row: Table  # the row alone, with the columns that the list tests


def single_row(table: Table, row: int, changes: Mapping[str, Cell] | None = None) -> Table:
    """The row as a dense table of its own, with some cells replaced: what-if editing."""
    alone = table.take(np.array([row]))
    cells = alone.matrix if isinstance(alone.matrix, np.ndarray) else alone.matrix.toarray()
    texts = dict(alone.texts)
    for name, value in (changes or {}).items():
        if isinstance(value, str):
            texts[name] = Texts(texts[name].kind, [value])
            value = texts[name].checksums()[0]
        cells[0, table.index[name]] = value
    return Table(table.columns, cells, texts)


def cell_of(row: Table, name: str) -> Cell:
    return row.texts[name][0] if name in row.texts else float(row.values(name)[0])


def walk_row(model: DecisionList, table: Table, row: int = 0) -> RowWalk:
    alone = single_row(table, row).conform(model.needed_columns())
    walk = model.start(alone)
    set_by: dict[str, int] = {}
    visits, stopped_by = [], None
    for index, rule in enumerate(model.rules):
        failed = tuple(condition for condition in rule.body if not walk.holds(condition)[0])
        if not rule.enabled or stopped_by is not None or failed:
            status = "off" if not rule.enabled else "failed" if stopped_by is None else "not reached"
            visits.append(Visit(status, failed, (), ()))  # type: ignore[arg-type]
            continue
        written = tuple(item for item, rows in zip(rule.head, walk.apply(rule).written, strict=True) if len(rows))
        too_late = tuple(item for item in rule.head if item not in written)
        rates = tuple(rate for rate in rule.rates if rate.label not in set_by)
        visits.append(Visit("fired", (), written, too_late, rates))
        set_by |= {label: index for label, _ in written}
        stopped_by = index if rule.stops else None
    predicted = tuple(model.labels[q] for q in walk.prediction()[0].nonzero()[0])
    return RowWalk(visits, predicted, set_by, stopped_by, alone)


def blocker(walk: RowWalk, label: str, index: int) -> int | None:
    """The first rule before `index` that sets the label or stops the walk."""
    return min((i for i in (walk.set_by.get(label), walk.stopped_by) if i is not None and i < index), default=None)


def nearest_predictors(model: DecisionList, walk: RowWalk, label: str) -> list[int]:
    """The rules that could predict the label, starting with those that have least in their way."""
    found = (index for index, rule in enumerate(model.rules) if rule.enabled and (label, 1) in rule.head)
    return sorted(found, key=lambda index: len(walk.visits[index].failed) + (blocker(walk, label, index) is not None))


def relevant_rules(model: DecisionList, walk: RowWalk, wanted: Iterable[str]) -> list[int]:
    """Those that decided, those whose words fired or blocked, and the nearest to each wanted label that is missed."""
    highlighter, missed = Highlighter(model, walk.row), [label for label in wanted if label not in walk.predicted]
    deciding = (walk.stopped_by, *map(walk.set_by.get, (*walk.predicted, *missed)))
    nearest = (index for label in missed for index in nearest_predictors(model, walk, label)[:1])
    return sorted({*highlighter.fired(0), *highlighter.blocked(0), *nearest, *(i for i in deciding if i is not None)})


def brief_phrase(part: Condition | Range, row: Table) -> tuple[Phrase, list[str]]:
    """A part of a body with a long set cut short, and those of its keywords that the row has. They stay in the set."""
    found = list(map(part.quoted, part.found_in(row.texts[str(part.term)][0]))) if isinstance(part, TextTest) else []
    return part.phrase().brief(first=found[:8]), found


def computed_values(conditions: Iterable[Condition], row: Table) -> dict[Term, str]:
    """The values of the tested formulas and date parts in a single row, as text."""
    boundaries = defaultdict[Term, list[float]](list)
    for test in conditions:
        if isinstance(test, ValueTest) and not isinstance(test.term, ColumnTerm):
            boundaries[test.term] += test.boundaries(test.term.as_column(row.by_name))
    return {term: term.value_in(row, own) for term, own in boundaries.items()}


def fired_words(rule: Rule, row: Table) -> str:
    """The words and items of the row that the rule asks for, such as `'refunds' and 'card'`. It may be empty."""
    tests = (test for test in rule.body if isinstance(test, TextTest) and not test.negated)
    return word_list(list(dict.fromkeys(word for test in tests for word in test.words_in(row))), 8)


def rate_sentence(model: DecisionList, walk: RowWalk, label: str) -> str:
    """The label's rate among the rows that are decided as this one is. Empty if the list does not tell."""
    if (index := walk.set_by.get(label, walk.stopped_by)) is not None:
        rate, where = dict(model.rules[index].rates).get(label), f"that rule {index + 1} decides"
    elif model.exclusive or not model.has_rates:
        return ""
    else:
        rate, where = model.unset_rates[model.labels.index(label)], "where no rule decides it"
    return "" if rate is None else f"Among the rows {where}, the rate of {label} is {rate:.1%}."
